//! Errors, with their text ready for C.

use std::cell::OnceCell;
use std::ffi::c_char;
use std::mem::MaybeUninit;

use zengl::{Diagnostic, Error, ErrorKind, Place, Result};

use crate::boundary::{terminated, text};

/// Why a call failed. A VM can be used again after one.
pub struct zengl_error {
    pub(crate) error: Error,
    message: Vec<u8>,
    /// Made on request, since a runaway recursion has millions.
    frames: OnceCell<Vec<PlaceText>>,
    diagnostics: Diagnostics,
}

pub(crate) struct PlaceText {
    function: Vec<u8>,
    file: Vec<u8>,
    line: u32,
    column: u32,
}

impl From<Place> for PlaceText {
    fn from(Place { function, file, line, column }: Place) -> Self {
        Self { function: terminated(function.unwrap_or_default()), file: terminated(file), line, column }
    }
}

impl PlaceText {
    pub fn borrowed(&self) -> zengl_place {
        let (function, file) = (self.function.as_ptr().cast(), self.file.as_ptr().cast());
        zengl_place { function, file, line: self.line, column: self.column }
    }
}

/// Whether each is an error, its message and its place.
pub(crate) struct Diagnostics(Vec<(bool, Vec<u8>, PlaceText)>);

impl Diagnostics {
    pub fn new(all: &[Diagnostic]) -> Self {
        Self(
            all.iter()
                .map(|one| (one.is_error, terminated(&*one.message), one.place.clone().into()))
                .collect(),
        )
    }

    pub fn store(&self, index: usize, out: Option<&mut MaybeUninit<zengl_diagnostic>>) -> bool {
        let Some(((is_error, message, place), out)) = self.0.get(index).zip(out) else { return false };
        out.write(zengl_diagnostic {
            is_error: *is_error,
            message: message.as_ptr().cast(),
            place: place.borrowed(),
        });
        true
    }
}

/// An error or a warning of the compiler.
#[repr(C)]
pub struct zengl_diagnostic {
    pub is_error: bool,
    pub message: *const c_char,
    pub place: zengl_place,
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
    /// There is no such function, global or module.
    ZenglErrorNotFound,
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
        let (message, diagnostics) = (terminated(error.message()), Diagnostics::new(error.diagnostics()));
        Box::new(Self { message, error, frames: OnceCell::new(), diagnostics })
    }

    /// Takes over what a host's function has given.
    #[inline(always)]
    pub(crate) fn check(given: Option<Box<Self>>) -> Result<()> {
        #[cold]
        #[allow(clippy::boxed_local, reason = "it is freed here, out of line")]
        fn opened(failure: Box<zengl_error>) -> Error {
            failure.error
        }
        if let Some(failure) = given { Err(opened(failure)) } else { Ok(()) }
    }
}

/// A run-time error, for a host function to give.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_error_new(message: *const c_char) -> Box<zengl_error> {
    zengl_error::new(unsafe { text(message) }.map_or_else(|error| error, Error::new))
}

/// For a host function to give, to end the script as `osExit(status)` does. With status 0, `zengl_run` succeeds.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_exit(status: u8) -> Box<zengl_error> {
    zengl_error::new(Error::exit(status))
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
        ErrorKind::NotFound => zengl_error_kind::ZenglErrorNotFound,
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
    out: Option<&mut MaybeUninit<zengl_place>>,
) -> bool {
    let frames =
        error.map(|error| error.frames.get_or_init(|| error.error.backtrace().map(Into::into).collect()));
    frames
        .and_then(|frames| frames.get(index))
        .zip(out)
        .map(|(frame, out)| out.write(frame.borrowed()))
        .is_some()
}

/// Stores error or warning number `index` of a failed compile, which is borrowed from the error. False if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_diagnostic(
    error: Option<&zengl_error>,
    index: usize,
    out: Option<&mut MaybeUninit<zengl_diagnostic>>,
) -> bool {
    error.is_some_and(|error| error.diagnostics.store(index, out))
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_error_free(error: Option<Box<zengl_error>>) {
    drop(error);
}
