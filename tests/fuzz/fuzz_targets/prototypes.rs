//! Any text as a C prototype. Nothing is called.
#![no_main]

const SCRIPT: &str = "use ffi;
fun check(prototype) ffiCallback(prototype, check); return true; endfun";

libfuzzer_sys::fuzz_target!(|prototype: &[u8]| zengl_fuzz::check(SCRIPT, false, prototype, b""));
