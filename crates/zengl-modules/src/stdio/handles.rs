//! What the integers that scripts use as file handles stand for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;

use zengl_vm::{Fault, FaultKind, Result, Vm, fault};

use super::file::OpenFile;
use crate::system::reason;

pub const STDIN: i64 = 1;
pub const STDOUT: i64 = 2;
pub const STDERR: i64 = 3;

#[derive(Default)]
pub struct Files {
    open: BTreeMap<i64, OpenFile>,
    ever_opened: i64,
    is_flush_arranged: bool,
    pub latest_error: String,
}

impl Files {
    /// Lends the files of a VM.
    #[inline]
    pub fn with<T>(vm: &mut Vm, visit: impl FnOnce(&mut Vm, &mut Self) -> T) -> T {
        let files = vm.state::<RefCell<Self>>();
        visit(vm, &mut files.borrow_mut())
    }

    pub fn add(&mut self, file: OpenFile) -> i64 {
        self.ever_opened += 1;
        self.open.insert(STDERR + self.ever_opened, file);
        STDERR + self.ever_opened
    }

    #[inline]
    pub fn get(&mut self, handle: i64) -> Result<&mut OpenFile> {
        self.open.get_mut(&handle).ok_or_else(|| not_open(handle))
    }

    pub fn remove(&mut self, handle: i64) -> Result<OpenFile> {
        self.open.remove(&handle).ok_or_else(|| not_open(handle))
    }

    /// Keeps the reason of a failure for `ioError`, and gives `failed` in its place.
    pub fn or_note(&mut self, outcome: io::Result<i64>, failed: i64) -> i64 {
        outcome.unwrap_or_else(|error| {
            self.latest_error = reason(&error);
            failed
        })
    }
}

#[cold]
fn not_open(handle: i64) -> Fault {
    match handle {
        STDIN => fault!("this cannot be done with standard input"),
        STDOUT => fault!("this cannot be done with standard output"),
        STDERR => fault!("this cannot be done with standard error"),
        0 => fault!("0 is not an open file; `fopen` gives 0 when it fails, and `ioError()` says why"),
        _ => fault!("{handle} is not an open file"),
    }
}

pub fn write(vm: &mut Vm, handle: i64, bytes: &[u8]) -> Result<()> {
    match handle {
        STDOUT => vm.write(bytes),
        STDERR => vm.write_error(bytes),
        _ => Files::with(vm, |vm, files| {
            if !std::mem::replace(&mut files.is_flush_arranged, true) {
                vm.at_finish(flush_all);
            }
            files.get(handle)?.write(bytes)
        }),
    }
}

fn flush_all(vm: &mut Vm, outcome: Result<()>) -> Result<()> {
    let flushed = Files::with(vm, |_, files| {
        files.is_flush_arranged = false;
        files.open.values_mut().map(OpenFile::flush).reduce(Result::and).unwrap_or(Ok(()))
    });
    match (outcome, flushed) {
        (Err(earlier), Err(failure)) if !matches!(earlier.kind(), FaultKind::Exit(_)) => {
            Err(failure.after(earlier))
        }
        (outcome, flushed) => flushed.and(outcome),
    }
}
