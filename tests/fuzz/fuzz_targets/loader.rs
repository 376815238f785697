//! Any `.zlc` file is refused or runs safely. The header is repaired, so that changes reach the verifier.
#![no_main]

use zengl_bytecode::file::{MAGIC, VERSION};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let body = file.get(20..).unwrap_or_default();
    let (length, checksum) = (body.len() as u64, crc32fast::hash(body));
    let repaired = [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes(), body];
    if let Ok(program) = zengl::Program::from_bytes(&repaired.concat()) {
        zengl_fuzz::run(&program);
    }
});
