//! Values, as module functions see them.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::brand::{Branded, forward, handles};
use super::{Array, Context, ContextMut, Pointer};
use crate::{Result, Tag, semantics};

handles! {
    /// Any value.
    Value;
    /// An immutable string of bytes.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    Str;
    /// What `&place` gives.
    Reference;
    /// A function of the script or of a module.
    Function;
    /// Something of the host's, or of a module's.
    Object;
}

macro_rules! kinds {
    ($($scalar:ident($type:ty)),*; $($kind:ident $getter:ident),*) => {
        /// A [`Value`] taken apart, for matching.
        #[derive(Clone, Copy)]
        #[expect(missing_docs, reason = "as in `Tag`")]
        pub enum View<'v> {
            Null,
            $($scalar($type),)*
            $($kind($kind<'v>),)*
        }

        impl<'v> Value<'v> {
            /// Takes it apart.
            #[inline(always)]
            pub fn view(self) -> View<'v> {
                match self.0.view() {
                    crate::View::Null => View::Null,
                    crate::View::Map(map) => View::Array(Array::wrap(map)),
                    $(crate::View::$scalar(scalar) => View::$scalar(scalar),)*
                    $(crate::View::$kind(handle) => View::$kind($kind::wrap(handle)),)*
                }
            }

            forward! {$(
                #[doc = concat!("The [`", stringify!($kind), "`], if it is one.")]
                fn $getter(self) -> Option<$kind<'v>>;
            )*}
        }

        $(impl From<$type> for Value<'_> {
            #[inline(always)]
            fn from(scalar: $type) -> Self {
                Self::wrap(scalar.into())
            }
        })*

        $(impl<'v> From<$kind<'v>> for Value<'v> {
            #[inline(always)]
            fn from(handle: $kind<'v>) -> Self {
                Self::wrap(handle.0.into())
            }
        })*
    };
}

kinds! {
    Bool(bool), Int(i64), Float(f64);
    Str as_str, Array as_table, Function as_function, Pointer as_pointer, Reference as_reference, Object as_object
}

impl Value<'_> {
    /// The integer 0.
    pub const ZERO: Self = Self(crate::Value::ZERO, std::marker::PhantomData);
    /// Null, which is also the result of a function that has none.
    pub const NULL: Self = Self(crate::Value::NULL, std::marker::PhantomData);

    /// An integer.
    #[inline(always)]
    pub fn int(n: i64) -> Self {
        n.into()
    }

    /// A float.
    #[inline(always)]
    pub fn float(x: f64) -> Self {
        x.into()
    }

    forward! {
        /// Its kind.
        fn tag(self) -> Tag;
        /// Whether it is null.
        fn is_null(self) -> bool;
        /// The number or address that it holds. Two handles are the same object if these are equal.
        fn bits(self) -> u64;
        /// The integer, if it is one.
        fn as_int(self) -> Option<i64>;
        /// The float, if it is one.
        fn as_float(self) -> Option<f64>;
        /// Its kind with an article, for messages: "an array".
        fn describe(self) -> &'static str;
        /// The plain value: a reference is followed.
        fn read(self) -> Result<Self>;
    }

    /// The number that a string with these bytes is, if it is one.
    #[inline]
    pub fn parse_number(text: &[u8]) -> Option<Self> {
        semantics::number::parse(text).map(Self::wrap)
    }

    /// Whether it holds as a condition.
    #[inline]
    pub fn is_true(self) -> Result<bool> {
        semantics::is_true(self.0)
    }

    /// The integer or float that an operator reads in it.
    #[inline]
    pub fn to_number(self) -> Result<Self> {
        semantics::to_number(self.0).map(Self::wrap)
    }

    /// The same, as a float.
    #[inline]
    pub fn to_float(self) -> Result<f64> {
        semantics::to_float(self.0)
    }

    /// The order that `<` and its kin test; none if either side is NaN.
    #[inline]
    pub fn compare(self, other: Self) -> Result<Option<Ordering>> {
        semantics::compare(self.0, other.0)
    }

    /// Appends the text of a number or string.
    #[inline]
    pub fn write_text(self, out: &mut Vec<u8>) -> Result<()> {
        semantics::write_text(self.0, out)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'v> Str<'v> {
    forward! {
        /// The length in bytes.
        fn len(self) -> usize;
        /// Whether it is `''`.
        fn is_empty(self) -> bool;
        /// The bytes.
        fn bytes(self) -> &'v [u8];
        /// The string of these bytes. A long one shares their buffer.
        fn slice(self, cx: &mut Context<'v>, range: Range<usize>) -> Result<Self>;
    }
}

impl<'v> Reference<'v> {
    forward! {
        /// The value at the end of the chain of references, or `None` if that place is unset.
        fn get(self) -> Result<Option<Value<'v>>>;
        /// Makes the place itself unset, which cuts the link if it holds a reference.
        fn unset(self, cx: &mut ContextMut<'v>) -> Result<()>;
    }

    /// Stores anything that a module function can give, as `=` does.
    #[inline(always)]
    pub fn store(self, cx: &mut ContextMut<'v>, outcome: impl super::Outcome<'v>) -> Result<()> {
        let value = outcome.into_value(cx)?;
        self.0.set(cx.raw(), value.0).map(drop)
    }
}

impl<'v> Function<'v> {
    /// Its name, unless it is anonymous.
    pub fn name(self) -> Option<&'v str> {
        self.0.name()
    }

    /// What a [`Caller`](super::Caller) needs to call it.
    pub fn callee(self, cx: &Context<'v>) -> super::Callee {
        super::Callee::Function(Rc::new(cx.root(self)))
    }
}

impl<'v> Object<'v> {
    /// What was put in, or what a [`ThreadShared`](super::ThreadShared) holds, if that is a `T`.
    #[inline(always)]
    pub fn downcast_ref<T: Any>(self) -> Option<&'v T> {
        self.0.value().downcast_ref()
    }

    forward! {
        /// What was put in.
        fn contents(self) -> Rc<dyn Any>;
    }
}
