//! Why something could not be compiled, loaded or run.

use std::fmt;

use send_wrapper::SendWrapper;
use zengl_vm::{Fault, FaultKind, Frame};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error, with its place in the script. A VM can be used again after one.
pub struct Error(Cause);

enum Cause {
    Run(Fault),
    Before(Box<(ErrorKind, String, Vec<Diagnostic>)>),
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
    /// The host has asked for a function, a global or a module that is not there.
    NotFound,
}

/// An error or a warning of the compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// False for a warning.
    pub is_error: bool,
    /// What is wrong, without the place or the source line.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it starts.
    pub place: Place,
}

/// The error that a host function has given. It need not be `Send`, so only its own thread sees it.
struct HostError(Option<SendWrapper<Box<dyn std::error::Error>>>);

impl Drop for HostError {
    fn drop(&mut self) {
        std::mem::forget(self.0.take_if(|error| !error.valid()));
    }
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

    /// For a host function to give, to end the script as `osExit(status)` does. No `catch` or `finally` runs, output is flushed,
    /// and with status 0 [`Vm::run`](crate::Vm::run) succeeds.
    pub fn exit(status: u8) -> Self {
        Fault::exit(status).into()
    }

    #[cold]
    pub(crate) fn of_kind(kind: ErrorKind, message: String) -> Self {
        Self::with_diagnostics(kind, message, Vec::new())
    }

    pub(crate) fn with_diagnostics(kind: ErrorKind, message: String, diagnostics: Vec<Diagnostic>) -> Self {
        Self(Cause::Before(Box::new((kind, message, diagnostics))))
    }

    #[cold]
    pub(crate) fn missing(what: &str, name: &str) -> Self {
        Self::of_kind(ErrorKind::NotFound, format!("the script has no {what} named `{name}`"))
    }

    /// Says what an ordinary error is about.
    #[cold]
    pub(crate) fn within(self, subject: fmt::Arguments) -> Self {
        if self.kind() == ErrorKind::Runtime {
            Self::new(format!("{subject}: {}", self.message()))
        } else {
            self
        }
    }

    /// All errors and warnings of a compile that has failed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        if let Cause::Before(details) = &self.0 { &details.2 } else { &[] }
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
        let first_error =
            self.diagnostics().iter().find(|found| found.is_error).map(|found| found.place.clone());
        let fault = if let Cause::Run(fault) = &self.0 { Some(fault) } else { None };
        first_error.into_iter().chain(fault.into_iter().flat_map(Fault::backtrace).map(Place::from))
    }

    /// An error of the script's that a host function passes on keeps its kind and its backtrace.
    #[cold]
    pub(crate) fn fault_from_host(error: Box<dyn std::error::Error>) -> Fault {
        match error.downcast::<Self>() {
            Ok(own) => own.into_fault(),
            Err(other) => {
                Fault::from(other.to_string()).caused_by(Box::new(HostError(Some(SendWrapper::new(other)))))
            }
        }
    }

    #[cold]
    pub(crate) fn into_fault(self) -> Fault {
        match self.0 {
            Cause::Run(fault) => fault,
            Cause::Before(details) => details.1.into(),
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

impl std::error::Error for Error {
    /// The error that a host function gave, on the thread where it did.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let Cause::Run(fault) = &self.0 else { return None };
        let error = fault.host_cause()?.downcast_ref::<HostError>()?.0.as_ref()?;
        error.valid().then(|| &***error)
    }
}

#[doc(hidden)]
impl From<Frame<'_>> for Place {
    fn from(frame: Frame) -> Self {
        let (file, line, column) = frame.place.unwrap_or_default();
        Self { function: frame.function.map(str::to_owned), file: file.to_owned(), line, column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, file, line, column } = self;
        write!(f, "{file}:{line}:{column}")?;
        function.as_ref().map_or(Ok(()), |function| write!(f, " in {function}"))
    }
}
