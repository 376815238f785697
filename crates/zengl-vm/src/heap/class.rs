//! Size classes. A block knows the kind and size of its objects, so they need no header for either.

/// What a cell holds, which tells the collector how to trace it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    Array,
    Str,
    Reference,
    Pointer,
    Allocation,
    Object,
    /// Bytes that their owner traces: slots, a string's buffer, raw memory.
    Raw,
}

pub(crate) const GRANULE: usize = 16;
/// Anything larger comes from the system's allocator.
pub(crate) const MAX_CELL: usize = 12 << 10;
/// Eight steps of 16 bytes, and then four for each doubling.
const SIZES: usize = 34;

/// Larger cells get one cache line more. With a round size, the rows of a matrix would all compete for the
/// same few lines of the cache.
const STAGGERED: usize = 448;
pub(crate) const CACHE_LINE: usize = 64;

/// A kind and a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Class {
    pub kind: Kind,
    step: u8,
}

impl Class {
    pub const COUNT: usize = (Kind::Raw as usize + 1) * SIZES;

    /// The smallest class with room for `bytes`, which are from 1 to [`MAX_CELL`].
    #[inline(always)]
    pub const fn of(kind: Kind, bytes: usize) -> Self {
        let last = if bytes <= STAGGERED {
            bytes - 1
        } else if bytes <= STAGGERED + CACHE_LINE {
            STAGGERED
        } else {
            bytes - CACHE_LINE - 1
        };
        let step = if last < 128 {
            last / GRANULE
        } else {
            let power = last.ilog2() as usize;
            (power - 6) * 4 + (last >> (power - 2))
        };
        Self { kind, step: step as u8 }
    }

    /// The class of the blocks that its cells come from.
    pub const fn of_block(self) -> Self {
        if matches!(self.kind, Kind::Raw) { Self { step: 0, ..self } } else { self }
    }

    #[inline(always)]
    pub const fn size(self) -> usize {
        let step = self.step as usize;
        let size = if step < 8 { (step + 1) * GRANULE } else { (step % 4 + 5) << (step / 4 + 3) };
        if size > STAGGERED { size + CACHE_LINE } else { size }
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.kind as usize * SIZES + self.step as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_gets_the_smallest_cell_that_fits() {
        for bytes in 1..=MAX_CELL {
            let class = Class::of(Kind::Raw, bytes);
            assert!(class.size() >= bytes && class.size().is_multiple_of(GRANULE));
            assert!(class.step == 0 || Class { step: class.step - 1, ..class }.size() < bytes);
        }
    }
}
