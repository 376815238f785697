//! Where scripts get the time from. A host may put its own clock in place of the system's.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use zengl_vm::module::Context;
use zengl_vm::{Interrupter, Result, Vm, fault};

use crate::system::background::NAP;

/// Tells the time, and waits.
pub trait Clock {
    /// The time since the start of 1970.
    fn unix_time(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    /// The time since some fixed moment. It never decreases.
    fn monotonic(&self) -> Duration {
        static FIRST_CALL: LazyLock<Instant> = LazyLock::new(Instant::now);
        FIRST_CALL.elapsed()
    }

    /// Waits for `wanted`, or until the script is told to stop.
    fn sleep(&self, wanted: Duration, interrupter: &Interrupter) {
        let start = Instant::now();
        while let Some(left) = wanted.checked_sub(start.elapsed()).filter(|_| !interrupter.is_requested()) {
            std::thread::sleep(left.min(NAP));
        }
    }
}

struct SystemClock;

impl Clock for SystemClock {}

type Chosen = RefCell<Option<Rc<dyn Clock>>>;

/// Makes the script use `clock`. Bare WebAssembly has no other.
pub fn set_clock(vm: &mut Vm, clock: Rc<dyn Clock>) {
    vm.state::<Chosen>().replace(Some(clock));
}

pub(crate) fn clock(cx: &mut Context) -> Result<Rc<dyn Clock>> {
    let chosen = cx.state::<Chosen>();
    let mut chosen = chosen.borrow_mut();
    if cfg!(target_os = "unknown") && chosen.is_none() {
        return Err(fault!("this platform has no clock, and the host has set none"));
    }
    Ok(chosen.get_or_insert_with(|| Rc::new(SystemClock)).clone())
}

pub(crate) fn now(cx: &mut Context) -> Result<Timestamp> {
    let seconds = clock(cx)?.unix_time().as_secs().try_into().unwrap_or(i64::MAX);
    Timestamp::from_second(seconds).map_err(|_| fault!("the clock is past the year 9999"))
}
