//! What writing to a path does to the file, or the stream, that is there.
#![cfg(target_os = "linux")]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::scratch::{Ran, Scratch, ZENGL};

fn script(scratch: &Scratch, code: &str) -> Command {
    scratch.command(ZENGL, &["-e", &format!("use builtin, stdio; {code}")])
}

fn run(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

/// Never through `/dev/stderr` itself, which a fault here could replace for the whole machine.
fn with_links_to_streams() -> Scratch {
    let scratch = Scratch::with(&[("log", "earlier\n"), ("a.zl", "print 1;")]);
    symlink("/proc/self/fd/1", scratch.path("out")).unwrap();
    symlink("/proc/self/fd/2", scratch.path("err")).unwrap();
    scratch
}

#[test]
fn a_path_to_a_standard_stream_writes_to_it_in_order() {
    let code = "print 1; bltWriteFile('err', '2'); print 3; bltWriteFile('err', '4'); print 5;
        bltWriteFile('out', '6', -1, 2); f = fopen('out', 'w'); print 7; fprintf(f, '8'); print 9;";
    for appends in [true, false] {
        let scratch = with_links_to_streams();
        let log = File::options().write(true).append(appends).open(scratch.path("log")).unwrap();
        run(script(&scratch, code).stdout(log.try_clone().unwrap()).stderr(log)).succeeds();
        let expected = if appends { "earlier\n" } else { "" }.to_owned() + "1\n23\n45\n67\n89\n";
        assert_eq!(scratch.read("log"), expected.as_bytes());
        assert!(scratch.path("err").is_symlink());
    }
    assert_eq!(run(&mut script(&with_links_to_streams(), code)).out, "1\n3\n5\n67\n89\n");
}

#[test]
fn a_command_writes_its_result_to_a_standard_stream() {
    let scratch = with_links_to_streams();
    let log = File::options().append(true).open(scratch.path("log")).unwrap();
    run(scratch.command(ZENGL, &["compile", "--emit", "ast", "a.zl", "-o", "out"]).stdout(log)).succeeds();
    let expected = "earlier\n".to_owned() + &scratch.zengl("compile --emit ast a.zl").succeeds();
    assert_eq!(scratch.read("log"), expected.as_bytes());
}

#[test]
fn a_rewritten_file_keeps_all_but_its_contents() {
    let old = "the old, longer text";
    let scratch = Scratch::with(&[("linked", old), ("private", old), ("marked", old), ("target", old)]);
    fs::hard_link(scratch.path("linked"), scratch.path("twin")).unwrap();
    symlink("target", scratch.path("link")).unwrap();
    fs::set_permissions(scratch.path("private"), Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away, and not every file system has attributes.
    _ = chown(scratch.path("private"), Some(4321), Some(8765));
    _ = xattr::set(scratch.path("marked"), "user.note", b"kept");
    let describe = || {
        ["linked", "private", "marked", "link"].map(|name| {
            let file = scratch.path(name).symlink_metadata().unwrap();
            let note = xattr::get(scratch.path(name), "user.note").ok().flatten();
            (file.uid(), file.gid(), file.mode(), file.nlink(), note)
        })
    };
    let before = describe();
    let code = "for(name in array('linked', 'private', 'marked', 'link')) bltWriteFile(name, 'new'); endfor";
    run(&mut script(&scratch, code)).succeeds();
    assert_eq!(describe(), before);
    assert_eq!(["twin", "private", "marked", "target"].map(|name| scratch.read(name)), [b"new"; 4]);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 6);
}

#[test]
fn the_rights_of_the_file_decide_and_not_those_of_its_folder() {
    let scratch = Scratch::with(&[("closed/open", "old"), ("locked", "old")]);
    let set_mode =
        |name, mode| fs::set_permissions(scratch.path(name), Permissions::from_mode(mode)).unwrap();
    set_mode("closed", 0o555);
    set_mode("locked", 0o444);
    let mut command = script(&scratch, "bltWriteFile('closed/open', 'new'); bltWriteFile('locked', 'new');");
    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
    // SAFETY: one system call, by which root gives up ignoring rights. For anyone else it fails harmlessly.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
            Ok(())
        })
    };
    let ran = run(&mut command);
    set_mode("closed", 0o755);
    ran.fails(1, "cannot write `locked`: Permission denied");
    assert_eq!([scratch.read("closed/open"), scratch.read("locked")], [b"new", b"old"]);
}

fn limit(command: &mut Command, resource: libc::c_int, most: libc::rlim_t) -> &mut Command {
    // SAFETY: both calls are safe between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: most, rlim_max: most });
            Ok(())
        })
    }
}

#[test]
fn a_failed_write_leaves_what_was_there() {
    let scratch = Scratch::with(&[("old", "old")]);
    for name in ["old", "new"] {
        let mut command = script(&scratch, &format!("bltWriteFile('{name}', sprintf('%9999d', 1));"));
        run(limit(&mut command, libc::RLIMIT_FSIZE as _, 100)).fails(1, "File too large");
    }
    assert_eq!(scratch.read("old"), b"old");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn dropped_files_are_flushed_and_closed_before_descriptors_run_out() {
    let scratch = Scratch::with(&[]);
    let mut command = script(&scratch, "for(i = 0; i < 2000; i++) fprintf(fopen('log', 'a'), 'x'); endfor");
    run(limit(&mut command, libc::RLIMIT_NOFILE as _, 32)).succeeds();
    assert_eq!(scratch.read("log"), [b'x'; 2000]);
    let code = "fprintf(fopen('/dev/full', 'w'), 'x'); for(i = 0; i < 9000; i++) fopen('log', 'r'); endfor";
    run(&mut script(&scratch, code)).fails(1, "No space left on device");
}

#[test]
fn a_result_never_replaces_its_source_under_another_name() {
    let scratch = Scratch::with(&[("tool", "print 1;")]);
    fs::hard_link(scratch.path("tool"), scratch.path("twin")).unwrap();
    scratch.zengl("compile tool -o twin").fails(1, "will not be overwritten");
    scratch.zengl("--flamegraph twin tool").fails(1, "will not be overwritten");
    assert_eq!(scratch.read("tool"), b"print 1;");
}
