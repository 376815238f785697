//! A collection, from the roots to the destructors. One of a large heap comes in *slices* of a millisecond or so.
//!
//! A slice runs only at a *safepoint*: a place between two ops, where every live value is in a global, in a live
//! register of a frame, in a native frame's stack map, or in a host's [`Root`](super::Root).

use super::mark::{Marker, is_marked};
use crate::{Result, Value, Vm};

/// The work of a slice, and the bytes that may be allocated until the next. The script then allocates about a fifth of
/// what is alive while that is being marked.
const SLICE_WORK: i64 = 600_000;
const SLICE_INTERVAL: usize = 512 << 10;

impl Vm {
    /// A safepoint. The caller has told the frames where the interpreter is, if it is running.
    #[inline(always)]
    pub(crate) fn collect_if_due(&mut self) -> Result<()> {
        if self.heap.is_collection_due() { self.collect() } else { Ok(()) }
    }

    /// A whole collection, due or not.
    pub(crate) fn collect_now(&mut self) -> Result<()> {
        self.heap.is_urgent = true;
        self.collect()
    }

    #[cold]
    #[inline(never)]
    fn collect(&mut self) -> Result<()> {
        let heap = &mut self.heap;
        let is_tight = heap.in_use() >= heap.limit || heap.is_over_limit();
        if !(std::mem::take(&mut heap.is_urgent) || heap.is_stressed || is_tight) {
            // A large allocation has to be paid for.
            let slices = 1 + heap.credit.unsigned_abs() / SLICE_INTERVAL as u64;
            if !self.collect_slice(SLICE_WORK.saturating_mul(slices as i64)) {
                self.heap.grant(SLICE_INTERVAL);
            }
            self.heap.run_destructors();
            return Ok(());
        }
        // A collection that is under way may keep what has died since it began.
        if heap.is_collecting() {
            self.collect_slice(i64::MAX);
        }
        self.collect_slice(i64::MAX);
        self.heap.run_destructors();
        if self.heap.is_stressed {
            // The script goes on with all marked, so that a missing barrier shows.
            self.heap.marker().work = i64::MAX;
            self.heap.marker().set_active(true);
            self.mark_roots(self.heap.marker());
            self.heap.marker().drain();
        }
        if self.heap.is_over_limit() { Err(self.memory_limit_fault()) } else { Ok(()) }
    }

    /// Begins a collection or goes on with it, and tells whether it has ended.
    fn collect_slice(&mut self, work: i64) -> bool {
        let marker = self.heap.marker();
        marker.work = work;
        if self.heap.sweep.is_none() {
            marker.set_active(true);
            if !marker.drain() {
                return false;
            }
            self.heap.forget_iterations();
            let roots = self.mark_roots(marker);
            self.heap.drop_unused_shift_logs();
            if !marker.drain() {
                return false;
            }
            marker.set_active(false);
            self.errors.forget_dead(|map| is_marked(map.0));
            let untraced = std::mem::take(&mut marker.untraced);
            self.heap.begin_sweep(roots * size_of::<Value>(), untraced - untraced / 8);
        }
        self.heap.sweep_slice(marker.work)
    }

    /// Gives their number.
    fn mark_roots(&self, marker: &mut Marker) -> usize {
        let mut count = 0;
        let mut mark = |value, is_temporary| {
            count += 1;
            if is_temporary { marker.temporary(value) } else { marker.value(value) }
        };
        self.roots.for_each(|value| mark(value, true));
        self.stepper.values().for_each(|value| mark(value, true));
        self.visit_live_registers(&mut mark);
        let characters = self.characters.iter().flat_map(|all| all.iter().map(|&text| text.into()));
        let of_program = self.loaded.lasting.iter().chain(self.loaded.global_values()).copied();
        let of_vm = self.heap.shapes.keys().chain(self.definitions.values()).chain(self.errors.in_flight());
        of_program.chain(of_vm).chain(characters).for_each(|value| mark(value, false));
        if let Some(tier) = &self.native.tier {
            tier.visit_roots(&mut |handle| {
                count += 1;
                // SAFETY: the tier promises to report live handles only.
                unsafe { marker.untagged_root(handle) }
            });
        }
        count
    }
}
