//! Host modules of C functions.

use std::ffi::{c_char, c_void};

use smallvec::SmallVec;
use zengl::{Context, Module, Value};

use crate::boundary::{give, guard, required, text};
use crate::error::zengl_error;
use crate::value::{zengl_int, zengl_value};
use crate::vm::zengl_vm;

/// Functions that a script loads with `use`.
pub struct zengl_module(pub(crate) Module);

/// A host function. `vm` and the arguments are borrowed for the call, and are not checked. The library takes
/// over the value that it stores in `result`, which starts as 0, and the error that it gives.
pub type zengl_function = Option<
    unsafe extern "C" fn(
        vm: &mut zengl_vm,
        arguments: *const zengl_value,
        count: usize,
        result: &mut zengl_value,
        data: *mut c_void,
    ) -> Option<Box<zengl_error>>,
>;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_module_new(
    name: *const c_char,
    out: Option<&mut std::mem::MaybeUninit<Box<zengl_module>>>,
) -> Option<Box<zengl_error>> {
    give(out, || Ok(zengl_module(Module::new(unsafe { text(name) }?))), Box::new)
}

/// Adds a function. `data` stays the host's, and must outlive every VM that has the module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_module_add(
    module: Option<&mut zengl_module>,
    name: *const c_char,
    function: zengl_function,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| {
        let (module, name, function) = (required(module)?, unsafe { text(name) }?, required(function)?);
        let call = move |context: &mut Context, arguments: &[Value]| {
            let arguments: SmallVec<zengl_value, 8> = arguments.iter().cloned().map(Into::into).collect();
            let (mut vm, mut result) = (zengl_vm::Lent(context.context()), zengl_int(0));
            // SAFETY: this is how the host has promised that its function may be called.
            match unsafe { function(&mut vm, arguments.as_ptr(), arguments.len(), &mut result, data) } {
                Some(failure) => Err(failure.error),
                None => Ok(result.to_value()),
            }
        };
        module.0 = std::mem::replace(&mut module.0, Module::new("")).variadic(name, call);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_module_free(module: Option<Box<zengl_module>>) {
    drop(module);
}
