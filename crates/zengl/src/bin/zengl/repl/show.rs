//! Shows a value at the prompt, as it could be typed.

use zengl_vm::Result;
use zengl_vm::module::{Context, Value};

/// Writes `value` and a line end.
pub fn show<'v>(cx: &mut Context<'v>, value: Value<'v>) -> Result<()> {
    let text = cx.build_string(|cx, out| cx.write_shown(value, out))?;
    cx.write(text.bytes())?;
    cx.write(b"\n")?;
    cx.flush()
}
