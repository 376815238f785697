//! Converts between Rust's types and the script's values.
//!
//! No collection runs during a conversion, so the values in between need no roots.

use std::any::{Any, type_name};
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use sealed::{Export, ExportAll, Import};
use zengl_vm::module::{Argument, Arguments as Values};
use zengl_vm::{Fault, fault};

use crate::allowance::Allowance;
use crate::raw::{Context, Result, Value};

/// A type that a script's value can become: integers that it fits in, floats, `bool` (its truth), `String`,
/// [`Bytes`], `Vec` and maps (copies), [`Array`](crate::Array), `Rc<T>` (a host object),
/// [`Value`](crate::Value), and `()`, which takes anything.
pub trait FromScript: Import {}
impl<T: Import> FromScript for T {}

/// A type that can become a script's value: those of [`FromScript`], references to them, `str`, slices and
/// arrays. `()` and `None` are 0.
pub trait IntoScript: Export {}
impl<T: Export + ?Sized> IntoScript for T {}

/// The arguments of a call: a tuple, or a slice, of [`IntoScript`] types.
pub trait Arguments: ExportAll {}
impl<T: ExportAll> Arguments for T {}

/// A string that need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

/// Nobody outside can name these, so nobody outside sees a bare value.
pub(crate) mod sealed {
    use super::Values;
    use crate::allowance::Allowance;
    use crate::raw::{Context, Result, Value};

    pub trait Import: Sized {
        /// `value` is not a reference.
        fn copy<'v>(allowance: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self>;

        /// A copy with an allowance of its own.
        #[inline(always)]
        fn import<'v>(cx: &Context<'v>, value: Value<'v>) -> Result<Self> {
            Self::copy(&Allowance::new(cx), value)
        }
    }

    pub trait Export {
        fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>>;
    }

    pub trait ExportAll {
        fn export_all<'v>(self, cx: &mut Context<'v>, values: &mut Values<'v>) -> Result<()>;
    }
}

#[cold]
pub(crate) fn mismatch(wanted: &str, value: Value) -> Fault {
    match value.as_int() {
        Some(n) => fault!("expected {wanted}, but found the integer {n}"),
        None => fault!("expected {wanted}, but found {}", value.describe()),
    }
}

macro_rules! imports {
    ($($type:ty: $wanted:expr => $accept:expr;)*) => {$(
        impl Import for $type {
            #[inline(always)]
            fn copy<'v>(_: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self> {
                let accept: fn(Value<'v>) -> Option<Self> = $accept;
                accept(value).ok_or_else(|| mismatch($wanted, value))
            }
        }
    )*};
}

macro_rules! exports {
    ($($type:ty => $export:expr;)*) => {$(
        impl Export for $type {
            #[inline(always)]
            fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
                let export: fn(&Self, &mut Context<'v>) -> Result<Value<'v>> = $export;
                export(self, cx)
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        imports! {$(
            $type: concat!("an integer that fits `", stringify!($type), "`") => |value| value.as_int()?.try_into().ok();
        )*}
        exports! {$(
            $type => |&n, _| i64::try_from(n).map(Value::int).map_err(|_| fault!("{n} does not fit in an integer"));
        )*}
    };
}

integers!(i8, i16, i32, isize, u8, u16, u32, u64, usize);

imports! {
    (): "anything" => |_| Some(());
    bool: "a truth" => |value| value.is_true().ok();
    i64: "an integer" => Value::as_int;
    f64: "a number" => f64::accept;
    f32: "a number" => |value| f64::accept(value).map(|x| x as f32);
}

impl Import for Bytes {
    #[inline]
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self> {
        let text = value.as_str().ok_or_else(|| mismatch("a string", value))?;
        allowance.spend(text.len()).map(|()| Self(text.bytes().to_vec()))
    }
}

impl Import for String {
    #[inline]
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self> {
        let wrong = || mismatch("a UTF-8 string", value);
        let text = value.as_str().ok_or_else(wrong)?;
        allowance.spend(text.len())?;
        Self::from_utf8(text.bytes().to_vec()).map_err(|_| wrong())
    }
}

exports! {
    () => |(), _| Ok(Value::NULL);
    bool => |&truth, _| Ok(truth.into());
    i64 => |&n, _| Ok(n.into());
    f64 => |&x, _| Ok(x.into());
    f32 => |&x, _| Ok(f64::from(x).into());
    str => |text, cx| Ok(cx.new_string(text.as_bytes())?.into());
    String => |text, cx| text.as_str().export(cx);
    Bytes => |bytes, cx| Ok(cx.new_string(&bytes.0)?.into());
}

impl<T: Export + ?Sized> Export for &T {
    #[inline(always)]
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        T::export(self, cx)
    }
}

impl<T: Export> Export for Option<T> {
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        self.as_ref().map_or(Ok(Value::NULL), |value| value.export(cx))
    }
}

impl<T: Any> Import for Rc<T> {
    fn copy<'v>(_: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self> {
        let contents = value.as_object().and_then(|object| object.contents().downcast().ok());
        contents.ok_or_else(|| mismatch(&format!("a host object of type `{}`", type_name::<T>()), value))
    }
}

impl<T: Any> Export for Rc<T> {
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        Ok(cx.new_object(self.clone())?.into())
    }
}

/// How many entries a map may make room for at once.
pub(crate) const MAP_NODE: usize = 11;

/// The name and value of each element. `least` is the room that `All` makes for its first.
pub(crate) fn elements<'v, K: Import, T: Import, All: FromIterator<(K, T)>>(
    allowance: &Allowance<'_, 'v>,
    value: Value<'v>,
    least: usize,
) -> Result<All> {
    let array = value.as_table().ok_or_else(|| mismatch("an array", value))?;
    allowance.work(array.count())?;
    allowance.spend(array.count().next_multiple_of(least).saturating_mul(size_of::<(K, T)>()))?;
    let element = |(index, held): (u64, Value<'v>)| {
        allowance.work(size_of::<Value>())?;
        Ok((K::copy(allowance, array.name_of(index))?, T::copy(allowance, held.read()?)?))
    };
    array.elements().map(element).collect()
}

impl<T: Import> Import for Vec<T> {
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self> {
        elements::<(), T, (Vec<()>, Self)>(allowance, value, 4).map(|(_, items)| items)
    }
}

impl<T: Import, S: BuildHasher + Default, K: Import + Eq + Hash> Import for HashMap<K, T, S> {
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self> {
        elements(allowance, value, MAP_NODE)
    }
}

impl<K: Import + Ord, T: Import> Import for BTreeMap<K, T> {
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: Value<'v>) -> Result<Self> {
        elements(allowance, value, MAP_NODE)
    }
}

impl<T: Export> Export for [T] {
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        let mut list = cx.new_array(self.len())?;
        self.iter().try_for_each(|item| item.export(cx).and_then(|item| list.push(cx, item)))?;
        Ok(list.finish().into())
    }
}

impl<T: Export> Export for Vec<T> {
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        self[..].export(cx)
    }
}

impl<T: Export, const N: usize> Export for [T; N] {
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        self[..].export(cx)
    }
}

fn record<'v, K: AsRef<str>>(
    cx: &mut Context<'v>,
    members: impl Iterator<Item = (K, impl Export)>,
) -> Result<Value<'v>> {
    let mut array = cx.new_array(members.size_hint().0)?;
    for (key, member) in members {
        let (key, member) = (cx.new_string(key.as_ref().as_bytes())?, member.export(cx)?);
        array.set_key(cx, key, member)?;
    }
    Ok(array.finish().into())
}

impl<K: AsRef<str>, T: Export, S> Export for HashMap<K, T, S> {
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        record(cx, self.iter())
    }
}

impl<K: AsRef<str>, T: Export> Export for BTreeMap<K, T> {
    fn export<'v>(&self, cx: &mut Context<'v>) -> Result<Value<'v>> {
        record(cx, self.iter())
    }
}

impl<A: Export> ExportAll for &[A] {
    #[inline]
    fn export_all<'v>(self, cx: &mut Context<'v>, values: &mut Values<'v>) -> Result<()> {
        self.iter().try_for_each(|item| item.export(cx).map(|item| values.push(item)))
    }
}

/// Calls the macro `$each` for each number of parameters up to eight.
macro_rules! for_each_arity {
    ($each:ident) => {
        $crate::convert::for_each_arity!($each, A a, B b, C c, D d, E e, G g, H h, I i);
    };
    ($each:ident, $type:ident $name:ident $(, $types:ident $names:ident)*) => {
        $each!($type $name $(, $types $names)*);
        $crate::convert::for_each_arity!($each, $($types $names),*);
    };
    ($each:ident,) => {
        $each!();
    };
}
pub(crate) use for_each_arity;

macro_rules! tuple_arguments {
    ($($type:ident $name:ident),*) => {
        impl<$($type: Export),*> ExportAll for ($($type,)*) {
            #[inline(always)]
            fn export_all<'v>(self, _cx: &mut Context<'v>, _values: &mut Values<'v>) -> Result<()> {
                let ($($name,)*) = self;
                $(_values.push($name.export(_cx)?);)*
                Ok(())
            }
        }
    };
}
for_each_arity!(tuple_arguments);
