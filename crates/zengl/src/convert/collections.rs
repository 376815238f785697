//! Lists, maps and tuples, which cross as copies.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::{FromScript, Incoming, IntoScript, Outgoing, Packer, for_each_arity};
use crate::Result;

/// How many entries a map may make room for at once.
pub(crate) const MAP_NODE: usize = 11;

impl Incoming<'_, '_> {
    /// The name and value of each element. `least` is the room that `All` makes for its first.
    pub(crate) fn elements<K: FromScript, T: FromScript, All: FromIterator<(K, T)>>(
        self,
        least: usize,
    ) -> Result<All> {
        let array = self.raw.as_table().ok_or_else(|| self.mismatch("an array"))?;
        self.allowance.spend(array.count().next_multiple_of(least).saturating_mul(size_of::<(K, T)>()))?;
        array.entries().map(|(name, held)| Ok((self.inner(name)?.get()?, self.inner(held)?.get()?))).collect()
    }
}

impl<T: FromScript> FromScript for Vec<T> {
    fn from_script(value: Incoming) -> Result<Self> {
        value.elements::<(), T, (Vec<()>, Self)>(4).map(|(_, items)| items)
    }
}

impl<K: FromScript + Eq + Hash, T: FromScript, S: BuildHasher + Default> FromScript for HashMap<K, T, S> {
    fn from_script(value: Incoming) -> Result<Self> {
        value.elements(MAP_NODE)
    }
}

impl<K: FromScript + Ord, T: FromScript> FromScript for BTreeMap<K, T> {
    fn from_script(value: Incoming) -> Result<Self> {
        value.elements(MAP_NODE)
    }
}

macro_rules! exports {
    ($([$($generics:tt)*] $type:ty => $pack:ident;)*) => {$(
        impl<T: IntoScript, $($generics)*> IntoScript for $type {
            fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
                packer.$pack(self)
            }
        }
    )*};
}

exports! {
    [] [T] => list;
    [] Vec<T> => list;
    [const N: usize] [T; N] => list;
    [K: IntoScript, S] HashMap<K, T, S> => map;
    [K: IntoScript] BTreeMap<K, T> => map;
}

/// A tuple is a list, which a script takes apart with `[a, b] = ...`.
macro_rules! tuples {
    () => {};
    ($($type:ident $_spare:ident $name:ident),*) => {
        impl<$($type: IntoScript),*> IntoScript for ($($type,)*) {
            fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
                let ($($name,)*) = self;
                packer.list([$($name as &dyn IntoScript),*])
            }
        }

        impl<$($type: FromScript),*> FromScript for ($($type,)*) {
            fn from_script(value: Incoming) -> Result<Self> {
                let wrong = || value.mismatch(&format!("a list of {}", [$(stringify!($name)),*].len()));
                let mut elements = value.raw.as_table().ok_or_else(wrong)?.elements();
                let tuple = ($(value.inner(elements.next().ok_or_else(wrong)?.1)?.get::<$type>()?,)*);
                elements.next().map_or(Ok(tuple), |_| Err(wrong()))
            }
        }
    };
}
for_each_arity!(tuples);
