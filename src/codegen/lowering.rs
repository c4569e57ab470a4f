//! The state of lowering one function, and the small patterns that the rest is made of.

use super::memory::{ANY_ADDRESS, FIXED};
use super::patterns::{as_offset, definition};
use crate::ir::{self, Program, Shape, Type};
use crate::opt::{CallSite, Optimiser};
use crate::source::Origin;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F32X4, F64, I8, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, Block, BlockArg, FuncRef, InstBuilder, Signature, StackSlot, StackSlotData, StackSlotKind,
    Value,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cuewire_runtime::internal::abi::{Context, Layout, OBJECT_SLOT_BYTES};
use std::collections::HashMap;
use std::mem::offset_of;

/// The offset from the context of a runtime service's address.
macro_rules! service {
    ($name:ident) => {
        std::mem::offset_of!(cuewire_runtime::internal::abi::Context, services.$name)
    };
}
pub(super) use service;

/// Where a local lives.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// In a register, and assigned once.
    Value(Option<Value>),
    Variable(Variable),
    Frame(u32),
    /// At an address that is known once the local is bound.
    Pointer(Option<Value>),
    /// At an address that is bound in several places.
    MovingPointer(Variable),
    /// In a piece of a function: at the address that the shared room holds at this offset.
    Shared(u32),
}

/// What belongs to one call, which an inlined callee has apart from its caller.
pub(super) struct Activation {
    pub instance: Value,
    pub frame: Value,
    /// How many calls of recursive functions are in progress.
    pub recursion: Value,
    pub homes: Vec<Home>,
    /// In a piece of a function, the room that the pieces share.
    pub shared: Option<Value>,
    pub embed_path: u32,
    /// Where the frames of callees start.
    pub frame_bytes: u32,
    /// The first free byte of the frame's scratch room.
    pub scratch: u32,
    /// Where an inlined call goes on.
    pub return_to: Option<Block>,
    /// Where the block being lowered is.
    pub site: CallSite,
}

impl Activation {
    pub fn new(instance: Value, frame: Value, recursion: Value) -> Activation {
        let (homes, shared, embed_path, frame_bytes, scratch, return_to, site) = Default::default();
        Activation { instance, frame, recursion, homes, shared, embed_path, frame_bytes, scratch, return_to, site }
    }
}

pub(super) struct Lowering<'a> {
    pub program: &'a Program,
    /// Without it, nothing is inlined or rewritten, and locals stay in the frame.
    pub optimiser: Option<&'a Optimiser<'a>>,
    pub b: FunctionBuilder<'a>,
    pub layout: Layout,
    /// The calling convention of the host.
    pub c_abi: CallConv,
    pub optimises: bool,
    /// Not in a library, which is what is position-independent.
    pub traces_trees: bool,
    pub context: Value,
    pub own: Activation,
    /// What is left. A cancelled call gives it complemented, so that its sign tells the caller.
    pub budget: Variable,
    /// Where flow goes, with the budget complemented, when the handler is cancelled.
    pub cancelled: Option<Block>,
    pub nodes_inlined: u64,
    /// Whether there is anything for range analysis to improve.
    pub has_ranges: bool,
    /// By the number of their unit.
    pub callees: HashMap<u32, FuncRef>,
    signatures: HashMap<Signature, clif::SigRef>,
    slot: Option<StackSlot>,
}

/// The type of the register that holds a value, or for an aggregate its address.
pub(super) fn register_type(program: &Program, ty: Type) -> clif::Type {
    match program.types()[ty].shape {
        Shape::Bool => I8,
        Shape::Int | Shape::Enum { .. } => I32,
        Shape::Float => F32,
        Shape::Double => F64,
        Shape::Vec3 => F32X4,
        _ => I64,
    }
}

pub(super) fn signature_of(
    convention: CallConv,
    params: impl IntoIterator<Item = clif::Type>,
    results: impl IntoIterator<Item = clif::Type>,
) -> Signature {
    let (params, returns) =
        (params.into_iter().map(AbiParam::new).collect(), results.into_iter().map(AbiParam::new).collect());
    Signature { params, returns, call_conv: convention }
}

impl<'a> Lowering<'a> {
    /// Starts a function whose first argument is the context, and gives its other arguments.
    pub fn new(
        program: &'a Program,
        optimiser: Option<&'a Optimiser<'a>>,
        isa: &dyn TargetIsa,
        function: &'a mut clif::Function,
        scratch: &'a mut FunctionBuilderContext,
    ) -> (Self, Vec<Value>) {
        let mut b = FunctionBuilder::new(function, scratch);
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        b.seal_block(entry);
        let (context, args, budget) =
            (b.block_params(entry)[0], b.block_params(entry)[1..].to_vec(), b.declare_var(I64));
        let (layout, c_abi) = (Layout::of(&program.manifest), isa.default_call_conv());
        let recursion = b.ins().iconst(I32, 0);
        let lowering = Lowering {
            program,
            optimiser,
            b,
            layout,
            c_abi,
            optimises: super::optimises(isa),
            traces_trees: !isa.flags().is_pic(),
            context,
            own: Activation::new(context, context, recursion),
            budget,
            cancelled: None,
            nodes_inlined: 0,
            has_ranges: false,
            callees: HashMap::new(),
            signatures: HashMap::new(),
            slot: None,
        };
        (lowering, args)
    }

    pub fn finish(mut self, isa: &dyn TargetIsa) {
        self.b.seal_all_blocks();
        self.b.finalize(isa.frontend_config());
    }

    pub fn types(&self) -> &'a ir::Types {
        self.program.types()
    }

    pub fn type_of(&self, value: Value) -> clif::Type {
        self.b.func.dfg.value_type(value)
    }

    pub fn int(&mut self, value: u32) -> Value {
        self.b.ins().iconst(I32, i64::from(value))
    }

    pub fn long(&mut self, value: i64) -> Value {
        self.b.ins().iconst(I64, value)
    }

    pub fn plus(&mut self, address: Value, offset: u32) -> Value {
        self.offset_by(address, offset.into())
    }

    /// An address is kept as a sum with one constant last, which is the form that fits in a load or store.
    pub fn offset_by(&mut self, address: Value, offset: i64) -> Value {
        let (base, earlier) = self.base_and_offset(address);
        match earlier.wrapping_add(offset) {
            _ if offset == 0 => address,
            0 => base,
            sum => self.b.ins().iadd_imm_s(base, sum),
        }
    }

    pub fn base_and_offset(&self, address: Value) -> (Value, i64) {
        let dfg = &self.b.func.dfg;
        definition(dfg, address).and_then(|data| as_offset(dfg, data)).unwrap_or((address, 0))
    }

    /// An `int` or `long` as 64 bits.
    pub fn widened(&mut self, value: Value) -> Value {
        if self.type_of(value) == I64 { value } else { self.b.ins().sextend(I64, value) }
    }

    /// A field of the context that can change while code runs.
    pub fn context_field(&mut self, ty: clif::Type, offset: usize) -> Value {
        self.b.ins().load(ty, ANY_ADDRESS, self.context, offset as i32)
    }

    pub fn set_context_field(&mut self, offset: usize, value: Value) {
        self.b.ins().store(ANY_ADDRESS, value, self.context, offset as i32);
    }

    /// A field of the context that is fixed for the length of an entry.
    pub fn fixed_field(&mut self, ty: clif::Type, offset: usize) -> Value {
        self.b.ins().load(ty, FIXED, self.context, offset as i32)
    }

    /// Room on the machine stack for the arguments of one call. Every call shares it.
    pub fn argument_room(&mut self, size: u32) -> Value {
        let new = StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3);
        let slot = *self.slot.get_or_insert_with(|| self.b.create_sized_stack_slot(new));
        let room = &mut self.b.func.sized_stack_slots[slot].size;
        *room = size.max(*room);
        self.b.ins().stack_addr(I64, slot, 0)
    }

    pub fn call_c(&mut self, function: Value, args: &[Value], result: Option<clif::Type>) -> Option<Value> {
        let signature = signature_of(self.c_abi, args.iter().map(|&arg| self.type_of(arg)), result);
        let signature = *self
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.b.import_signature(signature.clone()));
        let call = self.b.ins().call_indirect(signature, function, args);
        self.b.inst_results(call).first().copied()
    }

    /// Calls a service that gives nothing.
    pub fn tell(&mut self, service: usize, args: &[Value]) {
        let function = self.context_field(I64, service);
        self.call_c(function, args, None);
    }

    /// Calls a service that gives a value.
    pub fn ask(&mut self, service: usize, args: &[Value], result: clif::Type) -> Value {
        let function = self.context_field(I64, service);
        self.call_c(function, args, Some(result)).unwrap_or(function)
    }

    /// The context, instance and site that a service which can fault starts with, then `rest`.
    pub fn blamed(&mut self, origin: Origin, rest: &[Value]) -> Vec<Value> {
        let site = self.site(origin);
        [&[self.context, self.own.instance, site], rest].concat()
    }

    pub fn site(&mut self, origin: Origin) -> Value {
        self.int(self.program.numbering.first_site + self.program.sites[&(origin, self.own.embed_path)])
    }

    pub fn type_number(&mut self, ty: Type) -> Value {
        self.int(self.program.numbering.ty(ty).0)
    }

    pub fn native_number(&mut self, native: u32) -> Value {
        self.int(self.program.numbering.native(native))
    }

    pub fn script_number(&mut self, script: u32) -> Value {
        self.int(self.program.numbering.script(script))
    }

    /// The offset from the context of a native's slot.
    pub fn native_slot(&self, native: u32) -> usize {
        self.layout.native(self.program.numbering.native(native)) as usize
    }

    /// Goes on in a block whose predecessors are all known.
    pub fn enter(&mut self, block: Block) {
        self.b.switch_to_block(block);
        self.b.seal_block(block);
    }

    pub fn jump(&mut self, block: Block, args: &[Value]) {
        let args: Vec<BlockArg> = args.iter().map(|&arg| arg.into()).collect();
        self.b.ins().jump(block, &args);
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    /// Goes on here if `condition` holds, and else to `otherwise`.
    pub fn continue_if(&mut self, condition: Value, otherwise: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, next, &[], otherwise, &[]);
        self.enter(next);
    }

    /// Goes to `target` if `condition` holds, and else on here.
    pub fn leave_if(&mut self, condition: Value, target: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, target, &[], next, &[]);
        self.enter(next);
    }

    /// Goes on here if `condition` holds. If not, runs `escape`, which must end its block.
    pub fn require(&mut self, condition: Value, escape: impl FnOnce(&mut Self)) {
        let (next, rare) = (self.b.create_block(), self.cold_block());
        self.b.ins().brif(condition, next, &[], rare, &[]);
        self.enter(rare);
        escape(self);
        self.enter(next);
    }

    /// Runs `usual` if `condition` holds, and else `rare`, out of line. Both give a value, or neither does.
    pub fn checked(
        &mut self,
        condition: Value,
        usual: impl FnOnce(&mut Self) -> Option<Value>,
        rare: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let other = self.cold_block();
        self.either(condition, other, usual, rare)
    }

    pub fn either(
        &mut self,
        condition: Value,
        other: Block,
        then: impl FnOnce(&mut Self) -> Option<Value>,
        otherwise: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let after = self.b.create_block();
        self.continue_if(condition, other);
        let value = then(self);
        self.jump(after, value.as_slice());
        self.enter(other);
        let value = otherwise(self);
        self.jump(after, value.as_slice());
        let result = value.map(|value| self.b.append_block_param(after, self.b.func.dfg.value_type(value)));
        self.enter(after);
        result
    }

    /// Runs `pass` on each address from `start` up to `end`, `stride` bytes apart.
    pub fn for_each_address(&mut self, start: Value, end: Value, stride: u32, pass: impl FnOnce(&mut Self, Value)) {
        let (head, after) = (self.b.create_block(), self.b.create_block());
        let (at, has_first) =
            (self.b.append_block_param(head, I64), self.b.ins().icmp(IntCC::UnsignedLessThan, start, end));
        self.b.ins().brif(has_first, head, &[start.into()], after, &[]);
        self.b.switch_to_block(head);
        pass(self, at);
        let next = self.plus(at, stride);
        let has_next = self.b.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.b.ins().brif(has_next, head, &[next.into()], after, &[]);
        self.b.seal_block(head);
        self.enter(after);
    }

    /// Whether an object is alive: one load and one compare.
    pub fn exists(&mut self, object: Value) -> Value {
        let (table, mask) = (
            self.context_field(I64, offset_of!(Context, objects)),
            self.context_field(I32, offset_of!(Context, object_mask)),
        );
        let index = self.b.ins().ireduce(I32, object);
        let index = self.b.ins().band(index, mask);
        let slot = self.address_of_item(table, index, OBJECT_SLOT_BYTES);
        let live = self.b.ins().load(I64, ANY_ADDRESS, slot, 0);
        self.b.ins().icmp(IntCC::Equal, live, object)
    }
}
