//! The module `os`.

mod child;
#[cfg(feature = "options")]
mod command_line;
mod run;

use std::cell::RefCell;
use std::{env, fs};

use bstr::ByteSlice;
use zengl_vm::module::{Array, Str, Value};
use zengl_vm::{Fault, Module, Result, fault, module, module_functions};

use crate::Invocation;
use crate::clock::{self, clock};
use crate::string::list_of_strings;
use crate::system::{self, failure};

pub const MODULE: Module = module!(
    "os",
    "Arguments, the environment, clocks, folders and other programs.

A relative path starts at the working directory. In the sandbox, the functions that take a path, `osEnv`, `osScriptDir` and
`osRun` are errors.",
    [
        FUNCTIONS,
        #[cfg(feature = "options")]
        command_line::FUNCTIONS,
        run::FUNCTIONS,
    ]
);

module_functions! {
    extra_arguments: Refused;

    /// A new list of the command-line arguments after the program's name.
    /// ```zengl
    /// print bltCount(osArgs()); // 0
    /// ```
    "osArgs" [Reads] => fn(cx) -> Result<Array> {
        let invocation = cx.state::<RefCell<Invocation>>();
        list_of_strings(cx, 0, invocation.borrow().arguments.iter().map(Vec::as_slice))
    }

    /// The environment variable, or `v` (default: `''`) when it is not defined.
    /// ```zengl
    /// print osEnv('REPORT_STYLE', 'plain'); // plain
    /// ```
    "osEnv" [Reads] => fn(cx, name: &[u8], v: Option<Value>) -> Result<Value> {
        cx.require_system_access()?;
        match (name.to_os_str().ok().and_then(env::var_os), v) {
            (None, Some(default)) => Ok(default),
            (text, _) => Ok(cx.new_string(text.unwrap_or_default().as_encoded_bytes())?.into()),
        }
    }

    /// The absolute path of the folder that the program file is in, after links are followed.
    /// ```zengl
    /// print osIsDir(osScriptDir()); // 1
    /// ```
    "osScriptDir" [Reads] => fn(cx) -> Result<Str> {
        cx.require_system_access()?;
        let folder = system::program_folder(cx).join(".");
        // On Windows, the standard library's form is one that `/` cannot be joined to.
        cx.new_string(dunce::canonicalize(&folder).map_err(failure("find", &folder))?.as_os_str().as_encoded_bytes())
    }

    /// Flushes output and ends the program with status `n`, from 0 to 255.
    /// ```zengl
    /// print 'done'; // done
    /// osExit(0);
    /// print 'never';
    /// ```
    "osExit" [Reads] => fn(_, n: i64) -> Result<()> {
        Err(n.try_into().map_or_else(|_| fault!("a status is 0 to 255, not {n}"), Fault::exit))
    }

    /// The Unix time in seconds, an integer.
    /// ```zengl
    /// print osTime() > 1700000000; // 1
    /// ```
    "osTime" [Reads] => fn(cx) -> Result<i64> { Ok(clock::now(cx)?.as_second()) }

    /// Seconds since some fixed moment, a float that never decreases.
    /// ```zengl
    /// start = osClock();
    /// print osClock() - start >= 0; // 1
    /// ```
    "osClock" [Reads] => fn(cx) -> Result<f64> { Ok(clock(cx)?.monotonic().as_secs_f64()) }

    /// Whether a folder is there.
    /// ```zengl
    /// print osIsDir('.'); // 1
    /// ```
    "osIsDir" [Reads] => fn(cx, path: &[u8]) -> Result<bool> { Ok(system::path(cx, path)?.is_dir()) }

    /// The names in a folder, without `.` and `..`, as a list sorted by bytes. A failure is an error.
    /// ```zengl
    /// bltMkdir('logs');
    /// bltWriteFile('logs/b.txt', '');
    /// bltWriteFile('logs/a.txt', '');
    /// print strJoin(osListDir('logs'), ' '); // a.txt b.txt
    /// ```
    "osListDir" [Reads] => fn(cx, path: &[u8]) -> Result<Array> {
        let path = &system::path(cx, path)?;
        let mut names = cx.new_array(0)?;
        for entry in fs::read_dir(path).map_err(failure("list", path))? {
            let name = cx.new_string(entry.map_err(failure("list", path))?.file_name().as_encoded_bytes())?;
            names.push(cx, name)?;
        }
        crate::list::sorted(cx, names.finish())
    }

    /// Renames a file or folder, replacing a file at `to`. A failure is an error.
    /// ```zengl
    /// bltWriteFile('draft.txt', 'text');
    /// osRename('draft.txt', 'final.txt');
    /// print bltFileExists('final.txt'); // 1
    /// ```
    "osRename" [Reads] => fn(cx, from: &[u8], to: &[u8]) -> Result<()> {
        let from = &system::path(cx, from)?;
        fs::rename(from, system::path(cx, to)?).map_err(failure("rename", from))
    }

    /// Removes an empty folder. A failure is an error.
    /// ```zengl
    /// bltMkdir('empty');
    /// osRemoveDir('empty');
    /// print osIsDir('empty'); // 0
    /// ```
    "osRemoveDir" [Reads] => fn(cx, path: &[u8]) -> Result<()> {
        let path = &system::path(cx, path)?;
        fs::remove_dir(path).map_err(failure("remove the folder", path))
    }
}
