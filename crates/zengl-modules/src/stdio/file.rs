//! An open file with its buffers.
//!
//! At most one of the two buffers holds anything: a read first writes out what is waiting, and a write first
//! steps back over what is unread. So reads and writes may alternate freely.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use zengl_vm::{ReadBuffer, Result, Vm, fault};

use crate::system::failure;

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
    pub device: Device,
    pub unread: ReadBuffer,
    mode: Mode,
    unwritten: Vec<u8>,
}

/// The file beneath the buffers.
pub struct Device {
    file: File,
    path: PathBuf,
}

impl Device {
    pub fn read(&self, vm: &mut Vm, into: &mut [u8]) -> Result<usize> {
        // The file may be a terminal or a pipe that answers a prompt.
        vm.flush()?;
        loop {
            vm.poll()?;
            match (&self.file).read(into) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.map_err(failure("read", &self.path)),
            }
        }
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        (&self.file).write_all(bytes).map_err(failure("write", &self.path))
    }
}

impl OpenFile {
    pub fn open(path: &Path, mode: Mode) -> io::Result<Self> {
        let mut file = OpenOptions::new()
            .read(mode.reads())
            .write(mode.writes())
            .append(mode.letter == b'a')
            .truncate(mode.letter == b'w')
            .create(mode.letter != b'r')
            .create_new(mode.exclusive)
            .open(path)?;
        if file.metadata()?.is_dir() {
            return Err(io::Error::other("Is a directory"));
        }
        if mode.letter == b'a' && !mode.updates {
            // A pipe has no end to go to, and needs none.
            _ = file.seek(SeekFrom::End(0));
        }
        let device = Device { file, path: path.to_owned() };
        Ok(Self { device, unread: ReadBuffer::default(), mode, unwritten: Vec::new() })
    }

    #[inline]
    pub fn begin_reading(&mut self) -> Result<()> {
        if !self.mode.reads() {
            return Err(fault!("`{}` is open only for writing", self.device.path.display()));
        }
        self.flush()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if !self.mode.writes() {
            return Err(fault!("`{}` is open only for reading", self.device.path.display()));
        }
        if !self.unread.unread().is_empty() {
            self.seek(SeekFrom::Current(0)).map_err(failure("write", &self.device.path))?;
        }
        if self.unwritten.len() + bytes.len() > WRITE_BUFFER_SIZE {
            self.flush()?;
            if bytes.len() > WRITE_BUFFER_SIZE {
                return self.device.write(bytes);
            }
        }
        self.unwritten.extend_from_slice(bytes);
        Ok(())
    }

    /// Bytes that cannot be written are dropped, so that the failure is reported once.
    #[inline]
    pub fn flush(&mut self) -> Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let result = self.device.write(&self.unwritten);
        self.unwritten.clear();
        result
    }

    /// The file must have been flushed.
    pub fn seek(&mut self, target: SeekFrom) -> io::Result<()> {
        let ahead = self.unread.unread().len() as i64;
        self.device.file.seek(match target {
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(ahead)),
            other => other,
        })?;
        self.unread.clear();
        Ok(())
    }

    /// The file must have been flushed.
    pub fn position(&mut self) -> io::Result<u64> {
        Ok(self.device.file.stream_position()?.saturating_sub(self.unread.unread().len() as u64))
    }
}

/// For a host that calls script functions after the top level has ended; otherwise nothing is left to write.
impl Drop for OpenFile {
    fn drop(&mut self) {
        _ = self.flush();
    }
}
