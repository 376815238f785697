//! A script's value of any kind, in a form that the host may keep.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use zengl_vm::module::{Root, View};

use crate::{
    Array, Bytes, FromScript, Function, Incoming, IntoScript, Outgoing, Packer, Reference, Result, raw,
};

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
    /// An array, a map or an instance.
    Array(Array),
    /// A function.
    Function(Function),
    /// `&place`, which only [`Module::variadic_with_references`](crate::Module::variadic_with_references) gives.
    Reference(Reference),
    /// A pointer from `malloc`.
    Pointer(Pointer),
    /// Something of the host's.
    Object(Rc<dyn Any>),
}

/// A script's pointer, which a host can hold and hand back.
#[derive(Clone, Debug)]
pub struct Pointer(Handle);

/// Keeps something in a VM's heap alive.
#[derive(Clone)]
pub(crate) struct Handle(pub Rc<Root>);

impl Handle {
    pub fn counted(value: Incoming) -> Result<Self> {
        value.allowance.spend(2 * size_of::<usize>() + size_of::<Root>() + size_of::<raw::Value>())?;
        Ok(Self(Rc::new(value.allowance.cx.root(value.raw))))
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

impl IntoScript for Handle {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        Ok(Outgoing(self.get(packer.0)?))
    }
}

impl FromScript for Value {
    #[inline]
    fn from_script(value: Incoming) -> Result<Self> {
        Ok(match value.raw.view() {
            View::Null => Self::Null,
            View::Bool(truth) => Self::Bool(truth),
            View::Int(n) => Self::Int(n),
            View::Float(x) => Self::Float(x),
            View::Str(_) => Self::String(value.get::<Bytes>()?.0),
            View::Array(_) => Self::Array(value.get()?),
            View::Function(_) => Self::Function(value.get()?),
            View::Pointer(_) => Self::Pointer(Pointer(Handle::counted(value)?)),
            View::Object(object) => Self::Object(object.contents()),
            View::Reference(_) => Self::Reference(value.get()?),
        })
    }
}

impl IntoScript for Value {
    #[inline]
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        match self {
            Self::Null => ().to_script(packer),
            Self::Bool(truth) => truth.to_script(packer),
            Self::Int(n) => n.to_script(packer),
            Self::Float(x) => x.to_script(packer),
            Self::String(text) => Ok(Outgoing(packer.0.new_string(text)?.into())),
            Self::Array(array) => array.to_script(packer),
            Self::Function(function) => function.to_script(packer),
            Self::Reference(reference) => reference.to_script(packer),
            Self::Pointer(pointer) => pointer.0.to_script(packer),
            Self::Object(contents) => Ok(Outgoing(packer.0.new_object(contents.clone())?.into())),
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
values_from!(i64 => Int, i32 => Int, bool => Bool, f64 => Float, &str => String, String => String, Array => Array, Function => Function);
