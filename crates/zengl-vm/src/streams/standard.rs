//! The process's own streams, on each kind of system.
//!
//! `write` comes after whatever the host has left in the stream's buffer. `read_soon` gives
//! [`Interrupted`](std::io::ErrorKind::Interrupted) after a short wait, so that the caller can look at the limits.

use std::io::{self, Read, Write};
use std::time::Duration;

use crate::Interrupter;

#[cfg(unix)]
pub(super) fn write(
    mut stream: impl Write + std::os::fd::AsRawFd,
    bytes: &[u8],
    interrupter: &Interrupter,
    patience: Option<Duration>,
) -> io::Result<()> {
    stream.flush()?;
    // SAFETY: `stream` keeps the descriptor open, and this file never closes it.
    let file: std::fs::File = unsafe { std::os::fd::FromRawFd::from_raw_fd(stream.as_raw_fd()) };
    interrupter.write_all(&std::mem::ManuallyDrop::new(file), bytes, patience)
}

/// A console takes only whole characters, which the standard library passes on as UTF-16 whatever the code page.
#[cfg(not(unix))]
pub(super) fn write(
    mut stream: impl Write + io::IsTerminal,
    bytes: &[u8],
    _: &Interrupter,
    _: Option<Duration>,
) -> io::Result<()> {
    thread_local! {
        static UNFINISHED_CHARACTER: std::cell::Cell<Vec<u8>> = const { std::cell::Cell::new(Vec::new()) };
    }
    if stream.is_terminal() {
        let mut text = [&UNFINISHED_CHARACTER.take(), bytes].concat();
        let tail = text.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        if str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
            UNFINISHED_CHARACTER.set(text.split_off(text.len() - tail.len()));
        }
        stream.write_all(String::from_utf8_lossy(&text).as_bytes())?;
    } else {
        stream.write_all(bytes)?;
    }
    stream.flush()
}

#[cfg(not(windows))]
pub(super) fn read_soon(into: &mut [u8]) -> io::Result<usize> {
    #[cfg(unix)]
    if !super::waiting::is_ready_soon(&io::stdin(), super::waiting::Direction::In) {
        return Err(io::ErrorKind::Interrupted.into());
    }
    io::stdin().read(into)
}

/// Nothing tells whether a console has a whole line, so a thread does the waiting. What it reads after a stop is kept for
/// the next reader.
#[cfg(windows)]
pub(super) fn read_soon(into: &mut [u8]) -> io::Result<usize> {
    use std::collections::VecDeque;
    use std::sync::{Mutex, PoisonError, mpsc};

    type Pending = mpsc::Receiver<io::Result<Vec<u8>>>;
    static INPUT: Mutex<(VecDeque<u8>, Option<Pending>)> = Mutex::new((VecDeque::new(), None));

    let (unread, pending) = &mut *INPUT.lock().unwrap_or_else(PoisonError::into_inner);
    if unread.is_empty() {
        if pending.is_none() {
            let ((sender, receiver), mut piece) = (mpsc::channel(), vec![0; into.len()]);
            let read = move || sender.send(io::stdin().read(&mut piece).map(|count| piece[..count].to_vec()));
            std::thread::Builder::new().spawn(read)?;
            *pending = Some(receiver);
        }
        let arrived =
            pending.as_ref().and_then(|receiver| receiver.recv_timeout(Duration::from_millis(50)).ok());
        let piece = arrived.ok_or(io::ErrorKind::Interrupted)?;
        *pending = None;
        *unread = piece?.into();
    }
    unread.read(into)
}
