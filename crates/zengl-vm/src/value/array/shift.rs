//! Inserting and removing elements so that the later ones move, which list functions do.

use super::storage::ADVANCED;
use super::{Array, MAX_INLINE};
use crate::value::chain;
use crate::{Key, Result, Tag, Value, Vm};

/// Moving this many slots down is as quick as anything else that could remove the first.
const SHORT_MOVE: usize = 256;
/// An array whose first element has been removed this often is taken to be a queue.
const QUEUE_REMOVALS: u8 = 8;

/// So few keys are renumbered at once.
const FEW_KEYS: usize = 8;

impl Array {
    /// Drops the slots after the last one that has a value or a key, so that `a[]` follows that. Gives that index.
    #[inline]
    pub fn trim(self, vm: &mut Vm) -> Result<u64> {
        self.check_numbered()?;
        if !self.is_contiguous() {
            self.drop_trailing_holes(vm)?;
        }
        Ok(self.extent())
    }

    #[inline(never)]
    fn drop_trailing_holes(self, vm: &mut Vm) -> Result<()> {
        if self.sparse().is_some_and(|sparse| !sparse.is_sorted()) {
            self.rebuild(vm, 0, Some)?;
        }
        let (row, mut unset) = (self.row(), 0);
        let written_below = self.keys().map_or(0, |keys| keys.written_below);
        while let Some(last) = row.len().checked_sub(1)
            && !row.raw(last).is_set()
            && self.key_in(last).is_none()
        {
            let is_counted_below = self.sparse().is_some_and(|sparse| sparse.has_left(last))
                || self.index_at(last) < written_below;
            unset += u64::from(row.drop_last().tag == Tag::Unset && !is_counted_below);
            if let Some(sparse) = self.sparse() {
                sparse.drop_last();
            }
        }
        let extent = self.extent();
        if let Some(keys) = self.own_keys() {
            keys.unset -= unset + written_below.saturating_sub(extent);
            keys.first = keys.first.min(row.len());
            for cursor in [&mut keys.written_below, &mut keys.append_from, &mut keys.key_from] {
                *cursor = extent.min(*cursor);
            }
        }
        row.shrink(vm)
    }

    /// Removes the last element, and gives what it reads.
    #[inline]
    pub fn pop(self, vm: &mut Vm) -> Result<Option<Value>> {
        let end = self.trim(vm)?;
        // A key that has no value may stand after it.
        let last =
            (0..self.row().len()).rev().find(|&slot| self.row().raw(slot).is_set()).filter(|_| end > 0);
        let Some(slot) = last else { return Ok(None) };
        let held = self.row().raw(slot);
        let value = held.read()?;
        if self.keys().is_none() && held.tag != Tag::Reference {
            self.drop_last();
            self.shrink(vm)?;
        } else {
            self.unset_slot(vm, slot)?;
        }
        self.trim(vm).map(|_| Some(value))
    }

    /// Moves the elements from `index` on up by one, with their keys, and stores `value` in the gap.
    pub fn insert(self, vm: &mut Vm, index: u64, value: Value) -> Result<()> {
        self.check_numbered()?;
        let (value, len) = (value.read()?, self.len());
        if index >= self.extent() {
            return self.set(vm, index, value);
        }
        chain::cut(self);
        if self.is_plain_row() {
            self.push(vm, value)?;
            self.move_slots(index as usize, index as usize + 1, len - index as usize);
            // SAFETY: the index is below the length.
            unsafe { self.store(index as usize, value) };
        } else if self.extent() > i64::MAX as u64 {
            return self.set(vm, self.extent(), value);
        } else {
            self.rebuild(vm, 0, |old| Some(old + u64::from(old >= index)))?;
            self.set(vm, index, value)?;
        }
        vm.heap.log_shift(self, index, true);
        Ok(())
    }

    /// Removes what is at `index` with its key, and moves the later elements down by one.
    #[inline]
    pub fn remove(self, vm: &mut Vm, index: u64) -> Result<()> {
        self.check_numbered()?;
        if index >= self.extent() {
            return Ok(());
        }
        if self.uniform_tag().is_none_or(|tag| tag == Tag::Reference) {
            chain::cut(self);
        }
        let (len, is_plain) = (self.len(), self.is_plain_row());
        if index == 0 && is_plain && self.uniform_tag().is_some() && len > 2 * MAX_INLINE {
            self.advance();
        } else if index == 0 && (self.is_sparse() || self.is_long_queue()) {
            self.remove_first_sparsely(vm)?;
        } else if is_plain {
            let slot = index as usize;
            self.move_slots(slot + 1, slot, len - slot - 1);
            self.drop_last();
        } else {
            self.rebuild(vm, 0, |old| (old != index).then(|| old - u64::from(old > index)))?;
        }
        vm.heap.log_shift(self, index, false);
        self.row().shrink(vm)
    }

    /// Removes the element under `key`, and gives what it held. Later elements move down as for [`Self::remove`], but in
    /// a long array where all of them have keys that may wait.
    pub fn take_key(self, vm: &mut Vm, key: Key) -> Result<Option<Value>> {
        let Some((index, held)) = self.find(key).zip(self.lookup(key)) else { return Ok(None) };
        if self.is_map() || (self.count() > FEW_KEYS && !self.has_numbered_after(index)) {
            return self.remove_key(vm, key);
        }
        self.remove(vm, index)?;
        self.trim(vm).map(|_| Some(held))
    }

    fn has_numbered_after(self, index: u64) -> bool {
        let numbered = self.count().saturating_sub(self.keys().map_or(0, |keys| keys.count));
        let mut slots = self.slots().filter(|&slot| self.key_in(slot).is_none());
        numbered
            .checked_sub(1)
            .and_then(|last| slots.nth(last))
            .is_some_and(|slot| self.index_at(slot) > index)
    }

    /// Whether nothing but its slots has to change when they move.
    #[inline(always)]
    fn is_plain_row(self) -> bool {
        self.is_contiguous() && self.keys().is_none()
    }

    /// Counts a removal of the first element.
    fn is_long_queue(self) -> bool {
        let header = self.header();
        if header.len as usize <= SHORT_MOVE {
            return false;
        }
        header.front_removals += u8::from(header.front_removals < ADVANCED - 1);
        header.front_removals > QUEUE_REMOVALS
    }

    /// A sparse array moves all its elements down at once, by counting their indexes from a later origin.
    fn remove_first_sparsely(self, vm: &mut Vm) -> Result<()> {
        if !self.is_sparse() {
            self.rebuild(vm, u64::MAX, Some)?;
        }
        let keys = self.make_own_keys(vm);
        match self.slot_at(0) {
            Some(slot) => {
                keys.remove(slot);
                self.overwrite(slot, Value::UNSET);
            }
            None => keys.unset -= u64::from(keys.written_below > 0),
        }
        keys.sparse.as_mut().expect("it is sparse").origin += 1;
        for cursor in [&mut keys.written_below, &mut keys.append_from, &mut keys.key_from] {
            *cursor = cursor.saturating_sub(1);
        }
        if self.is_wasteful() { self.rebuild(vm, 0, Some) } else { Ok(()) }
    }
}
