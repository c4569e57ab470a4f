//! A machine as a reload sees it: where its tracks can pause, what each pause is inside, and the locals that it needs.

use super::machine::Machine;
use super::{Lowering, member_of};
use crate::digraph::{Dominators, walk};
use crate::ir::{Action, Expr, LocalKind, Op, Timed, Timing};
use crate::link::identity::{self, hash, key};
use crate::source::Origin;
use cuewire_runtime::internal::outline::{self, Cleanup, Held, Key, Local, Mark, Pause, Record};
use std::collections::HashMap;

struct Marker<'a> {
    machine: &'a Machine<'a>,
    lowering: &'a Lowering<'a>,
    dominators: Dominators,
    out: outline::Machine,
    /// By region.
    region_marks: Vec<Option<u32>>,
    /// By region and call.
    call_marks: HashMap<(usize, u32), u32>,
}

/// Where a local gets its values and is used.
#[derive(Clone, Copy)]
struct Life<'a> {
    first_block: usize,
    last_block: usize,
    last_written: usize,
    /// Its first block is on every way to each use.
    starts_once: bool,
    origin: Origin,
    only_value: Option<&'a Expr>,
}

impl Machine<'_> {
    pub(super) fn outline(&self, lowering: &Lowering<'_>) -> outline::Machine {
        let successors = self.handler.successors();
        let latest = self.slots.iter().map(|slot| slot.latest_cleanup.as_ref().map(number_of));
        let cleanups = vec![Cleanup::default(); self.regions.cleanups.len()];
        let mut marker = Marker {
            machine: self,
            lowering,
            dominators: Dominators::new(&successors, &walk(&successors)),
            out: outline::Machine { cleanups, latest_cleanups: latest.collect(), ..outline::Machine::default() },
            region_marks: vec![None; self.regions.all.len()],
            call_marks: HashMap::new(),
        };
        for (block, timed) in
            self.handler.blocks.iter().enumerate().filter_map(|(index, block)| Some((index, block.exit.as_timed()?)))
        {
            marker.mark(block, timed);
        }
        marker.name_tracks();
        marker.out.pauses.sort_by_key(|pause| pause.point);
        outline::Machine { locals: marker.locals(), held: marker.held(), ..marker.out }
    }
}

fn number_of(var: &Expr) -> u32 {
    member_of(var).index
}

impl<'a> Marker<'a> {
    fn mark(&mut self, block: usize, timed: &Timed) {
        let (machine, place) = (self.machine, self.machine.regions.places[block]);
        let Some(kind) = self.kind_of(timed).filter(|_| !machine.regions.all[place.region].is_defer) else { return };
        let inside = self.scope(place.region, timed.call);
        let mark = self.add(key(self.lowering.sources, &kind, timed.origin), inside);
        for &first in timed.regions() {
            let (region, cleanup) =
                (machine.regions.places[first.0 as usize].region, machine.regions.of_block(first).cleanup);
            let is_one_of_several = cleanup == 0 || matches!(timed.kind, Timing::Branches(_));
            self.region_marks[region] =
                Some(if is_one_of_several { self.add(Key::default(), Some(mark)) } else { mark });
            if cleanup != 0 {
                self.out.cleanups[cleanup] = Cleanup { mark, before: place.cleanup as u32 };
            }
        }
        if matches!(timed.kind, Timing::Background | Timing::Defer | Timing::Branches(_)) {
            return;
        }
        let record = match machine.rooms.records.get(&block).map(number_of) {
            Some(record) if timed.kind.native().is_some() => {
                Record::Action { record, result: self.result_of(timed).map(number_of) }
            }
            // Between frames, every tree is due in the next.
            _ if matches!(timed.kind, Timing::NextFrame(_)) => Record::None,
            record => record.map_or(Record::None, Record::Number),
        };
        self.out.pauses.push(Pause {
            point: if timed.kind.is_wait() { machine.waiting_at(block) } else { machine.joining_at(block) },
            mark,
            slot: machine.regions.slot_of(block),
            cleanup: place.cleanup as u32,
            record,
            region: place.region as u32,
            position: machine.rooms.exits[block],
            dominance: self.dominators.range(block).start as u32,
        });
    }

    /// `None` for what needs no mark.
    fn kind_of(&self, timed: &Timed) -> Option<String> {
        let (program, types) = (&*self.lowering.program, &self.lowering.types.list);
        Some(match &timed.kind {
            Timing::Sleep => format!("sleep {:?}", timed.input.as_ref().map(|amount| amount.ty)),
            Timing::Listen(event) => format!("for {}", program.manifest.events[event.event as usize].name),
            Timing::Host(native) => {
                let native = &program.manifest.natives[*native as usize];
                format!("host {}{}", native.name, native.signature(types))
            }
            Timing::Test | Timing::Wake | Timing::Release | Timing::End | Timing::Go(_) => return None,
            Timing::Tick(_) | Timing::Ended(_) => return None,
            kind => format!("{kind:?}"),
        })
    }

    fn result_of(&self, timed: &Timed) -> Option<&'a Expr> {
        self.machine.kept(timed.input.as_ref().filter(|_| matches!(timed.kind, Timing::Host(_)))?)
    }

    /// The mark of the innermost track or written-out action around something in that region and that call.
    fn scope(&mut self, region: usize, call: u32) -> Option<u32> {
        let machine = self.machine;
        if call == if region == 0 { 0 } else { machine.exit_of(machine.regions.all[region].start).call } {
            return self.region_marks[region];
        }
        if !self.call_marks.contains_key(&(region, call)) {
            let written = &machine.calls.all[call as usize];
            let (action, inside) = (own_name(&written.action), self.scope(region, written.inside));
            let mark = self.add(key(self.lowering.sources, &("call", action), written.origin), inside);
            self.call_marks.insert((region, call), mark);
        }
        self.call_marks.get(&(region, call)).copied()
    }

    fn add(&mut self, key: Key, inside: Option<u32>) -> u32 {
        self.out.marks.push(Mark { key, inside });
        self.out.marks.len() as u32 - 1
    }

    /// A track is known by what is in it.
    fn name_tracks(&mut self) {
        for inner in (0..self.out.marks.len()).rev() {
            let Mark { key, inside: Some(outer) } = self.out.marks[inner] else { continue };
            let track = &mut self.out.marks[outer as usize].key;
            if track.kind == 0 {
                (track.text, track.context) = (hash(&(track.text, key.text)), hash(&(track.context, key.context)));
            }
        }
    }

    fn locals(&self) -> Vec<Local> {
        let (machine, lives, mut locals) = (self.machine, self.lives(), Vec::new());
        let exits = machine.waits.iter().filter_map(|&wait| self.result_of(machine.exit_of(wait)));
        let results: std::collections::HashSet<u32> = exits.map(number_of).collect();
        let fields: HashMap<u32, &str> =
            machine.fields.iter().map(|(field, kept)| (number_of(kept), self.field_name(field))).collect();
        for (number, (kept, span)) in machine.rooms.kept.iter().zip(&machine.rooms.spans).enumerate() {
            let Some(((kept, span), life)) = kept.as_ref().zip(*span).zip(lives[number]) else { continue };
            let (local, member) = (&machine.handler.locals[number], number_of(kept));
            let call = machine.calls.of_locals.get(number).map_or(0, |&call| call as usize);
            let depth = machine.calls.all[call].depth;
            let is_node = self.lowering.sources.blamed(life.origin).is_some();
            let key = match fields.get(&member) {
                Some(field) => Key { kind: hash(&("field", field)), ..Key::default() },
                None if local.name.is_empty() => {
                    let kind = ("temporary", depth, self.lowering.types.name(local.ty));
                    Key { is_exact: false, ..key(self.lowering.sources, &kind, life.origin) }
                }
                None if local.name.starts_with('(') => {
                    identity::tree_node_key(self.lowering.sources, &(depth, &local.name), life.origin)
                }
                None => key(self.lowering.sources, &(depth, if is_node { "" } else { &local.name }), life.origin),
            };
            // What a node remembers is there at every pause, for each use of its subtree.
            let calls = std::iter::successors(Some(call), |&call| Some(machine.calls.all[call].inside as usize));
            let uses = calls.take_while(|&call| call != 0 && local.kind == LocalKind::Lasting);
            let uses = uses.map(|call| identity::key(self.lowering.sources, &(), machine.calls.all[call].origin).text);
            let key = Key { context: uses.fold(key.context, |context, call| hash(&(context, call))), ..key };
            let dominance =
                self.dominators.range(if fields.contains_key(&member) { 0 } else { self.has_value_from(life) });
            let constant = life.only_value.filter(|_| local.kind == LocalKind::Fixed).and_then(Expr::as_scalar);
            locals.extend((!results.contains(&member)).then_some(Local {
                key,
                member,
                region: span.region as u32,
                positions: [span.first, span.last.saturating_add(span.is_shared.into())],
                dominance: [dominance.start as u32, dominance.end as u32],
                constant: constant.map(|value| value.bytes()).or((local.kind == LocalKind::Lasting).then_some([0; 16])),
            }));
        }
        locals.sort_by_key(|local| local.positions[0]);
        locals
    }

    /// One that gets its value in several branches has it from where they meet.
    fn has_value_from(&self, life: Life<'_>) -> usize {
        let mut block = if life.starts_once { life.first_block } else { life.last_block };
        while !life.starts_once && self.dominators.nearest[block] > life.last_written {
            block = self.dominators.nearest[block];
        }
        block
    }

    fn lives(&self) -> Vec<Option<Life<'a>>> {
        let mut lives: Vec<Option<Life<'a>>> = vec![None; self.machine.handler.locals.len()];
        for (index, block) in self.machine.handler.blocks.iter().enumerate() {
            let mut note = |local: u32, origin: Origin, written: Option<Option<&'a Expr>>| {
                let first = Life {
                    first_block: index,
                    last_block: index,
                    last_written: index,
                    starts_once: true,
                    origin,
                    only_value: written.flatten(),
                };
                let Some(life) = lives[local as usize].as_mut() else { return lives[local as usize] = Some(first) };
                life.starts_once &= self.dominators.dominates(life.first_block, index);
                life.last_block = index;
                if written.is_some() {
                    (life.last_written, life.only_value) = (index, None);
                }
            };
            for step in &block.steps {
                let assigned = (step.kind == Action::Assign)
                    .then(|| step.args[0].root())
                    .filter(|place| place.as_local().is_some());
                assigned
                    .and_then(|place| Some((place.as_local()?, place.origin)))
                    .into_iter()
                    .for_each(|(local, origin)| note(local.0, origin, Some(step.args.get(1))));
                step.result.into_iter().for_each(|local| note(local.0, step.origin, Some(None)));
            }
            block.inputs().for_each(|input| {
                input.visit(&mut |node| node.as_local().into_iter().for_each(|local| note(local.0, node.origin, None)))
            });
        }
        lives
    }

    fn held(&self) -> Option<Held> {
        let held = self.machine.held.as_ref()?;
        let fields = self
            .machine
            .fields
            .iter()
            .zip(&held.fields)
            .map(|((field, _), ring)| (self.field_name(field).into(), number_of(ring)));
        Some(Held {
            capacity: held.capacity,
            count: number_of(&held.count),
            first: number_of(&held.first),
            fields: fields.collect(),
        })
    }

    fn field_name(&self, read: &Expr) -> &'a str {
        let mut fields = self.lowering.types.fields(read.args[0].ty).iter();
        fields.find(|field| read.kind == Op::Field(field.offset)).map_or("", |field| &field.name)
    }
}

/// A function's name without its script's.
pub(super) fn own_name(name: &str) -> &str {
    name.split_once(": ").map_or(name, |(_, own)| own)
}
