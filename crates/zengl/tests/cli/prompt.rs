//! `zengl repl`, on a pipe and on a terminal.

use crate::scratch::{Ran, Scratch, ZENGL, project_root};

fn piped(input: &str) -> Ran {
    Scratch::with(&[("lib.zl", "def STEP 2; fun next(n) return n + STEP; endfun\n\ndouble = n => n * 2;")])
        .run(ZENGL, &["repl"], input)
}

#[test]
fn values_are_shown_and_state_is_kept() {
    for (input, output) in [
        ("x = 5\nx * 2\n_ + 1;\n'a' + x // note", "10\n11\n'a5'\n"),
        (
            "use builtin;\na = array(1, 'b', array(2))\na['k'] = a; a[9] = 2.5\na",
            "{0: 1, 1: 'b', 2: [2], 'k': {...}, 9: 2.5}\n",
        ),
        (
            "fun f(a)\n  return a +\n 1;\nendfun\nfun g() return f(1); endfun\ng()\nfun f(a) return 7; endfun\ng()",
            "2\n7\n",
        ),
        ("use os\n1\nosExit(0)\n2", "1\n"),
        ("def N 3\nclass P x; y; endclass\nP p;\np.y = N\np", "{1: 3}\n"),
        ("inc 'lib.zl';\nnext(1)\ninc 'lib.zl';\nnext(STEP)", "3\n4\n"),
        ("use builtin\nname = read()\nAda\nprintf(name, '\\n')\nfun hi() print 1; endfun hi()", "Ada\n1\n"),
        (
            "x = 1\nx + 2\n:asm\n:quit\nprint 0",
            "3\n3 MOV AX (0);                // x\n4 MOV BX 2;\n5 PLUS;\n",
        ),
    ] {
        assert_eq!(piped(input).succeeds(), output);
    }
}

#[test]
fn errors_lose_nothing() {
    let ran = piped("x = 1\nx = 2; 1 / 0\nx = )\nx\nif(x)");
    assert_eq!(ran.out, "2\n");
    assert!(
        ["division by zero", "expected an expression", "never closed"]
            .iter()
            .all(|part| ran.err.contains(part))
    );
    assert_eq!(piped("use os; osExit(3)\nprint 1").status, Some(3));
}

#[test]
fn functions_and_instances_outlive_their_inputs() {
    for (input, output) in [
        ("k = 0\nprint 'once'; f = x => x + k\nk = 2\nf(1)\nf", "once\n3\n<fun>\n"),
        ("fun counter(n)\n  return () => ++n;\nendfun next = counter(5)\nnext()\nx = 0\nnext()", "6\n7\n"),
        (
            "sum = fun(xs) s = 0; out[] = 1; for(x in xs) s += x; endfor return s + bltCount(out); endfun\ns = 9; out = [1]\nsum([1, 2])\ns",
            "4\n9\n",
        ),
        ("for(i in [1, 2]) fs[] = () => i * 10; endfor\nfs[0]() + fs[1]()", "30\n"),
        (
            "class P x; fun get(p) return p.x; endfun endclass\np = P{\nx: [1,\n2]}\np.get()\np",
            "[1, 2]\nP{x: [1, 2]}\n",
        ),
        ("fun f() return 1; endfun\ng = f\nfun f() return 2; endfun\ng()\nf", "2\n<fun f>\n"),
        (
            "try\nthrow 'a';\ncatch(e)\nprint f'{e.message}!';\nendtry\n[a, b] = [1, 2]\n{a: b}",
            "a!\n{'a': 2}\n",
        ),
        ("inc 'lib.zl';\n1\ndouble(next(1))", "1\n6\n"),
    ] {
        assert_eq!(piped(input).succeeds(), output, "{input}");
    }
}

#[test]
fn newcomers_are_helped() {
    assert_eq!(piped("sqrt(bltCount(strSplit('a b c d', ' ')))\nexit\n1").succeeds(), "2\n");
    assert!(piped("help").succeeds().contains(":quit"));
    assert_eq!(piped("help = 3\nhelp").succeeds(), "3\n");
    assert!(piped(":doc sqrt").succeeds().contains("use math;"));
    let ran = piped("total = 1\ntotl\ntotl");
    assert_eq!((ran.out.as_str(), ran.err.matches("`totl` is").count()), ("", 2), "{}", ran.err);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_failure() {
    let scratch = Scratch::with(&[("input", "1\n2\n")]);
    let mut command = scratch.command(ZENGL, &["repl"]);
    command.stdin(std::fs::File::open(scratch.path("input")).unwrap());
    command.stdout(std::fs::File::create("/dev/full").unwrap());
    Ran::from(command.output().unwrap()).fails(1, "cannot write the output");
}

#[test]
fn prefixes_of_a_script_and_deep_nesting() {
    let tour = std::fs::read_to_string(project_root().join("tests/formats/tour.zl")).unwrap();
    for (end, _) in tour.char_indices().step_by(17) {
        assert_eq!(piped(&tour[..end]).status, Some(0));
    }
    let depth = 100_000;
    assert_eq!(
        piped(&format!("{}print 1;\n{}", "if(1)\n".repeat(depth), "endif\n".repeat(depth))).succeeds(),
        "1\n"
    );
    assert_eq!(
        piped(&format!("for(i = 0; i < {depth}; i++) b = 0; b[0] = a; a = b; endfor\na")).succeeds().len(),
        2 * depth + 5
    );
}

#[test]
#[cfg(unix)]
fn a_terminal_has_completion_history_and_ctrl_c() -> Result<(), rexpect::error::Error> {
    let scratch = Scratch::with(&[]);
    let mut command = scratch.command(ZENGL, &[]);
    command.env("TERM", "xterm");
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000))?;
    // The line editor switches bracketed paste on when it is ready for keys.
    let ready = "\x1b[?2004h";
    terminal.exp_string(ready)?;
    for (keys, answers) in [
        ("quantity = 20\r", &[ready][..]),
        ("quan\t + 22\r", &["42", ready]),
        ("\x1b[A * 100\r", &["2220", ready]),
        ("for(;;)\r", &[ready, "... "]),
        ("if(!n++) print 9 * 9; endif endfor\r", &["81"]),
        ("\x03", &["interrupted", ready]),
        ("quantity * 7\r", &["140", ready]),
        ("\x04", &[]),
    ] {
        terminal.send(keys)?;
        terminal.flush()?;
        answers.iter().try_for_each(|answer| terminal.exp_string(answer).map(drop))?;
    }
    terminal.exp_eof()?;
    assert!(String::from_utf8_lossy(&scratch.read(".zengl_history")).contains("quantity + 22"));
    Ok(())
}
