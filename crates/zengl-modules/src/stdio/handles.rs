//! What the values that scripts use as file handles stand for.
//!
//! A standard stream is a small integer. An open file is an object, so the collector closes one that is dropped.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::rc::{Rc, Weak};

use zengl_vm::module::{Argument, Caller, Context, Object, Value};
use zengl_vm::{Fault, FaultKind, Result, fault};

use super::file::OpenFile;
use crate::system::reason;

pub const STDIN: i64 = 1;
pub const STDOUT: i64 = 2;
pub const STDERR: i64 = 3;

#[derive(Clone, Copy)]
pub enum Handle<'v> {
    Number(i64),
    Object(Object<'v>),
}

impl<'v> Argument<'v> for Handle<'v> {
    const WANTED: &'static str = "a file";

    fn accept(value: Value<'v>) -> Option<Self> {
        value.as_object().map(Self::Object).or(value.as_int().map(Self::Number))
    }
}

impl Handle<'_> {
    /// Lends the open file.
    #[inline]
    pub fn with_file<T>(self, visit: impl FnOnce(&mut OpenFile) -> Result<T>) -> Result<T> {
        visit(self.slot()?.file.borrow_mut().as_mut().ok_or_else(closed)?)
    }

    pub fn close(self, cx: &Context) -> Result<()> {
        self.slot()?.file.take().ok_or_else(closed)?.flush(Some(cx))
    }

    #[inline]
    fn slot(self) -> Result<Rc<Slot>> {
        match self {
            Self::Object(object) => {
                object.contents().downcast().map_err(|_| fault!("the object is not a file"))
            }
            Self::Number(number) => Err(not_open(number)),
        }
    }
}

/// What a file's object holds.
struct Slot {
    /// `None` once it is closed.
    file: RefCell<Option<OpenFile>>,
    number: u64,
    files: Rc<Files>,
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.files.all.borrow_mut().remove(&self.number);
        if let Some(Err(failure)) = self.file.get_mut().as_mut().map(|file| file.flush(None)) {
            self.files.unreported.borrow_mut().get_or_insert(failure);
        }
    }
}

/// The files of a VM.
#[derive(Default)]
pub struct Files {
    /// In the order of opening.
    all: RefCell<BTreeMap<u64, Weak<Slot>>>,
    ever_opened: Cell<u64>,
    is_flush_arranged: Cell<bool>,
    /// The first failure to flush a dropped file.
    unreported: RefCell<Option<Fault>>,
    pub latest_error: RefCell<String>,
}

pub fn add<'v>(cx: &mut Context<'v>, file: OpenFile) -> Result<Value<'v>> {
    let files = cx.state::<Files>();
    let number = files.ever_opened.replace(files.ever_opened.get() + 1);
    let slot = Rc::new(Slot { file: RefCell::new(Some(file)), number, files: files.clone() });
    files.all.borrow_mut().insert(number, Rc::downgrade(&slot));
    Ok(cx.new_object(slot)?.into())
}

/// Keeps the reason of a failure for `ioError`.
pub fn note(cx: &mut Context, error: &io::Error) {
    cx.state::<Files>().latest_error.replace(reason(error));
}

#[cold]
fn closed() -> Fault {
    fault!("the file has been closed")
}

#[cold]
fn not_open(handle: i64) -> Fault {
    match handle {
        STDIN => fault!("this cannot be done with standard input"),
        STDOUT => fault!("this cannot be done with standard output"),
        STDERR => fault!("this cannot be done with standard error"),
        0 => fault!("the file is not open; `fopen` gives null when it fails, and `ioError()` says why"),
        _ => fault!("{handle} is not an open file"),
    }
}

pub fn write<'v>(cx: &mut Context<'v>, handle: Handle<'v>, bytes: &[u8]) -> Result<()> {
    match handle {
        Handle::Number(STDOUT) => cx.write(bytes),
        Handle::Number(STDERR) => cx.write_error(bytes),
        _ => {
            if !cx.state::<Files>().is_flush_arranged.replace(true) {
                cx.at_finish(flush_at_finish);
            }
            handle.with_file(|file| file.write(cx, bytes))
        }
    }
}

/// Writes out the buffers of all the script's files, and gives the first failure.
pub fn flush_files(cx: &mut Context) -> Result<()> {
    let files = cx.state::<Files>();
    let earlier = files.unreported.take().map_or(Ok(()), Err);
    let flush = |slot: Rc<Slot>| slot.file.borrow_mut().as_mut().map_or(Ok(()), |file| file.flush(Some(cx)));
    files.all.borrow().values().filter_map(Weak::upgrade).map(flush).fold(earlier, Result::and)
}

fn flush_at_finish(caller: &mut Caller, outcome: Result<()>) -> Result<()> {
    caller.state::<Files>().is_flush_arranged.set(false);
    match (outcome, caller.scope(|cx| flush_files(cx))) {
        (Err(earlier), Err(failure)) if !matches!(earlier.kind(), FaultKind::Exit(_)) => {
            Err(if failure.message() == earlier.message() { earlier } else { failure.after(earlier) })
        }
        (outcome, flushed) => flushed.and(outcome),
    }
}
