//! The way from a script's strings to the file system. Nothing else makes a path, so the sandbox holds.

mod device;
mod replace;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

pub use device::Device;
pub use replace::{replace_file, replace_file_for};

use bstr::ByteSlice;
use zengl_vm::module::{Context, Str};
use zengl_vm::{Fault, Result, fault};

/// How much of a stream is read at once.
const STEP: usize = 1 << 14;

/// The path that a script means by `bytes`, unless it runs in the sandbox.
pub fn path<'p>(cx: &Context, bytes: &'p [u8]) -> Result<&'p Path> {
    cx.require_system_access()?;
    crate::check_quotable(cx, bytes)?;
    bytes.to_path().map_err(|_| fault!("a path must be valid UTF-8 on this system"))
}

/// The system's words for `error`, without its number.
pub fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_owned()
}

/// Whether the error means that there is no such file.
pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Turns the failure of `action` on `path` into a run-time error.
pub fn failure(action: &str, path: &Path) -> impl Fn(io::Error) -> Fault {
    move |error| fault!("cannot {action} `{}`: {}", path.display(), reason(&error))
}

/// A whole file as a string. The outer error is a limit; the inner one is the file's.
pub fn read_file<'v>(cx: &mut Context<'v>, path: &Path) -> Result<io::Result<Str<'v>>> {
    let device = match Device::open(&cx.interrupter(), path, File::options().read(true)) {
        Ok(device) => device,
        Err(error) => return Ok(Err(error)),
    };
    // A file almost always has the size that it claims, and is then read straight into its string.
    let (mut file, interrupter, mut filled) = (&device.file, cx.interrupter(), Ok(0));
    let text = cx.new_string_with(device.size.unwrap_or(0).try_into().unwrap_or(usize::MAX), |bytes| {
        let mut pieces = bytes.chunks_mut(1 << 24).take_while(|_| !interrupter.is_requested());
        let read = pieces.try_for_each(|piece| file.read_exact(piece));
        filled = read.map(|()| bytes.len()).or_else(|_| file.rewind().map(|()| 0));
    })?;
    let filled = match filled {
        Ok(filled) => filled,
        Err(error) => return Ok(Err(error)),
    };
    // A device or a pipe claims no size, and may never end.
    let (mut rest, mut piece) = (Vec::new(), [0; STEP]);
    loop {
        let count = device.read(&mut piece);
        cx.poll()?;
        match count {
            Ok(0) => break,
            Ok(count) => cx.append(&mut rest, &piece[..count])?,
            Err(error) => return Ok(Err(error)),
        }
    }
    if rest.is_empty() && filled == text.len() {
        return Ok(Ok(text));
    }
    let whole = cx.new_string_with(filled + rest.len(), |bytes| {
        bytes[..filled].copy_from_slice(&text.bytes()[..filled]);
        bytes[filled..].copy_from_slice(&rest);
    });
    whole.map(Ok)
}
