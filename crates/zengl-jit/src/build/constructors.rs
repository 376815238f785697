//! Literals and closures, which start as virtual objects, and what takes them apart.

use zengl_vm::Tag;
use zengl_vm::code::{Construct, Operand, Reg, TagSet, VarKind};
use zengl_vm::native::{Value, helpers, offsets};

use super::Builder;
use super::state::{Val, VirtualKind};
use crate::ir::{Memory, Width};

/// The room that `[]` gets.
const EMPTY_LIST_CAPACITY: u8 = 3;

impl Builder<'_> {
    pub(super) fn construct(&mut self, what: Construct, first: Reg, count: u32) -> Val {
        let parts = self.arguments(first, count);
        let virtual_object = match what {
            Construct::List => self.new_list(&parts, EMPTY_LIST_CAPACITY),
            Construct::Map { has_literal_keys } => {
                has_literal_keys.then(|| self.map_literal(&parts)).flatten()
            }
            Construct::Instance(class, fields) => {
                self.vm.instance_layout(class, fields).ok().and_then(|layout| {
                    let null = self.null();
                    let slots: Vec<Val> =
                        layout.sources.iter().map(|at| at.map_or(null, |at| parts[at as usize])).collect();
                    self.new_record(Tag::Instance, layout.shape, &slots, TagSet::PLAIN)
                })
            }
            Construct::Closure(function) => {
                let shape = self.vm.closure_shape(function);
                self.new_record(Tag::Function, shape, &parts, TagSet::VALUES)
            }
        };
        virtual_object.unwrap_or_else(|| {
            let zengl_vm::code::Op::Construct { what, .. } = self.op() else {
                unreachable!("it is being built")
            };
            let address = self.word(std::ptr::from_ref(what) as usize);
            let made = self.call_with_values(helpers::CONSTRUCT, [address], &parts, Memory::NONE);
            self.unless_failed(made, TagSet::of(what.kind()))
        })
    }

    /// An empty list gets the `capacity`.
    pub(super) fn new_list(&mut self, values: &[Val], capacity: u8) -> Option<Val> {
        let slots = self.slots_for(values, TagSet::PLAIN)?;
        Some(self.new_table(
            Tag::Array,
            if values.is_empty() { capacity.into() } else { values.len() },
            slots,
        ))
    }

    fn map_literal(&mut self, parts: &[Val]) -> Option<Val> {
        let (mut shape, mut values) = (0, Vec::new());
        for &[key, value] in parts.as_chunks().0 {
            let key = self
                .known(key)
                .and_then(Value::as_str)
                .filter(|&key| self.vm.slot_in_shape(shape, key).is_none())?;
            shape = self.vm.extend_shape(shape, Tag::Map, key)?.0;
            values.push(value);
        }
        self.new_record(Tag::Map, shape, &values, TagSet::PLAIN)
    }

    fn new_record(&mut self, tag: Tag, shape: usize, values: &[Val], kinds: TagSet) -> Option<Val> {
        let slots = self.slots_for(values, kinds)?;
        Some(self.new_virtual(VirtualKind::Array { tag, capacity: slots.len(), shape }, slots))
    }

    /// The values as parts of a virtual array, guarded to be among `kinds`.
    fn slots_for(&mut self, values: &[Val], kinds: TagSet) -> Option<Vec<Val>> {
        (values.len() <= offsets::INLINE_SLOTS).then_some(())?;
        let slot = |&value: &Val| {
            let possible = self.kinds(value);
            let slot = (possible.within(kinds) || (self.may_speculate() && possible.meets(kinds)))
                .then(|| self.narrow(value, kinds))?;
            let is_text = self.state.virtual_of(slot).is_some_and(|object| object.kind == VirtualKind::Text);
            Some(if is_text { self.materialize(slot) } else { slot })
        };
        values.iter().map(slot).collect()
    }

    /// Captures never change, so their loads may be moved and merged freely.
    pub(super) fn spread_captures(&mut self, closure: Reg, first: Reg) {
        let closure = self.operand(Operand::Reg(closure));
        let known = self.state.virtual_of(closure).map(|object| object.parts.clone());
        for (n, &kind) in (0..).zip(&self.frame().code.captures) {
            let capture =
                known.as_ref().map(|parts| self.state.resolve(parts[n as usize])).unwrap_or_else(|| {
                    let record = self.handle_of(closure);
                    let slots = self.load(Memory::NONE, Width::I64, record, offsets::ARRAY_SLOTS);
                    let tag =
                        self.load(Memory::NONE, Width::U8, slots, (n + 1) * i32::from(offsets::TAG_STEP));
                    let (bits, always) =
                        (self.load(Memory::NONE, Width::I64, slots, n * 8), self.truth(true));
                    let kinds = match kind {
                        VarKind::Plain => TagSet::PLAIN,
                        VarKind::Link => TagSet::VALUES,
                        VarKind::Boxed => TagSet::REFERENCE,
                    };
                    self.assemble(kinds, tag, bits, always)
                });
            self.bind(self.key(first + n as u32), capture);
        }
    }

    pub(super) fn unbox(&mut self, held: Val) -> Option<Val> {
        let (cell, index) = self.referenced_slot(held)?;
        if let Some(cell) = self.state.virtual_of(cell) {
            return Some(
                cell.parts.first().map(|&held| self.state.resolve(held)).unwrap_or_else(|| self.vacant()),
            );
        }
        let cell = self.bits_of(cell);
        let slot = self.guarded_slot(cell, index);
        Some(self.read_slot_of(slot, self.likely_result()))
    }

    pub(super) fn unpack(&mut self, from: Val, index: u32) -> Option<Val> {
        let array = self.speculate_table(from, TagSet::ARRAY | TagSet::INSTANCE)?;
        if let Some(object) = self.state.virtual_of(array) {
            let held =
                object.parts.get(index as usize).filter(|&&held| !self.kinds(held).has(Tag::Vacant))?;
            return Some(self.state.resolve(*held));
        }
        let (array, index) = (self.bits_of(array), self.int(index.into()));
        let slot = self.guarded_slot(array, index);
        Some(self.read_slot_of(slot, self.likely_result()))
    }
}
