//! What the programs show of native code, and of where time goes.

use crate::scratch::Scratch;

const SCRIPT: &str = "fun slow(n)
    for(i = 0; i < n; i++)
        x = (x * 31 + i) % 1000003;
    endfor
    return x;
endfun
use os;
for(start = osClock(); osClock() - start < 0.2 || ++rounds < 10;) slow(200000); endfor
";

#[test]
fn the_profile_names_the_busy_function_in_both_tiers() {
    for mode in ["off", "auto"] {
        let scratch = Scratch::with(&[("a.zl", SCRIPT)]);
        let ran = scratch.zengl(&format!("--jit {mode} --profile --flamegraph a.svg a.zl"));
        let first_row =
            |heading: &str| ran.err.lines().skip_while(|line| !line.ends_with(heading)).nth(1).unwrap();
        assert!(first_row("calls  function").ends_with("%  slow"), "{}", ran.err);
        assert!(first_row("calls  line").ends_with(" in slow"), "{}", ran.err);
        assert!(String::from_utf8(scratch.read("a.svg")).unwrap().contains("<title>slow ("));
    }
}

#[cfg(feature = "jit")]
#[test]
fn the_log_and_the_intermediate_code_show_what_is_compiled() {
    let scratch = Scratch::with(&[("a.zl", SCRIPT)]);
    assert!(scratch.zengl("--jit-log a.zl").err.contains("jit: compiled the loop at a.zl:2:"));
    assert_eq!(scratch.zengl("--jit off --jit-log a.zl").err, "");
    let code = scratch.zengl("compile --emit ir a.zl").succeeds();
    assert!(
        code.contains("== slow ==") && code.contains("x = t0 % 1000003") && code.contains(": loop"),
        "{code}"
    );
}
