//! The fast paths of access by key: through a shape, an inline cache or the table.

use zengl_vm::Tag;
use zengl_vm::code::{Events, Operand, TagSet};
use zengl_vm::native::{Str, Value, helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::slots::Slot;
use super::state::{Val, VirtualKind};
use crate::inline_cache::InlineCache;
use crate::ir::{Address, Binary, Callee, Condition, Inst, Memory, Type, Unary, V, Width};

impl Builder<'_> {
    /// A key that `must_exist` is left to the interpreter if it is missing.
    pub(super) fn get_key(&mut self, array: Val, key: Val, must_exist: bool) -> Option<Val> {
        if let Some((shape, key)) = self.virtual_record(array, key) {
            let Some(slot) = self.vm.slot_in_shape(shape, key) else {
                return (!must_exist).then(|| self.null());
            };
            let index = self.word(slot);
            return Some(self.get_slot(array, index));
        }
        let (kinds, array) = (self.kinds(array), self.bits_of(array));
        if let Some(slot) = self.field(array, kinds, key) {
            return Some(self.read_slot(slot));
        }
        let (slot, row) = (self.find(array, key), self.likely_row(array));
        if self.events().any(Events::ABSENT) {
            return (!must_exist).then(|| self.get_or_null(row, slot, |this| this.guard_missing(slot)));
        }
        let slot = self.guarded_slot(row, slot);
        Some(self.read_slot(slot))
    }

    pub(super) fn has_key(&mut self, table: Val, key: Val) -> Option<Val> {
        let (tables, keys) = (self.kinds(table), self.kinds(key));
        let is_by_bits = tables == TagSet::MAP && keys.within(TagSet::INTEGRAL | TagSet::IDENTITIES);
        (is_by_bits || (tables.within(TagSet::TABLES) && keys == TagSet::STR)).then_some(())?;
        let (array, key) = (self.bits_of(table), self.materialize(key));
        let slot = self.find(array, key);
        let is_found = self.is_natural(slot);
        // Only an array can have a key for a slot that is not set.
        let is_set = |this: &mut Self| {
            let row = this.row(array);
            let tag = this.tag_or_vacant(row, slot);
            let is_set = this.is_kind(tag, TagSet::VALUES);
            this.flag(is_set)
        };
        Some(match tables.has(Tag::Array) {
            true => self.choose(is_found, Otherwise::Often, is_set, |this| this.constant(false.into())),
            false => self.flag(is_found),
        })
    }

    /// A sparse array seems to have no slots, so one that was not expected fails a later guard.
    fn likely_row(&mut self, array: V) -> V {
        let profile = self.profile();
        if profile.runs == 0 || profile.deopts > 0 || profile.events.any(Events::SPARSE) {
            self.row(array)
        } else {
            array
        }
    }

    fn guard_missing(&mut self, slot: V) {
        let is_missing = self.test_with(slot, Condition::Less, 0);
        self.guard(is_missing);
    }

    /// The shape of a virtual array, and the key if it is a constant.
    fn virtual_record(&self, array: Val, key: Val) -> Option<(usize, Str)> {
        let VirtualKind::Array { shape, .. } = self.state.virtual_of(array)?.kind else { return None };
        Some((shape, self.known(key).and_then(Value::as_str)?))
    }

    /// The slot of a constant key, if the op has met one shape only.
    fn field(&mut self, array: V, kinds: TagSet, key: Val) -> Option<Slot> {
        let profile = self.profile();
        let key =
            self.known(key).and_then(Value::as_str).filter(|_| !profile.events.any(Events::MANY_SHAPES))?;
        let index = self.vm.slot_in_shape(profile.shape, key)?;
        let shape = self.lasting_shape_of(array, kinds);
        let is_same = self.test_with(shape, Condition::Equal, profile.shape as i64);
        let (guard, index) = (self.guard(is_same), self.word(index));
        Some(self.slot(array, index, guard))
    }

    /// The slot of a key, or -1.
    pub(super) fn find(&mut self, array: V, key: Val) -> V {
        if self.kinds(key) != TagSet::STR {
            let (tag, bits) = (self.tag_of(key), self.bits_of(key));
            let is_by_bits = self.kinds(key).within(TagSet::INTEGRAL | TagSet::IDENTITIES);
            let helper = if is_by_bits { helpers::FIND_KEY } else { helpers::FIND_VALUE };
            let search = |this: &mut Self| {
                Val::Typed(Tag::Int, this.compute_with(helper, [array, tag, bits], Memory::KEYS))
            };
            let is_indexed =
                self.kinds(key) == TagSet::INT && self.profile().events.any(Events::NUMBER_INDEX);
            let slot = if is_indexed { self.find_number(array, bits, search) } else { search(self) };
            return self.bits_of(slot);
        }
        let (constant, key) = (self.known(key), self.bits_of(key));
        let Some(cache) = constant.map(|key| self.analyses.inline_cache(key)) else {
            return self.compute_with(helpers::FIND_STRING, [array, key], Memory::KEYS);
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

    /// The slot of an integer key, without a call if the table has an entry for that number.
    fn find_number(&mut self, array: V, key: V, search: impl FnOnce(&mut Self) -> Val) -> Val {
        let (keys, none) = (self.shape_of(array), self.word(self.vm.no_keys_address()));
        let is_empty = self.test_with(keys, Condition::Equal, 0);
        let keys = self.select(is_empty, none, keys);
        let [entries, len] = [offsets::KEYS_BY_NUMBER, offsets::KEYS_BY_NUMBER_LEN]
            .map(|offset| self.load(Memory::KEYS, Width::I64, keys, offset));
        let is_covered = self.test(key, Condition::Below, len);
        let look_up = |this: &mut Self| {
            let (base, index) = (this.checked_here(entries), Some((key, 4)));
            let entry = this.emit(Inst::Load(Address {
                memory: Memory::KEYS,
                width: Width::U32,
                base,
                index,
                offset: 0,
            }));
            Val::Typed(Tag::Int, this.binary_with(Binary::Sub, entry, 1))
        };
        self.choose(is_covered, Otherwise::Seldom, look_up, search)
    }

    pub(super) fn set_key(&mut self, table: Val, key: Val, value: Val, must_exist: bool) {
        if self.set_virtual_key(table, key, value, must_exist).is_some() {
            return;
        }
        let (value, table) = (self.materialize(value), self.materialize(table));
        let array = self.bits_of(table);
        if let Some(slot) = self.field(array, self.kinds(table), key) {
            return self.overwrite(slot, value);
        }
        if self.add_field(table, key, value, must_exist).is_some() {
            return;
        }
        let (slot, row) = (self.find(array, key), self.likely_row(array));
        let is_known = self.is_within(row, slot);
        let known = |this: &mut Self| {
            let slot = this.slot_here(row, slot);
            this.overwrite(slot, value);
            value
        };
        let how_often =
            if self.events().any(Events::ABSENT) { Otherwise::Seldom } else { Otherwise::AlmostNever };
        self.choose(is_known, how_often, known, |this| {
            this.guard_missing(slot);
            // A constant key may start a shape, and only the VM knows the error for one that must exist.
            if let Some((_, Operand::Const(index))) = this.op().index() {
                let index = this.constant(index);
                this.evaluate_unspeculated(&[table, index, value], TagSet::PLAIN);
            } else {
                let [[a, b], [c, d]] = [key, value].map(|part| [this.tag_of(part), this.bits_of(part)]);
                let outcome = this.call_helper(helpers::ADD_KEY, [array, a, b, c, d], Memory::ALL);
                this.unless_failed(outcome, TagSet::NULL);
            }
            value
        });
    }

    /// Gives a record its next key, if the op has met one shape only.
    fn add_field(&mut self, table: Val, key: Val, value: Val, must_exist: bool) -> Option<()> {
        let (profile, text) = (self.profile(), self.known(key)?.as_str()?);
        let is_usual = profile.runs > 0 && profile.deopts == 0 && !profile.events.any(Events::MANY_SHAPES);
        let kind = self
            .kinds(table)
            .single()
            .filter(|&kind| is_usual && (kind == Tag::Map || !must_exist) && kind != Tag::Instance)?;
        let Some((_, Operand::Const(index))) = self.op().index() else { return None };
        let (longer, slot) = self.vm.extend_shape(profile.shape, kind, text)?;
        let (array, slot) = (self.bits_of(table), self.word(slot));
        let (shape, len, capacity) = (self.shape_of(array), self.length(array), self.capacity(array));
        let (is_same, is_next) = (
            self.test_with(shape, Condition::Equal, profile.shape as i64),
            self.test(len, Condition::Equal, slot),
        );
        let (is_expected, has_room) =
            (self.both(is_same, is_next), self.test(slot, Condition::Below, capacity));
        let fits = self.both(is_expected, has_room);
        let append = |this: &mut Self| {
            let longer = this.word(longer);
            this.store(Memory::KEYS, Width::I64, array, offsets::ARRAY_KEYS, longer);
            this.append_slot(array, slot, value)
        };
        self.choose(fits, Otherwise::Seldom, append, |this| {
            let index = this.constant(index);
            this.evaluate_unspeculated(&[table, index, value], TagSet::PLAIN);
            value
        });
        Some(())
    }

    fn set_virtual_key(&mut self, array: Val, key: Val, value: Val, must_exist: bool) -> Option<()> {
        let (shape, key) = self.virtual_record(array, key)?;
        if let Some(slot) = self.vm.slot_in_shape(shape, key) {
            return self.set_virtual_slot(array, slot, value);
        }
        let kind = self.kinds(array).single().filter(|&kind| kind != Tag::Instance)?;
        (!must_exist || shape != 0 || self.state.virtual_of(array)?.parts.is_empty()).then_some(())?;
        let (longer, slot) = self.vm.extend_shape(shape, kind, key)?;
        (slot == self.state.virtual_of(array)?.parts.len() && slot < offsets::INLINE_SLOTS).then_some(())?;
        self.set_virtual_slot(array, slot, value)?;
        if let Val::Virtual(id) = array
            && let VirtualKind::Array { shape, .. } = &mut self.state.virtuals.get_mut(&id)?.kind
        {
            *shape = longer;
        }
        Some(())
    }
}
