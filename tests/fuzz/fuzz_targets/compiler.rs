//! Any text as a script.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| zengl_fuzz::compile_and_run(source));
