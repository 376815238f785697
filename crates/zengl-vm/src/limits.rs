//! What a host allows a script, and how a running script is stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use crate::alarm::Alarm;
use crate::{Fault, FaultKind, Result, Vm, fault};

/// The call depth that is allowed unless a host sets another.
pub const DEFAULT_MAX_DEPTH: u32 = 2_000_000;

/// The bounds of a script's run.
#[derive(Clone, Debug)]
pub struct Limits {
    /// For each run or call that the host starts.
    pub timeout: Option<Duration>,
    /// In bytes.
    pub max_memory: Option<usize>,
    /// The number of calls that may be active at once. Passing the default is an ordinary error; passing
    /// a depth that the host has chosen is one that the script cannot intercept.
    pub max_depth: Option<u32>,
    /// Whether files, programs, the network and the environment are out of reach.
    pub sandbox: bool,
    /// Collect as often as possible. This is very slow, and exists to test the collector.
    pub stress_collector: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: None, max_memory: None, max_depth: None, sandbox: true, stress_collector: false }
    }
}

impl Limits {
    /// Whether a collection that is due must not wait for the end of a loop's turn.
    pub fn watches_memory(&self) -> bool {
        self.max_memory.is_some() || self.stress_collector
    }
}

/// Stops a VM from another thread, or from a signal handler.
#[derive(Clone, Debug, Default)]
pub struct Interrupter(pub(crate) Arc<Signals>);

#[derive(Debug, Default)]
pub(crate) struct Signals {
    /// Native code leaves when its stack pointer is below this. A request raises it to the top, so one
    /// comparison checks for both.
    pub stack_limit: AtomicUsize,
    pub requests: AtomicU8,
}

const STOP: u8 = 1;
const TIME_IS_UP: u8 = 2;

impl Interrupter {
    /// Makes the running script, or else the next one, stop with [`FaultKind::Interrupted`].
    pub fn interrupt(&self) {
        self.request(STOP);
    }

    pub(crate) fn set_time_is_up(&self, is_up: bool) {
        if is_up { self.request(TIME_IS_UP) } else { _ = self.0.requests.fetch_and(!TIME_IS_UP, Relaxed) }
    }

    fn request(&self, what: u8) {
        self.0.requests.fetch_or(what, std::sync::atomic::Ordering::SeqCst);
        self.0.stack_limit.store(usize::MAX, std::sync::atomic::Ordering::SeqCst);
    }

    /// Whether the script has been told to stop, by an interrupt or by its time limit.
    #[inline(always)]
    pub fn is_requested(&self) -> bool {
        self.0.requests.load(Relaxed) != 0
    }

    /// Readies native code for a stack that ends at `limit`, without losing a request.
    #[inline]
    pub(crate) fn set_stack_limit(&self, limit: usize) {
        if self.0.stack_limit.load(Relaxed) != limit {
            self.0.stack_limit.store(limit, std::sync::atomic::Ordering::SeqCst);
            if self.0.requests.load(std::sync::atomic::Ordering::SeqCst) != 0 {
                self.0.stack_limit.store(usize::MAX, Relaxed);
            }
        }
    }

    /// Forgets the requests that a run has obeyed.
    pub(crate) fn reset(&self) {
        self.0.requests.store(0, Relaxed);
    }
}

impl Vm {
    /// The bounds of this VM's runs.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Sets the bounds of later runs.
    pub fn set_limits(&mut self, limits: Limits) {
        self.heap.configure(limits.max_memory, limits.stress_collector);
        let checks = |limits: &Limits| (limits.watches_memory(), limits.timeout.is_some());
        if checks(&limits) != checks(&self.limits) && !self.frames.is_running() {
            self.forget_native_code();
        }
        self.foreign.is_prepared = false;
        self.limits = limits;
    }

    /// Starts the clock for a run.
    pub(crate) fn set_alarm(&mut self, timeout: Duration) -> Result<()> {
        self.alarm.get_or_insert_with(|| Alarm::new(self.interrupter.clone())).set(timeout)
    }

    /// A handle that stops this VM.
    pub fn interrupter(&self) -> Interrupter {
        self.interrupter.clone()
    }

    /// Fails if the script has been told to stop. A module function calls this in any long loop.
    #[inline(always)]
    pub fn poll(&self) -> Result<()> {
        if self.interrupter.is_requested() { Err(self.stop_fault()) } else { Ok(()) }
    }

    #[cold]
    fn stop_fault(&self) -> Fault {
        match self.limits.timeout {
            Some(timeout) if self.interrupter.0.requests.load(Relaxed) & STOP == 0 => {
                Fault::limit(format!("the script ran past its time limit of {} s", timeout.as_secs_f64()))
            }
            _ => Fault::new(FaultKind::Interrupted, "interrupted"),
        }
    }

    /// Fails in a sandbox. A module function calls this before it touches files or the environment.
    #[inline]
    pub(crate) fn require_system_access(&self) -> Result<()> {
        if self.limits.sandbox {
            return Err(fault!(
                "files, programs, the network and the environment are not available in the sandbox"
            ));
        }
        Ok(())
    }

    pub(crate) fn max_depth(&self) -> u32 {
        self.limits.max_depth.unwrap_or(DEFAULT_MAX_DEPTH)
    }

    #[cold]
    pub(crate) fn depth_fault(&self) -> Fault {
        self.nesting_fault(format_args!("the depth limit is {}", self.max_depth()))
    }

    /// Under a memory limit, it is the limit that has filled the stack.
    #[cold]
    pub(crate) fn stack_fault(&self) -> Fault {
        let depth = self.max_depth().saturating_sub(self.frames.depth_left);
        match self.limits.max_memory {
            Some(_) => self.memory_limit_fault(),
            None => self.nesting_fault(format_args!("the stack is full after {depth} of them")),
        }
    }

    fn nesting_fault(&self, why: std::fmt::Arguments) -> Fault {
        let kind = if self.limits.max_depth.is_some() { FaultKind::Limit } else { FaultKind::Error };
        Fault::new(kind, format!("calls are nested too deeply ({why}); is there an endless recursion?"))
    }
}
