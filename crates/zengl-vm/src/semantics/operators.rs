//! The operators.

use std::cmp::Ordering;

use zengl_bytecode::BinaryOperator::{self, *};

use super::path::byte_distance;
use super::{is_true, to_float, to_int, to_number};
use crate::{Result, Tag, TagSet, Value, View, Vm, fault};

/// `left operator right`.
pub fn binary(vm: &mut Vm, operator: BinaryOperator, left: Value, right: Value) -> Result<Value> {
    let (left, right) = (left.read()?, right.read()?);
    match (operator, left.view(), right.view()) {
        (Add, View::Str(_), _) | (Add, _, View::Str(_)) => vm.concat(&[left, right]).map(Value::from),
        (Add, View::Pointer(pointer), _) => pointer.moved(vm, byte_distance(right)?).map(Value::from),
        (Add, _, View::Pointer(pointer)) => pointer.moved(vm, byte_distance(left)?).map(Value::from),
        (Subtract, View::Pointer(a), View::Pointer(b)) if a.shares_allocation(b) => {
            let distance = a.offset().saturating_sub(b.offset()).try_into();
            distance.map(Value::int).map_err(|_| fault!("these pointers are too far apart"))
        }
        (Subtract, View::Pointer(_), View::Pointer(_)) => Err(different_allocations()),
        (Subtract, View::Pointer(pointer), _) => pointer.moved(vm, -byte_distance(right)?).map(Value::from),
        _ => fold(operator, left, right),
    }
}

/// The part of [`binary`] that allocates nothing: all but joining strings and moving pointers.
#[inline]
pub fn fold(operator: BinaryOperator, left: Value, right: Value) -> Result<Value> {
    let by_zero = || fault!("division by zero");
    match operator {
        Add | Subtract | Multiply | Divide => {
            let (left, right) = (to_number(left)?, to_number(right)?);
            match (left.as_int(), right.as_int()) {
                (Some(a), Some(b)) => on_integers(operator, a, b),
                _ => on_floats(operator, to_float(left)?, to_float(right)?),
            }
            .ok_or_else(by_zero)
        }
        Remainder | BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight => {
            on_integers(operator, to_int(left)?, to_int(right)?).ok_or_else(by_zero)
        }
        Equal => equals(left, right).map(Value::from),
        NotEqual => equals(left, right).map(|equal| (!equal).into()),
        Less | LessEqual | Greater | GreaterEqual => Ok(compare(left, right)?
            .map_or(Value::ZERO, |order| holds_between(operator, order, Ordering::Equal))),
        And => Ok((is_true(left)? & is_true(right)?).into()),
        Or => Ok((is_true(left)? | is_true(right)?).into()),
    }
}

/// An operator on two integers; `None` for a division by zero.
#[inline(always)]
pub(crate) fn on_integers(operator: BinaryOperator, a: i64, b: i64) -> Option<Value> {
    Some(Value::int(match operator {
        Add => a.wrapping_add(b),
        Subtract => a.wrapping_sub(b),
        Multiply => a.wrapping_mul(b),
        Divide => return on_floats(Divide, a as f64, b as f64),
        Remainder if b == 0 => return None,
        Remainder => a.wrapping_rem(b),
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        ShiftLeft => a.wrapping_shl(b as u32),
        ShiftRight => a.wrapping_shr(b as u32),
        And => (a != 0 && b != 0).into(),
        Or => (a != 0 || b != 0).into(),
        _ => return Some(holds_between(operator, a, b)),
    }))
}

/// An operator that works on floats as they are; `None` for a division by zero, and for other operators.
#[inline(always)]
pub(crate) fn on_floats(operator: BinaryOperator, x: f64, y: f64) -> Option<Value> {
    Some(Value::float(match operator {
        Add => x + y,
        Subtract => x - y,
        Multiply => x * y,
        Divide if y != 0.0 => x / y,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => {
            return Some(holds_between(operator, x, y));
        }
        _ => return None,
    }))
}

#[inline(always)]
fn holds_between<T: PartialOrd>(comparison: BinaryOperator, a: T, b: T) -> Value {
    super::Operation::of(comparison).comparison().is_some_and(|comparison| comparison.holds(a, b)).into()
}

fn equals(left: Value, right: Value) -> Result<bool> {
    let (left, right) = (left.read()?, right.read()?);
    match (left.view(), right.view()) {
        (View::Str(a), View::Str(b)) => Ok(a == b),
        (View::Pointer(a), View::Pointer(b)) => Ok(a.shares_allocation(b) && a.offset() == b.offset()),
        _ if !(TagSet::TEXT.has(left.tag) && TagSet::TEXT.has(right.tag)) => {
            Ok(left.tag == right.tag && left.bits == right.bits)
        }
        _ => Ok(compare(left, right)? == Some(Ordering::Equal)),
    }
}

/// The order that `<` and its kin test; none if either side is NaN.
pub fn compare(left: Value, right: Value) -> Result<Option<Ordering>> {
    let (left, right) = (left.read()?, right.read()?);
    match (left.view(), right.view()) {
        (View::Str(a), View::Str(b)) => Ok(Some(a.cmp(&b))),
        (View::Pointer(a), View::Pointer(b)) if a.shares_allocation(b) => {
            Ok(Some(a.offset().cmp(&b.offset())))
        }
        (View::Pointer(_), View::Pointer(_)) => Err(different_allocations()),
        _ => {
            let (left, right) = (to_number(left)?, to_number(right)?);
            match (left.as_int(), right.as_int()) {
                (Some(a), Some(b)) => Ok(Some(a.cmp(&b))),
                _ => Ok(to_float(left)?.partial_cmp(&to_float(right)?)),
            }
        }
    }
}

fn different_allocations() -> crate::Fault {
    fault!("these pointers are into different allocations")
}

/// `~value`.
pub fn bit_not(value: Value) -> Result<Value> {
    Ok(Value::int(!to_int(value)?))
}

/// What `++` or `--` makes of `value`. The kind stays: a string is stepped as a number and is text again.
pub fn step(vm: &mut Vm, value: Value, amount: i64) -> Result<Value> {
    let value = value.read()?;
    if value.tag != Tag::Str {
        return binary(vm, Add, value, Value::int(amount));
    }
    let stepped = fold(Add, value, Value::int(amount))?;
    vm.concat(&[stepped]).map(Value::from)
}
