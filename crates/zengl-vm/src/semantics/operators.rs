//! The operators.

use std::cmp::Ordering;

use zengl_bytecode::BinaryOperator::{self, *};

use super::path::byte_distance;
use super::{is_true, to_float, to_int, to_number};
use crate::{Result, Tag, Value, View, Vm, fault};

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
    let integers = |apply: fn(i64, i64) -> i64| Ok(Value::int(apply(to_int(left)?, to_int(right)?)));
    match operator {
        Add => arithmetic(left, right, i64::wrapping_add, |x, y| x + y),
        Subtract => arithmetic(left, right, i64::wrapping_sub, |x, y| x - y),
        Multiply => arithmetic(left, right, i64::wrapping_mul, |x, y| x * y),
        Divide => match (to_float(left)?, to_float(right)?) {
            (_, 0.0) => Err(fault!("division by zero")),
            (x, y) => Ok(Value::float(x / y)),
        },
        Remainder => match (to_int(left)?, to_int(right)?) {
            (_, 0) => Err(fault!("remainder of a division by zero")),
            (a, b) => Ok(Value::int(a.wrapping_rem(b))),
        },
        BitAnd => integers(|a, b| a & b),
        BitOr => integers(|a, b| a | b),
        BitXor => integers(|a, b| a ^ b),
        ShiftLeft => integers(|a, b| a.wrapping_shl(b as u32)),
        ShiftRight => integers(|a, b| a.wrapping_shr(b as u32)),
        Equal => equals(left, right).map(Value::from),
        NotEqual => equals(left, right).map(|equal| (!equal).into()),
        Less => Ok(compare(left, right)?.is_some_and(Ordering::is_lt).into()),
        LessEqual => Ok(compare(left, right)?.is_some_and(Ordering::is_le).into()),
        Greater => Ok(compare(left, right)?.is_some_and(Ordering::is_gt).into()),
        GreaterEqual => Ok(compare(left, right)?.is_some_and(Ordering::is_ge).into()),
        And => Ok((is_true(left)? & is_true(right)?).into()),
        Or => Ok((is_true(left)? | is_true(right)?).into()),
    }
}

#[inline(always)]
fn arithmetic(
    left: Value,
    right: Value,
    on_integers: fn(i64, i64) -> i64,
    on_floats: fn(f64, f64) -> f64,
) -> Result<Value> {
    let (left, right) = (to_number(left)?, to_number(right)?);
    Ok(match (left.as_int(), right.as_int()) {
        (Some(a), Some(b)) => Value::int(on_integers(a, b)),
        _ => Value::float(on_floats(to_float(left)?, to_float(right)?)),
    })
}

fn equals(left: Value, right: Value) -> Result<bool> {
    let (left, right) = (left.read()?, right.read()?);
    match (left.view(), right.view()) {
        (View::Str(a), View::Str(b)) => Ok(a == b),
        (View::Pointer(a), View::Pointer(b)) => Ok(a.shares_allocation(b) && a.offset() == b.offset()),
        _ if left.tag.max(right.tag) >= Tag::Array => Ok(left.tag == right.tag && left.bits == right.bits),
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
