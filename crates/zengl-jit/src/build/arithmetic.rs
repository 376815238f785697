//! The fast paths of arithmetic, bit operators and joining.

use zengl_bytecode::BinaryOperator::{self, *};
use zengl_vm::code::{Events, TagSet};
use zengl_vm::{Tag, semantics};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Val, VirtualKind};
use crate::ir::{Binary, Condition, V};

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
        match operator {
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => {
                let truth = self.compare(operator, operands);
                return Some(self.flag(truth));
            }
            And | Or => {
                let [left, right] = [0, 1].map(|side| self.quick_truth(operands[side], profiled[side]));
                let truth =
                    self.binary(if operator == And { Binary::And } else { Binary::Or }, left?, right?);
                return Some(self.flag(truth));
            }
            Add if likely.contains(&TagSet::STR) && (likely[0] | likely[1]).within(TagSet::TEXT) => {
                let parts = [0, 1].map(|side| self.narrow(operands[side], likely[side]));
                return Some(self.join(parts));
            }
            _ if !(likely[0] | likely[1]).within(TagSet::NUMBER) => return None,
            _ => {}
        }
        let [left, right] = [0, 1].map(|side| self.narrow(operands[side], likely[side]));
        let on_integers = match operator {
            Add => return Some(self.arithmetic(Binary::Add, Binary::FloatAdd, left, right)),
            Subtract => return Some(self.arithmetic(Binary::Sub, Binary::FloatSub, left, right)),
            Multiply => return Some(self.arithmetic(Binary::Mul, Binary::FloatMul, left, right)),
            Divide => return self.divide(left, right),
            Remainder => Binary::Rem,
            BitAnd => Binary::And,
            BitOr => Binary::Or,
            BitXor => Binary::Xor,
            ShiftLeft => Binary::ShiftLeft,
            _ => Binary::ShiftRight,
        };
        let (a, b) = (self.truncate(left), self.truncate(right));
        let result = if operator == Remainder {
            let b = self.unless_zero(b)?;
            self.divide_integers([on_integers, Binary::NaturalRem], a, b)
        } else {
            self.binary(on_integers, a, b)
        };
        Some(Val::Typed(Tag::Int, result))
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

    fn arithmetic(&mut self, on_integers: Binary, on_floats: Binary, left: Val, right: Val) -> Val {
        self.by_kind(
            [left, right],
            |this, a, b| Val::Typed(Tag::Int, this.binary(on_integers, a, b)),
            |this, x, y| Val::Typed(Tag::Float, this.binary(on_floats, x, y)),
        )
    }

    /// Works on two numbers as integers if both are, and otherwise as floats. That is taken to be the usual
    /// case, since a number that has been of both kinds is most often a float that started as `0`.
    pub(super) fn by_kind(
        &mut self,
        numbers: [Val; 2],
        on_integers: impl FnOnce(&mut Self, V, V) -> Val,
        on_floats: impl FnOnce(&mut Self, V, V) -> Val,
    ) -> Val {
        const _: () = assert!(Tag::Int as u8 | Tag::Float as u8 == Tag::Float as u8);
        let has_float = if numbers.iter().any(|&number| self.kinds(number) == TagSet::FLOAT) {
            self.truth(true)
        } else {
            let mixed =
                numbers.into_iter().filter(|&number| self.kinds(number) != TagSet::INT).collect::<Vec<_>>();
            let tags = mixed.into_iter().map(|number| self.tag_of(number)).collect::<Vec<_>>();
            match tags.into_iter().reduce(|a, b| self.binary(Binary::Or, a, b)) {
                Some(tag) => self.is_kind(tag, TagSet::FLOAT),
                None => self.truth(false),
            }
        };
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
        Some(self.arithmetic(Binary::Add, Binary::FloatAdd, number, amount))
    }
}
