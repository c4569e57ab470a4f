//! Deciding whether a waiting handler can go on in the new code, and with what.

use super::align::{align, inverse};
use super::plan::{Heir, Plan};
use crate::program::outline::{Key, Local, Machine, Mark, Pause, Record};
use crate::run::by_name::SmallMap;
use crate::stage::Stage;

/// What a waiting handler is in the new instance. Offsets are in that, and in the old.
#[derive(Default)]
pub(super) struct Carried {
    pub writes: Vec<(u32, Vec<u8>)>,
    /// The records of native actions: from where, to where.
    pub records: Vec<(u32, u32)>,
}

/// One handler of one instance, in both versions.
struct Carrier<'a> {
    stage: &'a Stage,
    plan: &'a Plan<'a>,
    heir: &'a Heir<'a>,
    data: u32,
    old: &'a Machine,
    new: &'a Machine,
    marks: &'a [Option<u32>],
    out: Carried,
}

/// For each old mark, the new one. Those inside one mark are looked for only inside its match.
pub(super) fn match_marks(old: &[Mark], new: &[Mark]) -> Vec<Option<u32>> {
    let [old_inner, new_inner] = [old, new].map(|marks| {
        let mut inner: SmallMap<Option<u32>, (Vec<u32>, Vec<Key>)> = SmallMap::default();
        (0..).zip(marks).for_each(|(number, mark)| inner.entry(mark.inside).or_default().extend([(number, mark.key)]));
        inner
    });
    let (mut matches, mut pending) = (vec![None; old.len()], vec![(None, None)]);
    while let Some((old, new)) = pending.pop() {
        let Some((old, new)) = old_inner.get(&old).zip(new_inner.get(&new)) else { continue };
        for (&mark, found) in old.0.iter().zip(align(&old.1, &new.1)) {
            matches[mark as usize] = found.map(|found| new.0[found as usize]);
            pending.extend(matches[mark as usize].map(|found| (Some(mark), Some(found))));
        }
    }
    matches
}

impl Stage {
    /// `None` unless that old reaction is waiting. The error says why it cannot go on.
    pub(super) fn carry_handler(
        &self,
        plan: &Plan<'_>,
        heir: &Heir<'_>,
        data: u32,
        reaction: usize,
    ) -> Option<Result<Carried, String>> {
        let matches = heir.matches();
        let old = matches.outlines[0].reactions[reaction].machine.as_ref()?;
        let waiter = &heir.old.waiters[old.waiter as usize];
        let points = (0..waiter.tracks).map(|slot| self.heap.bytes.u32(data + waiter.points + 4 * slot));
        let pauses: Vec<&Pause> = points.filter_map(|point| old.pause_at(point)).collect();
        pauses.first()?;
        let Some(new) = matches.reactions[reaction].map(|new| &matches.outlines[1].reactions[new as usize]) else {
            return Some(Err("it is gone".into()));
        };
        let Some(new) = &new.machine else { return Some(Err(WAIT_IS_GONE.into())) };
        let mut carrier = Carrier {
            stage: self,
            plan,
            heir,
            data,
            old,
            new,
            marks: &matches.marks[reaction],
            out: Carried::default(),
        };
        let outcome =
            pauses.into_iter().try_for_each(|pause| carrier.pause(pause)).and_then(|()| carrier.held_events());
        Some(outcome.map(|()| carrier.out))
    }
}

const WAIT_IS_GONE: &str = "its wait is gone, or cannot be told from another";

impl Carrier<'_> {
    fn pause(&mut self, old: &Pause) -> Result<(), String> {
        let mark = self.marks[old.mark as usize].ok_or(WAIT_IS_GONE)?;
        let new = self.new.pauses.iter().find(|pause| pause.mark == mark).ok_or(WAIT_IS_GONE)?;
        let sources = inverse(self.marks, self.new.marks.len());
        if self.new.marks.iter().zip(sources).any(|(track, source)| track.inside == Some(mark) && source.is_none()) {
            return Err("its `together` or `race` has a track that never started".into());
        }
        if !cleanups(self.old, old).map(|mark| self.marks[mark as usize]).eq(cleanups(self.new, new).map(Some)) {
            return Err("it has other `defer`s or `background`s before its wait".into());
        }
        let points = self.heir.new.waiters[self.new.waiter as usize].points;
        self.out.writes.push((points + 4 * new.slot, new.point.to_le_bytes().into()));
        self.new.latest_cleanups[new.slot as usize]
            .into_iter()
            .for_each(|member| self.set(member, &new.cleanup.to_le_bytes()));
        match (old.record, new.record) {
            (Record::Number(from), Record::Number(to)) => self.set(to, self.old_bytes(from)),
            (Record::Action { record, result }, Record::Action { record: new_record, result: new_result }) => {
                let [from, to] = [(self.heir.old, record), (self.heir.new, new_record)]
                    .map(|(script, at)| script.members[at as usize].offset);
                self.out.records.push((from, to));
                result.zip(new_result).into_iter().for_each(|(from, to)| self.set(to, self.old_bytes(from)));
            }
            _ => {}
        }
        self.locals(old, new)
    }

    fn locals(&mut self, old: &Pause, new: &Pause) -> Result<(), String> {
        let [old, new]: [Vec<&Local>; 2] = [self.old.locals_at(old).collect(), self.new.locals_at(new).collect()];
        let keys = [&old, &new].map(|locals| Vec::from_iter(locals.iter().map(|local| local.key)));
        for (local, source) in new.iter().zip(inverse(&align(&keys[0], &keys[1]), new.len())) {
            let member = &self.heir.new.members[local.member as usize];
            let mut value = vec![0; self.plan.new.manifest.types[member.ty].size as usize];
            let problem = match (source.map(|source| old[source as usize].member), local.constant) {
                (Some(source), _) => {
                    let source = (self.heir.old.members[source as usize].ty, self.old_bytes(source));
                    self.plan.carry(source, member.ty, &mut value).unwrap_or_else(Some)
                }
                (None, Some(constant)) => {
                    value = constant[..value.len()].into();
                    None
                }
                (None, None) => Some("the old code did not keep it".into()),
            };
            if let Some(problem) = problem {
                let name = match &*member.name {
                    "(temporary)" => "a value".into(),
                    hidden if hidden.starts_with('(') => format!("a value {hidden}"),
                    name => format!("`{name}`"),
                };
                return Err(format!("it needs {name} from before its wait, but {problem}"));
            }
            self.out.writes.push((member.offset, value));
        }
        Ok(())
    }

    fn held_events(&mut self) -> Result<(), String> {
        let Some(old) = &self.old.held else { return Ok(()) };
        let [count, first] = [old.count, old.first].map(|member| self.stage.heap.bytes.u32(self.old_offset(member)));
        let new = match self.new.held.as_ref().filter(|new| new.capacity >= count) {
            _ if count == 0 => return Ok(()),
            new => new.ok_or("it has no room for the events that it holds")?,
        };
        self.set(new.count, &count.to_le_bytes());
        for (name, ring) in &new.fields {
            let lacking = || format!("it needs `{name}` of the events that it holds");
            let (_, source) = old.fields.iter().find(|(kept, _)| kept == name).ok_or_else(lacking)?;
            let from =
                self.plan.old.manifest().types.items(self.heir.old.members[*source as usize].ty).ok_or_else(lacking)?;
            let to =
                self.plan.new.manifest.types.items(self.heir.new.members[*ring as usize].ty).ok_or_else(lacking)?;
            let mut values = vec![0; (count * to.stride) as usize];
            for (position, room) in (first..).zip(values.chunks_mut(to.stride as usize)) {
                let value = &self.old_bytes(*source)[(position % old.capacity * from.stride) as usize..]
                    [..from.stride as usize];
                (self.plan.carry((from.item, value), to.item, room) == Ok(None)).then_some(()).ok_or_else(lacking)?;
            }
            self.set(*ring, &values);
        }
        Ok(())
    }

    fn set(&mut self, member: u32, bytes: &[u8]) {
        self.out.writes.push((self.heir.new.members[member as usize].offset, bytes.into()));
    }

    fn old_offset(&self, member: u32) -> u32 {
        self.data + self.heir.old.members[member as usize].offset
    }
}

impl<'a> Carrier<'a> {
    fn old_bytes(&self, member: u32) -> &'a [u8] {
        let size = self.plan.old.manifest().types[self.heir.old.members[member as usize].ty].size;
        self.stage.heap.bytes.view(self.old_offset(member), size)
    }
}

/// The marks of the clean-ups that a pause's own track has, the latest first.
fn cleanups<'a>(machine: &'a Machine, pause: &Pause) -> impl Iterator<Item = u32> + use<'a> {
    let numbers = std::iter::successors(Some(pause.cleanup), |&number| Some(machine.cleanups[number as usize].before));
    numbers.take_while(|&number| number != 0).map(|number| machine.cleanups[number as usize].mark)
}
