//! `zengl disasm`.

use std::io::{self, IsTerminal, Stdout};
use std::path::PathBuf;

use annotate_snippets::{Group, Level};
use clap::Args;
use zengl_bytecode::Program;
use zengl_bytecode::listing::Listing;
use zengl_compiler::{Disk, Encoding, Files, decode};

use crate::shared::compiled;
use crate::shared::failure::{Outcome, draw, has_colour};
use crate::{output, source};

#[derive(Args, Debug)]
pub struct Disasm {
    /// What `zengl compile` or `zengl asm` wrote
    #[arg(value_name = "FILE.zlc")]
    file: PathBuf,
    /// Show each source line above its instructions; the sources are looked for beside the .zlc
    #[arg(long)]
    source: bool,
    /// The encoding of those sources, such as gbk [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = source::encoding)]
    encoding: Option<&'static Encoding>,
}

impl Disasm {
    pub fn execute(self) -> Outcome {
        let program = compiled::read(&self.file)?;
        let texts: Vec<String> =
            program.files.iter().filter(|_| self.source).map(|name| self.source_text(name)).collect();
        let sources: Vec<Vec<&str>> = texts.iter().map(|text| text.lines().collect()).collect();
        output::print(|out| {
            write!(out, "{}", Listing { sources: &sources, ..listing_for(&io::stdout(), &program) })
        })
    }

    /// The text of a source, or none after a warning.
    fn source_text(&self, name: &str) -> String {
        let path = compiled::folder_of(&self.file).join(name);
        let content = path.is_file().then(|| Disk.read(&path).ok()).flatten();
        let decoded = content.map(|content| decode(content.as_bytes().to_vec(), self.encoding));
        let problem = match &decoded {
            None => Some("cannot be read, so its lines are not shown"),
            Some(decoded) if decoded.malformed => Some("does not decode; name its encoding with --encoding"),
            Some(_) if !compiled::is_current(&path, &self.file) => {
                Some("is newer than the program, and may not match it")
            }
            Some(_) => None,
        };
        if let Some(problem) = problem {
            draw(Group::with_title(Level::WARNING.primary_title(format!("`{}` {problem}", path.display()))));
        }
        decoded.map(|decoded| decoded.text).unwrap_or_default()
    }
}

/// Plain in a pipe or file; on a terminal, with colour, headings and names.
pub fn listing_for<'a>(stdout: &Stdout, program: &'a Program) -> Listing<'a> {
    let colour = has_colour(stdout);
    Listing { annotated: colour || stdout.is_terminal(), colour, ..Listing::new(program) }
}
