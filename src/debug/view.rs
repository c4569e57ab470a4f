//! A world that stands still, as frames with names in them.

use super::library::{Debugged, Library};
use super::values::{Root, Spot, Typed};
use crate::hooks::Call;
use crate::ir::{Expr, Home, Level, Named, Type, Types};
use cuewire_runtime::internal::supervision::{self, Described};
use cuewire_runtime::internal::{probe, supervision::Bytes};
use cuewire_runtime::{Instance, Object, Place, Stage, Value};
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;

pub(super) struct View<'a> {
    pub stage: &'a Stage,
    pub calls: &'a [Call],
    pub libraries: &'a [Library],
    /// The innermost first. There is always one.
    pub frames: Vec<Frame<'a>>,
    /// The innermost is at the start of its statement, and not at a native or a fault.
    pub is_at_mark: bool,
    /// How many more nodes the expression that is being worked out may take.
    pub work_left: Cell<u32>,
    /// The strings that have been written into the world, any of which may have become a `name`.
    pub names_written: RefCell<Vec<String>>,
}

#[derive(Default)]
pub(super) struct Frame<'a> {
    /// With the positions of its call, and of it among that one's levels.
    pub level: Option<(&'a Level, usize, usize)>,
    pub instance: Option<Instance>,
    /// The file, and the line and column.
    pub place: Option<(&'a Debugged, usize, (u32, u32))>,
    pub embed_path: String,
    /// Those of the native that it is about to call.
    pub arguments: Vec<(String, Typed)>,
}

impl<'a> View<'a> {
    pub fn new(stage: &'a Stage, calls: &'a [Call], libraries: &'a [Library]) -> View<'a> {
        let (mut frames, mut handlers) = (Vec::new(), HashSet::new());
        for (position, call) in calls.iter().enumerate().rev() {
            let (debugged, instance) = (Debugged::of(libraries, &call.table), call.instance(stage));
            // A `defer` is called from wherever its handler happens to be, and has all of its own callers.
            let handler = call.levels().last().map(|level| &level.routine).filter(|routine| routine.is_handler);
            if handler.is_some_and(|handler| !handlers.insert((handler, instance))) {
                continue;
            }
            frames.extend(call.levels().iter().enumerate().map(|(depth, level)| Frame {
                level: Some((level, position, depth)),
                instance,
                place:
                    debugged.map(|debugged| {
                        (debugged, level.origin.file as usize, call.table.sources.position(level.origin))
                    }),
                embed_path: call.table.manifest.embed_paths[level.routine.embed_path as usize].clone(),
                arguments: Vec::new(),
            }));
        }
        frames.resize_with(frames.len().max(1), Frame::default);
        View {
            stage,
            calls,
            libraries,
            frames,
            is_at_mark: true,
            work_left: Cell::default(),
            names_written: RefCell::default(),
        }
    }

    /// In the midst of a statement, or outside any, as in a filter.
    pub fn at(mut self, place: Place<'_>, instance: Option<Instance>) -> View<'a> {
        let in_file = |debugged: &'a Debugged| {
            let file = debugged.table().sources.files.iter().position(|file| file.name == place.file)?;
            Some((debugged, file, (place.line, place.column)))
        };
        let (last, found) = (self.calls.last(), Debugged::all(self.libraries).find_map(in_file));
        let found = last.and_then(|call| Debugged::of(self.libraries, &call.table)).and_then(in_file).or(found);
        if last.is_none_or(|call| call.levels().is_empty()) {
            let instance = last.and_then(|call| call.instance(self.stage)).or(instance);
            self.frames.retain(|frame| frame.level.is_some());
            self.frames.insert(0, Frame { instance, embed_path: place.embed_path.into(), ..Frame::default() });
        }
        self.frames[0].place = found.or(self.frames[0].place);
        View { is_at_mark: false, ..self }
    }

    pub fn title(&self, frame: &Frame<'_>) -> String {
        let instance = frame.instance.and_then(|instance| supervision::describe(self.stage, instance));
        let Some((level, call, _)) = frame.level else {
            let outside = if self.is_at_mark { "between frames" } else { "outside any handler" };
            return instance.map_or_else(|| format!("({outside})"), |instance| self.name_of(&instance));
        };
        let node = self.calls[call].table.sources.blamed(level.origin).map(|node| format!(", {node}"));
        let object = instance.filter(|instance| instance.object != Object::NONE && level.routine.is_handler);
        let object = object.map(|instance| format!(" ({})", self.object(instance.object).shown(self.stage)));
        format!("{}{}{}", level.routine.name, object.unwrap_or_default(), node.unwrap_or_default())
    }

    pub fn name_of(&self, instance: &Described) -> String {
        let script = &instance.program.manifest().scripts[instance.script].name;
        if instance.object == Object::NONE {
            script.clone()
        } else {
            format!("{script} on {}", self.object(instance.object).shown(self.stage))
        }
    }

    /// Each with its value, unless that is kept no longer. In a graph, an output with no name of its own goes by its node's id too.
    pub fn locals(&self, frame: &Frame<'_>) -> Vec<(String, Option<Typed>)> {
        let Some((level, call, depth)) = frame.level else { return Vec::new() };
        let is_at_mark = self.is_at_mark && call + 1 == self.calls.len();
        let local = |(position, named): (usize, &Named)| {
            let node = self.calls[call].table.sources.blamed(named.origin);
            let is_vague =
                &*named.name == "result" || level.names.iter().filter(|other| other.name == named.name).count() > 1;
            let name = node
                .filter(|_| is_vague)
                .map_or_else(|| named.name.to_string(), |node| format!("{}.{}", node.node, named.name));
            (
                name,
                self.local(named, frame, Root::Local { call, depth, position })
                    .filter(|_| is_at_mark || !named.is_fleeting),
            )
        };
        level.names.iter().enumerate().map(local).collect()
    }

    fn local(&self, named: &Named, frame: &Frame<'_>, own: Root) -> Option<Typed> {
        let table = &self.calls[frame.level?.1].table;
        let manifest = &table.manifest;
        let (root, offset) = match &named.home {
            Home::Frame | Home::Parameter(_) => (own, 0),
            Home::Member(member) => (Root::Member(frame.instance?, member.index as usize), named.offset),
            Home::Global(global) => (Root::Global(manifest.globals[*global as usize].name.clone()), named.offset),
            Home::SelfObject => return Some(self.object(supervision::describe(self.stage, frame.instance?)?.object)),
            Home::Constant(bytes) => {
                let start = bytes.get(named.offset as usize..).unwrap_or_default();
                return Typed::new(&manifest.types, named.ty, &self.constant(table, named.ty, start), None);
            }
            Home::Local(_) | Home::Gone => return None,
        };
        self.read(&manifest.types, named.ty, Spot { root, offset, is_writable: named.is_writable })
    }

    /// The params, vars and states of an instance, with the paths of their embeds.
    pub fn members(&self, instance: Instance, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, Typed)> {
        let Some(described) = supervision::describe(self.stage, instance) else { return Vec::new() };
        let manifest = described.program.manifest();
        let members = manifest.scripts[described.script].members.iter().enumerate();
        let members =
            members.filter(|(_, member)| (member.kind.is_named() || member.kind.is_state()) && is_wanted(&member.name));
        let spot =
            |index: usize, is_writable: bool| Spot { root: Root::Member(instance, index), offset: 0, is_writable };
        let stored = members.filter_map(|(index, member)| {
            Some((member.name.clone(), self.read(&manifest.types, member.ty, spot(index, member.kind.is_named()))?))
        });
        let table = Debugged::all(self.libraries)
            .map(Debugged::table)
            .find(|table| Arc::ptr_eq(&table.manifest.types, &manifest.types));
        let arguments = table.iter().flat_map(|table| &table.embed_arguments);
        let arguments = arguments.filter(|(script, name, _)| *script as usize == described.script && is_wanted(name));
        let given = |(_, name, value): &(u32, String, Expr)| {
            Some((name.clone(), Typed::new(&manifest.types, value.ty, &self.given(table?, value, &described)?, None)?))
        };
        stored.chain(arguments.filter_map(given)).collect()
    }

    pub fn globals(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, Typed)> {
        let mut all = Vec::<(String, Typed)>::new();
        for manifest in self.libraries.iter().map(|library| library.own.manifest()) {
            let is_new = |name: &str| is_wanted(name) && all.iter().all(|(earlier, _)| earlier != name);
            let spot = |name: &str| Spot { root: Root::Global(name.into()), offset: 0, is_writable: true };
            let globals = manifest.globals.iter().filter(|global| is_new(&global.name));
            all.append(
                &mut globals
                    .filter_map(|global| {
                        Some((global.name.clone(), self.read(&manifest.types, global.ty, spot(&global.name))?))
                    })
                    .collect(),
            );
        }
        all
    }

    pub fn object(&self, object: Object) -> Typed {
        let mut bytes = vec![0; Object::SIZE];
        object.write(&mut bytes);
        Typed { types: Typed::built_in_types(), ty: Type::OBJECT, bytes, spot: None }
    }

    pub fn read(&self, types: &Arc<Types>, ty: Type, spot: Spot) -> Option<Typed> {
        let whole = self.whole(&spot.root)?;
        Typed::new(types, ty, whole.get(spot.offset as usize..)?, Some(spot))
    }

    /// `bytes` are a valid value of its type.
    pub fn write(&self, spot: &Spot, bytes: &[u8]) -> Result<(), String> {
        let mut whole = self.whole(&spot.root).ok_or("it is gone")?;
        whole[spot.offset as usize..][..bytes.len()].copy_from_slice(bytes);
        match &spot.root {
            &Root::Local { call, depth, position } => {
                self.calls[call].write(depth, position, whole).ok_or("it cannot be changed here")?
            }
            Root::Global(name) => supervision::write_global(self.stage, name, spot.offset, bytes),
            &Root::Member(instance, index) => {
                let described = supervision::describe(self.stage, instance).ok_or("its instance is gone")?;
                match &described.program.manifest().scripts[described.script].members[index] {
                    member if member.kind.is_named() => probe::set(self.stage, instance, &member.name, &Bytes(&whole))
                        .map_err(|error| error.to_string())?,
                    _ => described.write_member(self.stage, index, spot.offset, bytes),
                }
            }
        }
        Ok(())
    }

    fn whole(&self, root: &Root) -> Option<Vec<u8>> {
        match root {
            &Root::Local { call, depth, position } => self.calls.get(call)?.read(depth, position),
            &Root::Member(instance, index) => {
                Some(supervision::describe(self.stage, instance)?.member(self.stage, index))
            }
            Root::Global(name) => supervision::global(self.stage, name),
        }
    }
}
