//! The module `json`. The dialect works on bytes and tolerates comments, which no library does.

mod decode;
mod encode;
pub mod original;
mod tokens;

use encode::Style;
use zengl_vm::module::{Context, Str, Value};
use zengl_vm::{Module, Result, module, module_functions};

use crate::MAX_NESTING;

pub const MODULE: Module = module!(
    "json",
    "JSON.

`true`, `false` and `null` are those values, a list is an array, and an object is a map in the document's order. So decoding and
encoding a document gives the same one, but for white space and the spelling of numbers and escapes.",
    [FUNCTIONS]
);

/// As for `JSON.stringify`.
const LARGEST_INDENT: usize = 10;

module_functions! {
    extra_arguments: Refused;

    /// The value of a JSON text. Of two equal names the last wins, an integer beyond 64 bits becomes a float, and a lone
    /// surrogate becomes U+FFFD. A byte-order mark, comments, and a comma before `]` or `}` are accepted. Anything else that is
    /// malformed, such as an unknown escape or bytes that are not UTF-8, is an error with its line.
    /// ```zengl
    /// print jsonDecode('{"sizes": [1, 2.5, null], "new": true}'); // {'sizes': [1, 2.5, null], 'new': true}
    /// ```
    "jsonDecode" [Reads] => fn(cx, s: &[u8]) -> Result<Value> {
        tokens::check_encoding(s).and_then(|()| decode_json(cx, s))
    }

    /// `v` as JSON: on one line, or with each element on its own, and `indent` more spaces (up to 10) for each level. `/` is
    /// escaped only after `<`, and floats read back exactly.
    ///
    /// An array without keys is a list, without the slots that were `unset`, unless one below its last was never written. Any other
    /// array, an instance and a map are objects, whose names are the keys or indexes as text. Two equal names, a key that is an array, a
    /// string that is not UTF-8, a function, an infinity, NaN and a cycle are errors.
    /// ```zengl
    /// print jsonEncode(jsonDecode('{"tags": ["a/b"], "seen": {}}'), 2);
    /// // {
    /// //   "tags": [
    /// //     "a/b"
    /// //   ],
    /// //   "seen": {}
    /// // }
    /// ```
    "jsonEncode" [Reads] => fn(cx, v: Value, indent: usize = 0) -> Result<Str> {
        cx.build_string(|cx, out| encode_json(cx, v, indent, out))
    }
}

/// Appends what `jsonEncode` gives.
pub fn encode_json<'v>(cx: &Context<'v>, value: Value<'v>, indent: usize, out: &mut Vec<u8>) -> Result<()> {
    encode::encode(cx, value, Style { indent: indent.min(LARGEST_INDENT), escapes_slashes: false }, out)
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
const NOT_ASCII: u64 = EACH_BYTE * 0x80;

#[inline(always)]
fn bytes_below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(EACH_BYTE * u64::from(limit)) & !word & NOT_ASCII
}

#[inline(always)]
fn bytes_equal(word: u64, byte: u8) -> u64 {
    bytes_below(word ^ (EACH_BYTE * u64::from(byte)), 1)
}
