//! Turns one of the script's streams into `output` events.

use std::io::{self, Write};
use std::rc::Rc;

use super::connection::Connection;

pub struct Stream {
    connection: Rc<Connection>,
    category: &'static str,
    /// The start of a character whose other bytes are still to come.
    held_back: Vec<u8>,
}

impl Stream {
    pub fn new(connection: Rc<Connection>, category: &'static str) -> Self {
        Self { connection, category, held_back: Vec::new() }
    }

    fn send_all_but(&mut self, kept: usize) {
        let rest = self.held_back.split_off(self.held_back.len() - kept);
        let ready = std::mem::replace(&mut self.held_back, rest);
        if !ready.is_empty() {
            self.connection.output(self.category, &String::from_utf8_lossy(&ready));
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held_back.extend(bytes);
        let tail = self.held_back.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_unfinished = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        self.send_all_but(if is_unfinished { tail.len() } else { 0 });
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.send_all_but(0);
    }
}
