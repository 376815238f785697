//! Keeps the profiler's position tracker up to date.

use std::sync::atomic::Ordering::Relaxed;

use super::threaded::Cursor;
use crate::{Position, Vm};

impl Vm {
    /// Shows `at` to a profiler, if there is one, with up to `callers` of the calls that lead to it.
    #[inline(always)]
    pub(super) fn publish_position(&self, at: Cursor, callers: usize) {
        #[cold]
        fn show(vm: &Vm, position: &Position, at: Cursor, callers: usize) {
            position.depth_left.store(vm.frames.depth_left, Relaxed);
            for (out, at) in (0..=callers.min(Position::CALLERS - 1) as u32).zip(at.calls()) {
                let (code, index) = at.place(vm);
                let address = code.origins[index as usize];
                position.caller(vm.frames.depth_left.wrapping_add(out)).store(address, Relaxed);
                if out == 0 {
                    position.site.store(address, Relaxed);
                }
            }
        }
        if let Some(tracker) = self.tracker() {
            show(self, &tracker.position, at, callers);
        }
    }
}
