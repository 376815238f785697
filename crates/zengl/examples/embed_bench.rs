//! The embedding rows of `cargo xtask bench`. `crates/xtask/bench/embedding/lua_host.c` does the same with Lua.

use zengl::{Compiler, Module, Vm};

const SCRIPT: &str = "
use host;
fun add(a, b) return a + b; endfun
fun sum(n) total = 0; for(i = 0; i < n; i++) total = hostAdd(total, i); endfor return total; endfun
";

fn main() -> zengl::Result<()> {
    let host = Module::new("host").function("hostAdd", |a: i64, b: i64| a + b);
    let program = Compiler::new().module(&host).compile("bench.zl", SCRIPT)?;
    let new_vm = || {
        let mut vm = Vm::new(&program)?;
        vm.add_module(&host);
        vm.run().map(|()| vm)
    };
    let total: i64 = match std::env::args().nth(1).as_deref() {
        Some("new_vm") => (0..10_000).try_fold(0, |total, i| new_vm()?.call("add", (total, i)))?,
        Some("host_to_script") => {
            let mut vm = new_vm()?;
            (0..10_000_000).try_fold(0, |total, i| vm.call("add", (total, i)))?
        }
        _ => new_vm()?.call("sum", (20_000_000,))?,
    };
    println!("{total}");
    Ok(())
}
