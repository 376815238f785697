//! Reads and writes that wait for a pipe or a device no longer than the script may run.

use std::cell::LazyCell;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::Interrupter;

/// How long a slow reader has to take what a stopped script has written.
const GRACE: Duration = Duration::from_millis(200);
/// What a pipe that is ready takes without blocking.
const PIPE_BUF: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

impl Interrupter {
    /// Reads once `file` has something to give. A stop is [`ErrorKind::Interrupted`].
    pub fn read(&self, mut file: &File, into: &mut [u8]) -> io::Result<usize> {
        while !self.is_requested() {
            if is_ready_soon(file, Direction::In) {
                match file.read(into) {
                    Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
                    result => return result,
                }
            }
        }
        Err(ErrorKind::Interrupted.into())
    }

    /// Writes all of `bytes`, unless a stop or the end of `patience` finds `file` still full: that is
    /// [`ErrorKind::TimedOut`]. Without `patience`, only a signal ends a write in blocking mode.
    pub fn write_all(&self, mut file: &File, mut bytes: &[u8], patience: Option<Duration>) -> io::Result<()> {
        let may_block = LazyCell::new(|| !file.metadata().is_ok_and(|metadata| metadata.is_file()));
        let deadline = patience.and_then(|patience| Instant::now().checked_add(patience));
        let mut stopped_at = None;
        while !bytes.is_empty() {
            let mut piece = bytes;
            if (patience.is_some() || self.is_requested()) && *may_block {
                if (self.is_requested() || deadline.is_some_and(|deadline| Instant::now() > deadline))
                    && stopped_at.get_or_insert_with(Instant::now).elapsed() > GRACE
                {
                    return Err(io::Error::new(ErrorKind::TimedOut, "its reader did not take it in time"));
                }
                if !is_ready_soon(file, Direction::Out) {
                    continue;
                }
                piece = &bytes[..bytes.len().min(PIPE_BUF)];
            }
            match file.write(piece) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => bytes = &bytes[count..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    _ = is_ready_soon(file, Direction::Out)
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

pub(super) enum Direction {
    In,
    Out,
}

/// Waits only briefly, so that the caller can look at the limits in between.
#[cfg(unix)]
pub(super) fn is_ready_soon(stream: &impl std::os::fd::AsRawFd, direction: Direction) -> bool {
    let events = match direction {
        Direction::In => libc::POLLIN,
        Direction::Out => libc::POLLOUT,
    };
    let mut watched = libc::pollfd { fd: stream.as_raw_fd(), events, revents: 0 };
    // SAFETY: the count is that of the entries passed.
    let ready = unsafe { libc::poll(&mut watched, 1, 50) };
    ready > 0 || (ready < 0 && io::Error::last_os_error().kind() != ErrorKind::Interrupted)
}

#[cfg(not(unix))]
fn is_ready_soon(_: &File, _: Direction) -> bool {
    true
}
