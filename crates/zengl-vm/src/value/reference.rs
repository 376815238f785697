//! References, and what reading and storing mean for a place that holds one.
//!
//! A reference names a slot of an array, or a scalar in raw memory. A variable whose address is taken
//! lives in an array of one slot, its *box*, so variables need no third form.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use zengl_bytecode::Scalar;

use super::chain;
use crate::heap::{Class, Kind};
use crate::{Array, Pointer, Result, Tag, Value, Vm, fault};

/// A handle to a reference.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Reference(pub(crate) NonNull<Header>);

#[repr(C)]
pub(crate) struct Header {
    /// An array, or a pointer if the index is [`NO_SLOT`].
    pub owner: NonNull<u8>,
    pub index: u32,
    /// Set only with a pointer.
    scalar: MaybeUninit<Scalar>,
}

pub(crate) const NO_SLOT: u32 = u32::MAX;

/// What a reference names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Slot(Array, usize),
    Memory(Pointer, Scalar),
}

impl Place {
    /// The reference that the place holds.
    #[inline(always)]
    pub(super) fn link(self) -> Option<Reference> {
        match self {
            Self::Slot(array, index) => array.raw(index).as_reference(),
            Self::Memory(..) => None,
        }
    }

    pub(super) fn array(self) -> Option<Array> {
        if let Self::Slot(array, _) = self { Some(array) } else { None }
    }
}

impl Reference {
    #[inline(always)]
    pub(crate) fn place(self) -> Place {
        // SAFETY: a handle points to a live header.
        let header = unsafe { self.0.as_ref() };
        match header.index {
            // SAFETY: the scalar is set whenever there is no slot.
            NO_SLOT => Place::Memory(Pointer(header.owner.cast()), unsafe { header.scalar.assume_init() }),
            index => Place::Slot(Array(header.owner.cast()), index as usize),
        }
    }

    /// The value at the end of the chain of references, or `None` if that place is unset.
    #[inline]
    pub fn get(self) -> Result<Option<Value>> {
        match self.place().end() {
            Place::Slot(array, index) => Ok(array.slot(index).filter(|value| value.tag != Tag::Reference)),
            Place::Memory(pointer, scalar) => pointer.load(0, scalar).map(Some),
        }
    }

    /// Stores `value` as `=` does, and gives what the place then holds.
    #[inline(always)]
    pub fn set(self, vm: &mut Vm, value: Value) -> Result<Value> {
        match self.place() {
            Place::Slot(array, index) => array.set_and_get(vm, index, value),
            Place::Memory(pointer, scalar) => store_in_memory(pointer, scalar, value),
        }
    }

    /// Makes the place itself unset, which cuts the link if it holds a reference.
    pub fn unset(self, vm: &mut Vm) -> Result<()> {
        match self.place() {
            Place::Slot(array, index) => array.unset(vm, index),
            Place::Memory(..) => Err(fault!("raw memory cannot be unset")),
        }
    }
}

#[inline(never)]
fn store_in_memory(pointer: Pointer, scalar: Scalar, value: Value) -> Result<Value> {
    pointer.store(0, scalar, value)
}

impl Value {
    /// The plain value: a reference is followed, and what is unset is 0.
    #[inline(always)]
    pub fn read(self) -> Result<Self> {
        #[inline(never)]
        fn follow(reference: Reference) -> Result<Value> {
            Ok(reference.get()?.unwrap_or(Value::ZERO))
        }
        match self.as_reference() {
            Some(reference) => follow(reference),
            None => Ok(self.or_zero()),
        }
    }

    #[inline(always)]
    pub(crate) fn or_zero(self) -> Self {
        if self.is_set() { self } else { Self::ZERO }
    }
}

impl Array {
    /// Stores `value` as `=` does, and gives what the place then holds.
    #[inline(always)]
    pub(crate) fn set_and_get(self, vm: &mut Vm, index: usize, value: Value) -> Result<Value> {
        if value.tag != Tag::Reference && self.try_put(index, value) {
            return Ok(value);
        }
        self.assign(vm, index, value)
    }

    /// The whole of `=`: a reference rebinds the slot, and any other value goes to the end of its chain.
    #[inline(never)]
    pub(crate) fn assign(self, vm: &mut Vm, index: usize, value: Value) -> Result<Value> {
        let mut place = Place::Slot(self, index);
        match value.as_reference() {
            Some(reference) => {
                if place.link().is_some() {
                    chain::cut(self);
                }
                if reference.place().follow(Some(place)) == place {
                    return Err(fault!("this reference would lead back to its own place"));
                }
            }
            None => place = place.end(),
        }
        match place {
            Place::Memory(pointer, scalar) => return store_in_memory(pointer, scalar, value),
            Place::Slot(array, index) if index == array.len() => {
                array.grow(vm, index, false)?;
                array.try_put(index, value);
            }
            Place::Slot(array, index) => {
                array.reach(vm, index)?;
                array.overwrite(index, value);
            }
        }
        Ok(value)
    }
}

impl Vm {
    /// A reference to a new unset place, for a module function that needs one to pass on.
    pub(crate) fn new_cell(&mut self) -> Result<Reference> {
        let cell = self.new_array(1)?;
        self.new_reference(Place::Slot(cell, 0))
    }

    #[inline(always)]
    pub(crate) fn new_reference(&mut self, place: Place) -> Result<Reference> {
        let header = match place {
            Place::Slot(array, index) => {
                Header { owner: array.0.cast(), index: index as u32, scalar: MaybeUninit::uninit() }
            }
            Place::Memory(pointer, of) => {
                Header { owner: pointer.0.cast(), index: NO_SLOT, scalar: MaybeUninit::new(of) }
            }
        };
        self.allocate_object(Class::of(Kind::Reference, size_of::<Header>()), header).map(Reference)
    }
}
