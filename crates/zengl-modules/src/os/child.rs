//! A program that is ended, with those that it has started, unless it has been seen to end.

use std::io;
use std::process::{self, Command, ExitStatus};

pub struct Child {
    pub process: process::Child,
    #[cfg(unix)]
    leads_group: bool,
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
        Ok(Self {
            process: command.spawn()?,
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
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.has_ended {
            #[cfg(unix)]
            self.terminate();
            _ = self.process.kill().and_then(|()| self.process.wait());
        }
    }
}
