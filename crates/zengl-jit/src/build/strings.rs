//! Takes strings apart and compares them, inline where they are short.

use zengl_vm::Tag;
use zengl_vm::code::TagSet;
use zengl_vm::native::{Str, Value, helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Address, Binary, Condition, Inst, Memory, Unary, V, Width};

impl Builder<'_> {
    pub(super) fn string_length(&mut self, string: V) -> V {
        self.load(Memory::NONE, Width::I64, string, offsets::STRING_LEN)
    }

    pub(super) fn string_byte(&mut self, string: V, offset: V) -> V {
        let len = self.string_length(string);
        let is_within = self.test(offset, Condition::Below, len);
        let guard = self.guard(is_within);
        self.checked_byte(string, offset, guard)
    }

    fn string_bytes(&mut self, string: V) -> V {
        // Every string has a word here, so both addresses can be worked out without a branch.
        let (len, far) = (self.string_length(string), self.string_word(string, 0));
        let near = self.binary_with(Binary::Add, string, offsets::STRING_CONTENT.into());
        let is_inline = self.test_with(len, Condition::LessEqual, offsets::INLINE_STRING as i64);
        self.select(is_inline, near, far)
    }

    pub(super) fn checked_byte(&mut self, string: V, offset: V, guard: V) -> V {
        let bytes = self.string_bytes(string);
        let base = self.checked(bytes, guard);
        self.emit(Inst::Load(Address {
            memory: Memory::NONE,
            width: Width::U8,
            base,
            index: Some((offset, 1)),
            offset: 0,
        }))
    }

    /// One of the two words that follow every string's header.
    fn string_word(&mut self, string: V, word: i32) -> V {
        self.load(Memory::NONE, Width::I64, string, offsets::STRING_CONTENT + 8 * word)
    }

    pub(super) fn character(&mut self, byte: V) -> Option<Val> {
        let table = self.vm.characters()?;
        let is_byte = self.test_with(byte, Condition::Below, 256);
        let guard = self.guard(is_byte);
        let byte = self.checked(byte, guard);
        Some(self.look_up_character(table, byte))
    }

    pub(super) fn look_up_character(&mut self, table: usize, byte: V) -> Val {
        let (base, index) = (self.word(table), Some((byte, 8)));
        Val::Typed(
            Tag::Str,
            self.emit(Inst::Load(Address {
                memory: Memory::NONE,
                width: Width::I64,
                base,
                index,
                offset: 0,
            })),
        )
    }

    pub(super) fn substring(&mut self, [string, start, wanted]: [V; 3]) -> Val {
        let copy = |this: &mut Self| this.copy_part(string, start, wanted);
        match self.vm.characters().filter(|_| self.graph.known(wanted) == Some(1)) {
            Some(table) => self.byte_or_else(table, string, start, copy),
            None => copy(self),
        }
    }

    /// `string[offset]`.
    pub(super) fn character_at(&mut self, string: V, offset: V) -> Option<Val> {
        let (table, empty) = (self.vm.characters()?, self.analyses.string(self.vm, "")?);
        Some(self.byte_or_else(table, string, offset, |this| {
            this.guard_natural(offset);
            this.constant(empty)
        }))
    }

    /// The string of the byte at an offset, if that is inside the string.
    fn byte_or_else(
        &mut self,
        table: usize,
        string: V,
        offset: V,
        otherwise: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        let len = self.string_length(string);
        let is_within = self.test(offset, Condition::Below, len);
        let one = |this: &mut Self| {
            let here = this.here();
            let byte = this.checked_byte(string, offset, here);
            this.look_up_character(table, byte)
        };
        self.choose(is_within, Otherwise::AlmostNever, one, otherwise)
    }
    fn copy_part(&mut self, string: V, start: V, wanted: V) -> Val {
        let len = self.string_length(string);
        let (past_end, rest) = (self.binary_with(Binary::Add, len, 1), self.binary(Binary::Sub, len, start));
        let starts_inside = self.test(start, Condition::Below, past_end);
        let is_count = self.is_natural(wanted);
        let is_usual = self.binary(Binary::And, starts_inside, is_count);
        self.guard(is_usual);
        let is_cut_short = self.test(rest, Condition::Less, wanted);
        let count = self.select(is_cut_short, rest, wanted);
        let part = self.call_helper(helpers::SUBSTRING, [string, start, count], Memory::NONE);
        self.unless_failed(part, TagSet::STR)
    }

    pub(super) fn format(&mut self, format: Str, value: Val) -> Val {
        let format = self.constant(format.into());
        let words = [self.bits_of(format), self.tag_of(value), self.bits_of(value)];
        let text = self.call_helper(helpers::FORMAT, words, Memory::NONE);
        self.unless_failed(text, TagSet::STR)
    }

    /// For a constant `part` of a few bytes.
    pub(super) fn starts_with(&mut self, string: Val, part: Val) -> Option<Val> {
        let part = self.known(part)?.as_str().filter(|part| part.len() <= 8)?;
        let string = self.bits_of(string);
        let (len, wanted) = (self.string_length(string), self.word(part.len()));
        let is_long_enough = self.test(wanted, Condition::LessEqual, len);
        let compare = |this: &mut Self| {
            // Any string has eight bytes that can be read.
            let bytes = this.string_bytes(string);
            let bytes = this.checked_here(bytes);
            let word = this.load(Memory::NONE, Width::I64, bytes, 0);
            let start = this.binary_with(Binary::And, word, little_endian(&[0xFF; 8][..part.len()]));
            let is_same = this.test_with(start, Condition::Equal, little_endian(part.bytes()));
            this.flag(is_same)
        };
        Some(self.choose(is_long_enough, Otherwise::Seldom, compare, |this| this.constant(false.into())))
    }

    pub(super) fn compare_strings(&mut self, condition: Condition, left: Val, right: Val) -> V {
        let [a, b] = [left, right].map(|text| self.bits_of(text));
        let is_equality = matches!(condition, Condition::Equal | Condition::NotEqual);
        let sign = match [a, b].map(|string| self.short_constant(string)) {
            [Some(text), _] if is_equality => self.difference_from(b, text),
            [_, Some(text)] if is_equality => self.difference_from(a, text),
            _ if is_equality => self.difference(a, b),
            _ => self.order(a, b),
        };
        self.test_with(sign, condition, 0)
    }

    fn short_constant(&self, string: V) -> Option<Str> {
        self.known(Val::Typed(Tag::Str, string))
            .and_then(Value::as_str)
            .filter(|text| text.len() <= offsets::SHORT_STRING)
    }

    /// Zero if a string equals a short constant.
    pub(super) fn difference_from(&mut self, string: V, constant: Str) -> V {
        // A choice between constants, such as the name of a kind, is compared now.
        if let Some(known) = self.short_constant(string) {
            return self.int((known != constant).into());
        }
        if let Inst::Select(condition, first, second) = self.graph[string]
            && self.graph.known(first).is_some()
        {
            let [first, second] = [first, second].map(|choice| self.difference_from(choice, constant));
            return self.select(condition, first, second);
        }
        let len = self.string_length(string);
        let mut difference = self.binary_with(Binary::Xor, len, constant.len() as i64);
        for (at, bytes) in (0..).zip(constant.bytes().chunks(8)) {
            let word = self.string_word(string, at);
            let unlike = self.binary_with(Binary::Xor, word, little_endian(bytes));
            difference = self.binary(Binary::Or, difference, unlike);
        }
        difference
    }

    /// Zero if two strings are equal.
    fn difference(&mut self, a: V, b: V) -> V {
        let [first, second] = [a, b].map(|string| self.string_length(string));
        let is_short = self.test_with(first, Condition::LessEqual, offsets::SHORT_STRING as i64);
        let by_words = |this: &mut Self| {
            let unlike = this.binary(Binary::Xor, first, second);
            Val::Typed(
                Tag::Int,
                (0..2).fold(unlike, |difference, at| {
                    let [x, y] = [a, b].map(|string| this.string_word(string, at));
                    let unlike = this.binary(Binary::Xor, x, y);
                    this.binary(Binary::Or, difference, unlike)
                }),
            )
        };
        let difference = self.choose(is_short, Otherwise::Seldom, by_words, |this| {
            let lengths_differ = this.test(first, Condition::NotEqual, second);
            let by_bytes = |this: &mut Self| {
                let same = this.compute_with(helpers::EQUAL_STRINGS, [a, b], Memory::NONE);
                Val::Typed(Tag::Int, this.binary_with(Binary::Xor, same, 1))
            };
            this.choose(lengths_differ, Otherwise::Often, |this| this.integer(1), by_bytes)
        });
        self.bits_of(difference)
    }

    /// A number with the sign of `a` against `b`.
    fn order(&mut self, a: V, b: V) -> V {
        let [first, second] = [a, b].map(|string| self.string_length(string));
        let either = self.binary(Binary::Or, first, second);
        let are_tiny = self.test_with(either, Condition::Below, 8);
        // Seven bytes, most significant first, and then the length, halved to leave room for a sign.
        let rank = |this: &mut Self, string, len| {
            let word = this.string_word(string, 0);
            let bytes = this.unary(Unary::SwapBytes(Width::I64), word);
            let halved = this.binary_with(Binary::ShiftRight, bytes, 1);
            let unsigned = this.binary_with(Binary::And, halved, i64::MAX);
            this.binary(Binary::Or, unsigned, len)
        };
        let by_rank = |this: &mut Self| {
            let (x, y) = (rank(this, a, first), rank(this, b, second));
            Val::Typed(Tag::Int, this.binary(Binary::Sub, x, y))
        };
        let order = self.choose(are_tiny, Otherwise::Seldom, by_rank, |this| {
            Val::Typed(Tag::Int, this.compute_with(helpers::COMPARE_STRINGS, [a, b], Memory::NONE))
        });
        self.bits_of(order)
    }
}

fn little_endian(bytes: &[u8]) -> i64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | i64::from(byte))
}
