//! Arrays, as module functions see them.

use std::ops::Range;

use super::brand::{Branded, forward, handles};
use super::{Context, ContextMut, Str, Value};
use crate::Result;

handles! {
    /// An array. Two are equal if they are the same array.
    #[derive(PartialEq, Eq, Hash)]
    Array;
}

impl<'v> Array<'v> {
    forward! {
        /// One more than the highest slot that has been written or named.
        fn len(self) -> usize;
        /// Whether it has no slots at all.
        fn is_empty(self) -> bool;
        /// The number of slots that are set.
        fn count(self) -> usize;
        /// One more than the last slot that has a value or a key.
        fn end(self) -> usize;
        /// What the slot holds, which may be a reference; `None` if it is not set.
        fn slot(self, index: usize) -> Option<Value<'v>>;
        /// What reading the slot gives.
        fn get(self, index: usize) -> Result<Value<'v>>;
        /// The first slot from `index` on that is set.
        fn next_set(self, index: usize) -> Option<usize>;
        /// The slot that `key` names, which may be unset.
        fn find(self, key: Str<'v>) -> Option<usize>;
        /// The same, for a key that is not a zengl string.
        fn find_bytes(self, key: &[u8]) -> Option<usize>;
        /// The key of a slot.
        fn key_at(self, index: usize) -> Option<Str<'v>>;
        /// The key of a slot, or else its index.
        fn name_of(self, index: usize) -> Value<'v>;
        /// Whether any slot may have a key.
        fn has_keys(self) -> bool;
        /// A list of the elements in these slots, in order or reversed. References are followed.
        fn elements_in(self, cx: &mut Context<'v>, slots: Range<usize>, is_reversed: bool) -> Result<Self>;
        /// A new array with the same slots and keys. References are followed.
        fn copy(self, cx: &mut Context<'v>) -> Result<Self>;

        /// Stores `value` in the slot as `=` does.
        fn set(self, cx: &mut ContextMut<'v>, index: usize, value: Value<'v>) -> Result<()>;
        /// Stores `value` under `key` as `=` does.
        fn set_key(self, cx: &mut ContextMut<'v>, key: Str<'v>, value: Value<'v>) -> Result<()>;
        /// Stores `value` after the last slot.
        fn push(self, cx: &mut ContextMut<'v>, value: Value<'v>) -> Result<()>;
        /// Moves the slots from `index` on up by one, with their keys, and stores `value` in the gap.
        fn insert(self, cx: &mut ContextMut<'v>, index: usize, value: Value<'v>) -> Result<()>;
        /// Removes the slot with its key, and moves the later ones down by one.
        fn remove(self, cx: &mut ContextMut<'v>, index: usize) -> ();
        /// Drops the slots from [`Self::end`] on.
        fn trim(self, cx: &mut ContextMut<'v>) -> ();
    }

    /// Each slot that is set, with what it holds. Use [`Value::read`] to follow a reference.
    #[inline(always)]
    pub fn slots(self) -> impl DoubleEndedIterator<Item = (usize, Value<'v>)> {
        self.0.slots().map(|(index, held)| (index, Value::wrap(held)))
    }
}

/// An array that nothing else has seen, which even a function that only reads may therefore fill. It takes
/// plain values: a reference gives what it reads.
pub struct ArrayBuilder<'v>(pub(super) Array<'v>);

impl<'v> ArrayBuilder<'v> {
    /// Stores `value` after the last slot.
    #[inline(always)]
    pub fn push(&mut self, cx: &mut Context<'v>, value: impl Into<Value<'v>>) -> Result<()> {
        self.0.0.push(cx.raw(), value.into().read()?.0)
    }

    /// Stores `value` in the slot.
    #[inline(always)]
    pub fn set(&mut self, cx: &mut Context<'v>, index: usize, value: impl Into<Value<'v>>) -> Result<()> {
        self.0.0.set(cx.raw(), index, value.into().read()?.0)
    }

    /// Stores `value` under `key`.
    #[inline(always)]
    pub fn set_key(&mut self, cx: &mut Context<'v>, key: Str<'v>, value: impl Into<Value<'v>>) -> Result<()> {
        self.0.0.set_key(cx.raw(), key.0, value.into().read()?.0)
    }

    /// Gives `key` a slot, and leaves that unset.
    pub fn unset_key(&mut self, cx: &mut Context<'v>, key: Str<'v>) -> Result<()> {
        match self.0.find(key) {
            Some(index) => self.0.0.unset(cx.raw(), index),
            None => self.0.0.slot_for(cx.raw(), key.0).map(drop),
        }
    }

    /// Takes the keys of `model`, if that needs no copying and there is a slot for each.
    #[inline]
    pub fn share_keys_of(&mut self, model: Array<'v>) -> bool {
        self.0.0.share_keys_of(model.0)
    }

    /// The array.
    #[inline(always)]
    pub fn finish(self) -> Array<'v> {
        self.0
    }
}
