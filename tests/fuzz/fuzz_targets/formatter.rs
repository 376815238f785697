//! What the formatter writes must parse, and from then on stay the same.
#![no_main]

use zengl_compiler::{Content, Options, parse_unexpanded};

fn formatted(text: &str) -> Option<String> {
    zengl_editor::format(&parse_unexpanded(
        "fuzz.zl".as_ref(),
        Content::Text(text.into()),
        &Options::default(),
    ))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(once) = formatted(text) {
        assert_eq!(formatted(&once), Some(once));
    }
});
