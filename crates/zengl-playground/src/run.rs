//! Running at full speed and in real time.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use wasm_bindgen::prelude::*;
use zengl_bytecode::Verified;
use zengl_modules::Clock;
use zengl_vm::Interrupter;

use crate::build::Build;
use crate::world::World;

#[wasm_bindgen]
extern "C" {
    /// What the worker lends to a run.
    pub type Host;
    /// In milliseconds since the start of 1970. It never decreases.
    #[wasm_bindgen(method)]
    fn now(host: &Host) -> f64;
    #[wasm_bindgen(method)]
    fn sleep(host: &Host, milliseconds: f64);
    #[wasm_bindgen(method)]
    fn write(host: &Host, channel: u8, bytes: &[u8]);
}

/// One run of a script, over as many attempts as it takes to give it all its input.
#[wasm_bindgen]
pub struct Run {
    code: Arc<Verified>,
    journal: Rc<Journal>,
}

/// Lets each attempt repeat in silence, and at once, what the earlier ones did.
struct Journal {
    host: Host,
    /// Each time that the clock has told, with the number of readings up to its last. Browsers' clocks are coarse.
    times: RefCell<Vec<(Duration, u64)>>,
    readings: Progress,
    sleeps: Progress,
    writes: Progress,
}

/// Counts events of one kind.
#[derive(Default)]
struct Progress {
    this_attempt: Cell<u64>,
    furthest: Cell<u64>,
}

impl Progress {
    /// Counts one, and tells whether no attempt has got to it before.
    fn is_new(&self) -> bool {
        self.this_attempt.update(|count| count + 1);
        self.furthest.replace(self.furthest.get().max(self.this_attempt.get())) < self.this_attempt.get()
    }
}

#[wasm_bindgen]
impl Run {
    /// Fails if the text has errors.
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str, is_listing: bool, host: Host) -> Result<Self, JsError> {
        let [readings, sleeps, writes] = Default::default();
        let journal = Rc::new(Journal { host, times: RefCell::default(), readings, sleeps, writes });
        Ok(Self { code: Build::new(text, is_listing).code()?, journal })
    }

    /// Runs as far as the input in `world` allows, and gives the ending.
    pub fn attempt(&self, world: &str) -> Result<String, JsError> {
        let (world, journal): (World, _) = (serde_json::from_str(world)?, self.journal.clone());
        [&journal.readings, &journal.sleeps, &journal.writes]
            .iter()
            .for_each(|each| each.this_attempt.set(0));
        let console = Rc::new(move |channel, bytes: &[u8]| {
            if journal.writes.is_new() {
                journal.host.write(channel as u8, bytes);
            }
        });
        Ok(serde_json::to_string(&world.run(&self.code, self.journal.clone(), console, |_| ()))?)
    }
}

impl Clock for Journal {
    fn unix_time(&self) -> Duration {
        let (mut times, reading) = (self.times.borrow_mut(), self.readings.this_attempt.get() + 1);
        if self.readings.is_new() {
            let now = Duration::try_from_secs_f64(self.host.now() / 1000.0).unwrap_or_default();
            times.pop_if(|last| last.0 == now);
            times.push((now, reading));
        }
        times[times.partition_point(|&(_, last_reading)| last_reading < reading)].0
    }

    fn monotonic(&self) -> Duration {
        let now = self.unix_time();
        now.saturating_sub(self.times.borrow()[0].0)
    }

    fn sleep(&self, wanted: Duration, _: &Interrupter) {
        if self.sleeps.is_new() {
            self.host.sleep(wanted.as_secs_f64() * 1000.0);
        }
    }
}
