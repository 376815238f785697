//! What the encoder writes must decode, and from then on stay the same.
#![no_main]

const SCRIPT: &str = "use builtin, json;
fun again(json) return bltJsonEncode(bltJsonDecode(json)); endfun
fun check(json)
    if(!tryCall('again', &once, again(json))) return 0; endif
    return again(once) == once && jsonEncode(jsonDecode(jsonEncode(jsonDecode(once), 2))) == jsonEncode(jsonDecode(once));
endfun";

libfuzzer_sys::fuzz_target!(|json: &[u8]| zengl_fuzz::check(SCRIPT, true, json, b""));
