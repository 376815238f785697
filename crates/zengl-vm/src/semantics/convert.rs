//! A value as a truth, a number or a text.

use super::number;
use crate::{Result, Value, View, fault};

/// Whether a condition holds: all but 0, 0.0 and `''` is true.
#[inline]
pub fn is_true(value: Value) -> Result<bool> {
    Ok(match value.read()?.view() {
        View::Int(n) => n != 0,
        View::Float(x) => x != 0.0,
        View::Str(text) => !text.is_empty(),
        _ => true,
    })
}

/// An integer or a float. A string gives the number that it starts with.
#[inline]
pub fn to_number(value: Value) -> Result<Value> {
    let value = value.read()?;
    match value.view() {
        View::Int(_) | View::Float(_) => Ok(value),
        View::Str(text) => Ok(number::parse(text.bytes())),
        _ => Err(fault!("{} cannot be used as a number", value.describe())),
    }
}

/// An integer. A float is cut toward zero and saturates; NaN gives 0.
#[inline]
pub fn to_int(value: Value) -> Result<i64> {
    let number = to_number(value)?;
    Ok(number.as_float().map_or(number.bits as i64, |x| x as i64))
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
    match value.view() {
        View::Int(n) => number::write_int(n, out),
        View::Float(x) => number::write_float(x, out),
        View::Str(text) => match text.packed() {
            Some(packed) => {
                // A copy of fixed size needs no call.
                out.extend_from_slice(&packed.to_le_bytes());
                out.truncate(out.len() - size_of::<u128>() + text.len());
            }
            None => out.extend_from_slice(text.bytes()),
        },
        _ => return Err(fault!("{} cannot be used as text", value.describe())),
    }
    Ok(())
}

/// Appends what `print` shows, without the line end.
#[inline]
pub fn write_printed(value: Value, out: &mut Vec<u8>) -> Result<()> {
    out.extend_from_slice(match value.view() {
        View::Array(_) => b"[array or class obj type]",
        View::Reference(_) => b"[addr type]",
        View::Pointer(_) => b"[pointer]",
        View::Object(_) => b"[host object]",
        _ => return write_text(value, out),
    });
    Ok(())
}
