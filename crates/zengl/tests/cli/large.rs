//! Scripts far larger and deeper than any that a person writes.

use crate::scratch::Scratch;

fn output_of(script: &str) -> String {
    let scratch = Scratch::with(&[("a.zl", script)]);
    scratch.zengl("compile a.zl").succeeds();
    scratch.zenglrun("a.zlc").succeeds()
}

#[test]
fn a_million_nested_parentheses() {
    assert_eq!(output_of(&format!("print {}7{};", "(".repeat(1_000_000), ")".repeat(1_000_000))), "7\n");
}

#[test]
fn a_million_terms() {
    assert_eq!(output_of(&format!("一 = 1; print 0{};", " + 一".repeat(1_000_000))), "1000000\n");
}

#[test]
fn two_hundred_thousand_waiting_operands() {
    assert_eq!(
        output_of(&format!("a = 1; print {}0{};", "a + (".repeat(200_000), ")".repeat(200_000))),
        "200000\n"
    );
}

#[test]
fn two_hundred_thousand_nested_ifs() {
    assert_eq!(
        output_of(&format!("{}print n;\n{}", "if(++n)\n".repeat(200_000), "endif\n".repeat(200_000))),
        "200000\n"
    );
}

#[test]
fn seventy_thousand_locals() {
    let body: String = (1..=70_000).map(|n| format!("v{n} = v{} + 1;\n", n - 1)).collect();
    assert_eq!(output_of(&format!("fun f(v0)\n{body}return v70000;\nendfun\nprint f(0);")), "70000\n");
}

#[test]
fn recursion_a_million_deep() {
    let scratch =
        Scratch::with(&[("a.zl", "fun f(n) return n ? f(n - 1) + 1 : 0; endfun print f(1000000);")]);
    for mode in ["off", "auto", "always"] {
        assert_eq!(scratch.zengl(&format!("--jit {mode} a.zl")).succeeds(), "1000000\n");
    }
}

#[test]
fn endless_recursion_has_a_short_backtrace() {
    let ran = Scratch::with(&[("a.zl", "fun a() b(); endfun\nfun b() a(); endfun\na();")]).zengl("a.zl");
    assert!(ran.err.lines().count() < 30 && ran.err.contains("in the top level at a.zl:3:1"), "{ran:?}");
    ran.fails(1, "more calls");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let ran = Scratch::with(&[("a.zl", &"if(a)\n".repeat(100_000))]).zengl("compile a.zl");
    assert!(ran.err.len() < 100_000);
    ran.fails(1, "99900 more are not shown");
}

/// Compiles, runs, lists and formats `open`, 100,000 times over, around `middle`.
fn survives_nesting([before, open, middle, close, after]: [&str; 5], printed: &str) {
    const DEPTH: usize = 100_000;
    let script = format!("{before}{}{middle}{}{after}", open.repeat(DEPTH), close.repeat(DEPTH));
    let scratch = Scratch::with(&[("a.zl", &script)]);
    scratch.zengl("compile a.zl").succeeds();
    assert_eq!(scratch.zenglrun("a.zlc").succeeds(), printed);
    assert!(scratch.zengl("disasm a.zlc").succeeds().lines().count() > DEPTH);
    scratch.zengl("fmt a.zl").succeeds();
    let without_spaces = |text: &str| text.split_whitespace().collect::<String>();
    assert!(without_spaces(&String::from_utf8(scratch.read("a.zl")).unwrap()) == without_spaces(&script));
}

#[test]
fn nested_lists() {
    survives_nesting(["x = ", "[", "0", "]", "; for(n = 0; x; n++) x = x[0]; endfor print n;"], "100000\n");
}

#[test]
fn nested_maps() {
    survives_nesting(["x = ", "{a: ", "0", "}", "; for(n = 0; x; n++) x = x.a; endfor print n;"], "100000\n");
}

#[test]
fn nested_arrows() {
    survives_nesting(
        ["x = ", "k => ", "0", "", "; for(n = 0; x; n++) x = x(n); endfor print n;"],
        "100000\n",
    );
}

#[test]
fn nested_tries() {
    survives_nesting(
        [
            "n = 0; try ",
            "try\n",
            "throw 'up';\n",
            "finally n++; endtry\n",
            "catch(e) print n, e.message; endtry",
        ],
        "100000 up\n",
    );
    survives_nesting(
        ["n = 0; ", "try n++;\n", "throw 'up';\n", "catch(e) n++; endtry\n", "print n;"],
        "100001\n",
    );
}
