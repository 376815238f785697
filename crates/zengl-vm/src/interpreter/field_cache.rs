//! The interpreter's inline cache for fields of records that come in several shapes. All such ops share it.

use std::cell::Cell;

use crate::{Array, Str};

const SIZE: usize = 256;

#[derive(Clone, Copy, Default)]
struct Entry {
    shape: usize,
    key: usize,
    /// `usize::MAX` if the shape lacks the key.
    slot: usize,
}

/// Its keys are constants, so it lasts as long as the program.
#[derive(Default)]
pub(crate) struct FieldCache(Box<[Cell<Entry>]>);

impl FieldCache {
    /// Most programs never need the table.
    pub(super) fn prepare(&mut self) {
        if self.0.is_empty() {
            self.0 = vec![Cell::default(); SIZE].into();
        }
    }

    /// The slot of `key`, which is beyond any row if there is none.
    #[inline(always)]
    pub(super) fn slot(&self, table: Array, key: Str) -> Option<usize> {
        let (shape, address) = (table.header().keys?.addr().get(), key.0.addr().get());
        let place = self.0.get((shape / 16 + address / 32 * 7) % SIZE)?;
        let known = place.get();
        Some(if known.shape == shape && known.key == address {
            known.slot
        } else {
            find_and_remember(place, table, key)
        })
    }
}

#[cold]
#[inline(never)]
fn find_and_remember(place: &Cell<Entry>, table: Array, key: Str) -> usize {
    let slot = table.find_slot(key).unwrap_or(usize::MAX);
    if let Some(shape) = table.shared_shape() {
        place.set(Entry { shape, key: key.0.addr().get(), slot });
    }
    slot
}
