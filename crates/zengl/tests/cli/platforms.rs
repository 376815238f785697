//! What each system does in a way of its own.

use std::process::Stdio;

use crate::scratch::{Ran, Scratch, ZENGL};

#[test]
fn paths_arguments_and_input_may_be_chinese() {
    let script = "use builtin, file, os;\ninc '库/问候.zl';
        fileWrite(osScriptDir() + '/结果.txt', 问候(osArgs()[0], read()));\nprint 1 / 0;";
    let scratch =
        Scratch::with(&[("项目/主.zl", script), ("项目/库/问候.zl", "fun 问候(a, b) return a + b; endfun")]);
    scratch.run(ZENGL, &["项目/主.zl", "你 好"], "世界\r\n").fails(1, "主.zl:4:9");
    assert_eq!(scratch.read("项目/结果.txt"), "你 好世界".as_bytes());
}

#[test]
fn the_sandbox_knows_a_folder_by_its_absolute_path() {
    let scratch = Scratch::with(&[
        ("in/a.zl", "inc 'b.zl';"),
        ("in/b.zl", "print 1;"),
        ("in/c.zl", "inc '../d.zl';"),
        ("d.zl", ""),
    ]);
    let run = |name| scratch.run(ZENGL, &["--sandbox", scratch.path(name).to_str().unwrap()], "");
    assert_eq!(run("in/a.zl").succeeds(), "1\n");
    run("in/c.zl").fails(1, "the sandbox allows only");
}

#[test]
fn a_program_is_run_and_is_ended_at_its_time_limit() {
    let script = r#"use builtin, list, os;
        zengl = code => listConcat(osArgs(), ['-e', code, 'a "b" \\ 文']);
        print osRun(zengl('use builtin, os; print read(), osArgs()[0]; osExit(3);'), {input: '中\n', check: false});
        osRun(zengl('while(true) endwhile'), {timeout: 0.2});"#;
    let scratch = Scratch::with(&[("a.zl", script)]);
    let zengl = scratch.command(ZENGL, &[]);
    let words = [zengl.get_program()].into_iter().chain(zengl.get_args());
    let ran = Ran::from(scratch.command(ZENGL, &["a.zl"]).args(words).output().unwrap());
    assert_eq!(ran.out, concat!(r#"{'status': 3, 'out': '中 a "b" \\ 文\n', 'err': ''}"#, "\n"));
    ran.fails(1, "timed out");
}

#[test]
fn the_time_limit_ends_a_wait_for_input() {
    let (scratch, (silent, _writer)) = (Scratch::with(&[]), std::io::pipe().unwrap());
    let mut command = scratch.command(ZENGL, &["--timeout", "0.2", "-e", "use builtin; read();"]);
    Ran::from(command.stdin(Stdio::from(silent)).output().unwrap()).fails(1, "1:14");
}

/// A long literal makes a frame of several pages, which Windows must see touched in order.
#[test]
fn native_code_recurses_deeply_with_large_frames() {
    let script = format!(
        "fun f(n) return n ? (f(n - 1) + [{}][n % 600]) % 1009 : 0; endfun print f(3000);",
        "n, ".repeat(600)
    );
    let scratch = Scratch::with(&[("a.zl", &script)]);
    let ran = scratch.zengl("--jit always --jit-log a.zl");
    assert!(!cfg!(feature = "jit") || ran.err.contains("compiled `f`"), "{ran:?}");
    assert_eq!(ran.out, scratch.zengl("--jit off a.zl").succeeds());
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_address_space_is_enough() {
    let scratch = Scratch::with(&[]);
    for mode in ["off", "auto", "always"] {
        let run = |code| {
            // An emulator would take the room itself, so QEMU is told how much the program has.
            let zengl = scratch.command(ZENGL, &["--jit", mode, "-e", code]);
            let is_emulated = zengl.get_program() != ZENGL;
            let limit = if is_emulated { "export QEMU_RESERVED_VA=400000K" } else { "ulimit -v 400000" };
            let mut shell = std::process::Command::new("sh");
            shell
                .args(["-c", &format!("{limit}; exec \"$@\""), "sh"])
                .arg(zengl.get_program())
                .args(zengl.get_args());
            Ran::from(shell.output().unwrap())
        };
        assert_eq!(run("print 1;").succeeds(), "1\n");
        let hot = "fun f(n) return n ? f(n - 1) + 1 : 0; endfun for(i = 0; i < 50; i++) sum += f(20000); endfor print sum;";
        assert_eq!(run(hot).succeeds(), "1000000\n");
        run("fun f() return f() + 1; endfun f();").fails(1, "calls");
    }
}

#[test]
fn the_c_library_takes_variable_arguments_and_callbacks() {
    let script = "use ffi, memory;
        c = prototype => ffiFunction(ffiOpen(), prototype);
        text = malloc(99);
        c('int sprintf(char *, const char *, ...)')(text, '%.1f %d %s %.1f %d', 1.5, 2, 'x', 4.5, 5);
        print memToString(text), ffiFunction(ffiOpen('m'), 'double ldexp(double, int)')(1.5, 3);
        text = memFromString('cab');
        order = ffiCallback('int (const void *, const void *)', (a, b) => ffiView(a, 1)[0] - ffiView(b, 1)[0]);
        c('void qsort(void *, size_t, size_t, int (*)(const void *, const void *))')(text, 3, 1, order);
        ldexp = c('double ldexp(double, int)');
        for(i = 0; i < 30000; i++) sum += ldexp(0.5, i % 2); endfor
        print memToString(text), sum;";
    assert_eq!(Scratch::with(&[("a.zl", script)]).zengl("a.zl").succeeds(), "1.5 2 x 4.5 5 12\nabc 22500\n");
}
