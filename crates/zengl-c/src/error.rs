//! Errors, with their text ready for C.

use std::cell::OnceCell;
use std::ffi::c_char;

use zengl::{Error, ErrorKind};

use crate::boundary::{terminated, text};

/// Why a call failed. A VM can be used again after one.
pub struct zengl_error {
    pub(crate) error: Error,
    message: Vec<u8>,
    /// Made on request, since a runaway recursion has millions.
    frames: OnceCell<Vec<Frame>>,
}

struct Frame {
    function: Vec<u8>,
    file: Vec<u8>,
    line: u32,
    column: u32,
}

/// What sort of error it is.
#[repr(C)]
pub enum zengl_error_kind {
    /// The source has errors.
    ZenglErrorCompile,
    /// A file cannot be read, or bytes are not a valid program.
    ZenglErrorLoad,
    /// A run-time error, or a wrong use of this API.
    ZenglErrorRuntime,
    /// A limit was reached.
    ZenglErrorLimit,
    /// `zengl_interrupt` stopped the script.
    ZenglErrorInterrupted,
    /// The script ended itself; see `zengl_error_status`.
    ZenglErrorExit,
}

/// A position in a script. Its text is borrowed from the error.
#[repr(C)]
pub struct zengl_place {
    /// Empty at the top level.
    pub function: *const c_char,
    pub file: *const c_char,
    pub line: u32,
    pub column: u32,
}

impl zengl_error {
    pub(crate) fn new(error: Error) -> Box<Self> {
        Box::new(Self { message: terminated(error.message()), error, frames: OnceCell::new() })
    }
}

/// A run-time error, for a host function to give.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_error_new(message: *const c_char) -> Box<zengl_error> {
    zengl_error::new(unsafe { text(message) }.map_or_else(|error| error, Error::new))
}

/// The kind of an error, which must not be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_get_kind(error: &zengl_error) -> zengl_error_kind {
    match error.error.kind() {
        ErrorKind::Compile => zengl_error_kind::ZenglErrorCompile,
        ErrorKind::Load => zengl_error_kind::ZenglErrorLoad,
        ErrorKind::Limit => zengl_error_kind::ZenglErrorLimit,
        ErrorKind::Interrupted => zengl_error_kind::ZenglErrorInterrupted,
        ErrorKind::Exit(_) => zengl_error_kind::ZenglErrorExit,
        _ => zengl_error_kind::ZenglErrorRuntime,
    }
}

/// What went wrong, borrowed from the error; empty for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_message(error: Option<&zengl_error>) -> *const c_char {
    error.map_or(c"".as_ptr(), |error| error.message.as_ptr().cast())
}

/// The exit status that fits: 0 for NULL, the script's own if it ended itself, and else 1.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_status(error: Option<&zengl_error>) -> u8 {
    error.map_or(0, |error| if let ErrorKind::Exit(status) = error.error.kind() { status } else { 1 })
}

/// Stores the place of the call that is `index` out from the innermost. False if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_place(
    error: Option<&zengl_error>,
    index: usize,
    out: Option<&mut std::mem::MaybeUninit<zengl_place>>,
) -> bool {
    let frame = |place: zengl::Place| {
        let (function, file) = (terminated(place.function.unwrap_or_default()), terminated(place.file));
        Frame { function, file, line: place.line, column: place.column }
    };
    let frames = error.map(|error| error.frames.get_or_init(|| error.error.backtrace().map(frame).collect()));
    let Some((frame, out)) = frames.and_then(|frames| frames.get(index)).zip(out) else { return false };
    let (function, file) = (frame.function.as_ptr().cast(), frame.file.as_ptr().cast());
    out.write(zengl_place { function, file, line: frame.line, column: frame.column });
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_free(error: Option<Box<zengl_error>>) {
    drop(error);
}
