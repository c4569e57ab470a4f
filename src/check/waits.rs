//! Waiting for time, a condition or an event, and where a wait may stand.

use super::body::{Context, Role};
use super::{Checker, is_poisoned};
use crate::graph::{Clock, DataId, Listener, Word};
use crate::ir::{Compare, EventRef, Expr, LocalKind, Occasion, Op, Scalar, Timing, Type};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::EventKind;

impl Checker<'_> {
    /// Whether flow may wait here; if not, reports why.
    pub(super) fn may_wait(&mut self, origin: Origin) -> bool {
        let (message, help) = match (self.body.context, self.body.last_words) {
            _ if self.body.is_in_defer() => {
                ("a `defer` runs at once, so it cannot wait".into(), "do what takes time before the block is left")
            }
            _ if self.body.is_between_tree_nodes() => ("a tree waits only inside a `do`".into(), "move this into one"),
            (Context::Handler, Some(event)) => (
                format!("`on {event}` runs at once, so it cannot wait"),
                "do what takes time before the `go` or `despawn` that leads here",
            ),
            (Context::Handler | Context::Action, _) => {
                self.body.first_wait.get_or_insert(origin);
                return true;
            }
            (Context::Function | Context::Query, _) => {
                ("a function or query finishes at once, so it cannot wait".into(), "declare it with `action`")
            }
            _ => ("this value is needed at once, so it cannot wait".into(), "set it in `on Start`"),
        };
        self.report.error("cannot_wait", origin, message).help(help);
        false
    }

    pub(super) fn sleep(&mut self, clock: Clock, amount: DataId, origin: Origin) {
        let amount = self.value_of(amount, Some(if clock == Clock::Frames { Type::INT } else { Type::DOUBLE }));
        if !self.may_wait(origin) {
            return;
        }
        let (amount, after) = (self.snapshot(amount), self.body.new_block());
        let is_positive = self.fold(amount.clone().compared(Compare::Greater, self.zero(amount.ty, origin)));
        if is_positive.as_scalar() != Some(Scalar::Bool(true)) {
            self.body.continue_if(is_positive, after);
        }
        self.body.leave(Timing::Sleep.exit(Some(amount), vec![after], origin), after);
    }

    pub(super) fn wait_until(&mut self, condition: DataId, origin: Origin) {
        let condition = self.in_context(Context::Until, |checker| checker.value_of(condition, Some(Type::BOOL)));
        if self.may_wait(origin) {
            self.pass_through(Timing::Until, None, origin);
            self.mark(Occasion::Within, origin);
            self.go_on_if(condition);
            self.pass_through(Timing::Wake, None, origin);
        }
    }

    pub(super) fn wait_until_gone(&mut self, object: DataId, origin: Origin) {
        let (object, after) = (self.value_of(object, Some(Type::OBJECT)), self.body.new_block());
        let object = self.snapshot(object);
        self.body.continue_if(Expr::new(Op::Exists, vec![object.clone()], Type::BOOL, origin), after);
        self.body.leave(Timing::Gone.exit(Some(object), vec![after], origin), after);
    }

    /// The `where` reads the event itself. What follows reads copies of its fields.
    pub(super) fn wait_for(&mut self, name: &Word, listener: &Listener, origin: Origin) {
        let mut event = self.handled_event(name, listener.embed.as_ref());
        let kind = event.as_ref().map(|(event, _)| self.out.events[event.index as usize].kind);
        if matches!(kind, Some(EventKind::Start | EventKind::Stop)) {
            let why = if kind == Some(EventKind::Start) { "comes only once" } else { "cancels every wait first" };
            self.report.error("built_in_event", name.origin, format!("`{}` {why}, so this could never end", name.text));
            event = None;
        }
        let payload = event.as_ref().map_or(Type::UNKNOWN, |(event, _)| self.out.events[event.index as usize].payload);
        let fields = self.bind_fields(Expr::leaf(Op::Heard, payload, name.origin), name, listener);
        let filter = self.in_context(Context::Filter, |checker| checker.filter(listener, "the wait never ends"));
        let (true, Some((event, part))) = (self.may_wait(origin), event) else { return };
        // No copy of a bypassed embed's script is part 0, so nothing emits that.
        self.pass_through(Timing::Listen(EventRef { event: event.index, part: part.unwrap_or(0) }), None, origin);
        filter.into_iter().for_each(|filter| self.go_on_if(filter));
        for ((_, alias), field) in listener.bindings.iter().zip(fields).filter(|(_, field)| !is_poisoned(field)) {
            let local = self.body.new_local(&self.out.types, &alias.text, field.ty, LocalKind::Fixed);
            let copy = self.body.read(local, alias.origin);
            self.assign(copy.clone(), field, alias.origin);
            self.body.rebind(alias, Role::EventField, copy.into());
        }
        self.pass_through(Timing::Wake, None, origin);
    }

    /// Ends the current block with an exit that leads only to the next.
    pub(super) fn pass_through(&mut self, kind: Timing, input: Option<Expr>, origin: Origin) {
        let next = self.body.new_block();
        self.body.leave(kind.exit(input, vec![next], origin), next);
    }

    fn go_on_if(&mut self, condition: Expr) {
        let (origin, condition) = (condition.origin, self.pure(condition));
        self.pass_through(Timing::Test, Some(condition), origin);
    }

    pub(super) fn in_context<R>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.body.context, context);
        let result = check(self);
        self.body.context = outer;
        result
    }
}
