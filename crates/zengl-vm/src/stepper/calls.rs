//! The ends of call sequences, and returns.

use zengl_bytecode::Address;

use crate::code::{Callable, Lookup};
use crate::{ModuleFunction, Result, Value, Vm};

impl Vm {
    pub(super) fn step_into_module(&mut self, function: &ModuleFunction, pops_callee: bool) -> Result<()> {
        let arguments = &self.stepper.stack[self.stepper.registers.arg..self.stepper.registers.loc - 1];
        let arguments: Vec<Value> = arguments.iter().map(|entry| entry.held).collect();
        self.stepper.registers.ax = self.call_from_script(function, &arguments)?;
        self.drop_frame(pops_callee);
        Ok(())
    }

    /// `CALL_VALUE` and `CALL_METHOD`.
    pub(super) fn step_into_value(&mut self, lookup: Lookup) -> Result<()> {
        let (first, pops_callee) = (self.stepper.registers.arg, matches!(lookup, Lookup::Value(_)));
        // Between a function and its arguments are the saved ARG and LOC.
        let subject = self.stepper.stack[if pops_callee { first - 3 } else { first }].held;
        let resolved = self.resolve(lookup, subject)?;
        if resolved.is_field {
            self.stepper.stack.remove(first);
            self.stepper.registers.loc -= 1;
        }
        match resolved.callable {
            Callable::Script(function) => self.begin_call(function, resolved.function, pops_callee),
            // SAFETY: it lasts as long as the program stays loaded.
            Callable::Module(function) => self.step_into_module(unsafe { function.as_ref() }, pops_callee),
        }
    }

    pub(super) fn end_call(&mut self, result: Value) {
        let stepper = &mut self.stepper;
        let call = stepper.calls.pop().expect("the verifier lets only a function return");
        (stepper.registers.ax, stepper.registers.array_item) = (result, call.array_item);
        stepper.outer_arguments.truncate(call.open_calls);
        stepper.drop_handlers();
        self.frames.depth_left += 1;
        self.drop_frame(call.pops_callee);
    }

    fn drop_frame(&mut self, pops_callee: bool) {
        let stepper = &mut self.stepper;
        stepper.registers.next = stepper.stack[stepper.registers.loc - 1].held.bits as Address;
        stepper.stack.truncate(stepper.registers.arg);
        stepper.registers.loc = stepper.pop().bits as usize;
        stepper.registers.arg = stepper.pop().bits as usize;
        stepper.registers.arg_tmp = stepper.outer_arguments.pop().expect("the call has been opened");
        stepper.registers.bx = Value::ZERO;
        if pops_callee {
            stepper.pop();
        }
    }
}
