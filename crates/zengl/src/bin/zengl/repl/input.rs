//! Gathers the lines of one input, from a line editor or a pipe.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use zengl_compiler::{Content, Encoding, Options, Syntax, TokenKind, decode, parse_unexpanded};

use super::session::Session;
use crate::shared::failure::{Failure, Outcome, tell};

pub enum Entry {
    Line(String),
    Cancelled,
    End,
}

pub enum Lines {
    Terminal { editor: Box<Editor<Completions, FileHistory>>, history: Option<PathBuf> },
    Piped(Option<&'static Encoding>),
}

fn unreadable(error: impl std::fmt::Display) -> Failure {
    Failure::new(format!("cannot read the input: {error}"))
}

impl Lines {
    pub fn open(session: &mut Session) -> Outcome<Self> {
        if !io::stdin().is_terminal() {
            session.vm.set_input(Box::new(LineByLine));
            return Ok(Self::Piped(session.library.options.encoding));
        }
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let mut editor = Box::new(Editor::with_config(config).map_err(unreadable)?);
        let history = std::env::home_dir().map(|home| home.join(".zengl_history"));
        // The prompt works without a history file, and without Ctrl-C.
        _ = history.as_ref().map(|path| editor.load_history(path));
        let interrupter = session.vm.interrupter();
        _ = ctrlc::set_handler(move || interrupter.interrupt());
        tell(concat!("zengl ", env!("CARGO_PKG_VERSION"), " (:help for help, Ctrl-D to leave)\n"));
        Ok(Self::Terminal { editor, history })
    }

    pub fn next(&mut self, session: &Session, is_first: bool) -> Outcome<Entry> {
        match self {
            Self::Terminal { editor, history } => {
                editor.set_helper(Some(Completions(session.names())));
                match editor.readline(if is_first { ">>> " } else { "... " }) {
                    Ok(line) => {
                        _ = history.as_ref().map(|path| editor.append_history(path));
                        Ok(Entry::Line(line))
                    }
                    Err(ReadlineError::Interrupted) => Ok(Entry::Cancelled),
                    Err(ReadlineError::Eof) => Ok(Entry::End),
                    Err(error) => Err(unreadable(error)),
                }
            }
            Self::Piped(encoding) => {
                let mut line = Vec::new();
                io::stdin().lock().read_until(b'\n', &mut line).map_err(unreadable)?;
                if line.is_empty() {
                    return Ok(Entry::End);
                }
                let decoded = decode(line, *encoding);
                if decoded.malformed {
                    let message = format!("the input is not valid {}", decoded.encoding.name());
                    return Err(Failure::with_help(message, "name its encoding, as in `--encoding gbk`"));
                }
                Ok(Entry::Line(decoded.text.trim_end_matches('\n').to_owned()))
            }
        }
    }
}

/// Standard input, for the script: `read()` gets the line after its own, and leaves the rest to the prompt.
struct LineByLine;

impl Read for LineByLine {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut input = io::stdin().lock();
        let length =
            input.fill_buf()?.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default().read(into)?;
        input.consume(length);
        Ok(length)
    }
}

/// The lines of an input that is not whole yet.
#[derive(Default)]
pub struct Pending {
    text: String,
    /// Blocks and brackets opened, less those closed, going by each line alone.
    balance: i64,
}

/// Up to this size, an input is parsed again after each line. Beyond it, only when it looks balanced.
const ALWAYS_PARSED: usize = 4096;

fn parse(text: &str) -> Syntax {
    parse_unexpanded(Path::new(""), Content::Text(text.to_owned()), &Options::default())
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn take(&mut self) -> String {
        std::mem::take(self).text
    }

    /// Adds a line, and gives the input if it is whole, or wrong beyond mending.
    pub fn add(&mut self, line: &str) -> Option<String> {
        use TokenKind::*;
        self.text.extend([line, "\n"]);
        for token in parse(line).tokens.list {
            self.balance += i64::from(matches!(
                token.kind,
                If | For | While | Do | Switch | Fun | Class | Try | OpenParen | OpenBracket | OpenBrace
            ));
            self.balance -= i64::from(matches!(
                token.kind,
                EndIf
                    | EndFor
                    | EndWhile
                    | DoWhile
                    | EndSwitch
                    | EndFun
                    | EndClass
                    | EndTry
                    | CloseParen
                    | CloseBracket
                    | CloseBrace
            ));
        }
        if self.text.len() > ALWAYS_PARSED && self.balance > 0 {
            return None;
        }
        match parse(&self.text).diagnostics.as_slice().first() {
            Some(_) if !parse(&format!("{};", self.text)).diagnostics.has_errors() => Some(self.take() + ";"),
            Some(error) if error.awaits_more => None,
            _ => Some(self.take()),
        }
    }
}

/// The names that Tab completes.
pub struct Completions(Vec<String>);

impl rustyline::completion::Completer for Completions {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let start =
            line[..cursor].trim_end_matches(|each: char| each.is_alphanumeric() || "_.".contains(each)).len();
        let typed = &line[start..cursor];
        if typed.is_empty() {
            return Ok((cursor, vec!["    ".to_owned()]));
        }
        Ok((start, self.0.iter().filter(|name| name.starts_with(typed)).cloned().collect()))
    }
}

impl rustyline::hint::Hinter for Completions {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completions {}
impl rustyline::validate::Validator for Completions {}
impl rustyline::Helper for Completions {}
