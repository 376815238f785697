//! Loading and saving a compiled script.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use zengl::{Program, Value};

use crate::boundary::{give, items, required};
use crate::error::{Diagnostics, zengl_diagnostic, zengl_error};
use crate::value::zengl_value;

/// A compiled and verified script, which any number of VMs on any threads can run.
pub struct zengl_program(pub(crate) Program, Diagnostics);

pub(crate) fn boxed(program: Program) -> Box<zengl_program> {
    let diagnostics = Diagnostics::new(program.diagnostics());
    Box::new(zengl_program(program, diagnostics))
}

/// Loads the bytes of a `.zlc` file. Any bytes are either refused or safe to run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_program_load(
    bytes: *const c_char,
    length: usize,
    out: Option<&mut MaybeUninit<Box<zengl_program>>>,
) -> Option<Box<zengl_error>> {
    give(out, || Program::from_bytes(unsafe { items(bytes.cast(), length) }), boxed)
}

/// The bytes of its `.zlc` file, as a string.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_program_save(
    program: Option<&zengl_program>,
    out: Option<&mut MaybeUninit<zengl_value>>,
) -> Option<Box<zengl_error>> {
    give(out, || Ok(Value::String(required(program)?.0.to_bytes())), Into::into)
}

/// What the compiler warned of, as a string.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_program_warnings(program: Option<&zengl_program>) -> zengl_value {
    Value::from(program.map_or("", |program| program.0.warnings())).into()
}

/// Stores warning number `index`, which is borrowed from the program. False if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_program_diagnostic(
    program: Option<&zengl_program>,
    index: usize,
    out: Option<&mut MaybeUninit<zengl_diagnostic>>,
) -> bool {
    program.is_some_and(|program| program.1.store(index, out))
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_program_free(program: Option<Box<zengl_program>>) {
    drop(program);
}
