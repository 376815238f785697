//! Where the interpreter lets the collector run, and which of its registers are roots.

use zengl_bytecode::FunctionId;

use super::threaded::Cursor;
use crate::code::Code;
use crate::{Value, Vm};

/// Where the innermost frame of one run of the interpreter's loop is waiting.
#[derive(Clone, Copy)]
pub(super) enum Pause {
    /// The op is still to run.
    Before(Cursor),
    /// The op has passed on its arguments, and waits for a result.
    InCall(Cursor),
}

impl Vm {
    /// Collects if that is due, and gives the place to go on from.
    #[inline(always)]
    pub(super) fn safepoint(&mut self, next: Cursor) -> Cursor {
        #[cold]
        #[inline(never)]
        fn collect(vm: &mut Vm, next: Cursor) -> Cursor {
            vm.frames.pause = Some(Pause::Before(next));
            vm.collect_if_due().map_or_else(|fault| vm.fail(next, fault), |()| next)
        }
        if self.heap.is_collection_due() { collect(self, next) } else { next }
    }

    /// Visits the live registers of all frames, apart from the globals, and tells whether each is a temporary.
    pub(crate) fn visit_live_registers(&self, mut visit: impl FnMut(Value, bool)) {
        for &pause in self.frames.outer_pauses.iter().chain([&self.frames.pause]).flatten() {
            let (Pause::Before(innermost) | Pause::InCall(innermost)) = pause;
            for (depth, at) in innermost.calls().enumerate() {
                let is_calling = depth > 0 || matches!(pause, Pause::InCall(_));
                let (code, index) = at.place(self);
                live_registers(code, index, is_calling)
                    .for_each(|register| visit(at.get(register), register >= code.variables));
            }
        }
    }
}

fn live_registers(code: &Code, index: u32, is_calling: bool) -> impl Iterator<Item = u32> {
    let candidates = match (code.id, index) {
        (FunctionId::TOP_LEVEL, _) => code.variables..code.registers,
        (_, 0) => 0..code.parameters,
        _ => 0..code.registers,
    };
    candidates.filter(move |&register| {
        if is_calling { code.outlives_call(index, register) } else { code.liveness.is_live(index, register) }
    })
}
