//! `zengl bundle`: puts a compiled script in a copy of `zenglrun`.

use std::env::{self, consts::EXE_EXTENSION};
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::output;
use crate::shared::failure::{Failure, Outcome};
use crate::shared::payload;
use crate::source::{self, SourceFlags};

#[derive(Args, Debug)]
pub struct Bundle {
    /// The script
    #[arg(value_name = "FILE.zl")]
    file: PathBuf,
    /// The executable to write [default: beside the script, without its extension]
    #[arg(short, value_name = "PROGRAM")]
    output: Option<PathBuf>,
    #[command(flatten)]
    source: SourceFlags,
}

impl Bundle {
    pub fn execute(self) -> Outcome {
        let target = output::destination(self.output.as_deref(), &self.file, EXE_EXTENSION)?;
        let analysis = self.source.analyze(&self.file)?;
        let program = zengl_bytecode::file::encode(&analysis.assemble().ok_or(Failure::REPORTED)?);
        let runner =
            env::current_exe().unwrap_or_default().with_file_name("zenglrun").with_extension(EXE_EXTENSION);
        let executable = fs::read(&runner).map_err(|error| {
            let message = format!("cannot read `{}`: {error}", runner.display());
            Failure::with_help(
                message,
                "a bundle is a copy of zenglrun, which must be installed beside zengl",
            )
        })?;
        let bytes = payload::add(executable, program)
            .map_err(|error| Failure::file("add the script to", &runner, &error))?;
        output::write_result(&target, &bytes, source::paths(&analysis.syntax.sources).chain([&*runner]))?;
        if target != Path::new("-") && target.is_file() {
            let made_executable =
                fs::metadata(&runner).and_then(|runner| fs::set_permissions(&target, runner.permissions()));
            made_executable.map_err(|error| Failure::file("write", &target, &error))?;
        }
        Ok(())
    }
}
