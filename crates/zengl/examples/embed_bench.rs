//! The embedding rows of `cargo xtask bench`. `crates/xtask/bench/embedding/lua_host.c` does the same with Lua.

use std::cell::Cell;
use std::rc::Rc;

use zengl::{Compiler, Error, Module, Type, Vm};

#[derive(Default)]
struct Counter(Cell<i64>);

fn main() -> zengl::Result<()> {
    let [_, row, script] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err(Error::new("give the row and the path of rows.zl"));
    };
    let counter = Type::<Counter>::new("Counter").method("add", |counter: &Counter, n: i64| {
        counter.0.update(|total| total + n);
        counter.0.get()
    });
    let host = Module::new("host").function("hostAdd", |a: i64, b: i64| a + b).with_type(counter);
    let program = Compiler::new().module(&host).compile_file(script)?;
    let new_vm = || {
        let mut vm = Vm::new(&program)?;
        vm.add_module(&host);
        vm.run().map(|()| vm)
    };
    let total: i64 = match row.as_str() {
        "new_vm" => (0..10_000).try_fold(0, |total, i| new_vm()?.call("add", (total, i)))?,
        "method_call" => new_vm()?.call("count", (Rc::new(Counter::default()), 10_000_000))?,
        "host_to_script" => {
            let mut vm = new_vm()?;
            (0..10_000_000).try_fold(0, |total, i| vm.call("add", (total, i)))?
        }
        _ => new_vm()?.call("sum", (20_000_000,))?,
    };
    println!("{total}");
    Ok(())
}
