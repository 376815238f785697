//! What a variable can hold.
//!
//! A [`Value`] is a tag and 64 bits, and is copied freely. Strings, arrays, pointers, references and
//! host objects are handles to memory that the collector owns. A handle belongs to the [`Vm`](crate::Vm)
//! that made it, and stays good until that VM next runs script code. Across that it stays good only if
//! the script can reach it, or it is held by a [`Root`](crate::module::Root).

pub(crate) mod array;

pub(crate) mod chain;
pub(crate) mod class;
pub(crate) mod function;
mod key_index;
pub(crate) mod keys;
mod number_index;
pub(crate) mod object;
pub(crate) mod pointer;
pub(crate) mod reference;
pub(crate) mod shapes;
pub(crate) mod string;
mod string_concat;
mod tag;

use std::fmt;
use std::ptr::NonNull;

pub use array::{Array, MAX_SLOTS};
pub use function::Function;
pub use keys::Key;
pub use object::Object;
pub use pointer::Pointer;
pub use reference::Reference;
pub use string::{MAX_BYTES, Str};
pub use tag::{Tag, TagSet};

/// A zengl value.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value {
    pub(crate) tag: Tag,
    /// Zero when the tag is `Vacant` or `Unset`, so that these are the integer 0 as they stand.
    pub(crate) bits: u64,
}

/// A [`Value`] taken apart, for matching.
#[derive(Clone, Copy, Debug)]

pub enum View {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Str),
    /// Also an instance.
    Array(Array),
    Map(Array),
    Function(Function),
    Pointer(Pointer),
    Reference(Reference),
    Object(Object),
}

impl Value {
    /// Null, which is also the result of a function that has none.
    pub const NULL: Self = Self { tag: Tag::Null, bits: 0 };
    /// The integer 0.
    pub const ZERO: Self = Self::int(0);
    pub(crate) const VACANT: Self = Self { tag: Tag::Vacant, bits: 0 };
    pub(crate) const FAILED: Self = Self { tag: Tag::Failed, bits: 0 };
    pub(crate) const UNSET: Self = Self { tag: Tag::Unset, bits: 0 };

    /// An integer.
    #[inline(always)]
    pub const fn int(n: i64) -> Self {
        Self { tag: Tag::Int, bits: n as u64 }
    }

    /// A float.
    #[inline(always)]
    pub const fn float(x: f64) -> Self {
        Self { tag: Tag::Float, bits: x.to_bits() }
    }

    /// Its kind.
    #[inline(always)]
    pub fn tag(self) -> Tag {
        self.tag
    }

    /// The number or address that it holds. Two live handles are the same object if these are equal.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Takes it apart.
    #[inline(always)]
    pub fn view(self) -> View {
        match self.tag {
            Tag::Vacant | Tag::Unset | Tag::Null | Tag::Failed => View::Null,
            Tag::Bool => View::Bool(self.bits != 0),
            Tag::Int => View::Int(self.bits as i64),
            Tag::Float => View::Float(f64::from_bits(self.bits)),
            Tag::Str => View::Str(Str(self.handle())),
            Tag::Array | Tag::Instance => View::Array(Array(self.handle())),
            Tag::Map => View::Map(Array(self.handle())),
            Tag::Function => View::Function(Function(self.handle())),
            Tag::Pointer => View::Pointer(Pointer(self.handle())),
            Tag::Reference => View::Reference(Reference(self.handle())),
            Tag::Object => View::Object(Object(self.handle())),
        }
    }

    /// The integer, if it is one or computes as one, as null and bools do.
    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        TagSet::INTEGRAL.or(TagSet::HOLES).has(self.tag).then_some(self.bits as i64)
    }

    /// Whether it is null.
    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.tag == Tag::Null
    }

    /// The array or instance, if it is one.
    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        self.table_among(TagSet::ARRAY.or(TagSet::INSTANCE))
    }

    /// The array, instance or map, if it is one.
    #[inline(always)]
    pub fn as_table(self) -> Option<Array> {
        self.table_among(TagSet::TABLES)
    }

    /// `kinds` are tables.
    #[inline(always)]
    pub(crate) fn table_among(self, kinds: TagSet) -> Option<Array> {
        kinds.has(self.tag).then(|| Array(self.handle()))
    }

    /// The float, if it is one.
    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        (self.tag == Tag::Float).then_some(f64::from_bits(self.bits))
    }

    /// Its kind with an article, for messages: "an array".
    pub fn describe(self) -> &'static str {
        self.tag.describe()
    }

    /// Reads the two halves apart, as they were written: one wide read would wait for both stores to retire.
    #[inline(always)]
    pub(crate) fn copied_by_halves(&self) -> Self {
        Self { tag: self.tag, bits: self.bits }
    }

    #[inline(always)]
    pub(crate) fn is_set(self) -> bool {
        !TagSet::HOLES.has(self.tag)
    }

    #[inline(always)]
    fn handle<T>(self) -> NonNull<T> {
        // SAFETY: callers have matched a handle's tag, and such values are made only from handles.
        unsafe { NonNull::new_unchecked(self.bits as *mut T) }
    }
}

macro_rules! handles {
    ($($kind:ident $getter:ident),*) => {$(
        impl From<$kind> for Value {
            #[inline(always)]
            fn from(handle: $kind) -> Self {
                Self { tag: Tag::$kind, bits: handle.0.as_ptr() as u64 }
            }
        }

        impl Value {
            #[doc = concat!("The `", stringify!($kind), "`, if it is one.")]
            #[inline(always)]
            pub fn $getter(self) -> Option<$kind> {
                (self.tag == Tag::$kind).then(|| $kind(self.handle()))
            }
        }
    )*};
}
handles!(Str as_str, Function as_function, Pointer as_pointer, Reference as_reference, Object as_object);

impl From<Array> for Value {
    #[inline(always)]
    fn from(array: Array) -> Self {
        Self { tag: array.kind(), bits: array.0.as_ptr() as u64 }
    }
}

impl From<i64> for Value {
    #[inline(always)]
    fn from(n: i64) -> Self {
        Self::int(n)
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(x: f64) -> Self {
        Self::float(x)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Self {
        Self { tag: Tag::Bool, bits: truth.into() }
    }
}

/// As a trace or a listing shows it: strings are quoted, and what has no text is named.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.view() {
            _ if !self.is_set() => f.write_str("unset"),
            View::Null => f.write_str("null"),
            View::Bool(truth) => write!(f, "{truth}"),
            View::Int(n) => write!(f, "{n}"),
            View::Float(x) => write!(f, "{x:?}"),
            View::Str(text) => write!(f, "{text:?}"),
            View::Array(array) => write!(f, "[array of {}]", array.count()),
            View::Map(map) => write!(f, "[map of {}]", map.count()),
            View::Function(function) => write!(f, "{function}"),
            View::Pointer(_) => f.write_str("[pointer]"),
            View::Reference(_) => f.write_str("[reference]"),
            View::Object(_) => f.write_str("[object]"),
        }
    }
}
