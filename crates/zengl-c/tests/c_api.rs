//! The header is what the code says, and C programs built against it work.
#![cfg(all(feature = "compiler", feature = "ffi"))]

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

/// Cargo gives each build of this package a folder of its own, and made this test's library last before the test.
#[cfg(unix)]
fn library_folder() -> PathBuf {
    let test = env::current_exe().unwrap();
    let made = |file: &Path| file.metadata().and_then(|facts| facts.modified()).ok();
    let library = format!("{}zengl_c{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    let builds = fs::read_dir(test.ancestors().nth(3).unwrap())
        .unwrap()
        .map(|build| build.unwrap().path().join("out"));
    let earlier = builds.filter_map(|folder| {
        Some((made(&folder.join(&library)).filter(|&at| Some(at) <= made(&test))?, folder))
    });
    earlier.max().expect("Cargo has built the shared library").1
}

/// Builds a program against the shared library, and gives its output.
#[cfg(unix)]
fn run_c(source: &str) -> String {
    use std::process::Command;
    let (folder, libraries) = (tempfile::tempdir().unwrap(), library_folder());
    let (libraries, program) = (libraries.display(), folder.path().join("host"));
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-I"]).arg(in_crate("include")).arg(in_crate(source));
    cc.arg("-o")
        .arg(&program)
        .args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")])
        .arg("-lzengl_c");
    assert!(cc.status().expect("a C compiler named cc").success());
    let output = Command::new(program).env_remove("LD_LIBRARY_PATH").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn every_function_works_from_c() {
    assert_eq!(run_c("tests/api.c"), "");
    assert_eq!(run_c("tests/objects.c"), "");
}

#[cfg(unix)]
#[test]
fn the_example_host_prints_what_it_should() {
    let expected = fs::read_to_string(in_crate("../../examples/c-host/host.expected")).unwrap();
    assert_eq!(run_c("../../examples/c-host/host.c"), expected);
}
