//! What host functions take and give.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error as _;
use std::rc::Rc;

use zengl::{
    Array, Context, ErrorKind, FromScript, Function, Incoming, IntoScript, Jit, Module, Outgoing, Packer,
    Reference, Result, Value,
};

use crate::{plain, started};

in_each_tier! {
    parameters_may_be_borrowed_or_left_out,
    a_host_writes_through_a_reference,
    values_keep_their_kinds,
    a_host_converts_its_own_types,
    a_kept_closure_outlives_its_maker,
    a_host_error_is_the_source,
}

fn parameters_may_be_borrowed_or_left_out(jit: Jit) {
    let host = Module::new("host")
        .function("cut", |text: &str, at: usize, mark: Option<&str>| {
            (text[..at].to_owned(), mark.unwrap_or("-").repeat(2))
        })
        .function_with_context("size", |_: &mut Context, bytes: &[u8], times: Option<usize>| {
            bytes.len() * times.unwrap_or(1)
        });
    let script = "use host; [a, b] = cut('zengl', 6 / 2); all = f'{a}{b} {cut('ab', 1, '+')} {size('é')} {size('é', 3)}';
        fun half() cut('a', 0.5); endfun fun few() cut('a'); endfun";
    let mut vm = started(jit, script, host);
    assert_eq!(vm.global::<String>("all").unwrap(), "zen-- ['a', '++'] 2 6");
    assert!(
        vm.call::<()>("half", ()).unwrap_err().message().starts_with("cut: argument 2: expected an integer")
    );
    assert_eq!(
        vm.call::<()>("few", ()).unwrap_err().message(),
        "cut: it takes 2 to 3 arguments, and the call has 1"
    );
}

fn a_host_writes_through_a_reference(jit: Jit) {
    let rows = RefCell::new(vec![("Li", 30), ("Ada", 36)]);
    let host = Module::new("host").function_with_context("fetch", move |vm: &mut Context, row: Reference| {
        rows.borrow_mut().pop().map_or(Ok(false), |next| row.set(vm, next).map(|()| true))
    });
    let script =
        "use host; fun all() names = ''; while(fetch(&row)) names += row[0]; endwhile return names; endfun
        fun forgot() fetch(row); endfun";
    let mut vm = started(jit, script, host);
    assert_eq!(vm.call::<String>("all", ()).unwrap(), "AdaLi");
    assert!(vm.call::<()>("forgot", ()).unwrap_err().message().contains("write `&`"));
}

fn values_keep_their_kinds(jit: Jit) {
    let mut vm = plain(
        jit,
        "class P x; endclass fun shown(v) return f'{[v]}'; endfun all = [null, 1 < 2, {7: 'a'}, P{x: 1}, shown];",
    );
    assert_eq!(
        vm.call::<String>("shown", ((None::<i64>, true, HashMap::from([(7, 1.5)])),)).unwrap(),
        "[[null, true, {7: 1.5}]]"
    );
    let all: Vec<Value> = vm.global("all").unwrap();
    let [Value::Null, Value::Bool(true), Value::Array(map), Value::Array(instance), Value::Function(_)] =
        &all[..]
    else {
        panic!("{all:?}")
    };
    assert_eq!((map.is_map(), instance.class(&vm).unwrap().as_deref()), (true, Some("P")));
    assert_eq!(map.get::<String>(&mut vm, 7).unwrap().unwrap(), "a");
    let made = Array::new_map(&mut vm).unwrap();
    made.set(&mut vm, true, instance).unwrap();
    assert_eq!(vm.call::<String>("shown", (&made,)).unwrap(), "[{true: P{x: 1}}]");
    assert!(made.push(&mut vm, 1).is_err() && instance.set(&mut vm, "y", 1).is_err());
}

fn a_host_converts_its_own_types(jit: Jit) {
    #[derive(Debug)]
    struct Tree(i64, Vec<Tree>);
    impl FromScript for Tree {
        fn from_script(value: Incoming) -> Result<Self> {
            Ok(Self(value.field("size")?, value.field::<Option<_>>("parts")?.unwrap_or_default()))
        }
    }
    impl IntoScript for Tree {
        fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
            packer.record(&[("size", &self.0), ("parts", &self.1)])
        }
    }
    let mut vm = plain(
        jit,
        "fun wrap(t) return {size: t.size + 1, parts: [t]}; endfun bad = {size: 'x'}; ring = {size: 1}; ring.parts = [ring];",
    );
    assert_eq!(
        format!("{:?}", vm.call::<Tree>("wrap", (Tree(1, vec![]),)).unwrap()),
        "Tree(2, [Tree(1, [])])"
    );
    assert_eq!(
        vm.global::<Tree>("bad").unwrap_err().message(),
        "`size`: expected an integer, but found a string"
    );
    assert!(vm.global::<Tree>("ring").unwrap_err().message().contains("nested more than"));
}

fn a_kept_closure_outlives_its_maker(jit: Jit) {
    let handlers = Rc::new(RefCell::new(Vec::<Function>::new()));
    let kept = handlers.clone();
    let host = Module::new("host").function("on", move |handler: Function| kept.borrow_mut().push(handler));
    let script =
        "use builtin, host; fun count() n = 0; on(by => n += by); endfun fun twice(n) return 2 * n; endfun
        fun apply(f) return f(4); endfun count(); on('twice'); on(printf);";
    let mut vm = started(jit, script, host);
    let (output, [counter, named, print]) = (vm.capture_output(), handlers.take().try_into().unwrap());
    vm.collect_garbage().unwrap();
    assert_eq!([2, 3].map(|by| vm.call_function::<i64>(&counter, (by,)).unwrap()), [2, 5]);
    assert_eq!(vm.call::<i64>("apply", (&named,)).unwrap(), 8);
    vm.call_function::<()>(&print, ("flushed",)).unwrap();
    assert_eq!(output.take(), "flushed");
    assert!(plain(jit, "").call_function::<()>(&counter, ()).unwrap_err().message().contains("another VM"));
}

fn a_host_error_is_the_source(jit: Jit) {
    let mut vm = started(
        jit,
        "use host; fun f() parse('x'); endfun",
        Module::new("host").function("parse", |text: &str| text.parse::<i64>()),
    );
    let error = vm.call::<()>("f", ()).unwrap_err();
    assert!(error.source().unwrap().is::<std::num::ParseIntError>());
    assert!(std::thread::spawn(move || error.source().is_none()).join().unwrap());
    assert_eq!(vm.call::<()>("g", ()).unwrap_err().kind(), ErrorKind::NotFound);
}
