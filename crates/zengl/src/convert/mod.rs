//! Converts between Rust's types and the script's values.
//!
//! No collection runs during a conversion, so the values in between need no roots.

mod allowance;
mod collections;
mod objects;
mod scalars;

pub(crate) use allowance::Allowance;
#[cfg(feature = "serde")]
pub(crate) use collections::MAP_NODE;
pub(crate) use objects::not_of_type;
pub use scalars::Bytes;
use zengl_vm::module::Arguments as Values;

use crate::{Error, Result, raw};

/// Conversions recurse, and the script's data may be deep or cyclic.
const MAX_DEPTH: usize = 128;

/// A type that a script's value can become.
///
/// ```
/// use zengl::{FromScript, Incoming, IntoScript, Outgoing, Packer, Result};
///
/// struct Point { x: f64, y: f64 }
///
/// impl FromScript for Point {
///     fn from_script(value: Incoming) -> Result<Self> {
///         Ok(Self { x: value.field("x")?, y: value.field("y")? })
///     }
/// }
///
/// impl IntoScript for Point {
///     fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
///         packer.record(&[("x", &self.x), ("y", &self.y)])
///     }
/// }
/// ```
pub trait FromScript: Sized {
    /// Whether a call of a host function may leave it out, which is then as if it passed null.
    const IS_OPTIONAL: bool = false;
    #[doc(hidden)]
    const IS_REFERENCE: bool = false;

    /// Converts a value, or says why it does not fit.
    fn from_script(value: Incoming) -> Result<Self>;
}

/// A type that can become a script's value. [`FromScript`] has an example.
pub trait IntoScript {
    /// Makes the value.
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>>;
}

/// A script's value, while it is being converted.
#[derive(Clone, Copy)]
pub struct Incoming<'a, 'v> {
    pub(crate) allowance: &'a Allowance<'a, 'v>,
    pub(crate) raw: raw::Value<'v>,
    depth: usize,
}

impl<'a, 'v> Incoming<'a, 'v> {
    /// `value` is a reference only for a type that asks for one.
    #[inline(always)]
    pub(crate) fn new(allowance: &'a Allowance<'a, 'v>, value: raw::Value<'v>) -> Self {
        Self { allowance, raw: value, depth: 0 }
    }

    /// Converts it to another type, on the way to one's own.
    #[inline(always)]
    pub fn get<T: FromScript>(self) -> Result<T> {
        T::from_script(self)
    }

    /// Converts the element of a map, an instance or an array that has this key. A missing one is null.
    pub fn field<T: FromScript>(self, name: &str) -> Result<T> {
        let table = self.raw.as_table().ok_or_else(|| self.mismatch("a map"))?;
        let held = table.find_bytes(name.as_bytes()).and_then(|index| table.element(index));
        self.inner(held.unwrap_or(raw::Value::NULL))?
            .get()
            .map_err(|error: Error| error.within(format_args!("`{name}`")))
    }

    /// The integer, if it is of just that kind.
    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        if let raw::View::Int(n) = self.raw.view() { Some(n) } else { None }
    }

    /// The float, if it is of just that kind.
    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        self.raw.as_float()
    }

    /// What the script's `typeOf` gives for it.
    pub fn kind(self) -> &'static str {
        self.raw.tag().name()
    }

    /// The error for a value that is not what is `wanted`, such as "a colour".
    #[cold]
    pub fn mismatch(self, wanted: &str) -> Error {
        Error::new(match self.raw.view() {
            raw::View::Int(n) => format!("expected {wanted}, but found the integer {n}"),
            _ => format!("expected {wanted}, but found {}", self.raw.describe()),
        })
    }

    /// One of its keys or elements.
    #[inline]
    pub(crate) fn inner(self, held: raw::Value<'v>) -> Result<Self> {
        if self.depth == MAX_DEPTH {
            return Err(Error::new(format!("arrays are nested more than {MAX_DEPTH} deep")));
        }
        self.allowance.work(size_of::<raw::Value>())?;
        Ok(Self { raw: held.read()?, depth: self.depth + 1, ..self })
    }
}

/// Converts a plain value, with an allowance of its own.
#[inline(always)]
pub(crate) fn import<'v, T: FromScript>(cx: &raw::Context<'v>, value: raw::Value<'v>) -> raw::Result<T> {
    Incoming::new(&Allowance::new(cx), value).get().map_err(Error::into_fault)
}

#[inline(always)]
pub(crate) fn export<'v>(
    cx: &mut raw::Context<'v>,
    value: &(impl IntoScript + ?Sized),
) -> raw::Result<raw::Value<'v>> {
    value.to_script(&mut Packer(cx)).map(|made| made.0).map_err(Error::into_fault)
}

/// Makes values in a VM.
pub struct Packer<'a, 'v>(pub(crate) &'a mut raw::Context<'v>);

/// A value that has been made for a script.
#[derive(Clone, Copy)]
pub struct Outgoing<'v>(pub(crate) raw::Value<'v>);

impl<'v> Packer<'_, 'v> {
    /// A list of these items.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl IntoScript>) -> Result<Outgoing<'v>> {
        let items = items.into_iter();
        let mut list = self.0.new_array(items.size_hint().0)?;
        for item in items {
            let item = item.to_script(self)?;
            list.push(self.0, item.0)?;
        }
        Ok(Outgoing(list.finish().into()))
    }

    /// A map of these keys and values.
    pub fn map(
        &mut self,
        members: impl IntoIterator<Item = (impl IntoScript, impl IntoScript)>,
    ) -> Result<Outgoing<'v>> {
        let members = members.into_iter();
        let mut map = self.0.new_map(members.size_hint().0)?;
        for (key, member) in members {
            let (key, member) = (key.to_script(self)?, member.to_script(self)?);
            map.set_key(self.0, key.0, member.0)?;
        }
        Ok(Outgoing(map.finish().into()))
    }

    /// A map of named values of different types.
    pub fn record(&mut self, fields: &[(&str, &dyn IntoScript)]) -> Result<Outgoing<'v>> {
        self.map(fields.iter().copied())
    }
}

/// The arguments of a call: a tuple, or a slice, of [`IntoScript`] types.
pub trait Arguments {
    #[doc(hidden)]
    fn export_all<'v>(self, cx: &mut raw::Context<'v>, values: &mut Values<'v>) -> raw::Result<()>;
}

impl<A: IntoScript> Arguments for &[A] {
    #[inline]
    fn export_all<'v>(self, cx: &mut raw::Context<'v>, values: &mut Values<'v>) -> raw::Result<()> {
        self.iter().try_for_each(|item| export(cx, item).map(|item| values.push(item)))
    }
}

/// Calls the macro `$each` for each number of parameters up to eight. Each has a type, a spare type and a name.
macro_rules! for_each_arity {
    ($each:ident) => {
        $crate::convert::for_each_arity!($each, A Ma a, B Mb b, C Mc c, D Md d, E Me e, G Mg g, H Mh h, I Mi i);
    };
    ($each:ident, $type:ident $spare:ident $name:ident $(, $types:ident $spares:ident $names:ident)*) => {
        $each!($type $spare $name $(, $types $spares $names)*);
        $crate::convert::for_each_arity!($each, $($types $spares $names),*);
    };
    ($each:ident,) => {
        $each!();
    };
}
pub(crate) use for_each_arity;

macro_rules! tuple_arguments {
    ($($type:ident $_spare:ident $name:ident),*) => {
        impl<$($type: IntoScript),*> Arguments for ($($type,)*) {
            #[inline(always)]
            fn export_all<'v>(self, _cx: &mut raw::Context<'v>, _values: &mut Values<'v>) -> raw::Result<()> {
                let ($($name,)*) = self;
                $(_values.push(export(_cx, &$name)?);)*
                Ok(())
            }
        }
    };
}
for_each_arity!(tuple_arguments);
