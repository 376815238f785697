//! Takes values apart, puts them together, and speculates on their kinds.

use zengl_vm::Tag;
use zengl_vm::code::TagSet;
use zengl_vm::native::Value;

use super::Builder;
use super::state::{Apart, Val};
use crate::ir::{Binary, Condition, Type, Unary, V};

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: Value) -> Val {
        let of = if value.tag() == Tag::Float { Type::Float } else { Type::Int };
        Val::Typed(value.tag(), self.graph.constant(of, value.bits()))
    }

    pub(super) fn integer(&mut self, n: i64) -> Val {
        self.constant(Value::int(n))
    }

    pub(super) fn null(&mut self) -> Val {
        self.constant(Value::NULL)
    }

    /// `true` or `false`.
    pub(super) fn flag(&mut self, truth: V) -> Val {
        Val::Typed(Tag::Bool, self.unary(Unary::BoolToInt, truth))
    }

    /// The value, if it is a constant.
    pub(super) fn known(&self, value: Val) -> Option<Value> {
        let Val::Typed(tag, held) = value else { return None };
        // SAFETY: a typed constant was made from a value that lasts as long as the program.
        self.graph.known(held).map(|bits| unsafe { Value::from_parts(tag as u8, bits) })
    }

    pub(super) fn kinds(&self, value: Val) -> TagSet {
        self.state.kinds(value)
    }

    /// The kinds to build for: those that the op has `profiled`, if speculation is allowed and they are possible.
    pub(super) fn likely(&self, value: Val, profiled: TagSet) -> TagSet {
        let possible = self.kinds(value);
        Some(possible & profiled).filter(|both| self.may_speculate() && !both.is_empty()).unwrap_or(possible)
    }

    pub(super) fn tag_of(&mut self, value: Val) -> V {
        match value {
            Val::Tagged { tag, .. } => tag,
            _ => self.int(self.kinds(value).single().expect("only a tagged value has several kinds") as i64),
        }
    }

    pub(super) fn bits_of(&mut self, value: Val) -> V {
        match self.materialize(value) {
            Val::Typed(Tag::Float, x) => self.unary(Unary::FloatToBits, x),
            Val::Typed(_, bits) | Val::Tagged { bits, .. } => bits,
            Val::Virtual(_) => unreachable!("it has just been allocated"),
        }
    }

    /// A number as a float.
    pub(super) fn float_of(&mut self, number: Val) -> V {
        match number {
            Val::Typed(Tag::Float, float) | Val::Tagged { apart: Some(Apart { float, .. }), .. } => float,
            Val::Tagged { kinds, tag, bits, .. } if kinds.has(Tag::Float) => {
                let is_float = self.is_kind(tag, TagSet::FLOAT);
                self.binary(Binary::NumberToFloat, is_float, bits)
            }
            _ => {
                let n = self.bits_of(number);
                self.unary(Unary::IntToFloat, n)
            }
        }
    }

    /// A number as the integer that it is, where it is one.
    pub(super) fn integer_of(&mut self, number: Val) -> V {
        match number {
            Val::Tagged { apart: Some(Apart { integer, .. }), .. } => integer,
            Val::Typed(Tag::Float, _) => self.int(0),
            _ => self.bits_of(number),
        }
    }

    /// The value with this tag and these bits, whose kind is known to be among `kinds` once `guard` has passed.
    pub(super) fn assemble(&mut self, kinds: TagSet, tag: V, bits: V, guard: V) -> Val {
        match kinds.single() {
            Some(Tag::Float) => Val::Typed(Tag::Float, self.unary(Unary::BitsToFloat, bits)),
            Some(Tag::Null) => self.null(),
            Some(kind) if TagSet::INTEGRAL.has(kind) => Val::Typed(kind, bits),
            Some(kind) => Val::Typed(kind, self.checked(bits, guard)),
            None if kinds.within(TagSet::SHAPED) => {
                Val::Tagged { kinds, tag, bits: self.checked(bits, guard), apart: None }
            }
            None => Val::Tagged { kinds, tag, bits, apart: None },
        }
    }

    /// Whether a tag is among `kinds`.
    pub(super) fn is_kind(&mut self, tag: V, kinds: TagSet) -> V {
        if let Some(kind) = kinds.single() {
            return self.test_with(tag, Condition::Equal, kind as i64);
        }
        if let Some((lowest, count)) = kinds.range() {
            let above = self.binary_with(Binary::Sub, tag, lowest.into());
            return self.test_with(above, Condition::Below, count.into());
        }
        let mask = self.int(kinds.mask().into());
        let shifted = self.binary(Binary::ShiftRight, mask, tag);
        let bit = self.binary_with(Binary::And, shifted, 1);
        self.test_with(bit, Condition::NotEqual, 0)
    }

    /// Whether a value is of the kind `kind`.
    pub(super) fn has_kind(&mut self, value: Val, kind: Tag) -> V {
        self.is_among(value, TagSet::of(kind))
    }

    pub(super) fn is_among(&mut self, value: Val, kinds: TagSet) -> V {
        let possible = self.kinds(value);
        if !possible.meets(kinds) || possible.within(kinds) {
            return self.truth(possible.meets(kinds));
        }
        let tag = self.tag_of(value);
        self.is_kind(tag, kinds.widened_outside(possible))
    }

    /// The value, in an arm where a test has shown it to be among `kinds`.
    pub(super) fn assume(&mut self, value: Val, kinds: TagSet) -> Val {
        let Val::Tagged { kinds: possible, tag, bits, .. } = value else { return value };
        if possible.within(kinds) {
            return value;
        }
        let here = self.here();
        self.assemble(kinds & possible, tag, bits, here)
    }

    /// The address of a handle of one of several kinds, for use where its kind has been checked.
    pub(super) fn handle_of(&mut self, value: Val) -> V {
        let bits = self.bits_of(value);
        if let Val::Tagged { .. } = value { self.checked_here(bits) } else { bits }
    }

    /// The integer or float that a number computes as.
    pub(super) fn int_or_float(&mut self, number: Val) -> Val {
        let (kinds, both) = (self.kinds(number), TagSet::INT | TagSet::FLOAT);
        match number {
            _ if kinds.within(both) || !kinds.within(TagSet::NUMBER) => number,
            Val::Tagged { bits, apart, .. } if kinds.has(Tag::Float) => {
                let (is_float, [float, int]) = (
                    self.has_kind(number, Tag::Float),
                    [Tag::Float, Tag::Int].map(|tag| self.int(tag as i64)),
                );
                Val::Tagged { kinds: both, tag: self.select(is_float, float, int), bits, apart }
            }
            _ => Val::Typed(Tag::Int, self.bits_of(number)),
        }
    }

    /// The value, guarded to be among `kinds`, of which it can be at least one.
    pub(super) fn narrow(&mut self, value: Val, kinds: TagSet) -> Val {
        let Val::Tagged { kinds: possible, tag, bits, apart } = value else { return value };
        if possible.within(kinds) {
            return value;
        }
        let holds = self.is_among(value, kinds);
        let guard = self.guard(holds);
        match (apart, (kinds & possible).single()) {
            (Some(Apart { float, .. }), Some(Tag::Float)) => Val::Typed(Tag::Float, float),
            (Some(Apart { integer, .. }), Some(Tag::Int)) => Val::Typed(Tag::Int, integer),
            _ => self.assemble(kinds & possible, tag, bits, guard),
        }
    }

    /// The value narrowed to its likely kinds, if those are within `wanted`.
    pub(super) fn speculate(&mut self, value: Val, profiled: TagSet, wanted: TagSet) -> Option<Val> {
        let likely = self.likely(value, profiled);
        likely.within(wanted).then(|| self.narrow(value, likely))
    }

    /// The integer that a value is likely to be, or that a float becomes.
    pub(super) fn speculate_integer(&mut self, value: Val, profiled: TagSet) -> Option<V> {
        let number = self.speculate(value, profiled, TagSet::NUMBER)?;
        Some(self.truncate(number))
    }

    /// A number as an integer.
    pub(super) fn truncate(&mut self, number: Val) -> V {
        let (is_float, integer) = (self.has_kind(number, Tag::Float), self.integer_of(number));
        if !self.kinds(number).has(Tag::Float) {
            return integer;
        }
        let float = self.float_of(number);
        let cut = self.unary(Unary::FloatToInt, float);
        self.select(is_float, cut, integer)
    }
}
