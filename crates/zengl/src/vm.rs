//! Runs a program for a host.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use zengl_bytecode::{FunctionId, Verified};
use zengl_modules::Invocation;
use zengl_vm::FaultKind;
use zengl_vm::module::Callee;

use crate::{Arguments, Error, FromScript, Interrupter, IntoScript, Limits, Module, Program, Result, raw};

/// A program with its own globals and heap. It has the standard modules, uses the process's standard streams,
/// and has no access to files or the environment until [`Limits::sandbox`] is cleared.
pub struct Vm<H = Box<raw::Vm>>(pub(crate) H);

/// The VM as a host function sees it.
pub type Context<'vm> = Vm<raw::Caller<'vm>>;

/// What a [`Vm`] and a [`Context`] have in common: `&mut Vm<impl Holder>` takes either.
pub trait Holder: Deref<Target = raw::Vm> {
    #[doc(hidden)]
    fn caller(&mut self) -> raw::Caller<'_>;
}

impl Holder for Box<raw::Vm> {
    #[inline(always)]
    fn caller(&mut self) -> raw::Caller<'_> {
        raw::Vm::caller(self)
    }
}

impl Holder for raw::Caller<'_> {
    #[inline(always)]
    fn caller(&mut self) -> raw::Caller<'_> {
        self.reborrow()
    }
}

/// A script function that has been looked up once, to be called often.
#[derive(Clone, Debug)]
pub struct Function {
    program: Arc<Verified>,
    id: FunctionId,
}

/// When a VM compiles to native code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jit {
    /// Never, for a process that may not map executable memory.
    Off,
    /// When code is hot.
    Auto,
    /// At its first use, for tests.
    Always,
}

impl Vm {
    /// A VM that is ready to [`run`](Self::run) `program`.
    pub fn new(program: &Program) -> Result<Self> {
        Self::with_jit(program, Jit::Auto)
    }

    /// The same, with a choice of when to make native code. Without the feature `jit`, that is never.
    #[cfg_attr(not(feature = "jit"), expect(unused_variables))]
    pub fn with_jit(program: &Program, jit: Jit) -> Result<Self> {
        let mut vm = raw::Vm::new();
        zengl_modules::install(&mut vm);
        #[cfg(feature = "jit")]
        match jit {
            Jit::Off => zengl_jit::install(&mut vm, zengl_jit::Eagerness::Never, None),
            Jit::Auto => zengl_jit::install(&mut vm, zengl_jit::Eagerness::WhenHot, None),
            Jit::Always => zengl_jit::install(&mut vm, zengl_jit::Eagerness::Always, None),
        }
        vm.load(program.code.clone())?;
        vm.state::<RefCell<Invocation>>().borrow_mut().program.clone_from(&program.path);
        Ok(Self(vm))
    }
}

impl<H: Holder> Vm<H> {
    /// Lets the script `use` a module of the host's. It hides a standard module of the same name.
    pub fn add_module(&mut self, module: &Module) {
        self.0.caller().add_module(module.0.clone());
    }

    /// Runs the top level. That is where `use` takes effect, so it comes before any call.
    pub fn run(&mut self) -> Result<()> {
        Ok(self.0.caller().run()?)
    }

    /// Calls the script's `function` or `Class.function`.
    #[inline]
    pub fn call<T: FromScript>(&mut self, name: &str, arguments: impl Arguments) -> Result<T> {
        self.call_by_id(self.function_id(name)?, arguments)
    }

    /// Looks up a function for [`Self::call_function`].
    pub fn function(&self, name: &str) -> Result<Function> {
        Ok(Function { id: self.function_id(name)?, program: self.0.program().clone() })
    }

    /// Calls a function of this VM's program. With numbers, this allocates nothing.
    #[inline]
    pub fn call_function<T: FromScript>(
        &mut self,
        function: &Function,
        arguments: impl Arguments,
    ) -> Result<T> {
        if !Arc::ptr_eq(&function.program, self.0.program()) {
            return Err(Error::new("this function belongs to another program"));
        }
        self.call_by_id(function.id, arguments)
    }

    #[inline]
    fn function_id(&self, name: &str) -> Result<FunctionId> {
        self.0
            .find_function(name)
            .ok_or_else(|| Error::new(format!("the script has no function named `{name}`")))
    }

    #[inline]
    fn call_by_id<T: FromScript>(&mut self, id: FunctionId, arguments: impl Arguments) -> Result<T> {
        let mut caller = self.0.caller();
        let outcome = caller.call(
            &Callee::Script(id),
            |cx, values| arguments.export_all(cx, values),
            |cx, result| T::import(cx, result),
        );
        if !caller.has_unfinished_work() {
            return Ok(outcome?);
        }
        // A run flushes the script's files as it ends, but the host may never start another.
        Ok(match (outcome, caller.scope(|cx| zengl_modules::flush_files(cx))) {
            (Ok(_), Err(failure)) => Err(failure),
            (Err(fault), Err(failure)) if fault.kind() == FaultKind::Error => Err(failure.after(fault)),
            (outcome, _) => outcome,
        }?)
    }

    /// Reads a global that the script mentions.
    pub fn global<T: FromScript>(&self, name: &str) -> Result<T> {
        let value = self.0.global(self.global_id(name)?)?;
        Ok(self.0.inspect(|cx| T::import(cx, value.get(cx)?))?)
    }

    /// Assigns to a global that the script mentions.
    pub fn set_global(&mut self, name: &str, value: impl IntoScript) -> Result<()> {
        let global = self.global_id(name)?;
        let value = self.0.caller().scope(|cx| value.export(cx).map(|value| cx.root(value)))?;
        Ok(self.0.caller().set_global(global, &value)?)
    }

    fn global_id(&self, name: &str) -> Result<u32> {
        self.0.find_global(name).ok_or_else(|| Error::new(format!("the script has no global named `{name}`")))
    }

    /// Sets the bounds of later runs and calls.
    pub fn set_limits(&mut self, limits: Limits) {
        self.0.caller().set_limits(limits);
    }

    /// A handle that stops this VM from any thread.
    pub fn interrupter(&self) -> Interrupter {
        self.0.interrupter()
    }

    /// Sets what `osArgs()` gives.
    pub fn set_arguments(&mut self, arguments: impl IntoIterator<Item = impl Into<Vec<u8>>>) {
        self.0.caller().state::<RefCell<Invocation>>().borrow_mut().arguments =
            arguments.into_iter().map(Into::into).collect();
    }

    /// Makes the script read from `input`.
    pub fn set_input(&mut self, input: impl Read + 'static) {
        self.0.caller().set_input(Box::new(input));
    }

    /// Sends what the script prints to `output`, at the latest when a run or call ends.
    pub fn set_output(&mut self, output: impl Write + 'static) {
        self.0.caller().set_output(Box::new(output));
    }

    /// Sends what the script writes to `stderr()` to `errors`.
    pub fn set_errors(&mut self, errors: impl Write + 'static) {
        self.0.caller().set_errors(Box::new(errors));
    }

    /// Collects what the script prints from now on. The memory limit does not count it.
    pub fn capture_output(&mut self) -> Captured {
        let captured = Captured::default();
        self.set_output(captured.clone());
        captured
    }

    /// This VM as a [`Context`], for code that also serves host functions.
    #[inline]
    pub fn context(&mut self) -> Context<'_> {
        Vm(self.0.caller())
    }
}

/// Output that is kept in memory.
#[derive(Clone, Debug, Default)]
pub struct Captured(Rc<RefCell<Vec<u8>>>);

impl Captured {
    /// The bytes since the last time.
    pub fn take_bytes(&self) -> Vec<u8> {
        self.0.take()
    }

    /// The text since the last time. Bytes that are not UTF-8 are replaced.
    pub fn take(&self) -> String {
        String::from_utf8_lossy(&self.take_bytes()).into_owned()
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
