//! The module `string`.

use std::cmp::Ordering;
use std::ops::Range;

use memchr::memmem;
use zengl_vm::module::{Argument, Array, ArrayBuilder, Context, Rest, Str};
use zengl_vm::{Module, Result, fault, module, module_functions};

use crate::characters;

pub const MODULE: Module = module!(
    "string",
    "Parts, searches, splitting and joining, case and padding, numbers, bytes, characters and encodings.

Strings are bytes, and lengths and offsets count bytes from 0. A *character* is one valid UTF-8 sequence, or
else one byte. A negative `start` counts from the end (-1 is the last byte), and one before the beginning is 0.",
    [
        FUNCTIONS,
        crate::text::FUNCTIONS,
        #[cfg(feature = "encodings")]
        crate::charset::FUNCTIONS,
    ]
);

/// A shorter text does not repay the preparation of a fast search.
pub const SHORT: usize = 64;

module_functions! {
    extra_arguments: Refused;

    /// At most `n` bytes from `start` (default: the rest); `''` beyond the end.
    /// ```zengl
    /// print strSub('script', 1, 3); // cri
    /// print strSub('script', -2);   // pt
    /// ```
    "strSub" [Reads, Substring] => fn(cx, s: Str, start: i64, n: Option<usize>) -> Result<Str> {
        s.slice(cx, part(s.len(), start, n))
    }

    /// The offset of the first `part` at `start` or later, or -1.
    /// ```zengl
    /// print strFind('banana', 'an', 2); // 3
    /// ```
    "strFind" [Reads] => fn(_, s: &[u8], part: &[u8], start: i64 = 0) -> i64 {
        let start = offset(s.len(), start);
        s.get(start..).and_then(|rest| find(rest, part)).map_or(-1, |found| (start + found) as i64)
    }

    /// The offset of the last `part`, or -1.
    /// ```zengl
    /// print strFindLast('a.tar.gz', '.'); // 5
    /// ```
    "strFindLast" [Reads] => fn(_, s: &[u8], part: &[u8]) -> i64 {
        let found = match part {
            [first, ..] if s.len() < SHORT => memchr::memrchr_iter(*first, s).find(|&at| is_at(s, at, part)),
            _ => memmem::rfind(s, part),
        };
        found.map_or(-1, |found| found as i64)
    }

    /// Whether `s` begins with `part`.
    /// ```zengl
    /// print strStartsWith('zengl', 'zen'); // 1
    /// ```
    "strStartsWith" [Reads, StartsWith] => fn(_, s: &[u8], part: &[u8]) -> bool { s.starts_with(part) }

    /// Whether `s` ends with `part`.
    /// ```zengl
    /// print strEndsWith('main.zl', '.zlc'); // 0
    /// ```
    "strEndsWith" [Reads] => fn(_, s: &[u8], part: &[u8]) -> bool { s.ends_with(part) }

    /// -1, 0 or 1, by unsigned bytes.
    /// ```zengl
    /// print strCompare('10', '9'); // -1
    /// ```
    "strCompare" [Reads] => fn(_, s1: Str, s2: Str) -> Ordering { s1.cmp(&s2) }

    /// The list of pieces between the `sep`s, empty ones included. With `n`, there are at most `n` pieces,
    /// and the last holds the rest. An empty `sep` or `n < 1` is an error.
    /// ```zengl
    /// print bltJsonEncode(strSplit('a,,b,c', ',', 3)); // ["a","","b,c"]
    /// ```
    "strSplit" [Reads] => fn(cx, s: &[u8], sep: &[u8], n: Option<usize>) -> Result<Array> {
        let cuts = n.unwrap_or(usize::MAX).checked_sub(1).ok_or_else(|| fault!("`n` must be at least 1"))?;
        match sep {
            [] => Err(fault!("`sep` is empty; `strChars` splits a string into characters")),
            [byte] if s.len() < SHORT => pieces(cx, s, 1, (0..s.len()).filter(|&at| s[at] == *byte).take(cuts)),
            [byte] => pieces(cx, s, 1, memchr::memchr_iter(*byte, s).take(cuts)),
            _ => pieces(cx, s, sep.len(), memmem::find_iter(s, sep).take(cuts)),
        }
    }

    /// The elements as text, with `sep` between them. An element that is an array is an error.
    /// ```zengl
    /// print strJoin(['a', 1, 2.5], '-'); // a-1-2.5
    /// ```
    "strJoin" [Reads] => fn(cx, arr: Array, sep: Str) -> Result<Str> {
        cx.build_string(|cx, out| {
            for (_, element) in arr.elements() {
                cx.poll()?;
                cx.append_text(out, element)?;
                if !sep.is_empty() {
                    cx.append_text(out, sep.into())?;
                }
            }
            out.truncate(out.len().saturating_sub(sep.len()));
            Ok(())
        })
    }

    /// `s`, `n` times.
    /// ```zengl
    /// print strRepeat('ab', 3); // ababab
    /// ```
    "strRepeat" [Reads] => fn(cx, s: &[u8], n: usize) -> Result<Str> {
        cx.new_repeated_string(s, n)
    }

    /// The byte at offset `n` (negative: from the end), 0 to 255. An offset outside `s` is an error.
    /// ```zengl
    /// print strByte('AZ', -1); // 90
    /// ```
    "strByte" [Reads, StringByte] => fn(_, s: &[u8], n: i64) -> Result<i64> {
        let byte = s.get(if n < 0 { n + s.len() as i64 } else { n } as usize);
        byte.map(|&byte| byte.into()).ok_or_else(|| fault!("offset {n} is outside a string of {} bytes", s.len()))
    }

    /// The string of these bytes, each from 0 to 255.
    /// ```zengl
    /// print strChar(104, 105); // hi
    /// ```
    "strChar" [Reads, Character] => fn(cx, n: Rest<1>) -> Result<Str> {
        cx.build_string(|_, out| {
            n.0.iter().try_for_each(|&argument| {
                let byte = i64::check(argument, "n")?;
                out.push(byte.try_into().map_err(|_| fault!("{byte} is not a byte, which is 0 to 255"))?);
                Ok(())
            })
        })
    }

    /// The list of the characters of `s`.
    /// ```zengl
    /// print strChars('你好!')[1]; // 好
    /// ```
    "strChars" [Reads] => fn(cx, s: &[u8]) -> Result<Array> {
        list_of_strings(cx, s.len().min(16), characters::split(s))
    }

    /// The Unicode code point of the first character. `''` or invalid UTF-8 there is an error.
    /// ```zengl
    /// print strCodePoint('中文'); // 20013
    /// ```
    "strCodePoint" [Reads] => fn(_, s: &[u8]) -> Result<i64> {
        let first = characters::first(s).0.ok_or_else(|| fault!("`s` does not start with a UTF-8 character"))?;
        Ok(u32::from(first).into())
    }

    /// These code points in UTF-8. A surrogate or a value outside 0 to 0x10FFFF is an error.
    /// ```zengl
    /// print strFromCodePoint(0x4e2d, 33); // 中!
    /// ```
    "strFromCodePoint" [Reads] => fn(cx, n: Rest<1>) -> Result<Str> {
        cx.build_string(|_, out| {
            n.0.iter().try_for_each(|&argument| {
                characters::push(out, characters::from_code_point(i64::check(argument, "n")?)?);
                Ok(())
            })
        })
    }
}

/// Where `start` lies in something of this length. It may be past the end.
pub fn offset(length: usize, start: i64) -> usize {
    let distance = start.unsigned_abs().try_into().unwrap_or(usize::MAX);
    if start < 0 { length.saturating_sub(distance) } else { distance }
}

/// The range that `strSub` and `listSlice` choose.
pub fn part(length: usize, start: i64, count: Option<usize>) -> Range<usize> {
    let start = offset(length, start).min(length);
    start..start + count.unwrap_or(length).min(length - start)
}

/// The offset of the first `part`.
#[inline]
pub fn find(text: &[u8], part: &[u8]) -> Option<usize> {
    match part {
        [byte] => memchr::memchr(*byte, text),
        [first, ..] if text.len() < SHORT => {
            memchr::memchr_iter(*first, text).find(|&at| is_at(text, at, part))
        }
        _ => memmem::find(text, part),
    }
}

/// Most candidates differ at once, so a call of `memcmp` would not pay.
#[inline(always)]
pub fn is_at(text: &[u8], at: usize, part: &[u8]) -> bool {
    part.len() <= text.len() - at && part.iter().zip(&text[at..]).all(|(a, b)| a == b)
}

#[inline]
fn pieces<'v>(
    cx: &mut Context<'v>,
    text: &[u8],
    gap: usize,
    cuts: impl Iterator<Item = usize>,
) -> Result<Array<'v>> {
    let (mut list, mut start) = (cx.new_array(8)?, 0);
    for cut in cuts {
        push_string(cx, &mut list, &text[start..cut])?;
        start = cut + gap;
    }
    push_string(cx, &mut list, &text[start..]).map(|()| list.finish())
}

#[inline(always)]
pub fn push_string<'v>(cx: &mut Context<'v>, list: &mut ArrayBuilder<'v>, text: &[u8]) -> Result<()> {
    let string = cx.new_string(text)?;
    list.push(cx, string)
}

/// A new list with a copy of each text.
#[inline]
pub fn list_of_strings<'v, 't>(
    cx: &mut Context<'v>,
    room: usize,
    texts: impl Iterator<Item = &'t [u8]>,
) -> Result<Array<'v>> {
    let mut list = cx.new_array(room)?;
    for text in texts {
        push_string(cx, &mut list, text)?;
    }
    Ok(list.finish())
}
