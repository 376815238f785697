//! Samples a running thread: its position tracker and its program counter, at one moment.
//!
//! On Unix only the thread itself can see the counter, so it is interrupted by a signal. Windows suspends it instead.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use zengl_bytecode::Address;
use zengl_vm::{Position, PositionTracker};

pub(super) struct Sampler {
    tracker: Arc<PositionTracker>,
    position: Position,
    counter: AtomicUsize,
    /// The thread, while it has this sampler.
    #[cfg(unix)]
    thread: std::sync::Mutex<Option<usize>>,
    #[cfg(windows)]
    thread: suspension::Thread,
}

impl Sampler {
    /// For the calling thread, until it ends or has another.
    pub fn new(tracker: Arc<PositionTracker>) -> Arc<Self> {
        let sampler = Arc::new(Self {
            tracker,
            position: Position::new(0),
            counter: 0.into(),
            // SAFETY: it has no conditions.
            #[cfg(unix)]
            thread: Some(unsafe { libc::pthread_self() } as usize).into(),
            #[cfg(windows)]
            thread: suspension::Thread::current(),
        });
        sampler.take_sample(0);
        #[cfg(unix)]
        signal::install(sampler.clone());
        sampler
    }

    /// Has a sample taken soon.
    pub fn trigger(&self) {
        #[cfg(unix)]
        if let Ok(thread) = self.thread.lock()
            && let Some(thread) = *thread
        {
            // SAFETY: the thread has a handler for the signal, and takes this lock before it ends.
            unsafe { libc::pthread_kill(thread as libc::pthread_t, libc::SIGPROF) };
        }
        #[cfg(windows)]
        self.thread.while_suspended(|counter| self.take_sample(counter));
    }

    /// The latest sample: the running instruction, and then the calls that lead to it.
    pub fn calls(&self) -> Vec<Address> {
        self.tracker.calls_at(&self.position, self.counter.load(Acquire))
    }

    fn take_sample(&self, counter: usize) {
        self.position.copy_from(&self.tracker.position);
        self.counter.store(counter, Release);
    }
}

#[cfg(unix)]
mod signal {
    use std::cell::Cell;
    use std::sync::Arc;

    use super::Sampler;

    thread_local! {
        static OWNER: Cell<Option<Installed>> = const { Cell::new(None) };
        /// The same for the handler, which may touch nothing that has a destructor.
        static SAMPLER: Cell<*const Sampler> = const { Cell::new(std::ptr::null()) };
    }

    struct Installed(Arc<Sampler>);

    impl Drop for Installed {
        fn drop(&mut self) {
            SAMPLER.set(std::ptr::null());
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            _ = self.0.thread.lock().map(|mut thread| thread.take());
        }
    }

    pub fn install(sampler: Arc<Sampler>) {
        let address = Arc::as_ptr(&sampler);
        OWNER.set(Some(Installed(sampler)));
        SAMPLER.set(address);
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
        // SAFETY: it is null unless `OWNER` holds it.
        if let Some(sampler) = unsafe { SAMPLER.get().as_ref() } {
            sampler.take_sample(counter as usize);
        }
    }
}

#[cfg(windows)]
mod suspension {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};

    use windows_sys::Win32::System::Diagnostics::Debug::{CONTEXT, CONTEXT_CONTROL_AMD64, GetThreadContext};
    use windows_sys::Win32::System::Threading::{
        GetCurrentThreadId, OpenThread, ResumeThread, SuspendThread, THREAD_GET_CONTEXT,
        THREAD_SUSPEND_RESUME,
    };

    pub struct Thread(Option<OwnedHandle>);

    /// The system needs this alignment, which the binding lacks.
    #[derive(Default)]
    #[repr(C, align(16))]
    struct Registers(CONTEXT);

    impl Thread {
        pub fn current() -> Self {
            let access = THREAD_GET_CONTEXT | THREAD_SUSPEND_RESUME;
            // SAFETY: the handle is new.
            Self(
                unsafe { HandleOrNull::from_raw_handle(OpenThread(access, 0, GetCurrentThreadId())) }
                    .try_into()
                    .ok(),
            )
        }

        /// For another thread to call. `look` gets the program counter, and must take no lock.
        pub fn while_suspended(&self, look: impl FnOnce(usize)) {
            let Some(thread) = self.0.as_ref().map(AsRawHandle::as_raw_handle) else { return look(0) };
            let mut registers = Registers::default();
            registers.0.ContextFlags = CONTEXT_CONTROL_AMD64;
            // SAFETY: the handle is open, and the thread is resumed only if it was suspended.
            unsafe {
                if SuspendThread(thread) != u32::MAX {
                    GetThreadContext(thread, &mut registers.0);
                    look(cfg_select! {
                        target_arch = "x86_64" => { registers.0.Rip as usize }
                        _ => { 0 }
                    });
                    ResumeThread(thread);
                }
            }
        }
    }
}
