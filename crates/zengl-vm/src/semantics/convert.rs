//! A value as a truth, a number or a text.

use super::number;
use crate::{Fault, Result, Str, Tag, TagSet, Value, fault};

/// Whether a condition holds: all but null, false, 0, 0.0 and `''` is true.
#[inline]
pub fn is_true(value: Value) -> Result<bool> {
    let value = value.read()?;
    Ok(value
        .as_str()
        .map(|text| !text.is_empty())
        .or(value.as_float().map(|x| x != 0.0))
        .unwrap_or(value.bits != 0))
}

/// An integer or a float. A string must be a number.
#[inline]
pub fn to_number(value: Value) -> Result<Value> {
    let value = value.read()?;
    as_number(value).ok_or_else(|| no_number(value))
}

/// The integer or float that a plain value computes as, if any.
#[inline]
pub(crate) fn as_number(value: Value) -> Option<Value> {
    match value.as_str() {
        Some(text) => number::parse(text.bytes()),
        None if value.tag == Tag::Float => Some(value),
        None => value.as_int().map(Value::int),
    }
}

#[cold]
fn no_number(value: Value) -> Fault {
    match value.as_str() {
        Some(text) => fault!("the string {} is not a number", quoted(text)),
        None => fault!("{} cannot be used as a number", value.describe()),
    }
}

/// A string for a message, cut short if it is long.
pub(crate) fn quoted(text: Str) -> String {
    const MOST: usize = 60;
    let mut out = Vec::new();
    super::show::write_quoted(&text.bytes()[..text.len().min(MOST)], &mut out);
    String::from_utf8_lossy(&out).into_owned() + if text.len() > MOST { "..." } else { "" }
}

/// An integer. A float is cut toward zero and saturates; NaN gives 0.
#[inline]
pub fn to_int(value: Value) -> Result<i64> {
    to_number(value).map(truncate)
}

#[inline(always)]
pub(crate) fn truncate(number: Value) -> i64 {
    number.as_float().map_or(number.bits as i64, |x| x as i64)
}

/// A float.
#[inline]
pub fn to_float(value: Value) -> Result<f64> {
    let number = to_number(value)?;
    Ok(number.as_float().unwrap_or(number.bits as i64 as f64))
}

/// Appends the text of a number or string.
#[inline]
pub fn write_text(value: Value, out: &mut Vec<u8>) -> Result<()> {
    let value = value.read()?;
    if let Some(text) = value.as_str() {
        match text.packed() {
            Some(packed) => {
                // A copy of fixed size needs no call.
                out.extend_from_slice(&packed.to_le_bytes());
                out.truncate(out.len() - size_of::<u128>() + text.len());
            }
            None => out.extend_from_slice(text.bytes()),
        }
    } else if let Some(x) = value.as_float() {
        number::write_float(x, out);
    } else if TagSet::INTEGRAL.has(value.tag) {
        number::write_int(value.bits as i64, out);
    } else {
        return Err(fault!("{} cannot be used as text", value.describe()));
    }
    Ok(())
}
