//! Takes a picture of a running thread: its beacon and its program counter, at one moment.
//!
//! Only the thread itself can see the counter, so it is interrupted by a signal. Where there are no signals
//! there is no native code either, and the beacon says it all.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use zengl_bytecode::Address;
use zengl_vm::{Beacon, Position};

pub(super) struct Camera {
    beacon: Arc<Beacon>,
    position: Position,
    counter: AtomicUsize,
    #[cfg(unix)]
    thread: usize,
}

impl Camera {
    /// For the calling thread, which must outlive every use of it.
    pub fn new(beacon: Arc<Beacon>) -> Arc<Self> {
        let camera = Arc::new(Self {
            beacon,
            position: Position::new(0),
            counter: 0.into(),
            // SAFETY: it has no conditions.
            #[cfg(unix)]
            thread: unsafe { libc::pthread_self() } as usize,
        });
        camera.expose(0);
        #[cfg(unix)]
        signal::install(camera.clone());
        camera
    }

    /// Has a picture taken soon.
    pub fn trigger(&self) {
        // SAFETY: the thread is alive, and has a handler for the signal.
        #[cfg(unix)]
        unsafe {
            libc::pthread_kill(self.thread as libc::pthread_t, libc::SIGPROF);
        }
        #[cfg(not(unix))]
        self.expose(0);
    }

    /// The latest picture: the running instruction, and then the calls that lead to it.
    pub fn calls(&self) -> Vec<Address> {
        self.beacon.calls_at(&self.position, self.counter.load(Acquire))
    }

    fn expose(&self, counter: usize) {
        self.position.copy_from(&self.beacon.position);
        self.counter.store(counter, Release);
    }
}

#[cfg(unix)]
mod signal {
    use std::cell::Cell;
    use std::sync::Arc;

    use super::Camera;

    thread_local! {
        /// Never freed, since a signal may arrive at any later time.
        static CAMERA: Cell<Option<&'static Arc<Camera>>> = const { Cell::new(None) };
    }

    pub fn install(camera: Arc<Camera>) {
        CAMERA.set(Some(Box::leak(Box::new(camera))));
        // SAFETY: zeros are a valid `sigaction`, and the handler only touches atomics.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) =
                (handler as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
            libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut());
        }
    }

    #[allow(unused_variables, reason = "on some systems the counter is not read")]
    extern "C" fn handler(_: libc::c_int, _: *mut libc::siginfo_t, context: &libc::ucontext_t) {
        let counter = cfg_select! {
            all(target_os = "linux", target_arch = "x86_64") => { context.uc_mcontext.gregs[libc::REG_RIP as usize] }
            all(target_os = "linux", target_arch = "aarch64") => { context.uc_mcontext.pc }
            // SAFETY: the system passes a valid context.
            all(target_os = "macos", target_arch = "x86_64") => { unsafe { (*context.uc_mcontext).__ss.__rip } }
            all(target_os = "macos", target_arch = "aarch64") => { unsafe { (*context.uc_mcontext).__ss.__pc } }
            _ => { 0 }
        };
        CAMERA.get().into_iter().for_each(|camera| camera.expose(counter as usize));
    }
}
