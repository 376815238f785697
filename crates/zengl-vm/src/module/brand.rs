//! How the raw types become the branded ones that module functions see, and back.
//!
//! A *brand* is an invariant lifetime that one [`Context`] shares with all its handles. Whoever is given a
//! context must work for any brand, so no handle can be kept beyond it or mixed with those of another.

use std::marker::PhantomData;

use super::{Context, ContextMut};
use crate::{Result, Vm};

pub(super) type Brand<'v> = PhantomData<fn(&'v ()) -> &'v ()>;

/// A type of the interface that stands for one of the VM's. Only this crate can convert.
pub(crate) trait Branded {
    type Raw;
    fn wrap(raw: Self::Raw) -> Self;
    fn raw(self) -> Self::Raw;
}

macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl Branded for $type {
            type Raw = Self;
            #[inline(always)]
            fn wrap(raw: Self) -> Self { raw }
            #[inline(always)]
            fn raw(self) -> Self { self }
        }
    )*};
}

unchanged!((), bool, i64, u64, usize, i128, f64, &[u8], &str, crate::Tag, std::ops::Range<usize>);
unchanged!(std::rc::Rc<dyn std::any::Any>);

impl<T: Branded> Branded for Option<T> {
    type Raw = Option<T::Raw>;

    #[inline(always)]
    fn wrap(raw: Self::Raw) -> Self {
        raw.map(T::wrap)
    }

    #[inline(always)]
    fn raw(self) -> Self::Raw {
        self.map(T::raw)
    }
}

impl<T: Branded> Branded for Result<T> {
    type Raw = Result<T::Raw>;

    #[inline(always)]
    fn wrap(raw: Self::Raw) -> Self {
        raw.map(T::wrap)
    }

    #[inline(always)]
    fn raw(self) -> Self::Raw {
        self.map(T::raw)
    }
}

/// Borrows whose two sides are `repr(transparent)` forms of each other.
macro_rules! borrows {
    ($($branded:ty => $raw:ty;)*) => {$(
        impl<'a, 'v> Branded for $branded {
            type Raw = $raw;

            #[inline(always)]
            fn wrap(raw: $raw) -> Self {
                // SAFETY: the two have one representation.
                unsafe { std::mem::transmute::<$raw, Self>(raw) }
            }

            #[inline(always)]
            fn raw(self) -> $raw {
                // SAFETY: as above.
                unsafe { std::mem::transmute::<Self, $raw>(self) }
            }
        }
    )*};
}

borrows! {
    &'a Context<'v> => &'a Vm;
    &'a mut Context<'v> => &'a mut Vm;
    &'a mut ContextMut<'v> => &'a mut Vm;
    &'a [super::Value<'v>] => &'a [crate::Value];
}

/// Declares the branded form of each raw type of the same name.
macro_rules! handles {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name<'v>(pub(super) crate::value::$name, super::brand::Brand<'v>);

        impl super::brand::Branded for $name<'_> {
            type Raw = crate::value::$name;

            #[inline(always)]
            fn wrap(raw: Self::Raw) -> Self {
                Self(raw, std::marker::PhantomData)
            }

            #[inline(always)]
            fn raw(self) -> Self::Raw {
                self.0
            }
        }
    )*};
}

/// Declares methods that call those of the same name on the raw value, and brand what passes.
macro_rules! forward {
    ($($(#[$doc:meta])* fn $name:ident($this:ident $(: $this_type:ty)? $(, $argument:ident: $type:ty)*) -> $result:ty;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($this $(: $this_type)? $(, $argument: $type)*) -> $result {
            super::brand::Branded::wrap($this.0.$name($(super::brand::Branded::raw($argument)),*))
        }
    )*};
}

/// The same, for methods of the VM through which no handle passes.
macro_rules! delegate {
    ($($(#[$doc:meta])* fn $name:ident($this:ident: $this_type:ty $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($this: $this_type $(, $argument: $type)*) $(-> $result)? {
            $this.0.$name($($argument),*)
        }
    )*};
}

pub(super) use {delegate, forward, handles};
