//! States: `go`, `in_state`, and finding those that are never entered.

use super::body::Context;
use super::declarations::Decl;
use super::members::Owner;
use super::names::{ItemId, Wanted, describe};
use super::wired::bypassed;
use super::{CallKind, Checker, Element, Stored, poison};
use crate::graph::{Argument, Data, Item, ItemKind, Word};
use crate::ir::{Action, Compare, Expr, MemberRef, Op, Shape, Timing, Type};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::MemberKind;

/// Those of one script. They are numbered from 1, and 0 stands for none.
#[derive(Default)]
pub(super) struct States {
    pub items: Vec<ItemId>,
    /// The member that holds the current one.
    member: u32,
    /// Each `go`: the state that it is in, and the state that it leads to.
    changes: Vec<(u32, u32)>,
}

impl Checker<'_> {
    pub(super) fn declare_states(&mut self, script: u32) {
        let names = self.scripts[script as usize].states.items.iter().map(|id| &self.items[id.0].item.name);
        let mark = self.scripts[script as usize]
            .members
            .iter()
            .map(|id| self.items[id.0].item)
            .find(|item| matches!(item.kind, ItemKind::SavedState));
        let Some(&Word { origin, .. }) = names.clone().next() else {
            let no_states =
                |mark: &Item| _ = self.report.error("misplaced", mark.name.origin, "this script has no states to save");
            return mark.into_iter().for_each(no_states);
        };
        let variants = ["none".into()].into_iter().chain(names.map(|name| name.text.clone())).collect();
        let name = format!("{}.state", self.out.scripts[script as usize].name);
        let ty = self.out.types.declare(Shape::Enum { name, variants }, Vec::new());
        let stored = Stored::new(
            "state".into(),
            mark.map_or(MemberKind::State, |_| MemberKind::SavedState),
            self.zero(ty, origin),
        );
        self.scripts[script as usize].states.member = self.out.scripts[script as usize].members.len() as u32;
        self.out.scripts[script as usize].members.push(stored);
    }

    pub(super) fn state(&mut self, script: u32, state: u32, members: &[Item]) -> Vec<Element> {
        let mut elements = Vec::from_iter((state == 1).then_some(Element::FirstState));
        for item in members {
            match &item.kind {
                ItemKind::Handler(handler) => elements.extend(self.handler(script, state, &item.name, handler)),
                ItemKind::Broken => {}
                kind => {
                    let message = format!("a state holds only handlers, and this is {}", describe(kind));
                    self.report.error("misplaced", item.name.origin, message).help("move it out of the state");
                }
            }
        }
        elements
    }

    pub(super) fn go(&mut self, name: &Word, origin: Origin) {
        let (place, help) = match (self.body.context, self.body.last_words) {
            _ if self.body.is_in_defer() => {
                ("in a `defer`".into(), "a `defer` may itself be running because of a `go`")
            }
            (Context::Handler, Some(event)) => (format!("in `on {event}`"), "the state is being left already"),
            (Context::Handler, None) => (String::new(), ""),
            _ => ("outside a handler".into(), "give a result that the handler can act on"),
        };
        if !place.is_empty() {
            self.report.error("misplaced", origin, format!("`go` cannot be used {place}")).help(help);
            return;
        }
        // Flow ends here even if the state is unknown, so that nothing is said of what follows.
        let state = self.state_named(name).unwrap_or(0);
        self.scripts[self.body.script.unwrap_or_default() as usize].states.changes.push((self.body.state, state));
        self.emit(Action::Spend(1), Vec::new(), origin);
        self.body.leave_for_good(Timing::Go(state).exit(None, Vec::new(), origin));
    }

    /// Of the script being checked, or with an owner of an embed or another instance.
    pub(super) fn in_state(&mut self, owner: Option<Owner>, callee: &Word, args: &[Argument], origin: Origin) -> Expr {
        self.note_call(origin, CallKind::TestsState);
        let Some(Data::Name(name)) = args.first().filter(|_| args.len() == 1).map(|arg| &self.graph[arg.value].kind)
        else {
            self.report.error("bad_arguments", origin, format!("`{}` takes the name of a state", callee.text));
            return poison(origin);
        };
        let (script, state) = match &owner {
            None => (self.body.script.unwrap_or_default(), self.state_named(name)),
            Some(owner) => {
                let id = self.member_of(owner.script, name, "state", |kind| matches!(kind, ItemKind::State(_)));
                (owner.script, id.map(|id| self.items[id.0].index))
            }
        };
        let (part, remote) = owner.map_or((Some(0), None), |owner| (owner.part, owner.remote));
        let Some(state) = state else { return poison(origin) };
        let Some(part) = part else { return bypassed(Type::BOOL, origin) };
        let index = self.scripts[script as usize].states.member;
        let ty = self.out.scripts[script as usize].members[index as usize].ty;
        let test = Expr::leaf(Op::Var(MemberRef { script, part, index }), ty, origin).is(Compare::Equal, state);
        match remote {
            Some((script, object)) => Expr::new(Op::Remote(script), vec![object, test], Type::BOOL, origin),
            None => test,
        }
    }

    pub(super) fn warn_of_unreachable_states(&mut self) {
        for States { items, changes, .. } in self.scripts.iter_mut().map(|script| &mut script.states) {
            changes.sort_unstable();
            let (mut is_reached, mut pending) = (vec![false; items.len() + 2], vec![0, 1]);
            while let Some(state) = pending.pop() {
                if !std::mem::replace(&mut is_reached[state as usize], true) {
                    let own = changes[changes.partition_point(|&(from, _)| from < state)..].iter();
                    pending.extend(own.take_while(|&&(from, _)| from == state).map(|&(_, to)| to));
                }
            }
            for (id, _) in items.iter().zip(&is_reached[1..]).filter(|(_, is_reached)| !**is_reached) {
                let Word { text, origin } = &self.items[id.0].item.name;
                let warning =
                    self.report.warning("unreachable_state", *origin, format!("the state `{text}` is never entered"));
                warning
                    .help(format!("a script starts in its first state, and no `go {text}` can be reached from there"));
            }
        }
    }

    fn state_named(&mut self, name: &Word) -> Option<u32> {
        let Some(id) = self.find_used(name, Wanted::State) else {
            self.unknown_name(name, Wanted::State, &[]);
            return None;
        };
        if let Decl::State(state) = self.resolve(id) { Some(state) } else { None }
    }
}
