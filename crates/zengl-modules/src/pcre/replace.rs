//! `pcreReplace`.

use zengl_vm::module::{Callee, Caller, Context, Root, Str};
use zengl_vm::{Result, fault};

use super::search::Search;
use crate::characters::take_number;

enum Part<'r> {
    Text(&'r [u8]),
    Group(usize),
}

pub fn by_text<'v>(
    cx: &mut Context<'v>,
    mut search: Search,
    text: Str<'v>,
    replacement: &[u8],
    expands: bool,
    most: u64,
) -> Result<Str<'v>> {
    let subject = search.subject(cx, text)?;
    let (plain, parsed) =
        ([Part::Text(replacement)], expands.then(|| parse(cx, replacement)).transpose()?.flatten());
    let parts = parsed.as_deref().unwrap_or(&plain);
    cx.build_string(|cx, out| {
        let mut copied = 0;
        for _ in 0..most {
            let Some(found) = search.next(cx, subject)? else { break };
            cx.append(out, &text.bytes()[copied..found.start])?;
            copied = found.end;
            parts.iter().try_for_each(|part| match *part {
                Part::Text(text) => cx.append(out, text),
                Part::Group(group) => cx.append(out, search.text(subject, group)),
            })?;
        }
        cx.append(out, &text.bytes()[copied..])
    })
}

pub fn by_function(
    caller: &mut Caller,
    mut search: Search,
    text: &Root,
    function: &Callee,
    most: u64,
) -> Result<Root> {
    // The function may replace too, so the buffer counts against the memory limit while it runs.
    let (mut out, mut counted) = (Vec::new(), None::<std::rc::Rc<usize>>);
    for _ in 0..most {
        let groups = caller.scope(|cx| {
            let (subject, copied) =
                (text.get_as(cx).and_then(|text| search.subject(cx, text))?, search.position);
            let Some(found) = search.next(cx, subject)? else { return Ok(None) };
            cx.append(&mut out, &subject.bytes()[copied..found.start])?;
            if out.len() > counted.as_deref().map_or(1 << 12, |&bytes| bytes + bytes / 4) {
                counted = Some(cx.count_outside(out.len(), false)?);
            }
            search.all_groups(cx, subject).map(|groups| Some(cx.root(groups)))
        })?;
        let Some(groups) = groups else { break };
        caller.call(
            function,
            |cx, arguments| groups.get(cx).map(|groups| arguments.push(groups)),
            |cx, result| match result.is_null() {
                true => Err(fault!("the function gave null, not the text of a replacement")),
                false => cx.append_text(&mut out, result),
            },
        )?;
    }
    drop(counted);
    caller.scope(|cx| {
        cx.append(&mut out, &text.get_as::<&[u8]>(cx)?[search.position..])?;
        cx.take_string(out).map(|replaced| cx.root(replaced))
    })
}

/// `None` if it is all plain text.
fn parse<'r>(cx: &Context, mut text: &'r [u8]) -> Result<Option<Vec<Part<'r>>>> {
    if memchr::memchr2(b'{', b'^', text).is_none() {
        return Ok(None);
    }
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
    Ok(Some(parts))
}
