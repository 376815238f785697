//! Whatever a host's code does, in any tier, the VM stays sound and can be used again.
#![cfg(feature = "compiler")]

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use zengl::{Compiler, Context, Jit, Limits, Module, Value, Vm};

const SCRIPT: &str = "
    use builtin, list, host;
    kept = array('kept ' + 1, array('inner ' + 2));
    fun check(n) return checked(n); endfun
    fun looped(n) for(i = 5000; i >= n; i--) s = array('' + i); checked(i); endfor return i; endfun
    fun compare(a, b) return checked(a * b); endfun
    fun sorted(n) return listSort(array(n, 1), 'compare')[0]; endfun
    fun caught(n) tryCall('check', &r, n); return r; endfun
    fun relayed(n) return relay('looped', n); endfun
    fun say(n) for(i = 0; i < n; i++) print 'a line of output'; endfor endfun
    fun listen() return read(); endfun
    fun litter(n) for(i = 0; i < n; i++) x = bomb(i); endfor endfun
    fun churn(n) for(i = 0; i < n; i++) x = array('' + i, x ? x[0] : 0); endfor return x[1]; endfun
    fun hop(n) mine = array('at ' + n); return n ? elsewhere('hop', n - 1) + (mine[0] == 'at ' + n) : churn(40000) > 0; endfun
    fun survivors() global kept; churn(40000); return kept[0] + ', ' + kept[1, 0]; endfun";

struct Bomb(bool);

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(!self.0, "a destructor panics");
    }
}

struct Broken;

impl io::Write for Broken {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        panic!("a stream panics")
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        panic!("a stream panics")
    }
}

fn in_each_tier(test: impl Fn(&mut Vm)) {
    let host = Module::new("host")
        .function("checked", |n: i64| if n > 0 { n } else { panic!("a function panics") })
        .function("bomb", |n: i64| Rc::new(Bomb(n == 7)))
        .function_with_context("relay", |vm: &mut Context, name: String, n: i64| {
            vm.call::<Value>(&name, (n,))
        })
        .function_with_context("elsewhere", |vm: &mut Context, name: String, n: i64| {
            let stack = corosensei::stack::DefaultStack::new(1 << 22).unwrap();
            corosensei::on_stack(stack, || vm.call::<i64>(&name, (n,)))
        });
    let program = Compiler::new().module(&host).compile("test.zl", SCRIPT).unwrap();
    for jit in [Jit::Off, Jit::Auto, Jit::Always] {
        let mut vm = Vm::with_jit(&program, jit).unwrap();
        vm.add_module(&host);
        vm.set_limits(Limits { max_depth: Some(30), ..Limits::default() });
        vm.run().unwrap();
        test(&mut vm);
        assert_eq!(vm.call::<String>("survivors", ()).unwrap(), "kept 1, inner 2", "{jit:?}");
    }
}

#[track_caller]
fn assert_panics<T>(words: &str, run: impl FnOnce() -> T) {
    let payload = catch_unwind(AssertUnwindSafe(run)).err().expect("the panic reaches the host");
    assert_eq!(payload.downcast_ref::<&str>(), Some(&words));
}

#[test]
fn a_panic_in_a_host_function_reaches_the_host() {
    in_each_tier(|vm| {
        for (function, result) in [("check", 1), ("looped", 0), ("sorted", 1), ("caught", 1), ("relayed", 0)]
        {
            // More often than calls may nest, so that a depth which is not given back would show.
            for _ in 0..35 {
                assert_panics("a function panics", || vm.call::<i64>(function, (0,)));
            }
            assert_eq!(vm.call::<i64>(function, (1,)).unwrap(), result, "{function}");
        }
    });
}

#[test]
fn a_panic_in_a_stream_reaches_the_host() {
    in_each_tier(|vm| {
        vm.set_output(Broken);
        vm.set_input(Broken);
        // The first is flushed as the call ends, and the second from within the loop.
        for lines in [1, 20_000] {
            assert_panics("a stream panics", || vm.call::<()>("say", (lines,)));
        }
        assert_panics("a stream panics", || vm.call::<()>("listen", ()));
        let output = vm.capture_output();
        vm.set_input(&b"heard\n"[..]);
        vm.call::<()>("say", (1,)).unwrap();
        assert_eq!(output.take(), "a line of output\n");
        assert_eq!(vm.call::<String>("listen", ()).unwrap(), "heard");
    });
}

#[test]
fn a_panic_in_a_destructor_reaches_the_host() {
    in_each_tier(|vm| assert_panics("a destructor panics", || vm.call::<()>("litter", (200_000,))));
}

#[test]
fn a_host_function_may_call_back_from_a_stack_of_its_own() {
    in_each_tier(|vm| assert_eq!(vm.call::<i64>("hop", (5,)).unwrap(), 6));
}

#[test]
fn many_arguments_survive_the_collection_that_their_call_starts() {
    let script = "fun f(a, b, c, d, e, g, h, i, j, k) return a + k; endfun";
    let program = Compiler::new().compile("test.zl", script).unwrap();
    for jit in [Jit::Off, Jit::Always] {
        let mut vm = Vm::with_jit(&program, jit).unwrap();
        vm.set_limits(Limits { stress_collector: true, ..Limits::default() });
        let texts: Vec<String> = (0..10).map(|n| format!("text {n};")).collect();
        assert_eq!(vm.call::<String>("f", &texts[..]).unwrap(), "text 0;text 9;");
    }
}
