//! Operators, conversions and built-ins on numbers.

use super::lowering::{Lowering, register_type, service};
use crate::ir::{Arithmetic, Builtin, Compare, Expr, Scalar, Type};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F32X4, I8, I32};
use cranelift_codegen::ir::{self as clif, InstBuilder, InstructionData, Value};
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::Math;

impl Lowering<'_> {
    pub fn arithmetic(&mut self, operator: Arithmetic, left: Value, right: Value, node: &Expr) -> Value {
        if !self.type_of(left).lane_type().is_int() {
            return self.decimal_arithmetic(operator, left, right);
        }
        let ins = self.b.ins();
        match operator {
            Arithmetic::Add => ins.iadd(left, right),
            Arithmetic::Subtract => ins.isub(left, right),
            Arithmetic::Multiply => ins.imul(left, right),
            Arithmetic::Divide | Arithmetic::Remainder => {
                self.divide(operator == Arithmetic::Divide, left, right, node)
            }
            Arithmetic::ShiftLeft => ins.ishl(left, right),
            Arithmetic::ShiftRight => ins.sshr(left, right),
            Arithmetic::BitAnd => ins.band(left, right),
            Arithmetic::BitOr => ins.bor(left, right),
            Arithmetic::BitXor => ins.bxor(left, right),
        }
    }

    /// Compares scalars, or vectors lane by lane.
    pub fn compare_registers(&mut self, test: Compare, left: Value, right: Value) -> Value {
        let (on_integers, on_decimals) = match test {
            Compare::Equal => (IntCC::Equal, FloatCC::Equal),
            Compare::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Compare::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Compare::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Compare::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Compare::GreaterOrEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        };
        if self.type_of(left).lane_type().is_float() {
            self.b.ins().fcmp(on_decimals, left, right)
        } else {
            self.b.ins().icmp(on_integers, left, right)
        }
    }

    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        let value = if self.type_of(value) == I8 { self.b.ins().uextend(I32, value) } else { value };
        let (from, to) = (self.type_of(value), register_type(self.program, ty));
        let ins = self.b.ins();
        match (from.is_float(), to.is_float(), from.bits() < to.bits()) {
            _ if from == to => value,
            (false, false, true) => ins.sextend(to, value),
            (false, false, false) => ins.ireduce(to, value),
            (false, true, _) => ins.fcvt_from_sint(to, value),
            (true, false, _) => ins.fcvt_to_sint_sat(to, value),
            (true, true, true) => ins.fpromote(to, value),
            (true, true, false) => ins.fdemote(to, value),
        }
    }

    pub fn built_in(&mut self, built_in: Builtin, inputs: &[Value]) -> Value {
        let (x, y, ty) = (inputs[0], inputs[inputs.len().min(2) - 1], self.type_of(inputs[0]));
        match built_in {
            Builtin::Abs if ty.lane_type().is_int() => self.b.ins().iabs(x),
            Builtin::Abs => self.b.ins().fabs(x),
            Builtin::Min => self.pick(Compare::Less, x, y),
            Builtin::Max => self.pick(Compare::Greater, x, y),
            Builtin::Clamp => {
                let raised = self.pick(Compare::Greater, x, y);
                self.pick(Compare::Less, raised, inputs[2])
            }
            Builtin::Sign => {
                let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|value| self.number(ty, value));
                let [is_above, is_below] =
                    [Compare::Greater, Compare::Less].map(|test| self.compare_registers(test, x, zero));
                let not_above = self.b.ins().select(is_below, minus_one, zero);
                self.b.ins().select(is_above, one, not_above)
            }
            Builtin::Floor => self.b.ins().floor(x),
            Builtin::Ceil => self.b.ins().ceil(x),
            Builtin::Round => {
                // Adding a whole half would carry the number just below it up to 1.
                let almost_half =
                    self.number(ty, if ty == F32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() });
                let nudge = self.b.ins().fcopysign(almost_half, x);
                let nudged = self.b.ins().fadd(x, nudge);
                self.b.ins().trunc(nudged)
            }
            Builtin::Sqrt => self.b.ins().sqrt(x),
            Builtin::Pow => self.math(Math::Pow, x, y),
            Builtin::Atan2 => self.math(Math::Atan2, x, y),
            Builtin::Exp => self.math(Math::Exp, x, y),
            Builtin::Log => self.math(Math::Log, x, y),
            Builtin::Sin => self.math(Math::Sin, x, y),
            Builtin::Cos => self.math(Math::Cos, x, y),
            Builtin::Tan => self.math(Math::Tan, x, y),
            Builtin::Asin => self.math(Math::Asin, x, y),
            Builtin::Acos => self.math(Math::Acos, x, y),
            Builtin::Lerp => {
                let span = self.b.ins().fsub(y, x);
                let part = self.decimal_arithmetic(Arithmetic::Multiply, span, inputs[2]);
                self.b.ins().fadd(x, part)
            }
            Builtin::Dot => self.dot(x, y),
            Builtin::Cross => self.cross(x, y),
            Builtin::Length => self.vector_length(x),
            Builtin::Distance => {
                let between = self.b.ins().fsub(x, y);
                self.vector_length(between)
            }
            Builtin::Normalize => self.normalize(x),
        }
    }

    pub fn decimal_arithmetic(&mut self, operator: Arithmetic, left: Value, right: Value) -> Value {
        let has_vector = self.type_of(left) == F32X4 || self.type_of(right) == F32X4;
        let [left, right] = [left, right]
            .map(|side| if has_vector && self.type_of(side) == F32 { self.b.ins().splat(F32X4, side) } else { side });
        match operator {
            Arithmetic::Add => self.b.ins().fadd(left, right),
            Arithmetic::Subtract => self.b.ins().fsub(left, right),
            // The sum has the same bits, and is ready sooner.
            Arithmetic::Multiply if self.is_two(left) => self.b.ins().fadd(right, right),
            Arithmetic::Multiply if self.is_two(right) => self.b.ins().fadd(left, left),
            Arithmetic::Multiply => self.b.ins().fmul(left, right),
            Arithmetic::Divide => self.b.ins().fdiv(left, right),
            _ => self.math(Math::Remainder, left, right),
        }
    }

    fn is_two(&self, decimal: Value) -> bool {
        let graph = &self.b.func.dfg;
        match graph.value_def(graph.resolve_aliases(decimal)).inst().map(|made_by| graph.insts[made_by]) {
            Some(InstructionData::UnaryIeee32 { imm, .. }) => imm.bits() == 2f32.to_bits(),
            Some(InstructionData::UnaryIeee64 { imm, .. }) => imm.bits() == 2f64.to_bits(),
            _ => false,
        }
    }

    /// The instruction traps on 0, and on -1 with the smallest integer, so neither reaches it.
    fn divide(&mut self, wants_quotient: bool, left: Value, right: Value, node: &Expr) -> Value {
        let ty = self.type_of(left);
        self.has_ranges = true;
        let usual = |this: &mut Self| {
            Some(if wants_quotient { this.b.ins().sdiv(left, right) } else { this.b.ins().srem(left, right) })
        };
        // For -1 this is `-left`, and for 0 it is 0.
        let special = |this: &mut Self| {
            Some(if wants_quotient { this.b.ins().imul(left, right) } else { this.b.ins().iconst(ty, 0) })
        };
        let result = match node.safe_divisor() {
            Some(-1) => special(self),
            Some(_) => usual(self),
            None => {
                let shifted = self.b.ins().iadd_imm_s(right, 1);
                let is_usual = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, shifted, 1);
                self.checked(is_usual, usual, |this| {
                    this.fault_unless(right, node.origin, Reason::DivZero, &[]);
                    special(this)
                })
            }
        };
        result.unwrap_or(left)
    }

    /// `b test a ? b : a`, which for NaN is not what Cranelift's `fmin` and `fmax` give.
    fn pick(&mut self, test: Compare, a: Value, b: Value) -> Value {
        let takes_b = self.compare_registers(test, b, a);
        self.b.ins().select(takes_b, b, a)
    }

    fn number(&mut self, ty: clif::Type, value: f64) -> Value {
        match ty {
            I32 => self.scalar(Scalar::Int(value as i32)),
            F32 => self.scalar(Scalar::Float(value as f32)),
            _ if ty.is_int() => self.long(value as i64),
            _ => self.scalar(Scalar::Double(value)),
        }
    }

    fn math(&mut self, function: Math, x: Value, y: Value) -> Value {
        let ty = self.type_of(x);
        let table = if ty == F32 { service!(float_math) } else { service!(double_math) };
        self.ask(table + function as usize * 8, &[x, y], ty)
    }
}
