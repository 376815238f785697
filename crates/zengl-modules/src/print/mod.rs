//! The one engine behind `sprintf`, `fprintf` and `bltStr` with a format.

mod fields;
mod floats;
mod format;

use std::cell::RefCell;
use std::rc::Rc;

pub use format::{Directive, Format, Piece};
use zengl_vm::semantics::{number::truncate_exactly, to_float, to_number};
use zengl_vm::{Result, Value, Vm, fault};

use crate::cache::Cache;
use crate::characters;

/// More than any number needs, beyond its width and precision.
const LONGEST_NUMBER: usize = 400;

impl Format {
    /// The parsed form of `text`, from the VM's cache if possible.
    pub fn of(vm: &mut Vm, text: &[u8]) -> Result<Rc<Self>> {
        vm.state::<RefCell<Cache<Self, 256>>>().borrow_mut().get(text, |text| Self::parse(vm, text))
    }

    /// Appends the text for these arguments.
    pub fn write(&self, vm: &mut Vm, arguments: &[Value], out: &mut Vec<u8>) -> Result<()> {
        let mut arguments = arguments.iter();
        let mut next = || arguments.next().ok_or_else(|| fault!("the format needs more arguments"))?.read();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => vm.append(out, text)?,
                &Piece::Directive(mut directive) => {
                    vm.poll()?;
                    if directive.takes_width {
                        directive.set_width(integer(next()?)?)?;
                    }
                    if directive.takes_precision {
                        directive.set_precision(integer(next()?)?)?;
                    }
                    directive.write(vm, next()?, out)?;
                }
            }
        }
        Ok(())
    }
}

impl Directive {
    fn write(&self, vm: &mut Vm, value: Value, out: &mut Vec<u8>) -> Result<()> {
        let text_length =
            value.as_str().map_or(0, |text| text.len().min(self.precision.unwrap_or(usize::MAX)));
        vm.reserve(out, LONGEST_NUMBER + self.width + self.precision.unwrap_or(0) + text_length)?;
        match (self.letter, value.as_str()) {
            (b's', _) | (b'c', Some(_)) => self.write_text(out, vm.to_text(value)?.bytes()),
            (b'c', None) if self.wide => {
                let character = characters::from_code_point(integer(value)?)?;
                self.write_text(out, character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            (b'c', None) => self.write_text(out, &[integer(value)? as u8]),
            _ if self.is_float() => self.write_float(out, to_float(value)?),
            _ => self.write_integer(out, integer(value)?),
        }
        Ok(())
    }
}

#[inline]
fn integer(value: Value) -> Result<i64> {
    let number = to_number(value)?;
    let whole = number.as_float().map_or(number.as_int(), truncate_exactly);
    whole.ok_or_else(|| fault!("{number:?} does not fit in an integer"))
}
