//! The ways into script code: running the top level, and calling a function.

use zengl_bytecode::FunctionId;

use crate::stacks::with_stacks;
use crate::{Fault, FaultKind, Result, Tag, Value, Vm, fault};

impl Vm {
    /// Runs the top level of the loaded program, then the modules' finishers, and flushes the output.
    /// A script that ends itself with status 0 has succeeded.
    pub fn run(&mut self) -> Result<()> {
        if self.frames.is_running() {
            return Err(fault!("the program is running already"));
        }
        self.start(&|vm| {
            let mut outcome = vm.as_script(|vm| vm.enter(FunctionId::TOP_LEVEL, &[])).map(drop);
            vm.has_exited = outcome.as_ref().is_err_and(|fault| matches!(fault.kind(), FaultKind::Exit(_)));
            while !vm.registry.finishers.is_empty() {
                let finisher = vm.registry.finishers.remove(0);
                outcome = finisher(vm, outcome.or_else(succeed_on_zero));
            }
            outcome.or_else(succeed_on_zero).map(|()| Value::ZERO)
        })
        .map(drop)
    }

    /// Whether the latest run was ended by the script's asking for that.
    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    /// Calls a script function, from the host or from a module function that [reenters](crate::Effects).
    /// The arguments are read as plain values, and so is the result. The collector may run.
    #[inline]
    pub fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Result<Value> {
        self.check_reentry()?;
        if !(1..self.program().functions().len()).contains(&(function.0 as usize)) {
            return Err(fault!("there is no function number {}", function.0));
        }
        let call = |vm: &mut Self| vm.as_script(|vm| vm.enter(function, arguments)?.read());
        if self.frames.is_running() { call(self) } else { self.start(&call) }
    }

    #[inline]
    fn enter(&mut self, function: FunctionId, arguments: &[Value]) -> Result<Value> {
        if self.stepper.is_enabled {
            self.step_through(function, arguments)
        } else {
            // SAFETY: both callers are within `start`.
            unsafe { self.interpret_call(function, arguments) }
        }
    }

    #[inline]
    pub(crate) fn as_script<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.frames.is_machine_stack_spent() {
            return Err(self.full_stack_fault());
        }
        self.poll()?;
        let outer = std::mem::replace(&mut self.may_collect, true);
        let result = run(self);
        self.may_collect = outer;
        result
    }

    /// What surrounds each outermost entry: stacks, limits and the last flush.
    #[inline(always)]
    fn start(&mut self, run: &impl Fn(&mut Self) -> Result<Value>) -> Result<Value> {
        self.limits.timeout.map_or(Ok(()), |timeout| self.set_alarm(timeout))?;
        // The result crosses stacks in two parts: copying it whole just after it is written would stall.
        let (mut tag, mut bits) = (Tag::Failed, 0);
        with_stacks(&mut |registers, machine_top| {
            self.frames.begin(registers, machine_top, self.max_depth(), self.limits.max_memory);
            self.prepare_native_code();
            let running = Running(self);
            let result = run(running.0);
            Value { tag, bits } = running.0.to_native(result);
        })?;
        match self.take_fault() {
            None => self.flush().map(|()| Value { tag, bits }),
            Some(fault) => Err(self.after_fault(fault)),
        }
    }

    #[cold]
    fn after_fault(&mut self, fault: Fault) -> Fault {
        if fault.kind() == FaultKind::Interrupted {
            self.interrupter.reset();
        }
        match self.flush() {
            Err(unflushed) if matches!(fault.kind(), FaultKind::Exit(_)) => unflushed,
            _ => fault,
        }
    }
}

/// Leaves the VM usable however a run ends, even by a host function's panic.
struct Running<'a>(&'a mut Vm);

impl Drop for Running<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(alarm) = &self.0.alarm {
            alarm.clear();
        }
        self.0.frames.end();
        self.0.stepper.reset();
        (self.0.may_collect, self.0.may_reenter) = (false, true);
    }
}

fn succeed_on_zero(fault: Fault) -> Result<()> {
    if fault.kind() == FaultKind::Exit(0) { Ok(()) } else { Err(fault) }
}
