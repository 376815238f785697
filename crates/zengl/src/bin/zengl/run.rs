//! `zengl run`, and `zengl` without a subcommand.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;

use clap::{Args, CommandFactory};
use zengl_compiler::{Content, did_you_mean};

use crate::repl::Repl;
use crate::shared::failure::{Failure, Outcome, tell};
use crate::shared::profile_flags::ProfileFlags;
use crate::shared::run_flags::RunFlags;
use crate::source::{SourceFlags, text_by_name};
use crate::{Cli, usage_error};

#[derive(Args, Debug)]
pub struct Run {
    /// The script, or - for standard input; all that follows it belongs to the script
    #[arg(value_name = "FILE.zl", trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Run this code in place of a file
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    code: Option<String>,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    flags: RunFlags,
    #[command(flatten)]
    profile: ProfileFlags,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let (analysis, arguments) = match (self.code, &self.command[..]) {
            (Some(code), arguments) => (
                self.source.analyze_content(Path::new("<code>"), Content::Text(code), &self.flags),
                arguments,
            ),
            (None, [path, arguments @ ..]) => {
                (self.source.analyze_to_run(Path::new(path), &self.flags)?, arguments)
            }
            (None, []) => return Err(usage_error("name a script, or pass code with -e")),
        };
        let program = analysis.assemble().ok_or(Failure::REPORTED)?;
        let sources = analysis.into_sources();
        let text = text_by_name(&sources, program.files.clone());
        self.flags.run(program, &sources.files()[0].path, arguments, &text, &self.profile)
    }

    pub fn without_subcommand(self) -> Outcome {
        match self.command.first().map(Path::new) {
            _ if self.code.is_some() => {}
            None if io::stdin().is_terminal() => {
                return Repl { source: self.source, flags: self.flags }.execute();
            }
            None => {
                tell(&Cli::command().render_help().to_string());
                return Err(Failure::Status(2));
            }
            Some(word) if word.extension().is_none() && word != Path::new("-") && !word.exists() => {
                let (word, cli) = (word.to_string_lossy(), Cli::command());
                if cli.find_subcommand(&*word).is_some() {
                    return Err(usage_error(format!("put the flags after `{word}`")));
                }
                let similar = did_you_mean(&word, cli.get_subcommands().map(clap::Command::get_name));
                let similar = similar.map(|similar| format!("; {similar}")).unwrap_or_default();
                return Err(usage_error(format!("`{word}` is neither a command nor a file{similar}")));
            }
            Some(_) => {}
        }
        self.execute()
    }
}
