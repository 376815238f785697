//! Waits for what a thread brings, no longer than the script may run.

use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use zengl_vm::module::Context;
use zengl_vm::{Result, fault};

/// How long a wait goes without a look at the limits.
pub const NAP: Duration = Duration::from_millis(20);

/// How many pieces may wait in a channel, beyond the count of the memory limit.
pub const BACKLOG: usize = 8;

pub enum Arrival<T> {
    Message(T),
    /// All senders have gone.
    End,
    Overdue,
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new()
        .spawn(work)
        .map(drop)
        .map_err(|error| fault!("cannot start a thread: {error}"))
}

pub fn receive<T>(cx: &Context, channel: &Receiver<T>, deadline: Option<Instant>) -> Result<Arrival<T>> {
    loop {
        cx.poll()?;
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(Arrival::Overdue);
        }
        match channel.recv_timeout(NAP) {
            Ok(message) => return Ok(Arrival::Message(message)),
            Err(RecvTimeoutError::Disconnected) => return Ok(Arrival::End),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

/// Hands each piece of `stream` to `send`, until either ends.
pub fn relay(mut stream: impl Read, mut send: impl FnMut(Vec<u8>) -> bool) -> io::Result<()> {
    let mut piece = vec![0; 1 << 16];
    loop {
        match stream.read(&mut piece) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
            Ok(count) if count > 0 && send(piece[..count].to_vec()) => {}
            Ok(_) => return Ok(()),
        }
    }
}
