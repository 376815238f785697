//! The supply of blocks. They are cut from chunks that double in size, so a small VM stays small.

use std::alloc::{Layout, alloc, dealloc};

use super::block::{BLOCK_SIZE, Block};

const FIRST_CHUNK: usize = 4 * BLOCK_SIZE;
const LARGEST_CHUNK: usize = 32 << 20;
const HUGE_PAGE: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Chunks {
    /// In order of address.
    chunks: Vec<Chunk>,
    newest: usize,
    total: usize,
    pub free: Vec<Block>,
}

struct Chunk {
    start: usize,
    /// The blocks below this address are formatted.
    cut: usize,
    layout: Layout,
}

impl Chunks {
    /// An empty block, unless the system has no more memory.
    pub fn take(&mut self) -> Option<Block> {
        if let Some(block) = self.free.pop() {
            return Some(block);
        }
        if self.chunks.get(self.newest).is_none_or(|chunk| chunk.cut == chunk.start + chunk.layout.size()) {
            self.add_chunk()?;
        }
        let chunk = &mut self.chunks[self.newest];
        chunk.cut += BLOCK_SIZE;
        // SAFETY: this part of the chunk has not been handed out before.
        Some(unsafe { Block::format(chunk.cut - BLOCK_SIZE) })
    }

    fn add_chunk(&mut self) -> Option<()> {
        // A script that has filled a few small chunks is likely to go on, and small pages fault often.
        let size =
            if self.total < 3 * FIRST_CHUNK { FIRST_CHUNK } else { self.total.next_multiple_of(HUGE_PAGE) };
        let align = if size >= HUGE_PAGE { HUGE_PAGE } else { BLOCK_SIZE };
        let layout = Layout::from_size_align(size.min(LARGEST_CHUNK), align).ok()?;
        // SAFETY: the size is not zero.
        let start = Some(unsafe { alloc(layout) } as usize).filter(|&start| start != 0)?;
        prefer_huge_pages(start, layout.size());
        self.total += layout.size();
        self.newest = self.chunks.partition_point(|chunk| chunk.start < start);
        self.chunks.insert(self.newest, Chunk { start, cut: start, layout });
        Some(())
    }

    /// The block around an address that may be anything.
    pub fn block_around(&self, address: usize) -> Option<Block> {
        let chunk = self.chunks[..self.chunks.partition_point(|chunk| chunk.start <= address)].last()?;
        // SAFETY: the address is in the formatted part of a chunk.
        (address < chunk.cut).then(|| unsafe { Block::containing(address) })
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        // SAFETY: these are the formatted parts of the chunks.
        let block = |address| unsafe { Block::containing(address) };
        self.chunks.iter().flat_map(move |chunk| (chunk.start..chunk.cut).step_by(BLOCK_SIZE).map(block))
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        for chunk in &self.chunks {
            // SAFETY: it was allocated with this layout.
            unsafe { dealloc(chunk.start as *mut u8, chunk.layout) };
        }
    }
}

/// Asks for huge pages where they fit wholly inside the range. They fault 512 times less often.
pub(super) fn prefer_huge_pages(start: usize, size: usize) {
    let (from, to) = (start.next_multiple_of(HUGE_PAGE), (start + size) / HUGE_PAGE * HUGE_PAGE);
    if from < to {
        #[cfg(target_os = "linux")]
        // SAFETY: the range is ours, and the advice does not change what it holds.
        unsafe {
            libc::madvise(from as *mut libc::c_void, to - from, libc::MADV_HUGEPAGE);
        }
    }
}
