//! The parts of a path such as `a[i].next['key']`.
//!
//! Reading changes nothing. Writing first makes each place on the way hold a *container*.

use zengl_bytecode::Scalar;

use super::member::{byte_index, pointer_of};
use crate::value::reference::Place;
use crate::{Array, Fault, Key, Result, Str, Tag, TagSet, Value, View, Vm, fault};

/// Room for a few fields or keys, when nothing tells how many are coming.
pub(crate) const DEFAULT_CAPACITY: u8 = 3;
const MAX_ESTIMATED_ROW: usize = 4096;

/// How an index was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selector {
    /// `[]`, which has no index.
    Next,
    /// In brackets.
    Index,
    /// As a field of a declared class. The index is its slot, and format 1 does not have its name.
    Field(Option<Str>),
    /// As `.name` with no class declared. The index is the name.
    Name,
}

/// What a place gets if a path goes on through it and it holds nothing.
#[derive(Clone, Copy, Debug)]
pub struct NewContainer {
    /// An array or a map.
    pub kind: Tag,
    /// The elements that it is likely to get.
    pub capacity: u8,
}

impl Selector {
    /// What this applies to, where there was nothing.
    pub fn new_container(self) -> NewContainer {
        NewContainer {
            kind: if self == Self::Name { Tag::Map } else { Tag::Array },
            capacity: DEFAULT_CAPACITY,
        }
    }

    /// The name by which a map or an instance has the element at `index`.
    #[inline(always)]
    pub fn name(self, index: Value) -> Value {
        if let Self::Field(Some(name)) = self { name.into() } else { index }
    }
}

/// What an index names in an array or a map.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Next,
    Index(u64),
    Key(Key),
}

#[inline(always)]
pub(crate) fn target(array: Array, by: Selector, index: Value) -> Result<Target> {
    match (array.kind(), by) {
        (_, Selector::Next) => array.check_numbered().map(|()| Target::Next),
        (Tag::Array, Selector::Name) if array.count() > 0 && !array.has_keys() => Err(no_class(index)),
        (Tag::Array, _) | (_, Selector::Field(None)) | (Tag::Instance, Selector::Index) => {
            array_target(index)
        }
        (Tag::Map, _) => Key::new(by.name(index)).map(Target::Key),
        _ => {
            let name = Key::new(by.name(index))?;
            array.slot_of(name).map(|_| Target::Key(name)).ok_or_else(|| no_field(array, name.into()))
        }
    }
}

#[inline(always)]
fn array_target(index: Value) -> Result<Target> {
    let index = index.read()?;
    match index.as_str() {
        Some(key) => Ok(Target::Key(key.into())),
        None => number_of(index).map(Target::Index),
    }
}

#[inline(always)]
fn number_of(index: Value) -> Result<u64> {
    let number = index.as_int().or(index.as_float().map(|x| x as i64));
    let number = number.ok_or_else(|| fault!("{} cannot be used as an index", index.describe()))?;
    u64::try_from(number).map_err(|_| fault!("the index {number} is negative"))
}

fn text_of(name: Value) -> String {
    name.as_str().map_or_else(String::new, |name| String::from_utf8_lossy(name.bytes()).into_owned())
}

#[cold]
fn no_class(name: Value) -> Fault {
    let name = text_of(name);
    if matches!(&*name, "length" | "len" | "size" | "count") {
        return fault!(
            "this array has no keys, so no `.{name}`: count its elements with `bltCount`, or declare its class"
        );
    }
    fault!(
        "this array has no keys, so `.{name}` needs its class: declare the variable, as in `Point p;`, or make it as `Point{{...}}`"
    )
}

#[cold]
fn no_field(instance: Array, name: Value) -> Fault {
    fault!("the class `{}` has no field `{}`", instance.class_name().unwrap_or_default(), text_of(name))
}

/// `container[index]`.
#[inline]
pub(crate) fn get(vm: &mut Vm, container: Value, by: Selector, index: Value) -> Result<Value> {
    let container = container.read()?;
    let Some(array) = container.as_table() else { return get_of_scalar(vm, container, by, index) };
    match target(array, by, index)? {
        Target::Next => Ok(Value::NULL),
        Target::Index(index) => array.get(index),
        Target::Key(key) => array.lookup(key).map_or(Ok(Value::NULL), Value::read),
    }
}

fn get_of_scalar(vm: &mut Vm, container: Value, by: Selector, index: Value) -> Result<Value> {
    let index = index.read()?;
    match container.view() {
        View::Object(object) => vm.get_property(object, by.name(index)),
        View::Function(_) => Err(fault!("a function has no elements; is its call missing?")),
        // A missing map is as good as a missing array, so any key is allowed.
        View::Null => Ok(Value::NULL),
        _ if by == Selector::Name => {
            Err(fault!("{} has no field `{}`", container.describe(), text_of(index)))
        }
        View::Pointer(pointer) => pointer.load(byte_index(by, index)?, Scalar::BYTE),
        View::Str(text) if by != Selector::Next && index.tag != Tag::Str => {
            match usize::try_from(number_of(index)?).ok().and_then(|at| text.bytes().get(at)) {
                Some(&byte) => Ok(vm.characters()?[usize::from(byte)].into()),
                None => vm.new_string(b"").map(Value::from),
            }
        }
        View::Str(text) if !text.is_empty() => {
            Err(fault!("a string has no keys; `s[n]` gives its byte at an offset"))
        }
        View::Str(_) | View::Bool(_) | View::Int(_) | View::Float(_) if by != Selector::Next => {
            array_target(index).map(|_| Value::NULL)
        }
        View::Str(_) | View::Bool(_) | View::Int(_) | View::Float(_) => Ok(Value::NULL),
        View::Array(_) | View::Map(_) | View::Reference(_) => unreachable!("it is plain, and no table"),
    }
}

/// Element `index` of what `[a, b] = ...` takes apart.
pub(crate) fn unpack(from: Value, index: u32) -> Result<Value> {
    let from = from.read()?;
    let array = from
        .as_array()
        .ok_or_else(|| fault!("only an array can be unpacked, and this is {}", from.describe()))?;
    array.element(index.into()).ok_or_else(|| fault!("the array has no element {index} to unpack"))?.read()
}

/// A plain value itself if it is a container; a new one if it is null, false, 0 or `''`.
#[inline]
pub(crate) fn container(vm: &mut Vm, held: Value, new: NewContainer) -> Result<Value> {
    if TagSet::CONTAINERS.has(held.tag) {
        return Ok(held);
    }
    check_replaceable(held, new)?;
    vm.new_table(new.kind, new.capacity.into()).map(Value::from)
}

#[inline]
fn check_replaceable(held: Value, new: NewContainer) -> Result<()> {
    if held.or_null().is_null() || (new.kind == Tag::Array && !super::is_true(held)?) {
        return Ok(());
    }
    let part = if new.kind == Tag::Map { "a field" } else { "an element" };
    Err(fault!(
        "{part} cannot be stored in {}, which would be lost; assign `[]` or `{{}}` first",
        held.describe()
    ))
}

/// The container at `container[index]`.
pub(crate) fn descend(
    vm: &mut Vm,
    container: Value,
    by: Selector,
    index: Value,
    new: NewContainer,
) -> Result<Value> {
    if let Some(object) = container.as_object() {
        let held = vm.get_property(object, by.name(index))?;
        let copy = || {
            fault!("the property `{}` may be a copy, so store all of it, not a part", text_of(by.name(index)))
        };
        return held.as_object().map(Value::from).ok_or_else(copy);
    }
    let array = container.as_table().ok_or_else(|| fault!("a number in raw memory cannot be indexed"))?;
    let (held, place, mut capacity) = match target(array, by, index)? {
        Target::Key(key) => (array.lookup(key).unwrap_or(Value::NULL), Place::Key(array, key), 0),
        Target::Index(index) => (array.held(index), Place::Index(array, index), 0),
        Target::Next => (Value::NULL, Place::Index(array, array.next_index(vm)), 0),
    };
    let held = held.read()?;
    if TagSet::CONTAINERS.has(held.tag) {
        return Ok(held);
    }
    check_replaceable(held, new)?;
    if let Place::Index(_, index) = place {
        // After two rows of one length, the next is likely to be as long.
        let [last, before] =
            [1, 2].map(|back| array.raw((index as usize).wrapping_sub(back)).as_array().map(Array::len));
        capacity = last.filter(|&len| last == before && len <= MAX_ESTIMATED_ROW).unwrap_or(0);
    }
    let new = vm.new_table(new.kind, capacity.max(new.capacity.into()))?.into();
    match place {
        Place::Index(_, index) => array.set_and_get(vm, index, new),
        Place::Key(_, key) => array.set_key_and_get(vm, key, by != Selector::Index, new),
        Place::Memory(..) => unreachable!("it is an element"),
    }
}

/// `container[index] = value`; gives what the place then holds. An index that `is_literal` is a constant of the code.
#[inline]
pub(crate) fn set(
    vm: &mut Vm,
    container: Value,
    by: Selector,
    index: Value,
    is_literal: bool,
    value: Value,
) -> Result<Value> {
    let Some(array) = container.as_table() else {
        return match container.as_object() {
            Some(object) => vm.set_property(object, by.name(index), value),
            None => pointer_of(container)?.store(byte_index(by, index)?, Scalar::BYTE, value),
        };
    };
    let index = match target(array, by, index)? {
        Target::Key(key) => return array.set_key_and_get(vm, key, is_literal, value),
        Target::Next => array.next_index(vm),
        Target::Index(index) => match array.has_keys().then(|| array.key_at(index)).flatten() {
            Some(key) if by == Selector::Index => return Err(keyed_slot(index, key)),
            _ => index,
        },
    };
    array.set_and_get(vm, index, value)
}

#[cold]
fn keyed_slot(index: u64, key: Value) -> Fault {
    let key = text_of(key);
    fault!(
        "slot {index} has the key '{key}', and storing by number would replace that element; a map, `{{}}`, keeps numbers and strings apart"
    )
}

/// `&container[index]`.
pub(crate) fn address(vm: &mut Vm, container: Value, by: Selector, index: Value) -> Result<Value> {
    let place = match container.as_table() {
        None if container.tag == Tag::Object => {
            return Err(fault!("a property of a host object has no address"));
        }
        None => Place::Memory(pointer_of(container)?.moved(vm, byte_index(by, index)?)?, Scalar::BYTE),
        Some(array) => match target(array, by, index)? {
            Target::Next => Place::Index(array, array.next_index(vm)),
            Target::Index(index) => match Place::at(array, index) {
                keyed @ Place::Key(..) => keyed,
                numbered => array.check_numbered().map(|()| numbered)?,
            },
            Target::Key(key) => {
                // In an array, a key has its slot from now on.
                if !array.is_map() && array.slot_of(key).is_none() {
                    array.add_key(vm, key, false, Value::VACANT)?;
                }
                Place::Key(array, key)
            }
        },
    };
    vm.new_reference(place).map(Value::from)
}
