//! Reading from standard input or a file, through its buffer.

use zengl_vm::{ReadBuffer, Result, Str, Vm};

use super::file::NamedDevice;
use super::handles::{Handle, STDIN};
use crate::scan::Input;

pub struct Reader<'a> {
    vm: &'a mut Vm,
    buffer: &'a mut ReadBuffer,
    /// `None` for standard input.
    device: Option<&'a NamedDevice>,
}

impl Reader<'_> {
    /// Lends a reader of the file `handle`, or else of standard input.
    #[inline]
    pub fn with<T>(
        vm: &mut Vm,
        handle: Option<Handle>,
        visit: impl FnOnce(Reader) -> Result<T>,
    ) -> Result<T> {
        match handle {
            None | Some(Handle::Number(STDIN)) => {
                vm.with_input(|vm, buffer| visit(Reader { vm, buffer, device: None }))
            }
            Some(handle) => handle.with_file(|file| {
                file.begin_reading(vm)?;
                visit(Reader { vm, buffer: &mut file.unread, device: Some(&file.named) })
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
        let device = self.device;
        let read = |vm: &mut Vm, into: &mut [u8]| read(device, vm, into);
        while filled < into.len() && (!self.unread().is_empty() || self.buffer.read_more(self.vm, read)?) {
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
        self.buffer.read_more_text(self.vm, |vm, into| read(self.device, vm, into))
    }

    fn vm_and_unread(&mut self) -> (&mut Vm, &[u8]) {
        (self.vm, self.buffer.unread())
    }
}

fn read(device: Option<&NamedDevice>, vm: &mut Vm, into: &mut [u8]) -> Result<usize> {
    match device {
        Some(device) => device.read(vm, into),
        None => vm.read_input(into),
    }
}
