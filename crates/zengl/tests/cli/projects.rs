//! Commands on a project of several files, and finding one's way in the library.

use crate::scratch::Scratch;

#[test]
fn an_include_is_checked_once_and_as_part_of_its_scripts() {
    let script = "def N 1; inc 'lib.zl';";
    let scratch = Scratch::with(&[
        ("a.zl", script),
        ("b.zl", script),
        ("lib.zl", "switch(1) case N: missing(); endswitch"),
    ]);
    let ran = scratch.zengl("check .");
    assert_eq!((ran.status, ran.err.matches("no function named").count()), (Some(0), 1), "{}", ran.err);
    scratch.zengl("check lib.zl").fails(1, "error");
    Scratch::with(&[("a.zl", "inc 'b.zl';"), ("b.zl", "inc 'a.zl';")]).zengl("check .").fails(1, "error");
}

#[test]
fn a_project_declares_the_modules_of_its_host() {
    let scratch = Scratch::with(&[("site/pages/a.zl", "use request; print rqtGetBody();")]);
    scratch.zengl("check --deny-warnings site").fails(1, "no module named `request`");
    scratch.write("site/zengl-host.json", r#"{"request": ["rqtGetBody"]}"#);
    scratch.zengl("check --deny-warnings site").succeeds();
    scratch.zengl("compile site/pages/a.zl").succeeds();
    scratch.write("site/zengl-host.json", r#"{"request": 1}"#);
    scratch.zengl("check site").fails(1, "zengl-host.json`: `request` has another form");
}

#[test]
fn doc_finds_functions_by_part_of_their_names() {
    assert!(Scratch::with(&[]).zengl("doc split").succeeds().contains("strSplit("));
}

#[test]
fn an_error_that_is_passed_on_names_its_function_once() {
    let script =
        "use builtin; fun f() bltExit('bad input'); endfun tryCall('f', &message); bltExit(message);";
    let ran = Scratch::with(&[("a.zl", script)]).zengl("a.zl");
    assert!(ran.err.starts_with("error: bltExit: bad input\n"), "{ran:?}");
}

#[test]
fn habits_from_elsewhere_are_understood() {
    let scratch =
        Scratch::with(&[("mac.zl", "// old\rprint 1;\r"), ("c.zl", "use builtin; print randomstr('a', 1);")]);
    assert_eq!(scratch.zengl("mac.zl").succeeds(), "1\n");
    scratch.zengl("c.zl").fails(1, "did you mean `bltRandomStr`?");
}
