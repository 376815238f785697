//! The way from a script's strings to the file system. Nothing else makes a path, so the sandbox holds.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use bstr::ByteSlice;
use zengl_vm::{Fault, Result, Str, Vm, fault};

/// How much of a stream is read between two looks at the limits.
const STEP: usize = 1 << 16;

/// The path that a script means by `bytes`, unless it runs in the sandbox.
pub fn path<'p>(vm: &Vm, bytes: &'p [u8]) -> Result<&'p Path> {
    vm.require_system_access()?;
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
pub fn read_file(vm: &mut Vm, path: &Path) -> Result<io::Result<Str>> {
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
    let (size, mut file) = match opened {
        Ok((metadata, file)) => (if metadata.is_file() { metadata.len() } else { 0 }, file),
        Err(error) => return Ok(Err(error)),
    };
    // A file almost always has the size that it claims, and is then read straight into its string.
    let mut filled = Ok(0);
    let text = vm.new_string_with(size.try_into().unwrap_or(usize::MAX), |bytes| {
        filled = file.read_exact(bytes).map(|()| bytes.len()).or_else(|_| file.rewind().map(|()| 0));
    })?;
    let (mut rest, mut outcome) = (Vec::new(), filled);
    // A device or a pipe claims no size, and may never end.
    while let Ok(filled) = outcome {
        vm.poll().and_then(|()| vm.reserve(&mut rest, STEP))?;
        match (&file).take(STEP as u64).read_to_end(&mut rest) {
            Ok(0) if rest.is_empty() && filled == text.len() => break,
            Ok(0) => {
                let whole = vm.new_string_with(filled + rest.len(), |bytes| {
                    bytes[..filled].copy_from_slice(&text.bytes()[..filled]);
                    bytes[filled..].copy_from_slice(&rest);
                });
                return whole.map(Ok);
            }
            more => outcome = more.map(|_| filled),
        }
    }
    Ok(outcome.map(|_| text))
}

/// Writes a file through a temporary one and a rename, so that it is never seen half written. A link is
/// followed, and permissions are kept. A device or a pipe is simply written to.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().map_or(path.is_symlink(), |existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if existing.is_some() {
        // A rename would get round the protection of a read-only file.
        File::options().write(true).open(&target)?;
    }
    let (folder, create) = (target.parent().unwrap_or(&target), |path: &Path| File::create_new(path));
    let mut temporary = tempfile::Builder::new().prefix(".zengl").make_in(folder, create)?;
    temporary.as_file_mut().write_all(bytes)?;
    existing.map_or(Ok(()), |existing| temporary.as_file().set_permissions(existing.permissions()))?;
    temporary.persist(&target).map(drop).map_err(|failure| failure.error)
}
