//! Numbers to text and back. `print`, `+`, and every module use these.

use std::io::Write;

use crate::Value;

/// Appends `n` in decimal.
#[inline]
pub fn write_int(n: i64, out: &mut Vec<u8>) {
    match pack_digits(n as u64) {
        Some((digits, len)) => {
            // A copy of fixed size needs no call.
            out.extend_from_slice(&(digits as u64).to_le_bytes());
            out.truncate(out.len() - 8 + len);
        }
        None => out.extend_from_slice(itoa::Buffer::new().format(n).as_bytes()),
    }
}

/// The decimal text of a number of up to eight digits as a little-endian number, and its length.
/// All digits are split off at once, in lanes of 32, 16 and then 8 bits.
#[inline(always)]
pub(crate) fn pack_digits(n: u64) -> Option<(u128, usize)> {
    if n >= 100_000_000 {
        return None;
    }
    let fours = (n / 10_000) | ((n % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let pairs = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | ((pairs - tens * 10) << 8);
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    Some((((digits | 0x3030_3030_3030_3030) >> (zeros * 8)).into(), 8 - zeros as usize))
}

/// Appends `x` as C's `%.16g` does, but with the shortest digits that read back if those are no more, and `nan` for
/// every NaN.
pub fn write_float(x: f64, out: &mut Vec<u8>) {
    if x.is_nan() {
        return out.extend_from_slice(b"nan");
    }
    if x.is_sign_negative() {
        out.push(b'-');
    }
    let x = x.abs();
    if x.is_infinite() {
        return out.extend_from_slice(b"inf");
    }
    if x < 1e16 && (x as i64) as f64 == x {
        return write_int(x as i64, out);
    }
    let (digits, exponent) = shortest_digits(x).unwrap_or_else(|| sixteen_digits(x));
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(digits).trim_end_matches('0').as_bytes();
    let is_scientific = !(-4..16).contains(&exponent);
    let whole = if is_scientific { 1 } else { exponent + 1 };
    if whole <= 0 {
        out.extend_from_slice(&b"0.000"[..(2 - whole) as usize]);
        return out.extend_from_slice(digits);
    }
    let (before, after) = digits.split_at(digits.len().min(whole as usize));
    out.extend_from_slice(before);
    out.resize(out.len() + whole as usize - before.len(), b'0');
    if !after.is_empty() {
        out.push(b'.');
        out.extend_from_slice(after);
    }
    if is_scientific {
        _ = write!(out, "e{exponent:+03}");
    }
}

/// The fewest digits that read back as a positive `x`, if they are up to 16, and the power of ten of the first.
fn shortest_digits(x: f64) -> Option<(u64, i32)> {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(x);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits =
        whole.bytes().chain(fraction.bytes()).fold(0, |all, digit| all * 10 + u64::from(digit - b'0'));
    let power = exponent.parse::<i32>().ok()? + digits.ilog10() as i32 - fraction.len() as i32;
    (digits < 10u64.pow(16)).then_some((digits, power))
}

/// A positive `x` rounded to 16 significant digits, and the power of ten of the first.
fn sixteen_digits(x: f64) -> (u64, i32) {
    const LIMIT: u64 = 10u64.pow(16);
    if (1e-5..1e15).contains(&x) {
        // Here the exact product of the mantissa and a power of ten fits in 128 bits.
        let (mantissa, power) = (x.to_bits() & ((1 << 52) - 1) | 1 << 52, (x.to_bits() >> 52) as i32 - 1023);
        let shift = 52 - power;
        let mut exponent = (power * 1233) >> 12;
        loop {
            let scaled = u128::from(mantissa) * 10u128.pow((15 - exponent) as u32);
            let (whole, rest, half) =
                ((scaled >> shift) as u64, scaled & ((1 << shift) - 1), 1 << (shift - 1));
            let digits = whole + u64::from(rest > half || (rest == half && whole % 2 == 1));
            if digits < LIMIT {
                return (digits, exponent);
            }
            exponent += 1;
        }
    }
    let text = format!("{x:.15e}").replace('.', "");
    let (digits, exponent) = text.split_once('e').expect("the format has an exponent");
    (digits.parse().expect("sixteen digits fit"), exponent.parse().expect("an exponent is an integer"))
}

/// The number that a string is: one decimal number with nothing but white space around it, or nothing, which is 0.
#[inline]
pub fn parse(text: &[u8]) -> Option<Value> {
    if text.len() <= 18 && text.iter().all(u8::is_ascii_digit) {
        return Some(Value::int(text.iter().fold(0, |all, digit| all * 10 + i64::from(digit - b'0'))));
    }
    split_number(text).filter(|(_, rest)| rest.iter().all(is_space)).map(|(number, _)| number)
}

/// The longest decimal prefix of a string, or 0.
pub fn parse_prefix(text: &[u8]) -> Value {
    split_number(text).map_or(Value::ZERO, |(number, _)| number)
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn split_number(text: &[u8]) -> Option<(Value, &[u8])> {
    let text = &text[text.iter().take_while(|byte| is_space(byte)).count()..];
    let sign = |at: usize| at + usize::from(matches!(text.get(at), Some(b'+' | b'-')));
    let digits = |at: usize| at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (start, whole) = (sign(0), digits(sign(0)));
    let mut end = if text.get(whole) == Some(&b'.') { digits(whole + 1) } else { whole };
    if whole == start && end <= whole + 1 {
        return None;
    }
    if matches!(text.get(end), Some(b'e' | b'E')) && digits(sign(end + 1)) > sign(end + 1) {
        end = digits(sign(end + 1));
    }
    let number = std::str::from_utf8(&text[..end]).ok()?;
    let number = match (end == whole).then(|| number.parse()) {
        Some(Ok(n)) => Value::int(n),
        _ => Value::float(number.parse().ok()?),
    };
    Some((number, &text[end..]))
}

/// `x` without its fraction, unless it is NaN or outside the range of an integer.
#[inline]
pub fn truncate_exactly(x: f64) -> Option<i64> {
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&x).then_some(x as i64)
}

/// `pow`. A square is a product, which is quicker and always correctly rounded.
#[inline]
pub fn power(x: f64, y: f64) -> f64 {
    if y == 2.0 { x * x } else { x.powf(y) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seeded() -> impl Iterator<Item = u64> {
        std::iter::successors(Some(1u64), |n| Some(n.wrapping_mul(6364136223846793005).wrapping_add(1)))
            .take(50_000)
    }

    #[test]
    fn integers_match_the_standard_library() {
        let edges = (0..19).flat_map(|power| [10i64.pow(power) - 1, 10i64.pow(power)]);
        for n in seeded().map(|n| n as i64 >> (n % 64)).chain(edges) {
            let mut out = Vec::new();
            write_int(n, &mut out);
            assert_eq!(out, n.to_string().as_bytes());
        }
    }

    #[test]
    fn floats_are_shortest_or_as_in_c() {
        let everyday = seeded().map(|n| (n >> 40) as f64 / 10f64.powi((n % 24) as i32 - 9));
        let edges = (-8..18).map(|power| 10f64.powi(power)).flat_map(|x| [x.next_down(), x, x.next_up()]);
        for x in seeded().map(f64::from_bits).filter(|x| !x.is_nan()).chain(everyday).chain(edges) {
            let (mut ours, mut theirs) = (Vec::new(), [0u8; 40]);
            write_float(x, &mut ours);
            // SAFETY: the size is that of the buffer.
            let len = unsafe { libc::snprintf(theirs.as_mut_ptr().cast(), 40, c"%.16g".as_ptr(), x) };
            let (ours, theirs) =
                (str::from_utf8(&ours).unwrap(), str::from_utf8(&theirs[..len as usize]).unwrap());
            let digits = |text: &str| {
                text.split('e').next().unwrap().replace(['-', '.'], "").trim_matches('0').to_owned()
            };
            match digits(&format!("{x:e}")) {
                shortest if shortest.len() <= 16 && shortest != digits(theirs) => {
                    assert_eq!((digits(ours).len(), ours.parse()), (shortest.len(), Ok(x)))
                }
                _ => assert_eq!(ours, theirs, "{x:e}"),
            }
        }
    }

    #[test]
    fn strings_give_their_longest_number() {
        let cases = [
            ("3.9kg", "3.9"),
            ("1e3", "1000.0"),
            ("1e+", "1"),
            ("0x10", "0"),
            (" \t-.5", "-0.5"),
            ("5.", "5.0"),
            ("+7", "7"),
            (".", "0"),
            ("-e5", "0"),
            ("9223372036854775808", "9.223372036854776e18"),
        ];
        for (text, number) in cases {
            assert_eq!(format!("{:?}", parse_prefix(text.as_bytes())), number, "{text}");
        }
    }
}
