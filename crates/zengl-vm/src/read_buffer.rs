//! Bytes that have been read from a stream but not used yet.
//!
//! Reading more keeps the unread bytes, so a line or a scanned item always lies in one piece.

use crate::{Result, Str, Vm};

const FIRST_SIZE: usize = 1 << 16;

/// The buffer of standard input, or of a file.
#[derive(Default)]
pub struct ReadBuffer {
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    has_met_end: bool,
}

impl ReadBuffer {
    /// The bytes that have arrived and are unread.
    #[inline(always)]
    pub fn unread(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Marks the first `count` unread bytes as read.
    #[inline(always)]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Whether the latest read met the end of the stream.
    pub fn has_met_end(&self) -> bool {
        self.has_met_end
    }

    /// Forgets the unread bytes and the end, as a seek does.
    pub fn clear(&mut self) {
        (self.start, self.end, self.has_met_end) = (0, 0, false);
    }

    /// The next line without its LF or CRLF; `None` at the end of the stream.
    #[inline]
    pub fn read_line(
        &mut self,
        vm: &mut Vm,
        read: impl Fn(&mut Vm, &mut [u8]) -> Result<usize>,
    ) -> Result<Option<Str>> {
        let mut searched = 0;
        let length = loop {
            if let Some(offset) = memchr::memchr(b'\n', &self.unread()[searched..]) {
                break searched + offset + 1;
            }
            searched = self.unread().len();
            if !self.read_more(vm, &read)? {
                break searched;
            }
        };
        let ([line @ .., b'\r', b'\n'] | [line @ .., b'\n'] | line) = &self.unread()[..length];
        let line = vm.new_string(line)?;
        self.consume(length);
        Ok((length > 0).then_some(line))
    }

    /// Adds what one call of `read` gives to the unread bytes. False at the end of the stream.
    pub fn read_more(
        &mut self,
        vm: &mut Vm,
        read: impl FnOnce(&mut Vm, &mut [u8]) -> Result<usize>,
    ) -> Result<bool> {
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.end == self.bytes.len() {
            let added = self.end.clamp(FIRST_SIZE, 1 << 26);
            vm.reserve(&mut self.bytes, added)?;
            self.bytes.resize(self.end + added, 0);
        }
        let count = read(vm, &mut self.bytes[self.end..])?;
        self.end += count;
        self.has_met_end = count == 0;
        Ok(count > 0)
    }
}
