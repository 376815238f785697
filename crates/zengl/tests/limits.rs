//! The limits of the language itself, from both sides. The compiler and the modules test their own.
#![cfg(feature = "compiler")]

use std::time::Duration;

use zengl::{Compiler, ErrorKind, Limits, Vm};

fn started(script: &str, limits: Limits) -> zengl::Result<Vm> {
    let mut vm = Vm::new(&Compiler::new().compile("test.zl", script)?)?;
    vm.set_limits(limits);
    vm.run().map(|()| vm)
}

#[test]
fn calls_nest_exactly_as_deep_as_allowed() {
    for (max_depth, allowed, kind) in
        [(Some(50), 50, ErrorKind::Limit), (None, 2_000_000, ErrorKind::Runtime)]
    {
        let script = "fun down(n) return n > 1 ? down(n - 1) + 1 : 1; endfun";
        let mut vm = started(script, Limits { max_depth, ..Limits::default() }).unwrap();
        assert_eq!(vm.call::<i64>("down", (allowed + 1,)).unwrap_err().kind(), kind);
        assert_eq!(vm.call::<i64>("down", (allowed,)).unwrap(), allowed);
    }
}

#[test]
fn garbage_does_not_count_towards_the_memory_limit() {
    let limits = || Limits { max_memory: Some(8 << 20), ..Limits::default() };
    let cycles = "use builtin; for(i = 0; i < 500000; i++) a = array(0); a[0] = a; endfor";
    assert!(started(cycles, limits()).is_ok());
    let kept = "use builtin; for(i = 0; i < 500000; i++) a = array(a); endfor";
    assert_eq!(started(kept, limits()).err().map(|error| error.kind()), Some(ErrorKind::Limit));
}

#[test]
fn blocks_that_a_few_survivors_pin_count_towards_it() {
    let script = "use string;
        for(n = 1; n < 8000; n += 1 + (n >> 3))
            [batch, size] = [[], n + 40];
            for(i = 0; i * size < 8000000; i++)
                batch[] = strRepeat('x', n);
                if(i * size % 50000 < size) kept[] = batch[i]; endif
            endfor
        endfor";
    let outcome = started(script, Limits { max_memory: Some(32 << 20), ..Limits::default() });
    assert_eq!(outcome.err().map(|error| error.kind()), Some(ErrorKind::Limit));
}

#[test]
fn captured_output_keeps_the_memory_limit() {
    let limits = Limits { max_memory: Some(1 << 20), ..Limits::default() };
    let mut vm =
        started("fun say(n) for(i = 0; i < n; i++) print 'nine more'; endfor endfun", limits).unwrap();
    let output = vm.capture_output();
    vm.call::<()>("say", (3,)).unwrap();
    assert_eq!(output.take().len(), 30);
    assert!(vm.call::<()>("say", (200_000,)).unwrap_err().message().contains("memory limit"));
}

#[test]
fn each_call_has_the_whole_time_limit() {
    let limits = Limits { timeout: Some(Duration::from_millis(300)), ..Limits::default() };
    let mut vm = started("fun spin(n) while(n) endwhile return 7; endfun", limits).unwrap();
    for _ in 0..2 {
        assert_eq!(vm.call::<i64>("spin", (1,)).unwrap_err().kind(), ErrorKind::Limit);
        assert!((0..2000).all(|_| vm.call::<i64>("spin", (0,)).is_ok_and(|result| result == 7)));
    }
}

#[test]
fn a_native_function_keeps_the_depth_limit_when_a_host_calls_it() {
    let script = "fun down(n) return n > 1 ? down(n - 1) + 1 : 1; endfun";
    let mut vm = started(script, Limits { max_depth: Some(50), ..Limits::default() }).unwrap();
    assert!((0..3000).all(|_| vm.call::<i64>("down", (50,)).is_ok_and(|depth| depth == 50)));
    assert_eq!(vm.call::<i64>("down", (51,)).unwrap_err().kind(), ErrorKind::Limit);
}

type Doubled<T> = Vec<Vec<T>>;
type Eightfold<T> = Doubled<Doubled<Doubled<Doubled<T>>>>;

#[test]
fn a_copy_for_the_host_keeps_the_limits() {
    let script = "use builtin, list, string; a = 1; for(i = 0; i < 8; i++) a = listFill(100, a); endfor
        texts = listFill(1000, strRepeat('a', 100000)); few = listFill(1000, 7);";
    let vm = started(script, Limits { max_memory: Some(1 << 20), ..Limits::default() }).unwrap();
    assert_eq!(vm.global::<Vec<i64>>("few").unwrap(), [7; 1000]);
    for error in [
        vm.global::<Eightfold<i64>>("a").unwrap_err(),
        vm.global::<Vec<String>>("texts").unwrap_err(),
        vm.global::<Vec<zengl::Value>>("texts").unwrap_err(),
    ] {
        assert!(error.kind() == ErrorKind::Limit && error.message().contains("memory limit"), "{error}");
    }
    let mut vm = started(script, Limits::default()).unwrap();
    vm.set_limits(Limits { timeout: Some(Duration::from_millis(50)), ..Limits::default() });
    assert!(vm.global::<Eightfold<()>>("a").unwrap_err().message().contains("time limit"));
}

#[test]
fn a_script_cannot_catch_the_limit_on_a_host_functions_arguments() {
    let script =
        "use builtin, list, string, host; tryCall('take', &r, listFill(999, strRepeat('a', 99999)));";
    let mut vm = Vm::new(&Compiler::new().compile("test.zl", script).unwrap()).unwrap();
    vm.add_module(&zengl::Module::new("host").function("take", |texts: Vec<String>| texts.len()));
    vm.set_limits(Limits { max_memory: Some(1 << 20), ..Limits::default() });
    assert_eq!(vm.run().unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
#[cfg(feature = "serde")]
fn a_copy_through_serde_keeps_the_limits() {
    let halves = "use builtin; a = array('x'); for(i = 0; i < 60; i++) a = array(a, a); endfor";
    for (limits, words) in [
        (Limits { max_memory: Some(1 << 20), ..Limits::default() }, "memory limit"),
        (Limits { timeout: Some(Duration::from_millis(50)), ..Limits::default() }, "time limit"),
    ] {
        let mut vm = started(halves, Limits::default()).unwrap();
        vm.set_limits(limits);
        let error = vm.global::<zengl::Serde<serde_json::Value>>("a").unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(words), "{error}");
    }
}

#[test]
fn a_call_that_is_stopped_flushes_its_files() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let script = "use stdio; fun spin(path) fprintf(fopen(path, 'w'), 'kept'); while(1) endwhile endfun";
    let limits = Limits { timeout: Some(Duration::from_millis(500)), sandbox: false, ..Limits::default() };
    let mut vm = started(script, limits).unwrap();
    assert_eq!(vm.call::<()>("spin", (log.path().to_str(),)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(std::fs::read(&log).unwrap(), b"kept");
}

#[test]
fn a_call_that_succeeds_flushes_its_files() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let script =
        "use stdio; fun note(path) global file; file = fopen(path, 'w'); fprintf(file, 'kept'); endfun";
    let mut vm = started(script, Limits { sandbox: false, ..Limits::default() }).unwrap();
    vm.call::<()>("note", (log.path().to_str(),)).unwrap();
    assert_eq!(std::fs::read(&log).unwrap(), b"kept");
}
