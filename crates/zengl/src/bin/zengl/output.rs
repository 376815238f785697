//! Where results go: standard output, or a file that is never left half written.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use zengl_compiler::{Disk, Files};

use crate::shared::failure::{Failure, Outcome};
use crate::usage_error;

/// Writes to standard output.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(Failure::output)
}

/// The file to write for `input`: the one that `-o` names, or else one beside it with this extension.
pub fn destination(chosen: Option<&Path>, input: &Path, extension: &str) -> Outcome<PathBuf> {
    match chosen {
        Some(path) => Ok(path.to_owned()),
        None if input == Path::new("-") => {
            Err(usage_error("name the output with -o when reading standard input"))
        }
        None => Ok(input.with_extension(extension)),
    }
}

/// Writes a result, unless that would destroy one of `inputs` or any other script.
pub fn write_result<'a>(path: &Path, bytes: &[u8], inputs: impl IntoIterator<Item = &'a Path>) -> Outcome {
    if path == Path::new("-") {
        return print(|out| out.write_all(bytes));
    }
    let target = Disk.identity(path);
    let is_script = target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zl"));
    if target.is_file() && (is_script || inputs.into_iter().any(|input| Disk.identity(input) == target)) {
        let message = format!("`{}` is a source file, and will not be overwritten", path.display());
        return Err(Failure::with_help(message, "name another file with -o"));
    }
    replace(path, bytes)
}

/// Writes through a temporary file and a rename. A link is followed, and permissions are kept.
pub fn replace(path: &Path, bytes: &[u8]) -> Outcome {
    zengl_modules::replace_file(path, bytes).map_err(|error| Failure::file("write", path, &error))
}
