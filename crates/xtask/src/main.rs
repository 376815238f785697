//! Chores of the repository, run as `cargo xtask COMMAND`.

mod bench;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time zengl beside the other languages that are installed
    Bench(bench::Options),
    /// Write the man pages
    Man {
        /// Where to put them
        #[arg(default_value = "target/man")]
        folder: PathBuf,
    },
    /// Rewrite the module reference and zengl.h from the code
    Generate,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Man { folder } => run(cargo(&["run", "--quiet", "--bin", "zengl", "--", "man"]).arg(folder)),
        // The tests that find these files stale also know how to write them.
        Task::Generate => run(cargo(&["test", "--workspace", "is_up_to_date"]).env("ZENGL_GENERATE", "1")),
    }
}

fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask lies in crates/")
}

fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments).current_dir(project_root());
    command
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
