//! C's `strtod`: decimal and hexadecimal floats, `inf` and `nan`, correctly rounded.

use crate::characters::{skip_space, split_sign, take_number};

/// The value of the longest prefix of `text` that is a float, or 0.
pub fn parse_prefix(text: &[u8]) -> f64 {
    let text = skip_space(text);
    match split_sign(text) {
        (negative, [b'0', b'x' | b'X', digits @ ..]) => {
            let magnitude = parse_hexadecimal(digits);
            if negative { -magnitude } else { magnitude }
        }
        _ => fast_float2::parse_partial(text).map_or(0.0, |(value, _)| value),
    }
}

/// Reads what follows `0x`.
fn parse_hexadecimal(mut text: &[u8]) -> f64 {
    let (mut mantissa, mut exponent, mut after_point) = (0_u64, 0_i64, false);
    while let [byte, rest @ ..] = text {
        match char::from(*byte).to_digit(16) {
            Some(digit) if mantissa >> 60 == 0 => {
                mantissa = mantissa << 4 | u64::from(digit);
                exponent -= 4 * i64::from(after_point);
            }
            // Digits beyond 60 bits only break ties, so the lowest bit stands for them all.
            Some(digit) => {
                mantissa |= u64::from(digit != 0);
                exponent += 4 * i64::from(!after_point);
            }
            None if *byte == b'.' && !after_point => after_point = true,
            None => break,
        }
        text = rest;
    }
    if let [b'p' | b'P', rest @ ..] = text {
        let (negative, mut digits) = split_sign(rest);
        let written = take_number(&mut digits).unwrap_or(0).min(1 << 40) as i64;
        exponent += if negative { -written } else { written };
    }
    nearest_float(mantissa, exponent)
}

/// The double nearest to `mantissa * 2^exponent`, ties to even.
fn nearest_float(mantissa: u64, exponent: i64) -> f64 {
    if mantissa == 0 {
        return 0.0;
    }
    let zeros = mantissa.leading_zeros();
    let top_bit = exponent + 63 - i64::from(zeros);
    if top_bit > 1023 {
        return f64::INFINITY;
    }
    let subnormal_shift = (-1022 - top_bit).clamp(0, 64) as u32;
    let rounded = shift_right_rounded(u128::from(mantissa << zeros), 11 + subnormal_shift) as u64;
    // The leading bit of a normal number, and any carry from rounding, add to the exponent field.
    f64::from_bits((((top_bit + 1022).max(0) as u64) << 52) + rounded)
}

/// `value / 2^shift`, ties to even. `shift` is below 128.
pub fn shift_right_rounded(value: u128, shift: u32) -> u128 {
    if shift == 0 {
        return value;
    }
    let (kept, dropped, half) = (value >> shift, value & ((1 << shift) - 1), 1 << (shift - 1));
    kept + u128::from(dropped > half || (dropped == half && kept & 1 == 1))
}
