//! Calling the host: faults, and keeping its panics away from generated code.

use super::Blame;
use super::library::ScriptId;
use super::storms::WORK_OF_A_FAULT;
use super::supervision::Notice;
use crate::fault::{Detail, Fault, Place, Reason};
use crate::host::Host;
use crate::recording::Sight;
use crate::stage::Stage;
use crate::value::Object;
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A host, with what is kept about its callbacks.
pub(crate) struct Hosted<H: ?Sized> {
    /// Natives are no callbacks.
    pub is_in_callback: Cell<bool>,
    pub panic: Cell<Option<Box<dyn Any + Send>>>,
    pub host: H,
}

impl<H> Hosted<H> {
    pub fn new(host: H) -> Hosted<H> {
        Hosted { is_in_callback: Cell::new(false), panic: Cell::new(None), host }
    }
}

impl<H: ?Sized> Hosted<H> {
    /// Nothing may unwind through generated code, so a panic is kept until the call into the world returns.
    #[inline(always)]
    pub fn call<R>(&self, callback: impl FnOnce(&H) -> R) -> Option<R> {
        self.is_in_callback.set(true);
        let result = catch_unwind(AssertUnwindSafe(|| callback(&self.host)));
        self.is_in_callback.set(false);
        result.map_err(|panic| self.keep(panic)).ok()
    }

    #[cold]
    fn keep(&self, panic: Box<dyn Any + Send>) {
        self.panic.set(self.panic.take().or(Some(panic)));
    }
}

impl Stage {
    pub(crate) fn call_host<R>(&self, callback: impl FnOnce(&dyn Host) -> R) -> Option<R> {
        // A callback may do what leads to another, such as asking for an object that needs resolving.
        let (outer, result) = (self.host.is_in_callback.get(), self.host.call(|host| callback(host)));
        self.host.is_in_callback.set(outer);
        result
    }

    pub(crate) fn print(&self, text: &str, line_ends: bool) {
        self.call_host(|host| {
            host.print(text, line_ends);
            self.seen(Sight::Print(text, line_ends));
        });
        self.notify(Notice::Print(text, line_ends));
    }

    #[cold]
    pub(crate) fn report(&self, blame: Blame, detail: Detail<'_>) {
        self.count(|counts| counts.faults += 1);
        self.add_work(WORK_OF_A_FAULT);
        self.end_batch();
        let catalog = self.catalog();
        let (mut place, mut script) = (Place::default(), "");
        if blame.script != ScriptId::NONE {
            let manifest = catalog.library_of(blame.script).manifest();
            place = manifest.place(blame.site);
            script = &manifest.scripts[blame.script.index()].name;
        }
        place.pin = match detail.reason {
            Reason::NoArgument if !place.node.is_empty() => detail.words[1],
            // The site of an `emit` or `spawn` names the pin for its object, which these are not about.
            Reason::QueueFull | Reason::NoRoomForInstance | Reason::Cascade | Reason::Storm => "",
            _ => place.pin,
        };
        let object = self.instances.find(blame.instance).map_or(Object::NONE, |index| self.self_of(index));
        let object_path = self.path(object).unwrap_or_default();
        let fault =
            Fault { kind: detail.reason.kind(), place, script, instance: blame.instance, object, object_path, detail };
        self.call_host(|host| {
            host.fault(&fault);
            self.seen(Sight::Fault(&fault));
        });
        self.notify(Notice::Fault(&fault));
    }
}
