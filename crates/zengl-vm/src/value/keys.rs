//! The string keys of an array.
//!
//! Records that get the same keys in the same order share one immutable table, a *shape*, so a record
//! costs no more than an object and `rec['key']` can remember its slot. Any other array with keys, and
//! any array with an unset slot, owns its table.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ptr::NonNull;

use foldhash::HashMap;
use hashbrown::HashTable;

use crate::Str;

pub(crate) const MAX_SHAPE_KEYS: usize = 24;
const MAX_SHAPE_KEY_BYTES: usize = 64;
/// Shapes are never freed. Computed keys get a small share, so that dictionaries cannot use them up.
const MAX_SHAPES: usize = 4096;
const MAX_COMPUTED_SHAPES: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub slots: HashTable<(Str, u32)>,
    pub by_slot: Vec<Option<Str>>,
    /// Whether this is a shape. A shape's keys name the slots from 0 on, without a gap.
    pub is_shared: bool,
    /// The number of slots that are `Unset`.
    pub unset: u32,
    /// `a[]` is no lower than this.
    pub append_from: u32,
    /// A new key's slot is no lower than this, unless it is in `freed`.
    pub free_from: u32,
    pub freed: BinaryHeap<Reverse<u32>>,
}

impl Keys {
    #[inline(always)]
    pub fn find(&self, key: Str) -> Option<usize> {
        self.slots
            .find(key.hash(), |&(known, _)| known.0 == key.0 || known == key)
            .map(|&(_, slot)| slot as usize)
    }

    pub fn find_bytes(&self, key: &[u8]) -> Option<usize> {
        let hash = super::string::hash_bytes(key);
        self.slots.find(hash, |(known, _)| known.bytes() == key).map(|&(_, slot)| slot as usize)
    }

    #[inline(always)]
    pub fn at(&self, slot: usize) -> Option<Str> {
        self.by_slot.get(slot).copied().flatten()
    }

    pub fn add(&mut self, key: Str, slot: usize) {
        self.slots.insert_unique(key.hash(), (key, slot as u32), |(known, _)| known.hash());
        if self.by_slot.len() <= slot {
            self.by_slot.resize(slot + 1, None);
        }
        self.by_slot[slot] = Some(key);
    }

    /// Follows the insertion of a slot at `index`.
    pub fn open_gap(&mut self, index: usize) {
        if index < self.by_slot.len() {
            self.by_slot.insert(index, None);
            self.slots
                .iter_mut()
                .filter(|(_, slot)| *slot as usize >= index)
                .for_each(|(_, slot)| *slot += 1);
        }
        self.rewind(index);
    }

    /// Follows the removal of the slot at `index`.
    pub fn close_gap(&mut self, index: usize) {
        if index < self.by_slot.len() {
            if let Some(key) = self.by_slot.remove(index)
                && let Ok(entry) = self.slots.find_entry(key.hash(), |&(known, _)| known == key)
            {
                entry.remove();
            }
            if index < self.by_slot.len() {
                self.slots
                    .iter_mut()
                    .filter(|(_, slot)| *slot as usize > index)
                    .for_each(|(_, slot)| *slot -= 1);
            }
        }
        self.rewind(index);
    }

    /// Makes the cursors look again at the slots from `index` on.
    pub fn rewind(&mut self, index: usize) {
        self.append_from = 0;
        self.free_from = self.free_from.min(index as u32);
    }

    pub fn bytes_used(&self) -> usize {
        size_of::<Self>() + self.slots.allocation_size() + self.by_slot.capacity() * size_of::<Str>()
    }
}

/// All the shapes of one VM.
#[derive(Default)]
pub(crate) struct Shapes {
    /// By the shape extended and the hash of the key added.
    next: HashMap<(Option<NonNull<Keys>>, u64), Box<Keys>>,
    computed: usize,
}

impl Shapes {
    /// The shape with `key` after the keys of `from`, unless that would be one too many.
    pub fn extend(&mut self, from: Option<&Keys>, key: Str, is_literal: bool) -> Option<NonNull<Keys>> {
        let step = (from.map(NonNull::from), key.hash());
        let slot = from.map_or(0, |from| from.by_slot.len());
        if let Some(known) = self.next.get(&step) {
            return (known.at(slot) == Some(key)).then(|| NonNull::from(&**known));
        }
        let is_spent = self.next.len() >= MAX_SHAPES || (!is_literal && self.computed >= MAX_COMPUTED_SHAPES);
        if is_spent || slot >= MAX_SHAPE_KEYS || key.len() > MAX_SHAPE_KEY_BYTES {
            return None;
        }
        self.computed += usize::from(!is_literal);
        let mut shape = Box::new(from.cloned().unwrap_or_default());
        shape.is_shared = true;
        shape.add(key, slot);
        Some(NonNull::from(&**self.next.entry(step).or_insert(shape)))
    }

    /// Every key of every shape, for the collector.
    pub fn keys(&self) -> impl Iterator<Item = Str> {
        self.next.values().filter_map(|shape| shape.by_slot.last().copied().flatten())
    }
}
