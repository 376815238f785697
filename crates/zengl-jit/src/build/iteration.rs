//! `for ... in`.

use zengl_vm::Tag;
use zengl_vm::code::{Events, OpIndex, Operand, Reg, TagSet};

use zengl_vm::native::helpers;

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Binary, Condition, Memory, V};

impl Builder<'_> {
    pub(super) fn start_iteration(&mut self, state: Reg, subject: Operand) {
        let subject = self.operand(subject);
        let array = self.speculate(subject, self.profile().operands[0], TagSet::ARRAY);
        let array = array.unwrap_or_else(|| {
            self.evaluate_unspeculated(&[subject], Memory::NONE, TagSet::ARRAY | TagSet::INT)
        });
        let before_first = self.integer(-1);
        self.set(state, array);
        self.set(state + 1, before_first);
    }

    pub(super) fn next_element(&mut self, state: Reg, when: bool, target: OpIndex) {
        let [subject, position] = [state, state + 1].map(|register| self.operand(Operand::Reg(register)));
        let profile = self.profile();
        let is_dense = self.may_speculate() && profile.runs > 0 && !profile.events.any(Events::HOLE);
        let current = self.bits_of(position);
        let (next, is_more) =
            match is_dense.then(|| self.speculate(subject, profile.operands[0], TagSet::ARRAY)).flatten() {
                Some(array) => {
                    let array = self.bits_of(array);
                    self.guard_no_holes(array);
                    let next = self.binary_with(Binary::Add, current, 1);
                    (next, self.is_within(array, next))
                }
                None => {
                    let next = self.evaluate_unspeculated(&[subject, position], Memory::NONE, TagSet::INT);
                    let next = self.bits_of(next);
                    (next, self.test_with(next, Condition::NotEqual, -1))
                }
            };
        // Compiled code never looks at the position after the last element, but a listing may.
        let ends_there =
            !self.frame().code.liveness.is_live(if when { self.frame().op + 1 } else { target }, state + 1);
        let next = if ends_there { next } else { self.select(is_more, next, current) };
        self.set(state + 1, Val::Typed(Tag::Int, next));
        self.jump_if(is_more, when, target);
    }

    pub(super) fn element_key(&mut self, subject: Val, position: Val) -> Option<Val> {
        let (array, profile) = (self.speculate_array(subject)?, self.profile());
        let (array, index) = (self.bits_of(array), self.bits_of(position));
        if profile.runs > 0 && !profile.events.any(Events::MANY_SHAPES) {
            let keys = self.shape_of(array);
            let has_none = self.test_with(keys, Condition::Equal, 0);
            self.guard(has_none);
            return Some(position);
        }
        let name = self.name_of_slot(array, index);
        Some(self.narrow(name, self.likely(name, profile.result)))
    }

    /// The key of a slot, or else its index.
    pub(super) fn name_of_slot(&mut self, array: V, index: V) -> Val {
        let key = self.compute_with(helpers::KEY_AT, [array, index], Memory::KEYS);
        let has_key = self.test_with(key, Condition::NotEqual, 0);
        let named = |this: &mut Self| Val::Typed(Tag::Str, this.checked_here(key));
        self.choose(has_key, Otherwise::Often, named, |_| Val::Typed(Tag::Int, index))
    }
}
