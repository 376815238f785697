//! Chooses between the dense and the sparse form, and drops the slots of removed elements.
//!
//! The limits in the two directions are a factor of two apart, so that rebuilding takes constant time on average.

use super::sparse::Sparse;
use super::{Array, HAS_SHIFT_LOG, IS_SPARSE, MIXED};
use crate::value::chain;
use crate::{Result, Tag, Value, Vm};

impl Array {
    /// The extent up to which the dense form is better. A slot that has a key costs several times as much.
    fn dense_limit(self) -> u64 {
        let count = self.count() as u64;
        if self.has_keys() || self.is_map() { 8 + count + count / 2 } else { 128 + 8 * count }
    }

    /// Whether a slot for this new index calls for the other form.
    #[inline]
    pub(super) fn would_change_form(self, index: u64) -> bool {
        match self.sparse() {
            Some(sparse) => {
                sparse.origin == 0
                    && index.max(sparse.extent()).max(self.keys().map_or(0, |keys| keys.written_below))
                        < self.dense_limit()
            }
            None => {
                index > self.len().max(self.header().capacity as usize) as u64
                    && index >= 2 * self.dense_limit()
            }
        }
    }

    /// Whether the slots of removed elements take too much room.
    #[inline]
    pub(super) fn is_wasteful(self) -> bool {
        let (slots, keys) = (self.row().len(), self.keys().map_or(0, |keys| keys.count));
        let in_use = self.count().max(keys);
        slots > 16 + 2 * in_use
            && (self.is_sparse() || (slots > 3 * keys && slots as u64 > 2 * self.dense_limit()))
    }

    /// Lays the elements out anew, in the form that suits an extent of at least `wanted`. `renumber` gives each index
    /// its new value, or drops it, and keeps the order.
    #[inline(never)]
    pub(super) fn rebuild(
        self,
        vm: &mut Vm,
        wanted: u64,
        renumber: impl Fn(u64) -> Option<u64>,
    ) -> Result<()> {
        let row = self.row();
        let append_from = if self.is_map() { 0 } else { self.next_index(vm) };
        // A cursor at an index that is dropped comes to be at its successor.
        let cursor = |index: u64| renumber(index).or(renumber(index + 1)).unwrap_or(index);
        let written_below = cursor(self.written_below());
        let in_use = (0..row.len()).filter(|&slot| row.raw(slot).is_set() || self.key_in(slot).is_some());
        let mut kept: Vec<(u64, usize)> =
            in_use.filter_map(|slot| Some((renumber(self.index_at(slot))?, slot))).collect();
        kept.sort_unstable();
        let extent = kept.last().map_or(0, |&(index, _)| index + 1).max(written_below);
        let is_dense = extent.max(wanted) <= self.dense_limit();
        let new = match is_dense {
            true => vm.new_detached_row(extent.max(wanted) as usize)?,
            false => vm.new_array(kept.len() + kept.len() / 2 + 1)?,
        };

        let fill_to = |len: u64| {
            new.fill_to(len.min(written_below) as usize, Tag::Unset);
            new.fill_to(len as usize, Tag::Vacant);
        };
        for &(index, slot) in &kept {
            if is_dense {
                fill_to(index);
            }
            new.append(Some(row.raw(slot)).filter(|held| held.is_set()).unwrap_or(Value::VACANT));
        }
        if is_dense {
            fill_to(extent);
        }
        let keys = self.make_own_keys(vm);
        keys.move_slots(
            kept.iter()
                .enumerate()
                .map(|(at, &(index, slot))| (slot, if is_dense { index as usize } else { at })),
        );
        keys.unset = written_below - kept.partition_point(|&(index, _)| index < written_below) as u64;
        (keys.first, keys.written_below) = (0, if is_dense { 0 } else { written_below });
        (keys.append_from, keys.key_from) = (cursor(append_from), cursor(keys.key_from));
        keys.sparse =
            (!is_dense).then(|| Box::new(Sparse::new(kept.iter().map(|&(index, _)| index).collect())));
        vm.heap.count_external(keys.bytes_used());
        chain::cut(self);
        self.take_over(new, is_dense);
        if is_dense && keys.count == 0 && keys.unset == 0 {
            self.header().keys = None;
        }
        Ok(())
    }

    /// Renumbers a dense map, whose indexes nothing can see while it is not iterated.
    #[inline(never)]
    pub(super) fn close_gaps(self, vm: &mut Vm) -> Result<()> {
        let mut len = 0;
        for slot in (0..self.len()).filter(|&slot| self.key_in(slot).is_some()) {
            // SAFETY: it is no higher than the slot.
            unsafe { self.store(len, self.raw(slot)) };
            len += 1;
        }
        let (header, first) = (self.header(), self.raw(0).tag);
        let is_uniform = len > 0 && (0..len).all(|slot| self.raw(slot).tag == first);
        (header.len, header.holes, header.uniform) = (len as u32, 0, if is_uniform { first } else { MIXED });
        self.make_own_keys(vm).close_gaps();
        self.shrink(vm)
    }

    pub(super) fn take_over(self, new: Self, is_dense: bool) {
        let (ours, theirs) = (self.header(), new.header());
        let log = ours.holes & HAS_SHIFT_LOG;
        (ours.slots, ours.len, ours.capacity, ours.holes, ours.uniform) = match is_dense {
            true => (theirs.slots, theirs.len, theirs.capacity, theirs.holes | log, theirs.uniform),
            false => (new.0.as_ptr().cast(), 0, 0, IS_SPARSE | log, MIXED),
        };
        ours.front_removals = ours.front_removals.min(super::storage::ADVANCED - 1);
        self.note_rebuilt();
    }
}
