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
