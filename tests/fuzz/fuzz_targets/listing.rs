//! Whatever assembles must print as a listing that assembles again, and run safely.
#![no_main]

use zengl_bytecode::file::encode;
use zengl_bytecode::listing::{Listing, assemble};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(code) = assemble(text) {
        let printed = Listing::new(code.program()).to_string();
        assert_eq!(Listing::new(assemble(&printed).unwrap().program()).to_string(), printed);
        zengl_fuzz::run(&zengl::Program::from_bytes(&encode(code.program())).unwrap());
    }
});
