//! The functions of `builtin` that measure and change text.

use std::cmp::Ordering;

use memchr::memmem;
use zengl_vm::module::{Argument, Context, Passed, Str, Value};
use zengl_vm::{Result, module_functions};

use super::give;
use crate::characters;
use crate::string::{SHORT, find};

module_functions! {
    extra_arguments: Ignored;

    /// The length of `s` in bytes.
    /// ```zengl
    /// print bltStrLen('né'); // 3
    /// ```
    "bltStrLen" | "bltGetStrLen" [Reads, StringLength] => fn(_, s: Str) -> usize { s.len() }

    /// The number of characters, if `s` is valid UTF-8: its bytes outside 0x80 to 0xBF.
    /// ```zengl
    /// print bltUtfStrLen('né'); // 2
    /// ```
    "bltUtfStrLen" [Reads] => fn(_, s: &[u8]) -> usize { s.iter().filter(|&byte| byte >> 6 != 2).count() }

    /// `s` with every `search` replaced, from left to right and without overlap. An empty `search` changes nothing.
    /// ```zengl
    /// print bltStrReplace('a-b-c', '-', ' + '); // a + b + c
    /// ```
    "bltStrReplace" [Writes] => fn(
        cx, s: Passed, search: &[u8], replacement: Str, set: bool = false,
    ) -> Result<Value> {
        let text = Str::check(s.0, "s")?;
        let replaced = replace(cx, text, search, replacement);
        give(cx, s, set, replaced)
    }

    /// `s` without the characters in `chars` (default: space, tab, LF, CR and VT) at its left end (`mode & 1`)
    /// and its right end (`mode & 2`).
    /// ```zengl
    /// print '[' + bltTrim('  a b \n') + ']'; // [a b]
    /// print bltTrim('/usr/', '/', 2);        // /usr
    /// ```
    "bltTrim" [Reads] => fn(cx, s: Str, chars: Option<&[u8]>, mode: i64 = 3) -> Result<Str> {
        trim(cx, s, chars, mode)
    }

    /// `s` with its ASCII letters in lower case.
    /// ```zengl
    /// print bltToLower('ZenGL'); // zengl
    /// ```
    "bltToLower" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { cx.new_mapped_string(s, u8::to_ascii_lowercase) }

    /// `s` with its ASCII letters in upper case.
    /// ```zengl
    /// print bltToUpper('né'); // Né
    /// ```
    "bltToUpper" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { cx.new_mapped_string(s, u8::to_ascii_uppercase) }

    /// -1, 0 or 1. The runs of digits in each are compared in turn as numbers, and a missing one is 0.
    /// ```zengl
    /// print bltVersionCompare('v1.10', '1.9.1'); // 1
    /// ```
    "bltVersionCompare" [Reads] => fn(cx, s1: &[u8], s2: &[u8]) -> Result<Ordering> {
        let (mut left, mut right) = (version_parts(s1), version_parts(s2));
        let next_order = || match (left.next(), right.next()) {
            (None, None) => None,
            (left, right) => Some(left.unwrap_or_default().cmp(&right.unwrap_or_default())),
        };
        let order = std::iter::from_fn(next_order).find(|order| order.is_ne() || cx.poll().is_err());
        cx.poll().map(|()| order.unwrap_or(Ordering::Equal))
    }

    /// Does nothing. The original needs it to free binary data.
    /// ```zengl
    /// print show(bltFree('data')); // null
    /// ```
    "bltFree" [Reads] => fn(_, _v: Passed) {}
}

#[inline]
pub fn replace<'v>(
    cx: &mut Context<'v>,
    text: Str<'v>,
    search: &[u8],
    replacement: Str<'v>,
) -> Result<Str<'v>> {
    match search {
        [] => Ok(text),
        [byte] => replace_at(cx, text, memchr::memchr_iter(*byte, text.bytes()), 1, replacement),
        _ if text.len() < SHORT => {
            let find_from = |from: usize| Some(from + find(&text.bytes()[from..], search)?);
            let starts = std::iter::successors(find_from(0), |start| find_from(start + search.len()));
            replace_at(cx, text, starts, search.len(), replacement)
        }
        _ => replace_at(cx, text, memmem::find_iter(text.bytes(), search), search.len(), replacement),
    }
}

fn replace_at<'v>(
    cx: &mut Context<'v>,
    text: Str<'v>,
    starts: impl Iterator<Item = usize>,
    length: usize,
    new: Str<'v>,
) -> Result<Str<'v>> {
    let mut starts = starts.peekable();
    if starts.peek().is_none() {
        return Ok(text);
    }
    cx.build_string(|cx, out| {
        let (text, mut copied) = (text.bytes(), 0);
        for start in starts {
            cx.poll()?;
            cx.append(out, &text[copied..start])?;
            cx.append_text(out, new.into())?;
            copied = start + length;
        }
        cx.append(out, &text[copied..])
    })
}

#[inline]
pub fn trim<'v>(cx: &mut Context<'v>, s: Str<'v>, chars: Option<&[u8]>, mode: i64) -> Result<Str<'v>> {
    let kept = match chars {
        None => trim_with(cx, s.bytes(), mode, |one| matches!(one, [b' ' | b'\t'..=b'\x0b' | b'\r'])),
        Some(chars) if chars.len() <= 32 => {
            trim_with(cx, s.bytes(), mode, |one| characters::split(chars).any(|listed| listed == one))
        }
        Some(chars) => {
            let packed = |one: &[u8]| one.iter().fold(0, |word, &byte| word << 8 | u32::from(byte));
            let listed = characters::split(chars).map(|one| cx.poll().map(|()| packed(one)));
            let listed = listed.collect::<Result<foldhash::HashSet<u32>>>()?;
            trim_with(cx, s.bytes(), mode, |one| listed.contains(&packed(one)))
        }
    }?;
    let start = kept.as_ptr() as usize - s.bytes().as_ptr() as usize;
    if kept.len() == s.len() { Ok(s) } else { s.slice(cx, start..start + kept.len()) }
}

#[inline]
fn trim_with<'t>(
    cx: &Context,
    mut text: &'t [u8],
    mode: i64,
    is_listed: impl Fn(&[u8]) -> bool,
) -> Result<&'t [u8]> {
    while mode & 1 != 0
        && let Some(first) = characters::split(text).next().filter(|first| is_listed(first))
    {
        cx.poll()?;
        text = &text[first.len()..];
    }
    while mode & 2 != 0 && !text.is_empty() && is_listed(characters::last(text)) {
        cx.poll()?;
        text = &text[..text.len() - characters::last(text).len()];
    }
    Ok(text)
}

/// Each run of digits as its length and its digits, without leading zeros, which orders numbers of any size.
fn version_parts(version: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    version.split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty()).map(|run| {
        let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
        (digits.len(), digits)
    })
}
