//! Keeps the profiler's beacon up to date, if it is lit.

use std::mem::offset_of;

use zengl_vm::Beacon;
use zengl_vm::code::{Op, OpIndex};

use super::Builder;
use crate::ir::{Address, Binary, Inst, Memory, V, Width};

const MAX_TIGHT_LOOP: usize = 12;

impl Builder<'_> {
    /// Shows the op that is about to be built, or else the loop that starts with it, unless the beacon is at its line already.
    pub(super) fn signal(&mut self, op: Option<Op>) {
        let Some(beacon) = self.vm.beacon().map(|beacon| std::ptr::from_ref(beacon) as usize) else { return };
        let origin = self.frame().code.origins[self.frame().op as usize];
        let line = self.vm.program().program().line_at(origin).map(|entry| (entry.file, entry.line));
        let (beacon, origin, depth_left) = (self.word(beacon), self.int(origin.into()), self.depth_below(0));
        let shown = self.state.shown;
        // These take no time, so they are not worth a store.
        if !matches!(
            op,
            Some(Op::Enter { .. } | Op::Move { .. } | Op::Jump { .. } | Op::Return { .. } | Op::Call { .. })
        ) {
            if shown.map(|(depth, _)| depth) != Some(self.depth()) {
                self.show(
                    Address::new(Memory::NONE, Width::U32, beacon, offset_of!(Beacon, depth_left) as i32),
                    depth_left,
                );
            }
            if shown.map(|(_, line)| line) != Some(line) {
                self.show(
                    Address::new(Memory::NONE, Width::U32, beacon, offset_of!(Beacon, address) as i32),
                    origin,
                );
            }
            self.state.shown = Some((self.depth(), line));
        }
        if op.is_some_and(|op| self.calls_script(op)) {
            let index = Some((self.binary_with(Binary::And, depth_left, Beacon::CALLERS as i64 - 1), 4));
            let offset = offset_of!(Beacon, callers) as i32;
            self.show(
                Address { memory: Memory::NONE, width: Width::U32, base: beacon, index, offset },
                origin,
            );
            self.state.shown = None;
        }
    }

    /// Whether the op is in a loop so tight that a store for each line would slow it down. Such a loop is shown
    /// once, as its first line, before it starts.
    pub(super) fn is_in_tight_loop(&self, op: OpIndex) -> bool {
        let code = self.frame().code;
        code.loop_around(op).map(|found| code.ops_of(Some(found))).is_some_and(|ops| {
            let calls = |at: OpIndex| {
                matches!(code.ops[at as usize], Op::Call { .. } | Op::CallModule { .. } | Op::Print { .. })
            };
            ops.len() <= MAX_TIGHT_LOOP && !ops.into_iter().any(calls)
        })
    }

    fn calls_script(&mut self, op: Op) -> bool {
        match op {
            Op::CallModule { name, .. } => {
                self.vm.import(name).is_ok_and(|function| function.effects == zengl_vm::Effects::Reenters)
            }
            _ => matches!(op, Op::Call { .. }),
        }
    }

    /// The script cannot see the beacon, so this is no effect that the interpreter must not repeat.
    fn show(&mut self, field: Address, value: V) {
        let resume_point = self.resume_point;
        self.emit(Inst::Store(field, value));
        self.resume_point = resume_point;
    }
}
