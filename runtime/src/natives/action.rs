//! Native actions, as a Rust host starts, finishes and cancels them.

use super::typed::{Native, Outcome};
use crate::error::{Error, ErrorKind};
use crate::events::Poster;
use crate::run::actions::RunningAction;
use crate::stage::Stage;
use crate::value::{Value, signature_of};
use crate::world::World;
use std::cell::RefCell;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// One run of a native action whose result is an `R`. No two runs in a world have the same.
pub struct Action<R = ()>(u64, PhantomData<fn(R)>);

impl World {
    /// Binds a native action. `start` takes an [`Action`] before the native's parameters.
    ///
    /// Each action that is started is either finished by the host or given to `cancel`, once.
    ///
    /// ```
    /// use cuewire_runtime::{Action, Config, Name, Object, Stage, World};
    ///
    /// let mut world = World::new(&Config::default(), ())?;
    /// // native action animate(target: object, anim: name) -> bool
    /// world.bind_action(
    ///     "animate",
    ///     |stage: &Stage, action: Action<bool>, _target: Object, _anim: Name| stage.finish(action, true),
    ///     |_stage: &Stage, action: Action<bool>| println!("{action:?} is cancelled"),
    /// )?;
    /// # Ok::<(), cuewire_runtime::Error>(())
    /// ```
    pub fn bind_action<Signature, R: Outcome>(
        &mut self,
        name: &str,
        start: impl Native<Signature>,
        mut cancel: impl FnMut(&Stage, Action<R>) + Send + 'static,
    ) -> Result<(), Error> {
        let (mut binding, action) = (start.into_binding(self), signature_of::<Action<R>>());
        let rest = binding.signature.as_deref().and_then(|signature| signature[1..].strip_prefix(&action));
        if !rest.is_some_and(|rest| rest.starts_with([',', ')'])) {
            let message = format!("the start of `{name}` must take first the `Action` that its cancel takes");
            return Err(Error::new(ErrorKind::Mismatch, message));
        }
        let cancel = move |stage: &Stage, ticket: u64| cancel(stage, Action(ticket, PhantomData));
        binding.cancel = Some(Box::new(RefCell::new(cancel)));
        self.add_binding(name, binding)
    }
}

impl Stage {
    /// Ends a native action, also from inside its start. Its handler goes on at its next turn among the waits.
    ///
    /// If the action has been finished or cancelled already, nothing happens.
    pub fn finish<R: Outcome>(&self, action: Action<R>, result: R) {
        self.finish_action(action.0, R::PASSED.1, &|room| result.put(room));
    }
}

impl RunningAction<'_> {
    /// The handle that its start was given. A finish with a result of another size than the native's is a fault.
    pub fn handle<R: Outcome>(&self) -> Action<R> {
        Action(self.ticket, PhantomData)
    }
}

impl Poster {
    /// As [`Stage::finish`], when the queue next runs. This takes a short lock, and is never refused.
    pub fn finish<R: Outcome>(&self, action: Action<R>, result: R) {
        self.0.finishes.add(action.0, R::PASSED.1, &|room| result.put(room));
    }
}

impl<R: Outcome> Value for Action<R> {
    type Passing = i64;
    const SIZE: usize = 8;
    const ALIGN: usize = 8;

    fn signature(out: &mut dyn Write) -> fmt::Result {
        write!(out, "action{}", R::spelling())
    }

    fn read(bytes: &[u8]) -> Self {
        Action(i64::read(bytes) as u64, PhantomData)
    }

    fn write(&self, bytes: &mut [u8]) {
        (self.0 as i64).write(bytes);
    }
}

impl<R> Clone for Action<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Action<R> {}

impl<R> PartialEq for Action<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R> Eq for Action<R> {}

impl<R> Hash for Action<R> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<R> fmt::Debug for Action<R> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Action({:#x})", self.0)
    }
}
