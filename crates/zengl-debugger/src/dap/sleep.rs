//! Lets the adapter hear its client while the script sleeps.

use std::cell::Cell;
use std::time::{Duration, Instant};

use zengl_modules::Clock;
use zengl_vm::Interrupter;

/// A clock whose sleep returns at once. The adapter does the waiting, before the script's next instruction.
#[derive(Default)]
pub struct DeferredSleep(Cell<Option<(Instant, Duration)>>);

impl DeferredSleep {
    /// What is left of the last sleep.
    pub fn left(&self) -> Duration {
        let left =
            self.0.get().map_or(Duration::ZERO, |(start, wanted)| wanted.saturating_sub(start.elapsed()));
        if left.is_zero() {
            self.0.set(None);
        }
        left
    }
}

impl Clock for DeferredSleep {
    fn sleep(&self, wanted: Duration, _: &Interrupter) {
        self.0.set(Some((Instant::now(), wanted.saturating_add(self.left()))));
    }
}
