//! `bundle`, `doc`, man pages, and scripts that start with `#!`.

use crate::scratch::Scratch;

#[test]
fn a_bundle_needs_nothing_else_and_passes_on_every_argument() {
    let scratch = Scratch::with(&[(
        "tool.zl",
        "use os, string;\nprint strJoin(osArgs(), '|');\nprint 1 / osArgs()[0];",
    )]);
    scratch.zengl("bundle tool.zl -o tool.exe").succeeds();
    scratch.zengl("bundle tool.zl -o tool.zl").fails(1, "will not be overwritten");
    std::fs::remove_file(scratch.path("tool.zl")).unwrap();
    let tool = scratch.path("tool.exe");
    let run = |arguments| scratch.run(tool.to_str().unwrap(), arguments, "");
    assert_eq!(run(&["4", "--help", "--", "a b"]).succeeds(), "4|--help|--|a b\n0.25\n");
    run(&["--version"]).fails(1, "tool.zl:3");
}

#[cfg(unix)]
#[test]
fn a_script_may_name_its_interpreter() {
    let scratch =
        Scratch::with(&[("greet", "#!/usr/bin/env zengl\nuse os;\nprint 'hello ' + osArgs()[0];\n")]);
    let mut shell = scratch.command("/bin/sh", &["-c", "chmod +x greet && ./greet --you"]);
    let folder = std::path::Path::new(crate::scratch::ZENGL).parent().unwrap().display();
    assert_eq!(
        shell.env("PATH", format!("{folder}:/usr/bin:/bin")).output().unwrap().stdout,
        b"hello --you\n"
    );
}

#[test]
fn doc_shows_modules_and_functions() {
    let scratch = Scratch::with(&[]);
    insta::assert_snapshot!(scratch.zengl("doc").succeeds() + &scratch.zengl("doc strSub").succeeds());
    assert!(scratch.zengl("doc list").succeeds().contains("## `listSort(arr[, compare])`"));
    scratch.zengl("doc strSpilt").fails(1, "did you mean `strSplit`");
}

#[test]
fn man_pages_cover_both_programs() {
    let scratch = Scratch::with(&[]);
    scratch.zengl("man pages").succeeds();
    for (page, words) in [("zengl.1", "bundle"), ("zengl-run.1", "sandbox"), ("zenglrun.1", "timeout")] {
        assert!(String::from_utf8(scratch.read(&format!("pages/{page}"))).unwrap().contains(words), "{page}");
    }
}
