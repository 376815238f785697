//! Where things are in memory, for code that reaches them without Rust's help.

use std::mem::offset_of;

use super::Internals;
use crate::code::VarKind;
use crate::heap::{Class, Kind, Run};

use crate::value::{array, object, pointer, reference, string};
use crate::{Array, Str, Tag, Value};

/// The size that the allocation of an address from C has.
pub const FOREIGN_SIZE: usize = pointer::Allocation::FOREIGN;

macro_rules! offsets {
    ($($name:ident = $type:ty, $field:ident;)*) => {$(
        #[doc = concat!("The offset of `", stringify!($field), "`.")]
        pub const $name: i32 = offset_of!($type, $field) as i32;
    )*};
}

offsets! {
    VALUE_TAG = Value, tag;
    VALUE_BITS = Value, bits;
    ARRAY_SLOTS = array::Header, slots;
    ARRAY_KEYS = array::Header, keys;
    ARRAY_LEN = array::Header, len;
    ARRAY_CAPACITY = array::Header, capacity;
    ARRAY_HOLES = array::Header, holes;
    ARRAY_UNIFORM = array::Header, uniform;
    ARRAY_KIND = array::Header, kind;
    ARRAY_IS_ITERATED = array::Header, is_iterated;
    SHAPE_NUMBER = crate::value::keys::Keys, number;
    KEY_TAG = crate::Key, tag;
    KEY_BITS = crate::Key, bits;
    STRING_LEN = string::Header, len;
    REFERENCE_OWNER = reference::Header, owner;
    REFERENCE_INDEX = reference::Header, index;
    POINTER_OFFSET = pointer::Header, offset;
    POINTER_ALLOCATION = pointer::Header, allocation;
    POINTER_AHEAD = pointer::Header, ahead;
    ALLOCATION_BYTES = pointer::Allocation, bytes;
    ALLOCATION_SIZE = pointer::Allocation, size;
    OBJECT_TYPE = object::ObjectCell, host_type;
    RUN_NEXT = Run, next;
    RUN_END = Run, end;
}

/// The offset in a table of keys of the address of its `u32`s by integer key, each a slot plus 1.
pub const KEYS_BY_NUMBER: i32 = offset_of!(crate::value::keys::Keys, by_number.entries) as i32;
/// The offset of their count.
pub const KEYS_BY_NUMBER_LEN: i32 = offset_of!(crate::value::keys::Keys, by_number.len) as i32;
/// The offset of a string's bytes, or of their address if it is a long one.
pub const STRING_CONTENT: i32 = size_of::<string::Header>() as i32;
/// The longest string that is padded with zeros.
pub const SHORT_STRING: usize = string::SHORT;
/// The longest string that has no buffer.
pub const INLINE_STRING: usize = string::INLINE;
/// The most slots that can follow an array's header.
pub const INLINE_SLOTS: usize = array::MAX_INLINE;
/// What `uniform` holds unless all slots are of one kind.
pub const MIXED: Tag = array::MIXED;
/// The flag in `holes` of an array whose `slots` is the array that has them. The count is below both flags.
pub const IS_SPARSE: u32 = array::IS_SPARSE;
/// The lower flag in `holes`.
pub const HAS_SHIFT_LOG: u32 = array::HAS_SHIFT_LOG;
/// The offset of the first tag from the first slot's bits, and of each further tag from the one before.
pub const TAG_STEP: i8 = array::row::TAG_STEP;
/// What is added to a root that may be the subject of an iteration.
pub const TEMPORARY_ROOT: usize = 1;
/// The `index` of a reference that is not to a small index.
pub const NO_SLOT: u32 = reference::NO_SLOT;

/// How to allocate one size of object.
#[derive(Clone, Copy)]
pub struct Cell {
    /// What [`ALLOCATE`](super::helpers::ALLOCATE) takes.
    pub class: usize,
    /// Its size.
    pub size: usize,
    /// The address of its run.
    pub run: usize,
}

impl Internals {
    fn cell(&self, class: Class) -> Cell {
        Cell {
            // SAFETY: a class is two bytes.
            class: unsafe { std::mem::transmute::<Class, u16>(class) }.into(),
            size: class.size(),
            run: (&raw const self.0.heap.runs[class.index()]) as usize,
        }
    }

    /// The cell for an array of `slots`, the capacity that it has, and the offset of its first slot.
    pub fn array_cell(&self, slots: usize) -> (Cell, usize, i32) {
        let (class, capacity) = array::inline_cell(slots.max(1));
        (self.cell(class), capacity, (size_of::<array::Header>() + array::tag_bytes(capacity)) as i32)
    }

    /// The cell for a reference. That to a slot needs only its owner and its index.
    pub fn reference_cell(&self) -> Cell {
        self.cell(Class::of(Kind::Reference, size_of::<reference::Header>()))
    }

    /// The address of a global's location.
    pub fn global_address(&self, global: u32) -> usize {
        self.0.loaded.globals().wrapping_add(global as usize) as usize
    }

    /// What a global's location holds.
    pub fn global_location(&self, global: u32) -> Value {
        self.0.loaded.global(global)
    }

    /// The box of a global that has the same one for as long as the program is loaded.
    pub fn global_box(&self, global: u32) -> Option<Array> {
        let (cell, _) = self.0.loaded.global(global).as_reference()?.slot()?;
        let is_renewed = self.0.loaded.kinds.renewed.contains(&global);
        (self.0.loaded.global_kind(global) == VarKind::Boxed && !is_renewed).then_some(cell)
    }

    /// The address of a table of the strings of one byte.
    pub fn characters(&mut self) -> Option<usize> {
        self.without_limits(|vm| Some(vm.characters().ok()?.as_ptr() as usize))
    }

    /// The address of the word that is the lowest stack pointer at which native code may go on.
    pub fn stack_limit_address(&self) -> usize {
        self.0.interrupter.0.stack_limit.as_ptr() as usize
    }

    /// The address of the byte that is not 0 when the script is to stop.
    pub fn requests_address(&self) -> usize {
        self.0.interrupter.0.requests.as_ptr() as usize
    }

    /// What [`Intrinsic::CallC`](crate::Intrinsic::CallC) calls, unless that may call back.
    pub fn c_function(&self, number: u32) -> Option<crate::module::CFunction> {
        self.0.foreign.functions.get(number as usize).filter(|_| !self.0.foreign.has_callbacks).cloned()
    }

    /// The addresses of the byte that is not 0 once C may call back, of the one that is 0 when a call of C needs
    /// [`PREPARE_FOR_C`](super::helpers::PREPARE_FOR_C), and of the saved `errno`.
    pub fn c_state_addresses(&self) -> [usize; 3] {
        let foreign = &self.0.foreign;
        [
            (&raw const foreign.has_callbacks) as usize,
            (&raw const foreign.is_prepared) as usize,
            (&raw const foreign.errno) as usize,
        ]
    }

    /// The address of the word that is negative when a collection is due.
    pub fn credit_address(&self) -> usize {
        (&raw const self.0.heap.credit) as usize
    }

    /// The address of the byte that is not 0 while stores need the write barrier.
    pub fn marking_address(&self) -> usize {
        (&raw const self.0.heap.marker().is_active) as usize
    }

    /// The address of a table that has no keys.
    pub fn no_keys_address(&self) -> usize {
        (&raw const *self.0.heap.shapes.empty) as usize
    }

    /// The slot of `key` in a shared shape, where 0 is the empty one.
    pub fn slot_in_shape(&self, shape: usize, key: Str) -> Option<usize> {
        // SAFETY: by the rules of this type, the shape is this VM's.
        unsafe { (shape as *const crate::value::keys::Keys).as_ref() }?.find(key.into())
    }

    /// The shape with `key` after the keys of `shape`, and the key's slot.
    pub fn extend_shape(&mut self, shape: usize, kind: Tag, key: Str) -> Option<(usize, usize)> {
        // SAFETY: as above.
        let from = unsafe { (shape as *const crate::value::keys::Keys).as_ref() };
        let next = self.0.heap.shapes.extend(from, kind, key.into(), true)?;
        Some((next.as_ptr() as usize, from.map_or(0, |from| from.by_slot.len())))
    }
}

impl Array {
    /// The slot of a key.
    #[inline(always)]
    pub fn find_slot(self, key: Str) -> Option<usize> {
        self.slot_of(key.into())
    }
    /// The address of its keys, if they are a shape that it shares with other records.
    #[inline(always)]
    pub fn shared_shape(self) -> Option<usize> {
        self.keys().filter(|keys| keys.is_shared).map(|shape| std::ptr::from_ref(shape) as usize)
    }
}

impl Value {
    /// The address of the shape of a table or a function, if that lasts as long as the VM.
    pub fn shared_shape(self) -> Option<usize> {
        self.table_among(crate::TagSet::SHAPED)?.shared_shape()
    }

    /// Puts together a value that native code had taken apart.
    ///
    /// # Safety
    /// `tag` is the number of a [`Tag`], and `bits` are those of a live value of that kind.
    #[inline(always)]
    pub unsafe fn from_parts(tag: u8, bits: u64) -> Self {
        Self { tag: unsafe { std::mem::transmute::<u8, Tag>(tag) }, bits }
    }
}
