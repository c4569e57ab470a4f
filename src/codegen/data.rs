//! Lowering data nodes. A scalar becomes a register, and an aggregate its address.

use super::lowering::{Home, Lowering, register_type, service};
use super::memory::ANY_ADDRESS;
use crate::ir::{Compare, Expr, LocalId, Node, Op, Rate, Scalar, Shape, Type};
use crate::source::Origin;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32X4, F64, I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::{Context, INSTANCE_SELF};
use std::mem::offset_of;

impl Lowering<'_> {
    /// The values of a node's inputs by position, evaluated in their order.
    pub fn inputs<Kind>(&mut self, node: &Node<Kind>) -> Vec<Value> {
        let mut values = vec![self.context; node.args.len()];
        node.evaluation_order().for_each(|position| values[position] = self.value(&node.args[position]));
        values
    }

    pub fn value(&mut self, expr: &Expr) -> Value {
        if self.is_in_memory(expr) {
            let address = self.address(expr);
            return self.load(address, expr.ty);
        }
        match expr.kind {
            Op::Scalar(value) => self.scalar(value),
            Op::Zero => self.zero(expr.ty),
            Op::Local(local) => self.read_register(local),
            Op::Time => self.fixed_field(F64, offset_of!(Context, time)),
            Op::Arithmetic(_) if expr.is_nearly_now() => self.fixed_field(F64, offset_of!(Context, nearly_now)),
            Op::Frame => self.fixed_field(I32, offset_of!(Context, frame)),
            Op::IsBound(native) => self.is_bound(native),
            Op::TakesShortcuts if self.program.hook.is_some() => self.b.ins().iconst(I8, 0),
            Op::TakesShortcuts => self.takes_shortcuts(),
            Op::Delivery => self.delivery(),
            Op::FullBudget => self.context_field(I64, offset_of!(Context, budget)),
            Op::BudgetLeft => self.b.use_var(self.budget),
            Op::Place => self.address(&expr.args[0]),
            Op::And | Op::Or if expr.args.iter().all(|arg| self.is_cheap(arg)) => {
                let [left, right] = [0, 1].map(|position| self.value(&expr.args[position]));
                if expr.kind == Op::And { self.b.ins().band(left, right) } else { self.b.ins().bor(left, right) }
            }
            Op::Choice if expr.args[1..].iter().all(|arg| self.is_cheap(arg)) => {
                let [condition, chosen, otherwise] = [0, 1, 2].map(|position| self.value(&expr.args[position]));
                self.b.ins().select(condition, chosen, otherwise)
            }
            Op::And | Op::Or => self.choose(expr, expr.ty, |this, holds| this.b.ins().iconst(I8, i64::from(holds))),
            Op::Choice => {
                self.choose(&expr.args[0], expr.ty, |this, holds| this.value(&expr.args[if holds { 1 } else { 2 }]))
            }
            Op::Remote(script) => self.remote_read(script, expr),
            Op::Index => self.read_item(expr, |this, item| this.load(item, expr.ty)),
            _ => {
                let inputs = self.inputs(expr);
                self.apply(expr, &inputs)
            }
        }
    }

    /// Branches on a condition. Each part of `&&`, `||`, `!` and `?:` is a branch of its own.
    pub fn branch(&mut self, condition: &Expr, then: Block, otherwise: Block) {
        match condition.kind {
            Op::Not => self.branch(&condition.args[0], otherwise, then),
            Op::And | Op::Or => {
                let second = self.b.create_block();
                let (on_true, on_false) = if condition.kind == Op::And { (second, otherwise) } else { (then, second) };
                self.branch(&condition.args[0], on_true, on_false);
                self.enter(second);
                self.branch(&condition.args[1], then, otherwise);
            }
            Op::Choice => {
                let choices = [self.b.create_block(), self.b.create_block()];
                self.branch(&condition.args[0], choices[0], choices[1]);
                for (block, chosen) in choices.into_iter().zip(&condition.args[1..]) {
                    self.enter(block);
                    self.branch(chosen, then, otherwise);
                }
            }
            _ => {
                let holds = self.value(condition);
                self.b.ins().brif(holds, then, &[], otherwise, &[]);
            }
        }
    }

    /// Where an aggregate is, or a scalar that `is_in_memory`.
    pub fn address(&mut self, expr: &Expr) -> Value {
        match expr.kind {
            Op::Pooled(offset) => self.constant(offset),
            Op::Local(local) => self.address_of_local(local),
            Op::Global(index) => {
                self.fixed_field(I64, self.layout.global(self.program.numbering.global(index)) as usize)
            }
            Op::Param(member) | Op::Var(member) | Op::Key(member) => {
                self.plus(self.own.instance, self.program.offset_of(member))
            }
            Op::SelfObject => self.plus(self.own.instance, INSTANCE_SELF),
            Op::Field(offset) => {
                let whole = self.address(&expr.args[0]);
                self.plus(whole, offset)
            }
            Op::Index => self.read_item(expr, |_, item| item),
            Op::Item(offset) => self.known_item(expr, offset),
            _ => self.value(expr),
        }
    }

    pub fn is_in_memory(&self, expr: &Expr) -> bool {
        match expr.kind {
            Op::Pooled(_) | Op::Global(_) | Op::Param(_) | Op::Var(_) | Op::Key(_) | Op::SelfObject | Op::Item(_) => {
                true
            }
            Op::Local(local) => !matches!(self.own.homes[local.0 as usize], Home::Value(_) | Home::Variable(_)),
            Op::Field(_) => {
                expr.args[0].ty != Type::VEC3 || expr.args[0].kind == Op::Index || self.is_in_memory(&expr.args[0])
            }
            _ => false,
        }
    }

    pub fn address_of_local(&mut self, local: LocalId) -> Value {
        match (self.own.homes[local.0 as usize], self.own.shared) {
            (Home::Frame(offset), _) => self.plus(self.own.frame, offset),
            (Home::Pointer(Some(address)), _) => address,
            (Home::MovingPointer(address), _) => self.b.use_var(address),
            (Home::Shared(offset), Some(shared)) => self.b.ins().load(I64, ANY_ADDRESS, shared, offset as i32),
            _ => unreachable!("a local whose address is taken lives in memory, and is bound before it is used"),
        }
    }

    pub fn read_register(&mut self, local: LocalId) -> Value {
        match self.own.homes[local.0 as usize] {
            Home::Value(Some(value)) => value,
            Home::Variable(variable) => self.b.use_var(variable),
            _ => unreachable!("blocks are lowered in an order that assigns a fixed local before it is read"),
        }
    }

    pub fn scalar(&mut self, value: Scalar) -> Value {
        match value {
            Scalar::Bool(value) => self.b.ins().iconst(I8, i64::from(value)),
            Scalar::Int(value) => self.int(value as u32),
            Scalar::Long(value) => self.long(value),
            Scalar::Name(bits) | Scalar::Object(bits) => self.long(bits as i64),
            Scalar::Float(value) => self.b.ins().f32const(value),
            Scalar::Double(value) => self.b.ins().f64const(value),
            Scalar::Vec3(_) => self.vector_constant(F32X4, value.bytes()),
        }
    }

    /// The address of the first instance of a script on an object, or null.
    pub fn find_instance(&mut self, script: u32, object: Value) -> Value {
        let script = self.script_number(script);
        self.ask(service!(find_instance), &[self.context, script, object], I64)
    }

    pub fn no_instance(&mut self, script: u32, origin: Origin) {
        let script = self.script_number(script);
        self.fault(origin, Reason::NoInstance, &[script]);
    }

    /// Whether evaluating it costs less than a branch, and cannot be noticed.
    fn is_cheap(&self, expr: &Expr) -> bool {
        let is_leaf = |node: &Expr| {
            matches!(node.kind, Op::Scalar(_) | Op::Local(_) | Op::Param(_) | Op::Var(_) | Op::SelfObject)
        };
        let is_simple = matches!(expr.kind, Op::Compare(_) | Op::Not | Op::Negate);
        is_leaf(expr) || is_simple && expr.args.iter().all(|arg| is_leaf(arg) && !self.types().is_aggregate(arg.ty))
    }

    fn choose(&mut self, condition: &Expr, ty: Type, mut outcome: impl FnMut(&mut Self, bool) -> Value) -> Value {
        let [then, otherwise, after] = [(); 3].map(|()| self.b.create_block());
        let result = self.b.append_block_param(after, register_type(self.program, ty));
        self.branch(condition, then, otherwise);
        for (block, holds) in [(then, true), (otherwise, false)] {
            self.enter(block);
            let value = outcome(self, holds);
            self.jump(after, &[value]);
        }
        self.enter(after);
        result
    }

    fn remote_read(&mut self, script: u32, expr: &Expr) -> Value {
        let object = self.value(&expr.args[0]);
        let other = self.find_instance(script, object);
        let read = |this: &mut Self| {
            let own = std::mem::replace(&mut this.own.instance, other);
            let value = this.value(&expr.args[1]);
            this.own.instance = own;
            Some(value)
        };
        let missing = |this: &mut Self| {
            this.no_instance(script, expr.origin);
            Some(this.zero(expr.ty))
        };
        self.checked(other, read, missing).unwrap_or(other)
    }

    pub fn apply(&mut self, expr: &Expr, inputs: &[Value]) -> Value {
        let (ty, first_ty) = (expr.ty, expr.args.first().map_or(Type::NOTHING, |first| first.ty));
        match (&expr.kind, inputs) {
            (Op::Field(offset), &[vector]) => self.b.ins().extractlane(vector, (offset / 4) as u8),
            (Op::Length, &[sequence]) => self.length(sequence, first_ty),
            (Op::Contains, &[sequence, sought]) => self.contains(sequence, first_ty, sought),
            (Op::Negate, &[value]) if ty.is_integer() => self.b.ins().ineg(value),
            (Op::Negate, &[value]) => self.b.ins().fneg(value),
            (Op::Not, &[value]) if ty == Type::BOOL => self.b.ins().icmp_imm_u(IntCC::Equal, value, 0),
            (Op::Not, &[value]) => self.b.ins().bnot(value),
            (Op::Arithmetic(operator), &[left, right]) => self.arithmetic(*operator, left, right, expr),
            (Op::Compare(test), &[left, right]) => self.compare(*test, first_ty, left, right),
            (Op::Convert, &[text]) if ty == Type::NAME => self.ask(service!(hash_text), &[text], I64),
            (Op::Convert, _) if expr.narrows_text(self.types()) => self.build_text(expr, inputs, &[None]),
            (Op::Convert, &[text]) if self.types().is_aggregate(ty) => text,
            (Op::Convert, &[value]) => self.convert(value, ty),
            (Op::Builtin(built_in), _) => self.built_in(*built_in, inputs),
            (Op::Lane(position), &[lanes]) => self.b.ins().extractlane(lanes, *position),
            (Op::Exists, &[object]) => self.exists(object),
            (Op::Child, _) => {
                let args = self.blamed(expr.origin, inputs);
                self.ask(service!(child), &args, I64)
            }
            (Op::Build(_), &[x, y, z]) if ty == Type::VEC3 => self.vector(x, y, z),
            (Op::Build(offsets), _) => {
                let whole = self.scratch_for(expr);
                self.store_parts(whole, expr, offsets, inputs);
                whole
            }
            (Op::Repeat(count), &[item]) => {
                let sequence = self.scratch_for(expr);
                self.fill(sequence, self.items(ty), *count, &expr.args[0], item);
                sequence
            }
            (Op::Text(decimals), _) => self.build_text(expr, inputs, decimals),
            (Op::Call(callee), _) => {
                let room = self.types().is_aggregate(ty).then(|| self.scratch_for(expr));
                self.call(*callee, inputs, room, expr.origin).or(room).unwrap_or(self.context)
            }
            (Op::Metered(rate), &[value]) => {
                let cost = self.cost_of_value(value, ty, *rate);
                self.spend(cost, expr.origin);
                value
            }
            _ => unreachable!("the verifier allows no other data node"),
        }
    }

    pub fn compare(&mut self, test: Compare, ty: Type, left: Value, right: Value) -> Value {
        if !self.types().is_passed_by_address(ty) {
            return self.compare_registers(test, left, right);
        }
        let equal = self.equal(ty, left, right);
        if test == Compare::Equal { equal } else { self.b.ins().icmp_imm_u(IntCC::Equal, equal, 0) }
    }

    fn equal(&mut self, ty: Type, left: Value, right: Value) -> Value {
        let fields = self.types().fields(ty);
        if ty == Type::VEC3 {
            return self.vectors_equal(left, right);
        }
        if fields.is_empty() || fields.len() > 8 || fields.iter().any(|field| self.types().is_aggregate(field.ty)) {
            let ty = self.type_number(ty);
            let equal = self.ask(service!(equal), &[self.context, ty, left, right], I32);
            return self.b.ins().ireduce(I8, equal);
        }
        fields.iter().fold(self.b.ins().iconst(I8, 1), |all, field| {
            let [left, right] = [left, right].map(|whole| {
                let address = self.plus(whole, field.offset);
                self.load(address, field.ty)
            });
            let equal = self.compare(Compare::Equal, field.ty, left, right);
            self.b.ins().band(all, equal)
        })
    }

    /// What the bytes that an aggregate has in use cost.
    fn cost_of_value(&mut self, value: Value, ty: Type, rate: Rate) -> Value {
        let stride = match self.types()[ty].shape {
            Shape::Text { .. } => 1,
            Shape::List { item, .. } => self.types()[item].size,
            _ => return self.long(rate.cost(self.types()[ty].size) as i64),
        };
        let (free, len) = (self.long(0), self.stored_length(value));
        let bytes = self.address_of_item(free, len, stride);
        let is_large = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, bytes, i64::from(rate.free));
        let cost = self.b.ins().ushr_imm_u(bytes, i64::from(rate.per_unit.ilog2()));
        self.b.ins().select(is_large, cost, free)
    }
}
