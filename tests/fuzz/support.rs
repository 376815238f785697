//! What the targets share. An error is a fine outcome; only a panic, a crash or a hang is a finding.

use std::io;
use std::time::Duration;

use zengl::{Bytes, Compiler, ErrorKind, Jit, Limits, Program, Vm};

fn limited(program: &Program, jit: Jit, sandbox: bool) -> Option<Vm> {
    let mut vm = Vm::with_jit(program, jit).ok()?;
    vm.set_input(io::empty());
    vm.set_output(io::sink());
    vm.set_errors(io::sink());
    let timeout = Some(Duration::from_millis(20));
    vm.set_limits(Limits { timeout, max_memory: Some(32 << 20), sandbox, ..Limits::default() });
    Some(vm)
}

/// Runs an untrusted program in the sandbox, interpreted and then as native code.
pub fn run(program: &Program) {
    for jit in [Jit::Off, Jit::Always] {
        _ = limited(program, jit, true).map(|mut vm| vm.run());
    }
}

/// Whatever compiles must verify, survive the `.zlc` file, and run safely.
pub fn compile_and_run(source: &[u8]) {
    match Compiler::new().compile("fuzz.zl", source) {
        Ok(program) => run(&Program::from_bytes(&program.to_bytes()).unwrap()),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Compile, "{error}"),
    }
}

/// Calls `check(a, b)` of a fixed script with two untrusted strings. A result of 0 is a finding.
pub fn check(script: &str, sandbox: bool, a: &[u8], b: &[u8]) {
    // Each target has one script.
    static PROGRAM: std::sync::OnceLock<Program> = std::sync::OnceLock::new();
    let program = PROGRAM.get_or_init(|| Compiler::new().compile("fuzz.zl", script).unwrap());
    let mut vm = limited(program, Jit::Off, sandbox).unwrap();
    vm.allow_ffi();
    let outcome = vm.run().and_then(|()| vm.call("check", (Bytes(a.to_vec()), Bytes(b.to_vec()))));
    assert!(outcome.unwrap_or(true));
}
