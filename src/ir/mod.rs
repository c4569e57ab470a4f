//! The checked IR: one flow graph a function, the same for every back end.
//!
//! Blocks of flow nodes ([`Step`]) change state, and are joined by edges that may merge and loop. Their inputs
//! are trees of data nodes ([`Expr`]), which only read. A data node may fault, spend budget or call a native
//! query, but no variable changes while one is evaluated, so a back end may handle an aggregate by address.

mod compose;
mod marks;
mod nodes;
mod numbering;
mod print;
mod scalar;
mod tidy;
mod time;
mod verify;

pub(crate) use crate::graph::{Arithmetic, Compare};
pub(crate) use cuewire_runtime::internal::types::{Shape, Type, Types};
pub(crate) use marks::{Edge, Home, Level, Mark, Named, Occasion, Routine};
pub(crate) use nodes::*;
pub(crate) use numbering::Numbering;
pub(crate) use scalar::Scalar;
pub(crate) use tidy::tidied;
pub(crate) use time::{Driver, Policy, Timed, Timing, TreeStep, Waiter};

use crate::opt::filter::FilterPlan;
use crate::source::Origin;
use cuewire_runtime::internal::SourceTexts;
use cuewire_runtime::internal::manifest::{Address, Manifest};
use std::collections::HashMap;

/// A whole program with its embeds expanded and its layout decided.
pub(crate) struct Program {
    /// Types, events, natives, globals and the members of scripts, as the runtime will see them.
    pub manifest: Manifest,
    pub functions: Vec<Function>,
    pub scripts: Vec<Script>,
    /// What each entry number in the manifest does.
    pub entries: Vec<Entry>,
    /// The site of each origin that can be blamed, for each embed path.
    pub sites: HashMap<(Origin, u32), u32>,
    /// Where in the constant pool each type that needs it has its zero value.
    pub zeros: HashMap<Type, u32>,
    /// The files' names for a built library, which must not depend on where it was built.
    pub portable_files: Vec<String>,
    /// The `///` comments of natives, and of what is declared at the top level.
    pub docs: HashMap<String, String>,
    pub sources: SourceTexts,
    /// For each output: the script that declares it, and the part whose copy it is.
    pub output_homes: HashMap<u32, (u32, u32)>,
    pub numbering: Numbering,
    /// In a hooked build, what each `Action::Hook` stands for.
    pub marks: Vec<Mark>,
    /// And by script, each param of an embed that is replaced by its argument.
    pub embed_arguments: Vec<(u32, String, Expr)>,
    /// And the paths that the objects in their constants stand for.
    pub paths: Vec<Address>,
    pub hook: Option<Hook>,
}

/// The addresses of the C function that a hooked build calls, and of its first argument.
#[derive(Clone, Copy)]
pub(crate) struct Hook {
    pub function: usize,
    pub user: usize,
}

#[derive(Default)]
pub(crate) struct Script {
    pub handlers: Vec<Handler>,
    pub waiters: Vec<Waiter>,
    pub initialise: Option<FunctionId>,
    /// The origin and embed path of each tree node that the manifest lists.
    pub tree_nodes: Vec<(Origin, u32)>,
    /// For a reload: each runs the `Enter` whose number it is given.
    pub reentries: Vec<FunctionId>,
    /// What fills each column of filter keys. Each reads only params, `self` and constants.
    pub keys: Vec<Expr>,
    /// For a `test` block, its title.
    pub test: Option<Test>,
}

pub(crate) struct Handler {
    pub event: u32,
    pub function: FunctionId,
    /// Tests without which its body does nothing. It counts as having run only if they hold, so that a filter may make them.
    pub opening: Vec<Expr>,
    /// It is for `wait for`s, and tests the rest of their filters itself.
    pub ends_waits: bool,
    /// How generated code tests the function's filter on many instances. The interpreter ignores it.
    pub plan: FilterPlan,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Entry {
    Broadcast {
        script: u32,
        handler: u32,
    },
    Single {
        script: u32,
        handler: u32,
    },
    /// Enters a state again, for one instance.
    Reenter(FunctionId),
    /// Gives a waiting handler its turn, for a batch of instances.
    Resume(FunctionId),
    Initialise {
        script: u32,
    },
    WriteKeys {
        script: u32,
    },
    Adapter {
        native: u32,
    },
    Invoker {
        native: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockId(pub u32);

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: String,
    pub origin: Origin,
    /// Its parameters are its first locals. A handler has one: the event.
    pub param_count: usize,
    pub locals: Vec<Local>,
    pub result: Type,
    /// A handler's `where`.
    pub filter: Option<Expr>,
    /// In a hooked build, the tests that its body opens with. It runs either way, but counts as run only if they hold.
    pub counted_if: Vec<Expr>,
    /// Flow enters the first. Each comes after the blocks that must run before it. A native may have none.
    pub blocks: Vec<Block>,
    pub native: Option<u32>,
    /// Linking writes its body out in each handler that waits for it, and leaves it empty.
    pub is_action: bool,
    /// The bytes of its frame on the data stack that hold locals. Scratch room follows.
    pub locals_bytes: u32,
    /// An index into the manifest's embed paths.
    pub embed_path: u32,
    pub facts: Facts,
}

/// What linking works out about a function and all that it calls.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Facts {
    pub frame_bytes: u32,
    /// Its frame and those of the calls below it, as far as the next recursive one.
    pub stack_bytes: u32,
    pub is_recursive: bool,
    pub reaches_recursion: bool,
    /// Only a function that can spend budget can be cancelled.
    pub spends: bool,
    /// Whether it may write to a global, a var or what a `ref` names.
    pub changes_variables: bool,
    /// Why running it can be noticed, if it can.
    pub hazard: Option<Hazard>,
}

/// A way in which evaluating something can be noticed, so that it must not be skipped or moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hazard {
    Faults,
    Spends,
    CallsHost,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    /// Empty for one that the checker made.
    pub name: String,
    pub ty: Type,
    pub kind: LocalKind,
    /// Its room in the frame. Locals whose scopes do not overlap share room.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LocalKind {
    Var,
    /// Never changed once it has its value.
    Fixed,
    /// A read-only parameter. An aggregate is the caller's, which nothing changes during the call.
    Param {
        /// For a native: `none` or a destroyed object skips the call.
        needs_object: bool,
    },
    Ref,
    /// Names the place that a `Bind` found. Its own room is the scratch zero for when there is no such place.
    Alias,
    /// A tree's memory, which linking makes zero where the outermost tree starts.
    Lasting,
    /// A scalar that the optimiser made, with no room in the frame.
    Register,
    /// The same, for four passes of a loop at once.
    Lanes,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub steps: Vec<Step>,
    pub exit: Exit,
    /// Those after its last step.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Exit {
    Jump(BlockId),
    Branch {
        condition: Expr,
        then: BlockId,
        otherwise: BlockId,
    },
    /// The cases hold the bits of distinct values, sign-extended.
    Switch {
        value: Expr,
        cases: Vec<(i64, BlockId)>,
        otherwise: BlockId,
    },
    Return(Option<Expr>),
    /// No back end sees this.
    Timed(Box<Timed>),
}

/// What work on a value costs: nothing up to `free` bytes, and past that a unit for every `per_unit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rate {
    pub free: u32,
    pub per_unit: u32,
}

impl Rate {
    pub const COPY: Rate = Rate { free: 1024, per_unit: 1024 };
    /// Turning a number into text takes far longer than copying it.
    pub const PRINT: Rate = Rate { free: 64, per_unit: 4 };

    pub fn cost(self, bytes: u32) -> u64 {
        if bytes > self.free { (bytes / self.per_unit).into() } else { 0 }
    }
}

impl Handler {
    pub fn new(event: u32, function: FunctionId) -> Handler {
        Handler { event, function, opening: Vec::new(), ends_waits: false, plan: FilterPlan::default() }
    }
}

impl Program {
    pub fn types(&self) -> &Types {
        &self.manifest.types
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    pub fn handler(&self, script: u32, handler: u32) -> &Handler {
        &self.scripts[script as usize].handlers[handler as usize]
    }

    pub fn offset_of(&self, member: MemberRef) -> u32 {
        self.manifest.scripts[member.script as usize].members[member.index as usize].offset
    }

    /// Whether a node, apart from its inputs, can spend budget.
    pub fn spends(&self, node: &Expr) -> bool {
        match node.kind {
            Op::Call(callee) => self.function(callee.function).facts.spends,
            _ => matches!(node.kind, Op::Metered(_)),
        }
    }

    /// The same for a step.
    pub fn step_spends(&self, step: &Step) -> bool {
        step.callee()
            .map_or_else(|| step.spends_itself(self.types()), |callee| self.function(callee.function).facts.spends)
    }

    pub fn site(&self, function: &Function, origin: Origin) -> u32 {
        self.sites[&(origin, function.embed_path)]
    }
}

impl Function {
    pub fn new(name: String, origin: Origin, result: Type) -> Function {
        Function {
            name,
            origin,
            param_count: 0,
            locals: Vec::new(),
            result,
            filter: None,
            counted_if: Vec::new(),
            blocks: Vec::new(),
            native: None,
            is_action: false,
            locals_bytes: 0,
            embed_path: 0,
            facts: Facts::default(),
        }
    }

    pub fn params(&self) -> &[Local] {
        &self.locals[..self.param_count]
    }

    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }

    pub fn scratch_start(&self) -> u32 {
        self.locals_bytes.next_multiple_of(8)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.blocks.iter().flat_map(|block| &block.steps)
    }

    /// The inputs of each thing that is evaluated on its own: the filter, a step or an exit.
    pub fn input_groups(&self) -> impl Iterator<Item = &[Expr]> {
        let exits = self.blocks.iter().filter_map(|block| block.exit.input());
        self.filter.iter().chain(exits).map(std::slice::from_ref).chain(self.steps().map(|step| step.args.as_slice()))
    }

    /// Visits every data node.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.input_groups().flatten().for_each(|input| input.visit(visit));
    }

    /// The root of every tree of data nodes.
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.filter.iter_mut().chain(self.blocks.iter_mut().flat_map(Block::inputs_mut))
    }

    /// Each call that it makes.
    pub fn callees(&self) -> Vec<Callee> {
        let mut callees: Vec<Callee> = self.steps().filter_map(Step::callee).collect();
        self.visit(&mut |expr| {
            if let Op::Call(callee) = expr.kind {
                callees.push(callee);
            }
        });
        callees
    }

    /// The blocks that each block leads to.
    pub fn successors(&self) -> Vec<Vec<usize>> {
        let targets = |block: &Block| block.exit.targets().iter().map(|target| target.0 as usize).collect();
        self.blocks.iter().map(targets).collect()
    }

    pub fn node_count(&self) -> u64 {
        let mut count = (self.blocks.len() + self.steps().count()) as u64;
        self.visit(&mut |_| count += 1);
        count
    }
}

impl Exit {
    pub fn input(&self) -> Option<&Expr> {
        match self {
            Exit::Branch { condition: input, .. } | Exit::Switch { value: input, .. } | Exit::Return(Some(input)) => {
                Some(input)
            }
            Exit::Timed(timed) => timed.input.as_ref(),
            _ => None,
        }
    }

    pub fn input_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Exit::Branch { condition: input, .. } | Exit::Switch { value: input, .. } | Exit::Return(Some(input)) => {
                Some(input)
            }
            Exit::Timed(timed) => timed.input.as_mut(),
            _ => None,
        }
    }

    pub fn targets(&self) -> Vec<BlockId> {
        match self {
            Exit::Jump(target) => vec![*target],
            Exit::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Exit::Switch { cases, otherwise, .. } => {
                cases.iter().map(|(_, target)| *target).chain([*otherwise]).collect()
            }
            Exit::Return(_) => Vec::new(),
            Exit::Timed(timed) => timed.targets.clone(),
        }
    }

    pub fn retarget(&mut self, new: impl Fn(BlockId) -> BlockId) {
        match self {
            Exit::Jump(target) => *target = new(*target),
            Exit::Branch { then, otherwise, .. } => (*then, *otherwise) = (new(*then), new(*otherwise)),
            Exit::Switch { cases, otherwise, .. } => {
                cases.iter_mut().map(|(_, target)| target).chain([otherwise]).for_each(|target| *target = new(*target));
            }
            Exit::Return(_) => {}
            Exit::Timed(timed) => timed.targets.iter_mut().for_each(|target| *target = new(*target)),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Test {
    pub title: String,
    /// What starts before it.
    pub scene: Option<String>,
}
