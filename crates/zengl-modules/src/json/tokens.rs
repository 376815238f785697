//! The tokens of JSON: white space and comments, strings and numbers.

use memchr::{memchr2, memmem};
use zengl_vm::module::Value;
use zengl_vm::{Fault, Result, fault};

use super::{bytes_equal, plain_run};
use crate::characters;

pub struct Tokens<'t> {
    text: &'t [u8],
    rest: &'t [u8],
    /// The latest string, if it had escapes.
    unescaped: Vec<u8>,
}

pub fn check_encoding(text: &[u8]) -> Result<()> {
    str::from_utf8(text).map(drop).map_err(|error| {
        let mut tokens = Tokens::new(text);
        tokens.rest = &text[error.valid_up_to()..];
        tokens.error("the text is not UTF-8; `fileText` and `strDecode` read other encodings")
    })
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        Self { text, rest: text, unescaped: Vec::new() }
    }

    #[cold]
    pub fn error(&self, problem: &str) -> Fault {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let column =
            characters::split(before.rsplit(|&byte| byte == b'\n').next().unwrap_or(before)).count() + 1;
        match self.text {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, 0, ..] | [_, 0, _, 0, ..] => {
                fault!("the text is UTF-16, but JSON must be UTF-8; `fileText` and `strDecode` convert it")
            }
            _ => fault!("malformed JSON at line {line}, column {column}: {problem}"),
        }
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.rest {
                [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] => self.rest = rest,
                [b'/', ..] => self.skip_comment()?,
                rest => return Ok(rest.first().copied()),
            }
        }
    }

    fn skip_comment(&mut self) -> Result<()> {
        self.rest = match self.rest {
            [_, b'/', body @ ..] => &body[memchr2(b'\n', b'\r', body).unwrap_or(body.len())..],
            [_, b'*', body @ ..] => {
                &body[memmem::find(body, b"*/").ok_or_else(|| self.error("a comment is not closed"))? + 2..]
            }
            _ => return Err(self.error("a `/` starts no comment")),
        };
        Ok(())
    }

    /// Takes the next token if it is this byte.
    #[inline(always)]
    pub fn take(&mut self, expected: u8) -> Result<bool> {
        let is_there = self.peek()? == Some(expected);
        self.rest = &self.rest[usize::from(is_there)..];
        Ok(is_there)
    }

    #[inline]
    pub fn take_word(&mut self, word: &[u8]) -> bool {
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    /// The bytes of the string whose `"` is next.
    #[inline(always)]
    pub fn string(&mut self) -> Result<&[u8]> {
        self.rest = &self.rest[1..];
        let plain = self.plain();
        if self.take_word(b"\"") { Ok(plain) } else { self.escaped_string(plain) }
    }

    #[inline(always)]
    fn plain(&mut self) -> &'t [u8] {
        let length = plain_run(self.rest, |word| bytes_equal(word, b'"') | bytes_equal(word, b'\\'));
        self.rest.split_off(..length).unwrap_or_default()
    }

    fn escaped_string(&mut self, start: &[u8]) -> Result<&[u8]> {
        self.unescaped.clear();
        self.unescaped.reserve(64);
        self.unescaped.extend_from_slice(start);
        while !self.take_word(b"\"") {
            let escape @ [_, letter, rest @ ..] = self.rest else {
                return Err(self.error("a string is not closed"));
            };
            self.rest = rest;
            match letter {
                b'b' => self.unescaped.push(8),
                b'f' => self.unescaped.push(12),
                b'n' => self.unescaped.push(b'\n'),
                b'r' => self.unescaped.push(b'\r'),
                b't' => self.unescaped.push(b'\t'),
                b'u' => self.unicode_escape()?,
                b'"' | b'\\' | b'/' => self.unescaped.push(*letter),
                _ => {
                    self.rest = escape;
                    let letter =
                        String::from_utf8_lossy(characters::split(&escape[1..]).next().unwrap_or_default());
                    return Err(
                        self.error(&format!("`\\{letter}` is no escape; a backslash is written `\\\\`"))
                    );
                }
            }
            let plain = self.plain();
            self.unescaped.extend_from_slice(plain);
        }
        Ok(&self.unescaped)
    }

    fn unicode_escape(&mut self) -> Result<()> {
        let add_digit = |unit: u16, &digit: &u8| Some(unit * 16 + char::from(digit).to_digit(16)? as u16);
        let unit = |text: &[u8]| text.get(..4)?.iter().try_fold(0, add_digit);
        let first = unit(self.rest).ok_or_else(|| self.error("`\\u` needs four hexadecimal digits"))?;
        let second = self.rest[4..].strip_prefix(b"\\u").and_then(unit);
        let decoded = char::decode_utf16([first].into_iter().chain(second)).next().and_then(|one| one.ok());
        let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.rest = &self.rest[if character.len_utf16() == 2 { 10 } else { 4 }..];
        characters::push(&mut self.unescaped, character);
        Ok(())
    }

    #[inline]
    pub fn number<'v>(&mut self) -> Result<Value<'v>> {
        let start = self.rest;
        let negative = self.take_word(b"-");
        if matches!(self.rest, [b'0', b'0'..=b'9', ..]) {
            return Err(self.error("a number cannot start with 0"));
        }
        let magnitude = i128::from(self.digits()?);
        let after_whole = self.rest.len();
        if self.take_word(b".") {
            self.digits()?;
        }
        if let [b'e' | b'E', exponent @ ..] = self.rest {
            self.rest = characters::split_sign(exponent).1;
            self.digits()?;
        }
        Ok(match i64::try_from(if negative { -magnitude } else { magnitude }) {
            Ok(integer) if self.rest.len() == after_whole => integer.into(),
            _ => {
                Value::float(fast_float2::parse(&start[..start.len() - self.rest.len()]).unwrap_or_default())
            }
        })
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<u64> {
        characters::take_number(&mut self.rest).ok_or_else(|| self.error("expected a digit"))
    }
}
