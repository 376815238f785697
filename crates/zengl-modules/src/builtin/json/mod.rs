//! The JSON functions of `builtin`. The dialect works on bytes and tolerates comments, which no library does.

mod decode;
mod encode;
mod tokens;

use zengl_vm::module::{Context, Passed, Str, Value};
use zengl_vm::{Result, module_functions};

use crate::MAX_NESTING;

module_functions! {
    extra_arguments: Ignored;

    /// `v` as JSON without white space. An array in which no element has a key is a list, without its unset
    /// slots; any other is an object, in which an element without a key is named by its slot. Floats read back
    /// exactly. A reference to something unset is `null`. An infinity, NaN and a cycle are errors.
    /// ```zengl
    /// user['name'] = 'Li';
    /// user['scores'] = array(9, 7.5);
    /// print bltJsonEncode(user); // {"name":"Li","scores":[9,7.5]}
    /// ```
    "bltJsonEncode" [Reads] => fn(cx, v: Passed) -> Result<Str> {
        cx.build_string(|cx, out| encode::encode(cx, v.0, out))
    }

    /// Parses one JSON value. `true` and `false` are 1 and 0, and `null` leaves its slot unset. It also accepts
    /// a byte order mark, comments, and a comma before `]` or `}`. Malformed text is an error that names its
    /// line, and so is nesting beyond `depth` levels or 10,000.
    /// ```zengl
    /// print bltJsonDecode('{"sizes": [1, 2.5]}')['sizes', 1]; // 2.5
    /// ```
    "bltJsonDecode" [Reads] => fn(cx, s: &[u8], depth: Option<i64>) -> Result<Value> {
        decode::decode(cx, s, depth.map_or(MAX_NESTING, |depth| depth.clamp(0, MAX_NESTING as i64) as usize))
    }
}

/// The value of a JSON text, as `bltJsonDecode` gives it.
pub fn decode_json<'v>(cx: &mut Context<'v>, text: &[u8]) -> Result<Value<'v>> {
    decode::decode(cx, text, MAX_NESTING)
}

/// The length of the run at the start of `text` without a byte that `flags` marks. It looks at eight bytes at a
/// time: `flags` sets the top bit of the first such byte, and perhaps of later ones, and must mark `"`.
#[inline(always)]
fn plain_run(text: &[u8], flags: impl Fn(u64) -> u64) -> usize {
    let first_marked = |word: [u8; 8]| flags(u64::from_le_bytes(word)).trailing_zeros() as usize / 8;
    let (words, tail) = text.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        if let offset @ ..8 = first_marked(word) {
            return index * 8 + offset;
        }
    }
    let last = tail.iter().rev().fold(u64::from(b'"'), |word, &byte| word << 8 | u64::from(byte));
    words.len() * 8 + first_marked(last.to_le_bytes())
}

const EACH_BYTE: u64 = u64::MAX / 255;

#[inline(always)]
fn bytes_below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(EACH_BYTE * u64::from(limit)) & !word & (EACH_BYTE * 0x80)
}

#[inline(always)]
fn bytes_equal(word: u64, byte: u8) -> u64 {
    bytes_below(word ^ (EACH_BYTE * u64::from(byte)), 1)
}
