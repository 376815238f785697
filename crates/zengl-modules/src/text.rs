//! The functions of `string` for text as people read it: case, lines, words, columns and numbers.

use bstr::ByteSlice;
use unicode_width::UnicodeWidthStr;
use zengl_vm::module::{Array, Context, Str, Value, View, wrong_type};
use zengl_vm::{Result, fault, module_functions};

use crate::builtin::text::{replace, trim};
use crate::characters;
use crate::string::{find, list_of_strings};

module_functions! {
    extra_arguments: Refused;

    /// The length of `s` in bytes, as `bltStrLen` gives it.
    /// ```zengl
    /// print strLen('né'); // 3
    /// ```
    "strLen" [Reads, StringLength] => fn(_, s: Str) -> usize { s.len() }

    /// `s` without white space, or the characters in `chars`, at its ends. It is `bltTrim`.
    /// ```zengl
    /// print strTrim('  a b \n') + '.'; // a b.
    /// ```
    "strTrim" [Reads] => fn(cx, s: Str, chars: Option<&[u8]>, mode: i64 = 3) -> Result<Str> { trim(cx, s, chars, mode) }

    /// `s` with every `search` replaced, as by `bltStrReplace`.
    /// ```zengl
    /// print strReplace('a-b-c', '-', '+'); // a+b+c
    /// ```
    "strReplace" [Reads] => fn(cx, s: Str, search: &[u8], replacement: Str) -> Result<Str> {
        replace(cx, s, search, replacement)
    }

    /// Whether `part` is in `s`.
    /// ```zengl
    /// print strContains('banana', 'nan'); // 1
    /// ```
    "strContains" [Reads] => fn(_, s: &[u8], part: &[u8]) -> bool { find(s, part).is_some() }

    /// `s` in lower case, by the rules of Unicode.
    /// ```zengl
    /// print strLower('ÉCOLE'); // école
    /// ```
    "strLower" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        change_case(cx, s, u8::to_ascii_lowercase, str::to_lowercase)
    }

    /// `s` in upper case, by the rules of Unicode.
    /// ```zengl
    /// print strUpper('Straße'); // STRASSE
    /// ```
    "strUpper" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        change_case(cx, s, u8::to_ascii_uppercase, str::to_uppercase)
    }

    /// The list of the lines of `s`, without their LF or CRLF. There is no empty last line.
    /// ```zengl
    /// print strLines('a\r\n\nb\n'); // ['a', '', 'b']
    /// ```
    "strLines" [Reads] => fn(cx, s: &[u8]) -> Result<Array> { list_of_strings(cx, 0, s.lines()) }

    /// The list of the pieces of `s` between white space.
    /// ```zengl
    /// print strWords(' to  be\n'); // ['to', 'be']
    /// ```
    "strWords" [Reads] => fn(cx, s: &[u8]) -> Result<Array> {
        if s.is_ascii() {
            let pieces = s.split(|&byte| char::from(byte).is_whitespace());
            return list_of_strings(cx, 8, pieces.filter(|piece| !piece.is_empty()));
        }
        list_of_strings(cx, 8, s.fields_with(char::is_whitespace))
    }

    /// The columns that `s` takes in a terminal.
    /// ```zengl
    /// print strWidth('中文!'); // 5
    /// ```
    "strWidth" [Reads] => fn(_, s: &[u8]) -> usize { columns(s) }

    /// A string or number, filled on the left with `pad` until it takes `width` columns.
    /// ```zengl
    /// print strPadLeft(7, 3, '0'); // 007
    /// ```
    "strPadLeft" [Reads] => fn(cx, s: Value, width: i64, pad: &[u8] = b" ") -> Result<Str> {
        let text = cx.to_text(s)?.bytes();
        cx.build_string(|cx, out| fill(cx, out, text, width, pad).and_then(|()| cx.append(out, text)))
    }

    /// As `strPadLeft`, on the right.
    /// ```zengl
    /// print strPadRight('中', 4, '.') + '|'; // 中..|
    /// ```
    "strPadRight" [Reads] => fn(cx, s: Value, width: i64, pad: &[u8] = b" ") -> Result<Str> {
        let text = cx.to_text(s)?.bytes();
        cx.build_string(|cx, out| cx.append(out, text).and_then(|()| fill(cx, out, text, width, pad)))
    }

    /// The number that `s` is, with nothing around it but white space; or else null. With `point`, which is `'.'` or
    /// `','`, that is the decimal mark, and the other one, a space or `'` may stand between groups of three digits.
    /// ```zengl
    /// print toNumber(' 12 ') + 1;       // 13
    /// print toNumber('3kg') ?? 'none';  // none
    /// print toNumber('1.204,50', ','); // 1204.5
    /// ```
    "toNumber" [Reads] => fn(cx, s: Value, point: Option<&[u8]>) -> Result<Value> {
        let text = match s.view() {
            View::Str(text) => text.bytes().trim_with(char::is_whitespace),
            View::Null | View::Int(_) | View::Float(_) => return Ok(s),
            _ => return Err(wrong_type("s", "a string or a number", s)),
        };
        let number = match point {
            None => Value::parse_number(text),
            Some(&[point @ (b'.' | b',')]) => {
                cx.check_memory(text.len())?;
                without_grouping(text, point).and_then(|plain| Value::parse_number(&plain))
            }
            Some(_) => return Err(fault!("`point` must be '.' or ','")),
        };
        Ok(number.filter(|_| !text.is_empty()).unwrap_or(Value::NULL))
    }

    /// The text of `v` as it is shown inside a printed array.
    /// ```zengl
    /// print show('a\tb'), show(null), show(1 < 2); // 'a\tb' null true
    /// ```
    "show" [Reads] => fn(cx, v: Value) -> Result<Str> { cx.build_string(|cx, out| cx.write_shown(v, out)) }
}

fn change_case<'v>(
    cx: &mut Context<'v>,
    text: &[u8],
    ascii: impl Fn(&u8) -> u8,
    unicode: fn(&str) -> String,
) -> Result<Str<'v>> {
    if text.is_ascii() {
        return cx.new_mapped_string(text, ascii);
    }
    cx.check_memory(text.len().saturating_mul(2))?;
    cx.build_string(|cx, out| {
        // The case of a letter can depend on its word, but never on another line.
        text.lines_with_terminator().flat_map(<[u8]>::utf8_chunks).try_for_each(|chunk| {
            cx.poll()?;
            cx.append(out, unicode(chunk.valid()).as_bytes()).and_then(|()| cx.append(out, chunk.invalid()))
        })
    })
}

fn columns(text: &[u8]) -> usize {
    if text.iter().fold(true, |all, byte| all & (b' '..=b'~').contains(byte)) {
        return text.len();
    }
    <[u8]>::utf8_chunks(text).map(|chunk| chunk.valid().width() + chunk.invalid().len()).sum()
}

/// Appends what `text` lacks of `width`. Spaces stand in for a character of `pad` that is too wide.
fn fill(cx: &Context, out: &mut Vec<u8>, text: &[u8], width: i64, pad: &[u8]) -> Result<()> {
    if columns(pad) == 0 {
        return Err(fault!("`pad` takes no room"));
    }
    let mut lacking = usize::try_from(width).unwrap_or(0).saturating_sub(columns(text));
    cx.reserve(out, lacking)?;
    if let &[byte] = pad {
        out.resize(out.len() + lacking, byte);
        return Ok(());
    }
    for character in std::iter::repeat(pad).flat_map(characters::split) {
        let Some(left) = lacking.checked_sub(columns(character)) else { break };
        cx.poll().and_then(|()| cx.append(out, character))?;
        lacking = left;
    }
    (0..lacking).try_for_each(|_| cx.append(out, b" "))
}

/// The number with a point and no marks between its groups, unless those are misplaced.
fn without_grouping(text: &[u8], point: u8) -> Option<Vec<u8>> {
    let other = if point == b'.' { ',' } else { '.' };
    let text = str::from_utf8(text).ok()?;
    let (whole, fraction) = text.split_at(text.find([char::from(point), 'e', 'E']).unwrap_or(text.len()));
    let mut groups = whole.split([other, ' ', '\'', '\u{a0}', '\u{202f}']);
    let mut plain = groups.next()?.to_owned();
    let first = plain.trim_start_matches(['+', '-']);
    let may_be_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0');
    for group in groups {
        plain += (may_be_grouped && group.len() == 3).then_some(group)?;
    }
    (!fraction.contains(other)).then(|| (plain + &fraction.replace(point as char, ".")).into_bytes())
}
