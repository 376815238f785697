//! Numbers, strings, null, and the wrappers that a script does not see.

use std::borrow::Cow;

use zengl_vm::module::Argument;

use super::{FromScript, Incoming, IntoScript, Outgoing, Packer};
use crate::raw::Value;
use crate::{Error, Result};

/// A string that need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

macro_rules! imports {
    ($($type:ty: $wanted:expr => $accept:expr;)*) => {$(
        impl FromScript for $type {
            #[inline(always)]
            fn from_script(value: Incoming) -> Result<Self> {
                let accept: fn(Value) -> Option<Self> = $accept;
                accept(value.raw).ok_or_else(|| value.mismatch($wanted))
            }
        }
    )*};
}

macro_rules! exports {
    ($($type:ty => $export:expr;)*) => {$(
        impl IntoScript for $type {
            #[inline(always)]
            fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
                let export: fn(&Self, &mut Packer<'_, 'v>) -> Result<Value<'v>> = $export;
                export(self, packer).map(Outgoing)
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        imports! {$(
            $type: concat!("an integer that fits `", stringify!($type), "`") => |value| whole(value)?.try_into().ok();
        )*}
        exports! {$(
            $type => |&n, _| n.try_into().map(Value::int).map_err(|_| Error::new(format!("{n} does not fit in an integer")));
        )*}
    };
}

integers!(i8, i16, i32, i128, isize, u8, u16, u32, u64, u128, usize);

/// `6 / 2` is a float, and serves.
#[inline(always)]
fn whole(value: Value) -> Option<i64> {
    let exact = |x: f64| zengl_vm::semantics::number::truncate_exactly(x).filter(|_| x.fract() == 0.0);
    value.as_int().or_else(|| value.as_float().and_then(exact))
}

imports! {
    (): "anything" => |_| Some(());
    bool: "a truth" => |value| value.is_true().ok();
    i64: "an integer" => whole;
    f64: "a number" => |value| f64::accept(value);
    f32: "a number" => |value| f64::accept(value).map(|x| x as f32);
}

exports! {
    () => |(), _| Ok(Value::NULL);
    bool => |&truth, _| Ok(truth.into());
    i64 => |&n, _| Ok(n.into());
    f64 => |&x, _| Ok(x.into());
    f32 => |&x, _| Ok(f64::from(x).into());
    str => |text, packer| Ok(packer.0.new_string(text.as_bytes())?.into());
    String => |text, packer| Ok(packer.0.new_string(text.as_bytes())?.into());
    Cow<'_, str> => |text, packer| Ok(packer.0.new_string(text.as_bytes())?.into());
    Bytes => |bytes, packer| Ok(packer.0.new_string(&bytes.0)?.into());
}

impl<'v> Incoming<'_, 'v> {
    #[inline]
    pub(crate) fn bytes(self) -> Result<&'v [u8]> {
        self.raw.as_str().map(|text| text.bytes()).ok_or_else(|| self.mismatch("a string"))
    }

    #[inline]
    pub(crate) fn text(self) -> Result<&'v str> {
        let text = self.raw.as_str().and_then(|text| str::from_utf8(text.bytes()).ok());
        text.ok_or_else(|| self.mismatch("a UTF-8 string"))
    }
}

impl FromScript for Bytes {
    #[inline]
    fn from_script(value: Incoming) -> Result<Self> {
        let bytes = value.bytes()?;
        Ok(value.allowance.spend(bytes.len()).map(|()| Self(bytes.to_vec()))?)
    }
}

impl FromScript for String {
    #[inline]
    fn from_script(value: Incoming) -> Result<Self> {
        let text = value.text()?;
        Ok(value.allowance.spend(text.len()).map(|()| text.to_owned())?)
    }
}

impl<T: FromScript> FromScript for Option<T> {
    const IS_OPTIONAL: bool = true;
    const IS_REFERENCE: bool = T::IS_REFERENCE;

    #[inline]
    fn from_script(value: Incoming) -> Result<Self> {
        (!value.raw.is_null()).then(|| value.get()).transpose()
    }
}

impl<T: IntoScript> IntoScript for Option<T> {
    #[inline]
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        self.as_ref().map_or(Ok(Outgoing(Value::NULL)), |value| value.to_script(packer))
    }
}

impl<T: IntoScript + ?Sized> IntoScript for &T {
    #[inline(always)]
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        T::to_script(self, packer)
    }
}

impl<T: IntoScript + ?Sized> IntoScript for Box<T> {
    #[inline(always)]
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        T::to_script(self, packer)
    }
}
