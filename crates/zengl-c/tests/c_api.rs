//! The header is what the code says, and C programs built against it work.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn header_is_up_to_date() {
    let config = cbindgen::Config::from_file(in_crate("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(in_crate("src/lib.rs")).generate().unwrap();
    let (path, mut header) = (in_crate("include/zengl.h"), Vec::new());
    bindings.write(&mut header);
    if env::var_os("ZENGL_GENERATE").is_some() {
        fs::write(&path, &header).unwrap();
    }
    assert!(fs::read(&path).is_ok_and(|old| old == header), "zengl.h is stale: run `cargo xtask generate`");
}

/// Builds a program against the shared library, which Cargo puts beside this test, and gives its output.
#[cfg(unix)]
fn run_c(source: &str) -> String {
    use std::process::Command;
    let (folder, test) = (tempfile::tempdir().unwrap(), env::current_exe().unwrap());
    let (libraries, program) = (test.parent().unwrap().display(), folder.path().join("host"));
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-I"]).arg(in_crate("include")).arg(in_crate(source));
    cc.arg("-o")
        .arg(&program)
        .args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")])
        .arg("-lzengl_c");
    assert!(cc.status().expect("a C compiler named cc").success());
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn every_function_works_from_c() {
    assert_eq!(run_c("tests/api.c"), "");
}

#[cfg(unix)]
#[test]
fn the_example_host_prints_what_it_should() {
    let expected = fs::read_to_string(in_crate("../../examples/c-host/host.expected")).unwrap();
    assert_eq!(run_c("../../examples/c-host/host.c"), expected);
}
