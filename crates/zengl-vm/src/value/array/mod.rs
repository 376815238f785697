//! Arrays, maps and instances. All three are a header and a [row](row) of slots, and may have [keys](keyed).
//!
//! An element has an *index*, which is what scripts, references and iterations know it by, and lies in a *slot* of
//! the row. In a *dense* array the two are equal. An array whose indexes are far apart is [sparse] instead. So is one
//! that keeps losing and gaining keys, since a new key always gets a higher index than those before it.

mod copy;
mod keyed;
mod rebuild;
pub(crate) mod row;
mod shift;
pub(crate) mod sparse;
mod storage;

use std::ptr::NonNull;

pub use storage::MAX_SLOTS;
pub(crate) use storage::{MAX_INLINE, inline_cell, tag_bytes};

use super::keys::Keys;
use super::reference::Place;
use crate::{Result, Tag, Value, Vm, fault};

/// What `uniform` says of an array whose tags differ, or that has holes.
pub(crate) const MIXED: Tag = Tag::Vacant;
/// Two flags share a word with the count of holes, so that one test for 0 shows an array to be a plain row.
pub(crate) const IS_SPARSE: u32 = 1 << 31;
pub(crate) const HAS_SHIFT_LOG: u32 = 1 << 30;

/// A handle to an array, a map or an instance. Two are equal if they are the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Array(pub(crate) NonNull<Header>);

#[repr(C)]
pub(crate) struct Header {
    /// A sparse array has no slots of its own, and here has the dense array that is its row.
    pub slots: *mut u64,
    pub keys: Option<NonNull<Keys>>,
    pub len: u32,
    pub capacity: u32,
    /// The number of slots below `len` that are not set, and the flags.
    pub holes: u32,
    /// The tag of every slot below `len`, or [`MIXED`].
    pub uniform: Tag,
    /// Whether it is an array, a map or an instance.
    pub kind: Tag,
    /// Whether a `for ... in` may be part-way through it.
    pub is_iterated: bool,
    /// See [`storage::ADVANCED`].
    pub front_removals: u8,
}

impl Array {
    #[inline(always)]
    pub(crate) fn header<'a>(self) -> &'a mut Header {
        // SAFETY: a handle points to a live header, and callers drop the borrow before making another.
        unsafe { &mut *self.0.as_ptr() }
    }

    /// Whether it is an array, a map or an instance.
    #[inline(always)]
    pub fn kind(self) -> Tag {
        self.header().kind
    }

    /// Whether it is a map.
    #[inline(always)]
    pub fn is_map(self) -> bool {
        self.kind() == Tag::Map
    }

    /// The number of elements.
    #[inline(always)]
    pub fn count(self) -> usize {
        let row = self.row();
        row.len() - row.holes()
    }

    /// Whether it is dense, and its elements have the indexes from 0 to the count less 1.
    #[inline(always)]
    pub fn is_contiguous(self) -> bool {
        self.header().holes & !HAS_SHIFT_LOG == 0
    }

    /// What is at an index, which may be a reference; `None` if that is not set.
    #[inline(always)]
    pub fn element(self, index: u64) -> Option<Value> {
        Some(self.held(index)).filter(|value| value.is_set())
    }

    /// What reading at an index gives: references are followed, and what is not set is null.
    #[inline(always)]
    pub fn get(self, index: u64) -> Result<Value> {
        self.held(index).read()
    }

    #[inline(always)]
    pub(crate) fn held(self, index: u64) -> Value {
        if index < self.len() as u64 {
            return self.raw(index as usize);
        }
        self.slot_at(index).map_or(Value::VACANT, |slot| self.row().raw(slot))
    }

    /// The slot of an index, if it has one. It may not be set.
    #[inline(always)]
    pub(crate) fn slot_at(self, index: u64) -> Option<usize> {
        if index < self.len() as u64 { Some(index as usize) } else { self.sparse()?.find(index) }
    }

    #[inline(always)]
    pub(crate) fn index_at(self, slot: usize) -> u64 {
        self.sparse().map_or(slot as u64, |sparse| sparse.index_at(slot))
    }

    /// The first index from `index` on that is set.
    #[inline]
    pub fn next_set(self, index: u64) -> Option<u64> {
        self.next_slot(index, 0).map(|slot| self.index_at(slot))
    }

    /// The slot of the first element from `index` on. It is found at once if `previous` is the slot before.
    #[inline(always)]
    pub(crate) fn next_slot(self, index: u64, previous: usize) -> Option<usize> {
        if self.header().holes == 0 {
            return (index < self.len() as u64).then_some(index as usize);
        }
        if let Some(slot) = self.sparse().and_then(|sparse| sparse.after(self.row(), index, previous)) {
            return Some(slot);
        }
        let (row, first) = (self.row(), self.skip_removed());
        match self.sparse() {
            Some(sparse) => sparse.next(row, index, first, previous),
            None => (usize::try_from(index).ok()?.max(first)..row.len()).find(|&slot| row.raw(slot).is_set()),
        }
    }

    /// The slot of each element, in order of index.
    #[inline(always)]
    fn slots(self) -> impl Iterator<Item = usize> {
        let mut previous = None;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let slot = match previous {
                    _ if self.header().holes != 0 => self.slot_after_holes(previous),
                    None => (self.len() > 0).then_some(0),
                    Some(slot) => Some(slot + 1).filter(|&next| next < self.len()),
                }?;
                previous = Some(slot);
                previous
            },
        )
    }

    #[inline(never)]
    fn slot_after_holes(self, previous: Option<usize>) -> Option<usize> {
        self.next_slot(previous.map_or(0, |slot| self.index_at(slot) + 1), previous.unwrap_or(0))
    }

    /// Each element in order, with its index. Use [`Value::read`] to follow a reference. The array must not change
    /// meanwhile.
    #[inline(always)]
    pub fn elements(self) -> impl Iterator<Item = (u64, Value)> {
        self.slots().map(move |slot| (self.index_at(slot), self.row().raw(slot)))
    }

    /// As [`Self::elements`], with the key of each that has one in place of its index.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (Value, Value)> {
        self.slots().map(move |slot| (self.name_in(slot), self.row().raw(slot)))
    }

    /// Stores `value` at an index as `=` does, even if that has a key.
    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: u64, value: Value) -> Result<()> {
        self.set_and_get(vm, index, value).map(drop)
    }

    /// As [`Self::set`], and gives what the place then holds.
    #[inline(always)]
    pub(crate) fn set_and_get(self, vm: &mut Vm, index: u64, value: Value) -> Result<Value> {
        let is_plain = self.kind() == Tag::Array && value.tag != Tag::Reference;
        if is_plain && usize::try_from(index).is_ok_and(|slot| self.try_put(slot, value)) {
            return Ok(value);
        }
        let has_no_key = self.keys().is_none() || (index == self.len() as u64 && !self.is_sparse());
        if is_plain && has_no_key && self.held(index).tag != Tag::Reference {
            return self.put(vm, index, value).map(|_| value);
        }
        Place::at(self, index).assign(vm, value)
    }

    /// Stores `value` after the last index that has been written.
    #[inline(always)]
    pub fn push(self, vm: &mut Vm, value: Value) -> Result<()> {
        self.set(vm, self.extent(), value)
    }

    /// One more than the highest index that has a slot.
    #[inline(always)]
    pub(crate) fn extent(self) -> u64 {
        self.sparse().map_or(self.len() as u64, |sparse| sparse.extent())
    }

    /// Replaces what is at an index that has no key, even a reference.
    pub(crate) fn replace(self, vm: &mut Vm, index: u64, value: Value) -> Result<()> {
        self.check_numbered()?;
        self.put(vm, index, value).map(drop)
    }

    /// Gives the slot.
    #[inline(always)]
    fn put(self, vm: &mut Vm, index: u64, value: Value) -> Result<usize> {
        let len = self.len();
        if index != len as u64 || self.is_sparse() {
            return self.put_anywhere(vm, index, value);
        }
        self.grow(vm, len)?;
        self.append(value);
        Ok(len)
    }

    fn put_anywhere(self, vm: &mut Vm, index: u64, value: Value) -> Result<usize> {
        if let Some(slot) = self.slot_at(index) {
            self.overwrite(slot, value);
            return Ok(slot);
        }
        if index > i64::MAX as u64 {
            return Err(fault!("an array has no index above {}", i64::MAX));
        }
        if self.would_change_form(index) {
            self.rebuild(vm, index + 1, Some)?;
        }
        let (row, slot) = (self.row(), self.add_slot(vm, index)?);
        if slot < row.len() {
            self.overwrite(slot, value)
        } else {
            row.append(value)
        }
        Ok(slot)
    }

    /// Makes room for an index. The slot is just beyond the row, unless it has been filled in as a hole.
    fn add_slot(self, vm: &mut Vm, index: u64) -> Result<usize> {
        if self.is_sparse() {
            return self.add_sparse_slot(vm, index);
        }
        let slot = usize::try_from(index).unwrap_or(usize::MAX);
        self.grow(vm, slot)?;
        self.fill_to(slot, Tag::Vacant);
        Ok(slot)
    }

    /// Fails unless it is an array, whose elements need no keys.
    #[inline(always)]
    pub fn check_numbered(self) -> Result<()> {
        match self.kind() {
            Tag::Array => Ok(()),
            Tag::Map => Err(fault!("a map has keys and no slot numbers, so this needs an array")),
            _ => Err(self.sealed_fault()),
        }
    }

    #[cold]
    fn sealed_fault(self) -> crate::Fault {
        let class = self.class_name().unwrap_or_default();
        fault!(
            "an instance has the fields of its class, `{class}`, and nothing can be added to it or removed from it"
        )
    }

    /// Replaces what a slot of the row holds, even a reference.
    #[inline]
    pub(crate) fn overwrite(self, slot: usize, value: Value) {
        let old = self.row().swap(slot, value);
        if old.tag == Tag::Reference {
            super::chain::cut(self);
        } else if old.tag == Tag::Unset {
            let keys = self.own_keys().expect("unsetting gives an array its own keys");
            keys.unset -= 1;
            keys.first = keys.first.min(slot);
        }
        if let Some(sparse) = self.sparse().filter(|_| old.is_set() != value.is_set()) {
            sparse.note_change(slot, value.is_set());
        }
    }

    /// Makes the element itself unset, whatever it holds, and gives up its key.
    pub fn unset(self, vm: &mut Vm, index: u64) -> Result<()> {
        let slot = self.slot_at(index).map_or_else(|| self.put(vm, index, Value::VACANT), Ok)?;
        self.unset_slot(vm, slot)
    }

    pub(crate) fn unset_slot(self, vm: &mut Vm, slot: usize) -> Result<()> {
        if self.kind() == Tag::Instance {
            return Err(self.sealed_fault());
        }
        let keys = self.make_own_keys(vm);
        keys.unset += 1;
        keys.remove(slot);
        self.overwrite(slot, Value::UNSET);
        if self.is_map() && !self.header().is_iterated && !self.is_sparse() {
            return if self.holes() > 8 + self.count() { self.close_gaps(vm) } else { Ok(()) };
        }
        if self.is_wasteful() { self.rebuild(vm, 0, Some) } else { Ok(()) }
    }

    /// The first slot of the row that is not unset. Remembering it keeps "take the oldest" quick.
    fn skip_removed(self) -> usize {
        let (row, Some(keys)) = (self.row(), self.own_keys()) else { return 0 };
        while row.raw(keys.first).tag == Tag::Unset {
            keys.first += 1;
        }
        keys.first
    }

    /// The index that `a[]` names.
    #[inline]
    pub fn next_index(self, vm: &mut Vm) -> u64 {
        /// An array without keys gets a table for its cursor only when the search is longer than this.
        const SHORT_SEARCH: u64 = 16;
        if self.is_contiguous() {
            return self.len() as u64;
        }
        let (unset, cursor) = self.keys().map_or((0, 0), |keys| (keys.unset, keys.append_from));
        let start = (self.count() as u64 + unset).max(cursor);
        let is_taken = |slot| self.row().raw(slot).tag != Tag::Vacant || self.key_in(slot).is_some();
        let index = (start..).find(|&index| !self.slot_at(index).is_some_and(is_taken)).unwrap_or(start);
        if index - start > SHORT_SEARCH || self.own_keys().is_some() {
            self.make_own_keys(vm).append_from = index;
        }
        index
    }

    /// Whether some index below the last element's has never been written.
    pub fn has_gaps(self) -> bool {
        !self.is_contiguous() && self.next_set(self.written_below()).is_some()
    }

    /// The lowest index that has never been assigned or unset.
    fn written_below(self) -> u64 {
        let known =
            self.keys().map_or(0, |keys| if self.is_map() { keys.key_from } else { keys.written_below });
        (known..).find(|&index| self.held(index).tag == Tag::Vacant).unwrap_or(known)
    }
}
