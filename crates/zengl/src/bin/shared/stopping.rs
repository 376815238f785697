//! Stops a run from outside: at Ctrl-C, SIGTERM and SIGHUP, and when it overruns its time limit where the VM cannot look.

use std::sync::atomic::{
    AtomicPtr, AtomicU8,
    Ordering::{Acquire, Relaxed, Release},
};
use std::time::Duration;

use zengl_vm::Interrupter;

use super::failure::Failure;

/// The status of a program that Ctrl-C has stopped, as shells report it.
const INTERRUPTED: u8 = 130;

/// How long the VM has to stop by itself, with its output flushed and its place reported.
const GRACE: Duration = Duration::from_secs(1);

/// Stops the latest VM. None is ever freed, since a handler may be using it.
static RUNNING: AtomicPtr<Interrupter> = AtomicPtr::new(std::ptr::null_mut());

/// The number of the signal that has asked the process to end, or 0.
static TERMINATED_BY: AtomicU8 = AtomicU8::new(0);

/// The status that SIGTERM or SIGHUP has earned, as shells report it.
pub fn termination_status() -> Option<u8> {
    Some(TERMINATED_BY.load(Relaxed)).filter(|&signal| signal != 0).map(|signal| 128 + signal)
}

/// The status of an interrupted run.
pub fn status() -> u8 {
    termination_status().unwrap_or(INTERRUPTED)
}

fn set_running(interrupter: Interrupter) {
    RUNNING.store(Box::into_raw(Box::new(interrupter)), Release);
}

fn interrupt() {
    // SAFETY: it is null, or from `set_running`.
    if let Some(running) = unsafe { RUNNING.load(Acquire).as_ref() } {
        running.interrupt();
    }
}

/// Makes the first Ctrl-C stop the script in order. A second one kills the process.
pub fn on_ctrl_c(interrupter: Interrupter) {
    set_running(interrupter);
    // The libraries for this start a thread, which costs start-up time, and resume a blocked read.
    #[cfg(unix)]
    {
        extern "C" fn handler(_: libc::c_int) {
            interrupt();
        }
        handle(libc::SIGINT, handler, libc::SA_RESETHAND);
    }
    #[cfg(windows)]
    {
        static IS_PRESSED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
        IS_PRESSED.store(false, Relaxed);
        // It fails when the handler is in place already.
        _ = ctrlc::set_handler(|| match IS_PRESSED.swap(true, Relaxed) {
            false => interrupt(),
            true => std::process::exit(INTERRUPTED.into()),
        });
    }
}

/// Has SIGTERM and SIGHUP act as before, when it is dropped.
pub struct Orderly(#[cfg(unix)] [(libc::c_int, libc::sigaction); 2]);

/// Makes SIGTERM and SIGHUP stop the script in order, while the result lives.
pub fn on_termination(interrupter: Interrupter) -> Orderly {
    set_running(interrupter);
    #[cfg(unix)]
    {
        /// These signals often come in pairs, so what kills a run that cannot stop is a clock, not the second.
        const SECONDS_TO_STOP: u32 = 5;
        extern "C" fn handler(signal: libc::c_int) {
            if TERMINATED_BY.compare_exchange(0, signal as u8, Relaxed, Relaxed).is_ok() {
                // SAFETY: a handler may call this.
                unsafe { libc::alarm(SECONDS_TO_STOP) };
            }
            interrupt();
        }
        Orderly([libc::SIGTERM, libc::SIGHUP].map(|signal| (signal, handle(signal, handler, 0))))
    }
    #[cfg(not(unix))]
    Orderly()
}

#[cfg(unix)]
impl Drop for Orderly {
    fn drop(&mut self) {
        for (signal, earlier) in &self.0 {
            // SAFETY: the system gave this action.
            unsafe { libc::sigaction(*signal, earlier, std::ptr::null_mut()) };
        }
    }
}

/// Gives the earlier action. A signal that is ignored, as under `nohup` or a shell's `&`, stays so.
#[cfg(unix)]
fn handle(signal: libc::c_int, handler: extern "C" fn(libc::c_int), flags: libc::c_int) -> libc::sigaction {
    // SAFETY: zeros are a valid `sigaction`, and the handlers do only what handlers may.
    unsafe {
        let [mut action, mut earlier]: [libc::sigaction; 2] = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler as usize, flags);
        if libc::sigaction(signal, std::ptr::null(), &mut earlier) == 0
            && earlier.sa_sigaction != libc::SIG_IGN
        {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        earlier
    }
}

/// Ends the process if it outlives `timeout` in one long step, such as a search for a huge pattern.
pub fn at_the_latest(timeout: Duration) {
    _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(timeout.saturating_add(GRACE));
        let message = format!(
            "the script ran past its time limit of {} s, and had to be killed",
            timeout.as_secs_f64()
        );
        std::process::exit(Failure::new(message).report().into());
    });
}
