//! The module `pcre`.

mod class;
mod direct;
mod pattern;
mod translate;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use pattern::{Pattern, Subject};
use translate::Flags;
use zengl_vm::module::{Array, Context, ContextMut, Reference, Str};
use zengl_vm::{Module, Result, module, module_functions};

use crate::cache::Cache;
use crate::characters::{self, take_number};
use crate::string::list_of_strings;

pub const MODULE: Module = module!(
    "pcre",
    r"Regular expressions with Perl's syntax.

Patterns have no delimiters and work on bytes; `\d`, `\w`, `\s`, `\b` and case folding are ASCII. They may use
classes (also `[:alpha:]`), `^ $ \A \z \Z \b \B`, greedy, lazy and possessive repeats, named and atomic groups, back
references, lookahead, fixed-length lookbehind, `\Q...\E` and inline flags such as `(?i)` and `(?x)`. Recursion and
conditions are not supported. Where a repeated group can match nothing, as in `(a*)*`, Perl ends with one empty turn and
zengl may not, so the group can differ. In a zengl string `'\b'` is a backspace, so write `'\\b'`.

| flag | effect |
|---|---|
| `i` | ignores case |
| `s` | `.` also matches LF |
| `m` | `^` and `$` match at every line; without it, `$` matches at the end and before a final LF |
| `u` | pattern and subject are UTF-8: `.` and classes take whole characters, and `\x{4e2d}` and `\p{Han}` work |

Each search starts where the last match ended; an empty match right there is dropped. A bad pattern is an error,
and so is one that backtracks without end.",
    [FUNCTIONS]
);

module_functions! {
    extra_arguments: Ignored;

    /// Finds the first match, and sets `m` to a new list: the whole match, then the groups up to the last that
    /// took part. Gives the length of that list, or 0, and then `m` stays as it was.
    /// ```zengl
    /// if(pcreMatch('(\w+)@(\S+)', 'to: li@example.org', &m)) print m[2]; endif // example.org
    /// ```
    "pcreMatch" [Writes] => fn(
        cx, pattern: &[u8], s: &[u8], m: Reference, flags: &[u8] = b"",
    ) -> Result<usize> {
        let pattern = prepare(cx, pattern, flags, s)?;
        let pattern = &mut *pattern.borrow_mut();
        let mut search = Search::new(pattern, s, true)?;
        if search.next(cx)?.is_none() {
            return Ok(0);
        }
        let count = search.pattern.groups_matched();
        let groups = list_of_strings(cx, count, (0..count).map(|index| search.group(index)))?;
        m.store(cx, groups).map(|()| count)
    }

    /// Finds all matches and gives their number. If there are any, `m[g, k]` is group `g` of match `k`.
    /// ```zengl
    /// print pcreMatchAll('(\w)=(\d+)', 'a=1, b=22', &m); // 2
    /// print m[2, 1];                                     // 22
    /// ```
    "pcreMatchAll" [Writes] => fn(
        cx, pattern: &[u8], s: &[u8], m: Reference, flags: &[u8] = b"",
    ) -> Result<usize> {
        let pattern = prepare(cx, pattern, flags, s)?;
        let pattern = &mut *pattern.borrow_mut();
        let (mut search, mut count) = (Search::new(pattern, s, true)?, 0);
        let by_group = cx.new_array(1)?.finish();
        while search.next(cx)?.is_some() {
            for index in 0..search.pattern.groups_matched() {
                let text = cx.new_string(search.group(index))?;
                row(cx, by_group, index)?.set(cx, count, text.into())?;
            }
            count += 1;
        }
        if count > 0 {
            m.store(cx, by_group)?;
        }
        Ok(count as usize)
    }

    /// `s` with its first `n` matches replaced (all when negative). Unless `expand` is 0, `{N}` in the
    /// replacement is group N, `^{` is `{` and `^^` is `^`.
    /// ```zengl
    /// print pcreReplace('(\d+)-(\d+)', '{2}/{1}', 'due 2024-03'); // due 03/2024
    /// ```
    "pcreReplace" [Reads] => fn(
        cx, pattern: &[u8], replacement: &[u8], s: &[u8], flags: &[u8] = b"", expand: bool = true, n: i64 = -1,
    ) -> Result<Str> {
        let pattern = prepare(cx, pattern, flags, s)?;
        let pattern = &mut *pattern.borrow_mut();
        let parts = if expand { parse_replacement(cx, replacement)? } else { vec![Part::Text(replacement)] };
        let mut search = Search::new(pattern, s, parts.iter().any(|part| matches!(part, Part::Group(1..))))?;
        cx.build_string(|cx, out| {
            let mut copied = 0;
            for _ in 0..n as u64 {
                let Some(found) = search.next(cx)? else { break };
                cx.append(out, &s[copied..found.start])?;
                copied = found.end;
                parts.iter().try_for_each(|part| match *part {
                    Part::Text(text) => cx.append(out, text),
                    Part::Group(index) => cx.append(out, search.group(index)),
                })?;
            }
            cx.append(out, &s[copied..])
        })
    }
}

/// One cache for each combination of the four flags.
type Patterns = RefCell<[Cache<RefCell<Pattern>, 64>; 16]>;

/// A search through more than this may outlast a time limit, since an automaton cannot be interrupted.
const LONG_SUBJECT: usize = 4096;

/// Roughly the bytes that compiling takes for each byte of a pattern.
const COMPILING_COST: usize = 512;

fn prepare(cx: &mut Context, source: &[u8], letters: &[u8], subject: &[u8]) -> Result<Rc<RefCell<Pattern>>> {
    if subject.len() > LONG_SUBJECT && cx.limits().timeout.is_some() {
        cx.flush()?;
        crate::flush_files(cx)?;
    }
    let set @ [ignore_case, dot_all, multi_line, utf8] = b"ismu".map(|letter| letters.contains(&letter));
    let flags = Flags { ignore_case, dot_all, multi_line, utf8, ..Flags::default() };
    let index = set.iter().fold(0, |index, &flag| index * 2 + usize::from(flag));
    cx.state::<Patterns>().borrow_mut()[index].get(source, |source| {
        cx.check_memory(source.len().saturating_mul(COMPILING_COST))?;
        Ok(RefCell::new(Pattern::new(source, flags)?))
    })
}

/// The list for one group, made when the group first takes part.
fn row<'v>(cx: &mut ContextMut<'v>, by_group: Array<'v>, index: usize) -> Result<Array<'v>> {
    if let Some(row) = by_group.element(index as u64).and_then(|row| row.as_table()) {
        return Ok(row);
    }
    let row = cx.new_array(4)?.finish();
    by_group.push(cx, row.into()).map(|()| row)
}

/// The matches of a pattern in a subject, one after another.
struct Search<'a> {
    pattern: &'a mut Pattern,
    subject: Subject<'a>,
    needs_groups: bool,
    last_end: Option<usize>,
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(pattern: &'a mut Pattern, text: &'a [u8], needs_groups: bool) -> Result<Self> {
        Ok(Self { subject: pattern.subject(text)?, pattern, needs_groups, last_end: None })
    }

    fn next(&mut self, cx: &Context) -> Result<Option<Range<usize>>> {
        let mut from = self.last_end.unwrap_or(0);
        while from <= self.subject.text.len() {
            cx.poll()?;
            let Some(found) = self.pattern.find(&self.subject, from, self.needs_groups, cx)? else { break };
            if self.last_end.replace(found.end) != Some(found.end) {
                return Ok(Some(found));
            }
            from += if self.pattern.is_utf8() {
                characters::first(&self.subject.text[from..]).1.max(1)
            } else {
                1
            };
        }
        Ok(None)
    }

    /// The text of a group of the latest match; empty if it took no part.
    fn group(&self, index: usize) -> &'a [u8] {
        &self.subject.text[self.pattern.group(index).unwrap_or_default()]
    }
}

enum Part<'r> {
    Text(&'r [u8]),
    Group(usize),
}

fn parse_replacement<'r>(cx: &Context, mut text: &'r [u8]) -> Result<Vec<Part<'r>>> {
    let mut parts = Vec::new();
    while let [first, after_first @ ..] = text {
        cx.poll().and_then(|()| cx.check_memory(size_of_val(&parts[..])))?;
        let mut rest = after_first;
        if *first == b'{'
            && let Some(group) = take_number(&mut rest)
            && let Some(rest) = rest.strip_prefix(b"}")
        {
            parts.push(Part::Group(group as usize));
            text = rest;
            continue;
        }
        let literal = if matches!(text, [b'^', b'^' | b'{', ..]) { after_first } else { text };
        let length = memchr::memchr2(b'{', b'^', &literal[1..]).map_or(literal.len(), |offset| offset + 1);
        parts.push(Part::Text(&literal[..length]));
        text = &literal[length..];
    }
    Ok(parts)
}
