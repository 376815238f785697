//! Number literals.

use zengl_bytecode::Constant;

use super::scanner::Scanner;
use crate::{Diagnostic, TokenKind};

enum Number {
    Integer(i64),
    Float(f64),
    MinMagnitude,
}

/// What is wrong with a number, and what to do.
type Fault = (&'static str, &'static str);

const TOO_LARGE: Fault =
    ("this integer does not fit in 64 bits", "write it as a float, with `.0` at the end");

impl Scanner<'_> {
    pub fn number(&mut self) -> (TokenKind, u32) {
        let start = self.at;
        let (length, number) = read_number(&self.text[start..]);
        self.at += length;
        let (kind, id) = match number {
            Ok(Number::Integer(value)) => (TokenKind::Number, self.tokens.literals.integer(value)),
            Ok(Number::Float(value)) => (TokenKind::Number, self.tokens.literals.float(value)),
            Ok(Number::MinMagnitude) => (TokenKind::MinMagnitude, self.tokens.literals.integer(i64::MIN)),
            Err((message, help)) => {
                self.diagnostics.push(Diagnostic::error(self.span_from(start), message).help(help));
                (TokenKind::Number, self.tokens.literals.integer(1))
            }
        };
        (kind, id.0)
    }
}

/// The length and value of the number at the start of `text`, which is a digit.
fn read_number(text: &str) -> (usize, Result<Number, Fault>) {
    let bytes = text.as_bytes();
    let run = |from: usize, accepts: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|b| accepts(b)).count()
    };
    let all_bits = |end: usize, radix| {
        let bits = u64::from_str_radix(&text[2..end], radix).map_err(|_| (TOO_LARGE.0, "use fewer digits"));
        (end, bits.map(|bits| Number::Integer(bits as i64)))
    };
    match bytes {
        [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            return all_bits(run(2, u8::is_ascii_hexdigit), 16);
        }
        [b'0', b'e', b'0'..=b'9', ..] => {
            let end = run(2, u8::is_ascii_digit);
            if text[..end].contains(['8', '9']) {
                return (
                    end,
                    Err(("an octal number has no 8 or 9", "`0e` starts an octal number: `0e17` is 15")),
                );
            }
            return all_bits(end, 8);
        }
        _ => {}
    }
    let digits = run(0, u8::is_ascii_digit);
    let mut end = if bytes.get(digits) == Some(&b'.') { run(digits + 1, u8::is_ascii_digit) } else { digits };
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => end = run(end + 1, u8::is_ascii_digit),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = run(end + 2, u8::is_ascii_digit),
        _ => {}
    }
    if end > digits {
        let value = text[..end].parse().ok().filter(|value: &f64| value.is_finite());
        return (
            end,
            value.map(Number::Float).ok_or(("this float is too large", "the largest is about 1.8e308")),
        );
    }
    let number = match text[..end].parse::<u64>() {
        Ok(value) if value == i64::MIN.unsigned_abs() => Ok(Number::MinMagnitude),
        parsed => parsed.ok().and_then(|value| value.try_into().ok()).map(Number::Integer).ok_or(TOO_LARGE),
    };
    (end, number)
}

/// The error for 2^63 without a minus sign.
pub(crate) fn missing_minus(span: crate::Span) -> Diagnostic {
    Diagnostic::error(span, TOO_LARGE.0).help(TOO_LARGE.1)
}

/// `text` as a number with an optional minus sign, if all of it is one.
pub(crate) fn whole_number(text: &str) -> Option<Constant> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let negative = digits.len() < text.len();
    let (length, number) =
        digits.starts_with(|first: char| first.is_ascii_digit()).then(|| read_number(digits))?;
    let constant = match number.ok().filter(|_| length == digits.len())? {
        Number::Integer(value) => Constant::Integer(value),
        Number::Float(value) => Constant::Float(value),
        Number::MinMagnitude => return negative.then_some(Constant::Integer(i64::MIN)),
    };
    if negative { negated(&constant) } else { Some(constant) }
}

/// `0 - number`, or `None` for a string.
pub(crate) fn negated(number: &Constant) -> Option<Constant> {
    match *number {
        Constant::Integer(value) => Some(Constant::Integer(value.wrapping_neg())),
        Constant::Float(value) => Some(Constant::Float(0.0 - value)),
        Constant::Bool(value) => Some(Constant::Integer(-i64::from(value))),
        Constant::Null => Some(Constant::Integer(0)),
        Constant::String(_) => None,
    }
}
