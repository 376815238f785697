//! The fast paths of comparisons and of truth.

use zengl_bytecode::BinaryOperator::{self, *};
use zengl_vm::Tag;
use zengl_vm::code::TagSet;
use zengl_vm::native::Value;

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Binary, Condition, Memory, Unary, V};

impl Builder<'_> {
    pub(super) fn compare(&mut self, operator: BinaryOperator, operands: [Val; 2]) -> V {
        self.quick_comparison(operator, operands).unwrap_or_else(|| {
            let flag = self.evaluate_unspeculated(&operands, Memory::NONE, TagSet::INT);
            self.is_set_flag(flag)
        })
    }

    fn is_set_flag(&mut self, flag: Val) -> V {
        let flag = self.bits_of(flag);
        self.test_with(flag, Condition::NotEqual, 0)
    }

    fn quick_comparison(&mut self, operator: BinaryOperator, operands: [Val; 2]) -> Option<V> {
        let profiled = self.profile().operands;
        let likely = [0, 1].map(|side| self.likely(operands[side], profiled[side]));
        let both = likely[0] | likely[1];
        let is_equality = matches!(operator, Equal | NotEqual);
        let by_identity = TagSet::INT | TagSet::ARRAY | TagSet::of(Tag::Object);
        // Where no number or string can be taken for another, no guard is needed either.
        let is_exact = |this: &Self| (this.kinds(operands[0]) | this.kinds(operands[1])).within(by_identity);
        if is_equality && is_exact(self) {
            return Some(self.are_identical(operator, operands));
        }
        if !(both.within(TagSet::NUMBER) || both == TagSet::STR || (is_equality && both.within(by_identity)))
        {
            return None;
        }
        let [left, right] = [0, 1].map(|side| self.narrow(operands[side], likely[side]));
        let (condition, [left, right]) = match operator {
            Equal => (Condition::Equal, [left, right]),
            NotEqual => (Condition::NotEqual, [left, right]),
            Less => (Condition::Less, [left, right]),
            LessEqual => (Condition::LessEqual, [left, right]),
            Greater => (Condition::Less, [right, left]),
            _ => (Condition::LessEqual, [right, left]),
        };
        Some(if both == TagSet::STR {
            self.compare_strings(condition, left, right)
        } else if both.within(TagSet::NUMBER) {
            self.compare_numbers(condition, left, right)
        } else {
            self.are_identical(operator, [left, right])
        })
    }

    fn are_identical(&mut self, operator: BinaryOperator, operands: [Val; 2]) -> V {
        let kinds = operands.map(|operand| self.kinds(operand));
        let is_zero = operands.map(|operand| self.known(operand).and_then(Value::as_int) == Some(0));
        if (kinds[0] & kinds[1]).is_empty() {
            return self.truth(operator == NotEqual);
        }
        let [a, b] = operands.map(|operand| self.bits_of(operand));
        // No object is at address 0.
        if is_zero.contains(&true) || (kinds[0] | kinds[1]).single().is_some() {
            return self.test(a, if operator == Equal { Condition::Equal } else { Condition::NotEqual }, b);
        }
        let [first, second] = operands.map(|operand| self.tag_of(operand));
        let (same_kind, same_bits) =
            (self.test(first, Condition::Equal, second), self.test(a, Condition::Equal, b));
        let same = self.binary(Binary::And, same_kind, same_bits);
        if operator == Equal { same } else { self.unary(Unary::Not, same) }
    }

    pub(super) fn compare_numbers(&mut self, condition: Condition, left: Val, right: Val) -> V {
        let by = |comparison| {
            move |this: &mut Self, a, b| {
                let truth = this.binary(comparison, a, b);
                this.flag(truth)
            }
        };
        let flag =
            self.by_kind([left, right], by(Binary::Compare(condition)), by(Binary::FloatCompare(condition)));
        self.is_set_flag(flag)
    }

    pub(super) fn is_true(&mut self, value: Val) -> V {
        self.quick_truth(value, self.profile().operands[0]).unwrap_or_else(|| {
            let flag = self.evaluate_unspeculated(&[value], Memory::NONE, TagSet::INT);
            let is_set = self.is_set_flag(flag);
            // The VM has run the whole op.
            let is_negated =
                matches!(self.frame().code.ops[self.frame().op as usize], zengl_vm::code::Op::Not { .. });
            if is_negated { self.unary(Unary::Not, is_set) } else { is_set }
        })
    }

    pub(super) fn quick_truth(&mut self, value: Val, profiled: TagSet) -> Option<V> {
        let by_bits = TagSet::PLAIN - TagSet::FLOAT - TagSet::STR;
        let value = if self.kinds(value).within(by_bits) {
            value
        } else {
            self.speculate(value, profiled, TagSet::PLAIN)?
        };
        if self.kinds(value).within(by_bits - TagSet::INT) {
            return Some(self.truth(true));
        }
        let value = self.materialize(value);
        let (is_float, is_string, bits) =
            (self.has_kind(value, Tag::Float), self.has_kind(value, Tag::Str), self.bits_of(value));
        let flag = self.choose(
            is_string,
            Otherwise::Often,
            |this| {
                let string = if let Val::Typed(..) = value { bits } else { this.checked_here(bits) };
                Val::Typed(Tag::Int, this.string_length(string))
            },
            |this| {
                // Without its sign, a float is zero when its bits are.
                let unsigned = this.binary_with(Binary::ShiftLeft, bits, 1);
                Val::Typed(Tag::Int, this.select(is_float, unsigned, bits))
            },
        );
        Some(self.is_set_flag(flag))
    }
}
