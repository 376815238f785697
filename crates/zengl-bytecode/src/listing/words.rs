//! Cuts one line of a listing into words.

use crate::Constant;

#[derive(Debug)]
pub(crate) enum Word<'a> {
    /// A mnemonic, directive, register, type or source position.
    Name(&'a str),
    /// `prefix(number)`
    Indexed(&'a str, u64),
    Constant(Constant),
}

pub(crate) type Words<'a> = std::slice::Iter<'a, Word<'a>>;

/// Adds the words of `line` to `words`, and tells whether a `;` ends them.
pub(super) fn split<'a>(line: &'a str, words: &mut Vec<Word<'a>>) -> Result<bool, String> {
    if line.trim_end().contains('\r') {
        return Err("a CR alone ends no line: save the listing with LF or CRLF line ends".into());
    }
    let mut rest = line.trim_start();
    loop {
        let ended = rest.starts_with(';');
        let after = if ended { rest[1..].trim_start() } else { rest };
        if after.is_empty() || after.starts_with("//") {
            return Ok(ended);
        }
        if ended {
            return Err("only a `//` comment may follow the `;`: write one instruction a line".into());
        }
        let length = if rest.starts_with('"') {
            let (length, bytes) = string(rest.as_bytes())?;
            words.push(Word::Constant(Constant::String(bytes.into())));
            length
        } else {
            let ends = |(index, each): &(usize, char)| {
                each.is_whitespace() || *each == ';' || rest[*index..].starts_with("//")
            };
            let length = rest.char_indices().find(ends).map_or(rest.len(), |(index, _)| index);
            words.push(word(&rest[..length])?);
            length
        };
        rest = rest[length..].trim_start();
    }
}

fn word(text: &str) -> Result<Word<'_>, String> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let value = text.parse().map_err(|_| format!("{text} does not fit in 64 bits"))?;
        return Ok(Word::Constant(Constant::Integer(value)));
    }
    let indexed = || {
        let (prefix, index) = text.strip_suffix(')')?.split_once('(')?;
        Some(Word::Indexed(prefix, index.parse().ok()?))
    };
    let float = text.parse().ok().filter(|_| !text.starts_with('+')).map(Constant::Float);
    Ok(float
        .or_else(|| Constant::named(text))
        .map(Word::Constant)
        .or_else(indexed)
        .unwrap_or(Word::Name(text)))
}

/// The length and value of the string at the start of `text`.
fn string(text: &[u8]) -> Result<(usize, Vec<u8>), String> {
    let (mut rest, mut bytes) = (&text[1..], Vec::new());
    loop {
        let (byte, length) = match *rest {
            [] => return Err("the string is not closed on its line".into()),
            [b'"', ..] => return Ok((text.len() - rest.len() + 1, bytes)),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', same @ (b'\\' | b'"' | b'\''), ..] => (same, 2),
            [b'\\', b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
                (digit(high) << 4 | digit(low), 4)
            }
            [b'\\', ..] => return Err(r#"the escapes of a listing are \n \r \t \\ \" and \xNN"#.into()),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
