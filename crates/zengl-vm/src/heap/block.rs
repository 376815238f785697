//! A block: 64 KiB of equal cells, aligned to its size so that a cell's address leads to its header.

use std::ops::Range;
use std::ptr::NonNull;

use super::class::{CACHE_LINE, Class, GRANULE};

pub(super) const BLOCK_SIZE: usize = 1 << 16;
const WORDS: usize = BLOCK_SIZE / GRANULE / 64;
const HEADER_SIZE: usize = size_of::<Header>().next_multiple_of(CACHE_LINE);

type Bitmap = [u64; WORDS];

struct Header {
    /// The first granule of each cell that the running collection has reached.
    marked: Bitmap,
    /// The same of the last collection. Allocation fills the gaps between these, in order of address.
    survivors: Bitmap,
    /// Every cell below this address holds an object.
    frontier: usize,
    /// The addresses of the first cell and of the end of the last.
    first: usize,
    end: usize,
    /// `None` while the block is free.
    class: Option<Class>,
}

#[derive(Clone, Copy)]
pub(super) struct Block(NonNull<Header>);

impl Block {
    /// # Safety
    /// `address` is the start of a block's worth of the heap's memory that holds nothing.
    pub unsafe fn format(address: usize) -> Self {
        let header =
            Header { marked: [0; WORDS], survivors: [0; WORDS], frontier: 0, first: 0, end: 0, class: None };
        // SAFETY: by the caller's promise.
        unsafe {
            (address as *mut Header).write(header);
            Self::containing(address)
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

    fn start(self) -> usize {
        self.0.as_ptr() as usize
    }

    pub fn class(self) -> Option<Class> {
        self.header().class
    }

    pub fn assign(self, class: Class) {
        let (room, header) = (BLOCK_SIZE - HEADER_SIZE, self.header());
        // Each block shifts its cells differently, or the cells of all would share a few lines of the cache.
        let shift = (self.start() / BLOCK_SIZE * 7) % (room % class.size() / CACHE_LINE + 1) * CACHE_LINE;
        header.first = self.start() + HEADER_SIZE + shift;
        header.end = header.first + room / class.size() * class.size();
        (header.class, header.frontier) = (Some(class), header.first);
    }

    pub fn set_frontier(self, address: usize) {
        self.header().frontier = address;
    }

    /// Takes the next stretch of free cells, or at most `most` bytes of it.
    pub fn take_run(self, size: usize, most: usize) -> Option<Range<usize>> {
        let end = self.header().end;
        let mut start = self.header().frontier;
        while start < end {
            let survivor = self.next_survivor(start).unwrap_or(end);
            if survivor > start {
                let run = start..survivor.min(start + most);
                self.set_frontier(run.end);
                return Some(run);
            }
            start += size;
        }
        self.set_frontier(end);
        None
    }

    fn next_survivor(self, from: usize) -> Option<usize> {
        let (mut word, bit) = position(from);
        let survivors = &self.header().survivors;
        let mut bits = survivors[word] & !(bit - 1);
        while bits == 0 {
            word += 1;
            bits = *survivors.get(word)?;
        }
        Some(self.start() + (word * 64 + bits.trailing_zeros() as usize) * GRANULE)
    }

    /// The cell around `address`, if it holds an object.
    pub fn object_around(self, address: usize) -> Option<(usize, Class)> {
        let class = self.class()?;
        let from_first = address.checked_sub(self.header().first).filter(|_| address < self.header().end)?;
        let cell = address - from_first % class.size();
        let (word, bit) = position(cell);
        (cell < self.header().frontier || self.header().survivors[word] & bit != 0).then_some((cell, class))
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
    pub fn sweep(self, class: Class) -> (usize, usize) {
        let header = self.header();
        header.survivors = std::mem::replace(&mut header.marked, [0; WORDS]);
        let used =
            header.survivors.iter().map(|word| word.count_ones() as usize).sum::<usize>() * class.size();
        header.class = Some(class).filter(|_| used > 0);
        header.frontier = header.first;
        (used, header.end - header.first - used)
    }

    /// Overwrites the objects that the running collection has not marked, so that a use of one shows.
    pub fn poison_unmarked(self, class: Class) {
        for cell in (self.header().first..self.header().end).step_by(class.size()) {
            if self.object_around(cell).is_some() && !self.is_marked(cell) {
                // SAFETY: the cell is in this block, and nothing can reach it.
                unsafe { (cell as *mut u8).write_bytes(0xDB, class.size()) };
            }
        }
    }
}

#[inline(always)]
fn position(address: usize) -> (usize, u64) {
    let granule = address % BLOCK_SIZE / GRANULE;
    (granule / 64, 1 << (granule % 64))
}
