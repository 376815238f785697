//! `for ... in`.

use zengl_bytecode::ConstantId;
use zengl_vm::Tag;
use zengl_vm::code::{Events, OpIndex, Operand, Reg, TagSet};
use zengl_vm::module::ListLoop;
use zengl_vm::native::{helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Binary, Condition, Memory, Unary, V, Width};

impl Builder<'_> {
    pub(super) fn start_iteration(&mut self, state: Reg, subject: Operand) {
        let (subject, profiled) = (self.operand(subject), self.profile().operands[0]);
        let table =
            self.speculate(subject, profiled, TagSet::TABLES).or_else(|| self.table_or_empty(subject));
        let subject = if let Some(table) = table {
            self.note_iterated(table);
            table
        } else {
            let text = self.speculate(subject, profiled, TagSet::TEXT).map(|text| self.materialize(text));
            text.unwrap_or_else(|| self.evaluate_unspeculated(&[subject], TagSet::TABLES | TagSet::TEXT))
        };
        let first = [subject, self.integer(-1), self.integer(0)];
        (state..).zip(first).for_each(|(register, value)| self.set(register, value));
    }

    /// An iteration over null does what one over an empty array does.
    fn table_or_empty(&mut self, subject: Val) -> Option<Val> {
        let likely = self.likely(subject, self.profile().operands[0]);
        let empty =
            likely.within(TagSet::TABLES | TagSet::NULL).then(|| self.analyses.empty_array(self.vm))??;
        let subject = self.narrow(subject, likely);
        let is_table = self.is_among(subject, TagSet::TABLES);
        Some(self.choose(
            is_table,
            Otherwise::Often,
            |this| this.assume(subject, TagSet::TABLES),
            |this| this.constant(empty),
        ))
    }

    /// Either way is right where this is false, so a function that is not in use yet counts as no loop.
    pub(super) fn is_list_loop(&mut self, name: ConstantId, kind: ListLoop, first: Reg) -> V {
        let mut is_loop = self.vm.is_list_loop(name, kind);
        let mut tests = Vec::new();
        for (at, wanted) in [(0, Tag::Array), (1, Tag::Function)] {
            let argument = self.operand(Operand::Reg(first + at));
            let argument = self.narrow(argument, self.likely(argument, self.profile().operands[at as usize]));
            self.set(first + at, argument);
            is_loop &= self.kinds(argument).has(wanted);
            tests.push(self.has_kind(argument, wanted));
        }
        if is_loop { self.both(tests[0], tests[1]) } else { self.truth(false) }
    }

    pub(super) fn next_element(&mut self, state: Reg, when: bool, target: OpIndex) {
        let [subject, position, cursor] = [0, 1, 2].map(|part| self.operand(Operand::Reg(state + part)));
        let (profile, old) = (self.profile(), [position, cursor].map(|part| self.bits_of(part)));
        let is_dense =
            self.may_speculate() && profile.runs > 0 && !profile.events.any(Events::HOLE | Events::SPARSE);
        let (new, is_more) = if is_dense && let Some(table) = self.iterated_table(subject) {
            let array = self.bits_of(table);
            self.guard_no_holes(array);
            let next = self.binary_with(Binary::Add, old[0], 1);
            ([next; 2], self.is_within(array, next))
        } else if self.may_speculate()
            && profile.runs > 0
            && !profile.events.any(Events::SPARSE)
            && self.kinds(subject).within(TagSet::TABLES)
        {
            let next = self.next_set_slot(subject, old);
            let array = self.bits_of(subject);
            ([next; 2], self.is_within(array, next))
        } else if let Some(text) = self.speculate(subject, profile.operands[0], TagSet::STR) {
            let string = self.bits_of(text);
            let (is_ascii, len) = (self.ascii_at(string, old[1]).1, self.string_length(string));
            let by_one = |this: &mut Self| Val::Typed(Tag::Int, this.binary_with(Binary::Add, old[0], 1));
            let next = self.choose(is_ascii, Otherwise::Seldom, by_one, |this| this.advance(text, old));
            let next = self.bits_of(next);
            ([next; 2], self.test(next, Condition::Below, len))
        } else {
            let cursor = self.advance(subject, old);
            let [tag, bits, cursor] = [self.tag_of(subject), self.bits_of(subject), self.bits_of(cursor)];
            let position =
                self.compute_with(helpers::POSITION, [tag, bits, cursor], Memory::KEYS | Memory::SIZE);
            ([position, cursor], self.test_with(cursor, Condition::NotEqual, -1))
        };
        // Compiled code never looks at the state after the last element, but a listing may.
        let end = if when { self.frame().op + 1 } else { target };
        for (part, register) in [state + 1, state + 2].into_iter().enumerate() {
            let is_kept = self.frame().code.liveness.is_live(end, register);
            let value = if is_kept { self.select(is_more, new[part], old[part]) } else { new[part] };
            self.set(register, Val::Typed(Tag::Int, value));
        }
        self.jump_if(is_more, when, target);
    }

    /// The subject of an iteration, if it is known or likely to be a table.
    fn iterated_table(&mut self, subject: Val) -> Option<Val> {
        if self.kinds(subject).within(TagSet::TABLES) {
            return Some(subject);
        }
        self.speculate(subject, self.profile().operands[0], TagSet::TABLES)
    }

    /// In a dense table with holes. It is beyond the end if there is none.
    fn next_set_slot(&mut self, table: Val, old: [V; 2]) -> V {
        let (array, next) = (self.bits_of(table), self.binary_with(Binary::Add, old[0], 1));
        let holes = self.holes(array);
        let is_plain = self.test_with(holes, Condition::Below, offsets::HAS_SHIFT_LOG.into());
        self.guard(is_plain);
        let (tag, is_within) = (self.tag_or_vacant(array, next), self.is_within(array, next));
        let is_hole = self.is_kind(tag, TagSet::HOLES);
        let must_search = self.both(is_hole, is_within);
        let is_found = self.negate(must_search);
        let slot = self.choose(
            is_found,
            Otherwise::Seldom,
            |_| Val::Typed(Tag::Int, next),
            |this| this.advance(table, old),
        );
        self.bits_of(slot)
    }

    fn advance(&mut self, subject: Val, [position, cursor]: [V; 2]) -> Val {
        let (tag, bits, has_allocated) =
            (self.tag_of(subject), self.bits_of(subject), self.state.has_allocated);
        let cursor = self.call_helper(helpers::ADVANCE, [tag, bits, position, cursor], Memory::NONE);
        self.state.has_allocated = has_allocated;
        Val::Typed(Tag::Int, self.bits_of(cursor))
    }

    /// The byte at a cursor, and whether it is a whole character. An empty string has a zero there.
    fn ascii_at(&mut self, string: V, cursor: V) -> (V, V) {
        let here = self.here();
        let byte = self.checked_byte(string, cursor, here);
        (byte, self.test_with(byte, Condition::Below, 0x80))
    }

    pub(super) fn element_value(&mut self, state @ [subject, _, cursor]: [Val; 3]) -> Option<Val> {
        let cursor = self.bits_of(cursor);
        if let Some(text) = self.speculate(subject, self.profile().operands[0], TagSet::STR) {
            let (string, table) = (self.bits_of(text), self.vm.characters()?);
            let (byte, is_ascii) = self.ascii_at(string, cursor);
            let longer = |this: &mut Self| this.evaluate_unspeculated(&state, TagSet::STR);
            return Some(self.choose(
                is_ascii,
                Otherwise::Seldom,
                |this| this.look_up_character(table, byte),
                longer,
            ));
        }
        let table = self
            .iterated_table(subject)
            .filter(|_| self.may_speculate() && !self.profile().events.any(Events::LINK))?;
        let array = self.bits_of(table);
        let (row, slot) = match self.profile().events.any(Events::SPARSE) {
            true => (self.row(array), self.unary(Unary::Narrow(Width::U32), cursor)),
            false => (array, cursor),
        };
        let slot = self.guarded_slot(row, slot);
        Some(self.read_slot(slot))
    }

    pub(super) fn element_key(&mut self, [subject, position, cursor]: [Val; 3]) -> Option<Val> {
        let profile = self.profile();
        if self.speculate(subject, profile.operands[0], TagSet::STR).is_some() {
            return Some(position);
        }
        let table = self
            .iterated_table(subject)
            .filter(|_| self.may_speculate() && !self.profile().events.any(Events::LINK))?;
        let array = self.bits_of(table);
        if profile.runs > 0 && !profile.events.any(Events::KEYS) {
            self.guard_no_keys(array);
            return Some(position);
        }
        let [index, cursor] = [position, cursor].map(|part| self.bits_of(part));
        let slot = self.unary(Unary::Narrow(Width::U32), cursor);
        let name = self.name_of_slot(array, slot, index);
        Some(self.narrow(name, self.likely(name, profile.result)))
    }

    /// The tag and bits of a slot's key. The tag is vacant if there is none.
    pub(super) fn key_in(&mut self, array: V, slot: V) -> (V, V) {
        let key = self.compute_with(helpers::KEY_IN, [array, slot], Memory::KEYS);
        (
            self.load(Memory::KEYS, Width::U8, key, offsets::KEY_TAG),
            self.load(Memory::KEYS, Width::I64, key, offsets::KEY_BITS),
        )
    }

    pub(super) fn note_iterated(&mut self, table: Val) {
        let (array, yes) = (self.bits_of(table), self.int(1));
        self.store(Memory::NONE, Width::U8, array, offsets::ARRAY_IS_ITERATED, yes);
    }

    /// The key of a slot, or else its index.
    pub(super) fn name_of_slot(&mut self, array: V, slot: V, index: V) -> Val {
        let (tag, bits) = self.key_in(array, slot);
        let (has_none, int) = (self.is_kind(tag, TagSet::VACANT), self.int(Tag::Int as i64));
        let (tag, bits) = (self.select(has_none, int, tag), self.select(has_none, index, bits));
        Val::Tagged { kinds: TagSet::PLAIN, tag, bits, apart: None }
    }
}
