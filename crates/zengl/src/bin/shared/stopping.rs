//! Stops a run from outside: at Ctrl-C, and when it overruns its time limit where the VM cannot look.

use std::sync::OnceLock;
use std::time::Duration;

use zengl_vm::Interrupter;

use super::failure::Failure;

/// The status of a program that Ctrl-C has stopped, as shells report it.
pub const INTERRUPTED: u8 = 130;

/// How long the VM has to stop by itself, with its output flushed and its place reported.
const GRACE: Duration = Duration::from_secs(1);

static RUNNING: OnceLock<Interrupter> = OnceLock::new();

fn interrupt() {
    if let Some(running) = RUNNING.get() {
        running.interrupt();
    }
}

/// Makes the first Ctrl-C stop the script in order. A second one kills the process.
pub fn on_ctrl_c(interrupter: Interrupter) {
    _ = RUNNING.set(interrupter);
    // The libraries for this start a thread, which costs start-up time, and resume a blocked read.
    #[cfg(unix)]
    {
        extern "C" fn handler(_: libc::c_int) {
            interrupt();
        }
        // SAFETY: zeros are a valid `sigaction`, and the handler only touches atomics.
        unsafe {
            let [mut action, mut earlier]: [libc::sigaction; 2] = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (handler as *const () as usize, libc::SA_RESETHAND);
            // A shell has its background jobs ignore the signal.
            if libc::sigaction(libc::SIGINT, &action, &mut earlier) == 0
                && earlier.sa_sigaction == libc::SIG_IGN
            {
                libc::sigaction(libc::SIGINT, &earlier, std::ptr::null_mut());
            }
        }
    }
    #[cfg(not(unix))]
    let _ = ctrlc::set_handler(interrupt);
}

/// Ends the process if it outlives `timeout` in one long step, such as opening a pipe that nobody writes to.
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
