//! The VM, as code that may run the script sees it.

use std::io::{Read, Write};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;
use zengl_bytecode::{FunctionId, Verified};

use super::brand::{Branded, delegate};
use super::{ContextMut, HostType, Module, ModuleFunction, Root, Value};
use crate::{Fault, FaultKind, Limits, Result, Vm};

/// Runs script code, during which the collector may run too. It therefore has no handles: they exist only
/// inside a [`scope`](Self::scope), and what must last longer is kept in a [`Root`].
///
/// ```compile_fail,E0499
/// # fn sort(caller: &mut zengl_vm::module::Caller, function: &zengl_vm::module::Callee) {
/// caller.scope(|cx| {
///     let text = cx.new_string(b"not a root").unwrap();
///     caller.call(function, |_, _| Ok(()), |_, _| Ok(())).map(|()| text.len())
/// });
/// # }
/// ```
///
/// It never gives `&mut Vm`, with which a running VM could be replaced.
pub struct Caller<'a>(pub(crate) &'a mut Vm);

/// What a [`Caller`] can call.
#[derive(Clone)]
pub enum Callee {
    /// A function of the loaded program.
    Script(FunctionId),
    /// A function of a module.
    Module(Box<ModuleFunction>),
    /// A function value.
    Function(Rc<Root>),
}

/// The arguments of a call that is being prepared.
pub type Arguments<'v> = SmallVec<Value<'v>, 8>;

/// A call of a module function that reenters, before its arguments have been taken.
pub struct Call<'a> {
    pub(super) vm: &'a mut Vm,
    pub(super) arguments: &'a [crate::Value],
}

impl<'a> Call<'a> {
    /// Lends the arguments, once. Nothing keeps them alive after that but what `keep` gives.
    #[inline(always)]
    pub fn take<T>(
        self,
        keep: impl for<'v> FnOnce(&mut ContextMut<'v>, &[Value<'v>]) -> Result<T>,
    ) -> Result<(Caller<'a>, T)> {
        let kept = keep(Branded::wrap(&mut *self.vm), Branded::wrap(self.arguments))?;
        Ok((Caller(self.vm), kept))
    }
}

impl Vm {
    /// The way to its values and functions.
    #[inline(always)]
    pub fn caller(&mut self) -> Caller<'_> {
        Caller(self)
    }

    /// Whether a run-time error would now be intercepted: by a [`Caller::catching`], or on the stepper by a `try`.
    pub fn is_catching(&self) -> bool {
        self.registry.catchers > 0 || self.stepper.has_handlers()
    }
}

impl Deref for Caller<'_> {
    type Target = Vm;

    #[inline(always)]
    fn deref(&self) -> &Vm {
        self.0
    }
}

impl Caller<'_> {
    /// The same caller, for a shorter time.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Caller<'_> {
        Caller(self.0)
    }

    /// Works on values, with no script code running.
    #[inline(always)]
    pub fn scope<T>(&mut self, work: impl for<'v> FnOnce(&mut ContextMut<'v>) -> T) -> T {
        work(Branded::wrap(&mut *self.0))
    }

    /// Calls a function with the arguments that `prepare` lists, and has `receive` take its result.
    #[inline(always)]
    pub fn call<T>(
        &mut self,
        callee: &Callee,
        prepare: impl for<'v> FnOnce(&mut ContextMut<'v>, &mut Arguments<'v>) -> Result<()>,
        receive: impl for<'v> FnOnce(&mut ContextMut<'v>, Value<'v>) -> Result<T>,
    ) -> Result<T> {
        let mut arguments = Arguments::new();
        prepare(Branded::wrap(&mut *self.0), &mut arguments)?;
        let result = match callee {
            Callee::Script(function) => self.0.call(*function, arguments.as_slice().raw())?,
            Callee::Function(function) => {
                self.0.call_value(function.raw(self.0)?, arguments.as_slice().raw())?
            }
            Callee::Module(function) => self.0.call_module_function(function, arguments.as_slice().raw())?,
        };
        receive(Branded::wrap(&mut *self.0), Value::wrap(result))
    }

    /// Intercepts the run-time errors of `attempt`, which come back as the inner error. Any other fault passes.
    pub fn catching<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        self.0.registry.catchers += 1;
        let outcome = Fault::catch_panic(|| attempt(self));
        self.0.registry.catchers -= 1;
        match outcome {
            Err(fault) if fault.kind() != FaultKind::Error => Err(fault.resume_panic()),
            outcome => Ok(outcome),
        }
    }

    /// What a module keeps between calls.
    pub fn state<T: Default + 'static>(&mut self) -> Rc<T> {
        self.0.state()
    }

    delegate! {
        /// As [`Vm::run`].
        fn run(self: &mut Self) -> Result<()>;
        /// As [`Vm::set_global`].
        fn set_global(self: &mut Self, global: u32, value: &Root) -> Result<()>;
        /// As [`Vm::set_variable`].
        fn set_variable(self: &mut Self, frame: usize, variable: zengl_bytecode::Variable, value: &Root) -> Result<()>;
        /// As [`Vm::evaluate`].
        fn evaluate(self: &mut Self, program: Arc<Verified>, name: &str, arguments: &[Root]) -> Result<Root>;
        /// As [`Vm::add_module`].
        fn add_module(self: &mut Self, module: Module);
        /// As [`Vm::add_type`].
        fn add_type(self: &mut Self, host_type: Rc<HostType>);
        /// As [`Vm::allow_only`].
        fn allow_only(self: &mut Self, modules: Vec<String>);
        /// Collects now.
        fn collect_now(self: &mut Self) -> Result<()>;
        /// Undoes [`Self::set_input`].
        fn use_process_input(self: &mut Self);
        /// As [`Vm::set_limits`].
        fn set_limits(self: &mut Self, limits: Limits);
        /// As [`Vm::set_input`].
        fn set_input(self: &mut Self, input: Box<dyn Read>);
        /// As [`Vm::set_output`].
        fn set_output(self: &mut Self, output: Box<dyn Write>);
        /// As [`Vm::set_errors`].
        fn set_errors(self: &mut Self, errors: Box<dyn Write>);
        /// As [`Vm::write`].
        fn write(self: &mut Self, bytes: &[u8]) -> Result<()>;
        /// As [`Vm::write_error`].
        fn write_error(self: &mut Self, bytes: &[u8]) -> Result<()>;
    }
}
