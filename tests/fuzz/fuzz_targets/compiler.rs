//! Whatever compiles must verify, survive the `.zlc` file, and run safely.
#![no_main]

use zengl::{Compiler, ErrorKind, Program};

libfuzzer_sys::fuzz_target!(|source: &[u8]| match Compiler::new().compile("fuzz.zl", source) {
    Ok(program) => zengl_fuzz::run(&Program::from_bytes(&program.to_bytes()).unwrap()),
    Err(error) => assert_eq!(error.kind(), ErrorKind::Compile, "{error}"),
});
