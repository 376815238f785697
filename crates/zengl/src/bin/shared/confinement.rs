//! The source files that a script in the sandbox may include, or have quoted in an error.

use std::io;
use std::path::{Path, PathBuf};

use zengl_modules::Invocation;

/// The script's real folder, and all below it.
pub struct Confinement {
    /// `None` for a script that comes from a pipe or a device, whose folder is not its own.
    root: Option<PathBuf>,
    /// The script's path as it was given.
    script: PathBuf,
}

impl Confinement {
    /// Code that is in no file has the working directory.
    pub fn around(script: &Path) -> Self {
        let is_special = script.metadata().is_ok_and(|metadata| !metadata.is_file());
        let root = Invocation::folder_of(script).join(".").canonicalize().ok().filter(|_| !is_special);
        Self { root, script: script.to_owned() }
    }

    /// The real path of an allowed file. Each step of `path` is checked, and the refusal is the same whether or
    /// not something is there, so a script learns nothing of the outside.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let refusal = || io::Error::other("the sandbox allows only files in the script's folder and below");
        let root = self.root.as_deref().ok_or_else(refusal)?;
        let (mut written, mut real) = (PathBuf::new(), Path::new(".").canonicalize().unwrap_or_default());
        for part in path.components() {
            written.push(part);
            let next = real.join(part);
            real = match next.canonicalize() {
                Ok(found) if found.starts_with(root) || self.script.starts_with(&written) => found,
                Ok(found) if root.starts_with(&found) && (real.starts_with(root) || !next.is_symlink()) => {
                    found
                }
                Err(error) if real.starts_with(root) && !next.is_symlink() => return Err(error),
                _ => return Err(refusal()),
            };
        }
        if real.starts_with(root) && real.is_file() { Ok(real) } else { Err(refusal()) }
    }
}
