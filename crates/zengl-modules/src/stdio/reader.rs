//! Reading from standard input or a file, through its buffer.

use zengl_vm::{ReadBuffer, Result, Str, Vm};

use super::file::Device;
use super::handles::{Files, STDIN};
use crate::scan::Input;

pub struct Reader<'a> {
    vm: &'a mut Vm,
    buffer: &'a mut ReadBuffer,
    /// `None` for standard input.
    device: Option<&'a Device>,
}

impl Reader<'_> {
    /// Lends a reader of the file `handle`, or else of standard input.
    #[inline]
    pub fn with<T>(vm: &mut Vm, handle: Option<i64>, visit: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        match handle {
            None | Some(STDIN) => vm.with_input(|vm, buffer| visit(Reader { vm, buffer, device: None })),
            Some(handle) => Files::with(vm, |vm, files| {
                let file = files.get(handle)?;
                file.begin_reading()?;
                visit(Reader { vm, buffer: &mut file.unread, device: Some(&file.device) })
            }),
        }
    }

    /// The next line without its LF or CRLF; `None` at the end.
    #[inline]
    pub fn line(self) -> Result<Option<Str>> {
        self.buffer.read_line(self.vm, |vm, into| read(self.device, vm, into))
    }

    /// Fills `into` as far as the input goes, and gives the number of bytes.
    pub fn fill(mut self, into: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < into.len() && (!self.unread().is_empty() || self.read_more()?) {
            let count = self.unread().len().min(into.len() - filled);
            into[filled..][..count].copy_from_slice(&self.unread()[..count]);
            self.consume(count);
            filled += count;
        }
        Ok(filled)
    }
}

impl Input for Reader<'_> {
    fn unread(&self) -> &[u8] {
        self.buffer.unread()
    }

    fn consume(&mut self, count: usize) {
        self.buffer.consume(count);
    }

    fn read_more(&mut self) -> Result<bool> {
        self.buffer.read_more(self.vm, |vm, into| read(self.device, vm, into))
    }

    fn vm_and_unread(&mut self) -> (&mut Vm, &[u8]) {
        (self.vm, self.buffer.unread())
    }
}

fn read(device: Option<&Device>, vm: &mut Vm, into: &mut [u8]) -> Result<usize> {
    match device {
        Some(device) => device.read(vm, into),
        None => vm.read_input(into),
    }
}
