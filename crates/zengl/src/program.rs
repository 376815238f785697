//! A compiled script.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use zengl_bytecode::{Verified, file, verify};

use crate::{Diagnostic, Error, ErrorKind, Result};

/// A compiled and verified script. Clones share it, and any number of VMs on any threads can run it.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) code: Arc<Verified>,
    /// The file that it comes from.
    pub(crate) path: PathBuf,
    pub(crate) warnings: String,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Program {
    /// The program in the bytes of a `.zlc` file. Any bytes are either refused or safe to run.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::verified(file::decode(bytes).map_err(load_error)?, Path::new(""))
    }

    /// The program in a `.zlc` file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| unreadable(path, &error))?;
        Self::verified(file::decode(&bytes).map_err(load_error)?, path)
    }

    /// The bytes of its `.zlc` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        file::encode(self.code.program())
    }

    /// What the compiler warned of, with source lines; empty if there is nothing.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }

    /// The same, one by one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn verified(program: zengl_bytecode::Program, path: &Path) -> Result<Self> {
        let path = path.to_owned();
        Ok(Self {
            code: Arc::new(verify(program).map_err(load_error)?),
            path,
            warnings: String::new(),
            diagnostics: Vec::new(),
        })
    }
}

fn load_error(why: impl Display) -> Error {
    Error::of_kind(ErrorKind::Load, format!("cannot load the program: {why}"))
}

pub(crate) fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    Error::of_kind(ErrorKind::Load, format!("cannot read `{}`: {error}", path.display()))
}
