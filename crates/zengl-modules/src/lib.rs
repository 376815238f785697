//! The standard modules of zengl, written against the VM's public interface as any host's would be.
//!
//! A module is a constant table, so it costs nothing until a script calls into it. What a module keeps
//! between calls is made on first use, through [`Context::state`](zengl_vm::module::Context::state).

mod assertions;
mod builtin;
mod c_float;
mod cache;
mod callback;
mod characters;
#[cfg(feature = "encodings")]
mod charset;
mod clock;
#[cfg(feature = "csv")]
mod csv;
mod entropy;
#[cfg(has_ffi)]
mod ffi;
#[cfg(feature = "file")]
mod file;
#[cfg(feature = "hash")]
mod hash;
#[cfg(feature = "http")]
mod http;
mod json;
mod list;
pub mod manual;
mod math;
mod memory;
mod options;
mod os;
#[cfg(feature = "pcre")]
mod pcre;
mod print;
mod quoting;
mod scan;
mod stdio;
mod string;
mod system;
mod text;
mod time;
mod walk;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub use clock::{Clock, set_clock};
pub use entropy::set_random_seed;
pub use json::{decode_json, encode_json};
use quoting::{brief, check_quotable, within};
pub use stdio::flush_files;
pub use system::{remove_temporary_folders, replace_file};

use zengl_vm::{Module, Vm};

/// Every standard module that the cargo features include.
pub const MODULES: &[Module] = &[
    builtin::MODULE,
    math::MODULE,
    string::MODULE,
    list::MODULE,
    #[cfg(feature = "pcre")]
    pcre::MODULE,
    stdio::MODULE,
    memory::MODULE,
    os::MODULE,
    json::MODULE,
    #[cfg(feature = "csv")]
    csv::MODULE,
    #[cfg(feature = "file")]
    file::MODULE,
    time::MODULE,
    #[cfg(feature = "hash")]
    hash::MODULE,
    #[cfg(feature = "http")]
    http::MODULE,
    assertions::MODULE,
    #[cfg(has_ffi)]
    ffi::MODULE,
];

/// The names that a `def` may take as its value.
pub const DEFINES: &[(&str, i64)] = &[
    ("___BUILTIN_TRUE___", 1),
    ("___BUILTIN_FALSE___", 0),
    ("___BUILTIN_NULL___", 0),
    ("___BUILTIN_WRITE_FILE_MODE_WRITE___", builtin::REPLACE_MODE),
    ("___BUILTIN_WRITE_FILE_MODE_APPEND___", builtin::APPEND_MODE),
];

/// How deep arrays, JSON and templates may be nested for the functions that walk them.
const MAX_NESTING: usize = 10_000;

/// How many bytes of a long string are worked on between two looks at the time limit.
const STRETCH: usize = 1 << 20;

/// Makes every standard module available to `use`, but for the [`unsafe_modules`].
pub fn install(vm: &mut Vm) {
    MODULES.iter().filter(|module| !module.is_unsafe).for_each(|module| vm.add_module(module.clone()));
}

/// Those with which a script can crash the process.
pub fn unsafe_modules() -> impl Iterator<Item = &'static Module> {
    MODULES.iter().filter(|module| module.is_unsafe)
}

/// What a script may know of how it was started.
#[derive(Default)]
pub struct Invocation {
    /// What `osArgs()` gives.
    pub arguments: Vec<Vec<u8>>,
    /// The program file. Templates are looked for first in its folder.
    pub program: PathBuf,
    /// Where the script's relative paths start, if not at the working directory.
    pub base: PathBuf,
}

impl Invocation {
    /// The folder of a program file, or of the file that it is a link to.
    pub fn folder_of(program: &Path) -> PathBuf {
        let real = program.is_symlink().then(|| program.canonicalize().ok()).flatten();
        real.as_deref().unwrap_or(program).parent().map(Path::to_owned).unwrap_or_default()
    }
}

/// Tells the modules how the script was started.
pub fn set_invocation(vm: &mut Vm, invocation: Invocation) {
    vm.state::<RefCell<Invocation>>().replace(invocation);
}
