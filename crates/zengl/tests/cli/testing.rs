//! `zengl test`, and what the library needs of a process.

use crate::scratch::{Ran, Scratch, ZENGL, project_root};

const TESTS: &str = "use test;
inc 'helper.zl';
count = 0;
fun testFirst() global count; assertEqual(++count, 1); print 'hidden'; endfun
fun testFresh() global count; assertEqual(++count, 1); endfun
fun testWrong()
    print 'shown';
    assertEqual(count, '0');
endfun
fun other() assert(false); endfun
";

#[test]
fn each_test_has_a_fresh_vm_and_a_failure_shows_its_line() {
    let helper = "fun testConnection() assert(false); endfun";
    let scratch = Scratch::with(&[("a/sum_test.zl", TESTS), ("a/helper.zl", helper)]);
    let ran = scratch.zengl("test");
    let lines = "ok   a/sum_test.zl testFirst\nok   a/sum_test.zl testFresh\nFAIL a/sum_test.zl testWrong\n     shown\n";
    let native = |text: &str| text.replace('/', std::path::MAIN_SEPARATOR_STR);
    assert_eq!(ran.out, format!("{}2 passed, 1 failed\n", native(lines)));
    ran.fails(1, &native("got 0, but wanted '0'\n --> a/sum_test.zl:8:5"));
    assert!(scratch.zengl("test a --filter Fr").succeeds().ends_with("testFresh\n1 passed, 0 failed\n"));
    scratch.zengl("test --filter none").fails(1, "no test with `none` in its name");
}

#[test]
fn what_keeps_a_test_from_running_is_a_failure() {
    for (script, words) in [
        ("fun testA( endfun", "error"),
        ("use os; osExit(0); fun testA() endfun", "ended the program"),
        ("use os; fun testA() osExit(0); endfun", "ended the program"),
        ("fun testA() while(1) endwhile endfun", "time limit"),
    ] {
        let ran = Scratch::with(&[("a_test.zl", script), ("b_test.zl", "fun testB() endfun")])
            .zengl("test --timeout 1");
        assert!(ran.out.ends_with("1 passed, 1 failed\n"), "{ran:?}");
        ran.fails(1, words);
    }
}

#[test]
fn a_temporary_folder_is_removed_after_an_error_too() {
    let ran = Scratch::with(&[]).run(
        ZENGL,
        &["-e", "use builtin, file; printf(fileTempDir()); fileRead('none');"],
        "",
    );
    assert!(ran.out.contains("zengl-") && !std::path::Path::new(&ran.out).exists());
}

#[test]
fn the_variable_tz_is_obeyed_or_refused() {
    let hour_in = |zone| {
        let mut command =
            Scratch::with(&[]).command(ZENGL, &["-e", "use builtin; print bltDate('%H %Z', 1720000000);"]);
        Ran::from(command.current_dir(project_root()).env("TZ", zone).output().unwrap())
    };
    assert_eq!(hour_in("CET-1CEST").succeeds(), "11 CEST\n");
    hour_in("Europe/Pariss").fails(1, "TZ: `Europe/Pariss` is not a time zone");
}
