//! String literals and their escapes.

use super::scanner::Scanner;
use crate::{Diagnostic, TokenKind};

impl Scanner<'_> {
    pub fn string(&mut self, quote: u8) -> (TokenKind, u32) {
        let (bytes, open) = (self.text.as_bytes(), self.at);
        let mut unescaped = Vec::new();
        let mut from = open + 1;
        while let Some(found) = memchr::memchr2(quote, b'\\', &bytes[from..]) {
            let (run, stop) = (&bytes[from..from + found], from + found);
            if bytes[stop] == quote {
                self.at = stop + 1;
                if unescaped.is_empty() {
                    return (TokenKind::String, self.tokens.literals.string(run).0);
                }
                unescaped.extend(run);
                return (TokenKind::String, self.tokens.literals.string(&unescaped).0);
            }
            unescaped.extend(run);
            from = stop + unescape(&bytes[stop..], &mut unescaped);
        }
        self.give_up_string(open)
    }

    /// Reads what follows the `r` of a raw string.
    pub fn raw_string(&mut self) -> (TokenKind, u32) {
        let (open, rest) = (self.at, &self.text.as_bytes()[self.at + 1..]);
        let Some(length) = memchr::memchr(self.byte(0), rest) else { return self.give_up_string(open) };
        self.at += length + 2;
        (TokenKind::String, self.tokens.literals.string(&rest[..length]).0)
    }

    fn give_up_string(&mut self, open: usize) -> (TokenKind, u32) {
        self.diagnostics.push(self.unclosed_string(open));
        self.skip_line();
        (TokenKind::Invalid, 0)
    }

    /// The error for the quote at `open`.
    pub fn unclosed_string(&self, open: usize) -> Diagnostic {
        Diagnostic::error(self.span(open, open + 1), "this string is never closed")
            .help(format!("end it with `{}`", &self.text[open..=open]))
            .awaiting_more(true)
    }

    /// Most strings are meant to end on their line, so what follows an unclosed one is worth checking.
    pub fn skip_line(&mut self) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    }
}

/// Adds what the backslash at the start of `text` stands for, and gives the number of bytes that it takes.
pub(super) fn unescape(text: &[u8], out: &mut Vec<u8>) -> usize {
    let byte = match text[1..] {
        [b'n', ..] => b'\n',
        [b'r', ..] => b'\r',
        [b't', ..] => b'\t',
        [b'v', ..] => 0x0b,
        [b'a', ..] => 0x07,
        [b'b', ..] => 0x08,
        [b'f', ..] => 0x0c,
        [same @ (b'\\' | b'\'' | b'"'), ..] => same,
        [b'u', b'{', ..] => return code_point(text, out),
        _ => {
            let byte = text.get(2..4).filter(|_| text[1] == b'x').and_then(hexadecimal);
            out.push(byte.map_or(b'\\', |byte| byte as u8));
            return if byte.is_some() { 4 } else { 1 };
        }
    };
    out.push(byte);
    2
}

/// `\u{N}`. Without valid digits it stays as it is, braces included.
fn code_point(text: &[u8], out: &mut Vec<u8>) -> usize {
    let end = 3 + text[3..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let is_closed = text.get(end) == Some(&b'}');
    let length = end + usize::from(is_closed);
    match hexadecimal(&text[3..end]).and_then(char::from_u32).filter(|_| is_closed) {
        Some(character) => out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        None => out.extend(&text[..length]),
    }
    length
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    let digits = std::str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?;
    u32::from_str_radix(digits, 16).ok()
}
