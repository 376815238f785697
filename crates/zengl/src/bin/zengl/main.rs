//! `zengl`: the compiler and its tools. Each subcommand has a file.

mod asm;
mod bundle;
mod check;
mod compile;
mod debug;
mod disasm;
mod doc;
mod explore;
mod fmt;
mod host;
mod output;
mod repl;
mod run;
#[path = "../shared/mod.rs"]
mod shared;
mod source;
mod test;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use shared::failure::{Failure, Outcome, exit_code};

/// Compiles, runs and inspects zengl scripts
///
/// `zengl FILE.zl` is short for `zengl run FILE.zl`, and `zengl` alone on a terminal for `zengl repl`.
#[derive(Parser)]
#[command(name = "zengl", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Run,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a script in memory and run it
    Run(run::Run),
    /// Compile a script to a .zlc file, or print a stage of the compiler
    Compile(compile::Compile),
    /// Print the listing of a .zlc file
    Disasm(disasm::Disasm),
    /// Assemble a listing into a .zlc file
    Asm(asm::Asm),
    /// Write one page that links a script's source, tree, listing and control flow
    Explore(explore::Explore),
    /// Run a script in the debugger
    Debug(debug::Debug),
    /// Serve an editor's debugger over the Debug Adapter Protocol, on the standard streams
    Dap(debug::Setting),
    /// Report errors and likely mistakes, and write nothing
    Check(check::Check),
    /// Run the functions test* of each *_test.zl
    Test(test::Test),
    /// Format scripts in place
    Fmt(fmt::Fmt),
    /// Start an interactive prompt
    Repl(repl::Repl),
    /// Show the documentation of a module or a function
    Doc(doc::Doc),
    /// Serve an editor over the Language Server Protocol, on the standard streams
    Lsp {
        /// Accepted because many editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
        #[command(flatten)]
        source: source::SourceFlags,
    },
    /// Make one executable that runs a script and needs nothing else
    Bundle(bundle::Bundle),
    /// Write the man pages into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    exit_code(Cli::try_parse().map_err(Failure::from).and_then(execute))
}

fn execute(Cli { command, run }: Cli) -> Outcome {
    match command {
        None => run.without_subcommand(),
        Some(Command::Run(command)) => command.execute(),
        Some(Command::Compile(command)) => command.execute(),
        Some(Command::Disasm(command)) => command.execute(),
        Some(Command::Asm(command)) => command.execute(),
        Some(Command::Explore(command)) => command.execute(),
        Some(Command::Debug(command)) => command.execute(),
        Some(Command::Dap(setting)) => setting.serve_dap(),
        Some(Command::Doc(command)) => command.execute(),
        Some(Command::Bundle(command)) => command.execute(),
        Some(Command::Man { folder }) => man_pages(&folder),
        Some(Command::Check(command)) => command.execute(),
        Some(Command::Test(command)) => command.execute(),
        Some(Command::Fmt(command)) => command.execute(),
        Some(Command::Repl(command)) => command.execute(),
        Some(Command::Lsp { source, stdio: _ }) => {
            zengl_editor::lsp::serve_standard_streams(&source.library(Path::new(""))?)
                .map_err(|error| Failure::new(format!("the language server stopped: {error}")))
        }
        Some(Command::Completions { shell }) => completions(shell),
    }
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    // clap_complete panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "zengl", &mut script);
    output::print(|out| out.write_all(&script))
}

fn man_pages(folder: &Path) -> Outcome {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .and_then(|()| clap_mangen::generate_to(shared::runner::Runner::command(), folder))
        .map_err(|error| Failure::file("write to", folder, &error))
}

/// Reports a wrong command line as clap does.
fn usage_error(message: impl std::fmt::Display) -> Failure {
    Cli::command().error(clap::error::ErrorKind::ValueValidation, message).into()
}
