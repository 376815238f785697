//! The Rust API, as a host uses it.
#![cfg(feature = "compiler")]

use std::collections::BTreeMap;
use std::rc::Rc;

use zengl::{Array, Bytes, Compiler, Context, ErrorKind, Jit, Limits, Module, Program, Value, Vm};

/// Declares tests that run once in the interpreter and once with all code native.
macro_rules! in_each_tier {
    ($($(#[$attribute:meta])* $test:ident),* $(,)?) => {$(
        $(#[$attribute])*
        mod $test {
            #[test]
            fn interpreted() { super::$test(zengl::Jit::Off) }
            #[test]
            fn native() { super::$test(zengl::Jit::Always) }
        }
    )*};
}

mod control;
mod conversions;
mod objects;
#[cfg(feature = "serde")]
mod serde_types;

in_each_tier! {
    values_cross_in_both_directions,
    host_functions_keep_state_and_check_arguments,
    an_error_keeps_its_backtrace_through_the_host_and_the_vm_goes_on,
    handles_outlive_collections_and_refuse_other_vms,
    host_objects_are_typed_and_dropped_with_the_vm,
    one_program_serves_many_threads_and_each_can_be_interrupted,
    streams_and_arguments_are_the_hosts_and_files_must_be_granted,
    the_host_supplies_includes_and_definitions,
}

fn started(jit: Jit, script: &str, host: Module) -> Vm {
    let program = Compiler::new().module(&host).compile("test.zl", script).unwrap();
    let mut vm = Vm::with_jit(&program, jit).unwrap();
    vm.add_module(&host);
    vm.run().unwrap();
    vm
}

fn plain(jit: Jit, script: &str) -> Vm {
    started(jit, script, Module::new("host"))
}

fn values_cross_in_both_directions(jit: Jit) {
    let mut vm =
        plain(jit, "fun same(v) return v; endfun class Pair fun first(p) return p[0]; endfun endclass");
    assert_eq!(vm.call::<u8>("Pair.first", ([200, 1],)).unwrap(), 200);
    assert_eq!(vm.call::<Bytes>("same", (Bytes(vec![0, 255]),)).unwrap().0, [0, 255]);
    let table = BTreeMap::from([("a".to_owned(), vec![1.5]), ("中".to_owned(), vec![])]);
    assert_eq!(vm.call::<BTreeMap<String, Vec<f64>>>("same", (&table,)).unwrap(), table);
    assert!(matches!(vm.call("same", &[Value::from(2.5)][..]), Ok(Value::Float(2.5))));
    let error = vm.call::<u8>("same", (256,)).unwrap_err();
    assert_eq!(error.message(), "expected an integer that fits `u8`, but found the integer 256");
    assert!(vm.call::<()>("same", (u64::MAX,)).is_err());
    assert!(vm.call::<()>("missing", ()).unwrap_err().message().contains("no function named `missing`"));
}

fn host_functions_keep_state_and_check_arguments(jit: Jit) {
    let mut count = 0;
    let host = Module::new("host").function("next", move |step: i64| {
        count += step;
        count
    });
    let mut vm = started(
        jit,
        "use host; next(2); n = next(3); fun bad(v) next(v); endfun fun none() next(); endfun",
        host,
    );
    assert_eq!(vm.global::<i64>("n").unwrap(), 5);
    let error = vm.call::<()>("bad", ("x",)).unwrap_err();
    assert_eq!(error.message(), "next: argument 1: expected an integer, but found a string");
    assert_eq!(
        vm.call::<()>("none", ()).unwrap_err().message(),
        "next: it takes 1 argument, and the call has 0"
    );
}

fn an_error_keeps_its_backtrace_through_the_host_and_the_vm_goes_on(jit: Jit) {
    let host = Module::new("host")
        .function_with_context("apply", |vm: &mut Context, name: String, n: i64| vm.call::<f64>(&name, (n,)));
    let mut vm = started(
        jit,
        "use host;\nfun invert(n) return 1 / n; endfun\nfun outer(n) return apply('invert', n); endfun",
        host,
    );
    let error = vm.call::<f64>("outer", (0,)).unwrap_err();
    let places: Vec<String> = error.backtrace().map(|place| place.to_string()).collect();
    assert_eq!(places, ["test.zl:2:24 in invert", "test.zl:3:21 in outer"]);
    assert_eq!(vm.call::<f64>("outer", (4,)).unwrap(), 0.25);
}

fn handles_outlive_collections_and_refuse_other_vms(jit: Jit) {
    let script = "use builtin; fun make() return array('kept ' + 1); endfun
        fun churn(a) for(i = 0; i < 50; i++) x = array('' + i); endfor return a['added']; endfun";
    let (mut vm, mut other) = (plain(jit, script), plain(jit, script));
    vm.set_limits(Limits { stress_collector: true, ..Limits::default() });
    let array: Array = vm.call("make", ()).unwrap();
    vm.call::<()>("churn", ()).unwrap();
    array.set(&mut vm, "added", "by the host").unwrap();
    assert_eq!(vm.call::<String>("churn", (&array,)).unwrap(), "by the host");
    assert_eq!(array.get::<String>(&mut vm, 0).unwrap().unwrap(), "kept 1");
    assert_eq!(array.get::<i64>(&mut vm, "missing").unwrap(), None);
    drop(vm);
    assert!(array.count(&other).unwrap_err().message().contains("another VM"));
    assert!(other.call::<()>("churn", (&array,)).is_err());
}

fn host_objects_are_typed_and_dropped_with_the_vm(jit: Jit) {
    let (object, mut vm) = (Rc::new(7_u8), plain(jit, "kept = 0;"));
    vm.set_global("kept", &object).unwrap();
    assert!(Rc::ptr_eq(&vm.global::<Rc<u8>>("kept").unwrap(), &object));
    assert!(vm.global::<Rc<String>>("kept").is_err());
    drop(vm);
    assert_eq!(Rc::strong_count(&object), 1);
}

fn one_program_serves_many_threads_and_each_can_be_interrupted(jit: Jit) {
    let script =
        "fun fib(n) return n < 2 ? n : fib(n - 1) + fib(n - 2); endfun fun spin() while(1) endwhile endfun";
    let program =
        Program::from_bytes(&Compiler::new().compile("fib.zl", script).unwrap().to_bytes()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut vm = Vm::with_jit(&program, jit).unwrap();
                let interrupter = vm.interrupter();
                scope.spawn(move || interrupter.interrupt());
                assert_eq!(vm.call::<()>("spin", ()).unwrap_err().kind(), ErrorKind::Interrupted);
                assert_eq!(vm.call::<i64>("fib", (15,)).unwrap(), 610);
            });
        }
    });
}

fn streams_and_arguments_are_the_hosts_and_files_must_be_granted(jit: Jit) {
    let mut vm = plain(
        jit,
        "use builtin, os; fun greet() print osArgs()[0] + read(); endfun fun look() return osIsDir('.'); endfun",
    );
    let output = vm.capture_output();
    vm.set_input(&b"Li\r\n"[..]);
    vm.set_arguments(["Hello, "]);
    vm.call::<()>("greet", ()).unwrap();
    assert_eq!(output.take(), "Hello, Li\n");
    assert!(vm.call::<bool>("look", ()).unwrap_err().message().contains("sandbox"));
    vm.set_limits(Limits { sandbox: false, ..Limits::default() });
    assert!(vm.call::<bool>("look", ()).unwrap());
}

fn the_host_supplies_includes_and_definitions(jit: Jit) {
    let script = "inc 'lib/../limits.zl'; most = MOST;";
    let error = Compiler::new().compile("main.zl", script).unwrap_err();
    assert_eq!((error.kind(), error.place().unwrap().line), (ErrorKind::Compile, 1));
    let program = Compiler::new()
        .define("MOST", 9)
        .includes(|path| Ok(format!("def MOST ___MOST___; from = '{}'; unknown(); ", path.display())))
        .compile("main.zl", script)
        .unwrap();
    assert!(program.warnings().contains("unknown"));
    let mut vm = Vm::with_jit(&program, jit).unwrap();
    assert_eq!(vm.run().unwrap_err().kind(), ErrorKind::Runtime);
    assert_eq!(vm.global::<String>("from").unwrap(), "limits.zl");
    assert_eq!(Program::from_bytes(b"print 1;").unwrap_err().kind(), ErrorKind::Load);
}

#[test]
fn the_manual_quotes_the_examples_exactly() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let read = |path| std::fs::read_to_string(root.join(path)).unwrap().replace("\r\n", "\n");
    let manual = read("docs/embedding.md");
    for (fence, example) in
        [("```rust\n", "crates/zengl/examples/embed.rs"), ("```c\n", "examples/c-host/host.c")]
    {
        let quoted = manual.split(fence).nth(1).and_then(|rest| rest.split("```").next()).unwrap();
        assert!(read(example).contains(quoted), "docs/embedding.md misquotes {example}");
    }
}
