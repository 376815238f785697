//! The system's allocator, asking for huge pages for large blocks.
//!
//! A big script's tokens, tree and code are a few long vectors. Touching them one small page at a time
//! costs about as much as the work done on them.

use std::alloc::{GlobalAlloc, Layout, System};

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

const LARGE: usize = 4 << 20;

/// glibc gives a freed block of a megabyte back to the system at once, so a loop over such strings would spend a
/// fifth of its time having their pages cleared.
#[cfg(target_env = "gnu")]
fn keep_freed_pages() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: these change only where later blocks come from.
    ONCE.call_once(|| unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE as i32 / 2);
        libc::mallopt(libc::M_TRIM_THRESHOLD, LARGE as i32 * 4);
    });
}

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_env = "gnu")]
    if size >= LARGE / 32 {
        keep_freed_pages();
    }
    if size >= LARGE && !block.is_null() {
        // SAFETY: this advice changes no contents, and the kernel checks the range. It covers whole pages so
        // that the block stays one mapping, which `realloc` can then move without copying.
        unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE);
        }
    }
    block
}

// SAFETY: every request goes to `System` unchanged, and its answer comes back unchanged.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    /// Not advised: a zeroed block may be used sparsely, and then only the pages touched should count.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
