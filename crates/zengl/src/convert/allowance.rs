//! Holds a copy for the host to the script's limits. Arrays share their parts, so a copy can be far larger
//! than what it is made from.

use std::cell::Cell;
use std::time::Instant;

use zengl_vm::{Fault, FaultKind};

use crate::raw::{Context, Result};

/// How many bytes are copied between two looks at the clock.
const STRETCH: usize = 1 << 16;

/// What one copy, or the arguments of one call of a host function, has taken so far.
pub struct Allowance<'a, 'v> {
    pub(crate) cx: &'a Context<'v>,
    bytes: Cell<usize>,
    unclocked: Cell<usize>,
    /// The time limit's own clock stands still between runs.
    started: Cell<Option<Instant>>,
}

impl<'a, 'v> Allowance<'a, 'v> {
    #[inline(always)]
    pub(crate) fn new(cx: &'a Context<'v>) -> Self {
        Self { cx, bytes: Cell::new(0), unclocked: Cell::new(0), started: Cell::new(None) }
    }

    /// Comes before `bytes` are allocated.
    #[inline]
    pub(crate) fn spend(&self, bytes: usize) -> Result<()> {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        match self.cx.limits().max_memory {
            Some(limit) if self.bytes.get() > limit => {
                Err(beyond(format!("needs more than the memory limit of {} MiB", limit >> 20)))
            }
            _ => self.work(bytes),
        }
    }

    /// Comes before `bytes` are looked at.
    #[inline]
    pub(crate) fn work(&self, bytes: usize) -> Result<()> {
        self.unclocked.set(self.unclocked.get().saturating_add(bytes));
        if self.unclocked.get() > STRETCH { self.look_at_clock() } else { Ok(()) }
    }

    #[cold]
    fn look_at_clock(&self) -> Result<()> {
        self.unclocked.set(0);
        self.cx.poll()?;
        let started = self.started.get().unwrap_or_else(Instant::now);
        self.started.set(Some(started));
        match self.cx.limits().timeout {
            Some(limit) if started.elapsed() > limit => {
                Err(beyond(format!("ran past the time limit of {} s", limit.as_secs_f64())))
            }
            _ => Ok(()),
        }
    }
}

#[cold]
fn beyond(how: String) -> Fault {
    Fault::new(FaultKind::Limit, format!("the copy for the host {how}"))
}
