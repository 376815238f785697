//! Arrays, as module functions see them.

use std::ops::Range;

use super::brand::{Branded, forward, handles};
use super::{Context, ContextMut, Value};
use crate::{Key, Result};

handles! {
    /// An array. Two are equal if they are the same array.
    #[derive(PartialEq, Eq, Hash)]
    Array;
}

impl<'v> Array<'v> {
    forward! {
        /// Whether it is a map.
        fn is_map(self) -> bool;
        /// The name of its class, if it is an instance.
        fn class_name(self) -> Option<&'v str>;
        /// Fails unless it is an array, whose elements need no keys.
        fn check_numbered(self) -> Result<()>;
        /// The number of elements.
        fn count(self) -> usize;
        /// Whether it is known that its elements have the indexes from 0 to the count less 1.
        fn is_contiguous(self) -> bool;
        /// Whether some index below the last element's has never been written.
        fn has_gaps(self) -> bool;
        /// What is at an index, which may be a reference; `None` if that is not set.
        fn element(self, index: u64) -> Option<Value<'v>>;
        /// What reading at an index gives: references are followed, and what is not set is null.
        fn get(self, index: u64) -> Result<Value<'v>>;
        /// The index of a string key, where there may be no element.
        fn find_bytes(self, key: &[u8]) -> Option<u64>;
        /// The key at an index. Only a map has keys that are not strings.
        fn key_at(self, index: u64) -> Option<Value<'v>>;
        /// The key at an index, or else that index.
        fn name_of(self, index: u64) -> Value<'v>;
        /// Whether any element has a key.
        fn has_keys(self) -> bool;
        /// A list of the elements at these positions among all, in order or reversed. References are followed.
        fn elements_in(self, cx: &mut Context<'v>, positions: Range<usize>, is_reversed: bool) -> Result<Self>;
        /// A new one of its kind with the same indexes and keys. References are followed.
        fn copy(self, cx: &mut Context<'v>) -> Result<Self>;
        /// Stores `value` at an index as `=` does, even if that has a key.
        fn set(self, cx: &mut ContextMut<'v>, index: u64, value: Value<'v>) -> Result<()>;
        /// Stores `value` after the last index that has been written.
        fn push(self, cx: &mut ContextMut<'v>, value: Value<'v>) -> Result<()>;
        /// Removes the last element, and gives what it reads.
        fn pop(self, cx: &mut ContextMut<'v>) -> Result<Option<Value<'v>>>;
        /// Moves the elements from `index` on up by one, with their keys, and stores `value` in the gap.
        fn insert(self, cx: &mut ContextMut<'v>, index: u64, value: Value<'v>) -> Result<()>;
        /// Removes what is at `index` with its key, and moves the later elements down by one.
        fn remove(self, cx: &mut ContextMut<'v>, index: u64) -> Result<()>;
        /// Makes the element unset and gives up its key. No other moves.
        fn unset(self, cx: &mut ContextMut<'v>, index: u64) -> Result<()>;
        /// Makes `a[]` follow the last element or key, and gives that index.
        fn trim(self, cx: &mut ContextMut<'v>) -> Result<u64>;
    }

    /// The first index from `index` on that is set. From now on, removing an element renumbers no other.
    #[inline(always)]
    pub fn next_set(self, index: u64) -> Option<u64> {
        self.0.header().is_iterated |= self.is_map();
        self.0.next_set(index)
    }

    /// The index of a key, where there may be no element.
    #[inline(always)]
    pub fn find(self, key: impl Into<Value<'v>>) -> Option<u64> {
        self.0.find(Key::new(key.into().0).ok()?)
    }

    /// What is under a key, which may be a reference; `None` if that is not set.
    #[inline(always)]
    pub fn lookup(self, key: impl Into<Value<'v>>) -> Option<Value<'v>> {
        self.0.lookup(Key::new(key.into().0).ok()?).map(Value::wrap)
    }

    /// Stores `value` under a key as `=` does.
    #[inline(always)]
    pub fn set_key(self, cx: &mut ContextMut<'v>, key: impl Into<Value<'v>>, value: Value<'v>) -> Result<()> {
        self.0.set_key(cx.raw(), Key::new(key.into().0)?, value.0)
    }

    /// Removes a key with its element, as `listRemove` does, and gives what that held.
    #[inline(always)]
    pub fn remove_key(self, cx: &mut ContextMut<'v>, key: impl Into<Value<'v>>) -> Result<Option<Value<'v>>> {
        Branded::wrap(self.0.take_key(cx.raw(), Key::new(key.into().0)?))
    }

    /// Each element in order, with its index. Use [`Value::read`] to follow a reference.
    #[inline(always)]
    pub fn elements(self) -> impl Iterator<Item = (u64, Value<'v>)> {
        self.0.elements().map(|(index, held)| (index, Value::wrap(held)))
    }

    /// As [`Self::elements`], with the key of each that has one in place of its index.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (Value<'v>, Value<'v>)> {
        self.0.entries().map(|(name, held)| (Value::wrap(name), Value::wrap(held)))
    }
}

/// An array or map that no script has seen yet, so that a function which only reads may fill it.
pub struct ArrayBuilder<'v>(pub(super) Array<'v>);

impl<'v> ArrayBuilder<'v> {
    /// Stores `value` after the last slot.
    #[inline(always)]
    pub fn push(&mut self, cx: &mut Context<'v>, value: impl Into<Value<'v>>) -> Result<()> {
        self.0.0.push(cx.raw(), value.into().read()?.0)
    }

    /// Stores `value` in the slot.
    #[inline(always)]
    pub fn set(&mut self, cx: &mut Context<'v>, index: u64, value: impl Into<Value<'v>>) -> Result<()> {
        self.0.0.set(cx.raw(), index, value.into().read()?.0)
    }

    /// Stores `value` under `key`.
    #[inline(always)]
    pub fn set_key(
        &mut self,
        cx: &mut Context<'v>,
        key: impl Into<Value<'v>>,
        value: impl Into<Value<'v>>,
    ) -> Result<()> {
        self.0.0.set_key(cx.raw(), Key::new(key.into().0)?, value.into().read()?.0)
    }

    /// The number of elements so far.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.0.count()
    }

    /// The array.
    #[inline(always)]
    pub fn finish(self) -> Array<'v> {
        self.0
    }
}
