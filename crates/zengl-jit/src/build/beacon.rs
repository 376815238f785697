//! Keeps the profiler's beacon up to date, if it is lit.

use std::mem::offset_of;

use zengl_vm::Beacon;
use zengl_vm::code::Op;

use super::Builder;
use crate::ir::{Address, Binary, Inst, Memory, V, Width};

impl Builder<'_> {
    /// Shows the op that is about to be built, unless the beacon is at its line already.
    pub(super) fn signal(&mut self, op: Op) {
        let Some(beacon) = self.vm.beacon().map(|beacon| std::ptr::from_ref(beacon) as usize) else { return };
        let origin = self.frame().code.origins[self.frame().op as usize];
        let line = self.vm.program().program().line_at(origin).map(|entry| (entry.file, entry.line));
        let (beacon, origin, depth_left) = (self.word(beacon), self.int(origin.into()), self.depth_below(0));
        let shown = self.state.shown;
        // These take no time, so they are not worth a store.
        if !matches!(
            op,
            Op::Enter { .. } | Op::Move { .. } | Op::Jump { .. } | Op::Return { .. } | Op::Call { .. }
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
        if self.calls_script(op) {
            let index = Some((self.binary_with(Binary::And, depth_left, Beacon::CALLERS as i64 - 1), 4));
            let offset = offset_of!(Beacon, callers) as i32;
            self.show(
                Address { memory: Memory::NONE, width: Width::U32, base: beacon, index, offset },
                origin,
            );
            self.state.shown = None;
        }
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
