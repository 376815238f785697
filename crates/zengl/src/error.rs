//! Why something could not be compiled, loaded or run.

use std::fmt;

use zengl_vm::{Fault, FaultKind};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error, with its place in the script. A VM can be used again after one.
pub struct Error(Cause);

enum Cause {
    Run(Fault),
    Before(Box<(ErrorKind, String, Option<Place>)>),
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source has errors.
    Compile,
    /// A file cannot be read, or bytes are not a valid program.
    Load,
    /// A run-time error, or a value that does not have the type that the host asks for.
    Runtime,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
    /// An [`Interrupter`](crate::Interrupter) stopped the script.
    Interrupted,
    /// The script ended itself with this status.
    Exit(u8),
}

/// A position in a script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// `function` or `Class.function`; `None` at the top level, and for a compile error.
    pub function: Option<String>,
    /// Empty if the program has no line table.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

impl Error {
    /// A run-time error, for a host function to give.
    pub fn new(message: impl Into<String>) -> Self {
        Fault::from(message.into()).into()
    }

    pub(crate) fn before_running(kind: ErrorKind, message: String, place: Option<Place>) -> Self {
        Self(Cause::Before(Box::new((kind, message, place))))
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        match &self.0 {
            Cause::Before(details) => details.0,
            Cause::Run(fault) => match fault.kind() {
                FaultKind::Error | FaultKind::OutputClosed => ErrorKind::Runtime,
                FaultKind::Limit => ErrorKind::Limit,
                FaultKind::Interrupted => ErrorKind::Interrupted,
                FaultKind::Exit(status) => ErrorKind::Exit(status),
            },
        }
    }

    /// What went wrong. For a compile, this is every error with its source line.
    pub fn message(&self) -> &str {
        match &self.0 {
            Cause::Before(details) => &details.1,
            Cause::Run(fault) => fault.message(),
        }
    }

    /// Where it happened, if that was in the script.
    pub fn place(&self) -> Option<Place> {
        self.backtrace().next()
    }

    /// The calls that were active, innermost first; or the place of the first compile error.
    pub fn backtrace(&self) -> impl Iterator<Item = Place> {
        let (fault, place) = match &self.0 {
            Cause::Before(details) => (None, details.2.clone()),
            Cause::Run(fault) => (Some(fault), None),
        };
        place.into_iter().chain(fault.into_iter().flat_map(Fault::backtrace).map(|frame| {
            let (file, line, column) = frame.place.unwrap_or_default();
            Place { function: frame.function.map(str::to_owned), file: file.to_owned(), line, column }
        }))
    }

    /// An error of the script's that a host function passes on keeps its kind and its backtrace.
    pub(crate) fn fault_from_host(error: Box<dyn std::error::Error>) -> Fault {
        match error.downcast::<Self>().map(|error| error.0) {
            Ok(Cause::Run(fault)) => fault,
            Ok(Cause::Before(details)) => details.1.into(),
            Err(other) => other.to_string().into(),
        }
    }
}

#[doc(hidden)]
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self(Cause::Run(fault))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::Run(fault) => fault.fmt(f),
            Cause::Before(details) => f.write_str(details.1.trim_end()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, file, line, column } = self;
        write!(f, "{file}:{line}:{column}")?;
        function.as_ref().map_or(Ok(()), |function| write!(f, " in {function}"))
    }
}
