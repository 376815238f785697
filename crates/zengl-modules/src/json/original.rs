//! The JSON functions of `builtin`.

use zengl_vm::module::{Passed, Str, Value};
use zengl_vm::{Result, module_functions};

use super::decode::decode;
use super::encode::{Style, encode};
use crate::MAX_NESTING;

module_functions! {
    extra_arguments: Ignored;

    /// As [`jsonEncode`](json.md) without white space, but with a `\` before every `/`.
    /// ```zengl
    /// user = {name: 'Li', scores: [9, 7.5]};
    /// print bltJsonEncode(user); // {"name":"Li","scores":[9,7.5]}
    /// ```
    "bltJsonEncode" [Reads] => fn(cx, v: Passed) -> Result<Str> {
        cx.build_string(|cx, out| encode(cx, v.0, Style { indent: 0, escapes_slashes: true }, out))
    }

    /// As [`jsonDecode`](json.md), but bytes that are not UTF-8 pass, and nesting beyond `depth` levels is an error.
    /// ```zengl
    /// print bltJsonDecode('{"sizes": [1, 2.5]}')['sizes', 1]; // 2.5
    /// ```
    "bltJsonDecode" [Reads] => fn(cx, s: &[u8], depth: Option<i64>) -> Result<Value> {
        decode(cx, s, depth.map_or(MAX_NESTING, |depth| depth.clamp(0, MAX_NESTING as i64) as usize))
    }
}
