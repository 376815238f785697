//! A VM's standard streams.
//!
//! Output is buffered. It is flushed before input is awaited, before a write to the error stream, and
//! however a run ends.

mod standard;
mod waiting;

use std::io::{self, IsTerminal, Read, Write};

use crate::semantics::write_text;
use crate::{Fault, ReadBuffer, Result, TagSet, Value, Vm, fault};

const BUFFER_SIZE: usize = 1 << 16;

/// `None` stands for the process's own stream.
#[derive(Default)]
pub(crate) struct Streams {
    output: Option<Box<dyn Write>>,
    errors: Option<Box<dyn Write>>,
    input: Option<Box<dyn Read>>,
    unwritten: Vec<u8>,
    /// The output is flushed when more than this is waiting. It is 0 until the first write decides it.
    flush_above: usize,
    is_immediate: bool,
    has_failed: bool,
    unread: Option<Box<ReadBuffer>>,
}

impl Vm {
    /// Sends what the script prints to `output`.
    pub fn set_output(&mut self, output: Box<dyn Write>) {
        self.streams.output = Some(output);
        self.streams.flush_above = 0;
    }

    /// Sends what the script writes to `stderr()` to `errors`.
    pub fn set_errors(&mut self, errors: Box<dyn Write>) {
        self.streams.errors = Some(errors);
    }

    /// Makes the script read from `input`.
    pub fn set_input(&mut self, input: Box<dyn Read>) {
        self.streams.input = Some(input);
        self.streams.unread = None;
    }

    pub(crate) fn use_process_input(&mut self) {
        (self.streams.input, self.streams.unread) = (None, None);
    }

    pub(crate) fn has_process_streams(&self) -> [bool; 3] {
        [self.streams.input.is_none(), self.streams.output.is_none(), self.streams.errors.is_none()]
    }

    /// Whether the output is flushed after every write.
    pub fn set_immediate_output(&mut self, is_immediate: bool) {
        self.streams.is_immediate = is_immediate;
        self.streams.flush_above = 0;
    }

    /// Writes to the output.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.len() >= BUFFER_SIZE {
            self.flush()?;
            return self.send(bytes);
        }
        self.write_with(|out| {
            out.extend_from_slice(bytes);
            Ok(())
        })
    }

    /// Lets `append` add to the output's buffer.
    #[inline]
    pub(crate) fn write_with<T>(&mut self, append: impl FnOnce(&mut Vec<u8>) -> Result<T>) -> Result<T> {
        self.foreign.is_prepared = false;
        let result = append(&mut self.streams.unwritten)?;
        if self.streams.unwritten.len() > self.streams.flush_above {
            self.flush_when_due()?;
        }
        Ok(result)
    }

    /// The `print` statement, on a line that is `parts` joined.
    #[inline]
    pub(crate) fn print(&mut self, parts: &[Value]) -> Result<()> {
        for &part in parts {
            match part.as_str() {
                Some(text) if text.len() >= BUFFER_SIZE => self.write(text.bytes())?,
                _ if TagSet::TEXT.has(part.tag) => write_text(part, &mut self.streams.unwritten)?,
                _ => {
                    let text = self.show(part)?;
                    self.write(text.bytes())?;
                }
            }
        }
        self.write(b"\n")
    }

    #[cold]
    fn flush_when_due(&mut self) -> Result<()> {
        let streams = &mut self.streams;
        if streams.flush_above == 0 && !streams.is_immediate {
            // Someone who watches a terminal wants each line as it comes.
            streams.is_immediate = streams.output.is_none() && io::stdout().is_terminal();
            streams.flush_above = if streams.is_immediate { 0 } else { BUFFER_SIZE };
        }
        if streams.unwritten.len() > streams.flush_above { self.flush() } else { Ok(()) }
    }

    /// Writes out all buffered output.
    #[inline]
    pub fn flush(&mut self) -> Result<()> {
        self.foreign.flush.inspect(|flush| flush());
        if self.streams.unwritten.is_empty() { Ok(()) } else { self.send_unwritten() }
    }

    #[inline(never)]
    fn send_unwritten(&mut self) -> Result<()> {
        let mut unwritten = std::mem::take(&mut self.streams.unwritten);
        let result = self.send(&unwritten);
        unwritten.clear();
        self.streams.unwritten = unwritten;
        result
    }

    /// Writes to the error stream, which has no buffer.
    pub fn write_error(&mut self, bytes: &[u8]) -> Result<()> {
        self.flush()?;
        match &mut self.streams.errors {
            Some(errors) => errors.write_all(bytes),
            None => standard::write(io::stderr().lock(), bytes, &self.interrupter, self.limits.timeout),
        }
        .map_err(|error| self.write_fault(error, |error| fault!("cannot write to standard error: {error}")))
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.streams.output {
            Some(output) => output.write_all(bytes).and_then(|()| output.flush()),
            None => standard::write(io::stdout().lock(), bytes, &self.interrupter, self.limits.timeout),
        }
        .inspect_err(|error| self.streams.has_failed |= error.kind() != io::ErrorKind::TimedOut)
        .map_err(|error| self.write_fault(error, Fault::output))
    }

    /// Whether the output has refused a write, as a full disk does.
    pub fn has_output_failed(&self) -> bool {
        self.streams.has_failed
    }

    /// The fault for a failed write: the stop or the time limit that cut it short, or else what `describe` gives.
    #[cold]
    pub(crate) fn write_fault(&self, error: io::Error, describe: impl FnOnce(io::Error) -> Fault) -> Fault {
        match (error.kind(), self.poll()) {
            (io::ErrorKind::TimedOut, Err(stop)) => stop,
            (io::ErrorKind::TimedOut, Ok(())) if self.limits.timeout.is_some() => {
                Fault::limit("the script's output was not read within its time limit".into())
            }
            _ => describe(error),
        }
    }

    /// Lends the buffer of the input, which all readers share. [`Self::read_input`] fills it.
    #[inline]
    pub(crate) fn with_input<T>(&mut self, visit: impl FnOnce(&mut Self, &mut ReadBuffer) -> T) -> T {
        let mut buffer = self.streams.unread.take().unwrap_or_default();
        let result = visit(self, &mut buffer);
        self.streams.unread = Some(buffer);
        result
    }

    /// Waits for input, past the buffer, and gives the number of bytes read: 0 at the end.
    #[cold]
    pub(crate) fn read_input(&mut self, into: &mut [u8]) -> Result<usize> {
        self.flush()?;
        loop {
            self.poll()?;
            let result = match &mut self.streams.input {
                Some(input) => input.read(into),
                None => standard::read_soon(into),
            };
            match result {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.map_err(|error| fault!("cannot read the input: {error}")),
            }
        }
    }
}
