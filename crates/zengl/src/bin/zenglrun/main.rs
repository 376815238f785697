//! `zenglrun`: runs a compiled program. It holds no compiler.

#[path = "../shared/mod.rs"]
mod shared;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use clap::Parser;
use shared::compiled;
use shared::failure::{Failure, Outcome, exit_code};
use shared::run_flags::JIT_VARIABLE;
use shared::runner::Runner;

fn main() -> ExitCode {
    let executable = env::current_exe().unwrap_or_default();
    exit_code(match shared::payload::find(&executable) {
        Some(bytes) => run_bundled(&executable, &bytes),
        None => command_line().and_then(|runner| run(&runner)),
    })
}

/// Setting up the parser takes a tenth of a short run, so that waits for an option.
fn command_line() -> Outcome<Runner> {
    let command: Vec<OsString> = env::args_os().skip(1).collect();
    let starts_with_file =
        command.first().and_then(|first| first.as_encoded_bytes().first()).is_some_and(|&byte| byte != b'-');
    if starts_with_file && env::var_os(JIT_VARIABLE).is_none() {
        Ok(Runner { command, ..Runner::default() })
    } else {
        Ok(Runner::try_parse()?)
    }
}

/// Every argument belongs to the script, so the flags have their defaults.
fn run_bundled(executable: &Path, bytes: &[u8]) -> Outcome {
    let damaged = |error| Failure::new(format!("cannot load the bundled program: {error}"));
    let program = zengl_bytecode::file::decode(bytes).map_err(damaged)?;
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let Runner { flags, profile, .. } = Runner::parse_from(["zenglrun", "bundled"]);
    flags.run(program, executable, &arguments, &|_| None, &profile)
}

fn run(Runner { command, flags, profile }: &Runner) -> Outcome {
    let path = Path::new(&command[0]);
    let folder = compiled::folder_of(path);
    let source = |name: &str| {
        let source = folder.join(name);
        // A program names its own sources.
        let source = match flags.confinement(path) {
            Some(confinement) => confinement.resolve(&source).ok()?,
            None => source,
        };
        compiled::is_current(&source, path).then(|| fs::read_to_string(source).ok())?
    };
    flags.run(compiled::read(path)?, path, &command[1..], &source, profile)
}
