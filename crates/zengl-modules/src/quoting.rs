//! What a script has given, in the messages of errors.

use zengl_vm::module::{Context, Value};
use zengl_vm::{Fault, FaultKind, Result, fault};

/// Refuses a text that would pass the memory limit in a message, which triples invalid bytes and is then copied.
pub fn check_quotable(cx: &Context, text: &[u8]) -> Result<()> {
    cx.check_memory(text.len().saturating_mul(8))
}

/// A value as it could be typed, cut short if it is long.
pub fn brief<'v>(cx: &Context<'v>, value: Value<'v>) -> Result<String> {
    shown_within(cx, value, 80)
}

/// The same, with up to `most` bytes.
pub fn shown_within<'v>(cx: &Context<'v>, value: Value<'v>, most: usize) -> Result<String> {
    let mut text = Vec::new();
    cx.write_shown(value, &mut text)?;
    Ok(String::from_utf8_lossy(&text[..text.len().min(most)]).into_owned()
        + if text.len() > most { "..." } else { "" })
}

/// Says what an ordinary error is about.
pub fn within(fault: Fault, subject: &str) -> Fault {
    if fault.kind() == FaultKind::Error { fault!("{subject}: {}", fault.message()) } else { fault }
}
