//! What the compiler is told about the world outside the script.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use zengl_bytecode::Constant;

use crate::Encoding;

/// The most bytes that a script may have, with all that it includes.
pub const SOURCE_LIMIT: usize = 256 << 20;

/// The host's side of a compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The module functions, by name. A call of any other unknown function earns a warning.
    pub functions: IndexMap<String, ModuleFunction>,
    /// What a `def` may name as its value, spelt as in the script: `___BUILTIN_TRUE___`.
    pub values: IndexMap<String, Constant>,
    /// Globals that are set from outside the script, as by earlier inputs at a prompt.
    pub globals: Vec<String>,
    /// Modules that are in use although the script has no `use` for them, as at a prompt.
    pub used_modules: Vec<String>,
    /// Those earlier inputs that are compiled again, each with how many of `globals` there were after it. A variable
    /// of one of their anonymous functions stays its own when a later input sets a global of that name.
    pub earlier_inputs: IndexMap<PathBuf, usize>,
    /// The encoding of files without a byte-order mark; UTF-8 if `None`.
    pub encoding: Option<&'static Encoding>,
}

impl Options {
    /// Gives `def X ___NAME___;` its value, as `-D NAME=VALUE` does.
    pub fn define(&mut self, name: &str, value: Constant) {
        self.values.insert(format!("___{name}___"), value.clone());
        self.values.insert(name.to_owned(), value);
    }
}

/// The value of `-D NAME=text`: a number, `true`, `false` or `null` if it reads as one, else a string.
pub fn host_value(text: &str) -> Constant {
    crate::lexer::whole_number(text)
        .or_else(|| Constant::named(text))
        .unwrap_or_else(|| Constant::String(text.as_bytes().into()))
}

/// What the compiler knows of a module function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleFunction {
    /// The module that `use` must name.
    pub module: String,
    /// The fewest arguments that it takes.
    pub min_arguments: usize,
    /// The most, if there is a limit.
    pub max_arguments: Option<usize>,
}

/// A source file as it is stored, or as an editor holds it.
#[derive(Clone, Debug)]
pub enum Content {
    /// Still to be decoded.
    Bytes(Vec<u8>),
    /// Decoded already.
    Text(String),
}

impl Content {
    /// Reads a source, but no further than shows it to be over the limit.
    pub fn read(reader: impl Read, size_hint: u64) -> io::Result<Self> {
        let most = SOURCE_LIMIT as u64 + 1;
        let mut bytes = Vec::with_capacity(size_hint.min(most) as usize);
        reader.take(most).read_to_end(&mut bytes)?;
        Ok(Self::Bytes(bytes))
    }

    /// The bytes that it holds.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Text(text) => text.as_bytes(),
        }
    }
}

/// Where `inc` finds files.
pub trait Files {
    /// The file at `path`, which is already joined to the folder of the including file.
    fn read(&self, path: &Path) -> io::Result<Content>;

    /// One spelling for all paths to a file, so that a repeated or circular `inc` is noticed.
    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    /// Where the relative includes of the file at `path` start: beside the file itself, not beside a link to it.
    fn folder_of(&self, path: &Path) -> PathBuf {
        let real = path.is_symlink().then(|| self.identity(path));
        real.as_deref().unwrap_or(path).parent().map(Path::to_owned).unwrap_or_default()
    }
}

/// The file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Content> {
        let file = File::open(path)?;
        Content::read(&file, file.metadata()?.len())
    }
}
