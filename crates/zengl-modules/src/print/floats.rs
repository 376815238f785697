//! The digits of a finite, non-negative double: exact, ties to even. `point` is C's `#` flag.

use super::fields::insert;
use crate::c_float::shift_right_rounded;
use std::{io::Write, iter::repeat_n};

/// A double has no digit but 0 this far after the point. The standard library refuses huge precisions.
const EXACT_DIGITS: usize = 1100;

/// `%f`
pub fn fixed(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    if let Some(scaled) = scale(value, precision) {
        let start = out.len();
        out.extend_from_slice(itoa::Buffer::new().format(scaled).as_bytes());
        insert(out, start, b'0', (precision + 1).saturating_sub(out.len() - start));
        insert(out, out.len() - precision, b'.', usize::from(precision > 0));
    } else {
        _ = write!(out, "{value:.*}", precision.min(EXACT_DIGITS));
        out.extend(repeat_n(b'0', precision.saturating_sub(EXACT_DIGITS)));
    }
    if point && precision == 0 {
        out.push(b'.');
    }
}

/// `value * 10^precision`, rounded, where integer arithmetic can give it exactly.
fn scale(value: f64, precision: usize) -> Option<u64> {
    let (mantissa, exponent) = decompose(value);
    let shift = u32::try_from(52 - exponent).ok().filter(|&shift| shift < 128)?;
    let power = 10_u64.checked_pow(precision as u32)?;
    shift_right_rounded(u128::from(mantissa) * u128::from(power), shift).try_into().ok()
}

/// The 53-bit mantissa, and the power of two of its leading bit.
fn decompose(value: f64) -> (u64, i32) {
    let (field, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    match (field, fraction) {
        (0, 0) => (0, 0),
        (0, _) => (fraction, -1022),
        _ => (fraction | 1 << 52, field - 1023),
    }
}

/// `%e`
pub fn scientific(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    let exponent = write_significand(out, value, precision, point);
    write_exponent(out, exponent);
}

/// `%g`
pub fn general(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    let (start, after_first) = (out.len(), precision.max(1) - 1);
    let exponent = write_significand(out, value, after_first, point);
    let is_fixed = (-4..=after_first as i32).contains(&exponent);
    if is_fixed {
        out.truncate(start);
        fixed(out, value, (after_first as i32 - exponent) as usize, point);
    }
    if !point && out[start..].contains(&b'.') {
        while out.pop_if(|last| *last == b'0').is_some() {}
        out.pop_if(|last| *last == b'.');
    }
    if !is_fixed {
        write_exponent(out, exponent);
    }
}

/// Writes `d.ddd` and gives the decimal exponent.
fn write_significand(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) -> i32 {
    _ = write!(out, "{value:.*e}", precision.min(EXACT_DIGITS));
    let letter = out.iter().rposition(|&byte| byte == b'e').expect("`{:e}` writes an exponent");
    let exponent = str::from_utf8(&out[letter + 1..]).ok().and_then(|text| text.parse().ok()).unwrap_or(0);
    out.truncate(letter);
    out.extend(repeat_n(b'0', precision.saturating_sub(EXACT_DIGITS)));
    if point && precision == 0 {
        out.push(b'.');
    }
    exponent
}

fn write_exponent(out: &mut Vec<u8>, exponent: i32) {
    _ = write!(out, "e{exponent:+03}");
}

/// `%a`, after its `0x`.
pub fn hexadecimal(out: &mut Vec<u8>, value: f64, precision: Option<usize>, point: bool) {
    const FRACTION_DIGITS: usize = 13;
    let (mantissa, exponent) = decompose(value);
    let needed = FRACTION_DIGITS.saturating_sub(mantissa.trailing_zeros() as usize / 4);
    let precision = precision.unwrap_or(needed);
    let kept = precision.min(FRACTION_DIGITS);
    let rounded = shift_right_rounded(mantissa.into(), 4 * (FRACTION_DIGITS - kept) as u32);
    let start = out.len();
    _ = write!(out, "{rounded:0width$x}", width = kept + 1);
    insert(out, start + 1, b'.', usize::from(point || precision > 0));
    out.extend(repeat_n(b'0', precision - kept));
    _ = write!(out, "p{exponent:+}");
}
