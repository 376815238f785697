//! The fast paths of arithmetic, bit operators and joining.

use zengl_bytecode::BinaryOperator;
use zengl_vm::Tag;
use zengl_vm::code::{Events, TagSet};
use zengl_vm::native::helpers;
use zengl_vm::semantics::{self, Arithmetic, Integer, Operation};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Apart, Val, VirtualKind};
use crate::ir::{Binary, Condition, Memory, Unary, V};

/// The most parts that wait to be joined at once.
const MAX_TEXT_PARTS: usize = 12;

impl Builder<'_> {
    pub(super) fn operate(&mut self, operator: BinaryOperator, operands: [Val; 2]) -> Option<Val> {
        let profiled = self.profile().operands;
        let likely = [0, 1].map(|side| self.likely(operands[side], profiled[side]));
        if let [Some(left), Some(right)] = operands.map(|operand| self.known(operand))
            && (likely[0] | likely[1]).within(TagSet::NUMBER)
            && let Ok(result) = semantics::fold(operator, left, right)
        {
            return Some(self.constant(result));
        }
        let (operation, are_numbers) =
            (Operation::of(operator), (likely[0] | likely[1]).within(TagSet::NUMBER));
        if operation == Operation::ADD && !are_numbers {
            return self.add_texts(operator, operands, likely);
        }
        let are_texts = (likely[0] | likely[1]).within(TagSet::TEXT);
        let mut numbers = || {
            let narrowed = are_texts.then(|| [0, 1].map(|side| self.narrow(operands[side], likely[side])));
            narrowed.map(|texts| texts.map(|text| self.number_in(text)))
        };
        match operation {
            Operation::Arithmetic(arithmetic) => {
                numbers().map(|numbers| self.arithmetic(arithmetic, numbers))
            }
            Operation::Divide => numbers().and_then(|[left, right]| self.divide(left, right)),
            Operation::Integer(integer) => numbers().and_then(|numbers| self.on_integers(integer, numbers)),
            Operation::Comparison(comparison) => {
                let truth = self.compare(comparison, operands);
                Some(self.flag(truth))
            }
            Operation::Logic(_) => None,
        }
    }

    /// A number itself, or the one that a string is.
    pub(super) fn number_in(&mut self, text: Val) -> Val {
        let (text, has_allocated) = (self.materialize(text), self.state.has_allocated);
        let is_number = self.is_among(text, TagSet::NUMBER);
        let number = self.choose(
            is_number,
            Otherwise::Seldom,
            |this| this.assume(text, TagSet::NUMBER),
            |this| {
                let string = this.bits_of(text);
                let parsed = this.call_helper(helpers::TO_NUMBER, [string], Memory::NONE);
                this.unless_failed(parsed, TagSet::INT | TagSet::FLOAT)
            },
        );
        self.state.has_allocated = has_allocated;
        number
    }

    fn on_integers(&mut self, integer: Integer, numbers: [Val; 2]) -> Option<Val> {
        let [a, b] = numbers.map(|number| self.truncate(number));
        let result = match integer {
            Integer::Remainder => {
                let b = self.unless_zero(b)?;
                self.divide_integers([Binary::Rem, Binary::NaturalRem], a, b)
            }
            Integer::And => self.binary(Binary::And, a, b),
            Integer::Or => self.binary(Binary::Or, a, b),
            Integer::Xor => self.binary(Binary::Xor, a, b),
            Integer::ShiftLeft => self.binary(Binary::ShiftLeft, a, b),
            Integer::ShiftRight => self.binary(Binary::ShiftRight, a, b),
        };
        Some(Val::Typed(Tag::Int, result))
    }

    fn add_texts(
        &mut self,
        operator: BinaryOperator,
        operands: [Val; 2],
        likely: [TagSet; 2],
    ) -> Option<Val> {
        (likely.contains(&TagSet::STR) && (likely[0] | likely[1]).within(TagSet::TEXT)).then_some(())?;
        let [left, right] = [0, 1].map(|side| self.narrow(operands[side], likely[side]));
        if operator == BinaryOperator::Add || likely[0] == TagSet::STR {
            return Some(self.join([left, right]));
        }
        // A text that `+=` builds often starts as null.
        let (is_started, right) = (self.has_kind(left, Tag::Str), self.materialize(right));
        let extend = |this: &mut Self| {
            let left = this.assume(left, TagSet::STR);
            this.join_texts(&[left, right])
        };
        Some(self.choose(is_started, Otherwise::Seldom, extend, |this| {
            this.evaluate_unspeculated(&[left, right], TagSet::STR)
        }))
    }

    /// The text that `print` shows for a number or string.
    pub(super) fn show(&mut self, value: Val) -> Option<Val> {
        let value = self.speculate(value, self.profile().operands[0], TagSet::TEXT)?;
        Some(if self.kinds(value) == TagSet::STR {
            value
        } else {
            self.new_virtual(VirtualKind::Text, vec![value])
        })
    }
    /// The quicker `natural` operation, behind a guard, unless the op has met negative numbers.
    pub(super) fn divide_integers(&mut self, [signed, natural]: [Binary; 2], a: V, b: V) -> V {
        let profile = self.profile();
        if profile.runs == 0 || profile.deopts > 0 || profile.events.any(Events::NEGATIVE) {
            return self.binary(signed, a, b);
        }
        let is_positive = self.graph.known(b).is_some_and(|divisor| divisor as i64 > 0);
        let signs = if is_positive { a } else { self.binary(Binary::Or, a, b) };
        let are_natural = self.is_natural(signs);
        self.guard(are_natural);
        self.binary(natural, a, b)
    }

    /// A divisor. The interpreter reports a zero; if that has become the rule here, so does the VM.
    fn unless_zero(&mut self, divisor: V) -> Option<V> {
        let is_usable = self.test_with(divisor, Condition::NotEqual, 0);
        let guard = self.guard_against_error(is_usable)?;
        Some(self.checked(divisor, guard))
    }

    fn guard_against_error(&mut self, is_fine: V) -> Option<V> {
        (self.may_speculate() || self.graph.known(is_fine) == Some(1)).then(|| self.guard(is_fine))
    }

    fn arithmetic(&mut self, arithmetic: Arithmetic, numbers: [Val; 2]) -> Val {
        let (on_integers, on_floats) = match arithmetic {
            Arithmetic::Add => (Binary::Add, Binary::FloatAdd),
            Arithmetic::Subtract => (Binary::Sub, Binary::FloatSub),
            Arithmetic::Multiply => (Binary::Mul, Binary::FloatMul),
        };
        let may_be_either = numbers.iter().all(|&number| self.kinds(number).meets(TagSet::INTEGRAL))
            && numbers.iter().any(|&number| self.kinds(number).has(Tag::Float));
        if may_be_either
            && self.profile().deopts == 0
            && self.profile().result.has(Tag::Int)
            && self.profile().nearly_always_gives_integer().is_none()
        {
            return self.as_floats(on_floats, numbers);
        }
        self.by_kind(
            numbers,
            |this, a, b| Val::Typed(Tag::Int, this.binary(on_integers, a, b)),
            |this, x, y| Val::Typed(Tag::Float, this.binary(on_floats, x, y)),
        )
    }

    fn has_float(&mut self, numbers: [Val; 2]) -> V {
        let [first, second] = numbers.map(|number| self.has_kind(number, Tag::Float));
        self.either(first, second)
    }

    /// Works on the numbers as floats, and only carries their kinds along, where a branch on their kinds would be mispredicted. Where they
    /// are integers, a guard shows the float to be exact.
    fn as_floats(&mut self, on_floats: Binary, numbers: [Val; 2]) -> Val {
        let numbers = numbers.map(|number| self.int_or_float(number));
        let [x, y] = numbers.map(|number| self.float_of(number));
        let mut float = self.binary(on_floats, x, y);
        const _: () = assert!(Tag::Int as u8 | 1 == Tag::Float as u8);
        let [first, second] = numbers.map(|number| self.tag_of(number));
        let tag = self.binary(Binary::Or, first, second);
        self.guard_exact(float);
        if on_floats != Binary::FloatMul {
            self.guard_exact(if self.graph.known(y).is_some() { y } else { x });
        } else if x != y {
            // Integers have no -0. Adding 0.0 takes it away, and adding -0.0 changes nothing.
            let sign = self.binary_with(Binary::ShiftLeft, tag, 63);
            let zero = self.unary(Unary::BitsToFloat, sign);
            float = self.binary(Binary::FloatAdd, float, zero);
        }
        let (is_float, float_bits) =
            (self.is_kind(tag, TagSet::FLOAT), self.unary(Unary::FloatToBits, float));
        let integer = self.unary(Unary::FloatToInt, float);
        let bits = self.select(is_float, float_bits, integer);
        Val::Tagged { kinds: TagSet::INT | TagSet::FLOAT, tag, bits, apart: Some(Apart { integer, float }) }
    }

    /// Guards that a float is so small that it, and its sum with another such, can be an exact integer.
    pub(super) fn guard_exact(&mut self, x: V) {
        let size = match self.graph.known(x) {
            Some(bits) => self.float(f64::from_bits(bits).abs()),
            None => self.unary(Unary::Abs, x),
        };
        let limit = self.float((1u64 << 52) as f64);
        let is_small = self.binary(Binary::FloatCompare(Condition::Less), size, limit);
        self.guard(is_small);
    }

    /// Works on two numbers as integers if both are, and otherwise as floats. That is taken to be the usual
    /// case, since a number that has been of both kinds is most often a float that started as `0`.
    pub(super) fn by_kind(
        &mut self,
        numbers: [Val; 2],
        on_integers: impl FnOnce(&mut Self, V, V) -> Val,
        on_floats: impl FnOnce(&mut Self, V, V) -> Val,
    ) -> Val {
        let has_float = self.has_float(numbers);
        let as_floats = |this: &mut Self| {
            let [x, y] = numbers.map(|number| this.float_of(number));
            on_floats(this, x, y)
        };
        self.choose(has_float, Otherwise::Seldom, as_floats, |this| {
            let [a, b] = numbers.map(|number| this.integer_of(number));
            on_integers(this, a, b)
        })
    }

    fn divide(&mut self, left: Val, right: Val) -> Option<Val> {
        let quotient = self.divide_floats(left, right)?;
        if let [Val::Typed(Tag::Int, a), Val::Typed(Tag::Int, b), Val::Typed(_, float)] =
            [left, right, quotient]
        {
            self.quotients.insert(float, [a, b]);
        }
        Some(quotient)
    }

    /// The whole part of a float that is the quotient of two integers, by dividing those. Where both are from 0 to 2^52,
    /// the float cannot have been rounded up to the next integer.
    pub(super) fn whole_quotient(&mut self, float: V) -> Option<V> {
        let [a, b] = self
            .quotients
            .get(&float)
            .copied()
            .filter(|_| self.profile().runs > 0 && self.profile().deopts == 0)?;
        let (either, is_divisor) = (self.binary(Binary::Or, a, b), self.test_with(b, Condition::NotEqual, 0));
        let are_small = self.test_with(either, Condition::Below, 1 << 52);
        let is_exact = self.both(is_divisor, are_small);
        let guard = self.guard(is_exact);
        let b = self.checked(b, guard);
        Some(self.binary(Binary::NaturalDiv, a, b))
    }

    fn divide_floats(&mut self, left: Val, right: Val) -> Option<Val> {
        let [x, y] = [left, right].map(|number| self.float_of(number));
        let divisor = self.graph.known(y).map(f64::from_bits);
        // The reciprocal of a power of two is exact.
        if let Some(reciprocal) =
            divisor.filter(|y| y.to_bits() << 12 == 0).map(f64::recip).filter(|y| y.is_normal())
        {
            let factor = self.float(reciprocal);
            return Some(Val::Typed(Tag::Float, self.binary(Binary::FloatMul, x, factor)));
        }
        let is_usable = match right {
            Val::Typed(Tag::Int, n) => self.test_with(n, Condition::NotEqual, 0),
            _ => {
                let zero = self.float(0.0);
                self.binary(Binary::FloatDiffers, y, zero)
            }
        };
        self.guard_against_error(is_usable)?;
        Some(Val::Typed(Tag::Float, self.binary(Binary::FloatDiv, x, y)))
    }

    fn join(&mut self, sides: [Val; 2]) -> Val {
        let mut parts = Vec::new();
        for side in sides {
            match self.state.virtual_of(side) {
                Some(text) if parts.len() + text.parts.len() < MAX_TEXT_PARTS => parts.extend(&text.parts),
                _ => parts.push(self.materialize(side)),
            }
        }
        self.new_virtual(VirtualKind::Text, parts)
    }

    pub(super) fn bit_not(&mut self, value: Val) -> Option<Val> {
        let n = self.speculate_integer(value, self.profile().operands[0])?;
        Some(Val::Typed(Tag::Int, self.binary_with(Binary::Xor, n, -1)))
    }

    pub(super) fn step(&mut self, value: Val, amount: i64) -> Option<Val> {
        let (number, amount) =
            (self.speculate(value, self.profile().operands[0], TagSet::NUMBER)?, self.integer(amount));
        Some(self.arithmetic(Arithmetic::Add, [number, amount]))
    }
}
