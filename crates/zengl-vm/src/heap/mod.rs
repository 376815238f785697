//! The heap: an incremental mark-and-sweep collector that never moves an object.
//!
//! Tracing, rather than counting, lets the interpreter and native code copy a handle like any number.
//! Allocation bumps a cursor through the gaps that the last collection left, so a short-lived object
//! costs a few instructions and is never visited again. The roots are exact: only values that the script can
//! still use keep anything alive.

mod allocate;
mod barrier;
mod block;
mod chunks;
mod class;
mod collect;
mod large;
mod mark;
mod roots;
mod shift_log;
mod sweep;

use std::any::Any;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use block::{BLOCK_SIZE, Block};
pub(crate) use class::{Class, Kind};
use mark::Marker;
pub(crate) use roots::{Root, RootTable};

use crate::value::chain;
use crate::value::keys::Keys;
use crate::value::shapes::Shapes;
use crate::{Array, Object};

/// Small enough that garbage is reused while it is still in the processor's cache.
const MIN_BUDGET: usize = 1 << 20;

/// While the heap is small, it may grow by this much more, since memory is then cheaper than collecting.
const MAX_BONUS: usize = 4 << 20;
/// A run counts as allocated at once, so a long one would bring the collection forward.
const MAX_RUN: usize = 16 << 10;

/// The gaps that any heap may have: about one block for each class in use.
const FREE_GAPS: usize = 4 << 20;

const MAX_STRESSED_HEAP: usize = 64 << 10;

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
    /// All that hold anything.
    blocks: Vec<Block>,
    chunks: chunks::Chunks,
    large: large::LargeAllocations,
    pub shapes: Shapes,
    shift_logs: foldhash::HashMap<Array, shift_log::ShiftLog>,
    /// The arrays and objects that own memory outside the heap.
    keyed: Vec<(Array, NonNull<Keys>)>,
    objects: Vec<Object>,
    objects_by_identity: foldhash::HashMap<usize, Object>,
    /// The sizes of the buffers that modules hold.
    outside: Vec<Weak<usize>>,
    /// What dead objects held. It is dropped only once the heap is in order, since a destructor may panic.
    unreachable: Vec<Rc<dyn Any>>,
    /// The bytes that the last collection kept, and the free bytes in the blocks that hold them.
    live: usize,
    gaps: usize,
    /// The bytes that may be allocated between that collection and the next.
    budget: usize,
    /// What is left of the budget. A collection is due when this is negative, which native code tests too.
    pub credit: i64,
    limit: usize,
    /// Collect after every allocation.
    is_stressed: bool,
    /// Whether dead objects may hold something that is running out.
    is_urgent: bool,
    /// Leaked from a box, because each block points to it.
    marker: NonNull<Marker>,
    sweep: Option<sweep::Sweep>,
}

impl Heap {
    pub fn new() -> Self {
        Self {
            runs: [Run::default(); Class::COUNT],
            open: Vec::new(),
            blocks: Vec::new(),
            chunks: Default::default(),
            large: Default::default(),
            shapes: Shapes::default(),
            shift_logs: Default::default(),
            keyed: Vec::new(),
            objects: Vec::new(),
            objects_by_identity: Default::default(),
            outside: Vec::new(),
            unreachable: Vec::new(),
            live: 0,
            gaps: 0,
            budget: MIN_BUDGET,
            credit: MIN_BUDGET as i64,
            limit: usize::MAX,
            is_stressed: false,
            is_urgent: false,
            marker: Box::leak(Box::<Marker>::default()).into(),
            sweep: None,
        }
    }

    pub fn configure(&mut self, limit: Option<usize>, is_stressed: bool) {
        (self.limit, self.is_stressed) = (limit.unwrap_or(usize::MAX), is_stressed);
        self.set_budget(self.live);
    }

    /// Allows as much again as a collection has `traced`, so that its work stays in proportion to that of allocating.
    fn set_budget(&mut self, traced: usize) {
        let headroom = self.limit.saturating_sub(self.live).max(self.limit / 16);
        let budget = if self.is_stressed {
            // A large heap cannot be traced after every allocation.
            traced.saturating_sub(MAX_STRESSED_HEAP) / 8
        } else {
            (traced + (2 * traced).min(MAX_BONUS)).max(MIN_BUDGET).min(headroom)
        };
        self.credit += budget as i64 - self.budget as i64;
        self.budget = budget;
    }

    #[inline(always)]
    pub fn is_collection_due(&self) -> bool {
        self.credit < 0
    }

    pub(crate) fn marker<'a>(&self) -> &'a mut Marker {
        // SAFETY: it lasts as long as the heap, and only the collector or one barrier uses it at a time.
        unsafe { &mut *self.marker.as_ptr() }
    }

    fn is_collecting(&self) -> bool {
        self.marker().is_active || self.sweep.is_some()
    }

    /// Puts the next slice off for this many bytes.
    fn grant(&mut self, bytes: usize) {
        (self.budget, self.credit) = (self.allocated() + bytes, bytes as i64);
    }

    fn allocated(&self) -> usize {
        (self.budget as i64 - self.credit) as usize
    }

    /// The bytes of all objects, among them the garbage since the last collection.
    fn in_use(&self) -> usize {
        self.live + self.allocated()
    }

    /// Gaps that nothing fits are memory too, so they count where they are out of proportion.
    fn is_over_limit(&self) -> bool {
        self.live + self.gaps.saturating_sub(self.limit / 2 + FREE_GAPS) > self.limit
    }

    /// Empty blocks cannot serve a large allocation, so under a limit they make way for it.
    fn count_large(&mut self, bytes: usize) {
        self.count_external(bytes);
        if self.in_use() + self.gaps + self.chunks.free.len() * BLOCK_SIZE > self.limit {
            self.chunks.release(self.chunks.free.len());
        }
    }

    /// Counts memory that an object holds outside the heap.
    pub fn count_external(&mut self, bytes: usize) {
        self.credit -= bytes as i64;
    }

    /// Takes over the key table that `array` now owns.
    pub fn adopt_keys(&mut self, array: Array) {
        let keys = array.own_keys().expect("it has just been given them");
        self.count_external(keys.bytes_used());
        self.keyed.push((array, keys.into()));
    }

    pub fn object_of(&self, identity: usize) -> Option<Object> {
        self.objects_by_identity.get(&identity).copied()
    }

    pub fn adopt_object(&mut self, object: Object) {
        self.objects.push(object);
        self.objects_by_identity.insert(object.cell().identity(), object);
        // Its size is unknown, and it may hold something scarce.
        self.count_external(256);
    }

    pub fn adopt_outside(&mut self, size: Weak<usize>, is_urgent: bool) {
        self.outside.push(size);
        if is_urgent {
            (self.budget, self.credit, self.is_urgent) = (self.allocated(), -1, true);
        }
    }

    /// Frees raw bytes without waiting for a collection, if they are many or were the last allocated.
    ///
    /// # Safety
    /// `bytes` and `size` are those of a raw allocation that is not used again.
    pub unsafe fn release_raw(&mut self, bytes: NonNull<u8>, size: usize) {
        if size > class::MAX_CELL {
            unsafe { self.large.release(bytes) };
            let recent = size.min(self.allocated());
            self.credit += recent as i64;
            self.live = self.live.saturating_sub(size - recent);
        } else {
            // An array that grows step by step gives back each cell just after it was the last handed out.
            let class = Class::raw(size);
            let run = &mut self.runs[class.index()];
            if run.next == bytes.as_ptr() as usize + class.size() {
                run.next -= class.size();
            }
        }
    }

    fn refill(&mut self, class: Class) -> Option<()> {
        self.open.resize_with(Class::COUNT, Vec::new);
        let open = &mut self.open[class.of_block().index()];
        let most = if self.is_stressed { class.size() } else { MAX_RUN.next_multiple_of(class.size()) };
        let run = loop {
            match open.last() {
                Some(block) => match block.take_run(class.size(), most) {
                    Some(run) => break run,
                    None => _ = open.pop(),
                },
                None => {
                    // SAFETY: the chunks hand out each empty block once.
                    let block = unsafe { Block::format(self.chunks.take()?, class, self.marker) };
                    self.blocks.push(block);
                    open.push(block);
                }
            }
        };
        self.count_external(run.len());
        self.runs[class.index()] = Run { next: run.start, end: run.end };
        Some(())
    }

    /// One at a time, so that those after a panic wait for the next collection.
    fn run_destructors(&mut self) {
        while self.unreachable.pop().is_some() {}
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        chain::forget_shortcuts();
        self.drop_objects(|_| true);
        self.marker().set_active(false);
        let unswept = self.sweep.take().map(|sweep| sweep.keyed).unwrap_or_default();
        // SAFETY: these were leaked from boxes, and nothing uses them after the heap.
        unsafe {
            self.keyed.iter().chain(&unswept).for_each(|(_, keys)| drop(Box::from_raw(keys.as_ptr())));
            drop(Box::from_raw(self.marker.as_ptr()));
        }
    }
}
