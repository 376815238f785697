//! The host's objects, and their types.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::rc::Rc;

use zengl::{Result, Type, Value};

use crate::boundary::{give, guard, required, text};
use crate::error::zengl_error;
use crate::module::{HostFunction, zengl_function, zengl_module};
use crate::value::{held, zengl_null, zengl_value};

/// Releases what the host has given the library with a `void *`.
pub type zengl_release = Option<unsafe extern "C" fn(data: *mut c_void)>;

/// Reads a property of the object whose data is `object` into `result`, which the library takes over. It must not use a VM.
pub type zengl_getter = Option<
    unsafe extern "C" fn(
        object: *mut c_void,
        result: &mut zengl_value,
        data: *mut c_void,
    ) -> Option<Box<zengl_error>>,
>;

/// Writes a property, from a borrowed value. It must not use a VM.
pub type zengl_setter = Option<
    unsafe extern "C" fn(
        object: *mut c_void,
        value: &zengl_value,
        data: *mut c_void,
    ) -> Option<Box<zengl_error>>,
>;

/// A kind of object, with its methods and properties.
pub struct zengl_type {
    /// Its objects share this very allocation.
    name: Rc<str>,
    release: zengl_release,
    methods: Vec<(String, HostFunction)>,
    properties: Vec<(String, zengl_getter, zengl_setter, *mut c_void)>,
}

struct HostObject {
    data: *mut c_void,
    release: zengl_release,
    type_name: Option<Rc<str>>,
}

impl HostObject {
    fn is_of(&self, type_name: Option<&Rc<str>>) -> bool {
        self.type_name.as_ref().map(Rc::as_ptr) == type_name.map(Rc::as_ptr)
    }
}

impl Drop for HostObject {
    fn drop(&mut self) {
        // SAFETY: the host gave these two together, and this is the only call.
        if let Some(release) = self.release {
            unsafe { release(self.data) }
        }
    }
}

fn data_of(value: Option<&zengl_value>, type_name: Option<&Rc<str>>) -> *mut c_void {
    let Some(Value::Object(object)) = held(value) else { return std::ptr::null_mut() };
    let object = object.downcast_ref::<HostObject>().filter(|object| object.is_of(type_name));
    object.map_or(std::ptr::null_mut(), |object| object.data)
}

/// An object without a type, which takes over `data`. `release`, unless NULL, is called once neither the host nor a VM holds
/// the object; it must not use a VM.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_object(data: *mut c_void, release: zengl_release) -> zengl_value {
    Value::Object(Rc::new(HostObject { data, release, type_name: None })).into()
}

/// The `data` of an object without a type, borrowed from the value; NULL for anything else.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_value_data(value: Option<&zengl_value>) -> *mut c_void {
    data_of(value, None)
}

/// As `zengl_object`, with a type, which must not be NULL, and that type's `release`.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_object_of(of_type: &zengl_type, data: *mut c_void) -> zengl_value {
    Value::Object(Rc::new(HostObject {
        data,
        release: of_type.release,
        type_name: Some(of_type.name.clone()),
    }))
    .into()
}

/// The `data` of an object of that very type, borrowed from the value; NULL for anything else.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_value_data_of(
    value: Option<&zengl_value>,
    of_type: Option<&zengl_type>,
) -> *mut c_void {
    of_type.map_or(std::ptr::null_mut(), |of_type| data_of(value, Some(&of_type.name)))
}

/// A type that messages call `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_type_new(
    name: *const c_char,
    release: zengl_release,
    out: Option<&mut MaybeUninit<Box<zengl_type>>>,
) -> Option<Box<zengl_error>> {
    let new =
        |name: &str| zengl_type { name: name.into(), release, methods: Vec::new(), properties: Vec::new() };
    give(out, || unsafe { text(name) }.map(new), Box::new)
}

/// Adds `object.name(...)`. The first argument is always an object of this type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_type_add_method(
    of_type: Option<&mut zengl_type>,
    name: *const c_char,
    method: zengl_function,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| {
        required(of_type)?
            .methods
            .push((unsafe { text(name) }?.to_owned(), HostFunction(required(method)?, data)));
        Ok(())
    })
}

/// Adds `object.name`. Either function may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_type_add_property(
    of_type: Option<&mut zengl_type>,
    name: *const c_char,
    getter: zengl_getter,
    setter: zengl_setter,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| {
        required(of_type)?.properties.push((unsafe { text(name) }?.to_owned(), getter, setter, data));
        Ok(())
    })
}

/// Gives the type's objects its methods and properties, as they are now, in each VM that has the module.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_module_add_type(
    module: Option<&mut zengl_module>,
    of_type: Option<&zengl_type>,
) -> Option<Box<zengl_error>> {
    guard(|| {
        let built = build(required(of_type)?);
        required(module)?.change(|module| module.with_type(built));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_type_free(of_type: Option<Box<zengl_type>>) {
    drop(of_type);
}

fn build(described: &zengl_type) -> Type<HostObject> {
    let name = described.name.clone();
    let mut built = Type::matching(&described.name, move |object: &HostObject| object.is_of(Some(&name)));
    for &(ref name, method) in &described.methods {
        built = built.gathering_method(name, move |context, arguments| method.call(context, arguments));
    }
    for &(ref name, getter, setter, data) in &described.properties {
        // SAFETY: this is how the host has promised that its functions may be called.
        if let Some(getter) = getter {
            built = built.getter(name, move |object: &HostObject| -> Result<zengl_value> {
                let mut result = zengl_null();
                zengl_error::check(unsafe { getter(object.data, &mut result, data) }).map(|()| result)
            });
        }
        if let Some(setter) = setter {
            built = built.setter(name, move |object: &HostObject, value: zengl_value| {
                zengl_error::check(unsafe { setter(object.data, &value, data) })
            });
        }
    }
    built
}
