//! Raw allocations that are too large for a block. Each comes from the system's allocator.

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc, realloc};
use std::ptr::NonNull;

#[derive(Default)]
pub(super) struct LargeAllocations {
    all: Vec<NonNull<Header>>,
}

/// Stands before the bytes.
#[repr(C, align(16))]
struct Header {
    size: usize,
    index: u32,
    is_marked: bool,
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Header>())?, align_of::<Header>()).ok()
}

fn header<'a>(allocation: NonNull<Header>) -> &'a mut Header {
    // SAFETY: callers pass members of `all`, which are live.
    unsafe { &mut *allocation.as_ptr() }
}

impl LargeAllocations {
    pub fn allocate(&mut self, size: usize, zeroed: bool) -> Option<NonNull<u8>> {
        let layout = layout(size)?;
        // SAFETY: the layout is not empty, and has room for the header.
        unsafe {
            let start = NonNull::new(if zeroed { alloc_zeroed(layout) } else { alloc(layout) })?.cast();
            // Zeroed memory may stay sparse, and a huge page would make all of it real.
            if !zeroed {
                super::chunks::prefer_huge_pages(start.as_ptr() as usize, size);
            }
            start.write(Header { size, index: self.all.len() as u32, is_marked: false });
            self.all.push(start);
            Some(start.add(1).cast())
        }
    }

    /// Makes an allocation longer. The system can often do that without copying it, or needing room for both.
    ///
    /// # Safety
    /// `bytes` came from `allocate`, and is not used again if this succeeds.
    pub unsafe fn extend(&mut self, bytes: NonNull<u8>, size: usize) -> Option<NonNull<u8>> {
        unsafe {
            let old = bytes.cast::<Header>().sub(1);
            let new =
                NonNull::new(realloc(old.as_ptr().cast(), layout(header(old).size)?, layout(size)?.size()))?
                    .cast();
            header(new).size = size;
            self.all[header(new).index as usize] = new;
            Some(new.add(1).cast())
        }
    }

    /// # Safety
    /// `bytes` came from `allocate`, and is not used again.
    pub unsafe fn release(&mut self, bytes: NonNull<u8>) {
        let allocation = unsafe { bytes.cast::<Header>().sub(1) };
        let index = header(allocation).index;
        self.all.swap_remove(index as usize);
        if let Some(&moved) = self.all.get(index as usize) {
            header(moved).index = index;
        }
        free(allocation);
    }

    /// # Safety
    /// `bytes` came from `allocate`, and is live.
    pub unsafe fn mark(bytes: NonNull<u8>) {
        header(unsafe { bytes.cast::<Header>().sub(1) }).is_marked = true;
    }

    /// Frees what is not marked, and gives the bytes that remain.
    pub fn sweep(&mut self) -> usize {
        let (mut index, mut bytes) = (0, 0);
        self.all.retain(|&allocation| {
            let survives = std::mem::take(&mut header(allocation).is_marked);
            if survives {
                header(allocation).index = index;
                index += 1;
                bytes += header(allocation).size;
            } else {
                free(allocation);
            }
            survives
        });
        bytes
    }
}

fn free(allocation: NonNull<Header>) {
    let layout = layout(header(allocation).size).expect("it was allocated with this size");
    // SAFETY: callers have taken it out of `all`, or are dropping that.
    unsafe { dealloc(allocation.as_ptr().cast(), layout) };
}

impl Drop for LargeAllocations {
    fn drop(&mut self) {
        self.all.drain(..).for_each(free);
    }
}
