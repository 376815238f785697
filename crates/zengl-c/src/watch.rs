//! A budget of steps, a hook for breakpoints, and the names in a script.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use zengl::{Array, Context, Error, IntoScript, Result, Value, Vm};

use crate::boundary::{give, guard, required};
use crate::error::{PlaceText, zengl_error, zengl_place};
use crate::value::zengl_value;
use crate::vm::zengl_vm;

/// Is called before each line, while the script waits. `vm` and `place` are borrowed. An error stops the script.
pub type zengl_line_hook = Option<
    unsafe extern "C" fn(
        vm: &mut zengl_vm,
        place: &zengl_place,
        data: *mut c_void,
    ) -> Option<Box<zengl_error>>,
>;

fn idle<'a>(vm: Option<&'a mut zengl_vm>) -> Result<&'a mut Vm> {
    match required(vm)? {
        zengl_vm::Owned(vm) => Ok(vm),
        zengl_vm::Lent(..) => Err(Error::new("this cannot be done while the script runs")),
    }
}

/// Lets later runs and calls take `steps` instructions between them, on any machine. The VM becomes much slower.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_set_step_budget(vm: Option<&mut zengl_vm>, steps: u64) -> Option<Box<zengl_error>> {
    guard(|| idle(vm).map(|vm| vm.set_step_budget(steps)))
}

/// Has `hook` called before each line, for breakpoints and stepping. The VM becomes much slower. `data` must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_set_line_hook(
    vm: Option<&mut zengl_vm>,
    hook: zengl_line_hook,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| {
        let hook = required(hook)?;
        idle(vm)?.set_line_hook(move |context, place| {
            let (mut vm, text) = (zengl_vm::Lent(context.context(), &[]), PlaceText::from(place.clone()));
            // SAFETY: this is how the host has promised that its function may be called.
            zengl_error::check(unsafe { hook(&mut vm, &text.borrowed(), data) })
        });
        Ok(())
    })
}

/// In a line hook: the number of active calls, with the top level.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_call_depth(vm: Option<&mut zengl_vm>) -> usize {
    vm.map_or(0, |vm| vm.context().call_depth())
}

/// In a line hook: a new map of the innermost function's parameters and variables.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_locals(
    vm: Option<&mut zengl_vm>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    let locals = || {
        let vm = &mut required(vm)?.context();
        let map = Array::new_map(vm)?;
        vm.locals()?.iter().try_for_each(|(name, value)| map.set(vm, name, value)).map(|()| Value::Array(map))
    };
    give(out, locals, Into::into)
}

/// A new list of the names of the script's globals.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_globals(
    vm: Option<&mut zengl_vm>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    give(out, || new_list(vm, |vm| Ok(vm.globals().map(str::to_owned).collect())), Into::into)
}

/// A new list of the names of the script's functions.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_functions(
    vm: Option<&mut zengl_vm>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    give(out, || new_list(vm, |vm| Ok(vm.functions().map(str::to_owned).collect())), Into::into)
}

pub(crate) fn new_list<T: IntoScript>(
    vm: Option<&mut zengl_vm>,
    items: impl FnOnce(&Context) -> Result<Vec<T>>,
) -> Result<Value> {
    let vm = &mut required(vm)?.context();
    let list = Array::new(vm)?;
    items(vm)?.iter().try_for_each(|item| list.push(vm, item)).map(|()| Value::Array(list))
}
