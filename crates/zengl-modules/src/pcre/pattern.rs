//! Compiles and keeps patterns, and runs one search within the limits.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use zengl_vm::module::Context;
use zengl_vm::{Fault, Result, fault};

use super::engine::{self, Code, Failure, Matcher};
use super::subject::Subject;
use crate::cache::Cache;

const FLAGS: [(u8, u32); 9] = [
    (b'i', engine::CASELESS),
    (b's', engine::DOTALL),
    (b'm', engine::MULTILINE),
    (b'u', engine::UTF),
    (b'x', engine::EXTENDED),
    (b'U', engine::UNGREEDY),
    (b'A', engine::ANCHORED),
    (b'D', engine::DOLLAR_ENDONLY),
    (b'g', 0),
];

/// The steps that a search may take from one position, and the more for each byte of its subject.
const STEPS: usize = 10_000_000;
const STEPS_PER_BYTE: usize = 20;
/// So few steps on so short a subject need no look at the time limit.
const BRIEF_STEPS: usize = 1000;
const BRIEF_SUBJECT: usize = 512;
/// Under a time limit, for a pattern that is too large to look at it.
const UNWATCHED_STEPS: usize = 10_000;

/// The bytes for open choices that every search has, and the most that one can get.
const USUAL_ROOM: usize = 1 << 19;
const MOST_ROOM: usize = 1 << 31;

/// Roughly the bytes that compiling takes for each byte of a pattern.
const COMPILING_COST: usize = 32;
/// The cache starts afresh when its patterns take more.
const CACHED_BYTES: usize = 1 << 22;

/// The groups of a match, up to the last that took part.
pub type Groups = Vec<Option<Range<usize>>>;

pub struct Pattern {
    source: Box<[u8]>,
    options: u32,
    pub is_utf: bool,
    /// For each group.
    pub names: Vec<Option<Box<[u8]>>>,
    fast: RefCell<Code>,
    /// Looks at the time limit between any two items. It is made when first needed, unless that makes it too large.
    careful: std::cell::OnceCell<Option<RefCell<Code>>>,
}

/// What a VM keeps for its searches.
#[derive(Default)]
pub struct Searcher {
    patterns: Cache<Pattern, 1024, { 1 << 18 }>,
    cached_bytes: usize,
    key: Vec<u8>,
    matcher: Option<Matcher>,
    /// Saves each search an allocation.
    pub spare: Groups,
}

impl Searcher {
    #[inline]
    pub fn pattern(&mut self, cx: &Context, source: &[u8], flags: &[u8]) -> Result<Rc<Pattern>> {
        let options = flags.iter().try_fold(0, |options, letter| {
            match FLAGS.iter().find(|flag| flag.0 == *letter) {
                Some((_, option)) => Ok(options | option),
                None => Err(fault!(
                    "`{}` is not a flag; there are i, s, m, u, x, U, A and D",
                    letter.escape_ascii()
                )),
            }
        })?;
        if self.cached_bytes > CACHED_BYTES {
            (self.patterns, self.cached_bytes, self.key) = Default::default();
        }
        cx.check_memory(source.len().saturating_mul(COMPILING_COST))?;
        self.key.clear();
        self.key.extend_from_slice(&options.to_le_bytes());
        self.key.extend_from_slice(source);
        self.patterns.get(&self.key, |_| {
            let pattern = Pattern::new(source, options).map_err(|failure| explain(cx, failure))?;
            self.cached_bytes += pattern.fast.borrow().size();
            Ok(pattern)
        })
    }

    /// Looks for a match at `from` or later, and sets the groups, or empties them. `must_advance` refuses an empty one at `from`.
    #[inline]
    pub fn find(
        &mut self,
        cx: &Context,
        pattern: &Pattern,
        subject: Subject,
        (from, must_advance): (usize, bool),
        groups: &mut Groups,
    ) -> Result<()> {
        let matcher = match &mut self.matcher {
            Some(matcher) => matcher,
            empty => empty
                .insert(Matcher::new(cx.interrupter(), USUAL_ROOM).map_err(|failure| explain(cx, failure))?),
        };
        let mut attempt = |code: &RefCell<Code>, matcher: &mut Matcher, steps| {
            let code = &mut *code.borrow_mut();
            matcher.set_steps(steps);
            code.find(matcher, subject, from, must_advance)?;
            groups.clear();
            groups.extend(code.groups());
            Ok(())
        };
        let (length, mut code) = (subject.bytes().len(), &pattern.fast);
        let mut steps = length.saturating_mul(STEPS_PER_BYTE).saturating_add(STEPS);
        if cx.limits().timeout.is_some() {
            if length <= BRIEF_SUBJECT && attempt(code, matcher, BRIEF_STEPS).is_ok() {
                return Ok(());
            }
            (code, steps) = pattern.careful().map_or((code, UNWATCHED_STEPS), |careful| (careful, steps));
        }
        let mut room = USUAL_ROOM;
        let mut outcome = attempt(code, matcher, steps);
        while matches!(outcome, Err(Failure::Stack)) && room < MOST_ROOM {
            let allowed = cx.limits().max_memory.filter(|&limit| limit > room).unwrap_or(MOST_ROOM);
            room = room.saturating_mul(16).min(allowed).min(MOST_ROOM);
            cx.poll().and_then(|()| cx.check_memory(room))?;
            outcome =
                Matcher::new(cx.interrupter(), room).and_then(|mut larger| attempt(code, &mut larger, steps));
        }
        outcome.map_err(|failure| explain(cx, failure))
    }
}

impl Pattern {
    fn new(source: &[u8], options: u32) -> Result<Self, Failure> {
        let source: Box<[u8]> = with_word_boundaries(source).into();
        let code = Code::compile(&source, options)?;
        let mut names = vec![None; code.group_count()];
        for (group, name) in code.names() {
            names[group] = Some(name.into());
        }
        Ok(Self {
            source,
            options,
            is_utf: code.is_utf(),
            names,
            fast: code.into(),
            careful: Default::default(),
        })
    }

    fn careful(&self) -> Option<&RefCell<Code>> {
        let compile =
            || Code::compile(&self.source, self.options | engine::INTERRUPTIBLE).ok().map(RefCell::new);
        self.careful.get_or_init(compile).as_ref()
    }
}

/// `'\b'` in a script is a backspace, which nobody means in a pattern. In a class, `\b` is one again.
fn with_word_boundaries(mut source: &[u8]) -> Cow<'_, [u8]> {
    const BACKSPACE: u8 = 8;
    if !source.contains(&BACKSPACE) {
        return source.into();
    }
    let mut changed = Vec::new();
    while !source.is_empty() {
        let length = match source {
            [b'\\', b'Q', ..] => crate::string::find(source, b"\\E").unwrap_or(source.len()),
            [b'\\', _, ..] => 2,
            _ => 1,
        };
        let (item, rest) = source.split_at(length);
        changed.extend_from_slice(if item == [BACKSPACE] { b"\\b" } else { item });
        source = rest;
    }
    changed.into()
}

#[cold]
fn explain(cx: &Context, failure: Failure) -> Fault {
    match failure {
        Failure::Syntax { why, offset } => fault!("bad pattern: {why}, at offset {offset}"),
        Failure::Steps | Failure::Stack => fault!("the pattern backtracks too much on this subject"),
        Failure::NoMemory => fault!("out of memory"),
        Failure::Interrupted => cx.poll().err().unwrap_or_else(|| fault!("the search was interrupted")),
        Failure::Other(why) => why.into(),
    }
}
