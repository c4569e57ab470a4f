//! The table of declarations, and finding one by name.

use super::declarations::State;
use super::states::States;
use super::{Checker, ScriptTemplate, Stored, poison};
use crate::diagnostic::nearest;
use crate::graph::{Item, ItemKind, Routine, Word};
use crate::ir::{Block, Exit, Function, FunctionId, Type};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::MemberKind;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// Numbered in source order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ItemId(pub usize);

pub(super) struct Declared<'g> {
    pub item: &'g Item,
    /// The script that it is a member of.
    pub script: Option<u32>,
    /// Its number among globals, members, functions, scripts or its script's states.
    pub index: u32,
    pub state: State,
    pub is_mentioned: bool,
}

#[derive(Default)]
pub(super) struct ScriptScope<'g> {
    pub members: Vec<ItemId>,
    pub names: HashMap<&'g str, ItemId>,
    pub states: States,
}

/// What a name is wanted as. A variable never hides a function or a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Value,
    Callable,
    Action,
    State,
    Type,
    Event,
    Script,
}

impl Wanted {
    pub(super) fn accepts(self, kind: &ItemKind) -> bool {
        match kind {
            ItemKind::Const(_) | ItemKind::Var { .. } | ItemKind::Param(_) | ItemKind::Embed { .. } => {
                self == Wanted::Value
            }
            ItemKind::Function(function) => {
                self == Wanted::Callable || self == Wanted::Action && function.routine == Routine::Action
            }
            ItemKind::State(_) => self == Wanted::State,
            ItemKind::Struct(_) | ItemKind::ActionType(_) => matches!(self, Wanted::Callable | Wanted::Type),
            ItemKind::Enum(_) => self == Wanted::Type,
            ItemKind::Event(_) => self == Wanted::Event,
            ItemKind::Script(_) => matches!(self, Wanted::Callable | Wanted::Script),
            ItemKind::Handler(_) | ItemKind::Test(..) | ItemKind::SavedState => false,
            ItemKind::Broken => true,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Wanted::Value => "variable",
            Wanted::Callable => "function",
            Wanted::Action => "action",
            Wanted::State => "state",
            Wanted::Type => "type",
            Wanted::Event => "event",
            Wanted::Script => "script",
        }
    }
}

/// What a declaration is, with its article.
pub(super) fn describe(kind: &ItemKind) -> &'static str {
    match kind {
        ItemKind::Const(_) => "a constant",
        ItemKind::Var { saved: true, .. } => "a saved variable",
        ItemKind::Var { .. } => "a variable",
        ItemKind::Param(_) => "a param",
        ItemKind::Function(function) => match function.routine {
            Routine::Query => "a query",
            Routine::Function => "a function",
            Routine::Action if function.is_tree => "a tree",
            Routine::Action => "an action",
        },
        ItemKind::ActionType(_) => "an action type",
        ItemKind::State(_) => "a state",
        ItemKind::SavedState => "`saved state`",
        ItemKind::Event(_) => "an event",
        ItemKind::Struct(_) => "a struct",
        ItemKind::Enum(_) => "an enum",
        ItemKind::Script(_) => "a script",
        ItemKind::Embed { .. } => "an embed",
        ItemKind::Handler(_) => "a handler",
        ItemKind::Test(..) => "a test",
        ItemKind::Broken => "a declaration",
    }
}

impl<'g> Checker<'g> {
    /// Enters every declaration, and gives those at the top level.
    pub(super) fn declare_all(&mut self) -> Vec<ItemId> {
        self.declare_built_in_events();
        // Tests are the last scripts, so that leaving them out renumbers nothing.
        let (tests, others): (Vec<&Item>, Vec<&Item>) =
            self.graph.items.iter().partition(|item| matches!(item.kind, ItemKind::Test(..)));
        others.into_iter().chain(tests).map(|item| self.declare(item, None)).collect()
    }

    pub(super) fn find(&self, name: &str, wanted: Wanted) -> Option<ItemId> {
        let in_script = self.body.script.and_then(|script| self.scripts[script as usize].names.get(name));
        [in_script, self.top_level.get(name)]
            .into_iter()
            .flatten()
            .copied()
            .find(|id| wanted.accepts(&self.items[id.0].item.kind))
    }

    /// Reports a name that `find` does not know. `others` are the built-ins or locals that it might have meant.
    pub(super) fn unknown_name(&mut self, name: &Word, wanted: Wanted, others: &[&str]) {
        self.offer_names(name, wanted, others);
        let (text, noun) = (name.text.as_str(), wanted.noun());
        let in_script = self.body.script.map(|script| &self.scripts[script as usize].names);
        let scopes = || in_script.into_iter().chain([&self.top_level]);
        if let Some(item) = scopes().find_map(|names| names.get(text)).map(|id| self.items[id.0].item) {
            let article = if matches!(wanted, Wanted::Event | Wanted::Action) { "an" } else { "a" };
            let message = format!("`{text}` is {}, not {article} {noun}", describe(&item.kind));
            let error = self.report.error("wrong_kind", name.origin, message).note(item.name.origin, "declared here");
            match &item.kind {
                ItemKind::Event(_) if wanted == Wanted::Callable => {
                    error.help(format!("to send it, write `emit {text}(…)`"))
                }
                ItemKind::Function(function) if wanted == Wanted::Value && function.routine == Routine::Action => error
                    .help(format!(
                        "to run it, write `wait {text}(…)`; to use it as a value, mark it with an action type"
                    )),
                ItemKind::State(_) if wanted == Wanted::Value => {
                    error.help(format!("to test whether it is current, write `in_state({text})`"))
                }
                ItemKind::Function(_) if wanted == Wanted::Value => {
                    error.help(format!("to call it, write `{text}(…)`"))
                }
                ItemKind::Script(_) if wanted == Wanted::Value => error.help(format!(
                    "say which object it is on: `{text}(object).variable`, or `despawn {text} on object`"
                )),
                ItemKind::Enum(variants) if !variants.is_empty() => {
                    error.help(format!("its values look like `{text}.{}`", variants[0].text))
                }
                _ => error,
            };
            return;
        }
        let help = self.report.wants_suggestions().then(|| {
            let declared = scopes().flatten().filter(|(_, id)| wanted.accepts(&self.items[id.0].item.kind));
            let near = nearest(text, declared.map(|(name, _)| *name).chain(others.iter().copied()));
            self.variant_named(text, wanted)
                .or(near.map(|near| format!("did you mean `{near}`?")))
                .or_else(|| self.found_elsewhere(text, wanted))
        });
        let error = self.report.error("unknown_name", name.origin, format!("there is no {noun} named `{text}`"));
        error.label("not found");
        if let Some(help) = help.flatten() {
            error.help(help);
        }
    }

    pub(super) fn report_duplicate(&mut self, name: &Word, first: Origin) {
        let error = self.report.error("duplicate_name", name.origin, format!("`{}` is declared twice", name.text));
        error.label("declared again here").note(first, "first declared here");
    }

    /// Reports each name that comes a second time in a list of parameters, fields or variants.
    pub(super) fn report_duplicates<'a>(&mut self, names: impl IntoIterator<Item = &'a Word>) {
        let mut seen = HashMap::new();
        for name in names {
            match seen.get(&name.text) {
                Some(&first) => self.report_duplicate(name, first),
                None => _ = seen.insert(&name.text, name.origin),
            }
        }
    }

    pub(super) fn warn_of_unused_declarations(&mut self) {
        for Declared { item, script, .. } in self.items.iter().filter(|declared| !declared.is_mentioned) {
            match item.kind {
                ItemKind::Var { saved: false, .. } => super::body::warn_unused(self.report, &item.name),
                ItemKind::Event(_) if script.is_some() => {
                    let Word { text, origin } = &item.name;
                    let warning =
                        self.report.warning("unused_output", *origin, format!("nothing emits the output `{text}`"));
                    warning.help(format!("only this script can; add `emit {text}(…)`, or remove it"));
                }
                _ => {}
            }
        }
    }

    pub(super) fn add_function(&mut self, function: Function) -> FunctionId {
        self.out.functions.push(function);
        FunctionId(self.out.functions.len() as u32 - 1)
    }

    fn variant_named(&self, name: &str, wanted: Wanted) -> Option<String> {
        let has_it = |item: &&Item| matches!(&item.kind, ItemKind::Enum(variants) if variants.iter().any(|variant| variant.text == name));
        let item = self.graph.items.iter().find(has_it).filter(|_| wanted == Wanted::Value)?;
        Some(format!("did you mean `{}.{name}`?", item.name.text))
    }

    fn found_elsewhere(&self, name: &str, wanted: Wanted) -> Option<String> {
        let habits = [
            ("null", "none"),
            ("Update", "Tick"),
            ("Ready", "Start"),
            ("nil", "none"),
            ("this", "self"),
            ("Vector3", "vec3"),
            ("str", "string"),
            ("number", "float"),
        ];
        if let Some((_, word)) = habits.iter().find(|(habit, _)| *habit == name) {
            return Some(format!("did you mean `{word}`?"));
        }
        self.items.iter().find_map(|declared| match (&declared.item.kind, declared.script) {
            (kind, Some(script)) if declared.item.name.text == name && wanted.accepts(kind) => {
                Some(format!("the script `{}` has one, which is its own", self.out.scripts[script as usize].name))
            }
            _ => None,
        })
    }

    fn declare(&mut self, item: &'g Item, script: Option<u32>) -> ItemId {
        let id = ItemId(self.items.len());
        if script.is_none() && !matches!(item.kind, ItemKind::Test(..))
            || matches!(&item.kind, ItemKind::Function(function) if function.is_native)
        {
            self.out.docs.entry(item.name.text.clone()).or_insert_with(|| item.doc.clone());
        }
        let is_placed_well = self.check_placement(item, script.is_some());
        let index = if is_placed_well { self.number(item, script) } else { 0 };
        let state = if is_placed_well { State::Unresolved } else { State::BROKEN };
        self.items.push(Declared { item, script, index, state, is_mentioned: false });
        if !matches!(item.kind, ItemKind::Handler(_) | ItemKind::Test(..)) {
            let names = script.map_or(&mut self.top_level, |script| &mut self.scripts[script as usize].names);
            match names.entry(&item.name.text) {
                Entry::Vacant(free) => _ = free.insert(id),
                Entry::Occupied(taken) => {
                    let first = self.items[taken.get().0].item;
                    if !matches!((&first.kind, &item.kind), (ItemKind::Broken, _) | (_, ItemKind::Broken)) {
                        self.report_duplicate(&item.name, first.name.origin);
                    }
                }
            }
        }
        match (&item.kind, script) {
            (ItemKind::Script(members), None) => {
                self.scripts[index as usize].members =
                    members.iter().map(|member| self.declare(member, Some(index))).collect();
                self.declare_states(index);
            }
            (ItemKind::Function(function), None) => {
                function.implements.iter().for_each(|mark| self.marked_actions.entry(&mark.text).or_default().push(id))
            }
            _ => {}
        }
        id
    }

    fn check_placement(&mut self, item: &Item, in_script: bool) -> bool {
        let belongs_in_script = match item.kind {
            ItemKind::Param(_) | ItemKind::Embed { .. } | ItemKind::Handler(_) | ItemKind::State(_) => true,
            ItemKind::Var { saved: true, .. } | ItemKind::SavedState => true,
            ItemKind::Struct(_)
            | ItemKind::Enum(_)
            | ItemKind::ActionType(_)
            | ItemKind::Script(_)
            | ItemKind::Test(..) => false,
            _ => in_script,
        };
        if belongs_in_script != in_script {
            let home = if belongs_in_script { "inside a script" } else { "at the top level, outside any script" };
            self.report.error("misplaced", item.name.origin, format!("{} belongs {home}", describe(&item.kind)));
        }
        belongs_in_script == in_script
    }

    /// Reserves a declaration's place in the output, so that numbers follow source order.
    fn number(&mut self, item: &Item, script: Option<u32>) -> u32 {
        let (name, origin) = (item.name.text.clone(), item.name.origin);
        match item.kind {
            ItemKind::Var { .. } | ItemKind::Param(_) => {
                let list =
                    script.map_or(&mut self.out.globals, |script| &mut self.out.scripts[script as usize].members);
                list.push(Stored::new(name, MemberKind::Var, poison(origin)));
                list.len() as u32 - 1
            }
            ItemKind::Function(ref declared) => {
                // Until its body is checked, an empty block tells its callers that it has one.
                let blocks = declared.body.iter().map(|_| Block::new(Vec::new(), Exit::Return(None))).collect();
                let (empty, is_action) =
                    (Function::new(name, origin, Type::UNKNOWN), declared.routine == Routine::Action);
                let function = self.add_function(Function { blocks, ..empty.clone() });
                if declared.is_native {
                    // An action is followed by the native that starts it.
                    let native = if is_action { self.add_function(empty) } else { function };
                    self.out.top_level.extend(is_action.then_some(native));
                    self.out.functions[native.0 as usize].native = Some(self.out.natives.len() as u32);
                    self.out.natives.push(native);
                }
                script
                    .map_or(&mut self.out.top_level, |script| &mut self.out.scripts[script as usize].functions)
                    .push(function);
                function.0
            }
            ItemKind::State(_) => {
                let states = &mut self.scripts[script.unwrap_or_default() as usize].states.items;
                states.push(ItemId(self.items.len()));
                states.len() as u32
            }
            ItemKind::Script(_) | ItemKind::Test(..) => {
                self.scripts.push(ScriptScope::default());
                self.out.scripts.push(ScriptTemplate { name, origin, ..Default::default() });
                self.scripts.len() as u32 - 1
            }
            _ => 0,
        }
    }
}
