//! A collection, from the roots to the destructors.
//!
//! It runs only at a *safepoint*: a place between two ops, where every live value is in a global, in a live
//! register of a frame, in a native frame's stack map, or in a host's [`Root`](super::Root).

use super::mark::Marker;
use crate::{Result, Vm};

impl Vm {
    /// A safepoint. The caller has told the frames where the interpreter is, if it is running.
    #[inline(always)]
    pub(crate) fn collect_if_due(&mut self) -> Result<()> {
        if self.heap.is_collection_due() { self.collect() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn collect(&mut self) -> Result<()> {
        let mut marker = Marker::default();
        self.heap.forget_iterations();
        self.mark_roots(&mut marker);
        self.heap.drop_unused_shift_logs();
        let (root_bytes, untraced) = marker.finish();
        self.errors.forget_dead(super::mark::is_marked);
        self.heap.sweep();
        self.heap.set_budget((self.heap.live + root_bytes).saturating_sub(untraced - untraced / 8));
        self.heap.run_destructors();
        if self.heap.is_over_limit() { Err(self.memory_limit_fault()) } else { Ok(()) }
    }

    fn mark_roots(&self, marker: &mut Marker) {
        self.roots.for_each(|value| marker.root(value));
        self.heap.shapes.keys().for_each(|key| marker.root(key));
        self.loaded.lasting.iter().chain(self.loaded.global_values()).for_each(|&value| marker.root(value));
        self.definitions.values().chain(self.errors.in_flight()).for_each(|value| marker.root(value));
        self.stepper.values().for_each(|value| marker.temporary(value));
        self.characters.iter().flat_map(|all| all.iter()).for_each(|&text| marker.root(text.into()));
        self.visit_live_registers(
            |value, is_temporary| if is_temporary { marker.temporary(value) } else { marker.root(value) },
        );
        if let Some(tier) = &self.native.tier {
            // SAFETY: the tier promises to report live handles only.
            tier.visit_roots(&mut |handle| unsafe { marker.untagged_root(handle) });
        }
    }
}
