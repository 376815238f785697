//! A compiled pattern. Finite automata run it in linear time wherever they are exact, after a [`Direct`] look
//! at the next bytes if it is simple. The backtracker, whose steps are limited, runs the rest. Each engine is
//! built at its first use.

use super::direct::Direct;
use super::translate::{Flags, Target, Translation, translate};
use fancy_regex::{ByteSet, BytesMode, RegexInput, RegexOptionsBuilder};
use regex_automata::{Input, meta, util::primitives::NonMaxUsize, util::syntax};
use std::ops::{ControlFlow, Range};
use zengl_vm::Result;
use zengl_vm::module::Context;

/// The steps that the backtracker may take from one starting position.
const BACKTRACK_LIMIT: usize = 5_000_000;
/// The bytes of one automaton. `\p{L}{255}` takes more than ten million.
const SIZE_LIMIT: usize = 48 << 20;

pub struct Pattern {
    source: Box<[u8]>,
    flags: Flags,
    shape: Translation,
    end_of_text: Option<Automaton>,
    end_of_line: Option<Automaton>,
    backtracker: Option<Backtracker>,
    /// The start and end of each group in the latest match.
    slots: Vec<Option<NonMaxUsize>>,
}

struct Automaton {
    regex: meta::Regex,
    cache: Box<meta::Cache>,
    direct: Option<Box<Direct>>,
    slots: usize,
}

struct Backtracker {
    regex: fancy_regex::Regex,
    /// The bytes that a match can start with, if they are known.
    first_bytes: Option<ByteSet>,
}

/// A subject, with the engine that suits it.
pub struct Subject<'s> {
    pub text: &'s [u8],
    target: Target,
}

impl Pattern {
    pub fn new(source: &[u8], mut flags: Flags) -> Result<Self, String> {
        let unmarked = source.strip_prefix(b"(*UTF8)").or_else(|| source.strip_prefix(b"(*UTF)"));
        flags.utf8 |= unmarked.is_some();
        let source: Box<[u8]> = unmarked.unwrap_or(source).into();
        let shape = translate(&source, flags, Target::EndOfText).map_err(bad_pattern)?;
        let slots = Vec::new();
        Ok(Self { source, flags, shape, end_of_text: None, end_of_line: None, backtracker: None, slots })
    }

    pub fn is_utf8(&self) -> bool {
        self.flags.utf8
    }

    #[inline(always)]
    pub fn subject<'s>(&self, text: &'s [u8]) -> Result<Subject<'s>, String> {
        if self.flags.utf8 && str::from_utf8(text).is_err() {
            return Err("the subject is not valid UTF-8".into());
        }
        let target = match text {
            _ if self.shape.needs_backtracker => Target::Backtracker,
            [lines @ .., b'\n'] if self.shape.has_final_anchor => {
                if memchr::memchr(b'\n', lines).is_none() {
                    Target::EndOfLine
                } else {
                    Target::Backtracker
                }
            }
            _ => Target::EndOfText,
        };
        Ok(Subject { text, target })
    }

    /// Finds the first match at `from` or later. Without `groups`, only group 0 is recorded, which is
    /// faster.
    pub fn find(
        &mut self,
        subject: &Subject,
        from: usize,
        groups: bool,
        cx: &Context,
    ) -> Result<Option<Range<usize>>> {
        let text = subject.text;
        let automaton = match subject.target {
            Target::EndOfText => &mut self.end_of_text,
            Target::EndOfLine => &mut self.end_of_line,
            Target::Backtracker => return self.backtrack(text, from, cx),
        };
        let Automaton { regex, cache, direct, slots } = match automaton {
            Some(built) => built,
            None => automaton.insert(Automaton::new(&self.source, self.flags, subject.target)?),
        };
        self.slots.clear();
        self.slots.resize(if groups { *slots } else { 2 }, None);
        let near = direct
            .as_mut()
            .map_or(ControlFlow::Continue(from), |direct| direct.search(text, from, &mut self.slots));
        let is_found = match near {
            ControlFlow::Break(is_found) => is_found,
            ControlFlow::Continue(from) => {
                regex.search_slots_with(cache, &Input::new(text).range(from..), &mut self.slots).is_some()
            }
        };
        match self.group(0).filter(|_| is_found) {
            // Only a match that reaches the end can have taken a final LF for the start of a line.
            Some(found) if self.shape.has_line_start && found.end == text.len() && text.ends_with(b"\n") => {
                self.backtrack(text, found.start, cx)
            }
            found => Ok(found),
        }
    }

    /// Where a group of the latest match lies, if it took part.
    #[inline]
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        let [start, end] = self.slots.as_chunks().0.get(index)?;
        let (start, end) = (start.as_ref()?.get(), end.as_ref()?.get());
        Some(start.min(end)..end)
    }

    /// The number of groups in the latest match, up to the last that took part.
    pub fn groups_matched(&self) -> usize {
        (0..self.slots.len() / 2).rfind(|&index| self.group(index).is_some()).map_or(0, |last| last + 1)
    }

    fn backtrack(&mut self, text: &[u8], from: usize, cx: &Context) -> Result<Option<Range<usize>>> {
        let Backtracker { regex, first_bytes } = match &mut self.backtracker {
            Some(built) => built,
            empty => empty.insert(Backtracker::new(&self.source, self.flags)?),
        };
        // Its own search could not be interrupted, and would spend one limit on all positions together.
        let may_start = |&start: &usize| match text.get(start) {
            Some(byte) if self.flags.utf8 && byte >> 6 == 2 => false,
            Some(&byte) => first_bytes.as_ref().is_none_or(|set| set.contains(byte)),
            None => true,
        };
        let mut outcome = Ok(None);
        for start in (from..=text.len()).filter(may_start) {
            cx.poll()?;
            outcome = regex.captures_input(RegexInput::new(text).from_pos(start).anchored(true));
            if !matches!(outcome, Ok(None)) {
                break;
            }
        }
        let too_hard = |_| "the pattern backtracks too much on this subject".to_owned();
        let Some(captures) = outcome.map_err(too_hard)? else { return Ok(None) };
        self.slots.clear();
        for group in captures.iter() {
            let bounds = group.map(|group| [group.start(), group.end()].map(NonMaxUsize::new));
            self.slots.extend(bounds.unwrap_or_default());
        }
        // `\K` in a lookbehind could report a start before the search began.
        self.slots[0] = self.slots[0].max(NonMaxUsize::new(from));
        Ok(self.group(0))
    }
}

impl Automaton {
    fn new(source: &[u8], flags: Flags, target: Target) -> Result<Self, String> {
        let translation = translate(source, flags, target).map_err(bad_pattern)?;
        let config = syntax::Config::new().unicode(flags.utf8).utf8(false);
        // The first lines of an error quote the translation, which the user has never seen.
        let tree = syntax::parse_with(&translation.text, &config)
            .map_err(|error| bad_pattern(error.to_string().rsplit("error: ").next().unwrap_or_default()))?;
        let regex = meta::Builder::new()
            .configure(meta::Config::new().utf8_empty(flags.utf8).nfa_size_limit(Some(SIZE_LIMIT)))
            .build_from_hir(&tree)
            .map_err(|_| bad_pattern("it is too large"))?;
        Ok(Self {
            cache: Box::new(regex.create_cache()),
            slots: regex.group_info().slot_len(),
            regex,
            direct: Direct::new(&tree).map(Box::new),
        })
    }
}

impl Backtracker {
    fn new(source: &[u8], flags: Flags) -> Result<Self, String> {
        let text = translate(source, flags, Target::Backtracker).map_err(bad_pattern)?.text;
        let mut options = RegexOptionsBuilder::new();
        options.bytes_mode(if flags.utf8 { BytesMode::Unicode } else { BytesMode::Ascii });
        let first_bytes = options.start_bytes(&text).unwrap_or(None);
        let regex =
            options.backtrack_limit(BACKTRACK_LIMIT).delegate_size_limit(SIZE_LIMIT).build(text).map_err(
                |error| match error {
                    fancy_regex::Error::ParseError(_, why) => bad_pattern(why),
                    other => bad_pattern(other),
                },
            )?;
        Ok(Self { regex, first_bytes })
    }
}

fn bad_pattern(why: impl std::fmt::Display) -> String {
    format!("bad pattern: {why}")
}
