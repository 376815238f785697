//! Values, and the arrays and host objects behind them.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::rc::Rc;

use zengl::{Array, Error, Result, Value};

use crate::boundary::{give, guard, items, required};
use crate::error::zengl_error;
use crate::vm::zengl_vm;

/// What a value holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum zengl_kind {
    ZenglInt,
    ZenglFloat,
    ZenglString,
    ZenglArray,
    ZenglPointer,
    ZenglObject,
}

/// Keeps a string, array, pointer or object alive.
pub struct zengl_handle(Value);

/// A value. All zeros is the integer 0. A number has no handle, and need not be freed.
#[repr(C)]
pub struct zengl_value {
    pub kind: zengl_kind,
    /// Of an integer; for a float, its whole part.
    pub integer: i64,
    /// Of a float or an integer.
    pub real: f64,
    pub handle: Option<Box<zengl_handle>>,
}

/// Releases what the host has given the library with a `void *`.
pub type zengl_release = Option<unsafe extern "C" fn(data: *mut c_void)>;

struct HostObject {
    data: *mut c_void,
    release: zengl_release,
}

impl Drop for HostObject {
    fn drop(&mut self) {
        // SAFETY: the host gave these two together, and this is the only call.
        if let Some(release) = self.release {
            unsafe { release(self.data) }
        }
    }
}

impl From<Value> for zengl_value {
    #[inline]
    fn from(mut value: Value) -> Self {
        let kind = match &mut value {
            Value::Int(n) => return zengl_int(*n),
            Value::Null => return zengl_int(0),
            Value::Bool(truth) => return zengl_int((*truth).into()),
            Value::Float(x) => return zengl_float(*x),
            Value::String(bytes) => {
                // The NUL that C likes to find lies just past the length, in spare capacity.
                bytes.push(0);
                bytes.pop();
                zengl_kind::ZenglString
            }
            Value::Array(_) => zengl_kind::ZenglArray,
            Value::Pointer(_) => zengl_kind::ZenglPointer,
            Value::Object(_) => zengl_kind::ZenglObject,
        };
        Self { kind, integer: 0, real: 0.0, handle: Some(Box::new(zengl_handle(value))) }
    }
}

impl zengl_value {
    #[inline]
    pub(crate) fn to_value(&self) -> Value {
        match (&self.handle, self.kind) {
            (Some(handle), _) => handle.0.clone(),
            (None, zengl_kind::ZenglFloat) => Value::Float(self.real),
            (None, _) => Value::Int(self.integer),
        }
    }
}

fn held(value: Option<&zengl_value>) -> Option<&Value> {
    Some(&value?.handle.as_ref()?.0)
}

fn array(value: Option<&zengl_value>) -> Result<&Array> {
    if let Some(Value::Array(array)) = held(value) {
        Ok(array)
    } else {
        Err(Error::new("the value is not an array"))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_int(integer: i64) -> zengl_value {
    zengl_value { kind: zengl_kind::ZenglInt, integer, real: integer as f64, handle: None }
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_float(real: f64) -> zengl_value {
    zengl_value { kind: zengl_kind::ZenglFloat, integer: real as i64, real, handle: None }
}

/// A string with a copy of the bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_string(bytes: *const c_char, length: usize) -> zengl_value {
    Value::String(unsafe { items(bytes.cast(), length) }.to_vec()).into()
}

/// An object that takes over `data`. `release`, unless NULL, is called once neither the host nor a VM holds the
/// object; it must not use a VM.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_object(data: *mut c_void, release: zengl_release) -> zengl_value {
    Value::Object(Rc::new(HostObject { data, release })).into()
}

/// The bytes of a string, followed by a NUL and borrowed from the value; NULL for another kind.
/// `length` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_value_bytes(
    value: Option<&zengl_value>,
    length: Option<&mut MaybeUninit<usize>>,
) -> *const c_char {
    let Some(Value::String(bytes)) = held(value) else { return std::ptr::null() };
    if let Some(length) = length {
        length.write(bytes.len());
    }
    bytes.as_ptr().cast()
}

/// The `data` of an object, borrowed from the value; NULL for another kind.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_value_data(value: Option<&zengl_value>) -> *mut c_void {
    let Some(Value::Object(object)) = held(value) else { return std::ptr::null_mut() };
    object.downcast_ref::<HostObject>().map_or(std::ptr::null_mut(), |object| object.data)
}

/// A value of the caller's own from a borrowed one. Arrays and objects are shared, not duplicated.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_value_copy(value: Option<&zengl_value>) -> zengl_value {
    value.map_or(Value::Int(0), zengl_value::to_value).into()
}

/// Frees what the value holds, and makes it 0.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_value_free(value: Option<&mut zengl_value>) {
    if let Some(value) = value {
        *value = zengl_int(0);
    }
}

/// A new, empty array, for use with this VM only.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_new(
    vm: Option<&mut zengl_vm>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    give(out, || Array::new(&mut required(vm)?.context()).map(Value::Array), Into::into)
}

/// The element under an integer or string key; 0 if it is unset.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_get(
    vm: Option<&mut zengl_vm>,
    array: Option<&zengl_value>,
    key: Option<&zengl_value>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    let get = || self::array(array)?.get(&mut required(vm)?.context(), required(key)?.to_value());
    give(out, get, |element| element.unwrap_or(Value::Int(0)).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_set(
    vm: Option<&mut zengl_vm>,
    array: Option<&zengl_value>,
    key: Option<&zengl_value>,
    value: Option<&zengl_value>,
) -> Option<Box<zengl_error>> {
    guard(|| {
        self::array(array)?.set(
            &mut required(vm)?.context(),
            required(key)?.to_value(),
            required(value)?.to_value(),
        )
    })
}

/// The number of elements.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_count(
    vm: Option<&mut zengl_vm>,
    array: Option<&zengl_value>,
    out: Option<&mut MaybeUninit<usize>>,
) -> Option<Box<zengl_error>> {
    give(out, || self::array(array)?.count(&required(vm)?.context()), |count| count)
}

/// A new list of each element's key, or else its slot number.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_keys(
    vm: Option<&mut zengl_vm>,
    array: Option<&zengl_value>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    let list = || {
        let vm = &mut required(vm)?.context();
        let (entries, keys) = (self::array(array)?.entries::<Value, ()>(vm)?, Array::new(vm)?);
        entries.iter().enumerate().try_for_each(|(index, (key, ()))| keys.set(vm, index, key))?;
        Ok(Value::Array(keys))
    };
    give(out, list, Into::into)
}
