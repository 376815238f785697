//! A script's value of any kind, in a form that the host may keep.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use zengl_vm::module::{Root, View};

use crate::allowance::Allowance;
use crate::convert::sealed::{Export, Import};
use crate::{Array, Bytes, raw};

/// Any value. Numbers and strings are copies; the rest are shared with the script, and kept alive.
#[derive(Clone, Debug)]
pub enum Value {
    /// Null, which is also what an unset place reads as.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A float.
    Float(f64),
    /// A string, which need not be UTF-8.
    String(Vec<u8>),
    /// An array or an object of a class.
    Array(Array),
    /// A pointer from `malloc`.
    Pointer(Pointer),
    /// Something of the host's, which the script can only hold and pass on.
    Object(Rc<dyn Any>),
}

/// A script's pointer, which a host can hold and hand back.
#[derive(Clone, Debug)]
pub struct Pointer(Handle);

/// Keeps something in a VM's heap alive.
#[derive(Clone)]
pub(crate) struct Handle(Rc<Root>);

impl Handle {
    pub fn new<'v>(cx: &raw::Context<'v>, value: raw::Value<'v>) -> Self {
        Self(Rc::new(cx.root(value)))
    }

    pub fn counted<'v>(allowance: &Allowance<'_, 'v>, value: raw::Value<'v>) -> raw::Result<Self> {
        let size = 2 * size_of::<usize>() + size_of::<Root>() + size_of::<raw::Value>();
        allowance.spend(size).map(|()| Self::new(allowance.cx, value))
    }

    pub fn get<'v>(&self, cx: &raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        self.0.get(cx)
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Import for Value {
    #[inline]
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: raw::Value<'v>) -> raw::Result<Self> {
        Ok(match value.view() {
            View::Null => Self::Null,
            View::Bool(truth) => Self::Bool(truth),
            View::Int(n) => Self::Int(n),
            View::Float(x) => Self::Float(x),
            View::Str(_) => Self::String(Bytes::copy(allowance, value)?.0),
            View::Array(_) => Self::Array(Array::copy(allowance, value)?),
            View::Pointer(_) => Self::Pointer(Pointer(Handle::counted(allowance, value)?)),
            View::Function(_) => return Err(zengl_vm::fault!("a function cannot be copied to the host")),
            View::Object(object) => Self::Object(object.contents()),
            View::Reference(_) => return Self::copy(allowance, value.read()?),
        })
    }
}

impl Export for Value {
    #[inline]
    fn export<'v>(&self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        match self {
            Self::Null => ().export(cx),
            Self::Bool(truth) => truth.export(cx),
            Self::Int(n) => n.export(cx),
            Self::Float(x) => x.export(cx),
            Self::String(text) => Ok(cx.new_string(text)?.into()),
            Self::Array(array) => array.export(cx),
            Self::Pointer(pointer) => pointer.0.get(cx),
            Self::Object(contents) => Ok(cx.new_object(contents.clone())?.into()),
        }
    }
}

macro_rules! values_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
values_from!(i64 => Int, i32 => Int, bool => Bool, f64 => Float, &str => String, String => String, Array => Array);
