//! The fast paths of element access: by number, by key and by `[]`, on arrays and on pointers.

use zengl_bytecode::Scalar;
use zengl_vm::Tag;
use zengl_vm::code::{Events, TagSet};
use zengl_vm::native::{Str, Value, helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::slots::Slot;
use super::state::{Key, Val, VirtualKind};
use crate::inline_cache::InlineCache;
use crate::ir::{Address, Binary, Callee, Condition, Inst, Memory, Type, Unary, V, Width};

/// An index of one kind.
#[derive(Clone, Copy)]
enum Index {
    Number(V),
    Key(Val),
}

impl Builder<'_> {
    /// Makes a variable or register that holds no reference hold a container, and gives that.
    pub(super) fn make_container(&mut self, key: Key, capacity: u8, profiled: TagSet) -> Val {
        let (held, containers) = (self.read(key), TagSet::ARRAY | TagSet::POINTER);
        if let Some(container) = self.speculate(held, profiled, containers) {
            return container;
        }
        let container = if self.speculate(held, profiled, TagSet::ANY - containers).is_some() {
            self.new_virtual(VirtualKind::Array { capacity: capacity.into(), shape: 0 }, Vec::new())
        } else {
            let (is_array, kinds) =
                (self.has_kind(held, Tag::Array), (self.kinds(held) & containers) | TagSet::ARRAY);
            let same = |this: &mut Self| {
                let array = this.bits_of(held);
                Val::Typed(Tag::Array, this.checked_here(array))
            };
            self.choose(is_array, Otherwise::AlmostNever, same, |this| {
                let capacity = this.int(capacity.into());
                let new = this.call_with_values(helpers::CONTAINER, [capacity], &[held], Memory::NONE);
                this.unless_failed(new, kinds)
            })
        };
        self.write(key, container);
        self.resume_point = None;
        container
    }

    /// The array that the op is likely to work on, unless its slots have held references.
    pub(super) fn speculate_array(&mut self, container: Val) -> Option<Val> {
        let is_plain = self.may_speculate() && !self.profile().events.any(Events::LINK);
        let profiled =
            Some(self.profile().operands[0]).filter(|profiled| !profiled.is_empty()).unwrap_or(TagSet::ARRAY);
        is_plain.then(|| self.speculate(container, profiled, TagSet::ARRAY))?
    }

    fn speculate_index(&mut self, index: Val) -> Option<Index> {
        let profiled = self.profile().operands[1];
        let key = self.speculate(index, profiled, TagSet::STR).map(|key| Index::Key(self.materialize(key)));
        key.or_else(|| self.speculate_integer(index, profiled).map(Index::Number))
    }

    fn speculate_pointer(&mut self, container: Val, index: Option<Val>) -> Option<(V, V)> {
        let profiled = self.profile().operands;
        let pointer =
            self.may_speculate().then(|| self.speculate(container, profiled[0], TagSet::POINTER))??;
        let distance = self.speculate(index?, profiled[1], TagSet::INT)?;
        Some((self.bits_of(pointer), self.bits_of(distance)))
    }

    pub(super) fn get_element(&mut self, container: Val, index: Option<Val>) -> Option<Val> {
        if let Some((pointer, distance)) = self.speculate_pointer(container, index) {
            return Some(self.load_scalar(pointer, distance, 0, Scalar::BYTE));
        }
        let likely = self.likely(container, self.profile().operands[0]);
        if !likely.has(Tag::Int)
            || !likely.within(TagSet::INT | TagSet::ARRAY)
            || self.profile().events.any(Events::LINK)
        {
            let (array, index) = (self.speculate_array(container)?, self.speculate_index(index?)?);
            return Some(self.get_from(array, index));
        }
        // An element of a place that is still unset is 0.
        let (index, container) =
            (self.may_speculate().then(|| self.speculate_index(index?))??, self.narrow(container, likely));
        let (is_array, bits) = (self.has_kind(container, Tag::Array), self.bits_of(container));
        let of_array = |this: &mut Self| {
            let array = Val::Typed(Tag::Array, this.checked_here(bits));
            this.get_from(array, index)
        };
        Some(self.choose(is_array, Otherwise::Often, of_array, |this| {
            if let Index::Number(index) = index {
                let is_index = this.is_natural(index);
                this.guard(is_index);
            }
            this.integer(0)
        }))
    }

    fn get_from(&mut self, array: Val, index: Index) -> Val {
        let key = match index {
            Index::Number(index) => return self.get_slot(array, index),
            Index::Key(key) => key,
        };
        if let Some((shape, key)) = self.virtual_record(array, key) {
            let Some(slot) = self.vm.slot_in_shape(shape, key) else { return self.integer(0) };
            let index = self.word(slot);
            return self.get_slot(array, index);
        }
        let array = self.bits_of(array);
        if let Some(slot) = self.field(array, key) {
            return self.read_slot(slot);
        }
        let index = self.find(array, key);
        self.get_or_zero(array, index, |_| {})
    }

    /// The shape of a virtual array, and the key if it is a constant.
    fn virtual_record(&self, array: Val, key: Val) -> Option<(usize, Str)> {
        let VirtualKind::Array { shape, .. } = self.state.virtual_of(array)?.kind else { return None };
        Some((shape, self.known(key).and_then(Value::as_str)?))
    }

    /// The slot of a constant key, if the op has met one shape only.
    fn field(&mut self, array: V, key: Val) -> Option<Slot> {
        let profile = self.profile();
        let key =
            self.known(key).and_then(Value::as_str).filter(|_| !profile.events.any(Events::MANY_SHAPES))?;
        let index = self.vm.slot_in_shape(profile.shape, key)?;
        let shape = self.shape_of(array);
        let is_same = self.test_with(shape, Condition::Equal, profile.shape as i64);
        let (guard, index) = (self.guard(is_same), self.word(index));
        Some(self.slot(array, index, guard))
    }

    /// The slot of a key, or -1.
    fn find(&mut self, array: V, key: Val) -> V {
        let (constant, key) = (self.known(key), self.bits_of(key));
        let Some(cache) = constant.map(|key| self.analyses.inline_cache(key)) else {
            return self.compute_with(helpers::FIND_KEY, [array, key], Memory::KEYS);
        };
        let (base, shape) = (self.word(cache), self.shape_of(array));
        let hash = self.binary_with(Binary::ShiftRight, shape, InlineCache::ALIGNMENT_BITS.into());
        let index = Some((self.binary_with(Binary::And, hash, InlineCache::ENTRIES as i64 - 1), 8));
        let entry = self.emit(Inst::Load(Address {
            memory: Memory::KEYS,
            width: Width::I64,
            base,
            index,
            offset: 0,
        }));
        let known = self.binary_with(Binary::ShiftRight, entry, InlineCache::SLOT_BITS.into());
        let is_known = self.test(known, Condition::Equal, shape);
        let remembered = |this: &mut Self| Val::Typed(Tag::Int, this.unary(Unary::Narrow(Width::I8), entry));
        let slot = self.choose(is_known, Otherwise::Seldom, remembered, |this| {
            let look =
                Callee::Helper("find_and_remember", InlineCache::find_and_remember as *const () as usize);
            Val::Typed(Tag::Int, this.call_pure(look, &[base, array, key], Type::Int, Memory::KEYS))
        });
        self.bits_of(slot)
    }

    pub(super) fn set_element(&mut self, container: Val, index: Option<Val>, value: Val) -> Option<Val> {
        let profiled = self.profile().operands;
        if let Some((pointer, distance)) = self.speculate_pointer(container, index) {
            return self.store_scalar(pointer, distance, 0, Scalar::BYTE, value);
        }
        let array = self.speculate_array(container)?;
        // Most values of several kinds are only moved, so they need no closer guard.
        let is_loose =
            self.kinds(value).within(TagSet::PLAIN) && self.events().any(Events::MIXED | Events::RETAG);
        let value = if is_loose { value } else { self.speculate(value, profiled[2], TagSet::PLAIN)? };
        match index {
            None => self.append(array, value)?,
            Some(index) => match self.speculate_index(index)? {
                Index::Number(index) => self.set_slot(array, index, value),
                Index::Key(key) => self.set_key(array, key, value),
            },
        }
        Some(value)
    }

    /// Stores after the last slot of an array that is likely to have no holes.
    pub(super) fn append(&mut self, array: Val, value: Val) -> Option<()> {
        if let Some(object) = self.state.virtual_of(array)
            && let len = object.parts.len()
            && len < offsets::INLINE_SLOTS
            && !object.parts.iter().any(|&slot| self.kinds(slot).has(Tag::Vacant))
            && self.set_virtual_slot(array, len, value).is_some()
        {
            return Some(());
        }
        if self.profile().events.any(Events::ABSENT) {
            return None;
        }
        let (value, array) = (self.materialize(value), self.bits_of(array));
        self.guard_no_holes(array);
        let len = self.length(array);
        self.extend(array, len, value);
        Some(())
    }

    pub(super) fn guard_no_holes(&mut self, array: V) {
        let holes = self.holes(array);
        let has_none = self.test_with(holes, Condition::Equal, 0);
        self.guard(has_none);
    }

    fn set_key(&mut self, array: Val, key: Val, value: Val) {
        if self.set_virtual_key(array, key, value).is_some() {
            return;
        }
        let (value, array) = (self.materialize(value), self.bits_of(array));
        if let Some(slot) = self.field(array, key) {
            return self.overwrite(slot, value);
        }
        let index = self.find(array, key);
        let is_known = self.is_within(array, index);
        let known = |this: &mut Self| {
            let slot = this.slot_here(array, index);
            this.overwrite(slot, value);
            value
        };
        self.choose(is_known, Otherwise::AlmostNever, known, |this| {
            this.evaluate_unspeculated(
                &[Val::Typed(Tag::Array, array), key, value],
                Memory::ALL,
                TagSet::PLAIN,
            );
            value
        });
    }

    fn set_virtual_key(&mut self, array: Val, key: Val, value: Val) -> Option<()> {
        let (shape, key) = self.virtual_record(array, key)?;
        if let Some(slot) = self.vm.slot_in_shape(shape, key) {
            return self.set_virtual_slot(array, slot, value);
        }
        let (longer, slot) = self.vm.extend_shape(shape, key)?;
        (slot == self.state.virtual_of(array)?.parts.len() && slot < offsets::INLINE_SLOTS).then_some(())?;
        self.set_virtual_slot(array, slot, value)?;
        if let Val::Virtual(id) = array
            && let VirtualKind::Array { shape, .. } = &mut self.state.virtuals.get_mut(&id)?.kind
        {
            *shape = longer;
        }
        Some(())
    }

    pub(super) fn descend(&mut self, container: Val, index: Option<Val>) -> Option<Val> {
        let profile = self.profile();
        let array = self
            .speculate(container, profile.operands[0], TagSet::ARRAY)
            .filter(|_| profile.result.within(TagSet::ARRAY))?;
        let (operand, index) = (index?, self.speculate_index(index?)?);
        let is_routine = profile.runs > 0
            && !profile.events.any(Events::ABSENT | Events::APPEND | Events::HOLE | Events::LINK);
        if is_routine && self.may_speculate() {
            let found = self.get_from(array, index);
            if self.kinds(found).has(Tag::Array) {
                return Some(self.narrow(found, TagSet::ARRAY));
            }
        }
        let (array, operand) = (self.materialize(array), self.materialize(operand));
        let bits = self.bits_of(array);
        let index = match index {
            Index::Number(index) => index,
            Index::Key(key) => self.find(bits, key),
        };
        let tag = self.tag_or_vacant(bits, index);
        let is_array = self.is_kind(tag, TagSet::ARRAY);
        let existing = |this: &mut Self| {
            let (slot, here) = (this.slot_here(bits, index), this.here());
            this.load_value(slot, TagSet::ARRAY, tag, here)
        };
        Some(self.choose(is_array, Otherwise::AlmostNever, existing, |this| {
            this.evaluate(&[array, operand], Memory::ALL, TagSet::ARRAY | TagSet::POINTER)
        }))
    }

    pub(super) fn element_address(&mut self, container: Val, index: Option<Val>) -> Option<Val> {
        let array = self
            .speculate_array(container)
            .filter(|_| !self.events().any(Events::ABSENT | Events::APPEND))?;
        let Index::Number(index) = self.speculate_index(index?)? else { return None };
        let exists = self
            .state
            .virtual_of(array)
            .zip(self.small(index))
            .is_some_and(|(object, at)| at < object.parts.len());
        if !exists {
            let array = self.bits_of(array);
            let is_within = self.is_within(array, index);
            self.guard(is_within);
        }
        Some(self.new_virtual(VirtualKind::Reference, vec![array, Val::Typed(Tag::Int, index)]))
    }
}
