//! A VM's standard streams and arguments.

use std::ffi::{c_char, c_void};
use std::io;

use crate::boundary::{guard, required, texts};
use crate::error::zengl_error;
use crate::vm::zengl_vm;

/// Takes bytes that the script has written. False makes that a run-time error. It must not use the VM.
pub type zengl_writer =
    Option<unsafe extern "C" fn(bytes: *const c_char, length: usize, data: *mut c_void) -> bool>;

/// Stores up to `capacity` bytes of input, and gives their number: 0 at the end. It must not use the VM.
pub type zengl_reader =
    Option<unsafe extern "C" fn(buffer: *mut c_char, capacity: usize, data: *mut c_void) -> usize>;

struct Writer(zengl_writer, *mut c_void);
struct Reader(zengl_reader, *mut c_void);

impl io::Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: this is how the host has promised that its function may be called.
        let is_taken =
            self.0.is_none_or(|write| unsafe { write(bytes.as_ptr().cast(), bytes.len(), self.1) });
        is_taken.then_some(bytes.len()).ok_or_else(|| io::Error::other("the host has refused it"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: as for the writer.
        Ok(self
            .0
            .map_or(0, |read| unsafe { read(buffer.as_mut_ptr().cast(), buffer.len(), self.1) })
            .min(buffer.len()))
    }
}

/// Sends what the script prints to `writer`, or nowhere if that is NULL. `data` must outlive the VM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_set_output(
    vm: Option<&mut zengl_vm>,
    writer: zengl_writer,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| required(vm).map(|vm| vm.context().set_output(Writer(writer, data))))
}

/// The same for what it writes to `stderr()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_set_errors(
    vm: Option<&mut zengl_vm>,
    writer: zengl_writer,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| required(vm).map(|vm| vm.context().set_errors(Writer(writer, data))))
}

/// Makes the script read from `reader`, or find no input if that is NULL. `data` must outlive the VM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_set_input(
    vm: Option<&mut zengl_vm>,
    reader: zengl_reader,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| required(vm).map(|vm| vm.context().set_input(Reader(reader, data))))
}

/// Sets what `osArgs()` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_set_arguments(
    vm: Option<&mut zengl_vm>,
    arguments: *const *const c_char,
    count: usize,
) -> Option<Box<zengl_error>> {
    guard(|| {
        required(vm)?.context().set_arguments(unsafe { texts(arguments, count) }?);
        Ok(())
    })
}
