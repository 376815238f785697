//! Virtual objects, and the inline allocation that makes them real.

use zengl_vm::Tag;
use zengl_vm::code::TagSet;
use zengl_vm::native::{helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Val, Virtual, VirtualKind};
use crate::ir::{Binary, Condition, Memory, V, Width};

impl Builder<'_> {
    pub(super) fn new_virtual(&mut self, kind: VirtualKind, parts: Vec<Val>) -> Val {
        self.virtual_count += 1;
        self.state.virtuals.insert(self.virtual_count, Virtual { kind, parts, real: None });
        Val::Virtual(self.virtual_count)
    }

    pub(super) fn new_table(&mut self, tag: Tag, capacity: usize, slots: Vec<Val>) -> Val {
        self.new_virtual(VirtualKind::Array { tag, capacity, shape: 0 }, slots)
    }

    /// The value, with the object allocated if it is a virtual one.
    pub(super) fn materialize(&mut self, value: Val) -> Val {
        let (Val::Virtual(id), Some(Virtual { kind, parts, .. })) =
            (value, self.state.virtual_of(value).cloned())
        else {
            return self.state.resolve(value);
        };
        let parts: Vec<Val> = parts.into_iter().map(|part| self.materialize(part)).collect();
        let real = match kind {
            VirtualKind::Array { tag, capacity, shape } => self.allocate_array(tag, &parts, capacity, shape),
            VirtualKind::Reference => self.allocate_reference(parts[0], parts[1]),
            VirtualKind::Text => self.join_texts(&parts),
        };
        self.state.virtuals.get_mut(&id).expect("it is virtual").real = Some(real);
        real
    }

    fn allocate(&mut self, cell: offsets::Cell) -> V {
        let run = self.word(cell.run);
        let [next, end] = [offsets::RUN_NEXT, offsets::RUN_END]
            .map(|field| self.load(Memory::VOLATILE, Width::I64, run, field));
        let has_room = self.test(next, Condition::Below, end);
        let address = self.choose(
            has_room,
            Otherwise::AlmostNever,
            |this| {
                let after = this.binary_with(Binary::Add, next, cell.size as i64);
                this.store(Memory::VOLATILE, Width::I64, run, offsets::RUN_NEXT, after);
                Val::Typed(Tag::Int, next)
            },
            |this| {
                let class = this.word(cell.class);
                let address = this.call_helper(helpers::ALLOCATE, [class], Memory::NONE);
                this.unless_failed(address, TagSet::INT)
            },
        );
        self.bits_of(address)
    }

    /// Writes to a new object, which no earlier load can have read.
    fn initialize(&mut self, width: Width, object: V, offset: i32, value: V) {
        self.store(Memory::NONE, width, object, offset, value);
    }

    fn allocate_array(&mut self, kind: Tag, slots: &[Val], capacity: usize, keys: usize) -> Val {
        let (cell, capacity, first) = self.vm.array_cell(capacity.max(slots.len()));
        let array = self.allocate(cell);
        let kinds = slots.iter().fold(TagSet::EMPTY, |all, &slot| all | self.kinds(slot));
        let holes = slots.iter().filter(|&&slot| self.kinds(slot).has(Tag::Vacant)).count();
        let uniform = kinds.single().unwrap_or(offsets::MIXED);
        let storage = self.binary_with(Binary::Add, array, first.into());
        self.initialize(Width::I64, array, offsets::ARRAY_SLOTS, storage);
        // Neighbouring fields go in one store.
        const _: () = assert!(
            offsets::ARRAY_CAPACITY == offsets::ARRAY_LEN + 4
                && offsets::ARRAY_UNIFORM == offsets::ARRAY_HOLES + 4
                && offsets::ARRAY_KIND == offsets::ARRAY_HOLES + 5
        );
        let words = [
            (offsets::ARRAY_KEYS, keys),
            (offsets::ARRAY_LEN, slots.len() | capacity << 32),
            (offsets::ARRAY_HOLES, holes | (uniform as usize) << 32 | (kind as usize) << 40),
        ];
        for (offset, word) in words {
            let word = self.word(word);
            self.initialize(Width::I64, array, offset, word);
        }
        for (group, slots) in (0..).step_by(8).zip(slots.chunks(8)) {
            let known = |slot: &Val| self.kinds(*slot).single().map_or(0, |tag| tag as u64);
            let tags = (0..).zip(slots).fold(0, |tags, (at, slot)| tags | known(slot) << (56 - 8 * at));
            let tags = self.int(tags as i64);
            self.initialize(Width::I64, array, first - group - 8, tags);
            for (index, &slot) in (group..).zip(slots) {
                match slot {
                    Val::Typed(Tag::Float, x) => self.initialize(Width::F64, array, first + 8 * index, x),
                    Val::Typed(_, bits) => self.initialize(Width::I64, array, first + 8 * index, bits),
                    Val::Tagged { tag, bits, .. } => {
                        self.initialize(Width::U8, array, first - 1 - index, tag);
                        self.initialize(Width::I64, array, first + 8 * index, bits);
                    }
                    Val::Virtual(_) => unreachable!("the parts have been allocated"),
                }
            }
        }
        self.finished(kind, array)
    }

    fn allocate_reference(&mut self, array: Val, index: Val) -> Val {
        let reference = self.allocate(self.vm.reference_cell());
        let (array, index) = (self.bits_of(array), self.bits_of(index));
        self.initialize(Width::I64, reference, offsets::REFERENCE_OWNER, array);
        self.initialize(Width::U32, reference, offsets::REFERENCE_INDEX, index);
        self.finished(Tag::Reference, reference)
    }

    fn finished(&mut self, kind: Tag, object: V) -> Val {
        let here = self.here();
        Val::Typed(kind, self.checked(object, here))
    }

    pub(super) fn join_texts(&mut self, parts: &[Val]) -> Val {
        let strings: Option<Vec<V>> = parts
            .iter()
            .map(|part| if let Val::Typed(Tag::Str, text) = part { Some(*text) } else { None })
            .collect();
        let joined = match strings.as_deref() {
            Some(&[a, b]) => self.call_helper(helpers::CONCAT_TWO, [a, b], Memory::NONE),
            Some(&[a, b, c]) => self.call_helper(helpers::CONCAT_THREE, [a, b, c], Memory::NONE),
            _ => self.call_with_values(helpers::CONCAT, [], parts, Memory::NONE),
        };
        self.unless_failed(joined, TagSet::STR)
    }
}
