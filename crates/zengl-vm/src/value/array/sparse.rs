//! Which index each slot of a sparse array has.
//!
//! Slots are in order of arrival, which for keys and for most other uses is that of their indexes. The hash table that
//! finds an index, and the tree that orders those which came out of turn, are filled only when they are asked.

use std::collections::BTreeMap;

use hashbrown::HashTable;

use super::{Array, IS_SPARSE};
use crate::value::keys::hash_word;
use crate::{Result, Value, Vm};

/// So few slots are searched one by one, and kept in order by moving them.
const FEW: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct Sparse {
    /// For each slot, its index plus `origin`.
    positions: Vec<u64>,
    /// The number of elements that have been removed from the front, so that all others have moved down.
    pub(super) origin: u64,
    /// One more than the highest position.
    end: u64,
    /// So many slots at the start are in order.
    sorted: usize,
    /// The set slots from `sorted` up to `ordered`, by position.
    out_of_turn: BTreeMap<u64, u32>,
    ordered: usize,
    /// The first so many slots as it has entries.
    by_position: HashTable<u32>,
}

impl Sparse {
    /// For slots with these indexes, which rise.
    pub(super) fn new(positions: Vec<u64>) -> Self {
        let end = positions.last().map_or(0, |last| last + 1);
        Self { sorted: positions.len(), ordered: positions.len(), end, positions, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn index_at(&self, slot: usize) -> u64 {
        self.positions.get(slot).map_or(0, |position| position.wrapping_sub(self.origin))
    }

    /// Whether the slot is that of an element which has been removed from the front.
    pub(super) fn has_left(&self, slot: usize) -> bool {
        self.positions[slot] < self.origin
    }

    pub(super) fn extent(&self) -> u64 {
        self.end.saturating_sub(self.origin)
    }

    pub(super) fn is_sorted(&self) -> bool {
        self.sorted == self.positions.len()
    }

    #[inline]
    pub(super) fn find(&mut self, index: u64) -> Option<usize> {
        let wanted = index.checked_add(self.origin).filter(|&wanted| wanted < self.end)?;
        let Self { positions, by_position, .. } = self;
        // The indexes at the start or at the end often have no gaps.
        let ends = [
            wanted.wrapping_sub(*positions.first()?),
            (positions.len() as u64).wrapping_sub(self.end - wanted),
        ];
        if let Some(slot) = ends.into_iter().find(|&slot| positions.get(slot as usize) == Some(&wanted)) {
            return Some(slot as usize);
        }
        if positions.len() <= FEW {
            return positions.iter().position(|&position| position == wanted);
        }
        let hash = |&slot: &u32| hash_word(positions[slot as usize]);
        for slot in by_position.len() as u32..positions.len() as u32 {
            by_position.insert_unique(hash(&slot), slot, hash);
        }
        by_position
            .find(hash_word(wanted), |&slot| positions[slot as usize] == wanted)
            .map(|&slot| slot as usize)
    }

    /// As [`Self::next`], if the slot `previous` is just before `index` and an element follows.
    #[inline(always)]
    pub(super) fn after(&self, row: Array, index: u64, previous: usize) -> Option<usize> {
        (self.is_sorted() && *self.positions.get(previous)? + 1 == index.wrapping_add(self.origin))
            .then_some(())?;
        (previous + 1..row.len().min(previous + FEW)).find(|&slot| row.raw(slot).is_set())
    }

    /// The slot of the first element from `index` on. No slot below `first` is set.
    pub(super) fn next(&mut self, row: Array, index: u64, first: usize, previous: usize) -> Option<usize> {
        let (wanted, sorted) = (index.checked_add(self.origin)?, &self.positions[..self.sorted]);
        let start = match sorted.get(previous) {
            Some(&position) if position + 1 == wanted => previous + 1,
            _ => sorted.partition_point(|&position| position < wanted),
        };
        let is_set = |slot: &usize| row.raw(*slot).is_set();
        if self.is_sorted() {
            return (start.max(first)..self.sorted).find(is_set);
        }
        let arrivals = (self.ordered..self.positions.len()).filter(is_set);
        self.out_of_turn.extend(arrivals.map(|slot| (self.positions[slot], slot as u32)));
        self.ordered = self.positions.len();
        let other = self.out_of_turn.range(wanted..).next();
        let is_before = |slot: &usize| other.is_none_or(|(&position, _)| self.positions[*slot] < position);
        (start.max(first)..self.sorted)
            .take_while(is_before)
            .find(is_set)
            .or(other.map(|(_, &slot)| slot as usize))
    }

    /// Notes that a slot has become set, or a hole.
    pub(super) fn note_change(&mut self, slot: usize, is_set: bool) {
        if (self.sorted..self.ordered).contains(&slot) {
            match is_set {
                true => self.out_of_turn.insert(self.positions[slot], slot as u32),
                false => self.out_of_turn.remove(&self.positions[slot]),
            };
        }
    }

    /// Forgets the last slot of an array that is sorted.
    pub(super) fn drop_last(&mut self) {
        let Some(position) = self.positions.pop() else { return };
        let slot = self.positions.len();
        if let Ok(entry) = self.by_position.find_entry(hash_word(position), |&known| known as usize == slot) {
            entry.remove();
        }
        (self.sorted, self.ordered, self.end) =
            (slot, slot, self.positions.last().map_or(0, |last| last + 1));
    }

    pub(crate) fn bytes_used(&self) -> usize {
        self.positions.capacity() * 8 + self.by_position.allocation_size() + self.out_of_turn.len() * 24
    }
}

impl Array {
    #[inline(always)]
    pub(crate) fn is_sparse(self) -> bool {
        self.header().holes & IS_SPARSE != 0
    }

    #[inline(always)]
    pub(super) fn sparse<'a>(self) -> Option<&'a mut Sparse> {
        self.is_sparse().then(|| self.own_keys()?.sparse.as_deref_mut())?
    }

    /// As [`Self::add_slot`].
    pub(super) fn add_sparse_slot(self, vm: &mut Vm, index: u64) -> Result<usize> {
        let (row, keys) = (self.row(), self.make_own_keys(vm));
        let (sparse, len) = (keys.sparse.as_mut().expect("it is sparse"), row.len());
        row.grow(vm, len)?;
        vm.heap.count_external(2 * size_of::<u64>());
        let position = index + sparse.origin;
        let can_move =
            len < FEW && sparse.is_sorted() && keys.by_slot.is_empty() && sparse.by_position.is_empty();
        let slot = if can_move { sparse.positions.partition_point(|&other| other < position) } else { len };
        if can_move || (sparse.is_sorted() && position >= sparse.end) {
            (sparse.sorted, sparse.ordered) = (len + 1, len + 1);
        }
        sparse.positions.insert(slot, position);
        sparse.end = sparse.end.max(position + 1);
        // An index that was unset has lost its slot, but still counts among the unset ones.
        let was_unset = index < keys.written_below;
        if slot < len || was_unset {
            let hole = if was_unset { Value::UNSET } else { Value::VACANT };
            row.append(hole);
            row.move_slots(slot, slot + 1, len - slot);
            // SAFETY: the slot is below the length.
            unsafe { row.store(slot, hole) };
            keys.first = keys.first.min(slot);
        }
        Ok(slot)
    }
}
