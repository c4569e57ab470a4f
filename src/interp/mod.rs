//! The reference interpreter: the oracle for generated code.
//!
//! It walks the checked IR, tests every `where` on every instance in turn, and shares no arithmetic,
//! formatting, filter or optimiser code with the code generator. It is written to be read, not to be fast.

pub(crate) mod arithmetic;
mod calls;
mod data;
mod flow;
pub(crate) mod format;
mod world;

use crate::ir::{Entry, Expr, Function, Program, Scalar};
use crate::source::Origin;
use cuewire_runtime::internal::Reason;
use world::{Address, World};

pub(crate) use world::into_program;

/// A scalar, or where an aggregate or a place is.
#[derive(Clone, Copy)]
enum Value {
    Scalar(Scalar),
    At(Address),
}

/// The handler has been cancelled, and its fault reported.
struct Cancelled;
type Outcome<T> = Result<T, Cancelled>;

/// One call in progress.
struct Activation<'a> {
    program: &'a Program,
    world: World,
    function: &'a Function,
    instance: Address,
    /// The offset of its frame in the data stack.
    frame: u32,
    recursion: u32,
    budget: &'a mut i64,
    locals: Vec<Address>,
    /// The aggregates made by the current step.
    scratch: Vec<Box<[u8]>>,
}

/// Runs an entry, and gives how many handlers ran.
fn enter(program: &Program, world: World, entry: Entry, payload: Address, subject: Address) -> u32 {
    let run = |function: &Function, opening: &[Expr], instance: Address| {
        let given = world.budget();
        let mut budget = given;
        let mut call = Activation::new(program, world, function, instance, (0, 0), &mut budget);
        call.pass_arguments(&[Value::At(payload)][..function.param_count]);
        let passes = function.filter.as_ref().is_none_or(|filter| matches!(call.test(filter), Ok(true)));
        // The opening tests decide only what is counted: the body runs, and makes them itself.
        let is_counted = passes && opening.iter().all(|test| matches!(call.test(test), Ok(true)));
        if passes {
            _ = call.run(None);
        }
        world.add_spent(given - budget);
        u32::from(is_counted)
    };
    let run_handler = |script: u32, handler: u32, instance: Address| {
        let handler = program.handler(script, handler);
        run(program.function(handler.function), &handler.opening, instance)
    };
    match entry {
        Entry::Broadcast { script, handler } => {
            world.instances_in(subject).map(|instance| run_handler(script, handler, instance)).sum()
        }
        Entry::Single { script, handler } => run_handler(script, handler, subject),
        Entry::Reenter(function) => run(program.function(function), &[], subject),
        Entry::Resume(function) => run(program.function(function), &[], world.first_of_batch(subject)),
        Entry::Initialise { script } => {
            program.scripts[script as usize].initialise.map_or(0, |id| run(program.function(id), &[], subject))
        }
        Entry::WriteKeys { .. } | Entry::Adapter { .. } | Entry::Invoker { .. } => 0,
    }
}

/// Deep recursion through deep expressions needs more stack than a host's thread has.
fn with_room_to_recurse<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 8 << 20, work)
}

impl<'a> Activation<'a> {
    fn new(
        program: &'a Program,
        world: World,
        function: &'a Function,
        instance: Address,
        (frame, recursion): (u32, u32),
        budget: &'a mut i64,
    ) -> Self {
        let locals = function.locals.iter().map(|local| world.stack().plus(frame + local.offset)).collect();
        Activation { program, world, function, instance, frame, recursion, budget, locals, scratch: Vec::new() }
    }

    fn site(&self, origin: Origin) -> u32 {
        self.program.site(self.function, origin)
    }

    fn fault(&self, origin: Origin, reason: Reason, first: i64, second: i64) {
        self.world.fault(self.instance, self.site(origin), reason, first, second);
    }

    fn spend(&mut self, units: u64, origin: Origin) -> Outcome<()> {
        if units as i64 > *self.budget {
            *self.budget = 0;
            self.fault(origin, Reason::Budget, 0, 0);
            return Err(Cancelled);
        }
        *self.budget -= units as i64;
        Ok(())
    }
}

impl Value {
    fn scalar(self) -> Scalar {
        match self {
            Value::Scalar(scalar) => scalar,
            Value::At(_) => unreachable!("the IR is typed"),
        }
    }

    fn whole(self) -> i64 {
        self.scalar().as_whole().unwrap_or_default()
    }

    fn address(self) -> Address {
        match self {
            Value::At(address) => address,
            Value::Scalar(_) => unreachable!("the IR is typed"),
        }
    }
}
