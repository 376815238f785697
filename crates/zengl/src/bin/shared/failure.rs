//! How a command fails, and how that is told to the user.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{Group, Level, Renderer};
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};

/// The result of a command.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command stopped.
#[derive(Debug)]
pub enum Failure {
    /// Still to be reported. The status is 1.
    Error { message: String, help: Option<String> },
    /// All that there is to say has been said.
    Status(u8),
}

impl Failure {
    /// An error that has been reported.
    pub const REPORTED: Self = Self::Status(1);

    pub fn new(message: impl Into<String>) -> Self {
        Self::Error { message: message.into(), help: None }
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Error { message: message.into(), help: Some(help.into()) }
    }

    /// "cannot `verb` `path`".
    pub fn file(verb: &str, path: &Path, error: &io::Error) -> Self {
        Self::new(format!("cannot {verb} `{}`: {error}", path.display()))
    }

    /// A failed write to standard output. If its reader has gone, there is nothing to report.
    pub fn output(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::REPORTED,
            _ => Self::new(format!("cannot write the output: {error}")),
        }
    }

    /// Prints the message, if there is one, and gives the exit status.
    pub fn report(self) -> u8 {
        match self {
            Self::Status(status) => status,
            Self::Error { message, help } => {
                let title = Group::with_title(Level::ERROR.primary_title(message));
                draw(title.elements(help.map(|help| Level::HELP.message(help))));
                1
            }
        }
    }
}

/// Prints what the parser of the command line has to say instead of a command: help, the version or a mistake.
impl From<clap::Error> for Failure {
    fn from(answer: clap::Error) -> Self {
        match answer.print() {
            Err(error) if !answer.use_stderr() => Self::output(error),
            _ => Self::Status(answer.exit_code() as u8),
        }
    }
}

/// Ends a program's `main`.
pub fn exit_code(outcome: Outcome) -> ExitCode {
    outcome.err().map_or(0, Failure::report).into()
}

/// Whether `stream` is a terminal, unless `NO_COLOR` or `CLICOLOR_FORCE` decides.
pub fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

pub fn draw(message: Group) {
    let renderer = if has_colour(&io::stderr()) { Renderer::styled() } else { Renderer::plain() };
    tell(&(renderer.render(&[message]) + "\n"));
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn tell(text: &str) {
    _ = AutoStream::auto(io::stderr()).write_all(text.as_bytes());
}
