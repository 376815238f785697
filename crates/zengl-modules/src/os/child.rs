//! A program that is ended, with those that it has started, unless it has been seen to end.

use std::io;
#[cfg(windows)]
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::{self, Command, ExitStatus};

#[cfg(windows)]
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject,
};

pub struct Child {
    pub process: process::Child,
    #[cfg(unix)]
    leads_group: bool,
    /// Holds the program and its descendants.
    #[cfg(windows)]
    job: Option<OwnedHandle>,
    has_ended: bool,
}

impl Child {
    /// A process group of its own lets all its descendants be ended, but cuts it off from the terminal, where it may ask for a
    /// password. So it gets none if there is a terminal and no time limit; Ctrl-C there reaches them all anyway.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn start(command: &mut Command, has_time_limit: bool) -> io::Result<Self> {
        #[cfg(unix)]
        let leads_group = has_time_limit || std::fs::File::open("/dev/tty").is_err();
        #[cfg(unix)]
        if leads_group {
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        let process = command.spawn()?;
        Ok(Self {
            #[cfg(windows)]
            job: job_for(&process),
            process,
            #[cfg(unix)]
            leads_group,
            has_ended: false,
        })
    }

    /// How it has ended, if it has.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.process.try_wait().inspect(|status| self.has_ended = status.is_some())
    }

    /// Leaves it a moment to clean up. Until it has been waited for, its number cannot be another process's.
    #[cfg(unix)]
    fn terminate(&self) {
        use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid};

        let id = Pid::from_child(&self.process);
        let send = if self.leads_group { kill_process_group } else { kill_process };
        _ = send(id, Signal::TERM);
        for _ in 0..40 {
            let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
            if matches!(waitid(WaitId::Pid(id), peek), Ok(None)) {
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        }
        _ = send(id, Signal::KILL);
    }

    #[cfg(windows)]
    fn terminate(&self) {
        if let Some(job) = &self.job {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
        }
    }
}

#[cfg(windows)]
fn job_for(process: &process::Child) -> Option<OwnedHandle> {
    // SAFETY: the job needs neither attributes nor a name, and its handle is new.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(std::ptr::null(), std::ptr::null())) };
    // SAFETY: both handles are open.
    OwnedHandle::try_from(job)
        .ok()
        .filter(|job| unsafe { AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()) } != 0)
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.has_ended {
            #[cfg(any(unix, windows))]
            self.terminate();
            _ = self.process.kill().and_then(|()| self.process.wait());
        }
    }
}
