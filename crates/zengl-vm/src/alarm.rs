//! Ends a run that passes its time limit.
//!
//! One thread serves all VMs. It sleeps until the earliest deadline that it knows of, and looks again. A series of
//! short calls therefore only moves its own deadline, and does not wake the thread.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::{Interrupter, Result, fault};

static TIMER: Mutex<Timer> = Mutex::new(Timer { watched: Vec::new(), is_running: false });
static NEW_DEADLINE: Condvar = Condvar::new();

struct Timer {
    watched: Vec<Alarm>,
    is_running: bool,
}

#[derive(Clone)]
pub(crate) struct Alarm {
    interrupter: Interrupter,
    clock: Arc<Mutex<Clock>>,
}

#[derive(Default)]
struct Clock {
    deadline: Option<Instant>,
    /// When the thread will next look at it, if it is among those watched.
    next_look: Option<Instant>,
}

impl Alarm {
    pub fn new(interrupter: Interrupter) -> Self {
        Self { interrupter, clock: Arc::default() }
    }

    pub fn set(&self, timeout: Duration) -> Result<()> {
        if cfg!(target_family = "wasm") {
            return Err(fault!("a time limit needs threads, which this platform does not have"));
        }
        let Some(deadline) = Instant::now().checked_add(timeout) else { return Ok(()) };
        let mut clock = lock(&self.clock);
        clock.deadline = Some(deadline);
        if clock.next_look.is_some_and(|look| look <= deadline) {
            return Ok(());
        }
        drop(clock);
        let mut timer = lock(&TIMER);
        if !timer.is_running {
            let started = std::thread::Builder::new().stack_size(1 << 16).spawn(watch);
            started.map_err(|error| fault!("cannot start the timer for the time limit: {error}"))?;
            timer.is_running = true;
        }
        if lock(&self.clock).next_look.replace(deadline).is_none() {
            timer.watched.push(self.clone());
        }
        NEW_DEADLINE.notify_one();
        Ok(())
    }

    pub fn clear(&self) {
        let mut clock = lock(&self.clock);
        clock.deadline = None;
        self.interrupter.set_time_is_up(false);
    }

    /// Stops the run if its time is up. Gives the time to look again, if there is one.
    fn look(&self, now: Instant) -> Option<Instant> {
        let mut clock = lock(&self.clock);
        if clock.deadline.take_if(|deadline| *deadline <= now).is_some() {
            self.interrupter.set_time_is_up(true);
        }
        clock.next_look = clock.deadline;
        clock.next_look
    }
}

fn watch() {
    let mut timer = lock(&TIMER);
    loop {
        let (now, mut looks) = (Instant::now(), Vec::new());
        timer.watched.retain(|alarm| alarm.look(now).map(|look| looks.push(look)).is_some());
        let Some(earliest) = looks.into_iter().min() else { break };
        timer = NEW_DEADLINE.wait_timeout(timer, earliest - now).unwrap_or_else(PoisonError::into_inner).0;
    }
    timer.is_running = false;
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
