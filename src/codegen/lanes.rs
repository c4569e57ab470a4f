//! The batched part of a filter: 128-bit compares over 16 rows, narrowed to one bit a row.

use super::lowering::Lowering;
use super::memory::ANY_ADDRESS;
use crate::ir::{Compare, Type};
use crate::opt::filter::Lanes;
use cranelift_codegen::ir::types::{I8, I8X16, I16X8, I32, I32X4};
use cranelift_codegen::ir::{InstBuilder, Value};
use cuewire_runtime::internal::abi::ROWS_PER_STEP;

/// `Lanes`, with all that is the same for every step worked out before the loop.
pub(super) enum Prepared {
    Compare { column: Value, test: Compare, shared: Value },
    Mask(Value),
    Not(Box<Prepared>),
    All(Vec<Prepared>),
    Any(Vec<Prepared>),
}

type ColumnAddress<'c, 'a> = &'c dyn Fn(&mut Lowering<'a>, usize) -> Value;

impl<'a> Lowering<'a> {
    pub fn prepare_lanes(&mut self, tests: &[Lanes], column: ColumnAddress<'_, 'a>) -> Prepared {
        Prepared::All(tests.iter().map(|test| self.prepare(test, column)).collect())
    }

    /// A bit for each of the 16 rows from `row`, set if it passes.
    pub fn test_lanes(&mut self, filter: &Prepared, row: Value) -> Value {
        let mask = self.mask(filter, row);
        self.b.ins().vhigh_bits(I32, mask)
    }

    fn prepare(&mut self, test: &Lanes, column_address: ColumnAddress<'_, 'a>) -> Prepared {
        let mut all = |tests: &[Lanes]| tests.iter().map(|test| self.prepare(test, column_address)).collect();
        match test {
            Lanes::All(tests) => Prepared::All(all(tests)),
            Lanes::Any(tests) => Prepared::Any(all(tests)),
            Lanes::Not(test) => Prepared::Not(self.prepare(test, column_address).into()),
            Lanes::Shared(test) => {
                let holds = self.value(test);
                let all_ones = self.b.ins().bmask(I8, holds);
                Prepared::Mask(self.b.ins().splat(I8X16, all_ones))
            }
            Lanes::Compare { column, test, shared } => {
                let value = self.value(shared);
                let value = if shared.ty == Type::BOOL { self.b.ins().uextend(I32, value) } else { value };
                let lane = self.type_of(value);
                let shared = self.b.ins().splat(lane.by(16 / lane.bytes()).unwrap_or(lane), value);
                let column = column_address(self, *column);
                // SSE compares integers only by `==` and `>`; the others cost less as one `not` after narrowing.
                match (lane.is_int(), *test) {
                    (true, Compare::NotEqual) => {
                        Prepared::Not(Prepared::Compare { column, test: Compare::Equal, shared }.into())
                    }
                    (true, Compare::LessOrEqual) => {
                        Prepared::Not(Prepared::Compare { column, test: Compare::Greater, shared }.into())
                    }
                    (true, Compare::GreaterOrEqual) => {
                        Prepared::Not(Prepared::Compare { column, test: Compare::Less, shared }.into())
                    }
                    (_, test) => Prepared::Compare { column, test, shared },
                }
            }
        }
    }

    /// A byte for each row: all ones if it passes, else zero.
    fn mask(&mut self, filter: &Prepared, row: Value) -> Value {
        match filter {
            Prepared::Mask(mask) => *mask,
            Prepared::Not(inner) => {
                let mask = self.mask(inner, row);
                self.b.ins().bnot(mask)
            }
            Prepared::All(parts) | Prepared::Any(parts) => {
                let first = self.mask(&parts[0], row);
                parts[1..].iter().fold(first, |sum, part| {
                    let mask = self.mask(part, row);
                    if matches!(filter, Prepared::All(_)) {
                        self.b.ins().band(sum, mask)
                    } else {
                        self.b.ins().bor(sum, mask)
                    }
                })
            }
            Prepared::Compare { column, test, shared } => {
                let (ty, width) = (self.type_of(*shared), self.type_of(*shared).lane_type().bytes());
                let keys = self.address_of_item(*column, row, width);
                let compare = |offset: u32| {
                    let keys = self.b.ins().load(ty, ANY_ADDRESS, keys, offset as i32);
                    self.compare_registers(*test, keys, *shared)
                };
                let mut masks: Vec<Value> = (0..ROWS_PER_STEP * width).step_by(16).map(compare).collect();
                // Each round halves the width of a row's mask. A 64-bit mask narrows as two equal 32-bit ones.
                while masks.len() > 1 {
                    let wide = if masks.len() > 2 { I32X4 } else { I16X8 };
                    let narrow = |pair: &[Value]| {
                        let [low, high] = [pair[0], pair[1]]
                            .map(|mask| if self.type_of(mask) == wide { mask } else { self.reinterpreted(wide, mask) });
                        self.b.ins().snarrow(low, high)
                    };
                    masks = masks.chunks(2).map(narrow).collect();
                }
                masks[0]
            }
        }
    }
}
