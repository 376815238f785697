//! The module `builtin`, a file for each topic.

mod arrays;
mod console;
mod conversions;
mod encodings;
mod files;
mod program;
mod random;
mod template;
pub mod text;
mod time;
mod url;

pub use files::{APPEND_MODE, REPLACE_MODE};
use zengl_vm::module::{ContextMut, Outcome, Passed, Value};
use zengl_vm::{Module, Result, module};

pub const MODULE: Module = module!(
    "builtin",
    "Arrays, conversions, text, JSON, files, dates, random numbers and templates, under their original names.

Arguments are not converted: `s`, `path` and other texts must be strings, `n` an integer, a flag a bool or an integer,
`x` a number and `v` anything. `&r` must be a reference. Extra arguments are ignored. An answer of yes or no is a bool, and
a function with no stated result gives null. Where the flag `set` is true and the first argument is a reference, the
result is also stored there: `bltInt(&age, true)`.

A `def` may take these values: `___BUILTIN_TRUE___` (1), `___BUILTIN_FALSE___` (0), `___BUILTIN_NULL___` (0),
`___BUILTIN_WRITE_FILE_MODE_WRITE___` (1) and `___BUILTIN_WRITE_FILE_MODE_APPEND___` (2).",
    [
        console::FUNCTIONS,
        program::FUNCTIONS,
        arrays::FUNCTIONS,
        conversions::FUNCTIONS,
        text::FUNCTIONS,
        encodings::FUNCTIONS,
        crate::json::original::FUNCTIONS,
        files::FUNCTIONS,
        time::FUNCTIONS,
        random::FUNCTIONS,
        template::FUNCTIONS,
    ]
);

/// The first `n` bytes; all when `n` is negative or too large.
fn first_bytes(bytes: &[u8], n: i64) -> &[u8] {
    usize::try_from(n).ok().and_then(|n| bytes.get(..n)).unwrap_or(bytes)
}

/// The plain value; `None` for a reference to something unset.
#[inline]
pub fn value_if_set<'v>(Passed(value): Passed<'v>) -> Result<Option<Value<'v>>> {
    value.as_reference().map_or_else(|| value.read().map(Some), |reference| reference.get())
}

/// Gives `result`, which the flag `set` also stores in the first argument if that is a reference.
#[inline]
fn give<'v>(
    cx: &mut ContextMut<'v>,
    Passed(first): Passed<'v>,
    set: bool,
    result: impl Outcome<'v>,
) -> Result<Value<'v>> {
    let result = result.into_value(cx)?;
    first.as_reference().filter(|_| set).map_or(Ok(()), |target| target.store(cx, result))?;
    Ok(result)
}
