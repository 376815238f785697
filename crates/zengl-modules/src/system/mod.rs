//! The way from a script's strings to the file system. Nothing else makes a path, so the sandbox holds.

pub mod background;
mod device;
mod replace;
#[cfg(any(feature = "csv", feature = "file"))]
mod text_file;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

pub use device::Device;
pub use replace::replace_file;
#[cfg(any(feature = "csv", feature = "file"))]
pub use text_file::TextSource;

use bstr::ByteSlice;
use zengl_vm::module::{Context, Str};
use zengl_vm::{Fault, Result, Vm, fault};

use crate::Invocation;

/// How much of a stream is read at once.
const STEP: usize = 1 << 14;

/// The path that a script means by `bytes`, unless it runs in the sandbox.
pub fn path(cx: &mut Context, bytes: &[u8]) -> Result<PathBuf> {
    cx.require_system_access()?;
    crate::check_quotable(cx, bytes)?;
    let path = as_path(bytes)?;
    // The empty path names nothing, wherever it starts.
    Ok(if bytes.is_empty() {
        PathBuf::new()
    } else {
        cx.state::<RefCell<Invocation>>().borrow().base.join(path)
    })
}

/// The same bytes as the system takes them, for text that names no file of the script's.
pub fn as_path(bytes: &[u8]) -> Result<&Path> {
    bytes.to_path().map_err(|_| fault!("a path must be valid UTF-8 on this system"))
}

/// The real folder of the program file.
pub fn program_folder(cx: &mut Context) -> PathBuf {
    Invocation::folder_of(&cx.state::<RefCell<Invocation>>().borrow().program)
}

/// What `fileTempDir` has made.
pub type TemporaryFolders = RefCell<Vec<tempfile::TempDir>>;

/// Does what dropping the VM would, for a program that ends without that.
pub fn remove_temporary_folders(vm: &mut Vm) {
    vm.state::<TemporaryFolders>().take();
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

#[derive(Clone, Copy)]
pub enum Writing {
    Replace,
    Append,
}

/// Writes a whole file, or to the standard stream that `path` stands for.
pub fn write_file(cx: &mut Context, path: &Path, bytes: &[u8], writing: Writing) -> Result<()> {
    let written = match (Device::standard(Some(cx), path).map_err(failure("write", path))?, writing) {
        (Some(stream), _) => cx.flush().map(|()| stream.write(bytes))?,
        (None, Writing::Replace) => replace::replace_file_for(&cx.interrupter(), path, bytes),
        (None, Writing::Append) => {
            Device::open(&cx.interrupter(), path, File::options().append(true).create(true))
                .and_then(|file| file.write(bytes))
        }
    };
    written.map_err(|error| cx.write_fault(error, failure("write", path)))
}
