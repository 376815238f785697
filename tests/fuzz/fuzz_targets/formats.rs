//! Any text as a scan format, a print format, a date and its format, a pattern, and gzip.
#![no_main]

const SCRIPT: &str = "use builtin, hash, pcre, stdio, time;
fun scan(format, text) sscanf(text, format, &a, &b, &c, &d); endfun
fun check(format, text)
    tryCall('scan', &r, format, text);
    tryCall('sprintf', &r, format, bltInt(text), bltFloat(text), text, -1);
    tryCall('bltStr', &r, bltFloat(text), format);
    tryCall('bltDate', &r, format, bltInt(text));
    tryCall(timeParse, &r, text);
    tryCall(timeParse, &r, text, format);
    tryCall(gunzip, &r, text);
    tryCall('pcreReplace', &r, format, text, text, text);
    return 1;
endfun";

libfuzzer_sys::fuzz_target!(|input: (&[u8], &[u8])| zengl_fuzz::check(SCRIPT, true, input.0, input.1));
