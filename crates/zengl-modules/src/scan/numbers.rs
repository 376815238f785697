//! Measures integers and floats: the longest run that is an item or the beginning of one.

use zengl_vm::Result;

use super::{Input, Measured, Scanned, Scanner};
use crate::c_float;

impl<'v, I: Input<'v>> Scanner<'_, 'v, I> {
    #[inline]
    pub(super) fn integer(&mut self, mut radix: u32, signed: bool, width: usize) -> Result<Measured> {
        let mut start = self.after_sign(0, width)?;
        let negative = self.input.unread()[0] == b'-';
        if matches!(radix, 0 | 16) && self.has_hexadecimal_prefix(start, width)? {
            (radix, start) = (16, start + 2);
        } else if radix == 0 {
            radix = if self.peek(start, width)? == Some(b'0') { 8 } else { 10 };
        }
        let (mut magnitude, mut overflowed) = (0_u64, false);
        let end = self.run(start, width, |byte| {
            let Some(digit) = char::from(byte).to_digit(radix) else { return false };
            let wide = u128::from(magnitude) * u128::from(radix) + u128::from(digit);
            magnitude = wide as u64;
            overflowed |= wide >> 64 != 0;
            true
        })?;
        let in_range = !overflowed && (!signed || magnitude <= i64::MAX as u64 + u64::from(negative));
        let value = if negative { magnitude.wrapping_neg() } else { magnitude } as i64;
        Ok((end, (end > start && in_range).then_some(Scanned::Int(value))))
    }

    #[inline]
    pub(super) fn float(&mut self, width: usize) -> Result<Measured> {
        let start = self.after_sign(0, width)?;
        let (end, whole) = match self.peek(start, width)? {
            Some(b'i' | b'I') => return self.infinity(start, width),
            Some(b'n' | b'N') => return self.not_a_number(start, width),
            _ if self.has_hexadecimal_prefix(start, width)? => {
                self.digits_and_exponent(start + 2, width, |byte| byte.is_ascii_hexdigit(), b'p')?
            }
            _ => self.digits_and_exponent(start, width, |byte| byte.is_ascii_digit(), b'e')?,
        };
        let value = whole.then(|| c_float::parse_prefix(&self.input.unread()[..end]));
        Ok((end, value.filter(|value| value.is_finite()).map(Scanned::Float)))
    }

    /// The end of the run, and whether it is a whole number.
    #[inline]
    fn digits_and_exponent(
        &mut self,
        start: usize,
        width: usize,
        is_digit: impl Fn(u8) -> bool,
        exponent_letter: u8,
    ) -> Result<(usize, bool)> {
        let mut end = self.run(start, width, &is_digit)?;
        let has_point = self.peek(end, width)? == Some(b'.');
        if has_point {
            end = self.run(end + 1, width, &is_digit)?;
        }
        let has_digits = end > start + usize::from(has_point);
        if !has_digits
            || self.peek(end, width)?.map(|byte| byte.to_ascii_lowercase()) != Some(exponent_letter)
        {
            return Ok((end, has_digits));
        }
        let exponent = self.after_sign(end + 1, width)?;
        let end = self.run(exponent, width, |byte| byte.is_ascii_digit())?;
        Ok((end, end > exponent))
    }

    fn infinity(&mut self, start: usize, width: usize) -> Result<Measured> {
        let end = self.word(start, width, b"infinity")?;
        let value = if self.input.unread()[0] == b'-' { f64::NEG_INFINITY } else { f64::INFINITY };
        Ok((end, matches!(end - start, 3 | 8).then_some(Scanned::Float(value))))
    }

    fn not_a_number(&mut self, start: usize, width: usize) -> Result<Measured> {
        let mut end = self.word(start, width, b"nan(")?;
        let mut whole = end - start == 3;
        if end - start == 4 {
            end = self.run(end, width, |byte| byte.is_ascii_alphanumeric() || byte == b'_')?;
            whole = self.peek(end, width)? == Some(b')');
            end += usize::from(whole);
        }
        Ok((end, whole.then_some(Scanned::Float(f64::NAN))))
    }

    /// The end of the longest beginning of `word`, in any case.
    fn word(&mut self, start: usize, width: usize, word: &[u8]) -> Result<usize> {
        let mut letters = word.iter();
        self.run(start, width.min(start + word.len()), |byte| {
            letters.next() == Some(&byte.to_ascii_lowercase())
        })
    }

    #[inline]
    fn after_sign(&mut self, offset: usize, width: usize) -> Result<usize> {
        Ok(offset + usize::from(matches!(self.peek(offset, width)?, Some(b'+' | b'-'))))
    }

    #[inline]
    fn has_hexadecimal_prefix(&mut self, offset: usize, width: usize) -> Result<bool> {
        Ok(self.peek(offset, width)? == Some(b'0')
            && matches!(self.peek(offset + 1, width)?, Some(b'x' | b'X')))
    }
}
