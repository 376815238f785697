//! Registers, globals, and variables that references can touch.
//!
//! A global is loaded when it is first used and then kept like a local. It is written back before a call
//! that may look at it, and when native code is left.

use std::collections::BTreeSet;
use std::ops::Range;

use zengl_bytecode::FunctionId;
use zengl_vm::Tag;
use zengl_vm::code::{Events, Location, NewContainer, OpIndex, Operand, Reg, TagSet, Var, VarKind};
use zengl_vm::native::{Value, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Binding, Key, Val, VirtualKind};
use crate::analyses::inputs;
use crate::ir::{Condition, DeoptCause, Memory, V, Width};

impl Builder<'_> {
    pub(super) fn operand(&mut self, operand: Operand) -> Val {
        match operand {
            Operand::Reg(register) => self.read(self.key(register)),
            Operand::Const(value) => self.constant(value),
        }
    }

    pub(super) fn read(&mut self, key: Key) -> Val {
        if let Key::Global(global) = key
            && let Some(cell) = self.vm.global_box(global)
        {
            let parts = vec![self.constant(cell.into()), self.integer(0)];
            return self.new_virtual(VirtualKind::Reference, parts);
        }
        self.note_use(key, false);
        match (self.state.bindings.get(&key), key) {
            (Some(binding), _) => self.state.resolve(binding.value),
            (None, Key::Global(global)) => {
                self.analyses.note_location(
                    FunctionId::TOP_LEVEL,
                    global,
                    self.vm.global_location(global).tag(),
                );
                let address = self.word(self.vm.global_address(global));
                self.load_location(key, address, 0, (FunctionId::TOP_LEVEL, global))
            }
            (None, Key::Register(..)) => self.refuse("too many values wait around a loop"),
        }
    }

    /// Loads a variable from the interpreter's memory, speculating that it is of a kind that it has had there.
    fn load_location(
        &mut self,
        key: Key,
        base: V,
        offset: i32,
        (function, register): (FunctionId, Reg),
    ) -> Val {
        let kinds = self.analyses.location_kinds(function, register);
        let tag = self.load(Memory::VOLATILE, Width::U8, base, offset + offsets::VALUE_TAG);
        let is_expected = self.is_kind(tag, kinds);
        let guard = self.guard_for(is_expected, DeoptCause::Location { function, register });
        let width = if kinds == TagSet::FLOAT { Width::F64 } else { Width::I64 };
        let held = self.load(Memory::VOLATILE, width, base, offset + offsets::VALUE_BITS);
        let value = if kinds == TagSet::FLOAT {
            Val::Typed(Tag::Float, held)
        } else {
            self.assemble(kinds, tag, held, guard)
        };
        self.state.bindings.insert(key, Binding { value, is_dirty: false });
        value
    }

    /// Loads the registers of the interpreter's frame that `ops` need.
    pub(super) fn load_frame(&mut self, frame: V, ops: Range<OpIndex>) {
        let (code, offset) =
            (self.frame().code, |register: Reg| (register as usize * size_of::<Value>()) as i32);
        let inputs = inputs(code, ops.clone());
        for &register in &inputs {
            self.load_location(self.key(register), frame, offset(register), (code.id, register));
        }
        // An object that a register is about to let go of must not stay alive in the frame.
        let ops = &code.ops[ops.start as usize..ops.end as usize];
        let written = ops.iter().flat_map(|op| op.writes().chain(op.variable().and_then(Location::register)));
        for register in &written.collect::<BTreeSet<Reg>>() & &inputs {
            let value = self.operand(Operand::Reg(register));
            if !(self.kinds(value) & TagSet::HANDLES).is_empty() {
                self.bind(self.key(register), value);
                self.wipe(frame, offset(register));
            }
        }
    }

    pub(super) fn bind(&mut self, key: Key, value: Val) {
        self.note_use(key, true);
        self.state.bindings.insert(key, Binding { value, is_dirty: true });
    }

    /// Gives a variable, or a register that is about to be read, its value.
    pub(super) fn write(&mut self, key: Key, mut value: Val) {
        let is_variable =
            !matches!(key, Key::Register(_, register) if register >= self.frame().code.variables);
        if is_variable {
            // A variable may be read many times, and each reader would join the parts again.
            if self.state.virtual_of(value).is_some_and(|object| object.kind == VirtualKind::Text) {
                value = self.materialize(value);
            }
            // Going back further would keep the variable's old value in a register.
            self.had_effect = true;
        }
        self.bind(key, value);
    }

    pub(super) fn set(&mut self, register: Reg, value: Val) {
        self.write(self.key(register), value);
    }

    /// Writes a global back to memory.
    pub(super) fn write_back(&mut self, global: u32) {
        let key = Key::Global(global);
        if let Some(&Binding { value, is_dirty: true }) = self.state.bindings.get(&key) {
            let value = self.materialize(value);
            let (address, tag, bits) =
                (self.word(self.vm.global_address(global)), self.tag_of(value), self.bits_of(value));
            self.store(Memory::VOLATILE, Width::U8, address, offsets::VALUE_TAG, tag);
            self.store(Memory::VOLATILE, Width::I64, address, offsets::VALUE_BITS, bits);
            self.state.bindings.insert(key, Binding { value, is_dirty: false });
        }
    }

    /// Leaves a global in memory only.
    pub(super) fn evict(&mut self, global: u32) {
        self.write_back(global);
        self.state.bindings.remove(&Key::Global(global));
    }

    pub(super) fn location_key(&self, location: Location) -> Key {
        match location {
            Location::Reg(register) => self.key(register),
            Location::Global(global) => Key::Global(global),
        }
    }

    /// The array and index that a variable's reference is likely to name.
    pub(super) fn referenced_slot(&mut self, held: Val) -> Option<(Val, V)> {
        if self.profile().events.any(Events::LINK) || !self.may_speculate() {
            return None;
        }
        if let Some(reference) =
            self.state.virtual_of(held).filter(|object| object.kind == VirtualKind::Reference)
        {
            let (array, index) = (reference.parts[0], reference.parts[1]);
            return Some((self.state.resolve(array), self.bits_of(index)));
        }
        let reference = self.speculate(held, self.profile().operands[0], TagSet::REFERENCE)?;
        let reference = self.bits_of(reference);
        let index = self.load(Memory::NONE, Width::U32, reference, offsets::REFERENCE_INDEX);
        let is_slot = self.test_with(index, Condition::NotEqual, offsets::NO_SLOT.into());
        let guard = self.guard(is_slot);
        let array = self.load(Memory::NONE, Width::I64, reference, offsets::REFERENCE_OWNER);
        Some((Val::Typed(Tag::Array, self.checked(array, guard)), index))
    }

    pub(super) fn load_variable(&mut self, variable: Var) -> Val {
        let held = self.read(self.location_key(variable.location));
        if let Some(plain) = self.speculate(held, self.profile().operands[0], TagSet::PLAIN) {
            return plain;
        }
        match self.referenced_slot(held) {
            Some((array, index)) => self.get_slot(array, index),
            None => self.evaluate(&[held], TagSet::PLAIN),
        }
    }

    pub(super) fn store_variable(&mut self, variable: Var, value: Val) -> Val {
        let key = self.location_key(variable.location);
        if variable.kind == VarKind::Plain {
            self.write(key, value);
            return value;
        }
        let (held, profile) = (self.read(key), self.profile());
        let rebinds = variable.kind == VarKind::Link
            && self.speculate(value, profile.operands[1], TagSet::REFERENCE).is_some();
        if rebinds || self.speculate(held, profile.operands[0], TagSet::PLAIN).is_some() {
            self.write(key, value);
            return value;
        }
        if let Some(value) = self.speculate(value, profile.operands[1], TagSet::PLAIN)
            && let Some((array, index)) = self.referenced_slot(held)
        {
            self.set_slot(array, index, value);
            return value;
        }
        let stored = self.evaluate_unspeculated(&[held, value], TagSet::PLAIN | TagSet::REFERENCE);
        if variable.kind == VarKind::Link {
            let (held, value) = (self.materialize(held), self.materialize(value));
            let (was_link, is_link) =
                (self.has_kind(held, Tag::Reference), self.has_kind(value, Tag::Reference));
            let held = self.choose(
                is_link,
                Otherwise::Often,
                |_| value,
                |this| this.choose(was_link, Otherwise::Often, |_| held, |_| value),
            );
            self.write(key, held);
        }
        stored
    }

    /// Makes a variable hold a container, and gives that.
    pub(super) fn container_variable(&mut self, variable: Var, new: NewContainer) -> Val {
        let key = self.location_key(variable.location);
        let (held, profile) = (self.read(key), self.profile());
        if !self.kinds(held).has(Tag::Reference) {
            return self.make_container(key, new);
        }
        if let Some(kind) = profile.result.single().filter(|&kind| TagSet::TABLES.has(kind))
            && !profile.events.any(Events::ABSENT | Events::APPEND | Events::HOLE)
            && let Some((array, index)) = self.referenced_slot(held)
            && let found = self.get_slot(array, index)
            && self.kinds(found).has(kind)
        {
            return self.narrow(found, profile.result);
        }
        let container = self.evaluate_unspeculated(&[held], TagSet::CONTAINERS);
        if self.kinds(held) != TagSet::REFERENCE {
            let is_link = self.has_kind(held, Tag::Reference);
            let held = self.choose(is_link, Otherwise::Often, |_| held, |_| container);
            self.write(key, held);
        }
        container
    }

    /// A new box is virtual, so passing `&local` to an inlined call costs nothing.
    pub(super) fn box_variable(&mut self, variable: Reg, is_parameter: bool) {
        let held = if is_parameter { self.operand(Operand::Reg(variable)) } else { self.vacant() };
        let slots = match self.kinds(held) {
            kinds if kinds.within(TagSet::PLAIN) => vec![held],
            kinds if kinds.single() == Some(Tag::Vacant) => Vec::new(),
            _ => {
                let boxed = self.evaluate_unspeculated(&[held], TagSet::REFERENCE);
                return self.set(variable, boxed);
            }
        };
        let parts = vec![self.new_table(Tag::Array, 1, slots), self.integer(0)];
        let boxed = self.new_virtual(VirtualKind::Reference, parts);
        self.set(variable, boxed);
    }
}
