//! `zenglrun`: runs a compiled program. It holds no compiler.

#[path = "../shared/mod.rs"]
mod shared;

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use shared::compiled;
use shared::failure::{Outcome, exit_code};
use shared::run_flags::RunFlags;

/// Runs a compiled zengl program
#[derive(Parser)]
#[command(name = "zenglrun", version, override_usage = "zenglrun [OPTIONS] <FILE.zlc> [ARGS]...")]
struct Cli {
    /// What `zengl compile` wrote; all that follows it belongs to the script
    #[arg(value_name = "FILE.zlc", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    flags: RunFlags,
}

fn main() -> ExitCode {
    exit_code(run(&Cli::parse()))
}

fn run(Cli { command, flags }: &Cli) -> Outcome {
    let path = Path::new(&command[0]);
    let folder = compiled::folder_of(path);
    let source = |name: &str| {
        let source = folder.join(name);
        compiled::is_current(&source, path).then(|| fs::read_to_string(source).ok())?
    };
    flags.run(compiled::read(path)?, folder, &command[1..], &source)
}
