//! Host modules of C functions.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use smallvec::SmallVec;
use zengl::{AsModule, Context, Error, Gathered, Incoming, Module, Reference, Result, Value};

use crate::boundary::{give, guard, items, required, text};
use crate::error::zengl_error;
use crate::value::zengl_value;
use crate::vm::zengl_vm;

/// Functions that a script loads with `use`.
pub struct zengl_module(pub(crate) Module);

/// A host function. `vm` and the arguments are borrowed for the call, and are not checked; for `&place` it gets what
/// that holds. The library takes over the value that it stores in `result`, which starts as null, and the error that it gives.
pub type zengl_function = Option<
    unsafe extern "C" fn(
        vm: &mut zengl_vm,
        arguments: *const zengl_value,
        count: usize,
        result: &mut zengl_value,
        data: *mut c_void,
    ) -> Option<Box<zengl_error>>,
>;

type Code = unsafe extern "C" fn(
    &mut zengl_vm,
    *const zengl_value,
    usize,
    &mut zengl_value,
    *mut c_void,
) -> Option<Box<zengl_error>>;

/// A `zengl_function` with its data.
#[derive(Clone, Copy)]
pub(crate) struct HostFunction(pub Code, pub *mut c_void);

impl HostFunction {
    #[inline(always)]
    pub fn call(self, context: &mut Context, Passed { values, places }: &Passed) -> Result<zengl_value> {
        let (mut vm, mut result) = (zengl_vm::Lent(context.context(), places), zengl_value::NULL);
        // SAFETY: this is how the host has promised that its function may be called.
        zengl_error::check(unsafe { self.0(&mut vm, values.as_ptr(), values.len(), &mut result, self.1) })?;
        Ok(result.take())
    }
}

/// The arguments of a host function.
#[derive(Default)]
pub(crate) struct Passed {
    values: SmallVec<zengl_value, 6>,
    /// Those with a `&`, by position.
    places: Vec<(usize, Reference)>,
}

impl Gathered for Passed {
    #[inline(always)]
    fn add(&mut self, argument: Incoming, place: Option<Reference>) -> Result<()> {
        if let Some(place) = place {
            self.places.push((self.values.len(), place));
        }
        // Apart, so that a number goes straight to its slot.
        match (argument.as_int(), argument.as_float()) {
            (Some(n), _) => self.values.push(zengl_value::int(n)),
            (_, Some(x)) => self.values.push(zengl_value::float(x)),
            _ => self.values.push(argument.get()?),
        }
        Ok(())
    }
}

impl zengl_module {
    pub(crate) fn change(&mut self, change: impl FnOnce(Module) -> Module) {
        self.0 = change(std::mem::replace(&mut self.0, Module::new("")));
    }
}

/// In a host function: stores a value in the place that argument `index`, from 0, is a reference to.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_set_reference(
    vm: Option<&mut zengl_vm>,
    index: usize,
    value: Option<&zengl_value>,
) -> Option<Box<zengl_error>> {
    guard(|| match required(vm)? {
        zengl_vm::Lent(context, places) if let Some((_, place)) = places.iter().find(|it| it.0 == index) => {
            place.set(context, required(value)?)
        }
        _ => Err(Error::new(format!(
            "argument {} must be a reference (write `&` before the variable)",
            index.saturating_add(1)
        ))),
    })
}

/// The standard module of that name, in which to add or replace functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_module_extend(
    name: *const c_char,
    out: Option<&mut MaybeUninit<Box<zengl_module>>>,
) -> Option<Box<zengl_error>> {
    give(out, || Module::extend(unsafe { text(name) }?).map(zengl_module), Box::new)
}

/// An empty module. It hides a standard one of the same name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_module_new(
    name: *const c_char,
    out: Option<&mut MaybeUninit<Box<zengl_module>>>,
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
        let (name, function) = (unsafe { text(name) }?, HostFunction(required(function)?, data));
        let call = move |context: &mut Context, arguments: &Passed| function.call(context, arguments);
        required(module)?.change(|module| module.gathering(name, call));
        Ok(())
    })
}

/// Documents the function that was added last; or, if `parameters` is NULL, the module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_module_document(
    module: Option<&mut zengl_module>,
    parameters: *const c_char,
    markdown: *const c_char,
) -> Option<Box<zengl_error>> {
    guard(|| {
        let (parameters, doc) =
            unsafe { ((!parameters.is_null()).then(|| text(parameters)).transpose()?, text(markdown)?) };
        required(module)?.change(|module| match parameters {
            Some(parameters) => module.doc(parameters, doc),
            None => module.summary(doc),
        });
        Ok(())
    })
}

/// The text of a `zengl-host.json`, as a string. With that file beside the scripts, zengl's tools know these modules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_describe_modules(
    modules: *const Option<&zengl_module>,
    count: usize,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    let describe = || {
        let modules =
            unsafe { items(modules, count) }.iter().map(|&module| Ok(&required(module)?.0 as &dyn AsModule));
        zengl::describe_modules(&modules.collect::<Result<Vec<_>>>()?).map(Value::from)
    };
    give(out, describe, Into::into)
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_module_free(module: Option<Box<zengl_module>>) {
    drop(module);
}
