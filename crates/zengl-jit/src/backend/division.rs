//! Division by a constant as a multiplication, after Granlund and Montgomery, "Division by Invariant
//! Integers using Multiplication" (1994), section 5.

use cranelift_codegen::ir::{InstBuilder, Value};

use super::translate::Translator;
use crate::ir::Binary;

impl Translator<'_> {
    /// The quotient or the remainder, for a divisor from 2 up.
    pub fn divide(&mut self, operation: Binary, dividend: Value, divisor: i64) -> Value {
        let quotient = match operation {
            Binary::NaturalRem if divisor.count_ones() == 1 => {
                return self.builder.ins().band_imm_u(dividend, divisor - 1);
            }
            Binary::NaturalDiv | Binary::NaturalRem => self.natural_quotient(dividend, divisor),
            _ => self.quotient(dividend, divisor),
        };
        if matches!(operation, Binary::Div | Binary::NaturalDiv) {
            return quotient;
        }
        let whole = self.product(quotient, divisor);
        self.builder.ins().isub(dividend, whole)
    }

    /// Rounds toward zero.
    fn quotient(&mut self, dividend: Value, divisor: i64) -> Value {
        let (bits, multiplier) = reciprocal(divisor);
        let sign = self.builder.ins().sshr_imm_u(dividend, 63);
        if divisor.count_ones() == 1 {
            let bias = self.builder.ins().ushr_imm_u(sign, 64 - bits);
            let biased = self.builder.ins().iadd(dividend, bias);
            return self.builder.ins().sshr_imm_u(biased, bits);
        }
        let multiplier = self.word(multiplier);
        let high = self.builder.ins().smulhi(dividend, multiplier);
        let sum = self.builder.ins().iadd(high, dividend);
        let floor = self.builder.ins().sshr_imm_u(sum, bits - 1);
        self.builder.ins().isub(floor, sign)
    }

    fn natural_quotient(&mut self, dividend: Value, divisor: i64) -> Value {
        let (bits, multiplier) = reciprocal(divisor);
        if divisor.count_ones() == 1 {
            return self.builder.ins().ushr_imm_u(dividend, bits);
        }
        let multiplier = self.word(multiplier);
        let high = self.builder.ins().umulhi(dividend, multiplier);
        self.builder.ins().ushr_imm_u(high, bits - 1)
    }

    /// Shifts are quicker than the processor's multiplication.
    pub fn product(&mut self, value: Value, factor: i64) -> Value {
        if factor > 0 && factor.count_ones() == 1 {
            return self.builder.ins().ishl_imm_u(value, i64::from(factor.ilog2()));
        }
        if (3..i64::MAX).contains(&factor) && (factor + 1).count_ones() == 1 {
            let shifted = self.product(value, factor + 1);
            return self.builder.ins().isub(shifted, value);
        }
        self.builder.ins().imul_imm_s(value, factor)
    }
}

/// `l = ceil(log2 d)` and `m = floor(2^(63 + l) / d) + 1`. Since `m` is 2^63 or more, a signed multiplication by
/// it comes out short by the dividend.
fn reciprocal(divisor: i64) -> (i64, i64) {
    let bits = i64::from((divisor - 1).ilog2() + 1);
    (bits, ((1u128 << (63 + bits)) / divisor as u128 + 1) as i64)
}
