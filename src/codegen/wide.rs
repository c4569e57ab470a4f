//! Lowering what the optimiser has widened to four passes of a loop at once.

use super::lowering::{Home, Lowering};
use super::memory::ANY_ADDRESS;
use crate::ir::{Arithmetic, Builtin, Compare, Expr, Op, Type};
use cranelift_codegen::ir::types::{F32X4, I32X4};
use cranelift_codegen::ir::{self as clif, InstBuilder, Value};

pub(super) fn lanes_type(ty: Type) -> clif::Type {
    if ty == Type::FLOAT { F32X4 } else { I32X4 }
}

impl Lowering<'_> {
    pub fn assign_lanes(&mut self, to: &Expr, value: &Expr) {
        let lanes = self.lanes(value);
        match to.as_local().map(|local| self.own.homes[local.0 as usize]) {
            Some(Home::Variable(variable)) => self.b.def_var(variable, lanes),
            _ => {
                let first = self.address(to);
                self.b.ins().store(ANY_ADDRESS, lanes, first, 0);
            }
        }
    }

    fn lanes(&mut self, expr: &Expr) -> Value {
        let ty = lanes_type(expr.ty);
        match expr.kind {
            Op::Local(local) => self.read_register(local),
            Op::Item(_) => {
                let first = self.address(expr);
                self.b.ins().load(ty, ANY_ADDRESS, first, 0)
            }
            Op::Spread => {
                let value = self.value(&expr.args[0]);
                self.b.ins().splat(ty, value)
            }
            Op::LaneNumber => self.vector_constant(ty, std::array::from_fn(|byte| [byte as u8 / 4, 0, 0, 0][byte % 4])),
            Op::Arithmetic(operator @ (Arithmetic::ShiftLeft | Arithmetic::ShiftRight)) => {
                let (lanes, count) = (self.lanes(&expr.args[0]), self.value(&expr.args[1]));
                self.arithmetic(operator, lanes, count, expr)
            }
            _ => {
                let inputs: Vec<Value> = expr.args.iter().map(|arg| self.lanes(arg)).collect();
                self.apply_to_lanes(expr, &inputs)
            }
        }
    }

    fn apply_to_lanes(&mut self, expr: &Expr, inputs: &[Value]) -> Value {
        let (ty, is_float) = (lanes_type(expr.ty), expr.ty == Type::FLOAT);
        match (&expr.kind, inputs) {
            (Op::Compare(test), &[left, right]) => self.compare_registers(*test, left, right),
            (Op::Choice, &[holds, chosen, otherwise]) => self.choose_lanes(holds, chosen, otherwise),
            (Op::Convert, &[lanes]) if self.type_of(lanes) == ty => lanes,
            (Op::Convert, &[lanes]) if is_float => self.b.ins().fcvt_from_sint(ty, lanes),
            (Op::Convert, &[lanes]) => self.b.ins().fcvt_to_sint_sat(ty, lanes),
            (Op::Builtin(Builtin::Min), &[a, b]) => self.pick_lanes(Compare::Less, a, b),
            (Op::Builtin(Builtin::Max), &[a, b]) => self.pick_lanes(Compare::Greater, a, b),
            (Op::Builtin(Builtin::Clamp), &[lanes, low, high]) => {
                let raised = self.pick_lanes(Compare::Greater, lanes, low);
                self.pick_lanes(Compare::Less, raised, high)
            }
            _ => self.apply(expr, inputs),
        }
    }

    fn pick_lanes(&mut self, test: Compare, a: Value, b: Value) -> Value {
        if self.type_of(a) == I32X4 {
            return if test == Compare::Less { self.b.ins().smin(a, b) } else { self.b.ins().smax(a, b) };
        }
        let takes_b = self.compare_registers(test, b, a);
        self.choose_lanes(takes_b, b, a)
    }

    fn choose_lanes(&mut self, holds: Value, chosen: Value, otherwise: Value) -> Value {
        let ty = self.type_of(chosen);
        let holds = if ty == I32X4 { holds } else { self.reinterpreted(ty, holds) };
        self.b.ins().bitselect(holds, chosen, otherwise)
    }
}
