//! Inserting and removing slots, which the language itself never does but list functions do.

use super::array::tag_at;
use super::chain;
use crate::{Array, Result, Tag, Value, Vm};

impl Array {
    /// One more than the last slot that has a value or a key.
    #[inline]
    pub fn end(self) -> usize {
        (0..self.len())
            .rfind(|&index| self.raw(index).is_set() || self.key_at(index).is_some())
            .map_or(0, |last| last + 1)
    }

    /// Drops the slots from [`Self::end`] on, so that `a[]` follows the last one in use.
    #[inline]
    pub fn trim(self, vm: &mut Vm) {
        if self.header().holes > 0 {
            for index in (self.end()..self.len()).rev() {
                self.remove(vm, index);
            }
        }
    }

    /// Gives an array without keys those of `model`, if that takes no copying and it has a slot for each.
    #[inline]
    pub fn share_keys_of(self, model: Self) -> bool {
        let fits = model.keys().is_some_and(|keys| keys.is_shared && keys.by_slot.len() <= self.len());
        let is_possible = fits && self.header().keys.is_none();
        if is_possible {
            self.header().keys = model.header().keys;
        }
        is_possible
    }

    /// Moves the slots from `index` on up by one, with their keys, and stores `value` in the gap.
    pub fn insert(self, vm: &mut Vm, index: usize, value: Value) -> Result<()> {
        let len = self.len();
        if index >= len {
            return self.set(vm, index, value);
        }
        let value = value.read()?;
        chain::cut(self);
        self.push(vm, value)?;
        if self.header().keys.is_some() {
            self.make_own_keys(vm).open_gap(index);
        }
        let slots = self.header().slots;
        // SAFETY: `index` is below `len`, which the push has made a slot.
        unsafe {
            slots.add(index).copy_to(slots.add(index + 1), len - index);
            tag_at(slots, len - 1).copy_to(tag_at(slots, len), len - index);
            slots.add(index).write(value.bits);
            tag_at(slots, index).write(value.tag);
        }
        Ok(())
    }

    /// Removes the slot with its key, and moves the later ones down by one.
    #[inline]
    pub fn remove(self, vm: &mut Vm, index: usize) {
        let len = self.len();
        if index >= len {
            return;
        }
        if self.uniform_tag().is_none_or(|tag| tag == Tag::Reference) {
            chain::cut(self);
        }
        if !self.raw(index).is_set() {
            // Filling the hole brings the counts of holes up to date.
            self.overwrite(index, Value::ZERO);
        }
        if self.header().keys.is_some() {
            self.make_own_keys(vm).close_gap(index);
        }
        let (slots, later) = (self.header().slots, len - index - 1);
        if later > 0 {
            // SAFETY: both ranges are below `len`.
            unsafe {
                slots.add(index + 1).copy_to(slots.add(index), later);
                tag_at(slots, len - 1).copy_to(tag_at(slots, len - 2), later);
            }
        }
        self.header().len -= 1;
    }
}
