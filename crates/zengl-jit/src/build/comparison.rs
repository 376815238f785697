//! The fast paths of comparisons and of truth.

use zengl_vm::Tag;
use zengl_vm::code::{Op, TagSet};
use zengl_vm::native::helpers;
use zengl_vm::semantics::{Comparison, number};

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Binary, Condition, Inst, Memory, Unary, V};

/// Two of these are equal only if their bits are.
const BY_BITS: TagSet = TagSet::INTEGRAL.or(TagSet::IDENTITIES);

impl Builder<'_> {
    pub(super) fn compare(&mut self, comparison: Comparison, operands: [Val; 2]) -> V {
        let (condition, order) = match comparison {
            Comparison::Equal => return self.are_equal(operands),
            Comparison::NotEqual => {
                let are_equal = self.are_equal(operands);
                return self.negate(are_equal);
            }
            Comparison::Less => (Condition::Less, [0, 1]),
            Comparison::LessEqual => (Condition::LessEqual, [0, 1]),
            Comparison::Greater => (Condition::Less, [1, 0]),
            Comparison::GreaterEqual => (Condition::LessEqual, [1, 0]),
        };
        let mut operands = self.narrow_operands(operands);
        let kinds = operands.map(|operand| self.kinds(operand));
        // Beside a number, a string must be one.
        if (kinds[0] | kinds[1]).within(TagSet::TEXT)
            && kinds.iter().any(|kinds| kinds.within(TagSet::NUMBER))
        {
            operands = operands.map(|operand| self.number_in(operand));
        }
        self.compare_by_kind(condition, order.map(|side| operands[side]), |this| {
            let flag = this.evaluate_unspeculated(&operands, TagSet::BOOL);
            this.is_set_flag(flag)
        })
    }

    fn narrow_operands(&mut self, operands: [Val; 2]) -> [Val; 2] {
        let profiled = self.profile().operands;
        [0, 1].map(|side| {
            let narrowed = self.narrow(operands[side], self.likely(operands[side], profiled[side]));
            self.materialize(narrowed)
        })
    }

    /// Two numbers and two strings each have code of their own, behind a test if the operands may be anything else.
    fn compare_by_kind(
        &mut self,
        condition: Condition,
        operands: [Val; 2],
        otherwise: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let [are_numbers, are_strings] = [TagSet::NUMBER, TagSet::STR].map(|kinds| {
            let [first, second] = operands.map(|operand| self.is_among(operand, kinds));
            self.both(first, second)
        });
        let numbers = |this: &mut Self| {
            let [a, b] = operands.map(|operand| this.assume(operand, TagSet::NUMBER));
            this.compare_numbers(condition, a, b)
        };
        let strings = |this: &mut Self| {
            let [a, b] = operands.map(|operand| this.assume(operand, TagSet::STR));
            this.compare_strings(condition, a, b)
        };
        self.choose_truth(are_numbers, numbers, |this| this.choose_truth(are_strings, strings, otherwise))
    }

    fn choose_truth(
        &mut self,
        condition: V,
        then: impl FnOnce(&mut Self) -> V,
        otherwise: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let then = |this: &mut Self| {
            let truth = then(this);
            this.flag(truth)
        };
        let flag = self.choose(condition, Otherwise::Often, then, |this| {
            let truth = otherwise(this);
            this.flag(truth)
        });
        self.is_set_flag(flag)
    }

    pub(super) fn negate(&mut self, truth: V) -> V {
        match self.graph[truth] {
            Inst::Binary(Binary::Compare(Condition::Equal), a, b) => self.test(a, Condition::NotEqual, b),
            _ => self.unary(Unary::Not, truth),
        }
    }

    fn is_set_flag(&mut self, flag: Val) -> V {
        let flag = self.bits_of(flag);
        self.test_with(flag, Condition::NotEqual, 0)
    }

    fn are_equal(&mut self, operands: [Val; 2]) -> V {
        let all = |this: &Self, [a, b]: [Val; 2]| this.kinds(a) | this.kinds(b);
        if all(self, operands).within(BY_BITS) {
            return self.are_identical(operands);
        }
        let operands = self.narrow_operands(operands);
        if all(self, operands).within(BY_BITS) {
            return self.are_identical(operands);
        }
        let is_word = |operand| {
            self.known(operand)
                .and_then(|known| known.as_str())
                .is_some_and(|text| number::parse(text.bytes()).is_none())
        };
        let (has_word, are_plain) =
            (operands.into_iter().any(is_word), all(self, operands).within(TagSet::PLAIN));
        self.compare_by_kind(Condition::Equal, operands, |this| {
            if !are_plain {
                let flag = this.evaluate_unspeculated(&operands, TagSet::BOOL);
                let holds = this.is_set_flag(flag);
                return if this.is_op_negated() { this.negate(holds) } else { holds };
            }
            // A string that is not a number equals only strings.
            if has_word {
                return this.truth(false);
            }
            let [[a, b], [c, d]] = operands.map(|operand| [this.tag_of(operand), this.bits_of(operand)]);
            let flag = this.compute_with(helpers::EQUALS, [a, b, c, d], Memory::NONE);
            this.test_with(flag, Condition::NotEqual, 0)
        })
    }

    /// Whether the op is `!` or `!=`, which the VM has then run as a whole.
    fn is_op_negated(&self) -> bool {
        use zengl_bytecode::BinaryOperator::NotEqual;
        matches!(
            self.op(),
            Op::Not { .. }
                | Op::Binary { operator: NotEqual, .. }
                | Op::JumpIfCompare { operator: NotEqual, .. }
        )
    }

    fn are_identical(&mut self, operands: [Val; 2]) -> V {
        let [first, second] = operands.map(|operand| self.kinds(operand));
        let may_be_numbers = first.meets(TagSet::INTEGRAL) && second.meets(TagSet::INTEGRAL);
        if !first.meets(second) && !may_be_numbers {
            return self.truth(false);
        }
        // No object is at such a low address.
        let is_small =
            operands.map(|operand| self.known(operand).is_some_and(|known| known.bits() < 1 << 12));
        let [a, b] = operands.map(|operand| self.bits_of(operand));
        let same_bits = self.test(a, Condition::Equal, b);
        if is_small.contains(&true)
            || !(first | second).has(Tag::Int)
            || (first | second).within(TagSet::INTEGRAL)
        {
            return same_bits;
        }
        let [first, second] = operands.map(|operand| {
            let is_number = self.is_among(operand, TagSet::INTEGRAL);
            self.unary(Unary::BoolToInt, is_number)
        });
        let are_alike = self.test(first, Condition::Equal, second);
        self.both(same_bits, are_alike)
    }

    pub(super) fn compare_numbers(&mut self, condition: Condition, left: Val, right: Val) -> V {
        let (profile, kinds) = (self.profile(), [left, right].map(|number| self.kinds(number)));
        let may_be_either =
            kinds.iter().all(|kinds| kinds.meets(TagSet::INTEGRAL)) && (kinds[0] | kinds[1]).has(Tag::Float);
        if may_be_either && profile.runs > 0 && profile.deopts == 0 {
            // Integers compare as their floats do if one of them is exact, and that takes no branch on the kinds.
            let [x, y] = [left, right].map(|number| self.float_of(number));
            self.guard_exact(if self.graph.known(y).is_some() { y } else { x });
            return self.binary(Binary::FloatCompare(condition), x, y);
        }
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
            let flag = self.evaluate_unspeculated(&[value], TagSet::BOOL);
            let is_set = self.is_set_flag(flag);
            if self.is_op_negated() { self.negate(is_set) } else { is_set }
        })
    }

    fn quick_truth(&mut self, value: Val, profiled: TagSet) -> Option<V> {
        let by_bits = BY_BITS | TagSet::POINTER;
        let value = if self.kinds(value).within(by_bits) {
            value
        } else {
            self.speculate(value, profiled, TagSet::PLAIN)?
        };
        if self.kinds(value).within(by_bits - TagSet::INTEGRAL) {
            return Some(self.truth(true));
        }
        let value = self.materialize(value);
        let (is_float, is_string, bits) =
            (self.has_kind(value, Tag::Float), self.has_kind(value, Tag::Str), self.bits_of(value));
        let flag = self.choose(
            is_string,
            Otherwise::Often,
            |this| {
                let string = this.handle_of(value);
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
