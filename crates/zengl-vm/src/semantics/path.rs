//! The steps of a path such as `a[i].next['key']` or `t->list[i].x`.
//!
//! Reading changes nothing. Writing first makes each place on the way hold a *container*: an array,
//! unless it holds a pointer already. An index of `None` is `[]`.

use zengl_bytecode::{Member, MemberKind, Scalar};

use super::number;
use crate::value::reference::Place;
use crate::{Array, Pointer, Result, Str, Tag, Value, View, Vm, fault};

/// Room for a few fields or keys, when nothing tells how many are coming.
pub(crate) const DEFAULT_CAPACITY: usize = 3;

const MAX_ESTIMATED_ROW: usize = 4096;

enum Index {
    Slot(usize),
    Key(Str),
}

#[inline]
fn classify(index: Value) -> Result<Index> {
    let index = index.read()?;
    let number = match index.view() {
        View::Str(key) => return Ok(Index::Key(key)),
        View::Int(n) => n,
        View::Float(x) => x as i64,
        _ => return Err(fault!("{} cannot be used as an index", index.describe())),
    };
    usize::try_from(number).map(Index::Slot).map_err(|_| fault!("the index {number} is negative"))
}

/// `container[index]`.
#[inline]
pub(crate) fn get(container: Value, index: Option<Value>) -> Result<Value> {
    let container = container.read()?;
    if let Some(pointer) = container.as_pointer() {
        return pointer.load(byte_index(index)?, Scalar::BYTE);
    }
    match (container.view(), index.map(classify).transpose()?) {
        (View::Array(array), Some(Index::Slot(slot))) => array.get(slot),
        (View::Array(array), Some(Index::Key(key))) => {
            array.find(key).map_or(Ok(Value::ZERO), |at| array.get(at))
        }
        (View::Str(text), _) if !text.is_empty() => {
            Err(fault!("a string has no elements; strSub and strByte of module string read its parts"))
        }
        (View::Object(_), _) => Err(fault!("a host object has no elements")),
        _ => Ok(Value::ZERO),
    }
}

#[inline(always)]
pub(crate) fn is_container(value: Value) -> bool {
    matches!(value.tag, Tag::Array | Tag::Pointer)
}

/// The container in a slot, which gets a new array if it has none.
pub(crate) fn container_in(vm: &mut Vm, array: Array, slot: usize, capacity: usize) -> Result<Value> {
    let held = array.get(slot)?;
    if is_container(held) {
        return Ok(held);
    }
    // After two rows of one length, the next is likely to be as long.
    let [last, before] = [1, 2].map(|back| array.raw(slot.wrapping_sub(back)).as_array().map(Array::len));
    let row = last.filter(|&len| last == before && len <= MAX_ESTIMATED_ROW).unwrap_or(0);
    let new = vm.new_array(capacity.max(row))?;
    array.set_and_get(vm, slot, new.into())
}

/// The container at `container[index]`.
pub(crate) fn descend(vm: &mut Vm, container: Value, index: Option<Value>, capacity: usize) -> Result<Value> {
    let array = container.as_array().ok_or_else(byte_is_no_array)?;
    let slot = slot_for(vm, array, index)?;
    container_in(vm, array, slot, capacity)
}

pub(crate) fn byte_is_no_array() -> crate::Fault {
    fault!("a number in raw memory cannot be indexed")
}

/// `container[index] = value`; gives what the place then holds.
#[inline]
pub(crate) fn set(vm: &mut Vm, container: Value, index: Option<Value>, value: Value) -> Result<Value> {
    set_by(vm, container, index, false, value)
}

/// As [`set`]. A key that `is_literal` may start a shared shape even when computed keys have had their share.
#[inline]
pub(crate) fn set_by(
    vm: &mut Vm,
    container: Value,
    index: Option<Value>,
    is_literal: bool,
    value: Value,
) -> Result<Value> {
    let Some(array) = container.as_array() else {
        return pointer_of(container)?.store(byte_index(index)?, Scalar::BYTE, value);
    };
    let slot = match index.map(classify).transpose()? {
        None => array.next_slot(vm),
        Some(Index::Slot(slot)) => slot,
        Some(Index::Key(key)) => match array.find(key) {
            Some(slot) => slot,
            None => return array.add_key(vm, key, is_literal, Some(value)).map(|_| value),
        },
    };
    array.set_and_get(vm, slot, value)
}

/// `&container[index]`.
pub(crate) fn address(vm: &mut Vm, container: Value, index: Option<Value>) -> Result<Value> {
    let place = match container.as_array() {
        Some(array) => {
            let slot = slot_for(vm, array, index)?;
            array.reach(vm, slot)?;
            Place::Slot(array, slot)
        }
        None => Place::Memory(pointer_of(container)?.moved(vm, byte_index(index)?)?, Scalar::BYTE),
    };
    vm.new_reference(place).map(Value::from)
}

fn slot_for(vm: &mut Vm, array: Array, index: Option<Value>) -> Result<usize> {
    match index.map(classify).transpose()? {
        None => Ok(array.next_slot(vm)),
        Some(Index::Slot(slot)) => Ok(slot),
        Some(Index::Key(key)) => array.slot_for(vm, key),
    }
}

/// What `for ... in` walks: an array, or nothing.
pub(crate) fn iterated(subject: Value) -> Result<Value> {
    let subject = subject.read()?;
    match subject.view() {
        View::Array(_) => Ok(subject),
        View::Int(_) | View::Float(_) => Ok(Value::ZERO),
        View::Str(text) if text.is_empty() => Ok(Value::ZERO),
        _ => Err(fault!("`for ... in` needs an array, and this is {}", subject.describe())),
    }
}

/// A number of bytes: an integer, or a float that is truncated.
pub(crate) fn byte_distance(value: Value) -> Result<i128> {
    let value = value.read()?;
    match value.view() {
        View::Int(n) => Some(n),
        View::Float(x) => number::truncate_exactly(x),
        _ => None,
    }
    .map(i128::from)
    .ok_or_else(|| match value.as_float() {
        Some(_) => fault!("{value:?} is no distance in memory"),
        None => fault!("a distance in memory must be a number, and this is {}", value.describe()),
    })
}

fn byte_index(index: Option<Value>) -> Result<i128> {
    byte_distance(index.ok_or_else(|| fault!("a pointer has no next slot; `[]` needs an index here"))?)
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

fn pointer_of(head: Value) -> Result<Pointer> {
    let head = head.read()?;
    head.as_pointer()
        .ok_or_else(|| fault!("a struct variable must hold a pointer, and this holds {}", head.describe()))
}

fn member_distance(strides: Value, member: &Member) -> i128 {
    i128::from(strides.bits as i64) + i128::from(member.offset)
}

/// The verifier lets only scalar members be written.
fn scalar_of(member: &Member) -> Scalar {
    match member.kind {
        MemberKind::Scalar(scalar) => scalar,
        MemberKind::Struct | MemberKind::Array(_) => Scalar::BYTE,
    }
}

/// `head->member`, after moving `head` by `strides`.
pub(crate) fn get_member(vm: &mut Vm, head: Value, strides: Value, member: &Member) -> Result<Value> {
    let (pointer, distance) = (pointer_of(head)?, member_distance(strides, member));
    match member.kind {
        MemberKind::Scalar(scalar) => pointer.load(distance, scalar),
        MemberKind::Struct => pointer.moved(vm, distance).map(Value::from),
        MemberKind::Array(size) => pointer.narrowed(vm, distance, size).map(Value::from),
    }
}

/// `head->member = value`; gives what the place then holds.
pub(crate) fn set_member(head: Value, strides: Value, member: &Member, value: Value) -> Result<Value> {
    pointer_of(head)?.store(member_distance(strides, member), scalar_of(member), value)
}

/// `&head->member`.
pub(crate) fn member_address(vm: &mut Vm, head: Value, strides: Value, member: &Member) -> Result<Value> {
    let pointer = pointer_of(head)?.moved(vm, member_distance(strides, member))?;
    vm.new_reference(Place::Memory(pointer, scalar_of(member))).map(Value::from)
}

/// The position of the element after `position`, in what [`iterated`] gave.
#[inline(always)]
pub(crate) fn iteration_next(subject: Value, position: Value) -> Option<Value> {
    let next = subject.as_array()?.next_set(position.bits.wrapping_add(1) as usize)?;
    Some(Value::int(next as i64))
}

pub(crate) fn iteration_key(subject: Value, position: Value) -> Value {
    subject.as_array().map_or(position, |array| array.name_of(position.bits as usize))
}

#[inline(always)]
pub(crate) fn iteration_value(subject: Value, position: Value) -> Result<Value> {
    subject.as_array().map_or(Ok(Value::ZERO), |array| array.get(position.bits as usize))
}
