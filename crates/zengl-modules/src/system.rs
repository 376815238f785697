//! The way from a script's strings to the file system. Nothing else makes a path, so the sandbox holds.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;
use zengl_vm::{Fault, Result, Vm, fault};

/// The path that a script means by `bytes`, unless it runs in the sandbox.
pub fn path<'p>(vm: &Vm, bytes: &'p [u8]) -> Result<&'p Path> {
    vm.require_system_access()?;
    bytes.to_path().map_err(|_| fault!("a path must be valid UTF-8 on this system"))
}

/// The system's words for `error`, without its number.
pub fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}

/// Turns the failure of `action` on `path` into a run-time error.
pub fn failure(action: &str, path: &Path) -> impl Fn(io::Error) -> Fault {
    move |error| fault!("cannot {action} `{}`: {}", path.display(), reason(&error))
}

/// Appends a whole file to `out`. The outer error is a limit; the inner one is the file's.
pub fn read_file(vm: &Vm, path: &Path, out: &mut Vec<u8>) -> Result<io::Result<()>> {
    const STEP: usize = 1 << 16;
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) => return Ok(Err(error)),
    };
    vm.reserve(out, file.metadata().map_or(0, |metadata| metadata.len()).try_into().unwrap_or(usize::MAX))?;
    // The size is only a hint: a device or a pipe has none, and may never end.
    loop {
        let room = (out.capacity() - out.len()).clamp(STEP, 1 << 26);
        match (&file).take(room as u64).read_to_end(out) {
            Ok(count) if count == room => vm.poll().and_then(|()| vm.check_size(out.len()))?,
            finished => return Ok(finished.map(drop)),
        }
    }
}
