//! Values, and the arrays behind them.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use zengl::{Array, Error, FromScript, Incoming, IntoScript, Outgoing, Packer, Result, Value};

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
    ZenglNull,
    ZenglBool,
    ZenglMap,
    ZenglFunction,
}

/// Keeps alive what is not null, a bool or a number.
pub struct zengl_handle(Value);

/// A value. All zeros is the integer 0. Null, a bool and a number have no handle, and need not be freed.
#[repr(C)]
pub struct zengl_value {
    pub kind: zengl_kind,
    /// Of an integer; 1 or 0 for a bool; for a float, its whole part.
    pub integer: i64,
    /// Of a float or an integer.
    pub real: f64,
    pub handle: Option<Box<zengl_handle>>,
}

impl From<Value> for zengl_value {
    #[inline]
    fn from(mut value: Value) -> Self {
        let kind = match &mut value {
            Value::Int(n) => return zengl_int(*n),
            Value::Null | Value::Reference(_) => return zengl_null(),
            Value::Bool(truth) => return zengl_bool(*truth),
            Value::Float(x) => return zengl_float(*x),
            Value::String(bytes) => {
                // The NUL that C likes to find lies just past the length, in spare capacity.
                bytes.push(0);
                bytes.pop();
                zengl_kind::ZenglString
            }
            Value::Array(array) if array.is_map() => zengl_kind::ZenglMap,
            Value::Array(_) => zengl_kind::ZenglArray,
            Value::Function(_) => zengl_kind::ZenglFunction,
            Value::Pointer(_) => zengl_kind::ZenglPointer,
            Value::Object(_) => zengl_kind::ZenglObject,
        };
        Self { kind, integer: 0, real: 0.0, handle: Some(Box::new(zengl_handle(value))) }
    }
}

impl FromScript for zengl_value {
    #[inline(always)]
    fn from_script(value: Incoming) -> Result<Self> {
        #[inline(never)]
        fn other(value: Incoming) -> Result<zengl_value> {
            value.get::<Value>().map(Into::into)
        }
        match (value.as_int(), value.as_float()) {
            (Some(n), _) => Ok(Self::int(n)),
            (_, Some(x)) => Ok(Self::float(x)),
            _ => other(value),
        }
    }
}

impl IntoScript for zengl_value {
    #[inline(always)]
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        match (&self.handle, self.kind) {
            (Some(handle), _) => handle.0.to_script(packer),
            (None, zengl_kind::ZenglFloat) => self.real.to_script(packer),
            (None, zengl_kind::ZenglNull) => ().to_script(packer),
            (None, zengl_kind::ZenglBool) => (self.integer != 0).to_script(packer),
            (None, _) => self.integer.to_script(packer),
        }
    }
}

/// The exported functions are not inlined, and a value that is copied whole just after it was written stalls the processor.
impl zengl_value {
    pub(crate) const NULL: Self = Self { kind: zengl_kind::ZenglNull, integer: 0, real: 0.0, handle: None };

    #[inline(always)]
    pub(crate) fn int(integer: i64) -> Self {
        Self { kind: zengl_kind::ZenglInt, integer, real: integer as f64, handle: None }
    }

    #[inline(always)]
    pub(crate) fn float(real: f64) -> Self {
        Self { kind: zengl_kind::ZenglFloat, integer: real as i64, real, handle: None }
    }

    #[inline(always)]
    pub(crate) fn take(&mut self) -> Self {
        Self { kind: self.kind, integer: self.integer, real: self.real, handle: self.handle.take() }
    }

    #[inline]
    pub(crate) fn to_value(&self) -> Value {
        match (&self.handle, self.kind) {
            (Some(handle), _) => handle.0.clone(),
            (None, zengl_kind::ZenglFloat) => Value::Float(self.real),
            (None, zengl_kind::ZenglNull) => Value::Null,
            (None, zengl_kind::ZenglBool) => Value::Bool(self.integer != 0),
            (None, _) => Value::Int(self.integer),
        }
    }
}

pub(crate) fn held(value: Option<&zengl_value>) -> Option<&Value> {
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
    zengl_value::int(integer)
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_float(real: f64) -> zengl_value {
    zengl_value::float(real)
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_bool(truth: bool) -> zengl_value {
    zengl_value { kind: zengl_kind::ZenglBool, ..zengl_int(truth.into()) }
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_null() -> zengl_value {
    zengl_value::NULL
}

/// A string with a copy of the bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_string(bytes: *const c_char, length: usize) -> zengl_value {
    Value::String(unsafe { items(bytes.cast(), length) }.to_vec()).into()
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

/// The same for a map. The functions for arrays take it too.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_map_new(
    vm: Option<&mut zengl_vm>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    give(out, || Array::new_map(&mut required(vm)?.context()).map(Value::Array), Into::into)
}

/// Stores a value after the last element of an array.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_push(
    vm: Option<&mut zengl_vm>,
    array: Option<&zengl_value>,
    value: Option<&zengl_value>,
) -> Option<Box<zengl_error>> {
    guard(|| self::array(array)?.push(&mut required(vm)?.context(), required(value)?))
}

/// The element under a key, which for an array is an integer or a string; null if it is unset.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_get(
    vm: Option<&mut zengl_vm>,
    array: Option<&zengl_value>,
    key: Option<&zengl_value>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    let get = || self::array(array)?.get(&mut required(vm)?.context(), required(key)?);
    give(out, get, |element| element.unwrap_or_else(|| zengl_null()))
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_array_set(
    vm: Option<&mut zengl_vm>,
    array: Option<&zengl_value>,
    key: Option<&zengl_value>,
    value: Option<&zengl_value>,
) -> Option<Box<zengl_error>> {
    guard(|| self::array(array)?.set(&mut required(vm)?.context(), required(key)?, required(value)?))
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
    let keys = |vm: &zengl::Context| {
        Ok(self::array(array)?.entries::<Value, ()>(vm)?.into_iter().map(|(key, ())| key).collect())
    };
    let list = || crate::watch::new_list(vm, keys);
    give(out, list, Into::into)
}
