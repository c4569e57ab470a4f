//! Hashes of the values in a world. They leave out all that no script can see: padding, dead locals, layouts and handles.

use crate::packed::{Sink, pack};
use crate::program::abi::{ANY_SCRIPT, INSTANCE_SLOT};
use crate::program::manifest::{MemberKind, Script};
use crate::program::outline::{Held, Machine, Record};
use crate::run::library::{Catalog, Library, ScriptId};
use crate::stage::Stage;
use crate::state::actions::Progress;
use crate::state::{paths, queue};
use crate::value::{Instance, Object};
use std::hash::Hasher;
use twox_hash::XxHash64;

struct Digest<'a> {
    stage: &'a Stage,
    catalog: &'a Catalog,
    hasher: XxHash64,
}

/// An instance's members.
#[derive(Clone, Copy)]
struct Members<'a> {
    library: &'a Library,
    script: &'a Script,
    data: u32,
}

/// What a digest is of.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Script(&'a str),
    Other(&'static str),
}

impl Stage {
    /// Shows `visit` a hash for each script that has instances, and for each other part of the state.
    pub(crate) fn for_each_digest(&self, visit: &mut dyn FnMut(Subject<'_>, u64)) {
        let catalog = &*self.catalog();
        let mut part = |subject: Subject<'_>, fill: &dyn Fn(&mut Digest<'_>)| {
            let mut digest = Digest { stage: self, catalog, hasher: XxHash64::with_seed(0) };
            fill(&mut digest);
            visit(subject, digest.hasher.finish());
        };
        for library in catalog.in_order() {
            let scripts = library.manifest().scripts.iter().zip(&library.scripts);
            for (script, loaded) in scripts.filter(|(_, loaded)| loaded.roster.started() > 0) {
                part(Subject::Script(&script.name), &|digest| {
                    digest.text(script.name.as_bytes());
                    loaded
                        .roster
                        .instances(&self.heap)
                        .for_each(|data| digest.instance(self.heap.bytes.u32(data + INSTANCE_SLOT)));
                });
            }
        }
        part(Subject::Other("the globals"), &|digest| digest.globals());
        part(Subject::Other("the queue"), &|digest| digest.queue());
        part(Subject::Other("the stored saved variables"), &|digest| digest.records());
        part(Subject::Other("the time or the random numbers"), &|digest| {
            [self.frame.get(), self.time.get().to_bits(), self.random.get()]
                .into_iter()
                .for_each(|word| digest.hasher.write_u64(word));
        });
    }
}

impl Digest<'_> {
    fn instance(&mut self, index: u32) {
        let (stage, slot) = (self.stage, &self.stage.instances.slots[index]);
        let (library, script) = stage.script_of(self.catalog, index);
        let members = Members { library, script, data: slot.data.get() };
        self.put_object(stage.self_of(index));
        for (member, info) in (0..).zip(&script.members).filter(|(_, info)| info.kind != MemberKind::Waiting) {
            (slot.has_started() || info.kind.is_param()).then(|| self.member(members, member));
        }
        if slot.has_started() && !script.waiters.is_empty() {
            let reactions = &library.outline(ScriptId(slot.script.get()).index()).reactions;
            reactions.iter().flat_map(|reaction| &reaction.machine).for_each(|machine| self.machine(members, machine));
        }
    }

    fn machine(&mut self, members: Members<'_>, machine: &Machine) {
        let (stage, waiter) = (self.stage, &members.script.waiters[machine.waiter as usize]);
        for point in (0..waiter.tracks).map(|slot| stage.heap.bytes.u32(members.data + waiter.points + 4 * slot)) {
            let Some(pause) = machine.pause_at(point) else { continue };
            [machine.waiter, pause.mark].into_iter().for_each(|number| self.hasher.write_u32(number));
            machine.locals_at(pause).for_each(|local| self.member(members, local.member));
            match pause.record {
                Record::None => {}
                Record::Number(member) => self.member(members, member),
                Record::Action { record, result } => {
                    let progress = stage.actions.progress(members.offset(record));
                    self.hasher.write_u8(progress as u8);
                    result
                        .filter(|_| progress == Progress::Finished)
                        .into_iter()
                        .for_each(|result| self.member(members, result));
                }
            }
        }
        machine.held.iter().for_each(|held| self.held_events(members, held));
    }

    fn held_events(&mut self, members: Members<'_>, held: &Held) {
        let (heap, types) = (&self.stage.heap.bytes, &members.library.manifest().types);
        let [count, first] = [held.count, held.first].map(|member| heap.u32(members.offset(member)));
        self.hasher.write_u32(count);
        for &(_, ring) in &held.fields {
            let Some(items) = types.items(members.script.members[ring as usize].ty) else { continue };
            for position in (first..first + count).map(|position| position % held.capacity) {
                pack(types, items.item, heap.view(members.offset(ring) + position * items.stride, items.stride), self);
            }
        }
    }

    fn member(&mut self, members: Members<'_>, member: u32) {
        let (types, ty) = (&members.library.manifest().types, members.script.members[member as usize].ty);
        pack(types, ty, self.stage.heap.bytes.view(members.offset(member), types[ty].size), self);
    }

    fn globals(&mut self) {
        for manifest in self.catalog.in_order().map(|library| library.manifest()) {
            for (global, shared) in
                manifest.globals.iter().filter_map(|global| Some((global, self.catalog.globals.get(&global.name)?)))
            {
                pack(&manifest.types, global.ty, self.stage.heap.bytes.view(shared.block.get(), shared.size), self);
            }
        }
    }

    fn queue(&mut self) {
        let stage = self.stage;
        for entry in stage.queue.waiting() {
            let (kind, subject, size) = (entry.kind.get(), entry.subject.get(), entry.payload_size.get());
            let (payload, instance) =
                (stage.queue.payload(entry, size), stage.instances.find(Instance(entry.target.get())));
            self.hasher.write_u8(kind);
            match (kind, instance) {
                (queue::BROADCAST | queue::TO_OBJECT, _) => {
                    let Ok(event) = stage.mailbox.event(subject) else { continue };
                    self.text(event.name.as_bytes());
                    self.put_object(Object(entry.target.get()));
                    event
                        .payload
                        .get()
                        .into_iter()
                        .for_each(|(types, ty)| pack(types, *ty, payload.view(0, size), self));
                }
                (queue::DESPAWN_ON_OBJECT, _) => {
                    self.put_object(Object(entry.target.get()));
                    self.hasher.write_usize(if subject == ANY_SCRIPT { usize::MAX } else { ScriptId(subject).index() });
                }
                (_, None) => {}
                (_, Some(index)) => {
                    self.instance(index);
                    let manifest = stage.script_of(self.catalog, index).0.manifest();
                    if let Some(output) = crate::run::library::output_of(subject).filter(|_| kind == queue::TO_INSTANCE)
                    {
                        self.text(manifest.events[output].name.as_bytes());
                        pack(&manifest.types, manifest.events[output].payload, payload.view(0, size), self);
                    }
                }
            }
        }
        let next = |&index: &u32| Some(stage.instances.slots[index].next_in_line.get()).filter(|&next| next != 0);
        std::iter::successors(stage.instances.first_in_backlog(), next).for_each(|index| self.instance(index));
    }

    /// They are in no order, so their hashes are added up.
    fn records(&mut self) {
        let (stage, mut sum) = (self.stage, 0u64);
        stage.objects.paths.for_each(&stage.heap, &mut |path| {
            for record in stage.records_at(path).filter(|record| record.is_filled()) {
                self.hasher = XxHash64::with_seed(record.key());
                self.put(record.value());
                record.object_paths().chain([path]).for_each(|path| self.text(paths::bytes_of(&stage.heap, path)));
                sum = sum.wrapping_add(self.hasher.finish());
            }
        });
        self.hasher = XxHash64::with_seed(sum);
    }

    fn text(&mut self, text: &[u8]) {
        self.hasher.write_usize(text.len());
        self.put(text);
    }
}

impl Members<'_> {
    fn offset(&self, member: u32) -> u32 {
        self.data + self.script.members[member as usize].offset
    }
}

impl Sink for Digest<'_> {
    fn put(&mut self, bytes: &[u8]) {
        self.hasher.write(bytes);
    }

    /// Peers may have added their objects in different orders, so only one with no path goes by its handle.
    fn put_object(&mut self, object: Object) {
        let stage = self.stage;
        match stage.objects.live(object).map(|_| stage.objects.path_of(object)) {
            Some(Some(path)) => self.text(paths::bytes_of(&stage.heap, path)),
            Some(None) => self.hasher.write_u64(object.0),
            None => self.hasher.write_u64(if object == Object::NONE { 0 } else { u64::MAX }),
        }
    }
}
