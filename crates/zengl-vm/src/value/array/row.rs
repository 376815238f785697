//! The row of slots of a dense array, each a tag and 64 bits.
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

use super::{Array, HAS_SHIFT_LOG, IS_SPARSE, MIXED};
use crate::{Tag, TagSet, Value};

/// The address of the tag of slot 0 from that of its bits, and the step to the next tag.
pub(crate) const TAG_STEP: i8 = -1;

impl Array {
    /// The dense array that has its slots: mostly itself.
    #[inline(always)]
    pub(crate) fn row(self) -> Self {
        // SAFETY: a sparse array has a handle there.
        if self.is_sparse() {
            Self(unsafe { NonNull::new_unchecked(self.header().slots.cast()) })
        } else {
            self
        }
    }

    /// The number of its own slots.
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.header().len as usize
    }

    #[inline(always)]
    pub(super) fn holes(self) -> usize {
        (self.header().holes & !(IS_SPARSE | HAS_SHIFT_LOG)) as usize
    }

    /// The tag that all slots have, if the array is known to be contiguous and to have only one kind of value.
    #[inline(always)]
    pub fn uniform_tag(self) -> Option<Tag> {
        Some(self.header().uniform).filter(|&tag| tag != MIXED)
    }

    /// What one of its own slots holds. Those beyond the end are vacant.
    #[inline(always)]
    pub(crate) fn raw(self, slot: usize) -> Value {
        if slot >= self.len() {
            return Value::VACANT;
        }
        let slots = self.header().slots;
        // SAFETY: every slot below `len` has been written.
        unsafe { Value { tag: tag_at(slots, slot).read(), bits: slots.add(slot).read() } }
    }

    /// Every store of one value into an array goes through here.
    ///
    /// # Safety
    /// `slot` is below the capacity.
    #[inline(always)]
    pub(super) unsafe fn store(self, slot: usize, value: Value) {
        self.note_stored(value);
        let slots = self.header().slots;
        unsafe {
            tag_at(slots, slot).write(value.tag);
            slots.add(slot).write(value.bits);
        }
    }

    /// Stores `value` if that only replaces a plain value.
    #[inline(always)]
    pub(crate) fn try_replace(self, slot: usize, value: Value) -> bool {
        let old = self.raw(slot).tag;
        if old != value.tag {
            if !TagSet::PLAIN.has(old) {
                return false;
            }
            self.header().uniform = MIXED;
        }
        // SAFETY: a slot that has a value is below the length, and `value` is not vacant.
        unsafe { self.store(slot, value) };
        true
    }

    /// Stores `value`, which is set, if that only replaces a plain value or fills spare room at the end.
    #[inline(always)]
    pub(crate) fn try_put(self, slot: usize, value: Value) -> bool {
        if slot < self.len() {
            return self.try_replace(slot, value);
        }
        let fits = slot == self.len() && slot < self.header().capacity as usize;
        if fits {
            self.append(value);
        }
        fits
    }

    /// Adds a slot to an array that has room for it.
    #[inline(always)]
    pub(crate) fn append(self, value: Value) {
        let (slot, header) = (self.len(), self.header());
        assert!(slot < header.capacity as usize);
        header.uniform =
            if value.is_set() && (slot == 0 || header.uniform == value.tag) { value.tag } else { MIXED };
        header.holes += u32::from(!value.is_set());
        header.len += 1;
        // SAFETY: it has just been checked.
        unsafe { self.store(slot, value) };
    }

    /// Replaces whatever a slot holds, and gives that.
    #[inline]
    pub(super) fn swap(self, slot: usize, value: Value) -> Value {
        assert!(slot < self.len());
        let (old, header) = (self.raw(slot), self.header());
        header.holes = header.holes + u32::from(old.is_set()) - u32::from(value.is_set());
        if header.len == 1 && value.is_set() {
            header.uniform = value.tag;
        } else if header.uniform != value.tag {
            header.uniform = MIXED;
        }
        // SAFETY: the slot is below the length.
        unsafe { self.store(slot, value) };
        old
    }

    /// Adds holes of one kind until it has `len` slots, for which it has room.
    #[inline]
    pub(super) fn fill_to(self, len: usize, hole: Tag) {
        let Some(added) = len.checked_sub(self.len()).filter(|&added| added > 0) else { return };
        let header = self.header();
        assert!(len <= header.capacity as usize);
        // SAFETY: it has just been checked.
        unsafe {
            tag_at(header.slots, len - 1).write_bytes(hole as u8, added);
            header.slots.add(len - added).write_bytes(0, added);
        }
        (header.len, header.holes, header.uniform) = (len as u32, header.holes + added as u32, MIXED);
    }

    /// Drops the last slot, and gives what it held.
    #[inline]
    pub(super) fn drop_last(self) -> Value {
        let len = self.len().checked_sub(1).expect("it has a slot");
        let (last, header) = (self.raw(len), self.header());
        (header.len, header.holes) = (len as u32, header.holes - u32::from(!last.is_set()));
        last
    }

    /// Copies `count` slots from `from` on to those from `to` on.
    #[inline]
    pub(super) fn move_slots(self, from: usize, to: usize, count: usize) {
        assert!(from.max(to) + count <= self.len());
        let slots = self.header().slots;
        if count > 0 {
            if to > from {
                self.note_shifted(to - from);
            }
            // SAFETY: both ranges are below the length.
            unsafe {
                slots.add(from).copy_to(slots.add(to), count);
                tag_at(slots, from + count - 1).copy_to(tag_at(slots, to + count - 1), count);
            }
        }
    }
}

/// # Safety
/// `slots` is that of an array whose capacity is above `slot`.
#[inline(always)]
pub(super) unsafe fn tag_at(slots: *mut u64, slot: usize) -> *mut Tag {
    unsafe { slots.cast::<Tag>().offset((slot as isize + 1) * TAG_STEP as isize) }
}
