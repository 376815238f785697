//! Compiling.

use std::ffi::{c_char, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::path::Path;

use zengl::{Compiler, Value};

use crate::boundary::{give, guard, items, required, terminated, text};
use crate::error::zengl_error;
use crate::module::zengl_module;
use crate::program::{boxed, zengl_program};
use crate::value::{zengl_null, zengl_value};

/// What a compile is told of the host.
pub struct zengl_compiler(Compiler);

/// Supplies the file of an `inc`: stores its text in `source` as a string, which the library takes over, or
/// leaves that alone if there is no such file.
pub type zengl_resolver =
    Option<unsafe extern "C" fn(path: *const c_char, source: &mut zengl_value, data: *mut c_void)>;

#[unsafe(no_mangle)]
pub extern "C" fn zengl_compiler_new() -> Box<zengl_compiler> {
    Box::new(zengl_compiler(Compiler::new()))
}

/// Makes a module's functions known, so that calls of them earn no warning.
#[unsafe(no_mangle)]
pub extern "C" fn zengl_compiler_add_module(
    compiler: Option<&mut zengl_compiler>,
    module: Option<&zengl_module>,
) -> Option<Box<zengl_error>> {
    guard(|| Ok(_ = required(compiler)?.0.module(&required(module)?.0)))
}

/// Gives `def X ___NAME___;` null, a bool, a number or a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_compiler_define(
    compiler: Option<&mut zengl_compiler>,
    name: *const c_char,
    value: Option<&zengl_value>,
) -> Option<Box<zengl_error>> {
    guard(|| Ok(_ = required(compiler)?.0.define(unsafe { text(name) }?, required(value)?.to_value())))
}

/// Reads source that has no byte-order mark in this encoding, such as "gbk", and not as UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_compiler_set_encoding(
    compiler: Option<&mut zengl_compiler>,
    label: *const c_char,
) -> Option<Box<zengl_error>> {
    guard(|| required(compiler)?.0.encoding(unsafe { text(label) }?).map(drop))
}

/// Has `resolver` supply what scripts include. `data` stays the host's, and must outlive the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_compiler_set_resolver(
    compiler: Option<&mut zengl_compiler>,
    resolver: zengl_resolver,
    data: *mut c_void,
) -> Option<Box<zengl_error>> {
    guard(|| {
        let resolver = required(resolver)?;
        required(compiler)?.0.include_bytes(move |path: &Path| {
            let (path, mut source) = (terminated(path.as_os_str().as_encoded_bytes()), zengl_null());
            // SAFETY: this is how the host has promised that its function may be called.
            unsafe { resolver(path.as_ptr().cast(), &mut source, data) };
            let Value::String(bytes) = source.to_value() else { return Err(io::ErrorKind::NotFound.into()) };
            Ok(bytes)
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn zengl_compiler_free(compiler: Option<Box<zengl_compiler>>) {
    drop(compiler);
}

/// Compiles `source`, which messages call `name`. It can include only what a resolver supplies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_compile(
    compiler: Option<&zengl_compiler>,
    name: *const c_char,
    source: *const c_char,
    length: usize,
    out: Option<&mut MaybeUninit<Box<zengl_program>>>,
) -> Option<Box<zengl_error>> {
    give(
        out,
        || unsafe { required(compiler)?.0.compile(text(name)?, items(source.cast::<u8>(), length)) },
        boxed,
    )
}

/// Compiles a file. Without a resolver, what it includes comes from the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zengl_compile_file(
    compiler: Option<&zengl_compiler>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<Box<zengl_program>>>,
) -> Option<Box<zengl_error>> {
    give(out, || required(compiler)?.0.compile_file(unsafe { text(path) }?), boxed)
}
