//! What each name means, and what could stand at the cursor. The checker notes these only for an editor.

use super::body::Role;
use super::declarations::Param;
use super::names::{ItemId, Wanted};
use super::{BUILT_INS, Checker};
use crate::graph::{Argument, Data, ItemKind, Word};
use crate::ir::Type;
use crate::source::Origin;
use std::collections::HashMap;

/// The name that an editor writes where it wants completions.
pub(crate) const CURSOR: &str = "__cursor__";

/// A declaration is known by its name. In a graph several have one origin, so the text is part of that.
#[derive(Default)]
pub(crate) struct Symbols {
    /// One may be noted more than once.
    pub uses: Vec<Use>,
    /// Each with the keyword that declares it, if any does.
    pub locals: Vec<(Word, &'static str, Option<Type>)>,
    /// What could stand in the place of [`CURSOR`], innermost first. `None` if the checker never came there.
    pub offers: Option<Vec<Offer>>,
    fields: HashMap<Type, Vec<Word>>,
    /// The first mention of each, by the origin of its flag.
    signals: HashMap<Origin, Word>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    pub name: Word,
    pub declaration: Word,
    pub is_argument: bool,
}

pub(crate) enum Offer {
    Declared(Word),
    /// A parameter, to be given by name.
    Argument(Word),
    BuiltIn(String),
    /// The words that start a value, or a statement.
    Keywords,
}

impl Checker<'_> {
    /// As `find`, for a name that is written in the source.
    pub(super) fn find_used(&mut self, name: &Word, wanted: Wanted) -> Option<ItemId> {
        self.find(&name.text, wanted).inspect(|&id| self.note_item(name, id))
    }

    pub(super) fn note_item(&mut self, name: &Word, id: ItemId) {
        let item = self.items[id.0].item;
        self.note_use(name, &item.name);
    }

    pub(super) fn note_use(&mut self, name: &Word, declaration: &Word) {
        self.note_symbols(|symbols| symbols.add(name, declaration.clone(), false));
    }

    /// `node` is the position of the wired node that it is an output of.
    pub(super) fn note_local_use(&mut self, name: &Word, node: Option<u32>) {
        let Some(symbols) = self.findings.as_mut().and_then(|findings| findings.symbols.as_mut()) else { return };
        let binding = match node {
            Some(node) => self.body.wires.as_ref().and_then(|wires| wires.output(node, name)),
            None => self.body.binding(&name.text).map(|binding| &*binding),
        };
        binding.into_iter().for_each(|binding| symbols.add(name, binding.name.clone(), false));
    }

    pub(super) fn note_local(&mut self, name: &Word, role: Role, ty: Option<Type>) {
        let keyword = match role {
            Role::Var => "var",
            Role::Let => "let",
            Role::Constant => "const",
            Role::Ref | Role::LoopVariable | Role::Parameter | Role::EventField => "",
        };
        self.note_symbols(|symbols| symbols.locals.push((name.clone(), keyword, ty)));
    }

    /// A signal has no declaration, so its first mention stands for one.
    pub(super) fn note_signal(&mut self, name: &Word, flag: Origin) {
        self.note_symbols(|symbols| match symbols.signals.entry(flag).or_insert_with(|| name.clone()).clone() {
            first if first == *name => symbols.locals.push((first, "signal", None)),
            first => symbols.add(name, first, false),
        });
    }

    /// Those of a struct, or of an event.
    pub(super) fn note_fields<'a>(&mut self, ty: Type, names: impl Iterator<Item = &'a Word>) {
        if ty != Type::UNKNOWN {
            self.note_symbols(|symbols| _ = symbols.fields.insert(ty, names.cloned().collect()));
        }
    }

    /// A field or a method of a value.
    pub(super) fn note_part(&mut self, name: &Word, ty: Type) {
        let mut declared = Vec::new();
        self.note_symbols(|symbols| declared = symbols.fields.get(&ty).cloned().unwrap_or_default());
        declared.iter().filter(|field| field.text == name.text).for_each(|field| self.note_use(name, field));
        self.offer(name, |checker| {
            let axes = if ty == Type::VEC3 { &["x", "y", "z"][..] } else { &[] };
            let fields = checker.out.types.fields(ty).iter().skip(declared.len()).map(|field| &*field.name);
            let methods = checker.methods_of(ty).iter().map(|(method, _)| *method);
            let built_in = fields.chain(axes.iter().copied()).chain(methods).map(|name| Offer::BuiltIn(name.into()));
            declared.iter().cloned().map(Offer::Declared).chain(built_in).collect()
        });
    }

    pub(super) fn note_variant(&mut self, name: &Word, variants: &[Word]) {
        if self.wants_symbols() {
            variants.iter().filter(|own| own.text == name.text).for_each(|own| self.note_use(name, own));
            self.offer(name, |_| variants.iter().cloned().map(Offer::Declared).collect());
        }
    }

    /// A scene names a variant in a string.
    pub(super) fn note_placed_variant(&mut self, names: [&str; 2], origin: Origin) {
        if !self.wants_symbols() {
            return;
        }
        let [owner, variant] = names.map(|text| Word { text: text.into(), origin });
        match self.find_used(&owner, Wanted::Type).map(|id| &self.items[id.0].item.kind) {
            Some(ItemKind::Enum(variants)) => self.note_variant(&variant, variants),
            Some(ItemKind::ActionType(_)) => _ = self.find_used(&variant, Wanted::Action),
            _ => {}
        }
    }

    pub(super) fn note_arguments(&mut self, args: &[Argument], params: &[Param]) {
        if !self.wants_symbols() {
            return;
        }
        let declared = |param: &Param| Some(Word { text: param.name.clone(), origin: param.origin? });
        let is_named = |param: &Word| args.iter().flat_map(|arg| &arg.name).any(|name| name.text == param.text);
        let positional = args.iter().take_while(|arg| arg.name.is_none()).count();
        for (position, arg) in args.iter().enumerate() {
            let open = params.iter().skip(position.min(positional)).filter_map(declared);
            let open = open.filter(|param| !is_named(param));
            match (&arg.name, &self.graph[arg.value].kind) {
                (Some(name), _) => {
                    let param = params.iter().find(|param| param.name == name.text).and_then(declared);
                    self.note_symbols(|symbols| param.into_iter().for_each(|param| symbols.add(name, param, true)));
                    self.offer(name, |_| open.map(Offer::Declared).collect());
                }
                (None, Data::Name(name)) => self.offer(name, |_| open.map(Offer::Argument).collect()),
                (None, _) => {}
            }
        }
    }

    /// `others` are as in `unknown_name`.
    pub(super) fn offer_names(&mut self, name: &Word, wanted: Wanted, others: &[&str]) {
        self.offer(name, |checker| {
            let starts_value = matches!(wanted, Wanted::Value | Wanted::Callable);
            let kinds = if starts_value { &[Wanted::Value, Wanted::Callable, Wanted::Type][..] } else { &[wanted] };
            let in_script = checker.body.script.map(|script| &checker.scripts[script as usize].names);
            let ids = in_script.into_iter().chain([&checker.top_level]).flat_map(HashMap::values);
            let items = ids.map(|id| checker.items[id.0].item);
            let items = items.filter(|item| kinds.iter().any(|wanted| wanted.accepts(&item.kind)));
            let items = Vec::from_iter(items.map(|item| item.name.clone()));
            let (mut locals, mut built_in) = (Vec::new(), others.to_vec());
            if starts_value {
                let names = checker.body.visible_names();
                locals.extend(names.iter().filter_map(|name| Some(checker.body.binding(name)?.name.clone())));
                built_in = BUILT_INS.iter().map(|built_in| built_in.name()).chain(["in_state"]).collect();
            }
            let built_in = built_in.into_iter().map(|name| Offer::BuiltIn(name.into()));
            let declared = locals.into_iter().chain(items).map(Offer::Declared);
            declared.chain(built_in).chain(starts_value.then_some(Offer::Keywords)).collect()
        });
    }

    /// What follows the cursor is not written yet, so a variable and a function are each offered for the other.
    pub(super) fn offer_members(&mut self, name: &Word, script: u32, is_wanted: fn(&ItemKind) -> bool) {
        self.offer(name, |checker| {
            let scope = &checker.scripts[script as usize];
            let items = || scope.names.values().map(|id| checker.items[id.0].item);
            let takes_values = !is_wanted(&ItemKind::Event(Vec::new())) && !is_wanted(&ItemKind::State(Vec::new()));
            let is_value = |kind: &ItemKind| Wanted::Value.accepts(kind) || Wanted::Callable.accepts(kind);
            let members = items().filter(|item| is_wanted(&item.kind) || takes_values && is_value(&item.kind));
            let in_state = (takes_values && !scope.states.items.is_empty()).then(|| Offer::BuiltIn("in_state".into()));
            members.map(|item| Offer::Declared(item.name.clone())).chain(in_state).collect()
        });
    }

    fn offer(&mut self, name: &Word, offers: impl FnOnce(&mut Self) -> Vec<Offer>) {
        if self.wants_symbols() && name.text == CURSOR {
            let offers = offers(self);
            self.note_symbols(|symbols| symbols.offers.get_or_insert_default().extend(offers));
        }
    }

    fn wants_symbols(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.symbols.is_some())
    }

    fn note_symbols(&mut self, note: impl FnOnce(&mut Symbols)) {
        self.note(|findings| findings.symbols.as_mut().map_or((), note));
    }
}

impl Symbols {
    fn add(&mut self, name: &Word, declaration: Word, is_argument: bool) {
        self.uses.push(Use { name: name.clone(), declaration, is_argument });
    }
}
