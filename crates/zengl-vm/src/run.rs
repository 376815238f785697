//! The ways into script code: running the top level, and calling a function.

use zengl_bytecode::FunctionId;

use crate::code::Callable;
use crate::native::Outcome;
use crate::{Fault, FaultKind, Function, Result, Value, Vm, fault};

/// Without a [`Tier`](crate::native::Tier) to lend a stack, calls back from module functions nest on the
/// thread's own, whose size is unknown.
const MAX_ENTRIES_ON_THREAD_STACK: u32 = 100;

impl Vm {
    /// Runs the top level of the loaded program, then the modules' finishers, and flushes the output.
    /// A script that ends itself with status 0 has succeeded.
    pub fn run(&mut self) -> Result<()> {
        if self.frames.is_running() {
            return Err(fault!("the program is running already"));
        }
        self.begin_run()?;
        let mut outcome = self.enter(FunctionId::TOP_LEVEL, None, &[]).map(drop);
        self.has_exited = outcome.as_ref().is_err_and(|fault| matches!(fault.kind(), FaultKind::Exit(_)));
        while !self.registry.finishers.is_empty() {
            let finisher = self.registry.finishers.remove(0);
            outcome = Fault::catch_panic(|| finisher(&mut self.caller(), outcome.or_else(succeed_on_zero)));
        }
        self.end_run(outcome.or_else(succeed_on_zero))
    }

    /// Whether the latest run was ended by the script's asking for that.
    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    /// Calls a script function, from the host or from a module function that [reenters](crate::Effects).
    /// The arguments are read as plain values, and so is the result. The collector may run.
    #[inline]
    pub(crate) fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Result<Value> {
        self.check_named(function)?;
        self.call_closure(function, None, arguments)
    }

    /// Fails for a number that is not that of a function with a name.
    #[inline(always)]
    pub(crate) fn check_named(&self, function: FunctionId) -> Result<()> {
        let found = self.program().functions().get(function.0 as usize);
        if function == FunctionId::TOP_LEVEL || found.is_none_or(|found| found.made_at.is_some()) {
            return Err(fault!("there is no function number {}", function.0));
        }
        Ok(())
    }

    /// As [`Self::call`], for a function value.
    #[inline]
    pub(crate) fn call_value(&mut self, value: Value, arguments: &[Value]) -> Result<Value> {
        let function = value.as_function().ok_or_else(|| fault!("{} cannot be called", value.describe()))?;
        match function.body()? {
            Callable::Script(id) => self.call_closure(id, Some(function), arguments),
            Callable::Module(body) => {
                // SAFETY: a prototype's module function lasts as long as the VM.
                let call = |vm: &mut Self| vm.call_module_function(unsafe { body.as_ref() }, arguments);
                if self.frames.is_running() {
                    return call(self);
                }
                self.begin_run()?;
                let result = Fault::catch_panic(|| call(self));
                self.end_run(result)
            }
        }
    }

    #[inline]
    fn call_closure(
        &mut self,
        function: FunctionId,
        closure: Option<Function>,
        arguments: &[Value],
    ) -> Result<Value> {
        if self.frames.is_running() {
            let result = match self.call_back_natively(function, closure, arguments) {
                Outcome::Returned(result) => Ok(result),
                Outcome::Raised(fault) => Err(fault),
                _ => self.enter(function, closure, arguments),
            };
            return result.map_err(Fault::resume_panic)?.read();
        }
        self.begin_run()?;
        let result = self.enter(function, closure, arguments);
        self.end_run(result)?.read()
    }

    /// Runs a function or the top level, with room on the machine stack. A panic comes back as a fault.
    #[inline]
    fn enter(
        &mut self,
        function: FunctionId,
        closure: Option<Function>,
        arguments: &[Value],
    ) -> Result<Value> {
        self.poll()?;
        let outer = self.frames.checkpoint();
        self.frames.entries += 1;
        // The result crosses stacks in two parts: copying it whole just after it is written would stall.
        let (mut tag, mut bits) = (Value::FAILED.tag, 0);
        let mut run = |vm: &mut Self| {
            let result = Fault::catch_panic(|| match vm.stepper.is_enabled {
                true => vm.step_through(function, closure, arguments),
                // SAFETY: a run has begun.
                false => unsafe { vm.interpret_closure(function, closure, arguments) },
            });
            Value { tag, bits } = vm.hand_to_native(result);
        };
        let has_run = match self.tier() {
            Some(tier) => tier.with_stack(self.internals(), &mut |vm| run(&mut vm.0)),
            None => (self.frames.entries <= MAX_ENTRIES_ON_THREAD_STACK).then(|| run(self)).is_some(),
        };
        self.frames.entries -= 1;
        match self.frames.fault.take() {
            None if has_run => Ok(Value { tag, bits }),
            None => Err(self.stack_fault()),
            Some(fault) => {
                self.frames.roll_back(outer);
                self.are_limits_suspended = false;
                Err(fault)
            }
        }
    }

    #[inline(always)]
    fn begin_run(&mut self) -> Result<()> {
        self.limits.timeout.map_or(Ok(()), |timeout| self.set_alarm(timeout))?;
        self.frames.begin(self.max_depth(), self.limits.max_memory);
        self.prepare_native_code();
        Ok(())
    }

    #[inline(always)]
    fn end_run<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if let Some(alarm) = &self.alarm {
            alarm.clear();
        }
        self.frames.end();
        self.stepper.reset();
        match outcome {
            Ok(result) => self.flush().map(|()| result),
            Err(fault) => Err(self.after_fault(fault)),
        }
    }

    #[cold]
    fn after_fault(&mut self, fault: Fault) -> Fault {
        if fault.kind() == FaultKind::Interrupted {
            self.interrupter.reset();
        }
        match self.flush() {
            Err(unflushed) if matches!(fault.kind(), FaultKind::Exit(_)) => unflushed,
            _ => fault.resume_panic(),
        }
    }
}

fn succeed_on_zero(fault: Fault) -> Result<()> {
    if fault.kind() == FaultKind::Exit(0) { Ok(()) } else { Err(fault) }
}
