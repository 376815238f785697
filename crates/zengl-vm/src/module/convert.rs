//! The Rust types that a declared module function may take and give.
//!
//! Arguments are checked, never converted, except that an integer serves as a float. A reference that is
//! passed in place of a value is followed.

use crate::{Array, Fault, Pointer, Reference, Result, Str, Value, Vm, fault};

/// An argument as it was passed, which may be a reference.
#[derive(Clone, Copy)]
pub struct Passed(pub Value);

/// An integer or a float, as it is.
#[derive(Clone, Copy)]
pub struct Number(pub Value);

/// The remaining arguments as they were passed; there are at least `LEAST`.
pub struct Rest<'a, const LEAST: usize = 0>(pub &'a [Value]);

/// A type that one argument can have.
pub trait Argument: Sized {
    /// For messages: "an integer".
    const WANTED: &'static str;
    /// Whether the script writes `&` before it.
    const IS_REFERENCE: bool = false;
    /// Whether a reference is followed before [`Self::accept`] sees it.
    const IS_READ: bool = !Self::IS_REFERENCE;

    /// The argument, if it has this type.
    fn accept(value: Value) -> Option<Self>;

    /// Checks the argument for the parameter `name`.
    #[inline(always)]
    fn check(value: Value, name: &str) -> Result<Self> {
        let value = if Self::IS_READ { value.read()? } else { value };
        Self::accept(value).ok_or_else(|| wrong_type(name, Self::WANTED, value))
    }
}

/// The error for an argument of another type than the `wanted` one.
#[cold]
pub fn wrong_type(name: &str, wanted: &str, value: Value) -> Fault {
    match value.as_int() {
        Some(n) => fault!("`{name}` must be {wanted}, but it is the integer {n}"),
        None => fault!("`{name}` must be {wanted}, but it is {}", value.describe()),
    }
}

macro_rules! arguments {
    ($($type:ty, $wanted:literal $(, $flag:ident = $setting:literal)? => $accept:expr;)*) => {$(
        impl Argument for $type {
            const WANTED: &'static str = $wanted;
            $(const $flag: bool = $setting;)?

            #[inline(always)]
            fn accept(value: Value) -> Option<Self> {
                let accept: fn(Value) -> Option<Self> = $accept;
                accept(value)
            }
        }
    )*};
}

arguments! {
    Value, "a value" => Some;
    Passed, "a value", IS_READ = false => |value| Some(Passed(value));
    i64, "an integer" => Value::as_int;
    bool, "an integer" => |value| value.as_int().map(|flag| flag != 0);
    usize, "an integer that is not negative" => |value| value.as_int()?.try_into().ok();
    f64, "a number" => |value| value.as_float().or(value.as_int().map(|n| n as f64));
    Number, "a number" => |value| f64::accept(value).map(|_| Number(value));
    Str, "a string" => Value::as_str;
    &[u8], "a string" => |value| value.as_str().map(Str::bytes);
    Array, "an array" => Value::as_array;
    Pointer, "a pointer" => Value::as_pointer;
    Reference, "a reference (write `&` before the variable)", IS_REFERENCE = true => Value::as_reference;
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

/// The type of a parameter: an [`Argument`], an `Option` of one, or [`Rest`].
pub trait Parameter<'a>: Sized {
    /// How many arguments it takes.
    const FORM: Form;
    /// Whether the script writes `&` before it.
    const IS_REFERENCE: bool = false;

    /// Takes its arguments off the front of `arguments`, whose number has been checked.
    fn take(arguments: &mut &'a [Value], name: &str) -> Result<Self>;
}

impl<T: Argument> Parameter<'_> for T {
    const FORM: Form = Form::Required;
    const IS_REFERENCE: bool = T::IS_REFERENCE;

    #[inline(always)]
    fn take(arguments: &mut &[Value], name: &str) -> Result<Self> {
        T::check(arguments.split_off_first().copied().unwrap_or(Value::ZERO), name)
    }
}

impl<T: Argument> Parameter<'_> for Option<T> {
    const FORM: Form = Form::Optional;
    const IS_REFERENCE: bool = T::IS_REFERENCE;

    #[inline(always)]
    fn take(arguments: &mut &[Value], name: &str) -> Result<Self> {
        arguments.split_off_first().map(|&value| T::check(value, name)).transpose()
    }
}

impl<'a, const LEAST: usize> Parameter<'a> for Rest<'a, LEAST> {
    const FORM: Form = Form::Rest(LEAST);

    #[inline(always)]
    fn take(arguments: &mut &'a [Value], _: &str) -> Result<Self> {
        Ok(Self(std::mem::take(arguments)))
    }
}

/// What a module function may give. `()` is 0, and a truth is 1 or 0.
pub trait Outcome {
    /// The script's value for it.
    fn into_result(self) -> Result<Value>;
}

macro_rules! outcomes {
    ($($type:ty),* => $convert:expr) => {$(
        impl Outcome for $type {
            #[inline(always)]
            fn into_result(self) -> Result<Value> {
                let convert: fn(Self) -> Value = $convert;
                Ok(convert(self))
            }
        }
    )*};
}

outcomes!(Value, i64, f64, bool, Str, Array, Pointer => Value::from);
outcomes!(usize => |count| Value::int(count as i64));
outcomes!(std::cmp::Ordering => |order| Value::int(order as i64));
outcomes!(() => |()| Value::ZERO);

impl<T: Outcome> Outcome for Result<T> {
    #[inline(always)]
    fn into_result(self) -> Result<Value> {
        self?.into_result()
    }
}

impl Reference {
    /// Stores anything that a module function can give, as `=` does.
    #[inline(always)]
    pub fn store(self, vm: &mut Vm, outcome: impl Outcome) -> Result<()> {
        self.set(vm, outcome.into_result()?).map(drop)
    }

    /// Stores a new string with a copy of `bytes`.
    #[inline]
    pub fn store_bytes(self, vm: &mut Vm, bytes: &[u8]) -> Result<()> {
        let string = vm.new_string(bytes)?;
        self.store(vm, string)
    }
}
