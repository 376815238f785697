//! `zengl fmt`.

use std::path::{Path, PathBuf};

use clap::Args;
use zengl_compiler::{decode, parse_unexpanded};

use crate::output;
use crate::shared::failure::{Failure, Outcome};
use crate::shared::overwrite;
use crate::source::{self, SourceFlags};

#[derive(Args, Debug)]
pub struct Fmt {
    /// Scripts, folders of scripts, or - to filter standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    source: SourceFlags,
}

impl Fmt {
    pub fn execute(self) -> Outcome {
        let options = self.source.options();
        source::for_each_script(&self.paths, |path| {
            let (name, content) = source::read_script(path)?;
            let stored = decode(content.as_bytes().to_vec(), options.encoding);
            let syntax = parse_unexpanded(&name, content, &options);
            source::report(&syntax);
            let text = zengl_editor::format(&syntax).ok_or(Failure::REPORTED)?;
            let bytes = stored.encode_like(&text).ok_or_else(|| {
                Failure::new(format!(
                    "`{}` cannot be written back in {}",
                    name.display(),
                    stored.encoding.name()
                ))
            })?;
            let is_formatted = text == stored.text;
            match (self.check, path == Path::new("-")) {
                (false, true) => output::print(|out| out.write_all(&bytes)),
                _ if is_formatted => Ok(()),
                (true, _) => {
                    output::print(|out| writeln!(out, "{}", name.display())).and(Err(Failure::REPORTED))
                }
                (false, false) => overwrite::replace(path, &bytes),
            }
        })
    }
}
