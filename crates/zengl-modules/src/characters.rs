//! Characters in byte strings. A character is one valid UTF-8 sequence, or else one byte.

/// The first character of `bytes`: its code point if it is valid, and its length. Empty input has length 0.
#[inline]
pub fn first(bytes: &[u8]) -> (Option<char>, usize) {
    if let [ascii @ 0..0x80, ..] = bytes {
        return (Some(char::from(*ascii)), 1);
    }
    match bstr::decode_utf8(bytes) {
        (None, length) => (None, length.min(1)),
        valid => valid,
    }
}

/// The bytes of each character in turn.
pub fn split(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (character, rest) = bytes.split_at(first(bytes).1);
        bytes = rest;
        (!character.is_empty()).then_some(character)
    })
}

/// The bytes of the last character; empty for empty input.
#[inline]
pub fn last(bytes: &[u8]) -> &[u8] {
    if let [.., 0..0x80] = bytes {
        return &bytes[bytes.len() - 1..];
    }
    let length = match bstr::decode_last_utf8(bytes) {
        (None, length) => length.min(1),
        (Some(_), length) => length,
    };
    &bytes[bytes.len() - length..]
}

/// The character with this code point, if there is one.
pub fn from_code_point(code: i64) -> Result<char, String> {
    let character = u32::try_from(code).ok().and_then(char::from_u32);
    character.ok_or_else(|| format!("{code} is not a Unicode code point"))
}

/// Appends the UTF-8 form of `character`.
pub fn push(out: &mut Vec<u8>, character: char) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// C's `isspace`, which unlike Rust's counts the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    byte == b' ' || (b'\t'..=b'\r').contains(&byte)
}

/// `bytes` after any white space.
pub fn skip_space(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| is_space(byte)).count()..]
}

/// Whether `bytes` starts with `-`, and the bytes after any sign.
#[inline]
pub fn split_sign(bytes: &[u8]) -> (bool, &[u8]) {
    match bytes {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, bytes),
    }
}

/// Takes leading decimal digits off `bytes`. The number saturates; `None` if there is no digit.
#[inline]
pub fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let (mut number, length) = (0_u64, bytes.len());
    while let [digit @ b'0'..=b'9', rest @ ..] = bytes {
        number = number.saturating_mul(10).saturating_add(u64::from(digit - b'0'));
        *bytes = rest;
    }
    (bytes.len() < length).then_some(number)
}

/// Takes a C length modifier off `bytes`, and tells whether it is a single `l`.
pub fn take_length_modifier(bytes: &mut &[u8]) -> bool {
    let length = match bytes {
        [b'h', b'h', ..] | [b'l', b'l', ..] => 2,
        [b'h' | b'l' | b'j' | b'z' | b't' | b'L', ..] => 1,
        _ => 0,
    };
    let (modifier, rest) = bytes.split_at(length);
    *bytes = rest;
    modifier == b"l"
}
