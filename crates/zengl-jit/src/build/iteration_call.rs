//! `bltIterArray(array, &position[, &key], &value)`, with which older scripts walk arrays.

use zengl_vm::Tag;
use zengl_vm::code::{Events, TagSet};
use zengl_vm::native::helpers;

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Binary, Condition, Memory, V};

/// An array and an index, which may be beyond its end.
type Place = (V, V);

impl Builder<'_> {
    /// All guards come before the first store, since the interpreter would do the whole call again.
    pub(super) fn iterate_by_call(&mut self, arguments: &[Val]) -> Option<Val> {
        let (&array, references @ ([_, _] | [_, _, _])) = arguments.split_first()? else { return None };
        let are_references = references.iter().all(|&held| self.kinds(held) == TagSet::REFERENCE);
        if !are_references
            || self.profile().runs == 0
            || self.profile().events.any(Events::HOLE | Events::SPARSE)
        {
            return None;
        }
        let table = self.speculate_table(array, TagSet::TABLES)?;
        let places: Vec<Place> =
            references.iter().map(|&held| self.plain_place(held)).collect::<Option<_>>()?;
        let (array, (cell, at)) = (self.bits_of(table), places[0]);
        let index = self.integer_in(cell, at);
        self.guard_natural(index);
        self.guard_no_holes(array);
        let is_more = self.is_within(array, index);
        let take_next = |this: &mut Self| {
            let slot = this.slot_here(array, index);
            let element = this.read_slot_of(slot, TagSet::PLAIN);
            if this.kinds(table).has(Tag::Map) {
                this.note_iterated(table);
            }
            if let [_, key, _] = places[..] {
                let name = this.name_of_slot(array, index, index);
                this.put(key, name);
            }
            this.put(places[places.len() - 1], element);
            let after = this.binary_with(Binary::Add, index, 1);
            this.put(places[0], Val::Typed(Tag::Int, after));
            this.constant(true.into())
        };
        Some(self.choose(is_more, Otherwise::AlmostNever, take_next, |this| this.constant(false.into())))
    }

    /// The place that a reference names, guarded to hold no reference itself.
    fn plain_place(&mut self, reference: Val) -> Option<Place> {
        let (array, index) = self.referenced_slot(reference)?;
        let array = self.bits_of(array);
        let tag = self.tag_or_vacant(array, index);
        let is_plain = self.test_with(tag, Condition::NotEqual, Tag::Reference as i64);
        self.guard(is_plain);
        Some((array, index))
    }

    fn integer_in(&mut self, array: V, index: V) -> V {
        let slot = self.guarded_slot(array, index);
        let integer = self.read_slot_of(slot, TagSet::INT);
        self.bits_of(integer)
    }

    fn put(&mut self, (array, index): Place, value: Val) {
        let (old, tag, bits) = (self.tag_or_vacant(array, index), self.tag_of(value), self.bits_of(value));
        let is_same = self.test(old, Condition::Equal, tag);
        let how_often =
            if self.profile().events.any(Events::MIXED) { Otherwise::Seldom } else { Otherwise::AlmostNever };
        let replace = |this: &mut Self| {
            let slot = this.slot_here(array, index);
            this.store_bits(slot, value, TagSet::EMPTY);
            this.integer(0)
        };
        self.choose(is_same, how_often, replace, |this| {
            let outcome = this.call_helper(helpers::PUT, [array, index, tag, bits], Memory::ALL);
            this.unless_failed(outcome, TagSet::PLAIN);
            this.integer(0)
        });
    }
}
