//! What every entry point does: stops panics, checks for NULL, and reads C's text and buffers.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use zengl::{Error, Result};

use crate::error::zengl_error;

/// Runs `body`, and turns its error or its panic into an error for C.
#[inline(always)]
pub fn guard(body: impl FnOnce() -> Result<()>) -> Option<Box<zengl_error>> {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    outcome
        .unwrap_or_else(|_| Err(Error::new("zengl has failed, which is a bug in it")))
        .err()
        .map(zengl_error::new)
}

/// As [`guard`], for a function with an output, which C may leave NULL to discard it.
#[inline(always)]
pub fn give<T, Made>(
    out: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce() -> Result<Made>,
    convert: impl FnOnce(Made) -> T,
) -> Option<Box<zengl_error>> {
    guard(|| body().map(|made| _ = out.map(|out| out.write(convert(made)))))
}

#[inline]
pub fn required<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Error::new("a required pointer is NULL"))
}

/// # Safety
/// `text` is NULL, or a C string that outlives the result.
#[inline]
pub unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    let text = unsafe { CStr::from_ptr(required(text.as_ref().map(|_| text))?) };
    if text.to_bytes().is_ascii() {
        // SAFETY: ASCII is UTF-8. The full check would take a fifth of the time of a call.
        return Ok(unsafe { str::from_utf8_unchecked(text.to_bytes()) });
    }
    text.to_str().map_err(|_| Error::new("a name is not UTF-8"))
}

/// # Safety
/// `start` is NULL, which counts as empty, or points to `count` items that outlive the result.
#[inline]
pub unsafe fn items<'a, T>(start: *const T, count: usize) -> &'a [T] {
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// # Safety
/// As for [`items`], and each is as for [`text`].
pub unsafe fn texts<'a>(start: *const *const c_char, count: usize) -> Result<Vec<&'a str>> {
    unsafe { items(start, count).iter().map(|&one| text(one)).collect() }
}

/// `bytes` with a NUL after them.
pub fn terminated(bytes: impl Into<Vec<u8>>) -> Vec<u8> {
    let mut bytes = bytes.into();
    bytes.push(0);
    bytes
}
