//! Input that arrives in pieces, and files.

use std::io::{self, Read};

use crate::harness::{new_vm, run_on, unlimited};

/// Gives one byte for each read, and fails rather than end: a script that reads too far is caught.
struct Trickle(&'static [u8]);

impl Read for Trickle {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        into[0] = *self.0.split_off_first().ok_or(io::Error::other("it waited for more than it needs"))?;
        Ok(1)
    }
}

#[test]
fn no_call_waits_for_more_than_it_needs() {
    for (input, script, expected) in [
        ("12\n", "scanf('%d', &n); print n;", "12"),
        ("12", "scanf('%2d', &n); print n;", "12"),
        ("-1.5e3\n", "scanf('%f', &x); print x;", "-1500"),
        ("infinity", "scanf('%f', &x); print x;", "inf"),
        ("a", "scanf('%c', &c); print c;", "a"),
        ("中文", "scanf('%2lc', &s); print s;", "中文"),
        ("word rest\r\n", "scanf('%s', &s); print s + '|' + read();", "word| rest"),
        ("abc", "print fread(malloc(3), 1, 3, stdin());", "3"),
    ] {
        let mut vm = new_vm(unlimited());
        vm.set_input(Box::new(Trickle(input.as_bytes())));
        assert_eq!(run_on(vm, script).expect(script), expected);
    }
}

#[test]
fn an_item_may_be_larger_than_the_buffer() {
    let mut vm = new_vm(unlimited());
    vm.set_input(Box::new(io::Cursor::new(format!("{0} {0}\n", "x".repeat(300_000)))));
    assert_eq!(
        run_on(vm, "scanf('%s', &s); print bltStrLen(s) + ' ' + bltStrLen(read());").unwrap(),
        "300000 300001"
    );
}

#[cfg(unix)]
#[test]
fn replacing_a_file_swaps_it_whole_and_keeps_link_and_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    let earlier_reader = fs::File::open(&real).unwrap();
    crate::harness::run(&format!("bltWriteFile('{}', 'new');", link.display())).unwrap();
    assert_eq!(io::read_to_string(earlier_reader).unwrap(), "old");
    assert_eq!(fs::read_to_string(&real).unwrap(), "new");
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_read_whole_whatever_size_it_claims() {
    // The first claims no size, and the second more than it has.
    for path in ["/proc/version", "/sys/devices/system/cpu/online"]
        .into_iter()
        .filter(|path| std::fs::exists(path).unwrap())
    {
        let script = format!("bltReadFile('{path}', &text); print text;");
        assert_eq!(crate::harness::run(&script).unwrap(), std::fs::read_to_string(path).unwrap().trim_end());
    }
}
