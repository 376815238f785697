//! The module `pcre`.

mod engine;
mod pattern;
mod replace;
mod search;
mod subject;

use search::Search;
use zengl_vm::module::{Array, ArrayBuilder, Reference, Root, Str, Value};
use zengl_vm::{Module, Result, module, module_functions};

use crate::callback::callee;
use crate::options::record;

pub const MODULE: Module = module!(
    "pcre",
    r"Regular expressions, by PCRE2 with its JIT.

Patterns have no delimiters, and all of [PCRE2's syntax](https://www.pcre.org/current/doc/html/pcre2syntax.html). They work on bytes
unless the flag `u` is given; `\d`, `\w`, `\s` and `\b` are ASCII either way. A backspace in a pattern, which is what `'\b'` gives,
means `\b`. In a list of groups, the slot of a named group has that name as its key.

| flag | effect |
|---|---|
| `i` | ignores case |
| `s` | `.` also matches LF |
| `m` | `^` and `$` match at every line; without it, `$` matches at the end and before a final LF |
| `u` | pattern and subject are UTF-8: `.` and classes take whole characters, case is Unicode's, and `\x{4e2d}` works |
| `x` | white space and `#` comments in the pattern are ignored |
| `U` | repeats are lazy, and `?` makes them greedy |
| `A` | a match must begin where the search does |
| `D` | `$` matches only at the very end |

`g` is ignored, and any other flag is an error. Each search starts where the last match ended; as in Perl, an empty match may follow
one that is not empty. A bad pattern is an error, and so is one that [backtracks without end](../limits.md).",
    [FUNCTIONS]
);

module_functions! {
    extra_arguments: Ignored;

    /// Finds the first match, and sets `m` to a new list: the whole match, then the groups up to the last that
    /// took part. Gives the length of that list, or 0, and then `m` stays as it was.
    /// ```zengl
    /// if(pcreMatch('(\w+)@(?<host>\S+)', 'to: li@example.org', &m)) print m[1], m['host']; endif // li example.org
    /// ```
    "pcreMatch" [Writes] => fn(cx, pattern: &[u8], s: Str, m: Reference, flags: &[u8] = b"") -> Result<usize> {
        let mut search = Search::new(cx, pattern, flags)?;
        let subject = search.subject(cx, s)?;
        if search.next(cx, subject)?.is_none() {
            return Ok(0);
        }
        let groups = search.matched_groups(cx, subject)?;
        m.store(cx, groups).map(|()| search.groups().len())
    }

    /// Finds all matches and gives their number. If there are any, `m[g, k]` is group `g` of match `k`.
    /// ```zengl
    /// print pcreMatchAll('(\w)=(\d+)', 'a=1, b=22', &m); // 2
    /// print m[2, 1];                                     // 22
    /// ```
    "pcreMatchAll" [Writes] => fn(cx, pattern: &[u8], s: Str, m: Reference, flags: &[u8] = b"") -> Result<usize> {
        let mut search = Search::new(cx, pattern, flags)?;
        let (subject, mut by_group, mut count) = (search.subject(cx, s)?, Vec::<ArrayBuilder>::new(), 0);
        while search.next(cx, subject)?.is_some() {
            for group in 0..search.groups().len() {
                if group == by_group.len() {
                    by_group.push(cx.new_array(4)?);
                }
                let text = cx.new_string(search.text(subject, group))?;
                by_group[group].set(cx, count, text)?;
            }
            count += 1;
        }
        if count > 0 {
            let rows: Vec<Array> = by_group.into_iter().map(ArrayBuilder::finish).collect();
            let list = search.list(cx, rows.len(), |_, group| Ok(rows[group].into()))?;
            m.store(cx, list)?;
        }
        Ok(count as usize)
    }

    /// The first match at the byte offset `start` or later, or null. It is a map of the offsets `start` and `end`, and `groups`:
    /// the list of the whole match and each group, with null for one that took no part.
    /// ```zengl
    /// print pcreFind('(\d+)(px)?', 'a1 b22', 2); // {'start': 4, 'end': 6, 'groups': ['22', '22', null]}
    /// ```
    "pcreFind" [Reads] => fn(cx, pattern: &[u8], s: Str, start: i64 = 0, flags: &[u8] = b"") -> Result<Option<Array>> {
        let mut search = Search::new(cx, pattern, flags)?;
        let subject = search.subject(cx, s)?;
        search.position = crate::string::offset(s.len(), start);
        let found = if search.position > s.len() { None } else { search.next(cx, subject)? };
        let Some(found) = found else { return Ok(None) };
        let ([start, end], groups) = ([found.start, found.end].map(|at| Value::int(at as i64)), search.all_groups(cx, subject)?);
        record(cx, &[("start", start), ("end", end), ("groups", groups.into())]).map(Some)
    }

    /// `s` with its first `n` matches replaced (all when negative). Unless `expand` is false, `{N}` in the replacement is group N,
    /// `^{` is `{` and `^^` is `^`. A function as the replacement gets the groups as `pcreFind` lists them, and gives the text.
    /// ```zengl
    /// print pcreReplace('(\d+)-(\d+)', '{2}/{1}', 'due 2024-03'); // due 03/2024
    /// ```
    "pcreReplace" [Reenters] => fn(
        caller, pattern: Str, replacement: Value, s: Str, flags: Option<Str>, expand: bool = true, n: i64 = -1,
    ) -> Result<Root> {
        let (search, is_text) = caller.scope(|cx| {
            let (pattern, flags) = (pattern.get_as(cx)?, flags.map_or(Ok(&b""[..]), |flags| flags.get_as(cx))?);
            Search::new(cx, pattern, flags).and_then(|search| Ok((search, replacement.get(cx)?.as_str().is_some())))
        })?;
        if !is_text {
            let function = callee(caller, &replacement, "replacement")?;
            return replace::by_function(caller, search, &s, &function, n as u64);
        }
        caller.scope(|cx| {
            let (text, replacement) = (s.get_as(cx)?, replacement.get_as(cx)?);
            replace::by_text(cx, search, text, replacement, expand, n as u64).map(|replaced| cx.root(replaced))
        })
    }

    /// The list of the pieces of `s` between the matches, empty ones included. An empty match cuts only between two pieces that
    /// are not empty.
    /// ```zengl
    /// print pcreSplit(',\s*', 'a, b,,c'); // ['a', 'b', '', 'c']
    /// ```
    "pcreSplit" [Reads] => fn(cx, pattern: &[u8], s: Str, flags: &[u8] = b"") -> Result<Array> {
        let mut search = Search::new(cx, pattern, flags)?;
        let (subject, mut pieces, mut start) = (search.subject(cx, s)?, cx.new_array(8)?, 0);
        while let Some(found) = search.next(cx, subject)? {
            if found.end != start && found.start != s.len() {
                crate::string::push_string(cx, &mut pieces, &s.bytes()[start..found.start])?;
                start = found.end;
            }
        }
        crate::string::push_string(cx, &mut pieces, &s.bytes()[start..]).map(|()| pieces.finish())
    }

    /// A pattern that matches just `s`, under any flags.
    /// ```zengl
    /// print pcreQuote('1+1.txt'); // 1\+1\.txt
    /// ```
    "pcreQuote" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        cx.build_string(|cx, out| {
            s.iter().try_for_each(|&byte| match byte {
                _ if byte.is_ascii_alphanumeric() => cx.append(out, &[byte]),
                _ if br" !#$&()*+-.:<=>?[\]^{|}".contains(&byte) => cx.append(out, &[b'\\', byte]),
                _ if byte.is_ascii_control() => cx.append(out, format!("\\x{byte:02x}").as_bytes()),
                _ => cx.append(out, &[byte]),
            })
        })
    }
}
