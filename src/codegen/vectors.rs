//! `vec3`, in the first three lanes of an SSE register. Nothing reads the fourth.

use super::lowering::Lowering;
use crate::ir::{Arithmetic, Compare};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32X4, I8X16, I32};
use cranelift_codegen::ir::{InstBuilder, Value};

impl Lowering<'_> {
    pub fn vector(&mut self, x: Value, y: Value, z: Value) -> Value {
        let vector = self.b.ins().splat(F32X4, x);
        let vector = self.b.ins().insertlane(vector, y, 1);
        self.b.ins().insertlane(vector, z, 2)
    }

    pub fn vectors_equal(&mut self, a: Value, b: Value) -> Value {
        let lanes = self.compare_registers(Compare::Equal, a, b);
        let bits = self.b.ins().vhigh_bits(I32, lanes);
        let bits = self.b.ins().band_imm_u(bits, 0b111);
        self.b.ins().icmp_imm_u(IntCC::Equal, bits, 0b111)
    }

    /// Sums from left to right, as the language says.
    pub fn dot(&mut self, a: Value, b: Value) -> Value {
        let products = self.b.ins().fmul(a, b);
        let [x, y, z] = [0, 1, 2].map(|lane| self.b.ins().extractlane(products, lane));
        let sum = self.b.ins().fadd(x, y);
        self.b.ins().fadd(sum, z)
    }

    pub fn cross(&mut self, a: Value, b: Value) -> Value {
        let [a_yzx, b_yzx] = [a, b].map(|vector| self.permuted(vector, [1, 2, 0, 3]));
        let (first, second) = (self.b.ins().fmul(a, b_yzx), self.b.ins().fmul(a_yzx, b));
        let zxy = self.b.ins().fsub(first, second);
        self.permuted(zxy, [1, 2, 0, 3])
    }

    pub fn vector_length(&mut self, vector: Value) -> Value {
        let squared = self.dot(vector, vector);
        self.b.ins().sqrt(squared)
    }

    pub fn normalize(&mut self, vector: Value) -> Value {
        let (length, zero) = (self.vector_length(vector), self.b.ins().f32const(0.0));
        let has_length = self.compare_registers(Compare::NotEqual, length, zero);
        self.checked(
            has_length,
            |this| Some(this.decimal_arithmetic(Arithmetic::Divide, vector, length)),
            |_| Some(vector),
        )
        .unwrap_or(vector)
    }

    fn permuted(&mut self, vector: Value, lanes: [u8; 4]) -> Value {
        let mask: Vec<u8> = lanes.into_iter().flat_map(|lane| lane * 4..lane * 4 + 4).collect();
        let (bytes, mask) = (self.reinterpreted(I8X16, vector), self.b.func.dfg.immediates.push(mask.into()));
        let shuffled = self.b.ins().shuffle(bytes, bytes, mask);
        self.reinterpreted(F32X4, shuffled)
    }
}
