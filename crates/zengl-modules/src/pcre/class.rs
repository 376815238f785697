//! Sets of characters in patterns: `[...]`, `\d`, and single characters with their other case.

use super::translate::{Flags, Translator};
use std::fmt::Write;

pub const UNCLOSED: &str = "a `[` is not closed";

#[derive(Default)]
pub struct Class {
    ranges: Vec<(u32, u32)>,
    /// Nested classes and Unicode properties, already translated.
    nested: String,
    negated: bool,
}

impl Class {
    pub fn single(code: u32) -> Self {
        Self { ranges: vec![(code, code)], ..Self::default() }
    }

    /// `bounds` holds the first and last byte of each range.
    fn ascii(bounds: &[u8], negated: bool) -> Self {
        let ranges = bounds.chunks(2).map(|pair| (pair[0].into(), pair[1].into())).collect();
        Self { ranges, negated, ..Self::default() }
    }

    fn as_single(&self) -> Option<u32> {
        match self.ranges[..] {
            [(first, last)] if first == last && !self.negated && self.nested.is_empty() => Some(first),
            _ => None,
        }
    }

    fn add(&mut self, other: Self, flags: Flags) {
        if other.negated {
            other.write(&mut self.nested, flags);
        } else {
            self.ranges.extend(other.ranges);
            self.nested += &other.nested;
        }
    }

    pub fn write(mut self, out: &mut String, flags: Flags) {
        if flags.ignore_case {
            self.add_other_case();
        }
        if let Some(code) = self.as_single() {
            return write_code(out, code, flags);
        }
        out.push_str(if self.negated { "[^" } else { "[" });
        for (first, last) in self.ranges {
            write_code(out, first, flags);
            out.push('-');
            write_code(out, last, flags);
        }
        *out += &self.nested;
        out.push(']');
    }

    fn add_other_case(&mut self) {
        for index in 0..self.ranges.len() {
            for (a, z) in [(b'a', b'z'), (b'A', b'Z')] {
                let (first, last) = self.ranges[index];
                let (first, last) = (first.max(a.into()), last.min(z.into()));
                if first <= last {
                    self.ranges.push((first ^ 0x20, last ^ 0x20));
                }
            }
        }
    }
}

fn write_code(out: &mut String, code: u32, flags: Flags) {
    match char::from_u32(code) {
        Some(plain) if plain.is_ascii_alphanumeric() || (flags.utf8 && !plain.is_ascii()) => out.push(plain),
        _ => _ = write!(out, r"\x{code:02x}"),
    }
}

fn named_bounds(name: &[u8]) -> Option<&'static [u8]> {
    Some(match name {
        b"alpha" => b"AZaz",
        b"digit" | b"d" => b"09",
        b"alnum" => b"09AZaz",
        b"word" | b"w" => b"09AZ__az",
        b"space" | b"s" => b"\t\r  ",
        b"blank" | b"h" => b"\t\t  ",
        b"v" => b"\n\r",
        b"upper" => b"AZ",
        b"lower" => b"az",
        b"xdigit" => b"09AFaf",
        b"punct" => b"!/:@[`{~",
        b"graph" => b"!~",
        b"print" => b" ~",
        b"cntrl" => b"\0\x1f\x7f\x7f",
        b"ascii" => b"\0\x7f",
        _ => return None,
    })
}

impl Translator<'_> {
    /// Parses what follows a `[`.
    pub fn bracketed_class(&mut self) -> Result<Class, String> {
        let mut class = Class { negated: self.take(b"^"), ..Class::default() };
        loop {
            let member = self.class_member()?;
            match member.as_single() {
                Some(first) if !self.rest.starts_with(b"-]") && self.take(b"-") => {
                    let end = self.class_member()?;
                    match end.as_single() {
                        Some(last) if last < first => return Err("a range in a class is out of order".into()),
                        Some(last) => class.ranges.push((first, last)),
                        None => [member, Class::single(b'-'.into()), end]
                            .into_iter()
                            .for_each(|part| class.add(part, self.flags)),
                    }
                }
                _ => class.add(member, self.flags),
            }
            if self.take(b"]") {
                return Ok(class);
            }
        }
    }

    fn class_member(&mut self) -> Result<Class, String> {
        if let Some(inner) = self.rest.strip_prefix(b"[:") {
            let (negated, inner) = inner.strip_prefix(b"^").map_or((false, inner), |inner| (true, inner));
            let (name, rest) =
                inner.split_at(inner.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
            if let Some(rest) = rest.strip_prefix(b":]") {
                self.rest = rest;
                let bounds = named_bounds(name).filter(|_| name.len() > 1);
                let unknown = || format!("there is no class `[:{}:]`", name.escape_ascii());
                return Ok(Class::ascii(bounds.ok_or_else(unknown)?, negated));
            }
        }
        if self.take(br"\b") {
            return Ok(Class::single(8));
        }
        if self.take(br"\") { self.escaped_class() } else { self.take_code().map(Class::single) }
    }

    /// Parses what follows a `\` that stands for characters.
    pub fn escaped_class(&mut self) -> Result<Class, String> {
        if matches!(self.rest, [b'0'..=b'7', ..]) {
            let code = self.take_digits(8, 3);
            return self.checked_single(code);
        }
        let code = self.take_code()?;
        let letter = u8::try_from(code).unwrap_or(0);
        if let Some(bounds) = named_bounds(&[letter.to_ascii_lowercase()]) {
            return Ok(Class::ascii(bounds, letter.is_ascii_uppercase()));
        }
        let code = match letter {
            b'a' => 7,
            b't' => 9,
            b'n' => 10,
            b'f' => 12,
            b'r' => 13,
            b'e' => 27,
            b'c' => u32::from(
                self.rest.split_off_first().ok_or("`\\c` needs a letter")?.to_ascii_uppercase() ^ 64,
            ),
            b'x' if self.take(b"{") => {
                let code = self.take_digits(16, 8);
                self.take(b"}").then_some(code).ok_or("`\\x{` is not closed")?
            }
            b'x' => self.take_digits(16, 2),
            b'p' | b'P' => return self.unicode_property(letter),
            _ if letter.is_ascii_alphabetic() => {
                return Err(format!("`\\{}` is not supported", char::from(letter)));
            }
            _ => code,
        };
        self.checked_single(code)
    }

    fn unicode_property(&mut self, letter: u8) -> Result<Class, String> {
        if !self.flags.utf8 {
            return Err("`\\p` needs the flag `u`".into());
        }
        let name = if self.take(b"{") { self.take_through(b"}") } else { self.rest.split_off(..1) };
        let name = name.filter(|name| name.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_'));
        let name = name.ok_or("`\\p` needs the name of a property")?.escape_ascii();
        Ok(Class { nested: format!(r"\{}{{{name}}}", char::from(letter)), ..Class::default() })
    }

    fn take_digits(&mut self, radix: u32, most: usize) -> u32 {
        let digits = self.rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (count, code) = digits.fold((0, 0), |(count, code), digit| (count + 1, code * radix + digit));
        self.rest = &self.rest[count..];
        code
    }

    fn checked_single(&self, code: u32) -> Result<Class, String> {
        match char::from_u32(code) {
            Some(_) if self.flags.utf8 || code < 256 => Ok(Class::single(code)),
            Some(_) => Err(format!("`\\x{{{code:x}}}` needs the flag `u`")),
            None => Err(format!("`\\x{{{code:x}}}` is not a character")),
        }
    }
}
