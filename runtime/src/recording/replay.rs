//! Playing a recording back. It takes the host's place, and stops at the first moment that is not as it was.

use super::file::{Item, Recording, config_of};
use super::moments::{Digests, Kind, Moment, Observer};
use super::{Deed, Sight, Tap};
use crate::error::{Error, ErrorKind};
use crate::fault::Fault;
use crate::host::Host;
use crate::natives::{Binding, Call};
use crate::program::Program;
use crate::program::types::TypeInfo;
use crate::run::by_name::SmallMap;
use crate::stage::Stage;
use crate::state::actions::Progress;
use crate::state::queue;
use crate::value::{Argument, Instance, Object, validated};
use crate::world::{LibraryId, World};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Where a replay gets its programs, and shows what happens.
pub trait Viewer {
    /// The program that had these sources: the name and text of each file, unless it was a built library.
    fn program(&self, source_hash: u64, sources: &[(&str, &str)]) -> Result<Program, String>;
    /// Before anything is loaded.
    fn prepare(&self, _world: &mut World) -> Result<(), String> {
        Ok(())
    }
    fn print(&self, text: &str, line_ends: bool);
    fn fault(&self, fault: &Fault<'_>, frame: i32);
    /// A call of a native, or the cancelling of one.
    fn call(&self, call: &dyn std::fmt::Display);
    /// Whether prints, faults and the state may differ from the recording's.
    fn compares_only_calls(&self) -> bool {
        false
    }
}

pub struct Summary {
    pub frames: u64,
    pub faults: u64,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// All is as it was, as far as it goes.
    CutShort,
    /// In this frame, and how.
    Diverges(i32, String),
    CannotPlay(String),
}

struct Player {
    bytes: Vec<u8>,
    position: Cell<usize>,
    viewer: Rc<dyn Viewer>,
    observer: RefCell<Observer>,
    recorded_digests: RefCell<Digests>,
    ending: RefCell<Option<Ending>>,
    /// While it is set, the world's moments are not in the recording.
    is_setting_up: Cell<bool>,
    /// By their ids in the recording.
    libraries: RefCell<SmallMap<u64, u64>>,
}

/// The tap does all that a host would.
struct NoHost;

impl Host for NoHost {
    fn print(&self, _text: &str, _line_ends: bool) {}
    fn fault(&self, _fault: &Fault<'_>) {}
}

/// A value as it was recorded, or as a debugger has written it.
pub struct Bytes<'a>(pub &'a [u8]);

impl Argument for Bytes<'_> {
    fn fill(&self, info: &TypeInfo, room: &mut [u8]) -> Result<(), Error> {
        if self.0.len() != room.len() {
            return Err(Error::new(ErrorKind::Mismatch, format!("the recorded value is no `{}`", info.signature)));
        }
        room.copy_from_slice(self.0);
        Ok(())
    }
}

pub fn replay(recording: &Recording<'_>, viewer: Rc<dyn Viewer>) -> Summary {
    let (position, observer, recorded_digests, ending, is_setting_up) = Default::default();
    let player = Rc::new(Player {
        bytes: recording.to_bytes(),
        position,
        viewer,
        observer,
        recorded_digests,
        ending,
        is_setting_up,
        libraries: RefCell::default(),
    });
    let world = match player.next() {
        Some(Item::Config(longs, ints)) => {
            World::new(&config_of(longs, ints), NoHost).map_err(|error| error.to_string())
        }
        _ => Err("it has no config".into()),
    };
    let (mut frames, mut faults) = (0, 0);
    match world.and_then(|mut world| player.viewer.prepare(&mut world).map(|()| world)) {
        Ok(mut world) => {
            world.set_tap(Some(Box::new(player.clone())));
            player.play(&mut world, &mut frames);
            faults = world.counts().faults;
        }
        Err(problem) => player.end(Ending::CannotPlay(problem)),
    }
    Summary { frames, faults, ending: player.ending.take().unwrap_or(Ending::Whole) }
}

impl Player {
    fn play(&self, world: &mut World, frames: &mut u64) {
        let (mut sources, mut program) = (Vec::new(), None);
        while let Some(item) = self.do_deeds(world) {
            let outcome = match (item, &program) {
                (Item::End, _) => return self.end(Ending::Whole),
                (Item::Source { name, text }, _) => {
                    sources.push((name, text));
                    Ok(())
                }
                (Item::Program { source_hash, files }, _) => {
                    let files: Vec<_> =
                        files.into_iter().filter_map(|file| sources.get(file as usize).copied()).collect();
                    program =
                        self.viewer.program(source_hash, &files).map_err(|why| self.end(Ending::CannotPlay(why))).ok();
                    Ok(())
                }
                (Item::Deed(Deed::Bind { name, is_action }), _) => world.add_binding(name, idle_binding(is_action)),
                (Item::Deed(Deed::Rebind { name, is_action }), _) => {
                    world.rebind(name, is_action.map(idle_binding));
                    Ok(())
                }
                (Item::Deed(deed @ (Deed::Load(id) | Deed::LoadedBefore(id))), Some(program)) => {
                    self.is_setting_up.set(matches!(deed, Deed::LoadedBefore(_)));
                    let loaded =
                        world.load(program).map(|library| _ = self.libraries.borrow_mut().insert(id, library.0));
                    self.is_setting_up.set(false);
                    loaded
                }
                (Item::Deed(Deed::Reload(id)), Some(program)) => world.reload(self.library(id), program).map(drop),
                (Item::Deed(Deed::Unload(id)), _) => world.unload(self.library(id)),
                (Item::Deed(Deed::Frame(dt)), _) => {
                    world.frame(dt).map(|()| *frames += u64::from(self.ending.borrow().is_none()))
                }
                (Item::Deed(Deed::RunQueue), _) => {
                    world.run_queue();
                    Ok(())
                }
                (Item::Deed(Deed::ResolveReferences), _) => world.resolve_references(),
                (Item::Deed(Deed::Restore(snapshot)), _) => world.restore(snapshot, |_| {}),
                (Item::Deed(Deed::LoadSave(save)), _) => world.load_save(save).map(drop),
                (Item::Deed(Deed::AddName(text)), _) => {
                    world.add_name(text);
                    Ok(())
                }
                // The call was refused, and did nothing.
                (Item::Moment(moment), _) if moment.kind == Kind::Return => Ok(()),
                (Item::Moment(moment), _) => return self.diverge(world, &moment.deed(), "has nothing more to do"),
                _ => return self.end(Ending::CannotPlay("it is damaged".into())),
            };
            // A lack of room was there when it was recorded too.
            if let Some(error) =
                outcome.err().filter(|error| !matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::QueueFull))
            {
                self.end(Ending::CannotPlay(error.to_string()));
            }
        }
    }

    /// Does the deeds that need only a stage, and gives the item after them. `None` once the replay is over.
    fn do_deeds(&self, stage: &Stage) -> Option<Item<'_>> {
        let mut params = Vec::new();
        loop {
            let deed = match self.next()? {
                Item::Deed(deed) => deed,
                Item::Moment(moment) if self.overlooks(moment.kind) => continue,
                other => return Some(other),
            };
            let outcome = match deed {
                Deed::AddObject { path, guid, id } => stage.added(path, guid, id).map(drop),
                Deed::Resolve { path, guid } => {
                    _ = stage.resolved(path, guid);
                    Ok(())
                }
                Deed::MoveObject { object, path } => stage.move_object(Object(object), path),
                Deed::Destroy(object) => stage.destroy(Object(object)),
                Deed::Param { name, value } => {
                    params.push((name, Bytes(value)));
                    Ok(())
                }
                Deed::Spawn { kind, library, script, on, is_refused } => {
                    let kind = if kind == queue::SPAWN { kind } else { queue::SPAWN_NOT_URGENT };
                    params.extend(is_refused.then_some(("", Bytes(&[]))));
                    let given = params.iter().map(|(name, value)| (*name, value as &dyn Argument));
                    let library = stage.library(self.library(library).0).ok();
                    let outcome = match library.and_then(|own| Some(own.script_id(stage.script_in(&own, script)?))) {
                        Some(script) => stage.spawn_script(kind, script, Object(on), given).map(drop),
                        None => stage.spawn_as(kind, script, Object(on), given).map(drop),
                    };
                    params.clear();
                    if is_refused { Ok(()) } else { outcome }
                }
                Deed::Despawn(instance) => stage.despawn(Instance(instance)),
                Deed::Set { instance, name, value } => stage.write_member(Instance(instance), name, &Bytes(value)),
                Deed::Post { event, to, fields } => post(stage, event, Object(to), fields),
                Deed::Finish { ticket, result } => {
                    stage.finish_action(ticket, result.len(), &|room| room.copy_from_slice(result));
                    Ok(())
                }
                Deed::FinishInAFrame if stage.is_starting_an_action() => {
                    stage.end_starting_action(Progress::Timed);
                    Ok(())
                }
                Deed::FinishInAFrame => Ok(()),
                Deed::Fail(message) => {
                    stage.fail(message);
                    Ok(())
                }
                other => return Some(Item::Deed(other)),
            };
            if let Err(error) = outcome {
                self.diverge(stage, "takes what the host does next", &format!("refuses it: {error}"));
            }
        }
    }

    /// Does what the host did at this moment, and gives its answer.
    fn expect(&self, stage: &Stage, own: &Moment<'_>) -> Option<Vec<u8>> {
        let recorded = match self.do_deeds(stage)? {
            Item::Moment(recorded) => recorded,
            _ => Moment::plain(Kind::Return),
        };
        if recorded.kind == Kind::FrameEnd {
            let changed: Vec<(String, u64)> = postcard::from_bytes(&recorded.answer).unwrap_or_default();
            self.recorded_digests.borrow_mut().extend(changed);
        }
        match (recorded.kind, own.kind) {
            _ if (recorded.kind, recorded.digest) == (own.kind, own.digest) => return Some(recorded.answer.into()),
            (Kind::FrameEnd, Kind::FrameEnd) if self.viewer.compares_only_calls() => {}
            (Kind::FrameEnd, Kind::FrameEnd) => self.end(Ending::Diverges(stage.frame_number(), self.other_values())),
            _ if recorded.deed() == own.deed() => {
                self.diverge(stage, &recorded.deed(), "does so with something else that is not shown")
            }
            _ => self.diverge(stage, &recorded.deed(), &own.deed()),
        }
        None
    }

    fn library(&self, recorded: u64) -> LibraryId {
        LibraryId(self.libraries.borrow().get(&recorded).copied().unwrap_or(0))
    }

    fn overlooks(&self, kind: Kind) -> bool {
        matches!(kind, Kind::Print | Kind::Fault) && self.viewer.compares_only_calls()
    }

    fn other_values(&self) -> String {
        let (own, recorded) = (&self.observer.borrow().digests, self.recorded_digests.borrow());
        let digest = |among: &Digests, subject: &String| among.get(subject).copied().unwrap_or(0);
        let differ =
            own.keys().chain(recorded.keys()).filter(|subject| digest(own, subject) != digest(&recorded, subject));
        let subjects: Vec<&str> =
            std::collections::BTreeSet::from_iter(differ.map(String::as_str)).into_iter().collect();
        format!("the frame ends with other values in {}", subjects.join(" and in "))
    }

    fn next(&self) -> Option<Item<'_>> {
        self.ending.borrow().is_none().then_some(())?;
        let rest = &self.bytes[self.position.get()..];
        let Ok((item, rest)) = postcard::take_from_bytes(rest) else {
            self.end(if rest.is_empty() { Ending::CutShort } else { Ending::CannotPlay("it is damaged".into()) });
            return None;
        };
        self.position.set(self.bytes.len() - rest.len());
        Some(item)
    }

    fn diverge(&self, stage: &Stage, recorded: &str, own: &str) {
        self.end(Ending::Diverges(stage.frame_number(), format!("the recording {recorded}\nbut the replay {own}")));
    }

    fn end(&self, ending: Ending) {
        self.ending.borrow_mut().get_or_insert(ending);
    }

    fn is_playing(&self) -> bool {
        self.ending.borrow().is_none() && !self.is_setting_up.get()
    }
}

fn idle_binding(is_action: bool) -> Binding {
    let cancel = is_action.then(|| Box::new(RefCell::new(|_: &Stage, _: u64| {})) as _);
    Binding { packed: Some(Box::new(RefCell::new(|_: &mut Call<'_>| {}))), cancel, ..Binding::default() }
}

/// Its target may have been destroyed while it was in the inbox. An event that no script here declares has no listener.
fn post(stage: &Stage, event: &str, to: Object, fields: &[u8]) -> Result<(), Error> {
    let Some(number) = stage.catalog().events.get(event).copied() else { return Ok(()) };
    let ((types, payload), kind) =
        (stage.mailbox.postable(number, None)?, if to == Object::NONE { queue::BROADCAST } else { queue::TO_OBJECT });
    let fill =
        |room: &mut [u8]| Bytes(fields).fill(&types[payload], room).and_then(|()| validated(types, payload, room));
    stage.queue_event((kind, number, to.0), types[payload].size, stage.blame_host(), fill)
}

impl Tap for Rc<Player> {
    fn deed(&self, _deed: Deed<'_>) {}

    fn program(&self, _program: &Program) {}

    fn sight(&self, stage: &Stage, sight: Sight<'_>) -> Option<u64> {
        self.is_playing().then_some(())?;
        match sight {
            Sight::Print(text, line_ends) => self.viewer.print(text, line_ends),
            Sight::Fault(fault) => self.viewer.fault(fault, stage.frame_number()),
            Sight::Cancel(name, _) => self.viewer.call(&format_args!("cancel {name}")),
            _ => {}
        }
        let own = self.observer.borrow_mut().moment(stage, sight).filter(|own| !self.overlooks(own.kind))?;
        Some(u64::from_le_bytes(*self.expect(stage, &own)?.first_chunk()?))
    }

    fn native(&self, call: &mut Call<'_>, _run: &dyn Fn(&mut Call<'_>)) {
        self.is_playing().then(|| self.viewer.call(call));
        let Some(answer) = self.expect(call.stage, &Moment::of_call(call)) else { return };
        let mut rest = &answer[..];
        for position in 0..=call.native.params.len() {
            let room = call.room_to_write(position).unwrap_or_default();
            rest.split_off(..room.len()).into_iter().for_each(|bytes| room.copy_from_slice(bytes));
        }
    }

    fn finish(&self) -> std::io::Result<()> {
        Ok(())
    }
}
