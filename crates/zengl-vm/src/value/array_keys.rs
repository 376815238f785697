//! Which slot a string key or `[]` names. Cursors keep both constant-time on average.

use std::cmp::Reverse;
use std::ptr::NonNull;

use super::keys::Keys;
use crate::{Array, Result, Str, Tag, Value, Vm};

/// An array without keys gets a table for its `[]` cursor only when the search is longer than this.
const SHORT_SEARCH: usize = 16;

impl Array {
    /// The slot that `key` names, which may be unset.
    #[inline(always)]
    pub fn find(self, key: Str) -> Option<usize> {
        self.keys()?.find(key)
    }

    /// As [`Self::find`], for a key that is not a zengl string.
    pub fn find_bytes(self, key: &[u8]) -> Option<usize> {
        self.keys()?.find_bytes(key)
    }

    /// The key of a slot.
    #[inline(always)]
    pub fn key_at(self, index: usize) -> Option<Str> {
        self.keys()?.at(index)
    }

    /// The key of a slot, or else its index.
    #[inline(always)]
    pub fn name_of(self, index: usize) -> Value {
        self.key_at(index).map_or(Value::int(index as i64), Value::from)
    }

    /// Whether any slot may have a key.
    pub fn has_keys(self) -> bool {
        self.keys().is_some_and(|keys| !keys.by_slot.is_empty())
    }

    /// The slot that `key` names. A new key takes the lowest slot that has no key and is unset.
    #[inline]
    pub fn slot_for(self, vm: &mut Vm, key: Str) -> Result<usize> {
        self.find(key).map_or_else(|| self.add_key(vm, key, false, None), Ok)
    }

    /// Stores `value` under `key` as `=` does.
    #[inline]
    pub fn set_key(self, vm: &mut Vm, key: Str, value: Value) -> Result<()> {
        match self.find(key) {
            Some(index) => self.set(vm, index, value),
            None => self.add_key(vm, key, false, Some(value)).map(drop),
        }
    }

    /// Gives the new `key` a slot, and stores `value` there. Doing both at once leaves no hole between.
    pub(crate) fn add_key(
        self,
        vm: &mut Vm,
        key: Str,
        is_literal: bool,
        value: Option<Value>,
    ) -> Result<usize> {
        let shared = self.keys().filter(|keys| keys.is_shared);
        let next = shared.map_or(0, |shape| shape.by_slot.len());
        let shape = (self.own_keys().is_none() && !self.raw(next).is_set())
            .then(|| vm.heap.shapes.extend(shared, key, is_literal))
            .flatten();
        let index = if shape.is_some() { next } else { self.lowest_free_slot(vm) };
        match value {
            Some(value) => self.set(vm, index, value)?,
            None => self.reach(vm, index)?,
        }
        if shape.is_some() {
            self.header().keys = shape;
        } else {
            let keys = self.make_own_keys(vm);
            let before = keys.bytes_used();
            keys.add(key, index);
            vm.heap.count_external(keys.bytes_used() - before);
        }
        Ok(index)
    }

    fn lowest_free_slot(self, vm: &mut Vm) -> usize {
        let keys = self.make_own_keys(vm);
        let is_free =
            |keys: &Keys, index: u32| keys.at(index as usize).is_none() && !self.raw(index as usize).is_set();
        while let Some(&Reverse(index)) = keys.freed.peek() {
            if index < keys.free_from && is_free(keys, index) {
                return index as usize;
            }
            keys.freed.pop();
        }
        while !is_free(keys, keys.free_from) {
            keys.free_from += 1;
        }
        keys.free_from as usize
    }

    /// The slot that `a[]` names.
    #[inline]
    pub fn next_slot(self, vm: &mut Vm) -> usize {
        if self.header().holes == 0 {
            return self.len();
        }
        let (unset, cursor) = self.keys().map_or((0, 0), |keys| (keys.unset, keys.append_from));
        let start = (self.count() + unset as usize).max(cursor as usize);
        let mut index = start;
        while self.raw(index).tag != Tag::Vacant || self.key_at(index).is_some() {
            index += 1;
        }
        if index - start > SHORT_SEARCH || self.own_keys().is_some() {
            self.make_own_keys(vm).append_from = index as u32;
        }
        index
    }

    /// Makes the slot itself unset, whatever it holds. It keeps its key.
    pub fn unset(self, vm: &mut Vm, index: usize) -> Result<()> {
        self.reach(vm, index)?;
        let keys = self.make_own_keys(vm);
        keys.unset += 1;
        if index < keys.free_from as usize && keys.at(index).is_none() && self.raw(index).is_set() {
            if keys.freed.len() < self.len() {
                keys.freed.push(Reverse(index as u32));
            } else {
                // Setting and unsetting one slot again and again must not fill memory.
                keys.freed.clear();
                keys.free_from = 0;
            }
        }
        self.overwrite(index, Value::UNSET);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn keys<'a>(self) -> Option<&'a Keys> {
        // SAFETY: a shape lasts as long as the VM, and a table as long as the array that owns it.
        self.header().keys.map(|keys| unsafe { keys.as_ref() })
    }

    pub(crate) fn own_keys<'a>(self) -> Option<&'a mut Keys> {
        self.keys().filter(|keys| !keys.is_shared)?;
        // SAFETY: only this array points to the table.
        self.header().keys.map(|mut keys| unsafe { keys.as_mut() })
    }

    pub(crate) fn make_own_keys<'a>(self, vm: &mut Vm) -> &'a mut Keys {
        self.own_keys().unwrap_or_else(|| {
            let keys =
                Box::leak(Box::new(Keys { is_shared: false, ..self.keys().cloned().unwrap_or_default() }));
            self.header().keys = Some(NonNull::from(&mut *keys));
            vm.heap.adopt_keys(self, keys.bytes_used());
            keys
        })
    }
}
