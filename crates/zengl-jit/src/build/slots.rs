//! Reading and writing the slots of an array, with only the cases that the op has met.

use zengl_vm::Tag;
use zengl_vm::code::{Events, TagSet};
use zengl_vm::native::{helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Apart, Val, VirtualKind};
use crate::ir::{Address, Binary, Condition, Inst, Memory, Unary, V, Width};

/// A slot whose index has been checked.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    array: V,
    storage: V,
    index: V,
}

impl Builder<'_> {
    /// What the op has met, or what it may well meet if it has never run.
    pub(super) fn events(&self) -> Events {
        let usual =
            Events::PRESENT | Events::MIXED | Events::RETAG | Events::APPEND | Events::ABSENT | Events::HOLE;
        if self.profile().runs == 0 { usual } else { self.profile().events }
    }

    pub(super) fn length(&mut self, array: V) -> V {
        self.load(Memory::SIZE, Width::U32, array, offsets::ARRAY_LEN)
    }

    pub(super) fn capacity(&mut self, array: V) -> V {
        self.load(Memory::SIZE, Width::U32, array, offsets::ARRAY_CAPACITY)
    }

    pub(super) fn holes(&mut self, array: V) -> V {
        self.load(Memory::SIZE, Width::U32, array, offsets::ARRAY_HOLES)
    }

    fn is_dense(&mut self, array: V) -> V {
        let holes = self.holes(array);
        self.test_with(holes, Condition::Below, offsets::IS_SPARSE.into())
    }

    fn guard_dense(&mut self, array: V) {
        let is_dense = self.is_dense(array);
        self.guard(is_dense);
    }

    /// The dense array that has the slots of any array.
    pub(super) fn row(&mut self, array: V) -> V {
        let (is_dense, row) =
            (self.is_dense(array), self.load(Memory::STORAGE, Width::I64, array, offsets::ARRAY_SLOTS));
        self.select(is_dense, array, row)
    }

    /// Guards that it has no holes, and is not sparse.
    pub(super) fn guard_no_holes(&mut self, array: V) {
        let holes = self.holes(array);
        let has_none = self.test_with(holes, Condition::Equal, 0);
        self.guard(has_none);
    }

    pub(super) fn guard_no_keys(&mut self, array: V) {
        let keys = self.shape_of(array);
        let has_none = self.test_with(keys, Condition::Equal, 0);
        self.guard(has_none);
    }

    pub(super) fn shape_of(&mut self, array: V) -> V {
        self.load(Memory::KEYS, Width::I64, array, offsets::ARRAY_KEYS)
    }

    /// As [`Self::shape_of`], but that of an instance or a function never changes.
    pub(super) fn lasting_shape_of(&mut self, record: V, kinds: TagSet) -> V {
        let is_sealed = kinds.within(TagSet::INSTANCE | TagSet::FUNCTION);
        self.load(
            if is_sealed { Memory::NONE } else { Memory::KEYS },
            Width::I64,
            record,
            offsets::ARRAY_KEYS,
        )
    }

    pub(super) fn is_within(&mut self, array: V, index: V) -> V {
        let len = self.length(array);
        self.test(index, Condition::Below, len)
    }

    /// The slot, which exists once `guard` has passed.
    pub(super) fn slot(&mut self, array: V, index: V, guard: V) -> Slot {
        let storage = self.load(Memory::STORAGE, Width::I64, array, offsets::ARRAY_SLOTS);
        Slot { array, storage: self.checked(storage, guard), index }
    }

    pub(super) fn slot_here(&mut self, array: V, index: V) -> Slot {
        let here = self.here();
        self.slot(array, index, here)
    }

    pub(super) fn guarded_slot(&mut self, array: V, index: V) -> Slot {
        let is_within = self.is_within(array, index);
        let guard = self.guard(is_within);
        self.slot(array, index, guard)
    }

    fn address(&self, slot: Slot, memory: Memory, width: Width, scale: i8, offset: i32) -> Address {
        match self.graph.known(slot.index).and_then(|index| u16::try_from(index).ok()) {
            Some(index) => {
                Address::new(memory, width, slot.storage, i32::from(index) * i32::from(scale) + offset)
            }
            None => Address { memory, width, base: slot.storage, index: Some((slot.index, scale)), offset },
        }
    }

    fn tag_address(&self, slot: Slot) -> Address {
        self.address(slot, Memory::TAGS, Width::U8, offsets::TAG_STEP, offsets::TAG_STEP.into())
    }

    pub(super) fn load_tag(&mut self, slot: Slot) -> V {
        self.emit(Inst::Load(self.tag_address(slot)))
    }

    /// The tag at an index that may be beyond the end.
    pub(super) fn tag_or_vacant(&mut self, array: V, index: V) -> V {
        let is_within = self.is_within(array, index);
        let tag_there = |this: &mut Self| {
            let slot = this.slot_here(array, index);
            Val::Typed(Tag::Int, this.load_tag(slot))
        };
        let tag = self
            .choose(is_within, Otherwise::AlmostNever, tag_there, |this| this.integer(Tag::Vacant as i64));
        self.bits_of(tag)
    }

    /// The value in a slot, guarded to be among `kinds`.
    pub(super) fn read_slot_of(&mut self, slot: Slot, kinds: TagSet) -> Val {
        if kinds.has(Tag::Float) && kinds.meets(TagSet::INTEGRAL) && kinds.within(TagSet::NUMBER) {
            self.count_costly_turn();
        }
        let tag = self.load_tag(slot);
        if kinds == TagSet::INT | TagSet::FLOAT && self.profile().nearly_always_gives_integer() == Some(false)
        {
            return self.read_likely_float(slot, tag);
        }
        let is_expected = self.is_kind(tag, kinds);
        let guard = self.guard(is_expected);
        self.load_value(slot, kinds, tag, guard)
    }

    /// A float, or now and then an integer. A branch that is predicted is quicker than working out both floats.
    fn read_likely_float(&mut self, slot: Slot, tag: V) -> Val {
        let kinds = TagSet::INT | TagSet::FLOAT;
        let [bits, held] = [Width::I64, Width::F64]
            .map(|width| self.emit(Inst::Load(self.address(slot, Memory::contents(kinds), width, 8, 0))));
        let converted = |this: &mut Self| {
            // This holds in both arms, so it may be hoisted.
            let is_number = this.is_kind(tag, kinds);
            this.guard(is_number);
            Val::Typed(Tag::Float, this.unary(Unary::IntToFloat, bits))
        };
        let is_float = self.is_kind(tag, TagSet::FLOAT);
        let float = self.choose(is_float, Otherwise::Seldom, |_| Val::Typed(Tag::Float, held), converted);
        Val::Tagged { kinds, tag, bits, apart: Some(Apart { integer: bits, float: self.float_of(float) }) }
    }

    /// The value in a slot whose tag is among `kinds` once `guard` has passed.
    pub(super) fn load_value(&mut self, slot: Slot, kinds: TagSet, tag: V, guard: V) -> Val {
        let width = if kinds == TagSet::FLOAT { Width::F64 } else { Width::I64 };
        let held = self.emit(Inst::Load(self.address(slot, Memory::contents(kinds), width, 8, 0)));
        if kinds == TagSet::FLOAT {
            Val::Typed(Tag::Float, held)
        } else {
            self.assemble(kinds, tag, held, guard)
        }
    }

    /// Writes a value's bits over those of a value among `replaced`. Every store in an array that exists goes through here.
    pub(super) fn store_bits(&mut self, slot: Slot, value: Val, replaced: TagSet) {
        // A constant is a root.
        if self.kinds(value).meets(TagSet::HANDLES) && self.known(value).is_none() {
            let operands =
                [self.word(self.vm.marking_address()), slot.array, self.tag_of(value), self.bits_of(value)];
            self.emit(Inst::Barrier(operands));
        }
        let (width, held) = match value {
            Val::Typed(Tag::Float, x) => (Width::F64, x),
            _ => (Width::I64, self.bits_of(value)),
        };
        self.emit(Inst::Store(
            self.address(slot, Memory::contents(replaced | self.kinds(value)), width, 8, 0),
            held,
        ));
    }

    /// Guards that every slot of an array is of one kind. Unlike a slot's own tag, that can be checked once
    /// for a whole loop.
    fn guard_uniform(&mut self, array: V, kind: Tag) -> V {
        let uniform = self.load(Memory::uniform(TagSet::of(kind)), Width::U8, array, offsets::ARRAY_UNIFORM);
        let holds = self.test_with(uniform, Condition::Equal, kind as i64);
        self.guard(holds)
    }

    pub(super) fn get_slot(&mut self, array: Val, index: V) -> Val {
        if let (Some(object), Some(index)) = (self.state.virtual_of(array), self.small(index)) {
            let held = object.parts.get(index).copied().filter(|&held| !self.kinds(held).has(Tag::Vacant));
            return held.map(|held| self.state.resolve(held)).unwrap_or_else(|| self.null());
        }
        let array = self.bits_of(array);
        if !self.events().any(Events::ABSENT | Events::APPEND) {
            let slot = self.guarded_slot(array, index);
            return self.read_slot(slot);
        }
        self.get_or_null(array, index, |this| {
            this.guard_natural(index);
            this.guard_dense(array);
        })
    }

    /// The slot's value, or null after `check_absent` if the index is beyond the end.
    pub(super) fn get_or_null(&mut self, array: V, index: V, check_absent: impl FnOnce(&mut Self)) -> Val {
        let is_within = self.is_within(array, index);
        let read = |this: &mut Self| {
            let slot = this.slot_here(array, index);
            this.read_slot(slot)
        };
        self.choose(is_within, Otherwise::Often, read, |this| {
            check_absent(this);
            this.null()
        })
    }

    /// The kinds of plain value that the op has given.
    pub(super) fn likely_result(&self) -> TagSet {
        Some(self.profile().result & TagSet::PLAIN).filter(|kinds| !kinds.is_empty()).unwrap_or(TagSet::PLAIN)
    }

    pub(super) fn read_slot(&mut self, slot: Slot) -> Val {
        let events = self.events();
        let kinds = self.likely_result();
        if let (Some(kind), false) = (kinds.single(), events.any(Events::MIXED | Events::HOLE)) {
            let (tag, guard) = (self.int(kind as i64), self.guard_uniform(slot.array, kind));
            return self.load_value(slot, kinds, tag, guard);
        }
        if !(events.any(Events::HOLE) && kinds.has(Tag::Null)) {
            return self.read_slot_of(slot, kinds);
        }
        let (tag, holes) = (self.load_tag(slot), TagSet::HOLES);
        let is_expected = self.is_kind(tag, kinds | holes);
        let guard = self.guard(is_expected);
        let (is_hole, null) = (self.is_kind(tag, holes), self.int(Tag::Null as i64));
        let tag = self.select(is_hole, null, tag);
        self.load_value(slot, kinds, tag, guard)
    }

    /// An index that a virtual array could have.
    pub(super) fn small(&self, index: V) -> Option<usize> {
        self.graph.known(index).map(|index| index as usize).filter(|&index| index < offsets::INLINE_SLOTS)
    }

    /// Stores a plain value in a virtual array, if it can stay virtual.
    pub(super) fn set_virtual_slot(&mut self, array: Val, index: usize, mut value: Val) -> Option<()> {
        let (Val::Virtual(id), Some(_)) = (array, self.state.virtual_of(array)) else { return None };
        // Holding only earlier objects rules out cycles.
        if matches!(value, Val::Virtual(other) if other >= id || self.state.virtuals[&other].kind == VirtualKind::Text)
        {
            value = self.materialize(value);
        }
        self.state.virtual_of(array)?;
        let vacant = self.vacant();
        let slots = &mut self.state.virtuals.get_mut(&id)?.parts;
        slots.resize(slots.len().max(index + 1), vacant);
        slots[index] = value;
        Some(())
    }

    /// Stores a plain value.
    pub(super) fn set_slot(&mut self, array: Val, index: V, value: Val) {
        if self.small(index).and_then(|index| self.set_virtual_slot(array, index, value)).is_some() {
            return;
        }
        let (value, array, events) = (self.materialize(value), self.bits_of(array), self.events());
        if !events.any(Events::APPEND | Events::ABSENT) {
            let slot = self.guarded_slot(array, index);
            return self.overwrite(slot, value);
        }
        if !events.any(Events::PRESENT | Events::HOLE) {
            return self.extend(array, index, value);
        }
        let is_within = self.is_within(array, index);
        let inside = |this: &mut Self| {
            let slot = this.slot_here(array, index);
            this.overwrite(slot, value);
            value
        };
        self.choose(is_within, Otherwise::AlmostNever, inside, |this| {
            this.extend(array, index, value);
            value
        });
    }

    /// Replaces a plain value, or fills a vacant slot.
    pub(super) fn overwrite(&mut self, slot: Slot, value: Val) {
        let (events, tag) = (self.events(), self.tag_of(value));
        if !events.any(Events::RETAG | Events::HOLE) {
            match self.kinds(value).single() {
                Some(kind) if !events.any(Events::MIXED) => self.guard_uniform(slot.array, kind),
                _ => {
                    let old = self.load_tag(slot);
                    let is_same = self.test(old, Condition::Equal, tag);
                    self.guard(is_same)
                }
            };
            return self.store_bits(slot, value, TagSet::EMPTY);
        }
        // Where only numbers are replaced, a loop need not look up its rows and records again.
        let may_be_handle =
            self.profile().runs == 0 || self.profile().deopts > 0 || events.any(Events::REPLACES_HANDLE);
        let replaced = if may_be_handle { TagSet::PLAIN } else { TagSet::NUMBER };
        let old = self.load_tag(slot);
        let is_same = self.test(old, Condition::Equal, tag);
        self.choose(
            is_same,
            Otherwise::Seldom,
            |_| value,
            |this| {
                let vacant = if events.any(Events::HOLE) { TagSet::of(Tag::Vacant) } else { TagSet::EMPTY };
                let is_replaceable = this.is_kind(old, replaced | vacant);
                this.guard(is_replaceable);
                if !vacant.is_empty() {
                    let (holes, was_hole) = (this.holes(slot.array), this.is_kind(old, vacant));
                    let filled = this.flag(was_hole);
                    let filled = this.bits_of(filled);
                    let fewer = this.binary(Binary::Sub, holes, filled);
                    this.store(Memory::SIZE, Width::U32, slot.array, offsets::ARRAY_HOLES, fewer);
                }
                let mixed = this.int(offsets::MIXED as i64);
                this.store(Memory::uniform(replaced), Width::U8, slot.array, offsets::ARRAY_UNIFORM, mixed);
                this.emit(Inst::Store(this.tag_address(slot), tag));
                value
            },
        );
        self.store_bits(slot, value, replaced);
    }

    /// Stores a plain value at an index that is likely not below the length.
    pub(super) fn extend(&mut self, array: V, index: V, value: Val) {
        let (len, capacity) = (self.length(array), self.capacity(array));
        let (is_next, has_room) =
            (self.test(index, Condition::Equal, len), self.test(index, Condition::Below, capacity));
        let (tag, bits) = (self.tag_of(value), self.bits_of(value));
        let slowly = |this: &mut Self| {
            let writes = if this.events().any(Events::ABSENT) {
                let is_beyond = this.test(len, Condition::LessEqual, index);
                this.guard(is_beyond);
                // The array may become sparse.
                Memory::ALL
            } else {
                this.guard(is_next);
                this.guard_dense(array);
                Memory::SIZE | Memory::UNIFORM | Memory::TAGS | Memory::STORAGE
            };
            // An array that grows leaves less garbage than it keeps, so this needs no safepoint.
            let has_allocated =
                this.state.has_allocated || this.vm.limits().watches_memory() || writes == Memory::ALL;
            let outcome = this.call_helper(helpers::PUT, [array, index, tag, bits], writes);
            this.state.has_allocated = has_allocated;
            this.unless_failed(outcome, TagSet::PLAIN);
            value
        };
        let quickly = |this: &mut Self| this.append_slot(array, index, value);
        let fits = self.binary(Binary::And, is_next, has_room);
        self.choose(fits, Otherwise::AlmostNever, quickly, slowly);
    }

    /// Adds the slot at the length, for which there is room here.
    pub(super) fn append_slot(&mut self, array: V, index: V, value: Val) -> Val {
        let tag = self.tag_of(value);

        let slot = self.slot_here(array, index);
        self.emit(Inst::Store(self.tag_address(slot), tag));
        self.store_bits(slot, value, TagSet::EMPTY);
        let longer = self.binary_with(Binary::Add, index, 1);
        self.store(Memory::SIZE, Width::U32, array, offsets::ARRAY_LEN, longer);
        let uniform = self.load(Memory::UNIFORM, Width::U8, array, offsets::ARRAY_UNIFORM);
        let stays = self.test(uniform, Condition::Equal, tag);
        self.choose(
            stays,
            if self.events().any(Events::MIXED) { Otherwise::Often } else { Otherwise::AlmostNever },
            |_| value,
            |this| {
                let (is_first, mixed) =
                    (this.test_with(index, Condition::Equal, 0), this.int(offsets::MIXED as i64));
                let uniform = this.select(is_first, tag, mixed);
                this.store(Memory::UNIFORM, Width::U8, array, offsets::ARRAY_UNIFORM, uniform);
                value
            },
        )
    }

    pub(super) fn checked_here(&mut self, value: V) -> V {
        let here = self.here();
        self.checked(value, here)
    }
}
