//! The values that an integer may have, read as signed.

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub fn only(value: i64) -> Interval {
        Interval { low: value, high: value }
    }

    pub fn all(ty: Type) -> Interval {
        let unused_bits = 64 - ty.bits().min(64);
        Interval { low: i64::MIN >> unused_bits, high: i64::MAX >> unused_bits }
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn covers(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn or(self, other: Interval) -> Interval {
        Interval { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// For an operation that is at its extremes where its operands are. `None` if it overflows 64 bits.
    pub fn combined(self, other: Interval, operation: fn(i64, i64) -> Option<i64>) -> Option<Interval> {
        let at =
            |own: i64| Some(Interval::only(operation(own, other.low)?).or(Interval::only(operation(own, other.high)?)));
        Some(at(self.low)?.or(at(self.high)?))
    }

    /// Grown to cover another, in so few steps that every loop settles. One short of the end leaves room to count.
    pub fn widened(self, other: Interval, all: Interval) -> Interval {
        let lows = [self.low, self.low.min(0), all.low + 1].into_iter();
        let highs = [self.high, all.high - 1].into_iter();
        Interval {
            low: lows.filter(|&low| low <= other.low.min(self.low)).max().unwrap_or(all.low),
            high: highs.filter(|&high| high >= other.high.max(self.high)).min().unwrap_or(all.high),
        }
    }

    /// Its values for which a test against some value of another holds, or more. `None` if there are none.
    pub fn passing(self, test: IntCC, other: Interval) -> Option<Interval> {
        let (low, high) = match test {
            IntCC::Equal => (other.low, other.high),
            IntCC::NotEqual if other.as_constant() == Some(self.low) => (self.low.checked_add(1)?, self.high),
            IntCC::NotEqual if other.as_constant() == Some(self.high) => (self.low, self.high.checked_sub(1)?),
            IntCC::SignedLessThan => (self.low, other.high.checked_sub(1)?),
            IntCC::SignedLessThanOrEqual => (self.low, other.high),
            IntCC::SignedGreaterThan => (other.low.checked_add(1)?, self.high),
            IntCC::SignedGreaterThanOrEqual => (other.low, self.high),
            IntCC::UnsignedLessThan if other.is_natural() => (0, other.high - 1),
            IntCC::UnsignedLessThanOrEqual if other.is_natural() => (0, other.high),
            IntCC::UnsignedGreaterThan if self.is_natural() && other.is_natural() => {
                (other.low.checked_add(1)?, self.high)
            }
            IntCC::UnsignedGreaterThanOrEqual if self.is_natural() && other.is_natural() => (other.low, self.high),
            _ => return Some(self),
        };
        Some(Interval { low: low.max(self.low), high: high.min(self.high) }).filter(|left| left.low <= left.high)
    }

    /// What a comparison gives: 0, 1 or either.
    pub fn compared(self, test: IntCC, other: Interval) -> Interval {
        let can = |test: IntCC| self.passing(test, other).is_some();
        let (can_fail, can_hold) = (can(test.complement()), can(test));
        Interval { low: i64::from(can_hold && !can_fail), high: i64::from(can_hold) }
    }
}
