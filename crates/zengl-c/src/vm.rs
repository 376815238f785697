//! Running a program.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::time::Duration;

use zengl::{Context, Error, Interrupter, Limits, Reference, Value, Vm};

use crate::boundary::{give, guard, items, required, text, texts};
use crate::error::zengl_error;
use crate::module::zengl_module;
use crate::program::zengl_program;
use crate::value::{held, zengl_value};

/// A program with its own globals and heap. A host function uses the one that it is passed, not its own pointer.
pub enum zengl_vm<'a> {
    Owned(Vm),
    /// With the places that the host function has been passed.
    Lent(Context<'a>, &'a [(usize, Reference)]),
}

impl zengl_vm<'_> {
    #[inline]
    pub(crate) fn context(&mut self) -> Context<'_> {
        match self {
            Self::Owned(vm) => vm.context(),
            Self::Lent(context, _) => context.context(),
        }
    }
}

/// The bounds of a VM. All zeros, which is how it starts, sets no limit and allows no files.
#[repr(C)]
pub struct zengl_limits {
    /// For each run or call that the host starts.
    pub timeout_seconds: f64,
    pub max_memory_bytes: usize,
    pub max_call_depth: u32,
    /// Whether the script may reach files, programs, the network, the environment and standard input.
    pub system_access: bool,
}

/// Stops a VM from any thread.
pub struct zengl_interrupter(Interrupter);

/// A VM with the standard modules, which writes to the process's standard streams.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_vm_new(
    program: Option<&zengl_program>,
    out: Option<&mut MaybeUninit<Box<zengl_vm>>>,
) -> Option<Box<zengl_error>> {
    give(out, || Vm::new(&required(program)?.0).map(zengl_vm::Owned), Box::new)
}

/// Lets the script `use` the module, as it is now.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_vm_add_module(
    vm: Option<&mut zengl_vm>,
    module: Option<&zengl_module>,
) -> Option<Box<zengl_error>> {
    guard(|| required(module).and_then(|module| required(vm).map(|vm| vm.context().add_module(&module.0))))
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_vm_free(vm: Option<Box<zengl_vm>>) {
    guard(|| Ok(_ = vm.map(drop)));
}

/// Runs the top level. That is where `use` takes effect, so it comes before any call.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_run(vm: Option<&mut zengl_vm>) -> Option<Box<zengl_error>> {
    guard(|| required(vm)?.context().run())
}

/// Calls the script's `function` or `Class.function`. `out` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_call(
    vm: Option<&mut zengl_vm>,
    name: *const c_char,
    arguments: *const zengl_value,
    count: usize,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    let call =
        || unsafe { required(vm)?.context().call::<zengl_value>(text(name)?, items(arguments, count)) };
    give(out, call, Into::into)
}

/// Calls a function value. To call one later, keep a `zengl_value_copy` of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_call_value(
    vm: Option<&mut zengl_vm>,
    function: Option<&zengl_value>,
    arguments: *const zengl_value,
    count: usize,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    let call = || {
        let (vm, arguments) = (&mut required(vm)?.context(), unsafe { items(arguments, count) });
        match held(function) {
            Some(Value::Function(function)) => vm.call_function::<zengl_value>(function, arguments),
            Some(Value::String(name)) => vm.call(&String::from_utf8_lossy(name), arguments),
            _ => Err(Error::new("the value is no function, nor the name of one")),
        }
    };
    give(out, call, Into::into)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_get_global(
    vm: Option<&mut zengl_vm>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    give(out, || required(vm)?.context().global::<zengl_value>(unsafe { text(name) }?), Into::into)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_set_global(
    vm: Option<&mut zengl_vm>,
    name: *const c_char,
    value: Option<&zengl_value>,
) -> Option<Box<zengl_error>> {
    guard(|| required(vm)?.context().set_global(unsafe { text(name) }?, required(value)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_set_limits(
    vm: Option<&mut zengl_vm>,
    limits: Option<&zengl_limits>,
) -> Option<Box<zengl_error>> {
    guard(|| {
        let limits = required(limits)?;
        required(vm)?.context().set_limits(Limits {
            timeout: Duration::try_from_secs_f64(limits.timeout_seconds)
                .ok()
                .filter(|_| limits.timeout_seconds > 0.0),
            max_memory: Some(limits.max_memory_bytes).filter(|&bytes| bytes > 0),
            max_depth: Some(limits.max_call_depth).filter(|&depth| depth > 0),
            sandbox: !limits.system_access,
            ..Limits::default()
        });
        Ok(())
    })
}

/// Lets the script `use` no modules but these.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_allow_only(
    vm: Option<&mut zengl_vm>,
    modules: *const *const c_char,
    count: usize,
) -> Option<Box<zengl_error>> {
    guard(|| {
        required(vm)?.context().allow_only(unsafe { texts(modules, count) }?);
        Ok(())
    })
}

/// Lets a script with system access `use ffi`, and so do whatever the process can.
#[cfg(feature = "ffi")]
#[unsafe(no_mangle)]
pub extern "C" fn zengl_allow_ffi(vm: Option<&mut zengl_vm>) -> Option<Box<zengl_error>> {
    guard(|| required(vm).map(|vm| vm.context().allow_ffi()))
}

/// Makes the script's relative paths start at `folder`. It does not confine them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_set_base_folder(
    vm: Option<&mut zengl_vm>,
    folder: *const c_char,
) -> Option<Box<zengl_error>> {
    guard(|| {
        required(vm)?.context().set_base_folder(unsafe { text(folder) }?);
        Ok(())
    })
}

/// Keeps a pointer with this VM, where its host functions find it. It stays the host's.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_set_data(vm: Option<&mut zengl_vm>, data: *mut c_void) -> Option<Box<zengl_error>> {
    guard(|| required(vm).map(|vm| vm.context().set_data(data)))
}

/// What `zengl_set_data` has kept, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_get_data(vm: Option<&mut zengl_vm>) -> *mut c_void {
    vm.and_then(|vm| vm.context().data::<*mut c_void>()).map_or(std::ptr::null_mut(), |data| *data)
}

/// Frees what the script can no longer reach, and releases the host's objects among that.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_collect_garbage(vm: Option<&mut zengl_vm>) -> Option<Box<zengl_error>> {
    guard(|| required(vm)?.context().collect_garbage())
}

/// NULL if `vm` is. It may outlive the VM.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_interrupter_new(vm: Option<&mut zengl_vm>) -> Option<Box<zengl_interrupter>> {
    vm.map(|vm| Box::new(zengl_interrupter(vm.context().interrupter())))
}

/// Stops the running script, or else the next one. It may be called from a signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_interrupt(interrupter: Option<&zengl_interrupter>) {
    if let Some(interrupter) = interrupter {
        interrupter.0.interrupt();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_interrupter_free(interrupter: Option<Box<zengl_interrupter>>) {
    drop(interrupter);
}
