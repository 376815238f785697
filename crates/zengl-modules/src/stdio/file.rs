//! An open file with its buffers.
//!
//! At most one of the two buffers holds anything: a read first writes out what is waiting, and a write first
//! steps back over what is unread. So reads and writes may alternate freely.

use std::fs::OpenOptions;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zengl_vm::module::Context;
use zengl_vm::{ReadBuffer, Result, fault};

use crate::system::{Device, failure};

/// A guess at what an open file costs without its buffers.
const BARE_SIZE: usize = 512;
const WRITE_BUFFER_SIZE: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Mode {
    /// `r`, `w` or `a`.
    letter: u8,
    updates: bool,
    exclusive: bool,
}

impl Mode {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (&letter, rest) = text.split_first().filter(|(letter, _)| b"rwa".contains(letter))?;
        let (exclusive, rest) = rest.strip_suffix(b"x").map_or((false, rest), |rest| (true, rest));
        let is_valid = matches!(rest, b"" | b"b" | b"+" | b"b+" | b"+b") && (!exclusive || letter == b'w');
        is_valid.then(|| Self { letter, updates: rest.contains(&b'+'), exclusive })
    }

    fn reads(self) -> bool {
        self.updates || self.letter == b'r'
    }

    fn writes(self) -> bool {
        self.updates || self.letter != b'r'
    }
}

pub struct OpenFile {
    pub named: NamedDevice,
    pub unread: ReadBuffer,
    mode: Mode,
    unwritten: Vec<u8>,
    /// Counts the file and `unwritten` against the memory limit.
    counted: Vec<Rc<usize>>,
}

/// The file beneath the buffers.
pub struct NamedDevice {
    device: Device,
    path: PathBuf,
}

impl NamedDevice {
    pub fn read(&self, cx: &mut Context, into: &mut [u8]) -> Result<usize> {
        // The file may be a terminal or a pipe that answers a prompt.
        cx.flush()?;
        let count = self.device.read(into);
        cx.poll()?;
        count.map_err(failure("read", &self.path))
    }

    fn write(&self, cx: Option<&Context>, bytes: &[u8]) -> Result<()> {
        let describe = failure("write", &self.path);
        self.device.write(bytes).map_err(|error| match cx {
            Some(cx) => cx.write_fault(error, describe),
            None => describe(error),
        })
    }
}

fn open_device(cx: &Context, path: &Path, mode: Mode) -> io::Result<Device> {
    if mode.letter != b'r'
        && !mode.exclusive
        && let Some(stream) = Device::standard(Some(cx), path)?
    {
        return Ok(stream);
    }
    let mut options = OpenOptions::new();
    options.read(mode.reads()).write(mode.writes()).append(mode.letter == b'a');
    options.truncate(mode.letter == b'w').create(mode.letter != b'r').create_new(mode.exclusive);
    let mut device = Device::open(&cx.interrupter(), path, &mut options)?;
    if mode.letter == b'a' && !mode.updates {
        // A pipe has no end to go to, and needs none.
        _ = device.file.seek(SeekFrom::End(0));
    }
    Ok(device)
}

impl OpenFile {
    /// The outer error is a limit; the inner one is the file's.
    pub fn open(cx: &mut Context, path: &Path, mode: Mode) -> Result<io::Result<Self>> {
        let device = open_device(cx, path, mode);
        cx.poll()?;
        // A collection closes the files that the script has dropped.
        let is_urgent = device.as_ref().is_ok_and(Device::is_among_the_last);
        let counted = vec![cx.count_outside(BARE_SIZE + path.as_os_str().len(), is_urgent)?];
        Ok(device.map(|device| Self {
            named: NamedDevice { device, path: path.to_owned() },
            unread: ReadBuffer::default(),
            mode,
            unwritten: Vec::new(),
            counted,
        }))
    }

    #[inline]
    pub fn begin_reading(&mut self, cx: &Context) -> Result<()> {
        if !self.mode.reads() {
            return Err(fault!("`{}` is open only for writing", self.named.path.display()));
        }
        self.flush(Some(cx))
    }

    pub fn write(&mut self, cx: &mut Context, bytes: &[u8]) -> Result<()> {
        if !self.mode.writes() {
            return Err(fault!("`{}` is open only for reading", self.named.path.display()));
        }
        if self.named.device.is_standard {
            // Neither buffer may hold anything back, or the stream would be out of order.
            return cx.flush().and_then(|()| self.named.write(Some(cx), bytes));
        }
        if !self.unread.unread().is_empty() {
            self.seek(SeekFrom::Current(0)).map_err(failure("write", &self.named.path))?;
        }
        if !bytes.is_empty() {
            self.unread.leave_start();
        }
        if self.unwritten.len() + bytes.len() > WRITE_BUFFER_SIZE {
            self.flush(Some(cx))?;
            if bytes.len() > WRITE_BUFFER_SIZE {
                return self.named.write(Some(cx), bytes);
            }
        }
        let (needed, room) = (self.unwritten.len() + bytes.len(), self.unwritten.capacity());
        if needed > room {
            let wanted = needed.next_power_of_two().max(1024);
            self.counted.push(cx.count_outside(wanted - room, false)?);
            self.unwritten.reserve_exact(wanted - self.unwritten.len());
        }
        self.unwritten.extend_from_slice(bytes);
        Ok(())
    }

    /// Bytes that cannot be written are dropped, so that the failure is reported once. The collector has no `cx`.
    #[inline]
    pub fn flush(&mut self, cx: Option<&Context>) -> Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let result = self.named.write(cx, &self.unwritten);
        self.unwritten.clear();
        result
    }

    /// The file must have been flushed.
    pub fn seek(&mut self, target: SeekFrom) -> io::Result<()> {
        let ahead = self.unread.unread().len() as i64;
        let position = self.named.device.file.seek(match target {
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(ahead)),
            other => other,
        })?;
        self.unread.clear(position == 0);
        Ok(())
    }

    /// The file must have been flushed.
    pub fn position(&mut self) -> io::Result<u64> {
        Ok(self.named.device.file.stream_position()?.saturating_sub(self.unread.unread().len() as u64))
    }
}
