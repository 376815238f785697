//! Generated scripts: valid ones give code that verifies, and no damage makes the compiler fail.

#[path = "../../../tests/support/scripts.rs"]
mod scripts;

use proptest::prelude::*;
use zengl_bytecode::listing::{Listing, assemble};
use zengl_compiler::{Options, compile_source};

/// Whether the script compiles. If it does its listing must verify, and if not there must be a message.
fn compiles(script: &str) -> bool {
    let compiled = compile_source("generated.zl", script, &Options::default());
    match &compiled.program {
        Some(program) => assert_eq!(assemble(&Listing::new(program).to_string()).unwrap().program(), program),
        None => assert!(compiled.messages(false).contains("generated.zl:")),
    }
    compiled.program.is_some()
}

proptest! {
    #![proptest_config(scripts::seeded(1000))]

    #[test]
    fn valid_scripts_compile(script in scripts::valid()) {
        prop_assert!(compiles(&script));
    }

    #[test]
    fn damaged_scripts_compile_or_get_a_message(script in scripts::damaged()) {
        compiles(&script);
    }

    #[test]
    fn so_does_any_text(text in "(\\PC|[ -~\r\n\t]){0,40}") {
        compiles(&text);
    }
}
