//! Where `inc` finds files, with links and in the sandbox.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use crate::scratch::{Scratch, ZENGL};

#[test]
fn includes_and_templates_start_at_the_real_folder() {
    let scratch = Scratch::with(&[
        ("app/main.zl", "use builtin; inc 'part.zl'; print bltMustacheFileRender('page');"),
        ("app/page", "template"),
        ("lib/part.zl", "inc 'inner.zl';"),
        ("lib/inner.zl", "print 'real';"),
        ("app/inner.zl", "print 'beside a link';"),
        ("bin/part.zl", "print 'beside a link';"),
    ]);
    symlink("../app/main.zl", scratch.path("bin/tool")).unwrap();
    symlink("../lib/part.zl", scratch.path("app/part.zl")).unwrap();
    assert_eq!(scratch.zengl("bin/tool").succeeds(), "real\ntemplate\n");
}

fn folders() -> Scratch {
    let scratch = Scratch::with(&[
        ("app/sub/a.zl", "inc '../b.zl';"),
        ("app/b.zl", "print 'inside';"),
        ("other/secret", "password = = hunter2"),
    ]);
    symlink("../other", scratch.path("app/door")).unwrap();
    symlink("../other/none", scratch.path("app/dangling")).unwrap();
    symlink("app", scratch.path("alias")).unwrap();
    symlink("app/main.zl", scratch.path("tool")).unwrap();
    scratch
}

const REFUSAL: &str = "the sandbox allows only files in the script's folder";

#[test]
fn the_sandbox_allows_the_folder_of_the_script() {
    let scratch = folders();
    scratch.write("app/main.zl", "inc 'sub/a.zl';");
    for path in ["app/main.zl", "./alias/main.zl", "tool", "other/../app/main.zl"] {
        assert_eq!(scratch.zengl(&format!("--sandbox {path}")).succeeds(), "inside\n");
    }
    assert_eq!(scratch.run(ZENGL, &["--sandbox", "-e", "inc 'app/b.zl';"], "").succeeds(), "inside\n");
    scratch.write("app/main.zl", "inc 'missing.zl';");
    scratch.zengl("--sandbox app/main.zl").fails(1, "No such file");
}

#[test]
fn the_sandbox_tells_nothing_of_other_folders() {
    let scratch = folders();
    let absolute = scratch.path("other/secret").display().to_string();
    let there = ["../other/secret", "door/secret", "../other/../app/b.zl", &absolute];
    for path in there.into_iter().chain(["../other/none", "door/none", "../none/../app/b.zl", "dangling"]) {
        scratch.write("app/main.zl", format!("inc '{path}';"));
        for command in ["run", "debug", "explore"] {
            let ran = scratch.zengl(&format!("{command} --sandbox app/main.zl"));
            assert!(!ran.err.contains("hunter2"), "{ran:?}");
            ran.fails(1, REFUSAL);
        }
    }
    let inner = Scratch::with(&[]);
    let prompt = inner.run(ZENGL, &["repl", "--sandbox"], format!("inc '{absolute}';\n"));
    assert!(prompt.err.contains(REFUSAL) && !prompt.err.contains("hunter2"), "{prompt:?}");
}

#[test]
fn a_compiled_program_in_the_sandbox_has_no_other_folder_quoted() {
    let scratch =
        Scratch::with(&[("app/a.zl", "inc '../b.zl';"), ("b.zl", "x = 0; print 1 / x; // hunter2")]);
    scratch.zengl("compile app/a.zl").succeeds();
    scratch.zenglrun("app/a.zlc").fails(1, "hunter2");
    let ran = scratch.zenglrun("--sandbox app/a.zlc");
    assert!(ran.status == Some(1) && !ran.err.contains("hunter2"), "{ran:?}");
}
