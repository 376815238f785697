//! Division by a constant as a multiplication, after Granlund and Montgomery, "Division by Invariant
//! Integers using Multiplication" (1994), section 5.

use cranelift_codegen::ir::{InstBuilder, Value};

use super::translate::Translator;

impl Translator<'_> {
    /// The quotient toward zero, for a divisor from 2 up.
    pub fn quotient(&mut self, dividend: Value, divisor: i64) -> Value {
        let bits = i64::from((divisor - 1).ilog2() + 1);
        let sign = self.builder.ins().sshr_imm_u(dividend, 63);
        if divisor.count_ones() == 1 {
            let bias = self.builder.ins().ushr_imm_u(sign, 64 - bits);
            let biased = self.builder.ins().iadd(dividend, bias);
            return self.builder.ins().sshr_imm_u(biased, bits);
        }
        let multiplier = self.word(((1u128 << (63 + bits)) / divisor as u128 + 1) as i64);
        let high = self.builder.ins().smulhi(dividend, multiplier);
        let sum = self.builder.ins().iadd(high, dividend);
        let floor = self.builder.ins().sshr_imm_u(sum, bits - 1);
        self.builder.ins().isub(floor, sign)
    }

    pub fn remainder(&mut self, dividend: Value, divisor: i64) -> Value {
        let quotient = self.quotient(dividend, divisor);
        let whole = self.product(quotient, divisor);
        self.builder.ins().isub(dividend, whole)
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
