//! The host's objects and types.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use zengl::{Compiler, Context, Function, Jit, Module, SharedModule, Type, Vm};

use crate::{plain, started};

in_each_tier! {
    a_type_has_methods_and_properties,
    an_object_is_itself_however_often_it_crosses,
    threads_share_a_module_and_its_objects,
}

#[derive(Default)]
struct Ship {
    fuel: Cell<i64>,
}

fn a_type_has_methods_and_properties(jit: Jit) {
    let escort = Rc::new(Ship::default());
    let ship = Type::<Ship>::new("Ship")
        .getter("fuel", |ship: &Ship| ship.fuel.get())
        .setter("fuel", |ship: &Ship, fuel: i64| ship.fuel.set(fuel))
        .getter("escort", move |_: &Ship| escort.clone())
        .getter("place", |_: &Ship| [1, 2])
        .method("burn", |ship: &Ship, amount: i64| ship.fuel.replace(ship.fuel.get() - amount))
        .method_with_context("each", |vm: &mut Context, ship: &Ship, visit: Function| {
            vm.collect_garbage().and_then(|()| vm.call_function::<i64>(&visit, (ship.fuel.get(),)))
        });
    let host = Module::new("host")
        .with_type(ship)
        .function("launch", Rc::<Ship>::default)
        .function("rock", || Rc::new(0_u8));
    let script = "use host;
        fun fly()
            ship = launch();
            for(i = 0; i < 5000; i++) ship.fuel += 3; ship.fuel++; ship.burn(2); sum += ship.fuel - ship.fuel + ship['fuel']; endfor
            ship.escort.fuel = 7;
            return f'{ship} {ship.fuel} {sum} {ship.escort.fuel} {ship.each(n => n + 1)}';
        endfun
        wrong = [s => s.speed, s => s.place = 1, s => s.place[0] = 1, s => s.fly(), s => s.burn(), s => s.burn('x'), s => s.fuel = 'x',
            s => &s.fuel, s => s[0], s => rock().burn(1)];
        fun attempt(n) wrong[n](launch()); endfun";
    let mut vm = started(jit, script, host);
    assert_eq!(vm.call::<String>("fly", ()).unwrap(), "[Ship object] 10000 25005000 7 10001");
    for (number, words) in [
        "the type `Ship` has no property `speed`",
        "has no writable property `place`",
        "may be a copy",
        "has no method `fly`",
        "burn: it takes 1 argument, and the call has 0",
        "burn: argument 1: expected an integer",
        "fuel: argument 1: expected an integer",
        "has no address",
        "has no elements",
        "a host object has no method `burn`",
    ]
    .into_iter()
    .enumerate()
    {
        let error = vm.call::<()>("attempt", (number,)).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

fn an_object_is_itself_however_often_it_crosses(jit: Jit) {
    let mut vm = plain(jit, "fun same(a, b) return a == b && {[a]: true}[b] == true; endfun");
    let (local, shared) = (Rc::new(()), Arc::new(()));
    for _ in 0..2 {
        assert!(
            vm.call::<bool>("same", (&local, &local)).unwrap()
                && vm.call::<bool>("same", (&shared, &shared)).unwrap()
        );
        assert!(!vm.call::<bool>("same", (&local, Rc::new(()))).unwrap());
        vm.collect_garbage().unwrap();
        assert_eq!((Rc::strong_count(&local), Arc::strong_count(&shared)), (1, 1));
    }
}

fn threads_share_a_module_and_its_objects(jit: Jit) {
    let total = Arc::new(AtomicI64::new(0));
    let counter = total.clone();
    let host = SharedModule::new("host")
        .function("counter", move || counter.clone())
        .function_with_context("mine", |vm: &mut Context| vm.data::<i64>().map(|number| *number))
        .with(|module| {
            module.with_type(
                Type::<AtomicI64>::new("Counter")
                    .method("add", |it: Arc<AtomicI64>, n: i64| it.fetch_add(n, Relaxed)),
            )
        });
    let program = Compiler::new().module(&host).compile("t.zl", "use host; counter().add(mine());").unwrap();
    std::thread::scope(|scope| {
        for number in 1..=4_i64 {
            let (program, host) = (&program, &host);
            scope.spawn(move || {
                let mut vm = Vm::with_jit(program, jit).unwrap();
                vm.add_module(host);
                vm.set_data(number);
                vm.run().unwrap();
            });
        }
    });
    assert_eq!(total.load(Relaxed), 10);
}
