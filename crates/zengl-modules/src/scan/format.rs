//! Parses a `scanf` format into directives.

use crate::characters::{self, is_space, take_length_modifier, take_number};
use std::ops::RangeInclusive;
use zengl_vm::Result;
use zengl_vm::module::Context;

/// A whole format, known to be well formed.
pub struct Format {
    pub(super) directives: Vec<Directive>,
    /// How many references a call needs.
    pub targets: usize,
}

pub(super) enum Directive {
    Space,
    Byte(u8),
    Count,
    Convert(Conversion),
}

pub(super) struct Conversion {
    pub item: Item,
    pub width: usize,
    pub stores: bool,
    pub skips_space: bool,
}

pub(super) enum Item {
    /// Radix 0 follows the prefix, as `%i` does.
    Integer {
        radix: u32,
        signed: bool,
    },
    Float,
    /// `%s`, `%c` and sets. `exact` wants the whole width.
    Bytes {
        set: Box<ByteSet>,
        exact: bool,
    },
    /// The same with `l`.
    Characters {
        set: CharacterSet,
        exact: bool,
    },
}

/// A 256-bit table.
#[derive(Default)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 == 1
    }
}

pub(super) struct CharacterSet {
    ranges: Vec<RangeInclusive<u32>>,
    negated: bool,
}

impl CharacterSet {
    /// `None` is a byte outside any valid sequence, which no set lists.
    pub fn contains(&self, code: Option<u32>) -> bool {
        code.is_some_and(|code| self.ranges.iter().any(|range| range.contains(&code))) != self.negated
    }

    fn into_item(self, wide: bool, exact: bool) -> Item {
        if wide {
            return Item::Characters { set: self, exact };
        }
        let mut set = Box::<ByteSet>::default();
        for range in &self.ranges {
            for (word, first) in set.0.iter_mut().zip([0, 64, 128, 192]) {
                let from = |code: u32| u64::MAX.unbounded_shl(code.saturating_sub(first));
                *word |= from(*range.start()) & !from(range.end() + 1);
            }
        }
        if self.negated {
            set.0 = set.0.map(|word| !word);
        }
        Item::Bytes { set, exact }
    }
}

impl Format {
    /// Checks and parses `text`.
    pub fn parse(cx: &Context, mut text: &[u8]) -> zengl_vm::Result<Self> {
        // No directive takes more for each of its bytes than a literal does.
        cx.check_memory(text.len().saturating_mul(size_of::<Directive>()))?;
        let mut format = Self { directives: Vec::new(), targets: 0 };
        while let [byte, rest @ ..] = text {
            cx.poll()?;
            text = rest;
            let directive = match (*byte, rest) {
                (b'%', [b'%', rest @ ..]) => {
                    text = rest;
                    format.push(Directive::Space);
                    Directive::Byte(b'%')
                }
                (b'%', _) => conversion(&mut text).map_err(|why| format!("malformed format: {why}"))?,
                _ if is_space(*byte) => Directive::Space,
                _ => Directive::Byte(*byte),
            };
            format.push(directive);
        }
        Ok(format)
    }

    fn push(&mut self, directive: Directive) {
        if matches!(directive, Directive::Count | Directive::Convert(Conversion { stores: true, .. })) {
            self.targets += 1;
        }
        let skips_space =
            matches!(directive, Directive::Space | Directive::Convert(Conversion { skips_space: true, .. }));
        if skips_space {
            self.directives.pop_if(|last| matches!(last, Directive::Space));
        }
        self.directives.push(directive);
    }
}

/// Parses what follows a `%`.
fn conversion(text: &mut &[u8]) -> Result<Directive, String> {
    let stores = !text.starts_with(b"*");
    *text = &text[usize::from(!stores)..];
    let width = take_number(text).map(|width| usize::try_from(width).unwrap_or(usize::MAX));
    let wide = take_length_modifier(text);
    let letter = *text.split_off_first().ok_or("it ends inside a conversion")?;
    let all_but = |ranges| CharacterSet { ranges, negated: true };
    let item = match letter {
        _ if width == Some(0) => return Err("a width cannot be 0".into()),
        b'n' if stores && width.is_none() => return Ok(Directive::Count),
        b'n' => return Err("`%n` takes no `*` and no width".into()),
        b'd' => Item::Integer { radix: 10, signed: true },
        b'i' => Item::Integer { radix: 0, signed: true },
        b'u' => Item::Integer { radix: 10, signed: false },
        b'o' => Item::Integer { radix: 8, signed: false },
        b'x' | b'X' | b'p' => Item::Integer { radix: 16, signed: false },
        b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G' => Item::Float,
        b's' => all_but(vec![9..=13, 32..=32]).into_item(wide, false),
        b'c' => all_but(Vec::new()).into_item(wide, true),
        b'[' => scan_set(text, wide)?.into_item(wide, false),
        _ => return Err(format!("unknown conversion `%{}`", letter.escape_ascii())),
    };
    let width = width.unwrap_or(if letter == b'c' { 1 } else { usize::MAX });
    Ok(Directive::Convert(Conversion { item, width, stores, skips_space: !matches!(letter, b'c' | b'[') }))
}

/// Parses what follows `%[`, up to and with the closing bracket.
fn scan_set(text: &mut &[u8], wide: bool) -> Result<CharacterSet, &'static str> {
    let negated = text.starts_with(b"^");
    *text = &text[usize::from(negated)..];
    let take_member = |text: &mut &[u8]| {
        let first = *text.first().ok_or("a set has no closing `]`")?;
        let (code, length) = if wide { characters::first(text) } else { (Some(char::from(first)), 1) };
        *text = &text[length..];
        code.map(u32::from).ok_or("a `%l[` set is not UTF-8")
    };
    let mut ranges = Vec::new();
    while ranges.is_empty() || !text.starts_with(b"]") {
        let start = take_member(text)?;
        let mut end = start;
        let dash_after_range = start == u32::from(b'-') && !ranges.is_empty();
        if !dash_after_range && matches!(text, [b'-', next, ..] if *next != b']') {
            *text = &text[1..];
            end = take_member(text)?;
        }
        ranges.push(start.min(end)..=start.max(end));
    }
    *text = &text[1..];
    Ok(CharacterSet { ranges, negated })
}
