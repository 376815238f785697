//! Why a script stopped early.

use std::any::Any;
use std::fmt;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use zengl_bytecode::{Address, FunctionId, Verified};

/// The result of anything that can stop a script.
pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// Makes a [`Fault`] for an ordinary run-time error, with a message as `format!` takes it.
#[macro_export]
macro_rules! fault {
    ($($message:tt)*) => {
        $crate::Fault::formatted(format_args!($($message)*))
    };
}

/// A run-time error, or another early end of a script. It is one word, so results stay in registers.
pub struct Fault(Box<Details>);

struct Details {
    kind: FaultKind,
    message: String,
    /// The calls that the fault has left so far, innermost first.
    calls: Vec<(FunctionId, Address)>,
    program: Option<Arc<Verified>>,
    earlier: Option<Fault>,
    host_cause: Option<Box<dyn Any + Send + Sync>>,
    /// Stands for the map that has been thrown, which stays in its VM.
    ticket: Option<Arc<()>>,
    /// Whether it has been thrown again, and has not left a call since.
    is_resumed: bool,
    is_named: bool,
    /// The lock only keeps a fault `Sync`.
    panic: Option<Mutex<Box<dyn Any + Send>>>,
}

/// What sort of stop a [`Fault`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An ordinary run-time error: the only kind that a script can intercept.
    Error,
    /// A limit that the host has set was reached: time, memory or call depth.
    Limit,
    /// The host has asked the script to stop.
    Interrupted,
    /// The script has asked to end with this status. There is nothing to report.
    Exit(u8),
    /// The reader of standard output has gone. There is nothing to report.
    OutputClosed,
}

/// One active call, and the place that it had reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// `function` or `Class.function`; `None` for the top level.
    pub function: Option<&'a str>,
    /// The instruction.
    pub address: Address,
    /// The file, line and column, if the program has a line table.
    pub place: Option<(&'a str, u32, u32)>,
}

impl<'a> Frame<'a> {
    /// Looks up the names for a position in `program`.
    pub fn new(program: &'a Verified, function: FunctionId, address: Address) -> Self {
        let (entry, program) = (program.function(function).entry, program.program());
        Self {
            function: (function != FunctionId::TOP_LEVEL)
                .then(|| program.function_at(entry).map_or("(unnamed)", |names| &names.name)),
            address,
            place: program.line_at(address).map(|at| (&*program.files[at.file as usize], at.line, at.column)),
        }
    }
}

impl Frame<'_> {
    /// As a script's traces show it: ` FILE:LINE FUNCTION`.
    pub fn trace_line(&self) -> String {
        let (file, line, _) = self.place.unwrap_or_default();
        format!(" {file}:{line} {}", self.function.unwrap_or_default().replace('.', ":"))
    }
}

impl Fault {
    /// A fault of any kind.
    #[cold]
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            calls: Vec::new(),
            program: None,
            earlier: None,
            host_cause: None,
            ticket: None,
            is_resumed: false,
            is_named: false,
            panic: None,
        }))
    }

    #[doc(hidden)]
    #[cold]
    #[inline(never)]
    pub fn formatted(message: fmt::Arguments) -> Self {
        Self::new(FaultKind::Error, message.to_string())
    }

    /// Ends the program with `status`.
    pub fn exit(status: u8) -> Self {
        Self::new(FaultKind::Exit(status), format!("the script ended with status {status}"))
    }

    /// Turns a panic of `run` into a fault that no script can intercept. Native frames cannot be unwound, so a
    /// panic leaves them, and all others alike, as a fault does.
    #[inline(always)]
    pub fn catch_panic<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| {
            let mut fault = Self::new(FaultKind::Interrupted, "the host has panicked");
            fault.0.panic = Some(Mutex::new(payload));
            Err(fault)
        })
    }

    /// Lets a caught panic go on, now that the VM is in order.
    #[cold]
    pub(crate) fn resume_panic(mut self) -> Self {
        if let Some(payload) = self.0.panic.take() {
            resume_unwind(payload.into_inner().unwrap_or_else(PoisonError::into_inner));
        }
        self.0.earlier = self.0.earlier.take().map(Self::resume_panic);
        self
    }

    pub(crate) fn limit(message: String) -> Self {
        Self::new(FaultKind::Limit, message)
    }

    pub(crate) fn output(error: io::Error) -> Self {
        let kind = if error.kind() == io::ErrorKind::BrokenPipe {
            FaultKind::OutputClosed
        } else {
            FaultKind::Error
        };
        Self::new(kind, format!("cannot write the output: {error}"))
    }

    /// What sort of stop it is.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// What went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The calls that were active, innermost first.
    pub fn backtrace(&self) -> impl ExactSizeIterator<Item = Frame<'_>> + DoubleEndedIterator {
        self.0.calls.iter().map(|&(function, address)| {
            Frame::new(self.0.program.as_ref().expect("it is set with the first call"), function, address)
        })
    }

    /// The fault that was being handled when this one happened. Both should be reported.
    pub fn earlier(&self) -> Option<&Self> {
        self.0.earlier.as_ref()
    }

    /// Carries what a host knows of the cause, until the fault is caught.
    pub fn caused_by(mut self, cause: Box<dyn Any + Send + Sync>) -> Self {
        self.0.host_cause = Some(cause);
        self
    }

    /// What [`Self::caused_by`] was given.
    pub fn host_cause(&self) -> Option<&(dyn Any + Send + Sync)> {
        self.0.host_cause.as_deref()
    }

    /// Notes that this fault happened while `earlier` was being handled.
    pub fn after(mut self, earlier: Self) -> Self {
        self.0.earlier = Some(earlier);
        self
    }

    /// Names the module function that failed, unless the fault comes from a function that it called.
    #[cold]
    pub(crate) fn in_function(mut self, name: &str) -> Self {
        let is_named = std::mem::replace(&mut self.0.is_named, true)
            || self.0.message.strip_prefix(name).is_some_and(|rest| rest.starts_with(": "));
        if self.0.kind == FaultKind::Error && self.0.calls.is_empty() && !is_named {
            self.0.message = format!("{name}: {}", self.0.message);
        }
        self
    }

    /// Makes it the fault of a thrown map, which has left these `calls` if it was thrown before.
    pub(crate) fn carry(
        &mut self,
        ticket: Arc<()>,
        program: &Arc<Verified>,
        calls: Vec<(FunctionId, Address)>,
    ) {
        (self.0.ticket, self.0.program, self.0.is_resumed) =
            (Some(ticket), Some(program.clone()), !calls.is_empty());
        self.0.calls = calls;
    }

    pub(crate) fn ticket(&self) -> Option<&Arc<()>> {
        self.0.ticket.as_ref()
    }

    /// The calls of `program` that it has left.
    pub(crate) fn into_calls(self, program: &Arc<Verified>) -> Vec<(FunctionId, Address)> {
        if self.0.program.is_some_and(|own| Arc::ptr_eq(&own, program)) { self.0.calls } else { Vec::new() }
    }

    /// Makes it pass all handlers, for when the frames that have them are not in order.
    pub fn past_handlers(mut self) -> Self {
        if self.0.kind == FaultKind::Error {
            self.0.kind = FaultKind::Limit;
        }
        self
    }

    /// Notes that the fault leaves a call.
    pub(crate) fn leave(&mut self, program: &Arc<Verified>, function: FunctionId, address: Address) {
        // The call that had caught it is there already.
        if std::mem::take(&mut self.0.is_resumed)
            && self.0.calls.last().is_some_and(|&(last, _)| last == function)
        {
            return;
        }
        // A recursion may have used up all memory.
        if Arc::ptr_eq(self.0.program.get_or_insert_with(|| program.clone()), program)
            && self.0.calls.try_reserve(1).is_ok()
        {
            self.0.calls.push((function, address));
        }
    }
}

/// `file:line:column`, or the address where there is no line table.
impl fmt::Display for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some((file, line, column)) => write!(f, "{file}:{line}:{column}"),
            None => write!(f, "instruction {}", self.address),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.backtrace().next() {
            Some(frame) => write!(f, "{frame}: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Fault {}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::new(FaultKind::Error, message)
    }
}
