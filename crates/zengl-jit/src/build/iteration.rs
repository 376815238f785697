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
        let array = self.guess(subject, self.seen().operands[0], TagSet::ARRAY);
        let array = array.unwrap_or_else(|| {
            self.evaluate_unguessed(&[subject], Memory::NONE, TagSet::ARRAY | TagSet::INT)
        });
        let before_first = self.integer(-1);
        self.set(state, array);
        self.set(state + 1, before_first);
    }

    pub(super) fn next_element(&mut self, state: Reg, when: bool, target: OpIndex) {
        let [subject, position] = [state, state + 1].map(|register| self.operand(Operand::Reg(register)));
        let seen = self.seen();
        let is_dense = self.may_guess() && seen.runs > 0 && !seen.events.any(Events::HOLE);
        let current = self.bits_of(position);
        let (next, is_more) =
            match is_dense.then(|| self.guess(subject, seen.operands[0], TagSet::ARRAY)).flatten() {
                Some(array) => {
                    let array = self.bits_of(array);
                    self.guard_no_holes(array);
                    let next = self.binary_with(Binary::Add, current, 1);
                    (next, self.is_within(array, next))
                }
                None => {
                    let next = self.evaluate_unguessed(&[subject, position], Memory::NONE, TagSet::INT);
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
        let (array, seen) = (self.guess_array(subject)?, self.seen());
        let (array, index) = (self.bits_of(array), self.bits_of(position));
        if seen.runs > 0 && !seen.events.any(Events::MANY_LAYOUTS) {
            let keys = self.layout_of(array);
            let has_none = self.test_with(keys, Condition::Equal, 0);
            self.guard(has_none);
            return Some(position);
        }
        let name = self.name_of_slot(array, index);
        Some(self.narrow(name, self.likely(name, seen.result)))
    }

    /// The key of a slot, or else its index.
    pub(super) fn name_of_slot(&mut self, array: V, index: V) -> Val {
        let key = self.compute_with(helpers::KEY_AT, [array, index], Memory::KEYS);
        let has_key = self.test_with(key, Condition::NotEqual, 0);
        let named = |this: &mut Self| Val::Typed(Tag::Str, this.checked_here(key));
        self.choose(has_key, Otherwise::Often, named, |_| Val::Typed(Tag::Int, index))
    }
}
