//! Arrays: a row of slots, each a tag and 64 bits.
//!
//! ```text
//! header | ... tag 2, tag 1, tag 0 | bits 0, bits 1, bits 2 ...
//!                                  ^ slots
//! ```
//!
//! Tags run backwards from the address at which the bits run forwards, so one pointer finds both and a
//! slot costs nine bytes. A small array has its slots in the header's allocation. The header also says
//! whether all tags are the same, which lets native code skip them.

use std::ptr::NonNull;

use super::keys::Keys;
use crate::heap::{Class, Kind};
use crate::{Result, Tag, TagSet, Value, Vm, fault};

/// The number of slots in the largest array.
pub const MAX_SLOTS: usize = 1 << 28;
/// The largest capacity that shares the header's allocation.
pub(crate) const MAX_INLINE: usize = 24;
/// Storage of more bytes than this is extended rather than replaced.
const EXTENDED_IN_PLACE: usize = 2 << 20;
/// What `uniform` says of an array whose tags differ, or that has holes.
pub(crate) const MIXED: Tag = Tag::Vacant;

/// A handle to an array. Two are equal if they are the same array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Array(pub(crate) NonNull<Header>);

#[repr(C)]
pub(crate) struct Header {
    pub slots: *mut u64,
    pub keys: Option<NonNull<Keys>>,
    pub len: u32,
    pub capacity: u32,
    /// The slots below `len` that are not set.
    pub holes: u32,
    /// The tag of every slot below `len`, or [`MIXED`].
    pub uniform: Tag,
}

pub(crate) const fn tag_bytes(capacity: usize) -> usize {
    capacity.next_multiple_of(8)
}

pub(crate) const fn storage_bytes(capacity: usize) -> usize {
    tag_bytes(capacity) + capacity * 8
}

/// The cell for an array with room for `wanted` slots after its header, and the room that it really has.
#[inline(always)]
pub(crate) const fn inline_cell(wanted: usize) -> (Class, usize) {
    let class = Class::of(Kind::Array, size_of::<Header>() + storage_bytes(wanted));
    // Eight slots take nine words.
    let words = (class.size() - size_of::<Header>()) / 8;
    (class, words - words.div_ceil(9))
}

impl Array {
    #[inline(always)]
    pub(crate) fn header<'a>(self) -> &'a mut Header {
        // SAFETY: a handle points to a live header, and callers drop the borrow before making another.
        unsafe { &mut *self.0.as_ptr() }
    }

    /// One more than the highest slot that has been written or named.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().len as usize
    }

    /// Whether it has no slots at all.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The number of slots that are set.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.len() - self.header().holes as usize
    }

    /// The tag that all slots have, if the array is known to have no holes and only one kind of value.
    #[inline(always)]
    pub fn uniform_tag(self) -> Option<Tag> {
        Some(self.header().uniform).filter(|&tag| tag != MIXED)
    }

    /// What the slot holds, which may be a reference; `None` if it is not set.
    #[inline(always)]
    pub fn slot(self, index: usize) -> Option<Value> {
        Some(self.raw(index)).filter(|value| value.is_set())
    }

    /// What reading the slot gives: references are followed, and an unset slot is 0.
    #[inline(always)]
    pub fn get(self, index: usize) -> Result<Value> {
        self.raw(index).read()
    }

    /// The first slot from `index` on that is set.
    #[inline(always)]
    pub fn next_set(self, index: usize) -> Option<usize> {
        (index..self.len()).find(|&index| self.raw(index).is_set())
    }

    /// Each slot that is set, with what it holds. Use [`Value::read`] to follow a reference.
    #[inline(always)]
    pub fn slots(self) -> impl DoubleEndedIterator<Item = (usize, Value)> {
        (0..self.len()).filter_map(move |index| Some((index, self.slot(index)?)))
    }

    #[inline(always)]
    pub(crate) fn raw(self, index: usize) -> Value {
        if index >= self.len() {
            return Value::VACANT;
        }
        let slots = self.header().slots;
        // SAFETY: every slot below `len` has been written.
        unsafe { Value { tag: tag_at(slots, index).read(), bits: slots.add(index).read() } }
    }

    /// Stores `value` if that only replaces a plain value or fills spare room at the end.
    #[inline(always)]
    pub(crate) fn try_put(self, index: usize, value: Value) -> bool {
        let header = self.header();
        // SAFETY: each branch has compared `index` with the length or the capacity.
        unsafe {
            if index < header.len as usize {
                let old = tag_at(header.slots, index).read();
                if old != value.tag {
                    if TagSet::HOLES.has(old) || old == Tag::Reference {
                        return false;
                    }
                    tag_at(header.slots, index).write(value.tag);
                    header.uniform = MIXED;
                }
            } else if index == header.len as usize && header.len < header.capacity {
                tag_at(header.slots, index).write(value.tag);
                header.uniform = if index == 0 || header.uniform == value.tag { value.tag } else { MIXED };
                header.len += 1;
            } else {
                return false;
            }
            header.slots.add(index).write(value.bits);
        }
        true
    }

    /// Replaces what a slot below `len` holds, even a reference.
    pub(crate) fn overwrite(self, index: usize, value: Value) {
        assert!(index < self.len());
        let old = self.raw(index);
        if old.tag == Tag::Reference {
            super::chain::cut(self);
        } else if old.tag == Tag::Unset {
            self.own_keys().expect("unsetting gives an array its own keys").unset -= 1;
        }
        let header = self.header();
        header.holes = header.holes + u32::from(old.is_set()) - u32::from(value.is_set());
        if header.len == 1 && value.is_set() {
            header.uniform = value.tag;
        } else if header.uniform != value.tag {
            header.uniform = MIXED;
        }
        // SAFETY: the index is below the length.
        unsafe {
            tag_at(header.slots, index).write(value.tag);
            header.slots.add(index).write(value.bits);
        }
    }

    /// Stores `value` in the slot as `=` does.
    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) -> Result<()> {
        if value.tag != Tag::Reference && self.try_put(index, value) {
            return Ok(());
        }
        self.assign(vm, index, value).map(drop)
    }

    /// Stores `value` after the last slot.
    #[inline(always)]
    pub fn push(self, vm: &mut Vm, value: Value) -> Result<()> {
        self.set(vm, self.len(), value)
    }

    /// Makes the slots up to `index` exist. New ones are vacant.
    pub(crate) fn reach(self, vm: &mut Vm, index: usize) -> Result<()> {
        let len = self.len();
        if index < len {
            return Ok(());
        }
        let added = index - len + 1;
        let zeroed = self.grow(vm, index, added > 1 << 12)?;
        let header = self.header();
        if !zeroed {
            // SAFETY: `index` is now below the capacity.
            unsafe {
                tag_at(header.slots, index).write_bytes(Tag::Vacant as u8, added);
                header.slots.add(len).write_bytes(0, added);
            }
        }
        header.holes += added as u32;
        header.len += added as u32;
        header.uniform = MIXED;
        Ok(())
    }

    /// Makes room for the slot `index`. Tells whether it moved the slots to `zeroed` memory.
    pub(crate) fn grow(self, vm: &mut Vm, index: usize, zeroed: bool) -> Result<bool> {
        let (len, old_capacity) = (self.len(), self.header().capacity as usize);
        if index < old_capacity {
            return Ok(false);
        }
        if index >= MAX_SLOTS {
            return Err(fault!("an array cannot have more than {MAX_SLOTS} slots; this index is {index}"));
        }
        let grown = old_capacity + vm.room_to_grow(old_capacity * 9) / 9;
        let capacity = grown.max(index + 1).clamp(7, MAX_SLOTS);
        let (old, new_size) = (self.storage(), storage_bytes(capacity));
        // SAFETY: the new storage is larger than the old, which nothing but this header points to.
        unsafe {
            let (storage, old_slots, spent) = match old {
                Some((old, size)) if size > EXTENDED_IN_PLACE && !zeroed => {
                    let storage = vm.extend_raw(old, size, new_size)?;
                    (storage, storage.add(tag_bytes(old_capacity)).cast().as_ptr(), None)
                }
                _ => (vm.allocate_raw(new_size, zeroed)?, self.header().slots, old),
            };
            let slots = storage.add(tag_bytes(capacity)).cast::<u64>().as_ptr();
            let start = |slots: *mut u64| slots.cast::<u8>().sub(len);
            start(slots).copy_from(start(old_slots), len * 9);
            let header = self.header();
            (header.slots, header.capacity) = (slots, capacity as u32);
            if let Some((old, size)) = spent {
                vm.heap.release_raw(old, size);
            }
        }
        Ok(zeroed)
    }

    /// The allocation that holds the slots, and its size, unless they follow the header.
    #[inline(always)]
    pub(crate) fn storage(self) -> Option<(NonNull<u8>, usize)> {
        let capacity = self.header().capacity as usize;
        let start = self.header().slots.wrapping_byte_sub(tag_bytes(capacity)).cast();
        let is_inline = start == self.0.as_ptr().wrapping_add(1).cast::<u8>();
        NonNull::new(start).filter(|_| !is_inline).map(|start| (start, storage_bytes(capacity)))
    }
}

/// # Safety
/// `slots` is that of an array whose capacity is above `index`.
#[inline(always)]
pub(crate) unsafe fn tag_at(slots: *mut u64, index: usize) -> *mut Tag {
    unsafe { slots.cast::<Tag>().sub(index + 1) }
}

impl Vm {
    /// An empty array with room for `capacity` slots.
    #[inline(always)]
    pub(crate) fn new_array(&mut self, capacity: usize) -> Result<Array> {
        let (class, room) = inline_cell(if capacity <= MAX_INLINE { capacity.max(1) } else { 1 });
        let array = Array::in_cell(self.allocate(class)?, room);
        if capacity > room {
            array.grow(self, capacity - 1, false)?;
        }
        Ok(array)
    }

    /// A list of these values; a reference gives what it reads.
    #[inline(always)]
    pub(crate) fn new_list(&mut self, values: &[Value]) -> Result<Array> {
        let array = self.new_array(values.len())?;
        for (index, value) in values.iter().enumerate() {
            array.try_put(index, value.read()?);
        }
        Ok(array)
    }
}

impl Array {
    #[inline(always)]
    fn in_cell(cell: NonNull<u8>, capacity: usize) -> Self {
        let slots = cell.as_ptr().wrapping_add(size_of::<Header>() + tag_bytes(capacity)).cast();
        let header =
            Header { slots, keys: None, len: 0, capacity: capacity as u32, holes: 0, uniform: MIXED };
        // SAFETY: the cell is new, and was sized by `inline_cell`.
        unsafe { cell.cast().write(header) };
        Self(cell.cast())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inline_slots_fit_their_cell() {
        for wanted in 1..=MAX_INLINE {
            let (class, room) = inline_cell(wanted);
            assert!(room >= wanted);
            assert!(size_of::<Header>() + storage_bytes(room) <= class.size());
        }
    }
}
