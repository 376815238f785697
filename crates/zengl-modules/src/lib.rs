//! The standard modules of zengl, written against the VM's public interface as any host's would be.
//!
//! A module is a constant table, so it costs nothing until a script calls into it. What a module keeps
//! between calls is made on first use, through [`Context::state`].

mod builtin;
mod c_float;
mod cache;
mod characters;
mod clock;
mod entropy;
mod list;
pub mod manual;
mod math;
mod memory;
mod os;
mod pcre;
mod print;
mod scan;
mod stdio;
mod string;
mod system;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub use builtin::decode_json;
pub use clock::{Clock, set_clock};
pub use entropy::set_random_seed;
pub use stdio::flush_files;
pub use system::replace_file;

use zengl_vm::module::{Callee, Context};
use zengl_vm::{Module, Result, Vm, fault};

/// Every standard module.
pub const MODULES: &[Module] = &[
    builtin::MODULE,
    math::MODULE,
    string::MODULE,
    list::MODULE,
    pcre::MODULE,
    stdio::MODULE,
    memory::MODULE,
    os::MODULE,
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

/// Makes every standard module available to `use`.
pub fn install(vm: &mut Vm) {
    MODULES.iter().for_each(|module| vm.add_module(module.clone()));
}

/// What a script may know of how it was started.
#[derive(Default)]
pub struct Invocation {
    /// What `osArgs()` gives.
    pub arguments: Vec<Vec<u8>>,
    /// The folder of the program file, where templates are looked for first.
    pub folder: PathBuf,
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

/// Refuses a text that would pass the memory limit in a message, which triples invalid bytes and is then copied.
fn check_quotable(cx: &Context, text: &[u8]) -> Result<()> {
    cx.check_memory(text.len().saturating_mul(8))
}

/// The function that a script names with the string `'f'` or `'Class.f'`.
fn script_function(cx: &Context, name: &[u8]) -> Result<Callee> {
    check_quotable(cx, name)?;
    let name = String::from_utf8_lossy(name);
    cx.find_function(&name)
        .map(Callee::Script)
        .ok_or_else(|| fault!("the script has no function named `{name}`"))
}
