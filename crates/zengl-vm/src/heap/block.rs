//! A block: 64 KiB of cells of one kind, aligned to its size so that a cell's address leads to its header.
//!
//! Objects share a block with others of their size. Raw bytes of all sizes share one, because they come in too
//! many sizes for a few survivors of each to keep a block to themselves.

use std::ops::Range;
use std::ptr::NonNull;

use super::class::{CACHE_LINE, Class, GRANULE, Kind};
use super::mark::Marker;

pub(super) const BLOCK_SIZE: usize = 1 << 16;
const WORDS: usize = BLOCK_SIZE / GRANULE / 64;
const HEADER_SIZE: usize = size_of::<Header>().next_multiple_of(CACHE_LINE);

type Bitmap = [u64; WORDS];

struct Header {
    /// The cells that the running collection has reached: the first granule of an object, and all of raw bytes.
    marked: Bitmap,
    /// The same of the last collection. Allocation fills the gaps between these, in order of address.
    survivors: Bitmap,
    /// Allocation has passed every cell below this address.
    frontier: usize,
    /// The addresses of the first cell and of the end of the last.
    first: usize,
    end: usize,
    kind: Kind,
    /// The bytes that one mark stands for.
    unit: usize,
    marker: NonNull<Marker>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Block(NonNull<Header>);

impl Block {
    /// # Safety
    /// `start` is that of a block's worth of the heap's memory that holds nothing.
    pub unsafe fn format(start: usize, class: Class, marker: NonNull<Marker>) -> Self {
        let room = BLOCK_SIZE - HEADER_SIZE;
        // Each block shifts its cells differently, or the cells of all would share a few lines of the cache.
        let shift = (start / BLOCK_SIZE * 7) % (room % class.size() / CACHE_LINE + 1) * CACHE_LINE;
        let (first, unit) = (start + HEADER_SIZE + shift, class.of_block().size());
        let end = first + (room - shift) / unit * unit;
        let header = Header {
            marked: [0; WORDS],
            survivors: [0; WORDS],
            frontier: first,
            first,
            end,
            kind: class.kind,
            unit,
            marker,
        };
        // SAFETY: by the caller's promise.
        unsafe {
            (start as *mut Header).write(header);
            Self::containing(start)
        }
    }

    /// # Safety
    /// `address` is within a formatted block.
    #[inline(always)]
    pub unsafe fn containing(address: usize) -> Self {
        Self(unsafe { NonNull::new_unchecked((address & !(BLOCK_SIZE - 1)) as *mut Header) })
    }

    #[inline(always)]
    fn header<'a>(self) -> &'a mut Header {
        // SAFETY: a block is formatted, and lasts as long as its heap.
        unsafe { &mut *self.0.as_ptr() }
    }

    pub fn start(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// That of its heap.
    pub fn marker(self) -> NonNull<Marker> {
        self.header().marker
    }

    pub fn class(self) -> Class {
        Class::of(self.header().kind, self.header().unit)
    }

    /// Takes the next stretch of free cells of `size` bytes, or at most `most` bytes of it.
    pub fn take_run(self, size: usize, most: usize) -> Option<Range<usize>> {
        let Header { frontier: mut start, end, kind, unit, .. } = *self.header();
        while start < end {
            let survivor = self.next_granule(start, true);
            let run = start..start + (survivor - start).min(most) / size * size;
            if !run.is_empty() {
                self.header().frontier = run.end;
                return Some(run);
            }
            start = if kind == Kind::Raw && survivor < end {
                self.next_granule(survivor, false)
            } else {
                survivor + unit
            };
        }
        self.header().frontier = end;
        None
    }

    /// The first granule at `from` or later that has survived, or that has not; or else the end.
    fn next_granule(self, from: usize, has_survived: bool) -> usize {
        let Header { survivors, end, .. } = &*self.header();
        let ((mut word, bit), flip) = (position(from), if has_survived { 0 } else { u64::MAX });
        let mut bits = (survivors[word] ^ flip) & !(bit - 1);
        while bits == 0 {
            word += 1;
            let Some(next) = survivors.get(word) else { return *end };
            bits = next ^ flip;
        }
        (self.start() + (word * 64 + bits.trailing_zeros() as usize) * GRANULE).min(*end)
    }

    /// Marks every granule of a cell of raw bytes.
    #[inline(always)]
    pub fn mark_all(self, cell: usize, size: usize) {
        let (mut granule, mut left) = (cell % BLOCK_SIZE / GRANULE, size / GRANULE);
        while left > 0 {
            let count = left.min(64 - granule % 64);
            self.header().marked[granule / 64] |= u64::MAX >> (64 - count) << (granule % 64);
            (granule, left) = (granule + count, left - count);
        }
    }

    /// Marks a cell, and tells whether it was unmarked.
    #[inline(always)]
    pub fn mark(self, cell: usize) -> bool {
        let (word, bit) = position(cell);
        let word = &mut self.header().marked[word];
        let was_clear = *word & bit == 0;
        *word |= bit;
        was_clear
    }

    pub fn is_marked(self, cell: usize) -> bool {
        let (word, bit) = position(cell);
        self.header().marked[word] & bit != 0
    }

    /// Ends a collection: unmarked cells become free. Gives the bytes in use and the bytes free.
    pub fn sweep(self) -> (usize, usize) {
        let header = self.header();
        header.survivors = std::mem::replace(&mut header.marked, [0; WORDS]);
        header.frontier = header.first;
        let used =
            header.survivors.iter().map(|word| word.count_ones() as usize).sum::<usize>() * header.unit;
        (used, header.end - header.first - used)
    }

    /// Overwrites what the running collection has not marked, so that a use of it shows.
    pub fn poison_unmarked(self) {
        let Header { first, end, frontier, unit, .. } = *self.header();
        for cell in (first..end).step_by(unit) {
            let (word, bit) = position(cell);
            if (cell < frontier || self.header().survivors[word] & bit != 0) && !self.is_marked(cell) {
                // SAFETY: the cell is in this block, and nothing can reach it.
                unsafe { (cell as *mut u8).write_bytes(0xDB, unit) };
            }
        }
    }
}

#[inline(always)]
fn position(address: usize) -> (usize, u64) {
    let granule = address % BLOCK_SIZE / GRANULE;
    (granule / 64, 1 << (granule % 64))
}
