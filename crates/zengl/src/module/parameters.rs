//! The types that a host function's parameters can have: any [`FromScript`], or a borrow of a string or an object.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use zengl_vm::module::ThreadShared;

use crate::convert::not_of_type;
use crate::{Bytes, FromScript, Incoming, Result};

/// `How` keeps the implementations apart, since a host may implement [`FromScript`] for a reference.
pub trait Parameter<How> {
    const IS_OPTIONAL: bool = false;
    const IS_REFERENCE: bool = false;
    /// What the closure gets.
    type Lent<'a>;
    /// What stands behind that while script code may run.
    type Kept;

    fn borrow<'v>(value: Incoming<'_, 'v>) -> Result<Self::Lent<'v>>;
    fn keep(value: Incoming) -> Result<Self::Kept>;
    fn lend(kept: Self::Kept, room: &mut Option<Self::Kept>) -> Self::Lent<'_>;
}

pub struct Copied;
pub struct Borrowed;

impl<T: FromScript> Parameter<Copied> for T {
    const IS_OPTIONAL: bool = T::IS_OPTIONAL;
    const IS_REFERENCE: bool = T::IS_REFERENCE;
    type Lent<'a> = T;
    type Kept = T;

    #[inline(always)]
    fn borrow(value: Incoming) -> Result<T> {
        value.get()
    }

    #[inline(always)]
    fn keep(value: Incoming) -> Result<T> {
        value.get()
    }

    #[inline(always)]
    fn lend(kept: T, _: &mut Option<T>) -> T {
        kept
    }
}

macro_rules! borrows {
    ($($type:ty, $lent:ty, $kept:ty, $is_optional:literal: $borrow:expr, $lend:expr;)*) => {$(
        impl Parameter<Borrowed> for $type {
            const IS_OPTIONAL: bool = $is_optional;
            type Lent<'a> = $lent;
            type Kept = $kept;

            #[inline(always)]
            fn borrow<'v>(value: Incoming<'_, 'v>) -> Result<Self::Lent<'v>> {
                let borrow: fn(Incoming<'_, 'v>) -> Result<Self::Lent<'v>> = $borrow;
                borrow(value)
            }

            fn keep(value: Incoming) -> Result<$kept> {
                value.get()
            }

            fn lend<'a>(kept: $kept, room: &'a mut Option<$kept>) -> $lent {
                let lend: fn(&'a $kept) -> $lent = $lend;
                lend(room.insert(kept))
            }
        }
    )*};
}

borrows! {
    &str, &'a str, String, false: |value| value.text(), |kept| kept;
    &[u8], &'a [u8], Bytes, false: |value| value.bytes(), |kept| &kept.0;
    Option<&str>, Option<&'a str>, Option<String>, true:
        |value| (!value.raw.is_null()).then(|| value.text()).transpose(), Option::as_deref;
}

/// An object that has been seen to be a `T`.
pub enum Held<T> {
    Local(Rc<T>),
    Shared(Arc<dyn Any + Send + Sync>),
}

impl<T: Any> Parameter<Borrowed> for &T {
    type Lent<'a> = &'a T;
    type Kept = Held<T>;

    #[inline(always)]
    fn borrow<'v>(value: Incoming<'_, 'v>) -> Result<&'v T> {
        value.raw.as_object().and_then(|object| object.downcast_ref()).ok_or_else(|| not_of_type::<T>(value))
    }

    fn keep(value: Incoming) -> Result<Held<T>> {
        <&T as Parameter<Borrowed>>::borrow(value)?;
        value
            .get()
            .map(Held::Local)
            .or_else(|_| value.get().map(|shared: Rc<ThreadShared>| Held::Shared(shared.0.clone())))
    }

    fn lend(kept: Held<T>, room: &mut Option<Held<T>>) -> &T {
        match room.insert(kept) {
            Held::Local(object) => object,
            Held::Shared(object) => object.downcast_ref().expect("its type has been checked"),
        }
    }
}
