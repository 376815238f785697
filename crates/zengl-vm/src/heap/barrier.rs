//! The write barrier: while a collection is marking, what is stored in an array that it has reached is marked too.
//!
//! Registers and globals need none, since they are scanned again at the end. Neither does a new object, which has not
//! been reached.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::block::Block;
use super::mark::{Marker, is_marked, mark_raw};
use crate::{Array, TagSet, Value};

/// The heaps of the process that are marking. An array finds its own heap only through its block, which would cost each
/// store a miss of the cache.
static MARKING: AtomicUsize = AtomicUsize::new(0);

impl Marker {
    pub(super) fn set_active(&mut self, is_active: bool) {
        if std::mem::replace(&mut self.is_active, is_active) != is_active {
            MARKING.fetch_add(if is_active { 1 } else { usize::MAX }, Relaxed);
        }
    }
}

impl Array {
    /// Tells the marker, if it has reached this array.
    #[inline(always)]
    fn if_reached(self, tell: impl FnOnce(&mut Marker)) {
        #[cold]
        #[inline(never)]
        fn slowly(array: Array, tell: impl FnOnce(&mut Marker)) {
            // SAFETY: an array is a cell of a block, and the collector is not running while the script is.
            let marker = unsafe { Block::containing(array.0.as_ptr() as usize).marker().as_mut() };
            if marker.is_active && is_marked(array.0) {
                tell(marker);
            }
        }
        if MARKING.load(Relaxed) != 0 {
            slowly(self, tell);
        }
    }

    /// For a new element or key.
    #[inline(always)]
    pub(crate) fn note_stored(self, value: Value) {
        if TagSet::HANDLES.has(value.tag) {
            self.if_reached(move |marker| marker.value(value));
        }
    }

    /// For new storage with the same elements.
    pub(crate) fn note_resized(self) {
        self.if_reached(|_| self.storage().into_iter().for_each(|(bytes, size)| mark_raw(bytes, size)));
    }

    /// For elements that have moved to higher slots.
    #[inline(always)]
    pub(crate) fn note_shifted(self, distance: usize) {
        self.if_reached(move |marker| marker.shift(self, distance));
    }

    /// For any other change.
    pub(crate) fn note_rebuilt(self) {
        self.if_reached(|marker| marker.rescan(self));
    }
}
