//! Runs a program for a host.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::PathBuf;
use std::rc::Rc;

use zengl_modules::Invocation;
use zengl_vm::FaultKind;
use zengl_vm::module::Callee;

use crate::convert::import;
use crate::{Arguments, AsModule, Error, FromScript, Function, Interrupter, Limits, Program, Result, raw};

/// A program with its own globals and heap. It has the standard modules, and writes to the process's standard streams.
/// Until [`Limits::sandbox`] is cleared, it has no access to files, programs, the network, the environment or standard input.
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
        vm.set_input(Box::new(io::empty()));
        vm.state::<RefCell<Invocation>>().borrow_mut().program.clone_from(&program.path);
        Ok(Self(vm))
    }
}

impl<H: Holder> Vm<H> {
    /// Lets the script `use` a module of the host's. It hides a standard module of the same name.
    pub fn add_module(&mut self, module: &impl AsModule) {
        let (module, mut caller) = (module.as_module(), self.0.caller());
        caller.add_module(module.raw.clone());
        module.types.iter().for_each(|host_type| caller.add_type(host_type.clone()));
    }

    /// Lets the script `use` no modules but these, whether they are standard or the host's.
    pub fn allow_only(&mut self, modules: impl IntoIterator<Item = impl Into<String>>) {
        self.0.caller().allow_only(modules.into_iter().map(Into::into).collect());
    }

    /// Lets the script `use ffi`, outside the sandbox. It can then call any C function, and so do whatever the process can.
    #[cfg(feature = "ffi")]
    pub fn allow_ffi(&mut self) {
        zengl_modules::unsafe_modules().for_each(|module| self.0.caller().add_module(module.clone()));
    }

    /// Runs the top level. That is where `use` takes effect, so it comes before any call.
    pub fn run(&mut self) -> Result<()> {
        Ok(self.0.caller().run()?)
    }

    /// Calls the script's `function` or `Class.function`.
    #[inline(always)]
    pub fn call<T: FromScript>(&mut self, name: &str, arguments: impl Arguments) -> Result<T> {
        let id = self.0.find_function(name).ok_or_else(|| Error::missing("function", name))?;
        self.call_callee(&Callee::Script(id), arguments)
    }

    /// Looks up a function for [`Self::call_function`].
    pub fn function(&self, name: &str) -> Result<Function> {
        Function::named(&self.0, name)
    }

    /// Calls a function of this VM, or of its program. With numbers, this allocates nothing.
    #[inline]
    pub fn call_function<T: FromScript>(
        &mut self,
        function: &Function,
        arguments: impl Arguments,
    ) -> Result<T> {
        self.call_callee(&function.callee(&self.0)?, arguments)
    }

    #[inline(always)]
    fn call_callee<T: FromScript>(&mut self, callee: &Callee, arguments: impl Arguments) -> Result<T> {
        let mut caller = self.0.caller();
        let outcome = caller.call(
            callee,
            |cx, values| arguments.export_all(cx, values),
            |cx, result| import(cx, result),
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

    /// Sets the bounds of later runs and calls.
    pub fn set_limits(&mut self, limits: Limits) {
        let mut caller = self.0.caller();
        if !caller.state::<HasOwnInput>().0.get() && limits.sandbox != caller.limits().sandbox {
            if limits.sandbox { caller.set_input(Box::new(io::empty())) } else { caller.use_process_input() }
        }
        caller.state::<CaptureLimit>().0.set(limits.max_memory);
        caller.set_limits(limits);
    }

    /// Frees what the script can no longer reach, and drops the host's objects among that.
    pub fn collect_garbage(&mut self) -> Result<()> {
        Ok(self.0.caller().collect_now()?)
    }

    /// Keeps a value of the host's with this VM, one of each type, where its host functions find it.
    pub fn set_data<T: Any>(&mut self, data: T) {
        self.0.caller().state::<Data<T>>().0.replace(Some(Rc::new(data)));
    }

    /// What [`Self::set_data`] has kept.
    pub fn data<T: Any>(&self) -> Option<Rc<T>> {
        self.0.existing_state::<Data<T>>()?.0.borrow().clone()
    }

    /// Makes the script's relative paths start at `folder`, and not at the process's working directory. It does not confine them.
    pub fn set_base_folder(&mut self, folder: impl Into<PathBuf>) {
        self.0.caller().state::<RefCell<Invocation>>().borrow_mut().base = folder.into();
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
        self.0.caller().state::<HasOwnInput>().0.set(true);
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

    /// Collects what the script prints from now on. It is a run-time error if more than the memory limit waits to be taken.
    pub fn capture_output(&mut self) -> Captured {
        let captured = Captured { bytes: Rc::default(), limit: self.0.caller().state() };
        self.set_output(captured.clone());
        captured
    }

    /// This VM as a [`Context`], for code that also serves host functions.
    #[inline]
    pub fn context(&mut self) -> Context<'_> {
        Vm(self.0.caller())
    }
}

#[derive(Default)]
struct HasOwnInput(Cell<bool>);

struct Data<T>(RefCell<Option<Rc<T>>>);

impl<T> Default for Data<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

/// Output that is kept in memory.
#[derive(Clone, Debug, Default)]
pub struct Captured {
    bytes: Rc<RefCell<Vec<u8>>>,
    limit: Rc<CaptureLimit>,
}

#[derive(Debug, Default)]
struct CaptureLimit(Cell<Option<usize>>);

impl Captured {
    /// The bytes since the last time.
    pub fn take_bytes(&self) -> Vec<u8> {
        self.bytes.take()
    }

    /// The text since the last time. Bytes that are not UTF-8 are replaced.
    pub fn take(&self) -> String {
        String::from_utf8_lossy(&self.take_bytes()).into_owned()
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.bytes.borrow_mut();
        if self.limit.0.get().is_some_and(|limit| kept.len() + bytes.len() > limit) {
            return Err(io::Error::other("it is more than the memory limit"));
        }
        kept.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
