//! Times zengl beside its peers. Every run is a whole process whose output is checked, the engines take
//! turns, and the figure is the median wall time.

mod chart;
mod measure;
mod report;
mod scripts;
mod tools;

use crate::{cargo, project_root};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs, process::Command};

#[derive(Args)]
pub struct Options {
    /// Which benchmarks to run
    #[arg(long, value_delimiter = ',', default_value = "apps")]
    suite: Vec<Suite>,
    /// Only these rows
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Only these columns, such as zengl,luajit
    #[arg(long, value_delimiter = ',')]
    engines: Vec<String>,
    /// The least number of runs of each; quick rows get more
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Use the programs in this folder instead of building them
    #[arg(long, value_name = "FOLDER")]
    bin: Option<PathBuf>,
    /// Draw docs/images/benchmark.svg from the apps suite
    #[arg(long)]
    chart: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Suite {
    /// Programs shaped like applications, beside LuaJIT and Lua
    Apps,
    /// Small kernels, beside LuaJIT, Lua, Node.js and C
    Programs,
    /// Maps and queues, beside the same work at a tenth of the size
    Scaling,
    /// Module functions and start-up, beside PHP, LuaJIT and C
    Library,
    /// Compiling, loading and checking a large program
    Tools,
    /// The Rust and C APIs beside Lua's C API
    Embedding,
}

/// What a suite needs in order to prepare its rows.
struct Bench<'o> {
    options: &'o Options,
    bin: PathBuf,
    /// The working directory of every run.
    scratch: &'o Path,
}

/// One job, done by several engines that must all print the same.
struct Row {
    name: String,
    contenders: Vec<(&'static str, Command)>,
    /// Writes the file `input`, which is also standard input.
    input: Option<Command>,
    expected: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let bench = Bench { options, bin: build(options)?, scratch: scratch.path() };
    for &suite in &options.suite {
        let rows = match suite {
            Suite::Apps => scripts::rows(&bench, "apps")?,
            Suite::Programs => scripts::rows(&bench, "programs")?,
            Suite::Scaling => scripts::rows(&bench, "scaling")?,
            Suite::Library => scripts::rows(&bench, "library")?,
            Suite::Tools => tools::large_program_rows(&bench)?,
            Suite::Embedding => tools::embedding_rows(&bench)?,
        };
        ensure!(!rows.is_empty() || options.suite.len() > 1, "the suite has no such row");
        let mut table = report::Table::new(&rows);
        for row in rows {
            table.add(measure::measure(&bench, row)?);
        }
        table.finish();
        if options.chart && suite == Suite::Apps {
            let images = project_root().join("docs/images");
            fs::create_dir_all(&images)?;
            fs::write(images.join("benchmark.svg"), chart::draw(&table))?;
        }
    }
    Ok(())
}

fn build(options: &Options) -> Result<PathBuf> {
    if let Some(folder) = &options.bin {
        return Ok(fs::canonicalize(folder)?);
    }
    let build = |target| crate::run(&mut cargo(&["build", "--release", "--package", "zengl", target]));
    // An example turns on features of the tests' dependencies, which the programs must be timed without.
    if options.suite.contains(&Suite::Embedding) {
        build("--example=embed_bench")?;
        crate::run(&mut cargo(&["build", "--release", "--package", "zengl-c"]))?;
    }
    build("--bins")?;
    Ok(project_root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join("release"))
}

impl Bench<'_> {
    fn wants_row(&self, name: &str) -> bool {
        self.options.only.is_empty() || self.options.only.iter().any(|wanted| wanted == name)
    }

    fn command(&self, program: impl AsRef<OsStr>, arguments: &[&dyn AsRef<OsStr>]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.scratch).env_remove("ZENGL_JIT");
        command
    }

    fn ours(&self, program: &str, arguments: &[&dyn AsRef<OsStr>]) -> Command {
        self.command(self.bin.join(program), arguments)
    }

    /// Keeps the contenders that are wanted and installed.
    fn row(&self, name: &str, mut contenders: Vec<(&'static str, Command)>) -> Row {
        let engines = &self.options.engines;
        contenders.retain(|(engine, command)| {
            (engines.is_empty() || engines.iter().any(|wanted| wanted == engine))
                && which::which(command.get_program()).is_ok()
        });
        Row { name: name.to_owned(), contenders, input: None, expected: None }
    }
}

fn sources(folder: &str) -> PathBuf {
    project_root().join("crates/xtask/bench").join(folder)
}
