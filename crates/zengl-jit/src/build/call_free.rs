//! Loops that call only on some turns, as a backtracking search does.
//!
//! A call may change any array, so nothing could be loaded or checked once for such a loop. It therefore gets a
//! second, inner header, through which the iterations go round that have made no call. To keep them
//! apart from the others until then, the loop's last steps are built twice.

use std::ops::Range;

use zengl_vm::code::{Op, OpIndex};

use super::Builder;
use super::state::Edge;

/// A step of the counter, and its test.
const LAST_STEPS: OpIndex = 2;

impl Builder<'_> {
    /// Whether the loop often skips from before its first call to its last steps.
    pub(super) fn calls_now_and_then(&mut self, ops: Range<OpIndex>) -> bool {
        let code = self.frame().code;
        let first_call = ops.clone().find(|&at| match code.ops[at as usize] {
            Op::Call { function, .. } => {
                self.vm.code(function).is_ok_and(|callee| !self.should_inline(callee))
            }
            _ => false,
        });
        let skips_the_rest = |at: OpIndex| {
            code.ops[at as usize].target().is_some_and(|target| is_last_step(target, ops.end))
                && code.profiles[at as usize].get().usually_jumps() != Some(false)
        };
        first_call.is_some_and(|call| (ops.start..call).any(skips_the_rest))
    }

    /// Of the paths that meet at one of the last steps, keeps the call-free ones back, unless all are.
    pub(super) fn postpone_call_free_paths(&mut self, edges: &mut Vec<Edge>, op: OpIndex) {
        let Some((header, end)) = self.call_free_header().filter(|&(_, end)| is_last_step(op, end)) else {
            return;
        };
        // An inner loop is not built twice.
        let code = self.frame().code;
        let is_own = code.ops_of(code.loop_around(op)).end == end && code.loop_at(op).is_none();
        let is_call_free = |edge: &Edge| edge.state.call_free_since == Some(header);
        if is_own && edges.iter().any(is_call_free) && !edges.iter().all(is_call_free) {
            let call_free = edges.extract_if(.., |edge| is_call_free(edge));
            self.frame_mut().postponed.entry(op).or_default().extend(call_free);
        }
    }

    /// If the loop ends before `next` and paths have been kept back: the op to go on from.
    pub(super) fn resume_call_free_paths(&mut self, next: OpIndex) -> Option<OpIndex> {
        self.call_free_header().filter(|&(_, end)| end == next)?;
        let (first, edges) = self.frame_mut().postponed.pop_first()?;
        if self.block.is_some() {
            self.go_to(next);
        }
        self.frame_mut().pending.entry(first).or_default().extend(edges);
        Some(first)
    }
}

fn is_last_step(op: OpIndex, end: OpIndex) -> bool {
    (end.saturating_sub(LAST_STEPS)..end).contains(&op)
}
