//! Keeps the profiler's beacon up to date.

use std::sync::atomic::Ordering::Relaxed;

use super::thread::Cursor;
use crate::{Position, Vm};

impl Vm {
    /// Shows `at` on the beacon, if that is lit, with up to `callers` of the calls that lead to it.
    #[inline(always)]
    pub(super) fn show_on_beacon(&self, at: Cursor, callers: usize) {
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
        if let Some(beacon) = self.beacon() {
            show(self, &beacon.position, at, callers);
        }
    }
}
