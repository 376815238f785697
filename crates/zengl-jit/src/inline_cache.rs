//! Remembers the slot of one constant key in each shape, for code that meets records of several shapes.

use std::cell::Cell;

use zengl_vm::native::{Array, Str};
use zengl_vm::native_abi;

/// Each entry is a shape's address, shifted up, above a signed byte: the slot, or -1. Shapes never change
/// and last as long as the VM, so an entry stays true.
#[repr(transparent)]
pub(crate) struct InlineCache([Cell<i64>; Self::ENTRIES]);

impl InlineCache {
    pub const ENTRIES: usize = 64;
    /// An address is shifted down by this much to choose its entry.
    pub const ALIGNMENT_BITS: u32 = 4;
    pub const SLOT_BITS: u32 = 8;

    /// Every entry says that an array without keys lacks this one.
    pub fn new() -> Self {
        Self([const { Cell::new(0xFF) }; Self::ENTRIES])
    }

    native_abi! {
        /// The slot of the key, or -1, for an array that the cache does not know.
        pub fn find_and_remember(&self, array: Array, key: Str) -> i64 {
            let slot = array.find_slot(key).map_or(-1, |slot| slot as i64);
            if let Some(shape) = array.shared_shape().filter(|_| slot <= i8::MAX.into()) {
                self.0[(shape >> Self::ALIGNMENT_BITS) % Self::ENTRIES]
                    .set((shape as i64) << Self::SLOT_BITS | slot & 0xFF);
            }
            slot
        }
    }
}
