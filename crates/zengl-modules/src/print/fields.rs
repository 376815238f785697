//! Writes one integer, float or string as a directive asks, with sign and padding.

use super::{Directive, floats};
use crate::characters;
use std::{io::Write, iter::repeat_n};

impl Directive {
    /// `d i u o x X`
    pub fn write_integer(&self, out: &mut Vec<u8>, value: i64) {
        let start = out.len();
        let signed = matches!(self.letter, b'd' | b'i');
        if signed {
            self.write_sign(out, value < 0);
        } else if self.alternate && value != 0 && matches!(self.letter, b'x' | b'X') {
            out.extend([b'0', self.letter]);
        }
        let digits = out.len();
        let magnitude = if signed { value.unsigned_abs() } else { value as u64 };
        // Writing to a vector cannot fail.
        _ = match self.letter {
            _ if value == 0 && self.precision == Some(0) => Ok(()),
            b'o' => write!(out, "{magnitude:o}"),
            b'x' => write!(out, "{magnitude:x}"),
            b'X' => write!(out, "{magnitude:X}"),
            _ => out.write_all(itoa::Buffer::new().format(magnitude).as_bytes()),
        };
        let written = out.len() - digits;
        let needs_octal_zero = self.alternate && self.letter == b'o' && out.get(digits) != Some(&b'0');
        let least = self.precision.unwrap_or(0).max(written + usize::from(needs_octal_zero));
        insert(out, digits, b'0', least - written);
        self.pad(out, start, out.len() - start, self.precision.is_none().then_some(digits));
    }

    /// `a e f g` and their capitals.
    pub fn write_float(&self, out: &mut Vec<u8>, value: f64) {
        let start = out.len();
        self.write_sign(out, value.is_sign_negative() && !value.is_nan());
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        let mut digits = out.len();
        match self.letter.to_ascii_lowercase() {
            _ if value.is_nan() => out.extend(b"nan"),
            _ if value.is_infinite() => out.extend(b"inf"),
            b'f' => floats::fixed(out, magnitude, precision, self.alternate),
            b'e' => floats::scientific(out, magnitude, precision, self.alternate),
            b'g' => floats::general(out, magnitude, precision, self.alternate),
            _ => {
                out.extend(b"0x");
                digits = out.len();
                floats::hexadecimal(out, magnitude, self.precision, self.alternate);
            }
        }
        if self.letter.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        self.pad(out, start, out.len() - start, value.is_finite().then_some(digits));
    }

    /// The part of `text` that `%s` or `%c` shows, and its length in the unit of the width.
    fn shown_part<'t>(&self, text: &'t [u8]) -> (&'t [u8], usize) {
        let most = if self.letter == b'c' { 1 } else { self.precision.unwrap_or(usize::MAX) };
        if !self.wide {
            let length = text.len().min(most);
            return (&text[..length], length);
        }
        let shown = characters::split(text).take(most);
        let (bytes, count) = shown.fold((0, 0), |(bytes, count), one| (bytes + one.len(), count + 1));
        (&text[..bytes], count)
    }

    /// `s c`
    pub fn write_text(&self, out: &mut Vec<u8>, text: &[u8]) {
        let (start, (shown, length)) = (out.len(), self.shown_part(text));
        out.extend_from_slice(shown);
        self.pad(out, start, length, None);
    }

    fn write_sign(&self, out: &mut Vec<u8>, negative: bool) {
        if negative {
            out.push(b'-');
        } else if self.plus {
            out.push(b'+');
        } else if self.space {
            out.push(b' ');
        }
    }

    /// Widens the field that begins at `start`. Zeros may go in at `digits`.
    #[inline]
    fn pad(&self, out: &mut Vec<u8>, start: usize, length: usize, digits: Option<usize>) {
        let missing = self.width.saturating_sub(length);
        match digits {
            _ if self.left => out.extend(repeat_n(b' ', missing)),
            Some(digits) if self.zeros => insert(out, digits, b'0', missing),
            _ => insert(out, start, b' ', missing),
        }
    }
}

#[inline]
pub(super) fn insert(out: &mut Vec<u8>, at: usize, byte: u8, count: usize) {
    if count > 0 {
        let end = out.len();
        out.resize(end + count, byte);
        out.copy_within(at..end, at + count);
        out[at..at + count].fill(byte);
    }
}
