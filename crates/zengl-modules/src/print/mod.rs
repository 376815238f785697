//! The one engine behind `sprintf`, `fprintf` and `bltStr` with a format.

mod fields;
mod floats;
mod format;

use std::cell::RefCell;
use std::rc::Rc;

pub use format::{Directive, Format, Piece};
use zengl_vm::module::{Context, Str, Value};
use zengl_vm::semantics::number::truncate_exactly;
use zengl_vm::{Result, fault};

use crate::cache::Cache;
use crate::characters;

/// More than any number needs, beyond its width and precision.
const LONGEST_NUMBER: usize = 400;

/// What `sprintf` gives.
#[inline]
pub fn format<'v>(cx: &mut Context<'v>, format: &[u8], arguments: &[Value<'v>]) -> Result<Str<'v>> {
    let format = Format::of(cx, format)?;
    cx.build_string(|cx, out| format.write(cx, arguments, out))
}

impl Format {
    /// The parsed form of `text`, from the VM's cache if possible.
    pub fn of(cx: &mut Context, text: &[u8]) -> Result<Rc<Self>> {
        cx.state::<RefCell<Cache<Self, 256>>>().borrow_mut().get(text, |text| Self::parse(cx, text))
    }

    /// Appends the text for these arguments.
    pub fn write<'v>(&self, cx: &mut Context<'v>, arguments: &[Value<'v>], out: &mut Vec<u8>) -> Result<()> {
        let mut arguments = arguments.iter();
        let mut next = || arguments.next().ok_or_else(|| fault!("the format needs more arguments"))?.read();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => cx.append(out, text)?,
                &Piece::Directive(mut directive) => {
                    cx.poll()?;
                    if directive.takes_width {
                        directive.set_width(integer(next()?)?)?;
                    }
                    if directive.takes_precision {
                        directive.set_precision(integer(next()?)?)?;
                    }
                    directive.write(cx, next()?, out)?;
                }
            }
        }
        Ok(())
    }
}

impl Directive {
    fn write<'v>(&self, cx: &mut Context<'v>, value: Value<'v>, out: &mut Vec<u8>) -> Result<()> {
        let text_length =
            value.as_str().map_or(0, |text| text.len().min(self.precision.unwrap_or(usize::MAX)));
        cx.reserve(out, LONGEST_NUMBER + self.width + self.precision.unwrap_or(0) + text_length)?;
        match (self.letter, value.as_str()) {
            (b's', _) | (b'c', Some(_)) => self.write_text(out, cx.to_text(value)?.bytes()),
            (b'c', None) if self.wide => {
                let character = characters::from_code_point(integer(value)?)?;
                self.write_text(out, character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            (b'c', None) => self.write_text(out, &[integer(value)? as u8]),
            _ if self.is_float() => self.write_float(out, value.to_float()?),
            _ => self.write_integer(out, integer(value)?),
        }
        Ok(())
    }
}

#[inline]
fn integer(value: Value) -> Result<i64> {
    let number = value.to_number()?;
    let whole = number.as_float().map_or(number.as_int(), truncate_exactly);
    whole.ok_or_else(|| fault!("{number:?} does not fit in an integer"))
}
