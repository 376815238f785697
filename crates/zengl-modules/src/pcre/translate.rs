//! Rewrites a Perl-style pattern for the regular expression crates.
//!
//! The result uses no flags and no named classes: case folding, `.`, `\w` and the anchors are spelt out,
//! because the crates give them other meanings than PCRE does. Groups keep their numbers.

use super::class::{self, Class};
use crate::characters::{self, is_space, take_number};
use std::fmt::Write;

/// The letters that change what a pattern means.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub ignore_case: bool,
    pub dot_all: bool,
    pub multi_line: bool,
    pub extended: bool,
    pub ungreedy: bool,
    pub utf8: bool,
}

/// Which engine will run the pattern. An automaton cannot say "before a final LF", so it has two
/// readings of `$`, each exact for some subjects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// An automaton; `$` is the very end.
    EndOfText,
    /// An automaton; `$` is the end of any line.
    EndOfLine,
    /// The backtracker, which is always exact.
    Backtracker,
}

/// A rewritten pattern.
#[derive(Default)]
pub struct Translation {
    pub text: String,
    pub needs_backtracker: bool,
    /// It has `$` outside multi-line mode, or `\Z`.
    pub has_final_anchor: bool,
    /// It has `^` in multi-line mode, which an automaton also matches after a final LF.
    pub has_line_start: bool,
}

pub fn translate(pattern: &[u8], flags: Flags, target: Target) -> Result<Translation, String> {
    let out = Translation::default();
    let mut translator =
        Translator { rest: pattern, flags, target, out, open: Vec::new(), latest: 0, names: Vec::new() };
    let mut repeatable = false;
    while !translator.rest.is_empty() {
        repeatable = translator.element(repeatable)?;
    }
    if translator.open.is_empty() { Ok(translator.out) } else { Err("a `(` is not closed".into()) }
}

pub(super) struct Translator<'p> {
    pub rest: &'p [u8],
    pub flags: Flags,
    target: Target,
    out: Translation,
    /// For each open group, the flags to restore at its `)`, and where its text starts.
    open: Vec<(Flags, usize)>,
    /// Where the text starts that a repeat would apply to.
    latest: usize,
    /// One for each capturing group so far; empty if it has no name.
    names: Vec<&'p [u8]>,
}

/// The crates allow no more.
const MAX_NESTING: usize = 250;
/// A class that no character is in.
const NOTHING: &str = "[a&&b]";
const WORD: &str = "[0-9A-Z_a-z]";

impl<'p> Translator<'p> {
    /// Translates one element, and tells whether a repeat may follow it.
    fn element(&mut self, repeatable: bool) -> Result<bool, String> {
        if let Some(repeat) = self.take_repeat() {
            return if repeatable {
                self.repeat(repeat)
            } else {
                Err("a repeat has nothing to repeat".into())
            };
        }
        let (code, start) = (self.take_code()?, self.out.text.len());
        match u8::try_from(code).unwrap_or(0) {
            b'(' => return self.open_group(repeatable),
            b')' => {
                (self.flags, self.latest) = self.open.pop().ok_or("a `)` has no `(`")?;
                self.emit(")");
                return Ok(true);
            }
            b'|' => {
                self.emit("|");
                return Ok(false);
            }
            b'[' => {
                let class = self.bracketed_class()?;
                class.write(&mut self.out.text, self.flags);
            }
            b'.' => self.emit(if self.flags.dot_all { "(?s:.)" } else { "." }),
            b'^' if !self.flags.multi_line => self.emit(r"\A"),
            b'^' => {
                self.out.has_line_start = true;
                self.emit(if self.target == Target::Backtracker { r"(?:\A|(?m:^)(?!\z))" } else { "(?m:^)" });
            }
            b'$' if self.flags.multi_line => self.emit("(?m:$)"),
            b'$' => self.final_anchor(),
            b'\\' => self.escape()?,
            b'#' if self.flags.extended => {
                self.take_through(b"\n");
                return Ok(repeatable);
            }
            byte if self.flags.extended && is_space(byte) => return Ok(repeatable),
            _ => self.literal(code),
        }
        if self.out.text.len() > start {
            self.latest = start;
        }
        Ok(true)
    }

    /// Takes `*`, `+`, `?` or a count. Any other `{` is an ordinary character.
    fn take_repeat(&mut self) -> Option<&'p [u8]> {
        let mut rest = self.rest.get(1..)?;
        match self.rest[0] {
            b'*' | b'+' | b'?' => {}
            b'{' => {
                take_number(&mut rest)?;
                rest = rest.strip_prefix(b",").unwrap_or(rest);
                take_number(&mut rest);
                rest = rest.strip_prefix(b"}")?;
            }
            _ => return None,
        }
        self.rest.split_off(..self.rest.len() - rest.len())
    }

    fn repeat(&mut self, repeat: &[u8]) -> Result<bool, String> {
        let text = &self.out.text[self.latest..];
        let may_be_empty = ["(?=", "(?!", "(?<", "(?m:", ")", r"\A", r"\z", r"\b", r"\B"]
            .iter()
            .any(|start| text.trim_start_matches("(?:").starts_with(start));
        let is_never = repeat.ends_with(b"0}") && repeat.iter().all(|byte| b"{0,}".contains(byte));
        if is_never && text.starts_with('(') {
            // The crates would drop a group that is repeated no times, and its number with it.
            self.out.text.insert_str(self.latest, &format!("(?:{NOTHING}"));
            self.emit(")?");
        } else {
            // The backtracker refuses to repeat a bare assertion.
            if may_be_empty && self.target == Target::Backtracker {
                self.out.text.insert_str(self.latest, "(?:");
                self.emit(&format!("|{NOTHING})"));
            }
            self.emit(&String::from_utf8_lossy(repeat));
        }
        if self.take(b"+") {
            self.emit_backtracking("+");
        } else if self.take(b"?") != self.flags.ungreedy {
            self.emit("?");
        }
        Ok(false)
    }

    fn open_group(&mut self, repeatable: bool) -> Result<bool, String> {
        if self.open.len() >= MAX_NESTING {
            return Err("its groups are nested too deeply".into());
        }
        let outer = (self.flags, self.out.text.len());
        if !self.take(b"?") {
            self.names.push(b"");
            self.emit("(");
        } else if let Some(kind) =
            ["=", "!", "<=", "<!", ">"].into_iter().find(|kind| self.take(kind.as_bytes()))
        {
            self.emit_backtracking(&format!("(?{kind}"));
        } else if self.take(b"#") {
            return self.take_through(b")").map(|_| repeatable).ok_or("a comment is not closed".into());
        } else if self.take(b"P=") {
            self.latest = outer.1;
            return self.named_reference(b")").map(|()| true);
        } else if self.take(b"P<") || self.take(b"<") || self.take(b"'") {
            let name = self.take_through(b">'").filter(|name| !name.is_empty());
            self.names.push(name.ok_or("a group's name is missing or not closed")?);
            self.emit("(");
        } else if self.inline_flags()? == b':' {
            self.emit("(?:");
        } else {
            return Ok(false);
        }
        self.open.push(outer);
        Ok(false)
    }

    /// Applies the letters of `(?i-s)` or `(?i-s:`, and gives the byte that ends them.
    fn inline_flags(&mut self) -> Result<u8, String> {
        let mut on = true;
        loop {
            match *self.rest.split_off_first().ok_or("a `(` is not closed")? {
                b'i' => self.flags.ignore_case = on,
                b's' => self.flags.dot_all = on,
                b'm' => self.flags.multi_line = on,
                b'x' => self.flags.extended = on,
                b'U' => self.flags.ungreedy = on,
                b'-' => on = false,
                end @ (b')' | b':') => return Ok(end),
                other => return Err(format!("`(?{}` is not supported", other.escape_ascii())),
            }
        }
    }

    /// Translates what follows a `\` outside a class.
    fn escape(&mut self) -> Result<(), String> {
        let before = self.rest;
        match *self.rest.split_off_first().ok_or("the pattern ends in `\\`")? {
            b'A' => self.emit(r"\A"),
            b'z' => self.emit(r"\z"),
            b'Z' => self.final_anchor(),
            b'b' => self.word_boundary(r"\b", "!", "="),
            b'B' => self.word_boundary(r"\B", "=", "!"),
            b'N' => self.emit("."),
            b'R' => self.emit(r"(?:\r\n|[\n-\r])"),
            b'K' => self.emit_backtracking(r"\K"),
            b'E' => {}
            b'Q' => {
                while !self.rest.is_empty() && !self.take(br"\E") {
                    let code = self.take_code()?;
                    self.literal(code);
                }
            }
            b'k' if self.take(b"<") || self.take(b"{") || self.take(b"'") => self.named_reference(b">}'")?,
            b'g' => self.relative_reference()?,
            _ => {
                self.rest = before;
                match take_number(&mut self.rest) {
                    Some(group) if before[0] != b'0' && (group < 10 || group <= self.names.len() as u64) => {
                        self.back_reference(group);
                    }
                    _ => {
                        self.rest = before;
                        self.escaped_class()?.write(&mut self.out.text, self.flags);
                    }
                }
            }
        }
        Ok(())
    }

    fn final_anchor(&mut self) {
        self.out.has_final_anchor = true;
        self.emit(match self.target {
            Target::EndOfText => r"\z",
            Target::EndOfLine => "(?m:$)",
            Target::Backtracker => r"(?=\n?\z)",
        });
    }

    /// The two lookaheads say what must follow a word character, and what must follow any other.
    fn word_boundary(&mut self, escape: &str, after_word: &str, after_other: &str) {
        self.emit(&match self.target {
            Target::Backtracker if self.flags.utf8 => {
                format!("(?:(?<={WORD})(?{after_word}{WORD})|(?<!{WORD})(?{after_other}{WORD}))")
            }
            Target::Backtracker => escape.to_owned(),
            _ => format!("(?-u:{escape})"),
        });
    }

    fn named_reference(&mut self, ends: &[u8]) -> Result<(), String> {
        let name = self.take_through(ends).filter(|name| !name.is_empty());
        let index = self.names.iter().position(|known| Some(*known) == name);
        self.back_reference(index.ok_or("a back reference names no earlier group")? as u64 + 1);
        Ok(())
    }

    /// `\g2`, `\g{2}` and `\g{-1}`.
    fn relative_reference(&mut self) -> Result<(), String> {
        let (braced, backwards) = (self.take(b"{"), self.take(b"-"));
        let number = take_number(&mut self.rest).filter(|_| !braced || self.take(b"}"));
        let next_group = self.names.len() as u64 + 1;
        let group = if backwards { number.and_then(|back| next_group.checked_sub(back)) } else { number };
        self.back_reference(group.ok_or("`\\g` needs the number of a group")?);
        Ok(())
    }

    fn back_reference(&mut self, group: u64) {
        self.out.needs_backtracker = true;
        _ = write!(self.out.text, r"(?{}:\{group})", if self.flags.ignore_case { "i" } else { "" });
    }

    fn literal(&mut self, code: u32) {
        Class::single(code).write(&mut self.out.text, self.flags);
    }

    fn emit(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    fn emit_backtracking(&mut self, text: &str) {
        self.out.needs_backtracker = true;
        self.emit(text);
    }

    pub fn take(&mut self, expected: &[u8]) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    /// Takes everything up to and with the first of `ends`, and gives what came before that.
    pub fn take_through(&mut self, ends: &[u8]) -> Option<&'p [u8]> {
        let rest = std::mem::take(&mut self.rest);
        let end = rest.iter().position(|byte| ends.contains(byte))?;
        self.rest = &rest[end + 1..];
        Some(&rest[..end])
    }

    /// Takes one byte, or one character in UTF-8 mode.
    pub fn take_code(&mut self) -> Result<u32, String> {
        let byte = *self.rest.first().ok_or(class::UNCLOSED)?;
        let (code, length) =
            if self.flags.utf8 { characters::first(self.rest) } else { (Some(byte.into()), 1) };
        self.rest = &self.rest[length..];
        code.map(u32::from).ok_or("it is not valid UTF-8".into())
    }
}
