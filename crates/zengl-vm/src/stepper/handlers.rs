//! `TRY`, and the way of a fault to its handler.

use zengl_bytecode::Address;

use super::Stepper;
use super::inspect::Registers;
use crate::{Fault, FaultKind, Result, Value, Vm};

/// The state at a `TRY`.
#[derive(Clone, Copy)]
pub(super) struct Handler {
    registers: Registers,
    height: usize,
    calls: usize,
    open_calls: usize,
    depth_left: u32,
}

impl Stepper {
    pub fn has_handlers(&self) -> bool {
        !self.handlers.is_empty()
    }

    /// Drops those of the calls that have ended.
    pub(super) fn drop_handlers(&mut self) {
        while self.handlers.pop_if(|handler| handler.calls > self.calls.len()).is_some() {}
    }
}

impl Vm {
    pub(super) fn push_handler(&mut self, address: Address) {
        let stepper = &mut self.stepper;
        stepper.handlers.push(Handler {
            registers: Registers { next: address, ax: Value::ZERO, bx: Value::ZERO, ..stepper.registers },
            height: stepper.stack.len(),
            calls: stepper.calls.len(),
            open_calls: stepper.outer_arguments.len(),
            depth_left: self.frames.depth_left,
        });
    }

    /// Goes to the handler for `fault`, unless only the first `outer_calls` have one.
    pub(super) fn unwind_stepper(&mut self, mut fault: Fault, outer_calls: usize) -> Result<Fault> {
        let stepper = &mut self.stepper;
        let takes_it =
            |handler: &mut Handler| handler.calls > outer_calls && fault.kind() == FaultKind::Error;
        let Some(handler) = stepper.handlers.pop_if(takes_it) else { return Err(fault) };
        for call in stepper.calls[handler.calls - 1..].iter().rev() {
            fault.leave(&self.loaded.program, call.function, call.address);
        }
        (stepper.registers, self.frames.depth_left) = (handler.registers, handler.depth_left);
        stepper.stack.truncate(handler.height);
        stepper.calls.truncate(handler.calls);
        stepper.outer_arguments.truncate(handler.open_calls);
        Ok(fault)
    }
}
