//! `osRun` and `osOptions`.

use std::time::Duration;

use zengl_modules::Invocation;
use zengl_vm::{FaultKind, Limits};

use crate::harness::{Folder, assert_fails, assert_prints, new_vm, run_on, unlimited};

fn shell(command: &str, options: &str) -> String {
    format!("ran = osRun(array('sh', '-c', {command:?}), jsonDecode('{{{options}}}'));")
}

#[test]
fn megabytes_pass_both_ways() {
    let script =
        "how['input'] = s = strRepeat('0123456789', 800000); ran = osRun(array('tee', '/dev/stderr'), how);
        print ran['out'] == s, ran['err'] == s, osRun(array('true'), how)['status'];";
    assert_prints(script, "1 1 0");
}

#[test]
fn a_failure_says_what_happened() {
    assert_fails(
        "osRun(array('no-such-program'));",
        "cannot run `no-such-program`: No such file or directory",
    );
    assert_fails("osRun('ls -l');", "must be a list");
    assert_fails(&shell("seq 100; exit 3", ""), "`sh` ended with status 3:\n91\n");
    assert_fails(&shell("kill -9 $$", ""), "was killed by signal 9");
    assert_fails(&shell("true", r#""dir": "/no/such""#), "cannot enter the folder `/no/such`");
    assert_prints(
        &(shell("echo a >&2; kill -9 $$", r#""check": false"#) + "print ran;"),
        r"{'status': 137, 'out': '', 'err': 'a\n'}",
    );
}

#[test]
fn the_child_gets_its_folder_environment_and_streams() {
    let script = shell(
        "cat - a; echo $N ${HOME-none}",
        r#""dir": "d", "env": {"N": 7, "HOME": null}, "capture": false"#,
    );
    let script = format!("printf('first '); fprintf(fopen('d/a', 'w'), 'flushed '); {script} print ran;");
    assert_eq!(
        Folder::with(&[("d/a", b"")]).run(&script),
        "first flushed 7 none\n{'status': 0, 'out': '', 'err': ''}"
    );
}

/// The grandchild holds a pipe open, so reading that to its end shows that it has gone.
#[test]
fn no_descendant_outlives_a_time_limit() {
    let limit = Limits { timeout: Some(Duration::from_millis(500)), ..unlimited() };
    for (limits, options, words) in
        [(unlimited(), r#""timeout": 0.5"#, "timed out after 0.5 s"), (limit, "", "time limit")]
    {
        let folder = Folder::with(&[]);
        folder.run("osRun(array('mkfifo', 'pipe'));");
        let pipe = folder.0.path().join("pipe");
        let reader = std::thread::spawn(|| std::fs::read(pipe));
        let fault =
            folder.run_within(limits, &shell("trap '' TERM; sleep 1000 >pipe & wait", options)).unwrap_err();
        assert!(fault.message().contains(words), "{fault}");
        // In case the time was up before the pipe was opened.
        drop(std::fs::File::options().read(true).write(true).open(folder.0.path().join("pipe")));
        assert!(reader.join().unwrap().is_ok());
    }
}

#[test]
fn options_take_the_kinds_of_their_defaults() {
    let parse = |line: &str| {
        let mut vm = new_vm(unlimited());
        let arguments = line.split_whitespace().map(Vec::from).collect();
        zengl_modules::set_invocation(
            &mut vm,
            Invocation { arguments, program: "top.zl".into(), ..Invocation::default() },
        );
        vm.set_errors(Box::new(std::io::sink()));
        run_on(
            vm,
            r#"print osOptions(jsonDecode('{"top": 10, "dry_run": false, "rate": 0.5, "out": null, "tag": []}'));"#,
        )
    };
    assert_eq!(
        parse("a --top -3 --dry-run b --rate=2 --tag x --tag y -- --out").unwrap(),
        "{'top': -3, 'dry_run': true, 'rate': 2, 'out': null, 'tag': ['x', 'y'], 'args': ['a', 'b', '--out']}"
    );
    let help = parse("--help").unwrap();
    assert!(help.contains("Usage: top.zl [OPTIONS] [ARGS]...") && help.contains("[default: 10]"), "{help}");
    for mistake in ["--top x", "--tpo 1", "--out"] {
        assert_eq!(parse(mistake).unwrap_err().kind(), FaultKind::Exit(2));
    }
    assert_fails("d['args'] = 1; osOptions(d);", "'args' cannot be the name of an option");
}
