//! Any text inside a formatted string.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    zengl_fuzz::compile_and_run(&[b"a = 1.5; b = [a, 'x']; print f'", text, b"';"].concat())
});
