//! Reads a `.zlc` file, and finds the sources beside it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use zengl_bytecode::Program;
use zengl_bytecode::file::{self, FileError, MAGIC};

use super::failure::{Failure, Outcome};

/// The program in the file, not yet verified.
pub fn read(path: &Path) -> Outcome<Program> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|mut file| {
        // Any other kind of file may be huge, or endless.
        (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == MAGIC { file.read_to_end(&mut bytes) } else { Ok(0) }
    });
    read.map_err(|error| Failure::file("read", path, &error))?;
    file::decode(&bytes).map_err(|error| {
        let name = path.display();
        let help = match (error, path.extension().and_then(|extension| extension.to_str())) {
            (FileError::NotCompiled, Some("zla")) => format!("assemble a listing with `zengl asm {name}`"),
            (FileError::NotCompiled, Some("zlc"))
            | (FileError::Version(_) | FileError::Truncated | FileError::Damaged, _) => {
                "make it again from its source with `zengl compile`".to_owned()
            }
            _ => format!("run a script with `zengl run {name}`, or compile it with `zengl compile {name}`"),
        };
        Failure::with_help(format!("cannot load `{name}`: {error}"), help)
    })
}

/// The folder that a program's file names start from.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Whether `source` is an ordinary file that has not changed since `compiled` was made.
pub fn is_current(source: &Path, compiled: &Path) -> bool {
    let modified = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file)?.modified().ok();
    modified(source).zip(modified(compiled)).is_some_and(|(source, compiled)| source <= compiled)
}
