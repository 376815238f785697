//! References, and what reading and storing mean for a place that holds one.
//!
//! A reference names an index or a key of an array, or a scalar in raw memory. A variable whose address is taken
//! lives in an array of one slot, its *box*, so variables need no form of their own.

use std::ptr::NonNull;

use zengl_bytecode::Scalar;

use super::chain;
use crate::heap::{Class, Kind};
use crate::{Array, Key, Pointer, Result, Tag, Value, Vm, fault};

/// A handle to a reference.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Reference(pub(crate) NonNull<Header>);

/// All that most references need. If the index is [`NO_SLOT`], it starts a [`Wide`].
#[repr(C)]
pub(crate) struct Header {
    pub owner: Option<Array>,
    pub index: u32,
}

#[repr(C)]
struct Wide {
    header: Header,
    place: Place,
}

pub(crate) const NO_SLOT: u32 = u32::MAX;

/// What a reference names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Index(Array, u64),
    Key(Array, Key),
    Memory(Pointer, Scalar),
}

impl Place {
    /// The place at an index, by its key if it has one.
    pub fn at(array: Array, index: u64) -> Self {
        let key = array.slot_at(index).and_then(|slot| array.key_in(slot));
        key.map_or(Self::Index(array, index), |key| Self::Key(array, key))
    }

    /// What is there, unless that is raw memory.
    #[inline(always)]
    fn held(self) -> Value {
        match self {
            Self::Index(array, index) => array.held(index),
            Self::Key(array, key) => array.lookup(key).unwrap_or(Value::VACANT),
            Self::Memory(..) => Value::VACANT,
        }
    }

    /// The reference that the place holds.
    #[inline(always)]
    pub(super) fn link(self) -> Option<Reference> {
        self.held().as_reference()
    }

    pub(super) fn array(self) -> Option<Array> {
        if let Self::Index(array, _) | Self::Key(array, _) = self { Some(array) } else { None }
    }

    /// The whole of `=`: a reference rebinds the place, and any other value goes to the end of its chain.
    #[inline(never)]
    pub fn assign(mut self, vm: &mut Vm, value: Value) -> Result<Value> {
        match (value.as_reference(), self.array()) {
            (Some(reference), Some(array)) => {
                if self.link().is_some() {
                    chain::cut(array);
                }
                if reference.place().follow(Some(self)) == self {
                    return Err(fault!("this reference would lead back to its own place"));
                }
            }
            _ => self = self.end(),
        }
        match self {
            Self::Memory(pointer, scalar) => return pointer.store(0, scalar, value),
            Self::Index(array, index) => array.replace(vm, index, value)?,
            Self::Key(array, key) => match array.slot_of(key) {
                Some(slot) => array.overwrite(slot, value),
                None => _ = array.add_key(vm, key, false, value)?,
            },
        }
        Ok(value)
    }
}

impl Reference {
    /// The array and the index, if it is by a small index.
    #[inline(always)]
    pub(crate) fn slot(self) -> Option<(Array, usize)> {
        // SAFETY: a handle points to a live header, which has an owner unless it is wide.
        let Header { owner, index } = unsafe { self.0.read() };
        (index != NO_SLOT).then(|| (unsafe { owner.unwrap_unchecked() }, index as usize))
    }

    #[inline(always)]
    pub(crate) fn place(self) -> Place {
        // SAFETY: a reference without a slot is a wide one.
        let wide = || unsafe { self.0.cast::<Wide>().as_ref() }.place;
        self.slot().map_or_else(wide, |(array, index)| Place::Index(array, index as u64))
    }

    /// The value at the end of the chain of references, or `None` if that place is unset.
    #[inline]
    pub fn get(self) -> Result<Option<Value>> {
        let end = self.place().end();
        match end {
            Place::Memory(pointer, scalar) => pointer.load(0, scalar).map(Some),
            Place::Index(..) | Place::Key(..) => {
                Ok(Some(end.held()).filter(|held| held.is_set() && held.tag != Tag::Reference))
            }
        }
    }

    /// Stores `value` as `=` does, and gives what the place then holds.
    #[inline(always)]
    pub fn set(self, vm: &mut Vm, value: Value) -> Result<Value> {
        match self.slot() {
            Some((array, index)) => array.set_and_get(vm, index as u64, value),
            None => self.place().assign(vm, value),
        }
    }

    /// Makes the place itself unset, which cuts the link if it holds a reference.
    pub fn unset(self, vm: &mut Vm) -> Result<()> {
        match self.place() {
            Place::Index(array, index) => array.unset(vm, index),
            Place::Key(array, key) => array.remove_key(vm, key).map(drop),
            Place::Memory(..) => Err(fault!("raw memory cannot be unset")),
        }
    }
}

impl Value {
    /// The plain value: a reference is followed, and what is unset is null.
    #[inline(always)]
    pub fn read(self) -> Result<Self> {
        #[inline(never)]
        fn follow(reference: Reference) -> Result<Value> {
            Ok(reference.get()?.unwrap_or(Value::NULL))
        }
        match self.as_reference() {
            Some(reference) => follow(reference),
            None => Ok(self.or_null()),
        }
    }

    #[inline(always)]
    pub(crate) fn or_null(self) -> Self {
        if self.is_set() { self } else { Self::NULL }
    }
}

impl Vm {
    /// A reference to a new unset place, for a module function that needs one to pass on.
    pub(crate) fn new_cell(&mut self) -> Result<Reference> {
        let cell = self.new_array(1)?;
        self.new_reference(Place::Index(cell, 0))
    }

    #[inline(always)]
    pub(crate) fn new_reference(&mut self, place: Place) -> Result<Reference> {
        let class = |size| Class::of(Kind::Reference, size);
        if let Place::Index(array, index) = place
            && index < NO_SLOT.into()
        {
            let header = Header { owner: Some(array), index: index as u32 };
            return self.allocate_object(class(size_of::<Header>()), header).map(Reference);
        }
        let wide = Wide { header: Header { owner: None, index: NO_SLOT }, place };
        self.allocate_object(class(size_of::<Wide>()), wide).map(|wide| Reference(wide.cast()))
    }
}
