//! The slots of a map's small integer keys, by key. Where ids or counts are close together, that needs no hashing.

use std::ptr::NonNull;

use super::keys::Key;
use crate::Tag;

/// There are from this many entries for each key to twice as many.
const ENTRIES_PER_KEY: usize = 4;

/// For each integer below `len`: its slot plus 1, or 0. Native code reads it, so it is not a `Box`.
pub(crate) struct NumberIndex {
    pub entries: NonNull<u32>,
    pub len: usize,
}

impl NumberIndex {
    /// An empty one, which covers nothing unless it would cover most of `keys`.
    pub fn suited_to(keys: &[Key], count: usize) -> Self {
        let len = (ENTRIES_PER_KEY * count).next_power_of_two();
        let covered = keys.iter().filter(|key| key.tag == Tag::Int && key.bits < len as u64).count();
        Self::of(vec![0; if 2 * covered > count { len } else { 0 }].into())
    }

    fn of(entries: Box<[u32]>) -> Self {
        Self { len: entries.len(), entries: NonNull::from(Box::leak(entries)).cast() }
    }

    #[inline(always)]
    fn all(&self) -> NonNull<[u32]> {
        NonNull::slice_from_raw_parts(self.entries, self.len)
    }

    #[inline(always)]
    fn position(&self, key: Key) -> Option<usize> {
        (key.tag == Tag::Int && key.bits < self.len as u64).then_some(key.bits as usize)
    }

    /// If it covers the key: the slot, if there is one.
    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<Option<usize>> {
        // SAFETY: it owns the entries.
        let entry = unsafe { self.all().as_ref() }[self.position(key)?];
        Some((entry as usize).checked_sub(1))
    }

    /// Tells whether it covers the key.
    #[inline(always)]
    pub fn set(&mut self, key: Key, slot: Option<usize>) -> bool {
        let Some(position) = self.position(key) else { return false };
        // SAFETY: it owns the entries.
        let entries = unsafe { self.all().as_mut() };
        entries[position] = slot.map_or(0, |slot| slot as u32 + 1);
        true
    }

    pub fn bytes_used(&self) -> usize {
        self.len * size_of::<u32>()
    }
}

impl Default for NumberIndex {
    fn default() -> Self {
        Self::of(Box::default())
    }
}

impl Clone for NumberIndex {
    fn clone(&self) -> Self {
        // SAFETY: it owns the entries.
        Self::of(unsafe { self.all().as_ref() }.into())
    }
}

impl Drop for NumberIndex {
    fn drop(&mut self) {
        // SAFETY: they were leaked from such a box.
        drop(unsafe { Box::from_raw(self.all().as_ptr()) });
    }
}
