//! What a debugger needs of a world: a turn before scripts run, other code for the same program, and state as bytes.

use super::library::ScriptId;
pub use super::services::stage_of;
use crate::error::{Error, ErrorKind};
use crate::fault::{Fault, Place};
use crate::program::abi::INSTANCE_SLOT;
use crate::program::data::{self, Printer};
use crate::program::manifest::{Address, Manifest};
use crate::program::types::{Type, Types};
use crate::program::{Program, SourceTexts};
pub use crate::recording::replay::Bytes;
use crate::stage::Stage;
use crate::value::{Instance, Object, validated};
use crate::world::World;
use std::fmt;

pub enum Notice<'a> {
    /// A frame, or the queue, is about to run.
    Running,
    Ran,
    /// The host has been told of it.
    Fault(&'a Fault<'a>),
    /// Part of a line, and whether it is the last.
    Print(&'a str, bool),
}

/// It must not panic, and may be told of a fault while it is busy with another notice.
pub type Supervisor = Box<dyn Fn(&Stage, Notice<'_>) + Send>;

/// An instance that has been given its params.
pub struct Described {
    pub program: Program,
    pub script: usize,
    pub object: Object,
    /// Where its bytes start in the world's heap.
    start: u32,
}

impl Stage {
    #[inline]
    pub(crate) fn notify(&self, notice: Notice<'_>) {
        if let Some(supervisor) = self.supervisor.get() {
            supervisor(self, notice);
        }
    }
}

pub fn is_supervised(stage: &Stage) -> bool {
    stage.supervisor.get().is_some()
}

/// A world keeps its first.
pub fn supervise(world: &mut World, supervisor: Supervisor) {
    _ = world.supervisor.set(supervisor);
}

/// Each with the number that stands for its library, in program order.
pub fn programs(stage: &Stage) -> Vec<(u64, Program)> {
    stage.catalog().in_order().map(|library| (library.sequence, library.program.clone())).collect()
}

pub fn sources(program: &Program) -> &SourceTexts {
    program.sources()
}

/// Reloads a library with another build of the same sources. A recording has no word of it. Only for `Notice::Running`.
pub fn swap(stage: &Stage, library: u64, program: &Program) -> Result<(), Error> {
    let (tap, _mode) = (stage.set_tap(None), super::float_mode::DefaultFloatMode::enter());
    let outcome = stage.reload(library, program).map(drop);
    stage.set_tap(tap);
    outcome
}

/// Both are only for `Notice::Running`.
pub fn record(stage: &Stage, out: Box<dyn std::io::Write + Send>) -> Result<(), Error> {
    stage.start_recording(out)
}

/// Writes what has happened so far in the midst of a frame.
pub fn flush_recording(stage: &Stage) {
    stage.with_tap(&mut |tap| tap.flush());
}

pub fn stop_recording(stage: &Stage) {
    _ = stage.set_tap(None).map(|tap| tap.finish());
}

pub fn number_of(instance: Instance) -> u64 {
    instance.0
}

pub fn is_tracing_trees(stage: &Stage) -> bool {
    stage.trace_tree.get().is_some()
}

pub fn site(manifest: &Manifest, site: u32) -> Place<'_> {
    manifest.place(site)
}

/// Those that have started, in spawn order.
pub fn instances(stage: &Stage) -> Vec<Instance> {
    stage.instances.started_in_order().into_iter().map(|index| stage.instances.handle(index)).collect()
}

/// `None` if that is no instance's address.
pub fn instance_at(stage: &Stage, address: usize) -> Option<Instance> {
    let heap = &stage.heap.bytes;
    let start = address.checked_sub(heap.address(0, 0).addr()).filter(|start| start + 12 <= heap.len())? as u32;
    let index = heap.u32(start + INSTANCE_SLOT);
    let is_there =
        (1..=stage.instances.slots.ever_used()).contains(&index) && stage.instances.slots[index].data.get() == start;
    is_there.then(|| stage.instances.handle(index)).filter(|&instance| stage.instances.find(instance).is_some())
}

pub fn describe(stage: &Stage, instance: Instance) -> Option<Described> {
    let index = stage.instances.find(instance)?;
    let slot = &stage.instances.slots[index];
    let script = Some(ScriptId(slot.script.get())).filter(|&script| script != ScriptId::NONE)?;
    let program = stage.catalog().library_of(script).program.clone();
    Some(Described { program, script: script.index(), object: stage.self_of(index), start: slot.data.get() })
}

impl Described {
    /// By its position among the script's members, hidden ones included.
    pub fn member(&self, stage: &Stage, index: usize) -> Vec<u8> {
        let (start, size) = self.room_of(index);
        stage.heap.bytes.view(start, size).into()
    }

    /// With no check and no word to filters, so only for a valid value of a variable that no key depends on.
    pub fn write_member(&self, stage: &Stage, index: usize, offset: u32, bytes: &[u8]) {
        stage.heap.bytes.write(self.room_of(index).0 + offset, bytes);
    }

    fn room_of(&self, index: usize) -> (u32, u32) {
        let manifest = self.program.manifest();
        let member = &manifest.scripts[self.script].members[index];
        (self.start + member.offset, manifest.types[member.ty].size)
    }
}

pub fn global(stage: &Stage, name: &str) -> Option<Vec<u8>> {
    stage.catalog().globals.get(name).map(|shared| stage.heap.bytes.view(shared.block.get(), shared.size).into())
}

/// The value must be valid.
pub fn write_global(stage: &Stage, name: &str, offset: u32, bytes: &[u8]) {
    stage
        .catalog()
        .globals
        .get(name)
        .into_iter()
        .for_each(|shared| stage.heap.bytes.write(shared.block.get() + offset, bytes));
}

pub fn validate(types: &Types, ty: Type, bytes: &mut [u8]) -> Result<(), Error> {
    validated(types, ty, bytes)
}

/// A valid value as `print` gives it.
pub fn write_value(stage: &Stage, types: &Types, ty: Type, bytes: &[u8], out: &mut dyn fmt::Write) -> fmt::Result {
    Printer { types, spelling: stage, decimals: None }.write(ty, bytes, out)
}

/// The host is not asked.
pub fn known_object(stage: &Stage, address: &Address) -> Option<Object> {
    stage.objects.find_either(&stage.heap, &address.path, &address.guid)
}

/// The one at a path, or else those whose paths end in it. The host is not asked.
pub fn objects_named(stage: &Stage, path: &str) -> Vec<Object> {
    let ends_in_it = |object: &Object| {
        stage.path(*object).and_then(|own| own.strip_suffix(path)).is_some_and(|start| start.ends_with('/'))
    };
    let all = (1..=stage.objects.slots.ever_used()).map(|index| stage.objects.slots[index].handle());
    stage.objects.find(&stage.heap, path).map_or_else(|| all.filter(ends_in_it).collect(), |object| vec![object])
}

/// `==` on two valid values.
pub fn equal(types: &Types, ty: Type, left: &[u8], right: &[u8]) -> bool {
    data::equal(types, ty, left, right)
}

/// As from another thread, so that it belongs to no handler that is running.
pub fn post(stage: &Stage, event: &str, to: Option<Object>, fields: &[u8]) -> Result<(), Error> {
    let number = stage.catalog().events.get(event).copied();
    stage.mailbox.post(number.ok_or(Error::fixed(ErrorKind::NotFound, "there is no such event"))?, to, &Bytes(fields))
}

/// Only for `Notice::Running`.
pub fn add_name(stage: &Stage, text: &str) {
    stage.learn_name(text);
}
