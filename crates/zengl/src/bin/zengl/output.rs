//! Where results go: standard output, or a file.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::shared::failure::{Failure, Outcome};
use crate::shared::overwrite;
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
    overwrite::check(path, "-o", inputs)?;
    overwrite::replace(path, bytes)
}
