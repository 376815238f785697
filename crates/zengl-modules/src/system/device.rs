//! An open file, pipe or device, for which nothing waits longer than the script may run.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use zengl_vm::Interrupter;
use zengl_vm::module::Context;

pub struct Device {
    pub file: File,
    /// What a regular file held when it was opened.
    pub size: Option<u64>,
    /// Whether it is the process's standard output or error.
    pub is_standard: bool,
    interrupter: Interrupter,
    /// The time limit, for a stream that others share and that must therefore stay in blocking mode.
    patience: Option<Duration>,
}

impl Device {
    pub fn open(interrupter: &Interrupter, path: &Path, options: &mut OpenOptions) -> io::Result<Self> {
        let file = open_without_blocking(interrupter, path, options)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::Error::other("Is a directory"));
        }
        let size = metadata.is_file().then_some(metadata.len());
        Ok(Self { file, size, is_standard: false, interrupter: interrupter.clone(), patience: None })
    }

    /// The process's standard output or error, if `path` leads there. Opening that anew would empty a
    /// log, and write at a position of its own.
    pub fn standard(cx: Option<&Context>, path: &Path) -> io::Result<Option<Self>> {
        Ok(standard_stream(path)?.map(|file| Self {
            file,
            size: None,
            is_standard: true,
            interrupter: cx.map(Context::interrupter).unwrap_or_default(),
            patience: cx.and_then(|cx| cx.limits().timeout),
        }))
    }

    pub fn read(&self, into: &mut [u8]) -> io::Result<usize> {
        if self.size.is_some() { (&self.file).read(into) } else { self.interrupter.read(&self.file, into) }
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        self.interrupter.write_all(&self.file, bytes, self.patience)
    }

    /// Whether the process is near its limit on open files. The system hands out the lowest free number.
    pub fn is_among_the_last(&self) -> bool {
        #[cfg(unix)]
        {
            use rustix::process::{Resource, getrlimit};
            let number = std::os::fd::AsRawFd::as_raw_fd(&self.file) as u64;
            getrlimit(Resource::Nofile).current.is_some_and(|most| number >= most / 4 * 3)
        }
        #[cfg(not(unix))]
        false
    }
}

#[cfg(unix)]
fn open_without_blocking(
    interrupter: &Interrupter,
    path: &Path,
    options: &mut OpenOptions,
) -> io::Result<File> {
    use rustix::{fs::OFlags, io::Errno};
    use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};

    let must_wait = |error: &io::Error| match Errno::from_io_error(error) {
        // A pipe has no reader yet.
        Some(Errno::NXIO) => path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo()),
        // Another process is giving up its lease.
        other => other == Some(Errno::WOULDBLOCK),
    };
    options.custom_flags(OFlags::NONBLOCK.bits() as i32);
    loop {
        match options.open(path) {
            Err(error) if must_wait(&error) && interrupter.is_requested() => {
                return Err(io::ErrorKind::TimedOut.into());
            }
            Err(error) if must_wait(&error) => std::thread::sleep(Duration::from_millis(5)),
            result => return result,
        }
    }
}

#[cfg(not(unix))]
fn open_without_blocking(_: &Interrupter, path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.open(path)
}

#[cfg(unix)]
fn standard_stream(path: &Path) -> io::Result<Option<File>> {
    use rustix::fs::{OFlags, fcntl_getfl, fstat, stat};
    use rustix::stdio::{stderr, stdout};

    let Ok(wanted) = stat(path) else { return Ok(None) };
    let found = [stdout(), stderr()].into_iter().find(|stream| {
        fstat(stream).is_ok_and(|own| (own.st_dev, own.st_ino) == (wanted.st_dev, wanted.st_ino))
            && fcntl_getfl(stream).is_ok_and(|flags| flags.intersects(OFlags::WRONLY | OFlags::RDWR))
    });
    found.map(|stream| stream.try_clone_to_owned().map(File::from)).transpose()
}

#[cfg(not(unix))]
fn standard_stream(_: &Path) -> io::Result<Option<File>> {
    Ok(None)
}
