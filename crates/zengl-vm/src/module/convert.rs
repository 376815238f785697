//! The Rust types that a declared module function may take and give.
//!
//! Arguments are checked, never converted, except that an integer serves as a float. A reference that is
//! passed in place of a value is followed.

use super::{Array, ArrayBuilder, Context, Pointer, Reference, Root, Str, Value};
use crate::{Fault, Result, fault};

/// An argument as it was passed, which may be a reference.
#[derive(Clone, Copy)]
pub struct Passed<'v>(pub Value<'v>);

/// An integer or a float, as it is.
#[derive(Clone, Copy)]
pub struct Number<'v>(pub Value<'v>);

/// The remaining arguments as they were passed; there are at least `LEAST`.
pub struct Rest<'a, 'v, const LEAST: usize = 0>(pub &'a [Value<'v>]);

/// A type that one argument can have.
pub trait Argument<'v>: Sized {
    /// For messages: "an integer".
    const WANTED: &'static str;
    /// Whether the script writes `&` before it.
    const IS_REFERENCE: bool = false;
    /// Whether a reference is followed before [`Self::accept`] sees it.
    const IS_READ: bool = !Self::IS_REFERENCE;

    /// The argument, if it has this type.
    fn accept(value: Value<'v>) -> Option<Self>;

    /// Checks the argument for the parameter `name`.
    #[inline(always)]
    fn check(value: Value<'v>, name: &str) -> Result<Self> {
        let value = if Self::IS_READ { value.read()? } else { value };
        Self::accept(value).ok_or_else(|| wrong_type(name, Self::WANTED, value))
    }
}

/// The error for an argument of another type than the `wanted` one.
#[cold]
pub fn wrong_type(name: &str, wanted: &str, value: Value) -> Fault {
    match value.as_int().filter(|_| value.tag() == crate::Tag::Int) {
        Some(n) => fault!("`{name}` must be {wanted}, but it is the integer {n}"),
        None => fault!("`{name}` must be {wanted}, but it is {}", value.describe()),
    }
}

macro_rules! arguments {
    ($($type:ty, $wanted:literal $(, $flag:ident = $setting:literal)? => $accept:expr;)*) => {$(
        impl<'v> Argument<'v> for $type {
            const WANTED: &'static str = $wanted;
            $(const $flag: bool = $setting;)?

            #[inline(always)]
            fn accept(value: Value<'v>) -> Option<Self> {
                let accept: fn(Value<'v>) -> Option<Self> = $accept;
                accept(value)
            }
        }
    )*};
}

arguments! {
    Value<'v>, "a value" => Some;
    Passed<'v>, "a value", IS_READ = false => |value| Some(Passed(value));
    i64, "an integer" => Value::as_int;
    bool, "true or false" => |value| value.as_int().map(|flag| flag != 0);
    usize, "an integer that is not negative" => |value| Some(u64::try_from(value.as_int()?).ok()?.try_into().unwrap_or(usize::MAX));
    f64, "a number" => |value| value.as_float().or(value.as_int().map(|n| n as f64));
    Number<'v>, "a number" => |value| value.as_int().map(Value::int).or(value.as_float().map(Value::float)).map(Number);
    Str<'v>, "a string" => Value::as_str;
    &'v [u8], "a string" => |value| value.as_str().map(Str::bytes);
    Array<'v>, "an array or a map" => Value::as_table;
    Pointer<'v>, "a pointer" => Value::as_pointer;
    Reference<'v>, "a reference (write `&` before the variable)", IS_REFERENCE = true => Value::as_reference;
}

/// How many arguments a parameter takes.
#[derive(Clone, Copy)]
pub enum Form {
    /// Exactly one.
    Required,
    /// One, if there is one left.
    Optional,
    /// All that are left, and at least this many.
    Rest(usize),
}

/// The type of a parameter: an [`Argument`], an `Option` of one, [`Rest`], or one of those that a function
/// which reenters can keep.
pub trait Parameter<'a, 'v>: Sized {
    /// How many arguments it takes.
    const FORM: Form;
    /// Whether the script writes `&` before it.
    const IS_REFERENCE: bool = false;

    /// Takes its arguments off the front of `arguments`, whose number has been checked.
    fn take(cx: &mut Context<'v>, arguments: &mut &'a [Value<'v>], name: &str) -> Result<Self>;
}

impl<'v, T: Argument<'v>> Parameter<'_, 'v> for T {
    const FORM: Form = Form::Required;
    const IS_REFERENCE: bool = T::IS_REFERENCE;

    #[inline(always)]
    fn take(_: &mut Context<'v>, arguments: &mut &[Value<'v>], name: &str) -> Result<Self> {
        T::check(arguments.split_off_first().copied().unwrap_or(Value::ZERO), name)
    }
}

impl<'v, T: Argument<'v>> Parameter<'_, 'v> for Option<T> {
    const FORM: Form = Form::Optional;
    const IS_REFERENCE: bool = T::IS_REFERENCE;

    #[inline(always)]
    fn take(_: &mut Context<'v>, arguments: &mut &[Value<'v>], name: &str) -> Result<Self> {
        arguments.split_off_first().map(|&value| T::check(value, name)).transpose()
    }
}

impl<'a, 'v, const LEAST: usize> Parameter<'a, 'v> for Rest<'a, 'v, LEAST> {
    const FORM: Form = Form::Rest(LEAST);

    #[inline(always)]
    fn take(_: &mut Context<'v>, arguments: &mut &'a [Value<'v>], _: &str) -> Result<Self> {
        Ok(Self(std::mem::take(arguments)))
    }
}

/// A parameter of a function that reenters, and what its body gets in place of it.
pub trait Keep<'v> {
    /// The type that bears no brand.
    type Kept: 'static;

    /// Makes it last.
    fn keep(self, cx: &Context<'v>) -> Self::Kept;
}

macro_rules! kept {
    ($($($type:ty),* => $kept:ty, $keep:expr;)*) => {$($(
        impl<'v> Keep<'v> for $type {
            type Kept = $kept;

            #[inline(always)]
            fn keep(self, cx: &Context<'v>) -> $kept {
                let keep: fn(Self, &Context<'v>) -> $kept = $keep;
                keep(self, cx)
            }
        }
    )*)*};
}

kept! {
    i64, usize, f64, bool => Self, |scalar, _| scalar;
    Value<'v>, Str<'v>, Array<'v>, Reference<'v> => Root, |handle, cx| cx.root(handle);
    Rest<'_, 'v> => Vec<Root>, |rest, cx| rest.0.iter().map(|&value| cx.root(value)).collect();
}

impl<'v, T: Keep<'v>> Keep<'v> for Option<T> {
    type Kept = Option<T::Kept>;

    #[inline(always)]
    fn keep(self, cx: &Context<'v>) -> Self::Kept {
        self.map(|given| given.keep(cx))
    }
}

impl Root {
    /// The argument that this was kept for, or any other value that is known to be a `T`.
    #[inline(always)]
    pub fn get_as<'v, T: Argument<'v>>(&self, cx: &Context<'v>) -> Result<T> {
        T::check(self.get(cx)?, "it")
    }
}

/// What a module function may give. `()` and `None` are null.
pub trait Outcome<'v> {
    /// The script's value for it.
    fn into_value(self, cx: &mut Context<'v>) -> Result<Value<'v>>;
}

macro_rules! outcomes {
    ($($($type:ty),* => $convert:expr;)*) => {$($(
        impl<'v> Outcome<'v> for $type {
            #[inline(always)]
            fn into_value(self, cx: &mut Context<'v>) -> Result<Value<'v>> {
                let convert: fn(Self, &mut Context<'v>) -> Result<Value<'v>> = $convert;
                convert(self, cx)
            }
        }
    )*)*};
}

outcomes! {
    Value<'v> => |value, _| Ok(value);
    i64, f64, bool, Str<'v>, Array<'v>, Pointer<'v> => |value, _| Ok(value.into());
    ArrayBuilder<'v> => |array, _| Ok(array.finish().into());
    &[u8], &str, String, Vec<u8> => |text, cx| Ok(cx.new_string(text.as_ref())?.into());
    usize => |count, _| Ok(Value::int(count as i64));
    std::cmp::Ordering => |order, _| Ok(Value::int(order as i64));
    () => |(), _| Ok(Value::NULL);
    Root => |root, cx| root.get(cx);
}

impl<'v, T: Outcome<'v>> Outcome<'v> for Result<T> {
    #[inline(always)]
    fn into_value(self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        self?.into_value(cx)
    }
}

impl<'v, T: Outcome<'v>> Outcome<'v> for Option<T> {
    #[inline(always)]
    fn into_value(self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        self.map_or(Ok(Value::NULL), |outcome| outcome.into_value(cx))
    }
}
