//! Ends a run that passes its time limit.
//!
//! One thread serves a whole series of short calls: it sleeps until the deadline that it last saw, looks again,
//! and ends when it finds none.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::{Interrupter, Result, fault};

pub(crate) struct Alarm {
    /// It never changes, so no deadline is earlier than the one that the thread is waiting for.
    pub timeout: Duration,
    interrupter: Interrupter,
    clock: Arc<Mutex<Clock>>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Clock {
    deadline: Option<Instant>,
    is_watched: bool,
}

impl Alarm {
    pub fn new(timeout: Duration, interrupter: Interrupter) -> Self {
        Self { timeout, interrupter, clock: Arc::default(), thread: None }
    }

    pub fn set(&mut self) -> Result<()> {
        let mut clock = lock(&self.clock);
        if !clock.is_watched {
            let (shared, interrupter) = (self.clock.clone(), self.interrupter.clone());
            let started = thread::Builder::new().spawn(move || watch(&shared, &interrupter));
            self.thread =
                Some(started.map_err(|error| fault!("cannot start the timer for the time limit: {error}"))?);
        }
        self.interrupter.set_time_is_up(false);
        *clock = Clock { deadline: Instant::now().checked_add(self.timeout), is_watched: true };
        Ok(())
    }

    pub fn clear(&self) {
        let mut clock = lock(&self.clock);
        clock.deadline = None;
        self.interrupter.set_time_is_up(false);
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.clear();
        if let Some(watcher) = self.thread.take() {
            watcher.thread().unpark();
            _ = watcher.join();
        }
    }
}

fn watch(shared: &Mutex<Clock>, interrupter: &Interrupter) {
    let mut clock = lock(shared);
    while let Some(deadline) = clock.deadline {
        let Some(left) = deadline.checked_duration_since(Instant::now()) else {
            interrupter.set_time_is_up(true);
            break;
        };
        drop(clock);
        thread::park_timeout(left);
        clock = lock(shared);
    }
    clock.is_watched = false;
}

fn lock(clock: &Mutex<Clock>) -> MutexGuard<'_, Clock> {
    clock.lock().unwrap_or_else(PoisonError::into_inner)
}
