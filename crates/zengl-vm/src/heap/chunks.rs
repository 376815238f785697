//! The supply of blocks. They are cut from chunks that double in size, so a small VM stays small.

use std::alloc::{Layout, alloc, dealloc};

use super::block::BLOCK_SIZE;

const FIRST_CHUNK: usize = 4 * BLOCK_SIZE;
const LARGEST_CHUNK: usize = 32 << 20;
const HUGE_PAGE: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Chunks {
    chunks: Vec<Chunk>,
    total: usize,
    /// The addresses of the blocks that have been used and are empty. The last is taken first.
    pub free: Vec<usize>,
    /// The same, for those that take no memory until they are touched.
    untouched: Vec<usize>,
}

struct Chunk {
    start: usize,
    layout: Layout,
}

impl Chunks {
    /// The address of an empty block, unless the system has no more memory.
    pub fn take(&mut self) -> Option<usize> {
        if self.free.is_empty() && self.untouched.is_empty() {
            self.add_chunk()?;
        }
        self.free.pop().or_else(|| self.untouched.pop())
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
        self.chunks.push(Chunk { start, layout });
        self.untouched.extend((start..start + layout.size()).step_by(BLOCK_SIZE).rev());
        Some(())
    }

    /// Gives the memory of some empty blocks back to the system: those that would be taken last.
    pub fn release(&mut self, count: usize) {
        let mut released: Vec<usize> = self.free.drain(..count).collect();
        released.sort_unstable();
        #[cfg(any(unix, windows))]
        for run in released.chunk_by(|&block, &next| block + BLOCK_SIZE == next) {
            let (start, size) = (run[0] as *mut std::ffi::c_void, run.len() * BLOCK_SIZE);
            // SAFETY: the blocks are ours, and are formatted before they are used again.
            unsafe {
                cfg_select! {
                    windows => { windows_sys::Win32::System::Memory::DiscardVirtualMemory(start, size) }
                    target_os = "macos" => { libc::madvise(start, size, libc::MADV_FREE) }
                    _ => { libc::madvise(start, size, libc::MADV_DONTNEED) }
                }
            };
        }
        self.untouched.extend(released.into_iter().rev());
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
