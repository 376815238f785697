//! Values to JSON.

use std::io::Write;

use zengl_vm::module::{Array, Context, Passed, Str, Value, View};
use zengl_vm::semantics::number::{write_float, write_int};
use zengl_vm::{Result, fault};

use super::{NOT_ASCII, bytes_below, bytes_equal, plain_run};
use crate::builtin::value_if_set;
use crate::print::Directive;
use crate::walk::{Step, Walk};

#[derive(Clone, Copy)]
pub struct Style {
    /// Spaces for each level; 0 keeps all on one line.
    pub indent: usize,
    /// Whether every `/` is escaped, and not only one that could close an HTML element.
    pub escapes_slashes: bool,
}

/// Every value is followed by a comma, which the end of its container takes back.
pub fn encode<'v>(cx: &Context<'v>, value: Value<'v>, style: Style, out: &mut Vec<u8>) -> Result<()> {
    let mut walk = Walk::new();
    write_value(cx, value, style, &mut walk, out)?;
    while let Some(step) = walk.step() {
        cx.poll()?;
        match step {
            Step::Element { array, index, value, note: is_object, .. } => {
                if style.indent > 0 {
                    start_line(cx, walk.depth() * style.indent, out)?;
                }
                if is_object {
                    match array.name_of(index) {
                        name if let Some(key) = name.as_str() => write_string(cx, key, style, b':', out)?,
                        name => write_other_name(cx, array, name, out)?,
                    }
                    if style.indent > 0 {
                        out.push(b' ');
                    }
                }
                write_value(cx, value, style, &mut walk, out)?;
            }
            Step::Leave(is_object) => {
                if out.pop_if(|last| *last == b',').is_some() && style.indent > 0 {
                    start_line(cx, walk.depth() * style.indent, out)?;
                }
                out.extend_from_slice(if is_object { b"}," } else { b"]," });
            }
        }
    }
    out.pop();
    Ok(())
}

fn start_line(cx: &Context, spaces: usize, out: &mut Vec<u8>) -> Result<()> {
    cx.reserve(out, spaces + 64)?;
    out.push(b'\n');
    out.resize(out.len() + spaces, b' ');
    Ok(())
}

/// Writes a key that is no string, or an index.
fn write_other_name<'v>(
    cx: &Context<'v>,
    array: Array<'v>,
    name: Value<'v>,
    out: &mut Vec<u8>,
) -> Result<()> {
    cx.reserve(out, 64)?;
    out.push(b'"');
    let start = out.len();
    match name.view() {
        View::Float(x) => write_exact_float(x, out),
        View::Int(n) => write_int(n, out),
        View::Null | View::Bool(_) => cx.write_shown(name, out)?,
        _ => return Err(fault!("JSON has no name for a key that is {}", name.describe())),
    }
    if array.find_bytes(&out[start..]).and_then(|index| array.element(index)).is_some() {
        let text = String::from_utf8_lossy(&out[start..]);
        return Err(fault!("{text} and '{text}' would have the same name in JSON"));
    }
    out.extend_from_slice(b"\":");
    Ok(())
}

#[inline(always)]
fn write_value<'v>(
    cx: &Context<'v>,
    value: Value<'v>,
    style: Style,
    walk: &mut Walk<'v, bool>,
    out: &mut Vec<u8>,
) -> Result<()> {
    cx.reserve(out, 64)?;
    match value_if_set(Passed(value))?.map(Value::view) {
        None | Some(View::Null) => out.extend_from_slice(b"null"),
        Some(View::Bool(truth)) => out.extend_from_slice(if truth { b"true" } else { b"false" }),
        Some(View::Int(n)) => write_int(n, out),
        Some(View::Float(x)) if x.is_finite() => write_exact_float(x, out),
        Some(View::Float(x)) => return Err(fault!("JSON has no form for {x}")),
        Some(View::Str(text)) => return write_string(cx, text, style, b',', out),
        Some(View::Array(array)) => {
            let is_object = array.is_map()
                || array.has_gaps()
                || (array.has_keys() && array.elements().any(|(index, _)| array.key_at(index).is_some()));
            out.push(if is_object { b'{' } else { b'[' });
            return walk.enter(array, is_object);
        }
        Some(_) => return Err(fault!("JSON has no form for {}", value.read()?.describe())),
    }
    out.push(b',');
    Ok(())
}

fn write_exact_float(x: f64, out: &mut Vec<u8>) {
    // Most are prices and measurements. Fifteen digits or fewer that read back are the shortest.
    let thousandths = (x.abs() * 1e3 + 0.5) as i64;
    if (1..10_i64.pow(15)).contains(&thousandths) && thousandths as f64 / 1e3 == x.abs() {
        out.extend((x < 0.0).then_some(b'-'));
        write_int(thousandths / 1000, out);
        let digit = |unit| b'0' + (thousandths / unit % 10) as u8;
        out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
        while out.pop_if(|last| *last == b'0').is_some() {}
        out.pop_if(|last| *last == b'.');
        return;
    }
    let start = out.len();
    write_float(x, out);
    if fast_float2::parse(&out[start..]) != Ok(x) {
        out.truncate(start);
        Directive { letter: b'g', precision: Some(17), ..Directive::default() }.write_float(out, x);
    }
}

#[inline(always)]
fn write_string<'v>(
    cx: &Context<'v>,
    string: Str<'v>,
    style: Style,
    then: u8,
    out: &mut Vec<u8>,
) -> Result<()> {
    let escaped = |word| {
        bytes_below(word, b' ') | bytes_equal(word, b'"') | bytes_equal(word, b'\\') | bytes_equal(word, b'/')
    };
    let mut text = string.bytes();
    out.push(b'"');
    if text.len() <= 16 && plain_run(text, |word| escaped(word) | word & NOT_ASCII) == text.len() {
        cx.append_text(out, string.into())?;
        text = &[];
    } else if str::from_utf8(text).is_err() {
        let text = crate::brief(cx, string.into())?;
        return Err(fault!(
            "JSON has no form for {text}, which is not UTF-8; see `strDecode` and `bltBase64Encode`"
        ));
    }
    while !text.is_empty() {
        let (plain, rest) = text.split_at(plain_run(text, escaped));
        cx.poll().and_then(|()| cx.reserve(out, plain.len() + 8))?;
        out.extend_from_slice(plain);
        let Some((&byte, rest)) = rest.split_first() else { break };
        match byte {
            b'/' if !style.escapes_slashes && out.last() != Some(&b'<') => out.push(byte),
            b' '.. => out.extend_from_slice(&[b'\\', byte]),
            8..=10 | 12 | 13 => out.extend_from_slice(&[b'\\', b"btn.fr"[usize::from(byte - 8)]]),
            _ => _ = write!(out, "\\u{byte:04x}"),
        }
        text = rest;
    }
    out.extend_from_slice(&[b'"', then]);
    Ok(())
}
