//! What is known about a handler that takes time: its hidden variables, and the numbers of its resume points.

use super::regions::Regions;
use super::rooms::Rooms;
use super::states::States;
use super::writer::Writer;
use super::{Lowering, actions, trees};
use crate::check::Reaction;
use crate::ir::{BlockId, Expr, Function, FunctionId, LocalId, LocalKind, Op, Policy, Shape, Timed, Timing, Type};
use crate::limits::MAX_TRACKS;
use cuewire_runtime::internal::abi::FIRST_WAIT;
use cuewire_runtime::internal::manifest::Awaited;
use std::collections::{BTreeMap, HashMap};

// A resume point is 0 while its slot is free, and one of these three, or from `FIRST_WAIT` on a wait.
/// It is at no wait, and not ready: its cleanups are running, or it is being ticked.
pub(super) const BUSY: u32 = 1;
/// It is ready to run from a block, or is running.
const FIRST_READY: u32 = 2;
/// It waits for the tracks that a block starts.
const FIRST_JOIN: u32 = FIRST_WAIT / 2;

pub(super) struct Machine<'a> {
    pub handler: Function,
    pub calls: actions::Calls,
    pub reaction: Reaction,
    pub states: Option<&'a States>,
    pub regions: Regions,
    pub rooms: Rooms,
    pub slots: Vec<Slot>,
    /// The blocks that end in waits.
    pub waits: Vec<usize>,
    /// Each field of its event that its body reads, and where that is kept.
    pub fields: Vec<(Expr, Expr)>,
    pub held: Option<Held>,
    /// The events that it waits for and that many instances hear, so that a filter has its resume points for keys.
    pub is_broadcast: HashMap<u32, bool>,
    /// By region, for those that are `defer`s.
    pub defers: HashMap<usize, FunctionId>,
    /// By slot.
    pub cancels: Vec<FunctionId>,
    /// By the cleanup of a node's branches, the wait that the node is at while one of them runs.
    pub pauses: HashMap<usize, usize>,
    /// It stands for the latest wait that may have a shortcut. It is only a hint, so a reload need not keep it.
    pub latest_leaf: Option<Expr>,
}

pub(super) struct Slot {
    pub point: Expr,
    /// The number of its latest cleanup, unless it never has any.
    pub latest_cleanup: Option<Expr>,
    pub cleanups: Vec<usize>,
    /// The number of each block that it can be ready to run from.
    pub ready: BTreeMap<u32, u32>,
    /// The blocks that end in its waits, and in its `together`s and `race`s.
    pub waits: Vec<usize>,
    pub joins: Vec<usize>,
}

/// The events of a `queue`, in a ring.
pub(super) struct Held {
    pub capacity: u32,
    pub count: Expr,
    pub first: Expr,
    /// An array for each of the machine's fields.
    pub fields: Vec<Expr>,
}

impl<'a> Machine<'a> {
    /// `None` after an error.
    pub fn new(lowering: &mut Lowering<'_>, reaction: &Reaction, states: Option<&'a States>) -> Option<Machine<'a>> {
        let written = &mut lowering.program.functions[reaction.function.0 as usize];
        let handler = std::mem::replace(written, Function::new(String::new(), written.origin, Type::NOTHING));
        let (mut handler, calls) = actions::written_out(lowering.program, handler);
        lowering.number_tree_nodes(&mut handler);
        trees::simplify(&mut handler);
        let (fields, regions) = (copy_fields(&mut handler), Regions::of(&handler));
        if regions.slots > MAX_TRACKS {
            let message =
                format!("this handler could run more than {MAX_TRACKS} tracks, or branches of trees, at once");
            lowering.report.error("limit", handler.origin, message).help("spawn a script for each instead");
            return None;
        }
        let slots = slots(lowering, &handler, &regions);
        let is_pause =
            |&block: &usize| handler.blocks[block].exit.as_timed().is_some_and(|timed| timed.kind == Timing::Pause);
        let pauses: HashMap<usize, usize> =
            (0..handler.blocks.len()).filter(is_pause).map(|block| (regions.places[block].cleanup, block)).collect();
        let latest_leaf = (!pauses.is_empty()).then(|| lowering.hidden_var("(latest leaf)", Type::INT, handler.origin));
        let copies: Vec<LocalId> = fields.iter().map(|&(_, copy)| copy).collect();
        let rooms = lowering.find_rooms(&handler, &regions, &copies)?;
        let kept =
            fields.iter().filter_map(|(field, copy)| Some((field.clone(), rooms.kept[copy.0 as usize].clone()?)));
        let mut waits: Vec<usize> = slots.iter().flat_map(|slot| slot.waits.iter().copied()).collect();
        waits.sort_unstable();
        let heard = handler.blocks.iter().filter_map(|block| heard_by(block.exit.as_timed()?));
        let mut machine = Machine {
            is_broadcast: heard
                .map(|event| (event, lowering.program.manifest.events[event as usize].kind.is_broadcast()))
                .collect(),
            fields: kept.collect(),
            reaction: *reaction,
            held: None,
            defers: HashMap::new(),
            cancels: Vec::new(),
            pauses,
            latest_leaf,
            handler,
            calls,
            states,
            regions,
            rooms,
            slots,
            waits,
        };
        machine.settle_marks(&fields, lowering.types);
        machine.held = machine.hold_events(lowering);
        machine.write_cleanups(lowering);
        lowering.note_tree_waits(&machine);
        Some(machine)
    }

    pub fn writer(&self, part: &str, event: Option<Type>) -> Writer {
        let name = if part.is_empty() { self.handler.name.clone() } else { format!("{}, {part}", self.handler.name) };
        Writer::new(name, &self.handler, event)
    }

    /// The handler's own slot.
    pub fn root(&self) -> &Slot {
        &self.slots[self.slots.len() - 1]
    }

    pub fn slot_of(&self, block: usize) -> &Slot {
        &self.slots[self.regions.slot_of(block) as usize]
    }

    pub fn exit_of(&self, block: usize) -> &Timed {
        let Some(timed) = self.handler.blocks[block].exit.as_timed() else {
            unreachable!("it was listed for its exit")
        };
        timed
    }

    pub fn waiting_at(&self, block: usize) -> u32 {
        FIRST_WAIT + self.waits.partition_point(|&earlier| earlier < block) as u32
    }

    pub fn joining_at(&self, block: usize) -> u32 {
        FIRST_JOIN + block as u32
    }

    pub fn make_ready(&self, out: &mut Writer, block: BlockId) {
        let slot = self.slot_of(block.0 as usize);
        out.set(&slot.point, slot.ready[&block.0]);
    }

    /// Whether a filter's column has to show that a track is at this wait.
    pub fn is_keyed(&self, wait: usize) -> bool {
        heard_by(self.exit_of(wait)).is_some_and(|event| self.is_broadcast[&event])
    }

    pub fn awaited(&self, lowering: &Lowering<'_>, wait: usize) -> Awaited {
        let (timed, record) = (self.exit_of(wait), self.rooms.records.get(&wait));
        let offset = record.map_or(0, |record| lowering.offset_of(record));
        match &timed.kind {
            Timing::Sleep if record.is_some_and(|deadline| deadline.ty == Type::INT) => {
                Awaited::Frame { deadline: offset }
            }
            Timing::Sleep => Awaited::Time { deadline: offset },
            Timing::Listen(event) => Awaited::Event(event.event),
            Timing::Signal(name) => Awaited::Signal(name.clone()),
            Timing::Gone | Timing::NextTick | Timing::Pause | Timing::Settle => Awaited::Signal(String::new()),
            Timing::NextFrame(tree) => Awaited::Tree(tree.clone()),
            &Timing::Host(native) => {
                let result = timed.input.as_ref().and_then(|result| self.kept(result));
                Awaited::Action {
                    native,
                    record: offset,
                    result: result.map_or(0, |result| lowering.offset_of(result)),
                }
            }
            _ => Awaited::Condition,
        }
    }

    /// The hidden variable for a node that reads a local, if that is kept in the instance.
    pub fn kept(&self, node: &Expr) -> Option<&Expr> {
        self.rooms.kept[node.as_local()?.0 as usize].as_ref()
    }

    fn hold_events(&self, lowering: &mut Lowering<'_>) -> Option<Held> {
        let (Some(Policy::Queue(capacity)), origin) = (self.reaction.policy, self.handler.origin) else { return None };
        let [count, first] =
            ["(events held)", "(first event held)"].map(|name| lowering.hidden_var(name, Type::INT, origin));
        let ring = |(field, _): &(Expr, Expr)| {
            let ty = lowering.types.intern(Shape::Array { item: field.ty, count: capacity });
            lowering.hidden_var("(field of the events held)", ty, origin)
        };
        Some(Held { capacity, count, first, fields: self.fields.iter().map(ring).collect() })
    }
}

pub(super) fn heard_by(wait: &Timed) -> Option<u32> {
    if let Timing::Listen(event) = wait.kind { Some(event.event) } else { None }
}

/// Makes the body read copies of its event's fields, since the event is gone once the handler has begun.
fn copy_fields(handler: &mut Function) -> Vec<(Expr, LocalId)> {
    let (mut blocks, mut fields) = (std::mem::take(&mut handler.blocks), BTreeMap::new());
    let mut copy = |node: &mut Expr| match node.kind {
        Op::Field(offset) if node.args[0].as_local() == Some(LocalId(0)) => {
            let (_, local) = fields.entry((offset, node.ty)).or_insert_with(|| {
                let local = LocalId(handler.locals.len() as u32);
                handler.add_local(LocalKind::Fixed, node.ty, node.origin);
                handler.locals[local.0 as usize].name = "(field of the event)".into();
                (node.clone(), local)
            });
            *node = Expr::leaf(Op::Local(*local), node.ty, node.origin);
        }
        _ => {}
    };
    blocks.iter_mut().flat_map(|block| block.inputs_mut()).for_each(|input| input.visit_mut(&mut copy));
    handler.blocks = blocks;
    fields.into_values().collect()
}

fn slots(lowering: &mut Lowering<'_>, handler: &Function, regions: &Regions) -> Vec<Slot> {
    let slot = |_| {
        let (point, (latest_cleanup, cleanups, ready, waits, joins)) =
            (lowering.hidden_var("(resume point)", Type::INT, handler.origin), Default::default());
        Slot { point, latest_cleanup, cleanups, ready, waits, joins }
    };
    let mut slots: Vec<Slot> = (0..regions.slots).map(slot).collect();
    let mut ready = vec![BlockId(0)];
    for (index, timed) in
        handler.blocks.iter().enumerate().filter_map(|(index, block)| Some((index, block.exit.as_timed()?)))
    {
        let slot = &mut slots[regions.slot_of(index) as usize];
        slot.waits.extend(timed.kind.is_wait().then_some(index));
        slot.joins.extend(matches!(timed.kind, Timing::Together | Timing::Race).then_some(index));
        if timed.kind.is_cut()
            && !matches!(timed.kind, Timing::Until | Timing::Listen(_) | Timing::Tick(_))
            && !timed.kind.is_over_when_ticked()
        {
            ready.extend(&timed.targets);
        }
    }
    for BlockId(block) in ready {
        let ready = &mut slots[regions.slot_of(block as usize) as usize].ready;
        let number = FIRST_READY + ready.len() as u32;
        ready.entry(block).or_insert(number);
    }
    for (number, cleanup) in regions.cleanups.iter().enumerate().skip(1) {
        let slot = &mut slots[regions.slot_of(regions.all[cleanup.region].start) as usize];
        slot.latest_cleanup.get_or_insert_with(|| lowering.hidden_var("(latest clean-up)", Type::INT, handler.origin));
        slot.cleanups.push(number);
    }
    slots
}
