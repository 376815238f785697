//! Takes a fault out through the frames, to a handler or to whoever has entered the interpreter.

use super::threaded::Cursor;
use crate::{Fault, FaultKind, Vm};

impl Vm {
    /// Stops the interpreter's loop. It goes on at a handler for `fault` if the calls from `at` out to the nearest
    /// entry from outside have one. Those that are left are added to the backtrace.
    #[cold]
    #[inline(never)]
    pub(crate) fn fail(&mut self, at: Cursor, mut fault: Fault) -> Cursor {
        let (mut calls, mut segments) = (0, self.frames.stack.in_use);
        for at in at.calls_and_bridges() {
            if at.is_bridge() {
                segments -= 1;
                continue;
            }
            let (code, index) = at.place(self);
            fault.leave(&self.loaded.program, code.id, code.origins[index as usize]);
            if let Some(handler) = code.handlers[index as usize].filter(|_| fault.kind() == FaultKind::Error)
            {
                self.frames.depth_left += calls;
                self.frames.stack.return_to(segments);
                (self.frames.landing, self.errors.caught) = (Some(at.at(code, handler)), Some(fault));
                return Cursor::STOP;
            }
            calls += 1;
        }
        self.frames.fault = Some(fault);
        Cursor::STOP
    }
}
