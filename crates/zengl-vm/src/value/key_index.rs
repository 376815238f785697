//! The hash table that finds the slot of a key: open addressing with linear probing.
//!
//! An entry is one word. Its low bits are the slot plus 1, and the others are those of the hash that have not chosen its
//! place. So a key that is missing costs one access to memory, where a general table of slots would take two.

/// A removed entry: it has no slot, and does not end a search.
const REMOVED: u32 = 1 << 31;

#[derive(Clone, Default)]
pub(super) struct KeyIndex {
    /// A power of two of them, of which at most half are taken.
    entries: Box<[u32]>,
    taken: usize,
}

impl KeyIndex {
    /// With room for half as many keys again as `count`, in the first `slots` and as many more.
    pub fn new(count: usize, slots: usize) -> Self {
        // A small table can afford to be emptier, which spares it collisions and a step of growth.
        let size = if count < 512 { 6 * count } else { 3 * count };
        Self { entries: vec![0; size.max(2 * slots).max(4).next_power_of_two()].into(), taken: 0 }
    }

    #[inline(always)]
    pub fn exists(&self) -> bool {
        !self.entries.is_empty()
    }

    #[inline(always)]
    pub fn has_room_for(&self, slot: usize) -> bool {
        2 * self.taken < self.entries.len() && slot + 1 < self.entries.len()
    }

    pub fn bytes_used(&self) -> usize {
        size_of_val(&*self.entries)
    }

    /// The position of the entry and the slot, for the first slot with this hash that `is_it`.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_it: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        let mask = self.entries.len().checked_sub(1)?;
        let mut at = hash as usize & mask;
        loop {
            let entry = Some(self.entries[at]).filter(|&entry| entry != 0)?;
            let slot = (entry as usize & mask).wrapping_sub(1);
            if (entry ^ hash) as usize <= mask && is_it(slot) {
                return Some((at, slot));
            }
            at = (at + 1) & mask;
        }
    }

    /// There is room, and the key is not here yet.
    #[inline(always)]
    pub fn insert(&mut self, hash: u32, slot: usize) {
        let mask = self.entries.len() - 1;
        let mut at = hash as usize & mask;
        while self.entries[at] as usize & mask != 0 {
            at = (at + 1) & mask;
        }
        self.taken += usize::from(self.entries[at] == 0);
        self.entries[at] = hash & !(mask as u32) | (slot as u32 + 1);
    }

    #[inline(always)]
    pub fn remove(&mut self, hash: u32, slot: usize) {
        if let Some((at, _)) = self.find(hash, |found| found == slot) {
            let is_last = self.entries[(at + 1) & (self.entries.len() - 1)] == 0;
            self.entries[at] = if is_last { 0 } else { REMOVED };
            self.taken -= usize::from(is_last);
        }
    }
}
