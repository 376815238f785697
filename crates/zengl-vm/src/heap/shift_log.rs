//! Lets a `for ... in` keep its place while list functions move the elements under it.
//!
//! An array that may be being iterated logs each insertion and removal. An iteration remembers how many it has seen,
//! and applies the rest to its position. A collection drops the logs of the arrays that no iteration holds.

use super::Heap;
use crate::Array;
use crate::value::array::HAS_SHIFT_LOG;

/// The count of shifts wraps here, so that it fits in half of a cursor that is not negative.
const STAMP_MASK: u64 = (1 << 31) - 1;

#[derive(Default)]
pub(super) struct ShiftLog {
    runs: Vec<Run>,
    total: u64,
}

/// The same shift several times over, as a queue makes them.
struct Run {
    index: u64,
    is_insertion: bool,
    count: u64,
}

impl Heap {
    #[inline]
    pub(crate) fn log_shift(&mut self, array: Array, index: u64, is_insertion: bool) {
        if !array.header().is_iterated {
            return;
        }
        array.header().holes |= HAS_SHIFT_LOG;
        let log = self.shift_logs.entry(array).or_default();
        log.total += 1;
        match log.runs.last_mut() {
            Some(run) if (run.index, run.is_insertion) == (index, is_insertion) => run.count += 1,
            _ => log.runs.push(Run { index, is_insertion, count: 1 }),
        }
        self.count_external(size_of::<Run>());
    }

    /// Applies the shifts since `stamp` to the index from which an iteration goes on. Gives that and the new stamp.
    pub(crate) fn catch_up(&self, array: Array, mut next: u64, stamp: u64) -> (u64, u64) {
        let Some(log) = self.shift_logs.get(&array) else { return (next, 0) };
        let (unseen, mut covered) = (log.total.wrapping_sub(stamp) & STAMP_MASK, 0);
        let mut first = log.runs.len();
        while covered < unseen {
            first -= 1;
            covered += log.runs[first].count;
        }
        let mut seen = covered - unseen;
        for run in &log.runs[first..] {
            let count = run.count - std::mem::take(&mut seen);
            if run.index < next {
                next = if run.is_insertion {
                    next.saturating_add(count)
                } else {
                    next.saturating_sub(count).max(run.index)
                };
            }
        }
        (next, log.total & STAMP_MASK)
    }

    /// Before the roots are marked, which sets the flag again where it still holds.
    pub(super) fn forget_iterations(&self) {
        self.shift_logs.keys().for_each(|array| array.header().is_iterated = false);
    }

    pub(super) fn drop_unused_shift_logs(&mut self) {
        self.shift_logs.retain(|array, _| {
            let header = array.header();
            header.holes &= if header.is_iterated { u32::MAX } else { !HAS_SHIFT_LOG };
            header.is_iterated
        });
    }
}
