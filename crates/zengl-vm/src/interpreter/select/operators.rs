//! The forms of arithmetic and of comparisons.

use zengl_bytecode::BinaryOperator::{self, *};

use super::Form;
use crate::code::Operand::{self, Const, Reg};
use crate::code::{Events, TypeProfile};
use crate::semantics::number;
use crate::{Str, Tag, TagSet, Value};

/// The form for an operator on numbers, with its operands as that form wants them.
pub(super) fn arithmetic(
    operator: BinaryOperator,
    left: Operand,
    right: Operand,
) -> Option<(Form, Operand, Operand)> {
    // These forms take only numbers, for which the two are the same.
    let operator = if operator == AddAssign { Add } else { operator };
    let form = match (left, right) {
        (Reg(_), Reg(_)) => match operator {
            Add => Form::Add,
            Subtract => Form::Subtract,
            Multiply => Form::Multiply,
            Divide => Form::Divide,
            Remainder => Form::Remainder,
            BitAnd => Form::And,
            BitOr => Form::Or,
            BitXor => Form::Xor,
            ShiftLeft => Form::ShiftLeft,
            ShiftRight => Form::ShiftRight,
            _ => return None,
        },
        (Reg(_), Const(value)) => match (operator, value.as_int(), value.as_float()) {
            // `x - 0` and `x + 0` differ when `x` is -0.0, and the least integer has no negation.
            (Subtract, Some(n), _) if n != 0 => {
                return arithmetic(Add, left, Const(Value::int(n.checked_neg()?)));
            }
            (Subtract, _, Some(x)) => return arithmetic(Add, left, Const(Value::float(-x))),
            (Add, Some(_), _) => Form::AddInt,
            (Add, _, Some(_)) => Form::AddFloat,
            (Multiply, Some(_), _) => Form::MultiplyInt,
            (Multiply, _, Some(_)) => Form::MultiplyFloat,
            (Divide, ..) => Form::DivideByConst,
            (Remainder, Some(_), _) => Form::RemainderInt,
            (BitAnd, Some(_), _) => Form::AndInt,
            (BitOr, Some(_), _) => Form::OrInt,
            (BitXor, Some(_), _) => Form::XorInt,
            (ShiftLeft, Some(_), _) => Form::ShiftLeftInt,
            (ShiftRight, Some(_), _) => Form::ShiftRightInt,
            _ => return None,
        },
        (Const(value), Reg(_)) => match operator {
            Add | Multiply | BitAnd | BitOr | BitXor => return arithmetic(operator, right, left),
            Subtract => Form::SubtractFrom,
            Divide => Form::DivideConst,
            ShiftLeft if value.tag == Tag::Int => Form::ShiftIntLeft,
            _ => return None,
        },
        (Const(_), Const(_)) => return None,
    };
    Some((form, left, right))
}

/// The form for a branch on comparing numbers, with its operands as that form wants them.
pub(super) fn comparison(
    operator: BinaryOperator,
    left: Operand,
    right: Operand,
    when: bool,
    are_integers: bool,
) -> Option<(Form, Operand, Operand)> {
    let mirrored = match operator {
        Less => Greater,
        LessEqual => GreaterEqual,
        Greater => Less,
        GreaterEqual => LessEqual,
        other => other,
    };
    let forms = match (operator, left, right) {
        (_, Const(_), Const(_)) => return None,
        (NotEqual, ..) => return comparison(Equal, left, right, !when, are_integers),
        (_, Const(_), _) | (Greater | GreaterEqual, _, Reg(_)) => {
            return comparison(mirrored, right, left, when, are_integers);
        }
        (Less, _, Reg(_)) => [Form::UnlessLess, Form::IfLess],
        (LessEqual, _, Reg(_)) => [Form::UnlessAtMost, Form::IfAtMost],
        (_, _, Reg(_)) => [Form::UnlessEqual, Form::IfEqual],
        (_, _, Const(value)) => match (operator, value.as_int().map_or(value.tag, |_| Tag::Int)) {
            (Less, Tag::Int) if are_integers => [Form::UnlessLessInt, Form::IfLessInt],
            (LessEqual, Tag::Int) if are_integers => [Form::UnlessAtMostInt, Form::IfAtMostInt],
            (Equal, Tag::Int) => [Form::UnlessEqualInt, Form::IfEqualInt],
            // These forms take only integers, among which not being less is being at least as great.
            (GreaterEqual, Tag::Int) if are_integers => [Form::IfLessInt, Form::UnlessLessInt],
            (Greater, Tag::Int) if are_integers => [Form::IfAtMostInt, Form::UnlessAtMostInt],
            (Less, _) => [Form::UnlessLessConst, Form::IfLessConst],
            (Greater, _) => [Form::UnlessGreaterConst, Form::IfGreaterConst],
            (GreaterEqual, _) => [Form::UnlessAtLeastConst, Form::IfAtLeastConst],
            (LessEqual, _) => [Form::UnlessAtMostConst, Form::IfAtMostConst],
            _ => return None,
        },
    };
    Some((forms[usize::from(when)], left, right))
}

/// The form for a branch on comparing other values, and the operator and `when` as the general form wants them.
pub(super) fn any_comparison(
    operator: BinaryOperator,
    left: Operand,
    right: Operand,
    when: bool,
    profile: TypeProfile,
) -> Option<(Form, u32)> {
    let (is_equality, if_equal) = (matches!(operator, Equal | NotEqual), when == (operator == Equal));
    let kinds = profile.operands[0] | profile.operands[1];
    let is_word = |text: Str| text.packed().is_some() && number::parse(text.bytes()).is_none();
    let form = match (left, right) {
        (Const(_), _) => return None,
        (_, Const(value)) if is_equality && value.as_str().is_some_and(is_word) => {
            if if_equal {
                Form::IfText
            } else {
                Form::UnlessText
            }
        }
        (_, Const(_)) => Form::CompareToConst,
        _ if is_equality
            && !profile.events.any(Events::LONG_STRING)
            && (kinds == TagSet::STR
                || (kinds - TagSet::NULL).single().is_some_and(|kind| TagSet::IDENTITIES.has(kind))) =>
        {
            if if_equal {
                Form::IfSame
            } else {
                Form::UnlessSame
            }
        }
        _ => Form::CompareValues,
    };
    Some((form, (operator as u32) << 8 | u32::from(when) << 16))
}
