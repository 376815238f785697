//! What each command does when all is well.

use crate::scratch::{Ran, Scratch, ZENGL};

const ARGUMENTS: &str = "use os, string; print strJoin(osArgs(), ' ');";

#[test]
fn all_that_follows_the_file_belongs_to_the_script() {
    let scratch = Scratch::with(&[("a.zl", ARGUMENTS)]);
    scratch.zengl("compile a.zl").succeeds();
    let rest = "--help run -- -e";
    for ran in [
        scratch.zengl(&format!("a.zl {rest}")),
        scratch.zengl(&format!("run --jit off a.zl {rest}")),
        scratch.zenglrun(&format!("--timeout 60 a.zlc {rest}")),
    ] {
        assert_eq!(ran.succeeds(), format!("{rest}\n"));
    }
    assert_eq!(scratch.run(ZENGL, &["-", "x"], ARGUMENTS).succeeds(), "x\n");
    assert_eq!(scratch.run(ZENGL, &["-e", ARGUMENTS, "x"], "").succeeds(), "x\n");
}

#[test]
fn source_flags() {
    let scratch = Scratch::with(&[]);
    scratch.write("a.zl", b"def N ___N___; print '\xd6\xd0' + N * 2;");
    assert_eq!(scratch.zengl("run --encoding gbk -D N=21 a.zl").succeeds(), "中42\n");
    scratch.zengl("run -D N=21 a.zl").fails(1, "--encoding");
    scratch.zengl("run --encoding gbk a.zl").fails(1, "-D N=VALUE");
}

#[test]
fn a_listing_assembles_to_the_same_file() {
    let scratch = Scratch::with(&[
        ("src/a.zl", "inc 'lib/b.zl';\nprint twice(4);"),
        ("src/lib/b.zl", "fun twice(n)\nreturn 2 * n; endfun"),
    ]);
    scratch.zengl("compile src/a.zl").succeeds();
    assert_eq!(
        scratch.zengl("disasm src/a.zlc").succeeds(),
        scratch.zengl("compile src/a.zl --emit asm").succeeds()
    );
    let listing = scratch.zengl("disasm --source src/a.zlc").succeeds();
    insta::assert_snapshot!(listing);
    scratch.write("b.zla", listing);
    scratch.zengl("asm b.zla").succeeds();
    assert_eq!(scratch.read("b.zlc"), scratch.read("src/a.zlc"));
    let coloured =
        Ran::from(scratch.command(ZENGL, &["disasm", "b.zlc"]).env("CLICOLOR_FORCE", "1").output().unwrap())
            .succeeds();
    assert!(coloured.contains("\x1b[") && coloured.contains("fun twice") && coloured.contains("// n"));
}

#[test]
fn a_listing_written_by_hand_runs() {
    let scratch = Scratch::with(&[
        ("a.zla", "0 MOV AX 6;\n1 MOV BX 7;\n2 TIMES;\n3 print AX;\n4 END;"),
        ("b.zla", "0 PLUS;\n1 JMP;"),
    ]);
    scratch.zengl("asm a.zla").succeeds();
    assert_eq!(scratch.zenglrun("a.zlc").succeeds(), "42\n");
    scratch.zengl("asm b.zla").fails(1, "b.zla:2:1");
}

#[test]
fn emit_prints_a_stage_and_writes_nothing() {
    let scratch = Scratch::with(&[("a.zl", "n = 1;")]);
    for (stage, expected) in
        [("tokens", "number   1"), ("ast", "Assign"), ("symbols", "global n"), ("asm", "1 MOV (0) AX;")]
    {
        assert!(scratch.zengl(&format!("compile a.zl --emit {stage}")).succeeds().contains(expected));
    }
    assert!(!scratch.path("a.zlc").exists());
    assert!(scratch.zengl("completions bash").succeeds().contains("disasm"));
}

#[test]
fn check_reports_in_both_forms() {
    let scratch = Scratch::with(&[("a.zl", "print sqrt(2);"), ("b.zl", "print;")]);
    scratch.zengl("check a.zl").fails(0, "add `use math;`");
    scratch.zengl("check --deny-warnings a.zl").fails(1, "warning");
    let ran = scratch.zengl("check --message-format json b.zl a.zl");
    assert_eq!(ran.status, Some(1));
    insta::assert_snapshot!(ran.out);
}

#[test]
fn fmt_keeps_the_encoding_and_leaves_what_it_cannot_parse() {
    let scratch = Scratch::with(&[("bad.zl", "if(a)x=1;")]);
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    scratch.write("gbk.zl", b"a='\xd6\xd0';\r\n");
    scratch.write("sub/wide.zl", utf_16("\u{feff}a='中';"));
    let listed = scratch.zengl("fmt --check --encoding gbk gbk.zl");
    assert_eq!((listed.status, listed.out.as_str()), (Some(1), "gbk.zl\n"));
    scratch.zengl("fmt --encoding gbk .").fails(1, "never closed");
    assert_eq!(scratch.read("bad.zl"), b"if(a)x=1;");
    assert_eq!(scratch.read("gbk.zl"), b"a = '\xd6\xd0';\r\n");
    assert_eq!(scratch.read("sub/wide.zl"), utf_16("\u{feff}a = '中';\n"));
    assert_eq!(scratch.run(ZENGL, &["fmt", "-"], "\u{feff}a=1;").succeeds(), "\u{feff}a = 1;\n");
}

#[test]
fn explore_writes_one_page_in_which_the_script_stays_text() {
    let scratch = Scratch::with(&[("a.zl", "print '</script><!-- /*DATA*/';")]);
    assert_eq!(scratch.zengl("explore a.zl --profile").succeeds(), "</script><!-- /*DATA*/\n");
    let page = String::from_utf8(scratch.read("a.html")).unwrap();
    assert!(page.matches("</script>").count() == 2 && !page.contains("<!--"));
}

#[test]
fn the_compiler_spells_a_float_case_as_the_vm_spells_the_subject() {
    let floats = [
        "2.0",
        "-0.5",
        "0.0001",
        "0.00001",
        "1e15",
        "1e16",
        "9999999999999999.0",
        "0.1234567890123456789",
        "5e-324",
    ];
    let script = floats
        .map(|float| format!("switch({float}) case 'text': case {float}: print 1; endswitch\n"))
        .concat();
    assert_eq!(Scratch::with(&[("a.zl", &script)]).zengl("a.zl").succeeds(), "1\n".repeat(floats.len()));
}
