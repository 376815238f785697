//! What the targets share. An error is a fine outcome; only a panic, a crash or a hang is a finding.

use std::io;
use std::time::Duration;

use zengl::{Bytes, Compiler, Jit, Limits, Program, Vm};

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

/// Calls `check(a, b)` of a fixed script with two untrusted strings. A result of 0 is a finding.
pub fn check(script: &str, sandbox: bool, a: &[u8], b: &[u8]) {
    // Each target has one script.
    static PROGRAM: std::sync::OnceLock<Program> = std::sync::OnceLock::new();
    let program = PROGRAM.get_or_init(|| Compiler::new().compile("fuzz.zl", script).unwrap());
    let mut vm = limited(program, Jit::Off, sandbox).unwrap();
    let outcome = vm.run().and_then(|()| vm.call("check", (Bytes(a.to_vec()), Bytes(b.to_vec()))));
    assert!(outcome.unwrap_or(true));
}
