//! The one engine behind `scanf`, `fscanf` and `sscanf`.
//!
//! An item is measured where it lies in the input's buffer and converted from there, so nothing is
//! copied. The engine asks for more input only when it cannot decide without the next byte, and it
//! never consumes that byte: this is C's one character of push-back.

mod format;
mod numbers;

pub use format::Format;

use zengl_vm::Result;
use zengl_vm::module::{ContextMut, Value};

use crate::STRETCH;
use crate::characters::{self, is_space};
use format::{CharacterSet, Conversion, Directive, Item};

/// What a scan reads.
pub trait Input<'v> {
    /// The bytes that have arrived and are unread.
    fn unread(&self) -> &[u8];
    /// Drops the first `count` unread bytes.
    fn consume(&mut self, count: usize);
    /// Waits for more bytes and adds them to the unread ones. False at the end of input.
    fn read_more(&mut self) -> Result<bool>;
    /// Both at once, to make a string.
    fn context_and_unread(&mut self) -> (&mut ContextMut<'v>, &[u8]);
}

/// Gives the number of assignments, or -1 when the input ends before the first conversion is complete.
/// `targets` are references, and there are enough of them.
pub fn scan<'v>(format: &Format, input: impl Input<'v>, targets: &[Value<'v>]) -> Result<i64> {
    let mut scanner = Scanner { input, targets, consumed: 0, ended: false };
    let (mut assigned, mut converted) = (0, false);
    for directive in &format.directives {
        let outcome = match directive {
            Directive::Space => scanner.skip_space().map(|()| Outcome::Matched)?,
            Directive::Byte(byte) => scanner.literal(*byte)?,
            Directive::Count => {
                scanner.store(Value::int(scanner.consumed as i64)).map(|()| Outcome::Matched)?
            }
            Directive::Convert(conversion) => scanner.convert(conversion)?,
        };
        match (outcome, directive) {
            (Outcome::Matched, Directive::Convert(conversion)) => {
                converted = true;
                assigned += i64::from(conversion.stores);
            }
            (Outcome::Matched, _) => {}
            (Outcome::Ended, _) if !converted => return Ok(-1),
            _ => break,
        }
    }
    Ok(assigned)
}

enum Outcome {
    Matched,
    Mismatch,
    Ended,
}

enum Scanned {
    Int(i64),
    Float(f64),
    Text,
}

/// How many bytes a conversion takes, and its value if they are a whole item.
type Measured = (usize, Option<Scanned>);

struct Scanner<'t, 'v, I> {
    input: I,
    targets: &'t [Value<'v>],
    consumed: usize,
    /// A terminal can go on after an end of input, but one call must not wait twice.
    ended: bool,
}

impl<'v, I: Input<'v>> Scanner<'_, 'v, I> {
    fn literal(&mut self, expected: u8) -> Result<Outcome> {
        Ok(match self.peek(0, 1)? {
            None => Outcome::Ended,
            Some(byte) if byte != expected => Outcome::Mismatch,
            Some(_) => {
                self.consume(1);
                Outcome::Matched
            }
        })
    }

    #[inline]
    fn convert(&mut self, conversion: &Conversion) -> Result<Outcome> {
        if conversion.skips_space {
            self.skip_space()?;
        }
        if self.peek(0, 1)?.is_none() {
            return Ok(Outcome::Ended);
        }
        let width = conversion.width;
        let text = |count, exact: bool| (count >= if exact { width } else { 1 }).then_some(Scanned::Text);
        let (length, scanned) = match &conversion.item {
            Item::Integer { radix, signed } => self.integer(*radix, *signed, width)?,
            Item::Float => self.float(width)?,
            Item::Bytes { set, exact } => {
                let length = self.run(0, width, |byte| set.contains(byte))?;
                (length, text(length, *exact))
            }
            Item::Characters { set, exact } => {
                let (length, count) = self.run_of_characters(set, width)?;
                (length, text(count, *exact))
            }
        };
        match scanned {
            Some(Scanned::Int(n)) if conversion.stores => self.store(n.into())?,
            Some(Scanned::Float(x)) if conversion.stores => self.store(x.into())?,
            Some(Scanned::Text) if conversion.stores => {
                let (cx, unread) = self.input.context_and_unread();
                let text = cx.new_string(&unread[..length])?;
                self.store(text.into())?;
            }
            _ => {}
        }
        self.consume(length);
        Ok(if scanned.is_some() { Outcome::Matched } else { Outcome::Mismatch })
    }

    #[inline]
    fn store(&mut self, value: Value<'v>) -> Result<()> {
        let target = self.targets.split_off_first().and_then(|target| target.as_reference());
        target.map_or(Ok(()), |target| target.store(self.input.context_and_unread().0, value))
    }

    /// The bytes and the number of the next characters in `set`, at most `width` of them.
    fn run_of_characters(&mut self, set: &CharacterSet, width: usize) -> Result<(usize, usize)> {
        let (mut length, mut count) = (0, 0);
        while count < width && self.peek(length, usize::MAX)?.is_some() {
            self.poll()?;
            while is_cut_short(&self.input.unread()[length..]) && self.read_more()? {}
            let (character, bytes) = characters::first(&self.input.unread()[length..]);
            if !set.contains(character.map(u32::from)) {
                break;
            }
            length += bytes;
            count += 1;
        }
        Ok((length, count))
    }

    #[inline]
    fn skip_space(&mut self) -> Result<()> {
        while self.peek(0, 1)?.is_some_and(is_space) {
            self.consume(1);
            if self.consumed.is_multiple_of(STRETCH) {
                self.poll()?;
            }
        }
        Ok(())
    }

    /// The end of the run of accepted bytes that starts at `from`; at most `width`.
    #[inline]
    fn run(&mut self, from: usize, width: usize, mut accept: impl FnMut(u8) -> bool) -> Result<usize> {
        let mut end = from;
        loop {
            let buffered = self.input.unread();
            let visible = &buffered[..buffered.len().min(width).min(end + STRETCH)];
            while let Some(&byte) = visible.get(end) {
                if !accept(byte) {
                    return Ok(end);
                }
                end += 1;
            }
            if end >= width || (end >= buffered.len() && !self.read_more()?) {
                return Ok(end);
            }
            self.poll()?;
        }
    }

    /// The unread byte at `offset`, unless that lies beyond `width` or the input.
    #[inline]
    fn peek(&mut self, offset: usize, width: usize) -> Result<Option<u8>> {
        if offset >= width {
            return Ok(None);
        }
        loop {
            if let Some(&byte) = self.input.unread().get(offset) {
                return Ok(Some(byte));
            }
            if !self.read_more()? {
                break;
            }
        }
        Ok(None)
    }

    fn poll(&mut self) -> Result<()> {
        self.input.context_and_unread().0.poll()
    }

    #[cold]
    fn read_more(&mut self) -> Result<bool> {
        self.ended = self.ended || !self.input.read_more()?;
        Ok(!self.ended)
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.input.consume(count);
        self.consumed += count;
    }
}

/// Whether `bytes` is only the beginning of a UTF-8 sequence.
fn is_cut_short(bytes: &[u8]) -> bool {
    bytes.len() < 4
        && str::from_utf8(bytes).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
}
