//! Bytes that have been read from a stream but not used yet.
//!
//! Reading more keeps the unread bytes, so a line or a scanned item always lies in one piece.

use std::rc::Rc;

use crate::Result;
use crate::module::{Context, Str};

const FIRST_SIZE: usize = 1 << 13;
/// The buffer grows to this while reads fill it, and further only for a longer line or item.
const USUAL_SIZE: usize = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The buffer of standard input, or of a file.
#[derive(Default)]
pub struct ReadBuffer {
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    has_met_end: bool,
    is_past_start: bool,
    /// Counts `bytes` against the memory limit.
    counted: Vec<Rc<usize>>,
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
    pub fn clear(&mut self, is_at_start: bool) {
        self.is_past_start = !is_at_start;
        (self.start, self.end, self.has_met_end) = (0, 0, false);
    }

    /// Notes that the stream has been written to, so that what is read next is not its start.
    #[inline]
    pub fn leave_start(&mut self) {
        self.is_past_start = true;
    }

    /// The next line without its LF or CRLF; `None` at the end of the stream.
    #[inline]
    pub fn read_line<'v>(
        &mut self,
        cx: &mut Context<'v>,
        read: impl Fn(&mut Context<'v>, &mut [u8]) -> Result<usize>,
    ) -> Result<Option<Str<'v>>> {
        let mut searched = 0;
        let length = loop {
            if let Some(offset) = memchr::memchr(b'\n', &self.unread()[searched..]) {
                break searched + offset + 1;
            }
            searched = self.unread().len();
            if !self.read_more_text(cx, &read)? {
                break searched;
            }
        };
        let ([line @ .., b'\r', b'\n'] | [line @ .., b'\n'] | line) = &self.unread()[..length];
        let line = cx.new_string(line)?;
        self.consume(length);
        Ok((length > 0).then_some(line))
    }

    /// As [`Self::read_more`], but drops a byte-order mark at the start of the stream.
    pub fn read_more_text<'v>(
        &mut self,
        cx: &mut Context<'v>,
        read: impl Fn(&mut Context<'v>, &mut [u8]) -> Result<usize>,
    ) -> Result<bool> {
        if self.is_past_start {
            return self.read_more(cx, read);
        }
        // The mark may arrive in pieces.
        while BYTE_ORDER_MARK.starts_with(self.unread()) && self.read_more(cx, &read)? {}
        if self.unread().starts_with(BYTE_ORDER_MARK) {
            self.consume(BYTE_ORDER_MARK.len());
        }
        Ok(!self.unread().is_empty())
    }

    /// Adds what one call of `read` gives to the unread bytes. False at the end of the stream.
    pub fn read_more<'v>(
        &mut self,
        cx: &mut Context<'v>,
        read: impl FnOnce(&mut Context<'v>, &mut [u8]) -> Result<usize>,
    ) -> Result<bool> {
        let was_filled = self.end == self.bytes.len();
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        let size = self.bytes.len();
        if self.end == size || (was_filled && size < USUAL_SIZE) {
            let added = if size < USUAL_SIZE { size.max(FIRST_SIZE) } else { (size / 4).min(1 << 26) };
            cx.reserve(&mut self.bytes, added)?;
            self.counted.push(cx.count_outside(added, false)?);
            self.bytes.resize(size + added, 0);
        } else if size > 16 * USUAL_SIZE && self.end < USUAL_SIZE {
            // The long line has been read, and its room need not count against the limit any longer.
            self.counted = vec![cx.count_outside(USUAL_SIZE, false)?];
            self.bytes.truncate(USUAL_SIZE);
            self.bytes.shrink_to_fit();
        }
        let count = read(cx, &mut self.bytes[self.end..])?;
        self.end += count;
        self.has_met_end = count == 0;
        self.is_past_start |= count > 0;
        Ok(count > 0)
    }
}
