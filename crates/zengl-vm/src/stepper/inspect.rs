//! Watching the stepper, for the trace and the debugger.

use std::sync::Arc;

use zengl_bytecode::{Address, FunctionId, Register, Variable, Verified};

use super::Call;
use crate::module::{Caller, Root};
use crate::semantics::variable;
use crate::{Fault, Result, Value, Vm, fault};

/// Sees each step. It may use the VM freely, and sees none of the code that it runs itself.
pub trait Observer {
    /// The instruction at [`Vm::next_instruction`] is about to run. An error stops the script.
    fn before_instruction(&mut self, vm: &mut Caller) -> Result<()>;

    /// A fault is about to leave the calls that are active. It is seen again wherever it passes through a
    /// module function, which may also intercept it.
    fn on_fault(&mut self, _vm: &mut Caller, _fault: &Fault) {}
}

/// The registers of the accumulator machine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Registers {
    /// The address of the next instruction.
    pub next: Address,
    pub ax: Value,
    pub bx: Value,
    pub arg: usize,
    pub loc: usize,
    pub arg_tmp: usize,
    pub array_item: usize,
}

impl Default for Registers {
    fn default() -> Self {
        Self { next: 0, ax: Value::ZERO, bx: Value::ZERO, arg: 0, loc: 0, arg_tmp: 0, array_item: 0 }
    }
}

impl Registers {
    /// What a register holds.
    pub fn get(mut self, register: Register) -> Value {
        match self.field(register) {
            Ok(value) => *value,
            Err(position) => Value::int(*position as i64),
        }
    }

    pub(super) fn set(&mut self, register: Register, new: Value) {
        match self.field(register) {
            Ok(value) => *value = new,
            Err(position) => *position = new.bits as usize,
        }
    }

    fn field(&mut self, register: Register) -> Result<&mut Value, &mut usize> {
        match register {
            Register::Ax => Ok(&mut self.ax),
            Register::Bx => Ok(&mut self.bx),
            Register::Arg => Err(&mut self.arg),
            Register::Loc => Err(&mut self.loc),
            Register::ArgTmp => Err(&mut self.arg_tmp),
            Register::ArrayItem => Err(&mut self.array_item),
        }
    }
}

impl Vm {
    /// Runs later code on the stepper, profiled by `observer`.
    pub fn set_observer(&mut self, observer: Box<dyn Observer>) {
        self.use_stepper();
        self.stepper.observer = Some(observer);
    }

    pub(super) fn observe(&mut self) -> Result<()> {
        self.with_observer(|observer, vm| observer.before_instruction(vm)).unwrap_or(Ok(()))
    }

    pub(super) fn report_fault(&mut self, fault: &Fault) {
        self.with_observer(|observer, vm| observer.on_fault(vm, fault));
    }

    fn with_observer<T>(&mut self, visit: impl FnOnce(&mut dyn Observer, &mut Caller) -> T) -> Option<T> {
        let mut observer = self.stepper.observer.take()?;
        let result = visit(&mut *observer, &mut self.caller());
        self.stepper.observer = Some(observer);
        Some(result)
    }

    /// The address of the instruction that the stepper runs next.
    pub fn next_instruction(&self) -> Address {
        self.stepper.registers.next
    }

    /// What one of the stepper's registers holds.
    pub fn register(&self, register: Register) -> Root {
        Root::new(self, self.stepper.registers.get(register))
    }

    /// The stepper's stack, from the bottom.
    pub fn stack(&self) -> impl ExactSizeIterator<Item = Root> + DoubleEndedIterator {
        self.stepper.stack.iter().map(|entry| Root::new(self, entry.held))
    }

    /// The stepper's active calls, innermost first, each with the instruction that it is at.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = (FunctionId, Address)> {
        self.stepper.calls.iter().rev().map(|call| (call.function, call.address))
    }

    /// What ARG and LOC are in each of those calls.
    pub fn frame_positions(&self) -> impl Iterator<Item = (usize, usize)> {
        self.stepper.calls.iter().rev().map(|call| (call.arg, call.loc))
    }

    /// What a variable of the call that is `frame` calls out from the innermost holds, if it is set.
    pub fn variable(&self, frame: usize, variable: Variable) -> Result<Option<Root>> {
        let call =
            self.stepper.calls.iter().nth_back(frame).ok_or_else(|| fault!("there is no frame {frame}"))?;
        let stacked = |position: usize| self.stepper.stack.get(position).map(|entry| entry.held);
        let held = match variable {
            Variable::Global(n) => self.loaded.global_values().get(n as usize).copied(),
            Variable::Argument(n) => {
                stacked(call.arg + n as usize).filter(|_| call.arg + n as usize + 1 < call.loc)
            }
            Variable::Local(n) => stacked(call.loc + n as usize),
            Variable::Capture(n) => self.held_capture(call, n),
        };
        let value = match held.and_then(Value::as_reference) {
            Some(reference) => reference.get()?,
            None => held.filter(|value| value.is_set()),
        };
        Ok(value.map(|value| Root::new(self, value)))
    }

    /// Assigns a parameter, local or shared capture of that call.
    pub fn set_variable(&mut self, frame: usize, variable: Variable, value: &Root) -> Result<()> {
        let call =
            *self.stepper.calls.iter().nth_back(frame).ok_or_else(|| fault!("there is no frame {frame}"))?;
        let value = value.raw(self)?.read()?;
        let position = match variable {
            Variable::Global(n) => return self.set_global(n, &Root::new(self, value)),
            Variable::Argument(n) => Some(call.arg + n as usize).filter(|position| position + 1 < call.loc),
            Variable::Local(n) => {
                (n < self.program().function(call.function).locals).then_some(call.loc + n as usize)
            }
            Variable::Capture(n) => {
                let shared = self.held_capture(&call, n).and_then(Value::as_reference);
                let shared = shared.ok_or_else(|| fault!("the closure has only a copy of that variable"))?;
                return shared.set(self, value).map(drop);
            }
        };
        let position = position.filter(|&position| position < self.stepper.stack.len());
        let position = position.ok_or_else(|| fault!("the call has not made room for that variable yet"))?;
        let entry = self.stepper.stack[position];
        self.stepper.stack[position].held = variable::assign(self, entry.held, entry.is_boxed, value)?.0;
        Ok(())
    }

    fn held_capture(&self, call: &Call, n: u32) -> Option<Value> {
        let closure = call.closure.filter(|_| n < self.program().function(call.function).captures);
        closure.map(|closure| closure.captures().raw(n as usize))
    }

    /// While the stepper is stopped, calls the function `name` of another program on this one's heap. It
    /// sees the globals by their names, and what it assigns to them stays.
    pub fn evaluate(&mut self, program: Arc<Verified>, name: &str, arguments: &[Root]) -> Result<Root> {
        if !self.stepper.is_enabled {
            return Err(fault!("only a program on the stepper can be inspected"));
        }
        let arguments = arguments.iter().map(|root| root.raw(self)).collect::<Result<Vec<_>>>()?;
        let stopped = self.replace_program(program)?;
        let globals = stopped.global_values();
        let _kept: Vec<_> = globals.iter().chain(&stopped.lasting).map(|&value| self.root(value)).collect();
        let function = self.find_function(name).ok_or_else(|| fault!("there is no function named `{name}`"));
        let result = function.and_then(|function| Fault::catch_panic(|| self.call(function, &arguments)));
        let finished = self.restore_program(stopped);
        for (theirs, name) in (0..).zip(&finished.program.program().globals) {
            if let Some(ours) = self.find_global(name)
                && self.loaded.global(ours).as_reference().is_none()
            {
                self.set_global(ours, &Root::new(self, finished.global(theirs)))?;
            }
        }
        result.map(|value| Root::new(self, value)).map_err(Fault::resume_panic)
    }
}
