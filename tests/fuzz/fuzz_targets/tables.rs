//! Any text as CSV, which is then written and read again.
#![no_main]

const SCRIPT: &str = "use builtin, csv;
fun again(text, options) csvParse(csvFormat(csvParse(text, options)), options); endfun
fun check(text)
    tryCall(again, &r, text, {});
    tryCall(again, &r, text, {header: false});
    return true;
endfun";

libfuzzer_sys::fuzz_target!(|text: &[u8]| zengl_fuzz::check(SCRIPT, true, text, b""));
