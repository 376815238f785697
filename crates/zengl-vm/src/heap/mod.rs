//! The heap: a mark-and-sweep collector that never moves an object.
//!
//! Tracing, rather than counting, lets the interpreter and native code copy a handle like any number.
//! Allocation bumps a cursor through the gaps that the last collection left, so a short-lived object
//! costs a few instructions and is never visited again. The stacks are scanned conservatively (any word
//! that points into an object keeps it), so native code needs no maps of its frames; objects are traced
//! exactly, by their tags.

mod allocate;
mod block;
mod chunks;
mod class;
mod large;
mod machine_stack;
mod mark;
mod roots;

use std::ptr::NonNull;
use std::rc::Weak;

use block::Block;
pub(crate) use class::{Class, Kind};
pub use roots::Root;
pub(crate) use roots::RootTable;

use crate::value::keys::Layouts;
use crate::{Array, Object};

/// Small enough that garbage is reused while it is still in the processor's cache.
const MIN_BUDGET: usize = 1 << 20;

/// While the heap is small, it may grow by this much more, since memory is then cheaper than collecting.
const MAX_BONUS: usize = 4 << 20;
/// A run counts as allocated at once, so a long one would bring the collection forward.
const MAX_RUN: usize = 16 << 10;

/// The free cells that a class is allocating from. Native code bumps `next` too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Run {
    pub next: usize,
    pub end: usize,
}

pub(crate) struct Heap {
    pub runs: [Run; Class::COUNT],
    /// For each class, the blocks that may have free cells. The last is the one in use.
    open: Vec<Vec<Block>>,
    chunks: chunks::Chunks,
    large: large::LargeAllocations,
    pub layouts: Layouts,
    /// The arrays and objects that own memory outside the heap.
    keyed: Vec<Array>,
    objects: Vec<Object>,
    /// The sizes of the buffers that modules hold.
    outside: Vec<Weak<usize>>,
    /// Bytes that the last collection kept, and bytes handed out since.
    live: usize,
    allocated: usize,
    /// A collection is due when `allocated` passes this.
    budget: usize,
    limit: usize,
    /// Collect before every allocation.
    is_stressed: bool,
}

impl Heap {
    pub fn new() -> Self {
        Self {
            runs: [Run::default(); Class::COUNT],
            open: Vec::new(),
            chunks: Default::default(),
            large: Default::default(),
            layouts: Layouts::default(),
            keyed: Vec::new(),
            objects: Vec::new(),
            outside: Vec::new(),
            live: 0,
            allocated: 0,
            budget: MIN_BUDGET,
            limit: usize::MAX,
            is_stressed: false,
        }
    }

    pub fn configure(&mut self, limit: Option<usize>, is_stressed: bool) {
        (self.limit, self.is_stressed) = (limit.unwrap_or(usize::MAX), is_stressed);
        self.set_budget(self.live);
    }

    /// Allows as much again as a collection has `traced`, so that its work stays in proportion to that of allocating.
    fn set_budget(&mut self, traced: usize) {
        let headroom = self.limit.saturating_sub(self.live).max(self.limit / 16);
        self.budget = if self.is_stressed {
            0
        } else {
            (traced + (2 * traced).min(MAX_BONUS)).max(MIN_BUDGET).min(headroom)
        };
    }

    #[inline(always)]
    pub fn is_collection_due(&self) -> bool {
        self.allocated > self.budget
    }

    /// Counts memory that an object holds outside the heap.
    pub fn count_external(&mut self, bytes: usize) {
        self.allocated += bytes;
    }

    /// Takes over the key table that `array` now owns.
    pub fn adopt_keys(&mut self, array: Array, bytes: usize) {
        self.keyed.push(array);
        self.count_external(bytes);
    }

    pub fn adopt_object(&mut self, object: Object) {
        self.objects.push(object);
        // Its size is unknown, and it may hold something scarce.
        self.count_external(256);
    }

    pub fn adopt_outside(&mut self, size: Weak<usize>, is_urgent: bool) {
        self.outside.push(size);
        if is_urgent {
            self.budget = 0;
        }
    }

    /// Frees raw bytes without waiting for a collection, if they are many or were the last allocated.
    ///
    /// # Safety
    /// `bytes` and `size` are those of a raw allocation that is not used again.
    pub unsafe fn release_raw(&mut self, bytes: NonNull<u8>, size: usize) {
        if size > class::MAX_CELL {
            unsafe { self.large.release(bytes) };
            let recent = size.min(self.allocated);
            self.allocated -= recent;
            self.live = self.live.saturating_sub(size - recent);
        } else {
            // An array that grows step by step gives back each cell just after it was the last handed out.
            let class = Class::of(Kind::Raw, size.max(1));
            let run = &mut self.runs[class.index()];
            if run.next == bytes.as_ptr() as usize + class.size() {
                run.next -= class.size();
            }
        }
    }

    fn refill(&mut self, class: Class) -> Option<()> {
        self.open.resize_with(Class::COUNT, Vec::new);
        let open = &mut self.open[class.index()];
        let most = if self.is_stressed { class.size() } else { MAX_RUN.next_multiple_of(class.size()) };
        let run = loop {
            match open.last() {
                Some(block) => match block.take_run(class.size(), most) {
                    Some(run) => break run,
                    None => _ = open.pop(),
                },
                None => {
                    let block = self.chunks.take()?;
                    block.assign(class);
                    open.push(block);
                }
            }
        };
        self.allocated += run.len();
        self.runs[class.index()] = Run { next: run.start, end: run.end };
        Some(())
    }

    /// Gives back the unused part of each run, so that every cell below a frontier is an object.
    fn close_runs(&mut self) {
        for (run, open) in self.runs.iter_mut().zip(&mut self.open) {
            if let Some(block) = open.last().filter(|_| run.next < run.end) {
                block.set_frontier(run.next);
            }
            *run = Run::default();
            open.clear();
        }
    }

    fn sweep(&mut self) {
        // SAFETY: these lists hold cells that were alive until this collection.
        let is_marked = |cell: usize| unsafe { Block::containing(cell) }.is_marked(cell);
        self.live = self.large.sweep() + self.drop_external(is_marked);
        self.allocated = 0;
        let mut empty = Vec::new();
        for block in self.chunks.blocks().rev() {
            if let Some(class) = block.class() {
                if self.is_stressed {
                    block.poison_unmarked(class);
                }
                let (used, free) = block.sweep(class);
                self.live += used;
                if used > 0 && free >= class.size() {
                    self.open[class.index()].push(block);
                }
            }
            if block.class().is_none() {
                empty.push(block);
            }
        }
        self.chunks.free = empty;
    }

    /// Drops what dead objects own outside the heap, and gives the size of what the living own.
    fn drop_external(&mut self, is_alive: impl Fn(usize) -> bool) -> usize {
        let mut bytes = 0;
        self.keyed.retain(|&array| {
            let keys = array.own_keys().expect("an array never gives up its own keys");
            let survives = is_alive(array.0.as_ptr() as usize);
            if survives {
                bytes += keys.bytes_used();
            } else {
                // SAFETY: the table was leaked from a box, and its only owner is dead.
                drop(unsafe { Box::from_raw(keys) });
            }
            survives
        });
        for object in self.objects.extract_if(.., |object| !is_alive(object.0.as_ptr() as usize)) {
            // SAFETY: the object is dead, and has just left the list.
            unsafe { object.0.drop_in_place() };
        }
        self.outside.retain(|size| size.upgrade().inspect(|size| bytes += **size).is_some());
        bytes
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.drop_external(|_| false);
    }
}
