//! What the programs say and do when something is wrong.

use std::process::Stdio;

use crate::scratch::{Ran, Scratch, ZENGL, ZENGLRUN};

#[test]
fn a_run_time_error_has_its_place_and_a_backtrace() {
    let scratch = Scratch::with(&[(
        "src/a.zl",
        "fun f(n)\n    return n ? f(n - 1) : '中文' + 1 / n;\nendfun\nprint 'before';\nf(5);",
    )]);
    scratch.zengl("compile src/a.zl").succeeds();
    let (direct, compiled) = (scratch.zengl("src/a.zl"), scratch.zenglrun("src/a.zlc"));
    assert_eq!((direct.status, direct.out.as_str(), &direct.err), (Some(1), "before\n", &compiled.err));
    std::fs::remove_file(scratch.path("src/a.zl")).unwrap();
    let both = format!("{}\nwithout the source:\n{}", direct.err, scratch.zenglrun("src/a.zlc").err);
    insta::assert_snapshot!(both.replace(std::path::MAIN_SEPARATOR, "/"));
}

#[test]
fn the_wrong_kind_of_file_names_the_right_command() {
    let scratch = Scratch::with(&[("a.zl", "print 1;"), ("a.zla", "0 END;")]);
    scratch.zengl("compile a.zl").succeeds();
    scratch.zenglrun("a.zl").fails(1, "zengl run a.zl");
    scratch.zenglrun("a.zla").fails(1, "zengl asm a.zla");
    scratch.zengl("a.zlc").fails(1, "zenglrun a.zlc");
    scratch.zengl("compile a.zla").fails(1, "zengl asm a.zla");
    scratch.zengl("disasm a.zl").fails(1, "zengl compile a.zl");
    scratch.zengl("asm a.zl").fails(1, "zengl compile a.zl");
    scratch.zengl("asm a.zlc -o b.zlc").fails(1, "zengl disasm a.zlc");
    scratch.zengl("run .").fails(1, "cannot read `.`");
    scratch.zenglrun("none.zlc").fails(1, "cannot read `none.zlc`");
    scratch.write("cut.zlc", &scratch.read("a.zlc")[..25]);
    scratch.zenglrun("cut.zlc").fails(1, "cut short");
}

#[test]
fn a_wrong_command_line_has_status_2() {
    let scratch = Scratch::with(&[]);
    scratch.zengl("compil a.zl").fails(2, "did you mean `compile`?");
    scratch.zengl("--sandbox run a.zl").fails(2, "after `run`");
    for line in [
        "",
        "run",
        "compile -",
        "run --timeout 0 a.zl",
        "run -D N a.zl",
        "run --encoding none a.zl",
        "run --jit no a.zl",
    ] {
        scratch.zengl(line).fails(2, "--help");
    }
    scratch.zenglrun("").fails(2, "Usage");
}

#[test]
fn nothing_of_value_is_overwritten() {
    let scratch = Scratch::with(&[("a.zl", "inc 'part.txt';"), ("part.txt", "print 1;"), ("other.zl", "")]);
    for target in ["a.zl", "./part.txt", "other.zl"] {
        scratch.zengl(&format!("compile a.zl -o {target}")).fails(1, "will not be overwritten");
    }
    scratch.zengl("compile a.zl").succeeds();
    scratch.write("a.zl", "print");
    scratch.zengl("compile a.zl").fails(1, "a.zl:1:6");
    assert_eq!(scratch.zenglrun("a.zlc").succeeds(), "1\n");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 4);
}

/// Commands that write to standard output, in a folder where they work.
fn writers() -> (Scratch, [(&'static str, &'static [&'static str]); 6]) {
    let scratch = Scratch::with(&[("a.zl", "for(;;) print 'y'; endfor")]);
    scratch.zengl("compile a.zl").succeeds();
    let commands: [(_, &[_]); 6] = [
        (ZENGLRUN, &["a.zlc"]),
        (ZENGL, &["-e", "print 1;"]),
        (ZENGL, &["disasm", "a.zlc"]),
        (ZENGL, &["compile", "a.zl", "--emit", "ast"]),
        (ZENGL, &["fmt", "--check", "a.zl"]),
        (ZENGL, &["completions", "zsh"]),
    ];
    (scratch, commands)
}

#[test]
fn a_closed_pipe_ends_the_program_in_silence() {
    let (scratch, commands) = writers();
    for (program, arguments) in commands {
        // The probe waits until no process, not even another test's fork, holds the reading end.
        let mut reader = scratch
            .command(ZENGL, &["--version"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let writer = reader.stdin.take().unwrap();
        reader.wait().unwrap();
        while std::io::Write::write_all(&mut &writer, b"probe").is_ok() {}
        let ran = Ran::from(scratch.command(program, arguments).stdout(writer).output().unwrap());
        assert_eq!((ran.status, ran.err.as_str()), (Some(1), ""), "{arguments:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let (scratch, commands) = writers();
    for (program, arguments) in commands {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Ran::from(scratch.command(program, arguments).stdout(full).output().unwrap())
            .fails(1, "No space left");
    }
    for program in [ZENGL, ZENGLRUN] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Ran::from(scratch.command(program, &["--help"]).stdout(full).output().unwrap())
            .fails(1, "No space left");
    }
    scratch.zengl("compile a.zl -o /dev/full").fails(1, "No space left");
    scratch.zengl("compile a.zl -o none/a.zlc").fails(1, "cannot write `none/a.zlc`");
}

#[test]
fn a_flame_graph_never_replaces_a_script() {
    let scratch = Scratch::with(&[("a.zl", "print 1;")]);
    scratch.zengl("--flamegraph a.zl a.zl").fails(1, "will not be overwritten");
    assert_eq!(scratch.zengl("a.zl").succeeds(), "1\n");
}

#[test]
fn a_full_stack_is_not_blamed_on_the_depth_limit() {
    let scratch =
        Scratch::with(&[("a.zl", "use builtin, list; fun f(a, b) listSort(array(1, 2), 'f'); endfun f();")]);
    scratch.zengl("a.zl").fails(1, "the stack is full after");
}

#[test]
fn a_number_format_takes_no_size() {
    Scratch::with(&[("a.zl", "use builtin; bltStr(1, '%hd');")]).zengl("a.zl").fails(1, "no size but `l`");
}
