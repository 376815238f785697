//! The stepper: runs the listed instructions one by one, exactly as `docs/instructions.md` describes them.
//!
//! It is slow and plain on purpose. The trace and the debugger watch it, and tests hold the interpreter
//! and native code to its results.

mod calls;
mod elements;
mod handlers;
mod inspect;
mod instructions;

use handlers::Handler;
pub use inspect::Observer;
use inspect::Registers;
use zengl_bytecode::{Address, FunctionId, Variable};

use crate::code::VarKind;
use crate::semantics::variable;
use crate::{Fault, Function, Result, Value, Vm};

/// The return address of a call that the host or a module function has made.
const TO_HOST: Address = Address::MAX;

#[derive(Default)]
pub(crate) struct Stepper {
    pub is_enabled: bool,
    observer: Option<Box<dyn Observer>>,
    registers: Registers,
    stack: Vec<Entry>,
    /// The last is the one that is running.
    calls: Vec<Call>,
    /// What ARGTMP held before each call that is being prepared or is running.
    outer_arguments: Vec<usize>,
    handlers: Vec<Handler>,
}

#[derive(Clone, Copy)]
struct Entry {
    held: Value,
    /// Whether this is a variable that has moved to a cell.
    is_boxed: bool,
}

#[derive(Clone, Copy)]
struct Call {
    function: FunctionId,
    /// The instruction that it is at.
    address: Address,
    arg: usize,
    loc: usize,
    /// What a return from the middle of an element access or another call must restore.
    array_item: usize,
    open_calls: usize,
    closure: Option<Function>,
    /// Whether the function was pushed before the call, and goes with the frame.
    pops_callee: bool,
}

impl Stepper {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let closures = self.calls.iter().filter_map(|call| call.closure.map(Value::from));
        self.stack
            .iter()
            .map(|entry| entry.held)
            .chain(closures)
            .chain([self.registers.ax, self.registers.bx])
    }

    #[inline]
    pub fn reset(&mut self) {
        if self.is_enabled {
            self.registers = Registers::default();
            self.stack.clear();
            self.calls.clear();
            self.outer_arguments.clear();
            self.handlers.clear();
        }
    }

    fn push(&mut self, held: Value) {
        self.stack.push(Entry { held, is_boxed: false });
    }

    fn push_position(&mut self, position: usize) {
        self.push(Value::int(position as i64));
    }

    fn pop(&mut self) -> Value {
        self.stack.pop().expect("the verifier has checked the stack").held
    }

    fn pop_path(&mut self) {
        self.stack.truncate(self.registers.array_item);
        self.registers.array_item = self.pop().bits as usize;
    }

    /// Where a parameter or a local is on the stack.
    fn position(&self, variable: Variable) -> Option<usize> {
        match variable {
            Variable::Argument(n) => Some(self.registers.arg + n as usize),
            Variable::Local(n) => Some(self.registers.loc + n as usize),
            Variable::Global(_) | Variable::Capture(_) => None,
        }
    }
}

impl Vm {
    /// Runs later code on the stepper, in place of the interpreter and native code.
    pub fn use_stepper(&mut self) {
        self.stepper.is_enabled = true;
    }

    /// Runs a function, or the top level, to its end.
    pub(crate) fn step_through(
        &mut self,
        function: FunctionId,
        closure: Option<Function>,
        arguments: &[Value],
    ) -> Result<Value> {
        let stepper = &mut self.stepper;
        let (outer, depth_left) = (stepper.registers, self.frames.depth_left);
        let (height, calls, open_calls) =
            (stepper.stack.len(), stepper.calls.len(), stepper.outer_arguments.len());
        // The outer AX and BX wait on the stack, where the collector sees them.
        [outer.ax, outer.bx].into_iter().for_each(|value| stepper.push(value));
        let result = Fault::catch_panic(|| {
            self.call_from_outside(function, closure, arguments).and_then(|()| self.step_until_return(calls))
        });
        let result = result.map_err(|mut fault| {
            for call in self.stepper.calls[calls..].iter().rev() {
                fault.leave(&self.loaded.program, call.function, call.address);
            }
            if self.stepper.calls.len() > calls {
                self.report_fault(&fault);
            }
            fault
        });
        let stepper = &mut self.stepper;
        (stepper.registers, self.frames.depth_left) = (outer, depth_left);
        stepper.stack.truncate(height);
        stepper.calls.truncate(calls);
        stepper.drop_handlers();
        stepper.outer_arguments.truncate(open_calls);
        result
    }

    fn call_from_outside(
        &mut self,
        function: FunctionId,
        closure: Option<Function>,
        arguments: &[Value],
    ) -> Result<()> {
        let stepper = &mut self.stepper;
        if function == FunctionId::TOP_LEVEL {
            stepper.stack.clear();
        } else {
            stepper.push_position(stepper.registers.arg);
            stepper.push_position(stepper.registers.loc);
            stepper.outer_arguments.push(stepper.registers.arg_tmp);
            stepper.registers.arg = stepper.stack.len();
            for argument in arguments {
                stepper.push(argument.read()?);
            }
            stepper.push_position(TO_HOST as usize);
            stepper.registers.loc = stepper.stack.len();
        }
        self.begin_call(function, closure, false)
    }

    fn begin_call(
        &mut self,
        function: FunctionId,
        closure: Option<Function>,
        pops_callee: bool,
    ) -> Result<()> {
        if function != FunctionId::TOP_LEVEL {
            self.frames.depth_left =
                self.frames.depth_left.checked_sub(1).ok_or_else(|| self.depth_fault())?;
        }
        let declared = self.loaded.program.function(function);
        let stepper = &mut self.stepper;
        let registers = stepper.stack.len() + declared.parameters as usize + declared.locals as usize;
        if !self.frames.stack.could_hold(registers) {
            return Err(self.stack_fault());
        }
        let Registers { arg, loc, array_item, .. } = stepper.registers;
        let open_calls = stepper.outer_arguments.len();
        stepper.calls.push(Call {
            function,
            address: declared.entry,
            arg,
            loc,
            array_item,
            open_calls,
            closure,
            pops_callee,
        });
        (stepper.registers.ax, stepper.registers.bx, stepper.registers.next) =
            (Value::ZERO, Value::ZERO, declared.entry);
        Ok(())
    }

    /// The first `outer_calls` are not its own.
    fn step_until_return(&mut self, outer_calls: usize) -> Result<Value> {
        let program = self.program().clone();
        while self.stepper.registers.next != TO_HOST {
            let at = self.stepper.registers.next;
            self.stepper.calls.last_mut().expect("a call is running").address = at;
            self.poll()?;
            self.collect_if_due()?;
            self.observe()?;
            self.stepper.registers.next = at + 1;
            let mut outcome = self.step(&program, at);
            while let Err(fault) = outcome {
                let fault = self.unwind_stepper(fault, outer_calls)?;
                outcome = self.catch(fault).map(|error| self.stepper.registers.ax = error);
            }
        }
        Ok(self.stepper.registers.ax)
    }

    fn held(&self, variable: Variable) -> Entry {
        match variable {
            Variable::Argument(n) => self.stepper.stack[self.stepper.registers.arg + n as usize],
            Variable::Local(n) => self.stepper.stack[self.stepper.registers.loc + n as usize],
            Variable::Global(n) => {
                Entry { held: self.loaded.global(n), is_boxed: self.loaded.global_kind(n) == VarKind::Boxed }
            }
            Variable::Capture(n) => {
                let call = self.stepper.calls.last().expect("a call is running");
                let captures = call.closure.expect("a function with captures has its closure").captures();
                Entry {
                    held: captures.raw(n as usize),
                    is_boxed: self.loaded.kinds.get(call.function, variable) == VarKind::Boxed,
                }
            }
        }
    }

    /// A capture is written only through its box.
    fn hold(&mut self, variable: Variable, held: Value) {
        if let Some(position) = self.stepper.position(variable) {
            self.stepper.stack[position].held = held;
        } else if let Variable::Global(global) = variable {
            self.loaded.put_global(global, held);
        }
    }

    fn assign(&mut self, name: Variable, value: Value) -> Result<Value> {
        let Entry { held, is_boxed } = self.held(name);
        let (held, stored) = variable::assign(self, held, is_boxed, value)?;
        self.hold(name, held);
        Ok(stored)
    }

    /// `&variable`. A global has its box from the start; any other variable gets one now.
    fn address(&mut self, name: Variable) -> Result<Value> {
        if let (Some(position), Entry { held, is_boxed: false }) =
            (self.stepper.position(name), self.held(name))
        {
            self.stepper.stack[position] = Entry { held: variable::boxed(self, held)?, is_boxed: true };
        }
        Ok(self.held(name).held)
    }
}
