//! Reading from standard input or a file, through its buffer.

use zengl_vm::module::{Context, ContextMut, Pointer, Str};
use zengl_vm::{ReadBuffer, Result};

use super::file::NamedDevice;
use super::handles::{Handle, STDIN};
use crate::scan::Input;

pub struct Reader<'a, 'v> {
    cx: &'a mut ContextMut<'v>,
    buffer: &'a mut ReadBuffer,
    /// `None` for standard input.
    device: Option<&'a NamedDevice>,
}

impl<'v> Reader<'_, 'v> {
    /// Lends a reader of the file `handle`, or else of standard input.
    #[inline]
    pub fn with<T>(
        cx: &mut ContextMut<'v>,
        handle: Option<Handle<'v>>,
        visit: impl FnOnce(Reader<'_, 'v>) -> Result<T>,
    ) -> Result<T> {
        match handle {
            None | Some(Handle::Number(STDIN)) => {
                cx.with_input(|cx, buffer| visit(Reader { cx, buffer, device: None }))
            }
            Some(handle) => handle.with_file(|file| {
                file.begin_reading(cx)?;
                visit(Reader { cx, buffer: &mut file.unread, device: Some(&file.named) })
            }),
        }
    }

    /// The next line without its LF or CRLF; `None` at the end.
    #[inline]
    pub fn line(self) -> Result<Option<Str<'v>>> {
        self.buffer.read_line(self.cx, |cx, into| read(self.device, cx, into))
    }

    /// Fills `wanted` bytes at `into` as far as the input goes, and gives their number.
    pub fn fill(mut self, into: Pointer<'v>, wanted: usize) -> Result<usize> {
        let mut filled = 0;
        let device = self.device;
        let read = |cx: &mut Context, into: &mut [u8]| read(device, cx, into);
        while filled < wanted && (!self.unread().is_empty() || self.buffer.read_more(self.cx, read)?) {
            let count = self.unread().len().min(wanted - filled);
            into.write(self.cx, filled, &self.buffer.unread()[..count])?;
            self.consume(count);
            filled += count;
        }
        Ok(filled)
    }
}

impl<'v> Input<'v> for Reader<'_, 'v> {
    fn unread(&self) -> &[u8] {
        self.buffer.unread()
    }

    fn consume(&mut self, count: usize) {
        self.buffer.consume(count);
    }

    fn read_more(&mut self) -> Result<bool> {
        self.buffer.read_more_text(self.cx, |cx, into| read(self.device, cx, into))
    }

    fn context_and_unread(&mut self) -> (&mut ContextMut<'v>, &[u8]) {
        (self.cx, self.buffer.unread())
    }
}

fn read(device: Option<&NamedDevice>, cx: &mut Context, into: &mut [u8]) -> Result<usize> {
    match device {
        Some(device) => device.read(cx, into),
        None => cx.read_input(into),
    }
}
