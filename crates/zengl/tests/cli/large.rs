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
    assert_eq!(output_of("fun f(n) return n ? f(n - 1) + 1 : 0; endfun print f(1000000);"), "1000000\n");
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
