//! The fast paths of element access: what an index means for each kind of container, and access by number.

use zengl_bytecode::Scalar;
use zengl_vm::Tag;
use zengl_vm::code::{Events, NewContainer, Selector, TagSet};
use zengl_vm::native::{helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Key, Val, VirtualKind};
use crate::ir::{Condition, Memory, V};

/// An index of one kind.
#[derive(Clone, Copy)]
enum Index {
    Number(V),
    /// It may be an error for the key to be missing.
    Key {
        key: Val,
        must_exist: bool,
    },
}

impl Builder<'_> {
    /// Makes a variable or register that holds no reference hold a container, and gives that.
    pub(super) fn make_container(&mut self, key: Key, new: NewContainer) -> Val {
        let (held, profiled) = (self.read(key), self.profile().operands[0]);
        if let Some(container) = self.speculate(held, profiled, TagSet::CONTAINERS) {
            return container;
        }
        let nothing = TagSet::VACANT
            | if new.kind == Tag::Array && self.may_speculate() { TagSet::INTEGRAL } else { TagSet::NULL };
        let container = if let Some(held) = self.speculate(held, profiled, nothing) {
            let bits = self.bits_of(held);
            let is_nothing = self.test_with(bits, Condition::Equal, 0);
            self.guard(is_nothing);
            self.new_table(new.kind, new.capacity.into(), Vec::new())
        } else {
            let held = self.materialize(held);
            let (kinds, is_usual) =
                (self.kinds(held) & TagSet::CONTAINERS | TagSet::of(new.kind), self.has_kind(held, new.kind));
            self.choose(
                is_usual,
                Otherwise::AlmostNever,
                |this| this.assume(held, TagSet::of(new.kind)),
                |this| {
                    let words = [new.kind as u8, new.capacity].map(|word| this.int(word.into()));
                    let new = this.call_with_values(helpers::CONTAINER, words, &[held], Memory::NONE);
                    this.unless_failed(new, kinds)
                },
            )
        };
        self.write(key, container);
        self.resume_point = None;
        container
    }

    /// The kinds that the op's first operand is likely to have, unless the slots of those have held references.
    fn likely_container(&self, container: Val) -> Option<TagSet> {
        let profiled =
            Some(self.profile().operands[0]).filter(|kinds| !kinds.is_empty()).unwrap_or(TagSet::ARRAY);
        (self.may_speculate() && !self.profile().events.any(Events::LINK))
            .then(|| self.likely(container, profiled))
    }

    /// The first operand, guarded to be a table of one of `kinds`.
    pub(super) fn speculate_table(&mut self, container: Val, kinds: TagSet) -> Option<Val> {
        let likely = self.likely_container(container).filter(|likely| likely.within(kinds))?;
        Some(self.narrow(container, likely))
    }

    fn speculate_index(&mut self, kinds: TagSet, by: Selector, index: Val) -> Option<Index> {
        let profiled = self.profile().operands[1];
        let (key, must_exist) = match by {
            Selector::Next => return None,
            Selector::Name => (index, kinds != TagSet::MAP),
            Selector::Field(Some(name)) if !kinds.has(Tag::Array) => {
                (self.constant(name.into()), kinds != TagSet::MAP)
            }
            Selector::Index if let Some(key) = self.speculate(index, profiled, TagSet::STR) => (key, false),
            Selector::Index if kinds == TagSet::MAP => {
                (self.speculate(index, profiled, TagSet::PLAIN)?, false)
            }
            Selector::Index | Selector::Field(_) => {
                return (kinds == TagSet::ARRAY)
                    .then(|| self.speculate_integer(index, profiled).map(Index::Number))?;
            }
        };
        Some(Index::Key { key: self.materialize(key), must_exist })
    }

    /// The table and the index of the op.
    fn speculate_element(&mut self, container: Val, by: Selector, index: Val) -> Option<(Val, Index)> {
        let table = self.speculate_table(container, TagSet::TABLES)?;
        let index = self.speculate_index(self.kinds(table), by, index)?;
        Some((table, index))
    }

    fn speculate_offset(&mut self, container: Val, kind: TagSet, by: Selector, index: Val) -> Option<(V, V)> {
        let profiled = self.profile().operands;
        let container = (self.may_speculate() && by == Selector::Index)
            .then(|| self.speculate(container, profiled[0], kind))??;
        let offset = self.speculate(index, profiled[1], TagSet::INTEGRAL)?;
        Some((self.bits_of(container), self.bits_of(offset)))
    }

    pub(super) fn get_element(&mut self, container: Val, by: Selector, index: Val) -> Option<Val> {
        if let Some((pointer, distance)) = self.speculate_offset(container, TagSet::POINTER, by, index) {
            return Some(self.load_scalar(pointer, distance, 0, Scalar::BYTE));
        }
        if let Some((string, offset)) = self.speculate_offset(container, TagSet::STR, by, index) {
            return self.character_at(string, offset);
        }
        let likely = self.likely_container(container)?;
        let (tables, others) = (likely & TagSet::TABLES, likely - TagSet::TABLES);
        if others.is_empty() {
            let (table, index) = self.speculate_element(container, by, index)?;
            return self.get_from(table, index);
        }
        // An element of a place that is still unset is null.
        let index =
            self.speculate_index(if tables.is_empty() { TagSet::ARRAY } else { tables }, by, index)?;
        let is_quick = match index {
            Index::Number(_) => others.within(TagSet::INTEGRAL),
            Index::Key { must_exist, .. } => {
                others == TagSet::NULL && !(must_exist && self.events().any(Events::ABSENT))
            }
        };
        let container = is_quick.then(|| self.narrow(container, likely))?;
        let is_table = self.is_among(container, tables);
        let of_table = |this: &mut Self| {
            let table = this.assume(container, tables);
            this.get_from(table, index).expect("it is not known to lack the key")
        };
        Some(self.choose(is_table, Otherwise::Often, of_table, |this| {
            if let Index::Number(index) = index {
                this.guard_natural(index);
            }
            this.null()
        }))
    }

    fn get_from(&mut self, table: Val, index: Index) -> Option<Val> {
        match index {
            Index::Key { key, must_exist } => self.get_key(table, key, must_exist),
            Index::Number(index) if self.profile().events.any(Events::SPARSE) => {
                self.count_costly_turn();
                let array = self.bits_of(table);
                let (slot, row) = (self.slot_of_index(array, index), self.row(array));
                Some(self.get_or_null(row, slot, |_| {}))
            }
            Index::Number(index) => Some(self.get_slot(table, index)),
        }
    }

    /// The slot of an index in an array that may be sparse, or -1.
    fn slot_of_index(&mut self, array: V, index: V) -> V {
        let is_direct = self.is_within(array, index);
        let slot = self.choose(
            is_direct,
            Otherwise::Often,
            |_| Val::Typed(Tag::Int, index),
            |this| {
                this.guard_natural(index);
                Val::Typed(
                    Tag::Int,
                    this.compute_with(helpers::FIND_INDEX, [array, index], Memory::KEYS | Memory::SIZE),
                )
            },
        );
        self.bits_of(slot)
    }

    pub(super) fn set_element(
        &mut self,
        container: Val,
        by: Selector,
        index: Val,
        value: Val,
    ) -> Option<Val> {
        if let Some((pointer, distance)) = self.speculate_offset(container, TagSet::POINTER, by, index) {
            return self.store_scalar(pointer, distance, 0, Scalar::BYTE, value);
        }
        // Most values of several kinds are only moved, so they need no closer guard.
        let is_loose =
            self.kinds(value).within(TagSet::PLAIN) && self.events().any(Events::MIXED | Events::RETAG);
        let value =
            if is_loose { value } else { self.speculate(value, self.profile().operands[2], TagSet::PLAIN)? };
        if by == Selector::Next {
            let array = self.speculate_table(container, TagSet::ARRAY)?;
            return self.append(array, value).map(|()| value);
        }
        match self.speculate_element(container, by, index)? {
            (table, Index::Key { key, must_exist }) => self.set_key(table, key, value, must_exist),
            (array, Index::Number(index)) => self.set_number(array, by, index, value)?,
        }
        Some(value)
    }

    /// Only a declared field may be stored in a slot that has a key.
    fn set_number(&mut self, array: Val, by: Selector, index: V, value: Val) -> Option<()> {
        let unusual = if by == Selector::Index { Events::SPARSE | Events::KEYS } else { Events::SPARSE };
        if self.profile().events.any(unusual) {
            let (value, array) = (self.materialize(value), self.materialize(array));
            let bits = self.bits_of(array);
            let (is_within, keys) = (self.is_within(bits, index), self.shape_of(bits));
            let has_no_keys = self.test_with(keys, Condition::Equal, 0);
            let is_plain = self.both(is_within, has_no_keys);
            let directly = |this: &mut Self| {
                let slot = this.slot_here(bits, index);
                this.overwrite(slot, value);
                value
            };
            self.choose(is_plain, Otherwise::Seldom, directly, |this| {
                this.set_by_search(array, index, value)
            });
            return Some(());
        }
        if by == Selector::Index {
            self.guard_unkeyed(array)?;
        }
        self.set_slot(array, index, value);
        Some(())
    }

    /// Replaces an element of the same kind that has no key, and leaves the rest to the VM.
    fn set_by_search(&mut self, table: Val, index: V, value: Val) -> Val {
        let array = self.bits_of(table);
        let (slot, row) = (self.slot_of_index(array, index), self.row(array));
        let (old, new, (key, _)) =
            (self.tag_or_vacant(row, slot), self.tag_of(value), self.key_in(array, slot));
        let (is_same, has_no_key) =
            (self.test(old, Condition::Equal, new), self.is_kind(key, TagSet::VACANT));
        let is_quick = self.both(is_same, has_no_key);
        let replace = |this: &mut Self| {
            let slot = this.slot_here(row, slot);
            this.store_bits(slot, value, TagSet::EMPTY);
            value
        };
        self.choose(is_quick, Otherwise::Seldom, replace, |this| {
            this.evaluate_unspeculated(&[table, Val::Typed(Tag::Int, index), value], TagSet::PLAIN);
            value
        })
    }

    /// Guards that an array has no keys, unless that is known.
    fn guard_unkeyed(&mut self, array: Val) -> Option<()> {
        match self.state.virtual_of(array).map(|object| object.kind) {
            Some(VirtualKind::Array { shape: 0, .. }) => {}
            Some(_) => return None,
            None => {
                let array = self.bits_of(array);
                self.guard_no_keys(array);
            }
        }
        Some(())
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
        if self.profile().events.any(Events::ABSENT | Events::SPARSE) {
            return None;
        }
        let (value, array) = (self.materialize(value), self.bits_of(array));
        self.guard_no_holes(array);
        let len = self.length(array);
        self.extend(array, len, value);
        Some(())
    }

    pub(super) fn descend(&mut self, container: Val, by: Selector, operand: Val) -> Option<Val> {
        let (profile, (table, index)) = (self.profile(), self.speculate_element(container, by, operand)?);
        let kind = profile.result.single().unwrap_or(Tag::Array);
        let kinds = Some(TagSet::of(kind))
            .filter(|kinds| kinds.within(TagSet::TABLES) && profile.result.within(*kinds))?;
        if profile.runs > 0 && !profile.events.any(Events::ABSENT | Events::APPEND | Events::HOLE) {
            let found = self.get_from(table, index)?;
            if self.kinds(found).has(kind) {
                return Some(self.narrow(found, kinds));
            }
        }
        let (table, operand) = (self.materialize(table), self.materialize(operand));
        let array = self.bits_of(table);
        let (row, slot) = match index {
            Index::Number(index) if profile.events.any(Events::SPARSE) => {
                (self.row(array), self.slot_of_index(array, index))
            }
            Index::Number(index) => (array, index),
            Index::Key { key, .. } => (self.row(array), self.find(array, key)),
        };
        let tag = self.tag_or_vacant(row, slot);
        let exists = self.is_kind(tag, kinds);
        let existing = |this: &mut Self| {
            let (slot, here) = (this.slot_here(row, slot), this.here());
            this.load_value(slot, kinds, tag, here)
        };
        Some(self.choose(exists, Otherwise::AlmostNever, existing, |this| {
            this.evaluate(&[table, operand], TagSet::CONTAINERS)
        }))
    }

    pub(super) fn element_address(&mut self, container: Val, by: Selector, index: Val) -> Option<Val> {
        (!self.profile().events.any(Events::KEYS)).then_some(())?;
        let (array, Index::Number(index)) = self.speculate_element(container, by, index)? else {
            return None;
        };
        self.guard_unkeyed(array)?;
        let is_small = self.test_with(index, Condition::Below, offsets::NO_SLOT.into());
        self.guard(is_small);
        Some(self.new_virtual(VirtualKind::Reference, vec![array, Val::Typed(Tag::Int, index)]))
    }
}
