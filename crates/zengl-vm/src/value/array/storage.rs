//! The memory of an array's slots, which grows and shrinks with them.

use std::ptr::NonNull;

use super::{Array, Header, MIXED};
use crate::heap::{Class, Kind};
use crate::{Result, Tag, Vm, fault};

/// The number of elements in the largest array or map.
pub const MAX_SLOTS: usize = 1 << 28;
/// The largest capacity that shares the header's allocation.
pub(crate) const MAX_INLINE: usize = 24;
/// Storage of more bytes than this is extended rather than replaced.
const EXTENDED_IN_PLACE: usize = 2 << 20;
/// A smaller capacity is not worth shrinking.
const MIN_SHRUNK: usize = 256;
/// `front_removals` counts the times that the slots were moved down to remove the first. This value means instead that
/// `slots` has been moved up through the storage, by as many slots as the word below the tags says.
pub(super) const ADVANCED: u8 = u8::MAX;

pub(crate) const fn tag_bytes(capacity: usize) -> usize {
    capacity.next_multiple_of(8)
}

const fn storage_bytes(capacity: usize) -> usize {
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
    /// Makes room for `slot`.
    #[inline]
    pub(crate) fn grow(self, vm: &mut Vm, slot: usize) -> Result<()> {
        let capacity = self.header().capacity as usize;
        if slot < capacity {
            return Ok(());
        }
        if slot >= MAX_SLOTS {
            return Err(fault!("an array or map cannot have more than {MAX_SLOTS} elements"));
        }
        self.resize(vm, (capacity + vm.room_to_grow(capacity * 9) / 9).max(slot + 1).clamp(7, MAX_SLOTS))
    }

    /// Gives up storage that is mostly empty.
    #[inline]
    pub(crate) fn shrink(self, vm: &mut Vm) -> Result<()> {
        let whole = self.header().capacity as usize + self.skipped();
        if whole > MIN_SHRUNK.max(8 * self.len()) { self.resize(vm, (2 * self.len()).max(7)) } else { Ok(()) }
    }

    #[inline(never)]
    fn resize(self, vm: &mut Vm, capacity: usize) -> Result<()> {
        let (len, old, new_size) = (self.len(), self.storage(), storage_bytes(capacity));
        assert!(len <= capacity);
        // SAFETY: the new storage has room for all slots, and nothing but this header points to the old.
        unsafe {
            let (storage, old_slots, spent) = match old {
                Some((old, size)) if EXTENDED_IN_PLACE < size && size < new_size => {
                    let offset = self.header().slots.byte_offset_from(old.as_ptr());
                    let storage = vm.extend_raw(old, size, new_size)?;
                    (storage, storage.offset(offset).cast().as_ptr(), None)
                }
                _ => (vm.allocate_raw(new_size, false)?, self.header().slots, old),
            };
            let slots = storage.add(tag_bytes(capacity)).cast::<u64>().as_ptr();
            let start = |slots: *mut u64| slots.cast::<u8>().sub(len);
            start(slots).copy_from(start(old_slots), len * 9);
            let header = self.header();
            (header.slots, header.capacity) = (slots, capacity as u32);
            header.front_removals = header.front_removals.min(ADVANCED - 1);
            self.note_resized();
            if let Some((old, size)) = spent {
                vm.heap.release_raw(old, size);
            }
        }
        Ok(())
    }

    /// Drops the first slot of a uniform array that is too long to be inline, and moves no other. The tags stay right
    /// because they are all the same.
    #[inline]
    pub(super) fn advance(self) {
        let (skipped, header) = (self.skipped(), self.header());
        assert!(header.uniform != MIXED && header.len as usize > 2 * MAX_INLINE);
        // SAFETY: the new tags take the word of the old first slot, which frees one below them.
        unsafe {
            header.slots.write_bytes(header.uniform as u8, 1);
            header.slots = header.slots.add(1);
            (header.len, header.capacity, header.front_removals) =
                (header.len - 1, header.capacity - 1, ADVANCED);
            self.below_tags().write(skipped as u64 + 1);
        }
    }

    /// The slots that [`Self::advance`] has left behind.
    #[inline(always)]
    fn skipped(self) -> usize {
        // SAFETY: `advance` has written it.
        if self.header().front_removals == ADVANCED {
            unsafe { self.below_tags().read() as usize }
        } else {
            0
        }
    }

    #[inline(always)]
    fn below_tags(self) -> *mut u64 {
        self.header().slots.wrapping_byte_sub(tag_bytes(self.header().capacity as usize) + 8)
    }

    /// The allocation that holds its own slots, and its size, unless they follow the header.
    #[inline(always)]
    pub(crate) fn storage(self) -> Option<(NonNull<u8>, usize)> {
        let skipped = self.skipped();
        let capacity = self.header().capacity as usize + skipped;
        let start = self.header().slots.wrapping_sub(skipped).wrapping_byte_sub(tag_bytes(capacity)).cast();
        let is_inline = start == self.0.as_ptr().wrapping_add(1).cast::<u8>();
        NonNull::new(start)
            .filter(|_| !is_inline && capacity > 0)
            .map(|start| (start, storage_bytes(capacity)))
    }
}

impl Vm {
    /// An empty array with room for `capacity` elements.
    #[inline(always)]
    pub(crate) fn new_array(&mut self, capacity: usize) -> Result<Array> {
        self.new_table(Tag::Array, capacity)
    }

    /// An empty map with room for `capacity` elements.
    #[inline(always)]
    pub(crate) fn new_map(&mut self, capacity: usize) -> Result<Array> {
        self.new_table(Tag::Map, capacity)
    }

    #[inline(always)]
    pub(crate) fn new_table(&mut self, kind: Tag, capacity: usize) -> Result<Array> {
        let (class, room) = inline_cell(if capacity <= MAX_INLINE { capacity.max(1) } else { 1 });
        let cell = self.allocate(class)?;
        let header = Header {
            slots: cell.as_ptr().wrapping_add(size_of::<Header>() + tag_bytes(room)).cast(),
            keys: None,
            len: 0,
            capacity: room as u32,
            holes: 0,
            uniform: MIXED,
            kind,
            is_iterated: false,
            front_removals: 0,
        };
        // SAFETY: the cell is new, and was sized by `inline_cell`.
        unsafe { cell.cast().write(header) };
        let array = Array(cell.cast());
        if capacity > room {
            array.grow(self, capacity - 1)?;
        }
        Ok(array)
    }

    /// An empty array whose slots are an allocation of their own, so that another header can take them over.
    pub(super) fn new_detached_row(&mut self, capacity: usize) -> Result<Array> {
        let row = self.new_array(0)?;
        row.grow(self, capacity.max(row.header().capacity as usize)).map(|()| row)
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
