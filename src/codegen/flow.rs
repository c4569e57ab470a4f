//! Lowering a function's flow graph.

use super::calls::scalar_result;
use super::hooks::Signal;
use super::lowering::{Home, Lowering, register_type, service};
use super::memory::ANY_ADDRESS;
use super::pieces::FINISHED;
use super::wide::lanes_type;
use crate::ir::{self, Action, BlockId, Exit, Expr, Function, FunctionId, LocalId, LocalKind, Op, Step, Type};
use crate::opt::blocks_in_loops;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F32X4, F64, I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Switch;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::ANY_SCRIPT;

/// Cranelift keeps a table of variables by blocks. Past this size, further locals stay in the frame.
const MAX_VARIABLE_TABLE: u64 = 1 << 22;

/// A jump table costs more than this many comparisons.
const MAX_CASES_COMPARED: usize = 3;

type Targets<'t> = &'t dyn Fn(BlockId) -> Block;

impl Lowering<'_> {
    pub fn body(&mut self, id: FunctionId, args: &[Value]) {
        let function = self.program.function(id);
        let (room, params) = self.take_hidden_arguments(function, args);
        self.hook_entry(function, params);
        self.own.site.unit = Some(id);
        // A tree is ticked for each instance in every frame.
        self.own.site.is_in_loop = function.ticks_trees();
        if let Some(levels) = self.optimiser.and_then(|optimiser| optimiser.levels_inlined(id)) {
            self.version_for_deep_recursion(id, levels, params, room);
        }
        self.version_without_tracing(id, params, room);
        self.flow(id, params, room);
        self.finish_cancelled(function);
    }

    pub fn flow(&mut self, id: FunctionId, params: &[Value], room: Option<Value>) {
        let improved = self.optimiser.and_then(|optimiser| optimiser.improved(id));
        let (function, is_called_in_loop) = (improved.unwrap_or(self.program.function(id)), self.own.site.is_in_loop);
        self.begin(function, params, improved.is_some());

        let blocks: Vec<Block> = function.blocks.iter().map(|_| self.b.create_block()).collect();
        let mut edges_left = vec![0u32; blocks.len()];
        function
            .blocks
            .iter()
            .flat_map(|block| block.exit.targets())
            .for_each(|target| edges_left[target.0 as usize] += 1);
        self.jump(blocks[0], &[]);
        if edges_left[0] == 0 {
            self.b.seal_block(blocks[0]);
        }
        for ((block, &lowered), is_in_loop) in function.blocks.iter().zip(&blocks).zip(blocks_in_loops(function)) {
            self.own.site.is_in_loop = is_in_loop || is_called_in_loop;
            self.b.switch_to_block(lowered);
            self.block(function, block, &|target| blocks[target.0 as usize], room);
            for target in block.exit.targets().into_iter().map(|target| target.0 as usize) {
                edges_left[target] -= 1;
                if edges_left[target] == 0 {
                    self.b.seal_block(blocks[target]);
                }
            }
        }
    }

    /// Gives the room for an aggregate result, and the arguments for the function's own parameters.
    pub fn take_hidden_arguments<'v>(
        &mut self,
        function: &Function,
        args: &'v [Value],
    ) -> (Option<Value>, &'v [Value]) {
        let mut args = args.iter();
        let mut next_if = |is_there: bool| is_there.then(|| args.next().copied()).flatten();
        (self.own.instance, self.own.frame) = next_if(true).zip(next_if(true)).unwrap_or((self.context, self.context));
        next_if(function.facts.spends).into_iter().for_each(|budget| self.b.def_var(self.budget, budget));
        self.own.recursion = next_if(function.facts.reaches_recursion).unwrap_or(self.own.recursion);
        (next_if(self.types().is_aggregate(function.result)), args.as_slice())
    }

    pub fn block(&mut self, function: &Function, block: &ir::Block, blocks: Targets<'_>, room: Option<Value>) {
        for (step, after) in block.steps.iter().zip((0..block.steps.len()).rev()) {
            self.own.scratch = function.scratch_start();
            // The outcome of an attempt is only ever branched on, so here it needs no value.
            if let (Action::Attempt(callee), Exit::Branch { condition, then, otherwise }, 0) =
                (&step.kind, &block.exit, after)
                && condition.kind == Op::Not
                && step.result.is_some_and(|result| condition.args[0].as_local() == Some(result))
            {
                let inputs = self.inputs(step);
                return self.attempt_and_branch(*callee, &inputs, step.origin, [*otherwise, *then].map(blocks));
            }
            self.step(function, step);
        }
        self.own.scratch = function.scratch_start();
        self.exit(function, &block.exit, blocks, room);
    }

    pub fn finish_cancelled(&mut self, function: &Function) {
        if let Some(cancelled) = self.cancelled {
            self.enter(cancelled);
            let unread = scalar_result(self.program, function).map(|ty| match ty {
                F32 => self.b.ins().f32const(0.0),
                F64 => self.b.ins().f64const(0.0),
                F32X4 => self.vector_constant(ty, [0; 16]),
                _ => self.b.ins().iconst(ty, 0),
            });
            self.leave(function, unread);
        }
    }

    /// Gives each local its home.
    pub fn begin(&mut self, function: &Function, args: &[Value], is_improved: bool) {
        (self.own.embed_path, self.own.frame_bytes) = (function.embed_path, function.facts.frame_bytes);
        let mut is_lent = vec![false; function.locals.len()];
        for place in function.steps().filter(|step| matches!(step.kind, Action::Call(_))).flat_map(|step| &step.args) {
            if let (Op::Place, Op::Local(local)) = (&place.kind, &place.root().kind) {
                is_lent[local.0 as usize] = true;
            }
        }
        let (mut args, mut variables_left) =
            (args.iter().copied(), if is_improved { u64::MAX } else { MAX_VARIABLE_TABLE / function.node_count() });
        let use_registers = self.optimiser.is_some();
        for (local, is_lent) in function.locals.iter().zip(is_lent) {
            let (arg, is_aggregate) = (args.next(), self.types().is_aggregate(local.ty));
            let home = match local.kind {
                LocalKind::Register => Home::Variable(self.b.declare_var(register_type(self.program, local.ty))),
                LocalKind::Lanes => Home::Variable(self.b.declare_var(lanes_type(local.ty))),
                LocalKind::Alias if is_improved => Home::MovingPointer(self.b.declare_var(I64)),
                LocalKind::Ref | LocalKind::Alias => Home::Pointer(arg),
                LocalKind::Param { .. } if is_aggregate => Home::Pointer(arg),
                _ if !use_registers => Home::Frame(local.offset),
                LocalKind::Param { .. } => Home::Value(arg),
                LocalKind::Fixed if !is_aggregate && !is_improved => Home::Value(None),
                _ if is_aggregate || is_lent || variables_left == 0 => Home::Frame(local.offset),
                _ => {
                    variables_left -= 1;
                    Home::Variable(self.b.declare_var(register_type(self.program, local.ty)))
                }
            };
            if let (Home::Frame(offset), Some(arg)) = (home, arg) {
                let address = self.plus(self.own.frame, offset);
                self.store(address, local.ty, arg);
            }
            self.own.homes.push(home);
        }
    }

    fn exit(&mut self, function: &Function, exit: &Exit, blocks: Targets<'_>, room: Option<Value>) {
        match exit {
            Exit::Jump(target) => self.jump(blocks(*target), &[]),
            Exit::Branch { condition, then, otherwise } => self.branch(condition, blocks(*then), blocks(*otherwise)),
            Exit::Switch { value, cases, otherwise } => {
                let value = self.value(value);
                let value = if self.type_of(value) == I8 { self.b.ins().uextend(I32, value) } else { value };
                let (mut switch, mask) = (Switch::new(), u64::MAX >> (64 - self.type_of(value).bits()));
                if self.optimises && cases.len() <= MAX_CASES_COMPARED {
                    for &(bits, target) in cases {
                        let (ty, next) = (self.type_of(value), self.b.create_block());
                        let case = self.b.ins().iconst(ty, (bits as u64 & mask) as i64);
                        let is_equal = self.b.ins().icmp(IntCC::Equal, value, case);
                        self.b.ins().brif(is_equal, blocks(target), &[], next, &[]);
                        self.enter(next);
                    }
                    return self.jump(blocks(*otherwise), &[]);
                }
                cases.iter().for_each(|&(bits, target)| switch.set_entry((bits as u64 & mask).into(), blocks(target)));
                switch.emit(&mut self.b, value, blocks(*otherwise));
            }
            Exit::Return(value) => {
                let scalar = value.as_ref().and_then(|value| match room {
                    Some(room) => {
                        self.store_expr(room, value);
                        None
                    }
                    None => Some(self.value(value)),
                });
                self.leave(function, scalar);
            }
            Exit::Timed(_) => unreachable!("linking compiles waits away"),
        }
    }

    pub fn leave(&mut self, function: &Function, result: Option<Value>) {
        if let Some(after) = self.own.return_to {
            return self.jump(after, result.as_slice());
        }
        if let Some(shared) = self.own.shared {
            result.into_iter().for_each(|result| _ = self.b.ins().store(ANY_ADDRESS, result, shared, 0));
            return self.leave_piece(FINISHED);
        }
        self.hook(Signal::Left, 0);
        let budget = function.facts.spends.then(|| self.b.use_var(self.budget));
        self.b.ins().return_(&budget.into_iter().chain(result).collect::<Vec<_>>());
    }

    fn step(&mut self, function: &Function, step: &Step) {
        match (&step.kind, step.result) {
            (Action::Assign, _) => return self.assign(&step.args[0].args[0], &step.args[1]),
            (Action::AssignLanes, _) => return self.assign_lanes(&step.args[0], &step.args[1]),
            (Action::Push, _) => return self.push(step),
            (Action::Bind, Some(alias)) => return self.bind(function, step, alias),
            _ => {}
        }
        let inputs = self.inputs(step);
        if let Some((local, value)) = step.result.zip(self.act(step, &inputs)) {
            self.write_local(local, step.ty, value);
        }
    }

    fn assign(&mut self, place: &Expr, value: &Expr) {
        if self.is_in_memory(place) {
            let address = self.address(place);
            return self.store_expr(address, value);
        }
        let (mut value, root) = (self.value(value), place.root());
        let Op::Local(local) = root.kind else { unreachable!("only a local is in a register") };
        if let Op::Field(offset) = place.kind {
            let vector = self.read_register(local);
            value = self.b.ins().insertlane(vector, value, (offset / 4) as u8);
        }
        self.write_local(local, root.ty, value);
    }

    fn write_local(&mut self, local: LocalId, ty: Type, value: Value) {
        match &mut self.own.homes[local.0 as usize] {
            Home::Value(fixed) => *fixed = Some(value),
            Home::Variable(variable) => self.b.def_var(*variable, value),
            Home::Frame(_) | Home::Pointer(_) | Home::MovingPointer(_) | Home::Shared(_) => {
                let address = self.address_of_local(local);
                self.store(address, ty, value);
            }
        }
    }

    /// Does what a step does with its inputs, and gives the value for its result, unless that is in place already.
    fn act(&mut self, step: &Step, inputs: &[Value]) -> Option<Value> {
        let origin = step.origin;
        match &step.kind {
            Action::Call(callee) => {
                let room = step
                    .result
                    .filter(|_| self.types().is_aggregate(step.ty))
                    .map(|local| self.address_of_local(local));
                return self.call(*callee, inputs, room, origin);
            }
            Action::Pop | Action::RemoveAt | Action::Clear => return self.change_list(step, inputs),
            Action::Random => return Some(self.ask(service!(random), &[self.context], F32)),
            Action::RandomInt => {
                return Some(self.ask(service!(random_int), &[self.context, inputs[0], inputs[1]], I32));
            }
            Action::Restore(member) => {
                let member = self.int(member.index);
                let was_stored = self.ask(service!(restore), &[self.context, self.own.instance, member], I32);
                return Some(self.b.ins().icmp_imm_u(IntCC::NotEqual, was_stored, 0));
            }
            Action::Fill => {
                let items = self.items(step.args[0].ty);
                self.fill(inputs[0], items, items.capacity, &step.args[1], inputs[1]);
            }
            Action::Print(decimals) => self.print(&step.args, inputs, decimals),
            Action::Assert => self.fault_unless(inputs[0], origin, Reason::Assert, &inputs[1..]),
            Action::Emit(event) => self.on_target(inputs.get(1).copied(), step, |this| {
                let event = this.int(this.program.numbering.event(event.event));
                let args = this.blamed(origin, &[&[event], inputs].concat());
                this.tell(if inputs.len() > 1 { service!(emit_to) } else { service!(emit) }, &args);
            }),
            Action::Spawn { script, members } => {
                let on = inputs.get(members.len()).copied();
                self.on_target(on, step, |this| this.spawn(*script, members, inputs, on, step));
            }
            Action::Despawn(script) => self.on_target(Some(inputs[0]), step, |this| {
                let script = this.int(script.map_or(ANY_SCRIPT, |script| this.program.numbering.script(script)));
                let args = this.blamed(origin, &[script, inputs[0]]);
                this.tell(service!(despawn), &args);
            }),
            Action::DespawnSelf => {
                let args = self.blamed(origin, &[]);
                self.tell(service!(despawn_self), &args);
            }
            Action::Attempt(callee) => return Some(self.attempt(*callee, inputs, origin)),
            Action::SetBudget => self.set_budget(inputs[0]),
            Action::Wake
            | Action::Rekey
            | Action::OpenRecord
            | Action::Watch
            | Action::PollRecord(_)
            | Action::CancelRecord(_) => return self.time_service(step, inputs),
            Action::Trace(node, status) => self.trace_tree(*node, *status),
            Action::Hook(mark) => self.hook(Signal::Mark, *mark),
            Action::Overflow(held) => {
                let held = self.int(*held);
                self.fault(origin, Reason::TooManyHeld, &[held]);
            }
            Action::Spend(units) => {
                let units = self.long(*units as i64);
                self.spend(units, origin);
            }
            Action::Debit(units) => {
                let budget = self.b.use_var(self.budget);
                let left = self.b.ins().iadd_imm_s(budget, -(*units as i64));
                self.b.def_var(self.budget, left);
            }
            Action::Assign | Action::AssignLanes | Action::Push | Action::Bind | Action::Evaluate | Action::Tree(_) => {
            }
        }
        None
    }

    /// Runs `action` unless it has a target that is none or destroyed.
    fn on_target(&mut self, target: Option<Value>, step: &Step, action: impl FnOnce(&mut Self)) {
        let Some(target) = target else { return action(self) };
        let exists = self.exists(target);
        self.only_if(exists, action, step.origin, Reason::NoTarget, &[]);
    }

    fn spawn(&mut self, script: u32, members: &[u32], values: &[Value], on: Option<Value>, step: &Step) {
        let rest = [self.script_number(script), on.unwrap_or_else(|| self.long(0))];
        let args = self.blamed(step.origin, &rest);
        let instance = self.ask(service!(spawn), &args, I64);
        let give_params = |this: &mut Self| {
            for (&index, &value) in members.iter().zip(values) {
                let param = &this.program.manifest.scripts[script as usize].members[index as usize];
                let address = this.plus(instance, param.offset);
                this.store(address, param.ty, value);
            }
            None
        };
        self.checked(instance, give_params, |_| None);
    }
}
