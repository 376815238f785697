//! Parses a `printf` format into pieces.

use zengl_vm::Result;
use zengl_vm::module::Context;

use crate::characters::{take_length_modifier, take_number};

/// The largest width or precision.
const LARGEST_AMOUNT: u64 = 1_000_000;

/// A whole format, known to be well formed.
pub struct Format {
    /// In order of output.
    pub pieces: Vec<Piece>,
}

/// A run of text, or one `%` directive.
pub enum Piece {
    /// Copied as it is.
    Text(Vec<u8>),
    /// Formats an argument.
    Directive(Directive),
}

/// How one argument is written.
#[derive(Clone, Copy, Default)]
pub struct Directive {
    /// The conversion letter.
    pub letter: u8,
    /// `l`: strings count in characters.
    pub wide: bool,
    /// A length modifier other than `l` and `ll`, which changes nothing.
    pub has_size: bool,
    /// `-`
    pub left: bool,
    /// `+`
    pub plus: bool,
    /// A space.
    pub space: bool,
    /// `#`
    pub alternate: bool,
    /// `0`
    pub zeros: bool,
    /// The least length.
    pub width: usize,
    /// Digits, or the most bytes of a string.
    pub precision: Option<usize>,
    /// The width is `*`.
    pub takes_width: bool,
    /// The precision is `*`.
    pub takes_precision: bool,
}

impl Format {
    /// Checks and parses `text`.
    pub fn parse(cx: &Context, mut text: &[u8]) -> zengl_vm::Result<Self> {
        // A directive, and the text after it with an allocation of its own.
        let each = 2 * size_of::<Piece>() + 32;
        cx.check_memory(
            memchr::memchr_iter(b'%', text).count().saturating_mul(each).saturating_add(text.len()),
        )?;
        let mut pieces = Vec::new();
        while let Some(&byte) = text.split_off_first() {
            cx.poll()?;
            if byte == b'%' && !take(&mut text, b'%') {
                pieces.push(Piece::Directive(Directive::parse(&mut text)?));
            } else if let Some(Piece::Text(run)) = pieces.last_mut() {
                run.push(byte);
            } else {
                pieces.push(Piece::Text(vec![byte]));
            }
        }
        Ok(Self { pieces })
    }
}

impl Directive {
    /// Parses what follows a `%`.
    fn parse(text: &mut &[u8]) -> Result<Self, String> {
        let mut directive = Self::default();
        loop {
            match text.first() {
                Some(b'-') => directive.left = true,
                Some(b'+') => directive.plus = true,
                Some(b' ') => directive.space = true,
                Some(b'#') => directive.alternate = true,
                Some(b'0') => directive.zeros = true,
                _ => break,
            }
            *text = &text[1..];
        }
        (directive.takes_width, directive.width) = take_amount(text)?;
        if take(text, b'.') {
            let (star, precision) = take_amount(text)?;
            (directive.takes_precision, directive.precision) = (star, Some(precision));
        }
        directive.has_size = text.first().is_some_and(|letter| b"hjztL".contains(letter));
        directive.wide = take_length_modifier(text);
        directive.letter = *text.split_off_first().ok_or("the format ends inside a conversion")?;
        if !b"diuoxXeEfFgGaAsc".contains(&directive.letter) {
            return Err(format!("unknown conversion `%{}` in the format", directive.letter.escape_ascii()));
        }
        Ok(directive)
    }

    /// Applies the argument of a `*` width. A negative one aligns to the left.
    pub fn set_width(&mut self, width: i64) -> Result<(), String> {
        self.left |= width < 0;
        self.width = checked_amount(width.unsigned_abs())?;
        Ok(())
    }

    /// Applies the argument of a `*` precision. A negative one counts as none.
    pub fn set_precision(&mut self, precision: i64) -> Result<(), String> {
        self.precision = u64::try_from(precision).ok().map(checked_amount).transpose()?;
        Ok(())
    }

    /// Whether the letter takes a float.
    pub fn is_float(&self) -> bool {
        matches!(self.letter.to_ascii_lowercase(), b'a' | b'e' | b'f' | b'g')
    }
}

fn take(text: &mut &[u8], byte: u8) -> bool {
    text.strip_prefix(&[byte]).map(|rest| *text = rest).is_some()
}

/// Whether the amount is `*`, and its value otherwise.
fn take_amount(text: &mut &[u8]) -> Result<(bool, usize), String> {
    if take(text, b'*') {
        Ok((true, 0))
    } else {
        Ok((false, checked_amount(take_number(text).unwrap_or(0))?))
    }
}

fn checked_amount(amount: u64) -> Result<usize, String> {
    if amount > LARGEST_AMOUNT {
        return Err(format!("a width or precision is at most {LARGEST_AMOUNT}"));
    }
    Ok(amount as usize)
}
