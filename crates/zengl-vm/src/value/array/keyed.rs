//! The keys of an array or a map: finding one, and giving a new one its slot.

use std::ptr::NonNull;

use super::Array;
use crate::value::keys::{Key, Keys};
use crate::value::reference::Place;
use crate::{Result, Tag, Value, Vm};

impl Array {
    /// The slot of `key`, which may not be set.
    #[inline(always)]
    pub(crate) fn slot_of(self, key: Key) -> Option<usize> {
        self.keys()?.find(key)
    }

    /// The index of `key`, where there may be no element.
    #[inline(always)]
    pub fn find(self, key: impl Into<Key>) -> Option<u64> {
        self.slot_of(key.into()).map(|slot| self.index_at(slot))
    }

    /// As [`Self::find`], for a key that is not a zengl string.
    pub fn find_bytes(self, key: &[u8]) -> Option<u64> {
        self.keys()?.find_bytes(key).map(|slot| self.index_at(slot))
    }

    /// What is under `key`, which may be a reference; `None` if that is not set.
    #[inline(always)]
    pub fn lookup(self, key: impl Into<Key>) -> Option<Value> {
        Some(self.row().raw(self.slot_of(key.into())?)).filter(|held| held.is_set())
    }

    #[inline(always)]
    pub(crate) fn key_in(self, slot: usize) -> Option<Key> {
        self.keys()?.at(slot)
    }

    /// The key at an index. Only a map has keys that are not strings.
    #[inline(always)]
    pub fn key_at(self, index: u64) -> Option<Value> {
        self.keys()?.at(self.slot_at(index)?).map(Value::from)
    }

    /// The key at an index, or else that index.
    #[inline(always)]
    pub fn name_of(self, index: u64) -> Value {
        self.key_at(index).unwrap_or(Value::int(index as i64))
    }

    #[inline(always)]
    pub(crate) fn name_in(self, slot: usize) -> Value {
        self.key_in(slot).map_or_else(|| Value::int(self.index_at(slot) as i64), Value::from)
    }

    /// Whether any slot has a key.
    #[inline]
    pub fn has_keys(self) -> bool {
        self.keys().is_some_and(|keys| keys.count > 0)
    }

    /// Stores `value` under `key` as `=` does.
    #[inline]
    pub fn set_key(self, vm: &mut Vm, key: impl Into<Key>, value: Value) -> Result<()> {
        self.set_key_and_get(vm, key.into(), false, value).map(drop)
    }

    /// A key that `is_literal` may start a shape even when computed keys have had their share.
    #[inline(always)]
    pub(crate) fn set_key_and_get(
        self,
        vm: &mut Vm,
        key: Key,
        is_literal: bool,
        value: Value,
    ) -> Result<Value> {
        match self.slot_of(key) {
            _ if value.tag == Tag::Reference => Place::Key(self, key).assign(vm, value),
            Some(slot) if self.row().try_replace(slot, value) => Ok(value),
            Some(_) => Place::Key(self, key).assign(vm, value),
            None => self.add_key(vm, key, is_literal, value).map(|_| value),
        }
    }

    /// Gives up `key` with its element, and gives what that held.
    #[inline]
    pub fn remove_key(self, vm: &mut Vm, key: impl Into<Key>) -> Result<Option<Value>> {
        let Some(slot) = self.slot_of(key.into()) else { return Ok(None) };
        let held = self.row().raw(slot);
        self.unset_slot(vm, slot).map(|()| Some(held).filter(|held| held.is_set()))
    }

    /// Gives a new key the lowest index after all earlier keys that is not set, and stores `value` there.
    pub(crate) fn add_key(self, vm: &mut Vm, key: Key, is_literal: bool, value: Value) -> Result<usize> {
        if self.kind() == Tag::Instance {
            return Err(self.sealed_fault());
        } else if key.tag != Tag::Str && !self.is_map() {
            return Err(crate::fault!(
                "{} cannot be the key of an array; a map, `{{}}`, takes it",
                key.tag.describe()
            ));
        }
        let next = self.keys().map_or(0, |keys| keys.key_from);
        let is_next_free = next >= self.extent();
        if self.own_keys().is_none()
            && (is_next_free || !self.held(next).is_set())
            && let Some(shape) = vm.heap.shapes.extend(self.keys(), self.kind(), key, is_literal)
        {
            let slot = self.put(vm, next, value)?;
            self.header().keys = Some(shape);
            return Ok(slot);
        }
        let index = if is_next_free {
            next
        } else {
            (next..).find(|&index| !self.held(index).is_set()).unwrap_or(next)
        };
        let slot = self.put(vm, index, value)?;
        let keys = self.make_own_keys(vm);
        keys.key_from = index + 1;
        self.note_stored(key.into());
        vm.heap.count_external(keys.add(key, slot));
        Ok(slot)
    }

    #[inline(always)]
    pub(crate) fn keys<'a>(self) -> Option<&'a Keys> {
        // SAFETY: a shape lasts as long as the VM, and a table as long as the array that owns it.
        self.header().keys.map(|keys| unsafe { keys.as_ref() })
    }

    #[inline(always)]
    pub(crate) fn own_keys<'a>(self) -> Option<&'a mut Keys> {
        self.keys().filter(|keys| !keys.is_shared)?;
        // SAFETY: only this array points to the table.
        self.header().keys.map(|mut keys| unsafe { keys.as_mut() })
    }

    #[inline(always)]
    pub(crate) fn make_own_keys<'a>(self, vm: &mut Vm) -> &'a mut Keys {
        #[inline(never)]
        fn make<'a>(array: Array, vm: &mut Vm) -> &'a mut Keys {
            let keys = Box::leak(Box::new(array.keys().map(Keys::unshared).unwrap_or_default()));
            array.header().keys = Some(NonNull::from(&mut *keys));
            vm.heap.adopt_keys(array);
            keys
        }
        self.own_keys().unwrap_or_else(|| make(self, vm))
    }
}
