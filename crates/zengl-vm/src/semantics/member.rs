//! Paths into raw memory, such as `p[i]` and `t->list[i].x`.

use zengl_bytecode::{Member, MemberKind, Scalar, ScalarType};

use super::number;
use super::path::Selector;
use crate::module::CodePointer;
use crate::value::reference::Place;
use crate::{Pointer, Result, Value, Vm, fault};

/// A number of bytes: an integer, or a float that is truncated.
pub(crate) fn byte_distance(value: Value) -> Result<i128> {
    let value = value.read()?;
    value.as_int().or(value.as_float().and_then(number::truncate_exactly)).map(i128::from).ok_or_else(|| {
        match value.as_float() {
            Some(_) => fault!("{value:?} is no distance in memory"),
            None => fault!("a distance in memory must be a number, and this is {}", value.describe()),
        }
    })
}

pub(super) fn byte_index(by: Selector, index: Value) -> Result<i128> {
    if by == Selector::Next {
        return Err(fault!("a pointer has no next slot; `[]` needs an index here"));
    }
    byte_distance(index)
}

/// The distance to item `index` in a row of items of `size` bytes. A `length` of 0 allows any index.
pub(crate) fn stride(index: Value, size: i64, length: i64) -> Result<Value> {
    let index = byte_distance(index)?;
    if length != 0 && !(0..length.into()).contains(&index) {
        return Err(fault!("out of bounds: the index is {index}, in an array of length {length}"));
    }
    narrow_distance(index * i128::from(size))
}

/// The sum of two results of [`stride`].
pub(crate) fn add_strides(first: Value, second: Value) -> Result<Value> {
    narrow_distance(i128::from(first.bits as i64) + i128::from(second.bits as i64))
}

fn narrow_distance(distance: i128) -> Result<Value> {
    distance.try_into().map(Value::int).map_err(|_| fault!("out of bounds: the offset is {distance}"))
}

pub(super) fn pointer_of(head: Value) -> Result<Pointer> {
    let head = head.read()?;
    head.as_pointer()
        .ok_or_else(|| fault!("a struct variable must hold a pointer, and this holds {}", head.describe()))
}

fn member_distance(strides: Value, member: &Member) -> i128 {
    i128::from(strides.bits as i64) + i128::from(member.offset)
}

const ADDRESS: Scalar = Scalar { of: ScalarType::I64, big_endian: false };

/// The verifier lets only scalars and addresses be written.
fn scalar_of(member: &Member) -> Scalar {
    match member.kind {
        MemberKind::Scalar(scalar) => scalar,
        MemberKind::Address => ADDRESS,
        MemberKind::Struct | MemberKind::Array(_) => Scalar::BYTE,
    }
}

/// `head->member`, after moving `head` by `strides`.
pub(crate) fn get_member(vm: &mut Vm, head: Value, strides: Value, member: &Member) -> Result<Value> {
    let (pointer, distance) = (pointer_of(head)?, member_distance(strides, member));
    match member.kind {
        MemberKind::Scalar(scalar) => pointer.load(distance, scalar),
        MemberKind::Address => vm.new_address(pointer.load(distance, ADDRESS)?.bits as usize),
        MemberKind::Struct => pointer.moved(vm, distance).map(Value::from),
        MemberKind::Array(size) => pointer.narrowed(vm, distance, size).map(Value::from),
    }
}

/// `head->member = value`; gives what the place then holds.
pub(crate) fn set_member(
    vm: &Vm,
    head: Value,
    strides: Value,
    member: &Member,
    value: Value,
) -> Result<Value> {
    let (pointer, distance) = (pointer_of(head)?, member_distance(strides, member));
    if member.kind != MemberKind::Address {
        return pointer.store(distance, scalar_of(member), value);
    }
    let value = vm.require_addresses().and(value.read())?;
    let address =
        match (value.as_pointer(), value.as_object().and_then(|it| it.value().downcast_ref::<CodePointer>()))
        {
            (Some(target), _) => target.address()?,
            (_, Some(callback)) => callback.address,
            _ if value.is_null() => 0,
            _ => {
                return Err(fault!(
                    "a pointer member holds a pointer, a callback or null, and this is {}",
                    value.describe()
                ));
            }
        };
    pointer.store(distance, ADDRESS, Value::int(address as i64)).map(|_| value)
}

/// `&head->member`.
pub(crate) fn member_address(vm: &mut Vm, head: Value, strides: Value, member: &Member) -> Result<Value> {
    if member.kind == MemberKind::Address {
        return Err(fault!(
            "`&` cannot be taken of a pointer member; add its `offsetof` to the struct's pointer"
        ));
    }
    let pointer = pointer_of(head)?.moved(vm, member_distance(strides, member))?;
    vm.new_reference(Place::Memory(pointer, scalar_of(member))).map(Value::from)
}
