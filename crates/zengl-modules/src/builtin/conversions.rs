//! The functions of `builtin` that convert between numbers and text.

use zengl_vm::module::{Argument, Context, Passed, Str, Value, View, wrong_type};
use zengl_vm::{Result, fault, module_functions};

use super::{give, value_if_set};
use crate::c_float;
use crate::characters::{self, skip_space, split_sign, take_number};
use crate::print::{Format, Piece};

module_functions! {
    extra_arguments: Ignored;

    /// An integer. A float is truncated. A string is read as white space, a sign and decimal digits. Out of
    /// range gives the nearest 64-bit value; NaN and arrays give 0.
    /// ```zengl
    /// print bltInt(' 42nd'), bltInt(-2.9); // 42 -2
    /// ```
    "bltInt" [Writes, ToInt] => fn(cx, v: Passed, set: bool = false) -> Result<Value> {
        give(cx, v, set, integer(v.0.read()?))
    }

    /// As `bltInt`, but an array is an error.
    /// ```zengl
    /// print bltConvToInt('17') + 1; // 18
    /// ```
    "bltConvToInt" [Reads, ToInt] => fn(_, v: Value) -> Result<i64> {
        match v.view() {
            View::Null | View::Bool(_) | View::Int(_) | View::Float(_) | View::Str(_) => Ok(integer(v)),
            _ => Err(wrong_type("v", "a number or a string", v)),
        }
    }

    /// A float. A string gives its longest prefix that C's `strtod` takes, or 0. Arrays give 0.
    /// ```zengl
    /// print bltFloat('2.5e3 kg'); // 2500
    /// ```
    "bltFloat" [Writes, ToFloat] => fn(cx, v: Passed, set: bool = false) -> Result<Value> {
        let value = v.0.read()?;
        let parsed = value.as_str().map(|text| c_float::parse_prefix(text.bytes()));
        give(cx, v, set, parsed.or(f64::accept(value)).unwrap_or(0.0))
    }

    /// The text that `print` shows; `''` for a reference to something unset. A number goes through `format`,
    /// which holds text, `%%` and at most one C conversion out of `d i u o x X c e E f F g G`. Without a format,
    /// `set` is the second argument.
    /// ```zengl
    /// print bltStr(12) + 3;          // 123
    /// print bltStr(99.5, '%.2f%%');  // 99.50%
    /// ```
    "bltStr" [Writes] => fn(cx, v: Passed, format: Option<Value>, set: Option<Value>) -> Result<Value> {
        let text_format = format.and_then(Value::as_str);
        let set = if text_format.is_some() { set } else { format };
        let set = set.map_or(Ok(false), |flag| bool::check(flag, "set"))?;
        let text = match (value_if_set(v)?, text_format) {
            (None, _) => cx.new_string(b""),
            (Some(number), Some(format)) if f64::accept(number).is_some() => format_number(cx, number, format),
            (Some(value), _) => cx.show(value),
        };
        give(cx, v, set, text)
    }

    /// `n` in decimal, filled on the left to `width` with the first character of `pad`.
    /// ```zengl
    /// print bltIntToStr(7, 3, '0'); // 007
    /// ```
    "bltIntToStr" [Reads] => fn(cx, n: i64, width: i64, pad: &[u8]) -> Result<Str> {
        let mut digits = itoa::Buffer::new();
        let (digits, pad) = (digits.format(n).as_bytes(), &pad[..characters::first(pad).1]);
        let fill = (width.max(0) as usize).saturating_sub(digits.len()).saturating_mul(pad.len());
        cx.new_string_with(fill.saturating_add(digits.len()), |out| {
            out[..fill].iter_mut().zip(pad.iter().cycle()).for_each(|(to, from)| *to = *from);
            out[fill..].copy_from_slice(digits);
        })
    }
}

fn integer(value: Value) -> i64 {
    match value.view() {
        View::Bool(truth) => truth.into(),
        View::Int(n) => n,
        View::Float(x) => x as i64,
        View::Str(text) => {
            let (negative, mut digits) = split_sign(skip_space(text.bytes()));
            let magnitude = take_number(&mut digits).unwrap_or(0);
            if negative {
                0_i64.saturating_sub_unsigned(magnitude)
            } else {
                0_i64.saturating_add_unsigned(magnitude)
            }
        }
        _ => 0,
    }
}

fn format_number<'v>(cx: &mut Context<'v>, number: Value<'v>, format: Str<'v>) -> Result<Str<'v>> {
    let format = Format::of(cx, format.bytes())?;
    let mut directives = format.pieces.iter().filter_map(|piece| match piece {
        Piece::Directive(directive) => Some(directive),
        Piece::Text(_) => None,
    });
    let number = match (directives.next(), directives.next()) {
        (None, _) => number,
        (Some(only), None)
            if !(b"saA".contains(&only.letter)
                || only.takes_width
                || only.takes_precision
                || only.has_size) =>
        {
            if only.is_float() {
                number
            } else {
                integer(number).into()
            }
        }
        _ => {
            return Err(fault!(
                "the format may hold one conversion out of d i u o x X c e E f F g G, with no `*` and no size but `l` or `ll`"
            ));
        }
    };
    cx.build_string(|cx, out| format.write(cx, &[number], out))
}
