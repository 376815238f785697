//! `zengl repl`. Each input is compiled after the definitions so far, and runs on the same VM.

mod definitions;
mod files;
mod input;
mod session;
mod show;

use std::path::Path;

use clap::Args;
use input::{Entry, Lines, Pending};
use session::Session;

use crate::shared::failure::{Failure, Outcome};
use crate::shared::run_flags::RunFlags;
use crate::source::{Includes, SourceFlags};
use crate::{doc, output};

const HELP: &str = "\
Type statements, or an expression to see its value; the last `;` is optional. `_` holds the last value.
A block goes on over several lines, and a function or class can be defined again. No module needs a `use`.
  :asm    the instructions of the last input
  :doc    the modules; `:doc NAME` shows one, or a function
  :help   this text
  :quit   leave, as Ctrl-D does
Tab completes a name. Ctrl-C drops the input, or stops what is running.
";

#[derive(Args, Debug)]
pub struct Repl {
    #[command(flatten)]
    pub source: SourceFlags,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Repl {
    pub fn execute(self) -> Outcome {
        let includes = Includes(self.flags.confinement(Path::new("")));
        let mut session =
            Session::new(self.flags.vm(Path::new(""), &[]), self.source.bare_library(), includes)?;
        let mut lines = Lines::open(&mut session)?;
        let mut pending = Pending::default();
        loop {
            let line = match lines.next(&session, pending.is_empty())? {
                Entry::Line(line) => line,
                Entry::Cancelled => {
                    pending.take();
                    continue;
                }
                // What is unfinished is compiled all the same, to say what it lacks.
                Entry::End if !pending.is_empty() => return session.evaluate(pending.take()),
                Entry::End => return Ok(()),
            };
            let word = line.trim().trim_end_matches(';').trim_end_matches("()");
            let bare =
                Some(word).filter(|word| ["help", "exit", "quit"].contains(word) && !session.defines(word));
            match line.trim().strip_prefix(':').or(bare).filter(|_| pending.is_empty()) {
                Some("asm") => output::print(|out| out.write_all(session.last_listing().as_bytes()))?,
                Some("help" | "h" | "?") => output::print(|out| out.write_all(HELP.as_bytes()))?,
                Some("quit" | "q" | "exit") => return Ok(()),
                Some(command) if command.split_whitespace().next() == Some("doc") => {
                    _ = doc::show(command.split_whitespace().nth(1)).map_err(Failure::report)
                }
                Some(other) => {
                    _ = Failure::with_help(format!("no command `:{other}`"), "`:help` lists them").report()
                }
                None => {
                    if let Some(text) = pending.add(&line) {
                        session.evaluate(text)?;
                    }
                }
            }
        }
    }
}
