//! Writing to a variable. `held` is what its location holds; if it `is_boxed`, that is the reference to its
//! box. Reading needs nothing of its own: it is [`Value::read`] either way.

use super::path::{self, NewContainer};
use crate::value::reference::Place;
use crate::{Reference, Result, Tag, TagSet, Value, Vm};

/// Whether assigning `value` leaves the location as it is, and stores where that refers to.
#[inline]
pub(crate) fn goes_through(held: Value, is_boxed: bool, value: Value) -> bool {
    held.tag == Tag::Reference && (is_boxed || value.tag != Tag::Reference)
}

/// `variable = value`. Gives what the location is to hold, and what the place then holds.
#[inline]
pub(crate) fn assign(vm: &mut Vm, held: Value, is_boxed: bool, value: Value) -> Result<(Value, Value)> {
    match held.as_reference() {
        Some(reference) if goes_through(held, is_boxed, value) => Ok((held, reference.set(vm, value)?)),
        _ => Ok((value, value)),
    }
}

/// Makes the variable hold a container. Gives what the location is to hold, and the container.
#[inline]
pub(crate) fn container(vm: &mut Vm, held: Value, new: NewContainer) -> Result<(Value, Value)> {
    let value = held.read()?;
    if TagSet::CONTAINERS.has(value.tag) {
        return Ok((held, value));
    }
    let new = path::container(vm, value, new)?;
    assign(vm, held, false, new)
}

/// Stores a parameter's default if it refers to an unset place.
pub(crate) fn default_through(vm: &mut Vm, held: Value, default: Value) -> Result<()> {
    match held.as_reference() {
        Some(reference) if reference.get()?.is_none() => reference.set(vm, default).map(drop),
        _ => Ok(()),
    }
}

/// Moves what a variable holds to a new box, and gives what its location holds from now on.
pub(crate) fn boxed(vm: &mut Vm, held: Value) -> Result<Value> {
    let cell = vm.new_array(1)?;
    if held.is_set() {
        cell.append(held);
    }
    vm.new_reference(Place::Index(cell, 0)).map(Value::from)
}

/// What a boxed variable holds, which may be a reference or nothing.
pub(crate) fn unboxed(held: Value) -> Value {
    let content = held.as_reference().and_then(Reference::slot).and_then(|(cell, _)| cell.element(0));
    content.unwrap_or(Value::VACANT)
}
