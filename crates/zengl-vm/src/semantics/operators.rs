//! The operators.

use std::cmp::Ordering;

use zengl_bytecode::BinaryOperator;

use super::convert::quoted;
use super::member::byte_distance;
use super::{
    Arithmetic, Comparison, Integer, Operation, as_number, is_true, number, to_float, to_int, to_number,
};
use crate::{Fault, Result, Str, Tag, TagSet, Value, View, Vm, fault};

/// `left operator right`.
pub fn binary(vm: &mut Vm, operator: BinaryOperator, left: Value, right: Value) -> Result<Value> {
    const SUBTRACT: Operation = Operation::Arithmetic(Arithmetic::Subtract);
    let (left, right) = (left.read()?, right.read()?);
    match (Operation::of(operator), left.view(), right.view()) {
        (_, _, View::Str(text)) if operator == BinaryOperator::AddAssign && TagSet::NUMBER.has(left.tag) => {
            start_text(left, text)
        }
        (Operation::ADD, View::Str(_), _) | (Operation::ADD, _, View::Str(_)) => {
            vm.concat(&[left, right]).map(Value::from)
        }
        (Operation::ADD, View::Pointer(pointer), _) => {
            pointer.moved(vm, byte_distance(right)?).map(Value::from)
        }
        (Operation::ADD, _, View::Pointer(pointer)) => {
            pointer.moved(vm, byte_distance(left)?).map(Value::from)
        }
        (SUBTRACT, View::Pointer(a), View::Pointer(b)) => {
            let distance = a.distance_from(b).ok_or_else(different_allocations)?.try_into();
            distance.map(Value::int).map_err(|_| fault!("these pointers are too far apart"))
        }

        (SUBTRACT, View::Pointer(pointer), _) => pointer.moved(vm, -byte_distance(right)?).map(Value::from),
        _ => fold(operator, left, right),
    }
}

/// `place += text`, where the place holds no string.
fn start_text(held: Value, text: Str) -> Result<Value> {
    if held.is_null() && (text.is_empty() || number::parse(text.bytes()).is_none()) {
        return Ok(text.into());
    }
    Err(fault!(
        "`+=` would join the string {} to {}; for a sum, convert it with `bltFloat` or `bltInt`, and for a text, start from ''",
        quoted(text),
        held.describe()
    ))
}

/// The part of [`binary`] that allocates nothing: all but joining strings and moving pointers.
#[inline]
pub fn fold(operator: BinaryOperator, left: Value, right: Value) -> Result<Value> {
    let (operation, by_zero) = (Operation::of(operator), || fault!("division by zero"));
    match operation {
        Operation::Arithmetic(_) | Operation::Divide => {
            let (left, right) = (to_number(left)?, to_number(right)?);
            match (left.as_int(), right.as_int()) {
                (Some(a), Some(b)) => on_integers(operation, a, b),
                _ => on_floats(operation, to_float(left)?, to_float(right)?),
            }
            .ok_or_else(by_zero)
        }
        Operation::Integer(_) => on_integers(operation, to_int(left)?, to_int(right)?).ok_or_else(by_zero),
        Operation::Comparison(comparison) => holds(comparison, left, right).map(Value::from),
        Operation::Logic(decisive) => {
            if is_true(left)? == decisive {
                left.read()
            } else {
                right.read()
            }
        }
    }
}

#[inline]
pub(crate) fn holds(comparison: Comparison, left: Value, right: Value) -> Result<bool> {
    if comparison.is_equality() {
        return Ok(equals(left.read()?, right.read()?) == (comparison == Comparison::Equal));
    }
    Ok(compare(left, right)?.is_some_and(|order| comparison.holds(order, Ordering::Equal)))
}

/// An operator on two integers; `None` for a division by zero, and for logic.
#[inline(always)]
pub(crate) fn on_integers(operation: Operation, a: i64, b: i64) -> Option<Value> {
    Some(Value::int(match operation {
        Operation::Arithmetic(Arithmetic::Add) => a.wrapping_add(b),
        Operation::Arithmetic(Arithmetic::Subtract) => a.wrapping_sub(b),
        Operation::Arithmetic(Arithmetic::Multiply) => a.wrapping_mul(b),
        Operation::Divide => return on_floats(operation, a as f64, b as f64),
        Operation::Integer(Integer::Remainder) => (b != 0).then(|| a.wrapping_rem(b))?,
        Operation::Integer(Integer::And) => a & b,
        Operation::Integer(Integer::Or) => a | b,
        Operation::Integer(Integer::Xor) => a ^ b,
        Operation::Integer(Integer::ShiftLeft) => a.wrapping_shl(b as u32),
        Operation::Integer(Integer::ShiftRight) => a.wrapping_shr(b as u32),
        Operation::Comparison(comparison) => return Some(comparison.holds(a, b).into()),
        Operation::Logic(_) => return None,
    }))
}

/// An operator that works on floats as they are; `None` for a division by zero, and for other operators.
#[inline(always)]
pub(crate) fn on_floats(operation: Operation, x: f64, y: f64) -> Option<Value> {
    Some(Value::float(match operation {
        Operation::Arithmetic(Arithmetic::Add) => x + y,
        Operation::Arithmetic(Arithmetic::Subtract) => x - y,
        Operation::Arithmetic(Arithmetic::Multiply) => x * y,
        Operation::Divide => (y != 0.0).then(|| x / y)?,
        Operation::Comparison(comparison) => return Some(comparison.holds(x, y).into()),
        Operation::Integer(_) | Operation::Logic(_) => return None,
    }))
}

/// `==` on two plain values.
#[inline]
pub fn equals(left: Value, right: Value) -> bool {
    match (left.view(), right.view()) {
        (View::Str(a), View::Str(b)) => a == b,
        (View::Pointer(a), View::Pointer(b)) => a.distance_from(b) == Some(0),
        (View::Null, View::Str(text)) | (View::Str(text), View::Null) => text.is_empty(),
        _ if TagSet::IDENTITIES.has(left.tag) => left.tag == right.tag && left.bits == right.bits,
        _ => as_number(left)
            .zip(as_number(right))
            .is_some_and(|(a, b)| compare_numbers(a, b) == Some(Ordering::Equal)),
    }
}

/// The order that `<` and its kin test; none if either side is NaN.
pub fn compare(left: Value, right: Value) -> Result<Option<Ordering>> {
    let (left, right) = (left.read()?, right.read()?);
    match (left.view(), right.view()) {
        (View::Str(a), View::Str(b)) => Ok(Some(a.cmp(&b))),
        (View::Pointer(a), View::Pointer(b)) => {
            Ok(Some(a.distance_from(b).ok_or_else(different_allocations)?.cmp(&0)))
        }
        _ => Ok(compare_numbers(to_number(left)?, to_number(right)?)),
    }
}

#[inline(always)]
fn compare_numbers(left: Value, right: Value) -> Option<Ordering> {
    let float = |number: Value| number.as_float().unwrap_or(number.bits as i64 as f64);
    match (left.as_int(), right.as_int()) {
        (Some(a), Some(b)) => Some(a.cmp(&b)),
        _ => float(left).partial_cmp(&float(right)),
    }
}

fn different_allocations() -> Fault {
    fault!("these pointers are into different allocations")
}

/// `~value`.
pub fn bit_not(value: Value) -> Result<Value> {
    Ok(Value::int(!to_int(value)?))
}

/// What `++` or `--` makes of `value`. A string is stepped as a number, and is text again.
pub fn step(vm: &mut Vm, value: Value, amount: i64) -> Result<Value> {
    let value = value.read()?;
    if value.tag != Tag::Str {
        return binary(vm, BinaryOperator::Add, value, Value::int(amount));
    }
    let stepped = fold(BinaryOperator::Add, value, Value::int(amount))?;
    vm.concat(&[stepped]).map(Value::from)
}

/// The integer by which a numeric `switch` chooses; none for a string that is not a number.
pub(crate) fn case_number(subject: Value) -> Result<Option<i64>> {
    let subject = subject.read()?;
    if subject.tag == Tag::Str {
        Ok(as_number(subject).map(super::truncate))
    } else {
        to_int(subject).map(Some)
    }
}
