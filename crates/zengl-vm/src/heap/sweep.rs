//! Frees what marking has not reached, a slice at a time. Allocation uses only the blocks that have been swept.

use std::ptr::NonNull;

use super::block::{BLOCK_SIZE, Block};
use super::mark::{OBJECT_WORK, is_marked};
use super::{Heap, Run};
use crate::Array;
use crate::value::chain;
use crate::value::keys::Keys;

const BLOCK_WORK: i64 = 16 * OBJECT_WORK;
const KEYS_WORK: i64 = 4 * OBJECT_WORK;
/// Empty blocks are kept for the next budget and this much more.
const SPARE: usize = 16 << 20;

pub(super) struct Sweep {
    blocks: Vec<Block>,
    pub keyed: Vec<(Array, NonNull<Keys>)>,
    /// What has been found so far.
    live: usize,
    gaps: usize,
    /// The bytes in use when marking ended.
    in_use: usize,
    /// The bytes of the roots, and those of the live objects that cost little to trace.
    roots: usize,
    untraced: usize,
}

impl Heap {
    pub(super) fn begin_sweep(&mut self, roots: usize, untraced: usize) {
        chain::forget_shortcuts();
        let mut live = self.large.sweep();
        self.drop_objects(|object| !is_marked(object));
        self.outside.retain(|size| size.upgrade().inspect(|size| live += **size).is_some());
        self.runs.fill(Run::default());
        self.open.iter_mut().for_each(Vec::clear);
        // Low addresses are swept last and so used first, which keeps a small heap in few pages.
        self.blocks.sort_unstable();
        let (blocks, keyed) = (std::mem::take(&mut self.blocks), std::mem::take(&mut self.keyed));
        self.sweep = Some(Sweep { blocks, keyed, live, gaps: 0, in_use: self.in_use(), roots, untraced });
    }

    /// Tells whether the sweep has ended.
    pub(super) fn sweep_slice(&mut self, mut work: i64) -> bool {
        let Some(sweep) = &mut self.sweep else { return true };
        while work > 0 {
            // Sweeping a block clears its marks, so the tables of keys come first.
            if let Some((array, keys)) = sweep.keyed.pop() {
                work -= KEYS_WORK;
                // SAFETY: the table was leaked from a box, and only that array has pointed to it.
                if is_marked(array.0) && array.header().keys == Some(keys) {
                    sweep.live += unsafe { keys.as_ref() }.bytes_used();
                    self.keyed.push((array, keys));
                } else {
                    drop(unsafe { Box::from_raw(keys.as_ptr()) });
                }
            } else if let Some(block) = sweep.blocks.pop() {
                work -= BLOCK_WORK;
                if self.is_stressed {
                    block.poison_unmarked();
                }
                let (used, free) = block.sweep();
                if used == 0 {
                    self.chunks.free.push(block.start());
                    continue;
                }
                if free > 0 {
                    self.open[block.class().index()].push(block);
                }
                self.blocks.push(block);
                (sweep.live, sweep.gaps) = (sweep.live + used, sweep.gaps + free);
            } else {
                self.end_sweep();
                return true;
            }
        }
        false
    }

    fn end_sweep(&mut self) {
        let Some(Sweep { live, gaps, in_use, roots, untraced, .. }) = self.sweep.take() else { return };
        self.credit = self.budget as i64 - self.in_use().saturating_sub(in_use) as i64;
        (self.live, self.gaps) = (live, gaps);
        self.set_budget((live + roots).saturating_sub(untraced));
        // No more than the spare goes at once, since the system takes its time.
        let surplus = self.chunks.free.len().saturating_sub((self.budget + SPARE) / BLOCK_SIZE);
        self.chunks.release(surplus.min(SPARE / BLOCK_SIZE));
    }

    /// Takes what dead objects hold out of the heap.
    pub(super) fn drop_objects(&mut self, is_dead: impl Fn(NonNull<u8>) -> bool) {
        for object in self.objects.extract_if(.., |object| is_dead(object.0.cast())) {
            self.objects_by_identity.remove(&object.cell().identity());
            // SAFETY: the object is dead, and has just left the list.
            self.unreachable.push(unsafe { object.0.read() }.contents);
        }
    }
}
