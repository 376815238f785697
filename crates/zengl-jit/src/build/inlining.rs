//! Builds a callee's ops in place of a call.

use std::hash::BuildHasher;

use zengl_vm::code::{CallSite, Changes, Code, Op, OpIndex};

use super::Builder;
use super::control::RETURNED;
use super::state::{Edge, Key, Val};

/// The largest callee, in ops, outside and inside a loop.
const MAX_CALLEE: usize = 40;
const MAX_CALLEE_IN_LOOP: usize = 120;
/// A callee this small takes no more code than calling it would.
const TRIVIAL: usize = 8;
/// The ops that inlining may add to one graph.
const MAX_TOTAL: usize = 500;
/// Each is a value that snapshots may have to keep.
const MAX_REGISTERS: u32 = 64;
/// The ops up to an early return, which a call that goes further runs twice.
const MAX_EARLY_RETURN: usize = 8;
const MAX_DEPTH: u32 = 8;
/// The ops that all the copies of a recursive function may have.
const MAX_RECURSIVE: usize = 160;

impl<'a> Builder<'a> {
    pub(super) fn should_inline(&self, callee: &Code) -> bool {
        let size = callee.ops.len();
        let has_run = callee.calls_profiled() > 0 || !self.analyses.skips_unseen_code;
        let is_possible = has_run
            && callee.loops.is_some()
            && self.depth() < MAX_DEPTH
            && callee.registers <= MAX_REGISTERS;
        let is_affordable = self.inlined_ops + size <= MAX_TOTAL * if size <= TRIVIAL { 2 } else { 1 };
        let copies = self.frames.iter().filter(|frame| frame.code.id == callee.id).count() as u32;
        let recursions = callee
            .ops
            .iter()
            .filter(|op| matches!(op, Op::Call { function, .. } if *function == callee.id))
            .count();
        let is_polymorphic = |site: &CallSite| site.targets().count() > 1;
        let is_one_of_several = matches!(*self.op(), Op::CallDynamic { site, .. } if is_polymorphic(&self.frame().code.call_sites[site as usize]));
        let is_worthwhile = match (recursions, copies) {
            // Choices within choices would multiply.
            _ if is_one_of_several
                && (size > MAX_CALLEE
                    || !callee.nested_loops().is_empty()
                    || callee.call_sites.iter().any(is_polymorphic)) =>
            {
                false
            }
            (0, 1..) => false,
            (0, 0) => size <= if self.open_loops.is_empty() { MAX_CALLEE } else { MAX_CALLEE_IN_LOOP },
            // A recursive function is unrolled in its own code only, and only if its calls are most of its work.
            _ if self.frames[0].code.id != callee.id || !callee.nested_loops().is_empty() => false,
            _ => {
                (0..=copies).map(|level| size * recursions.max(2).saturating_pow(level)).sum::<usize>()
                    <= MAX_RECURSIVE
            }
        };
        is_possible && is_affordable && is_worthwhile
    }

    /// Gives the result, unless no path returns.
    pub(super) fn inline(&mut self, callee: &'a Code, arguments: &[Val]) -> Option<Val> {
        self.inline_up_to(callee.ops.len() as OpIndex, callee, arguments);
        self.end_inlined_call()
    }

    /// The end of a quick test and return at the start of a function, such as a recursion's base case.
    pub(super) fn early_return(&self, callee: &Code) -> Option<OpIndex> {
        let ops = callee.ops.iter().take(MAX_EARLY_RETURN);
        let end = ops.clone().position(|op| matches!(op, Op::Return { .. }))?;
        let only_looks = |op: &Op| op.changes() == Changes::Nothing && op.falls_through();
        let is_straight = callee.loops.is_some()
            && callee.nested_loops().iter().all(|found| found.ops.start as usize > end);
        let is_usual = callee.profiles[end].get().runs > 0;
        (ops.take(end).all(only_looks)
            && callee.handlers[..end].iter().all(Option::is_none)
            && is_straight
            && is_usual
            && callee.registers <= MAX_REGISTERS
            && self.inlined_ops + end <= 2 * MAX_TOTAL)
            .then_some(end as OpIndex + 1)
    }

    /// Inlines the ops before `end`, which change nothing. A path that goes further makes the call after all.
    pub(super) fn inline_early_return(
        &mut self,
        end: OpIndex,
        callee: &'a Code,
        arguments: &[Val],
    ) -> Option<Val> {
        self.inline_up_to(end, callee, arguments);
        let pending = &mut self.frame_mut().pending;
        let going_on: Vec<Edge> =
            pending.extract_if(..RETURNED, |_, _| true).flat_map(|(_, edges)| edges).collect();
        if !going_on.is_empty() {
            self.merge(going_on, RETURNED);
            let frame = self.frames.pop()?;
            self.note_site();
            let result = self.call_native(callee, arguments);
            self.frames.push(frame);
            self.return_from_inlined(result);
        }
        self.end_inlined_call()
    }

    pub(super) fn return_from_inlined(&mut self, result: Val) {
        self.bind(Key::Register(self.depth(), RETURNED), result);
        self.go_to(RETURNED);
    }

    fn inline_up_to(&mut self, end: OpIndex, callee: &'a Code, arguments: &[Val]) {
        let (caller, depth) = (self.frame(), self.depth());
        let (code, op) = (caller.code, caller.op);
        let context = foldhash::fast::FixedState::default().hash_one((caller.context, op, callee.id));
        self.state.bindings.retain(|&key, _| match key {
            Key::Register(at, register) if at == depth => code.outlives_call(op, register),
            _ => true,
        });
        self.inlined_ops += end as usize;
        self.push_frame(callee, 0, context);
        self.frame_mut().is_partial = (end as usize) < callee.ops.len();
        (0..).zip(arguments).for_each(|(parameter, &argument)| self.bind(self.key(parameter), argument));
        self.resume_point = None;
        self.walk(0..end);
    }

    fn end_inlined_call(&mut self) -> Option<Val> {
        let depth = self.depth();
        self.arrive(RETURNED);
        self.frames.pop();
        self.resume_point = None;
        let result =
            self.state.bindings.remove(&Key::Register(depth, RETURNED)).filter(|_| self.block.is_some())?;
        Some(self.state.resolve(result.value))
    }
}
