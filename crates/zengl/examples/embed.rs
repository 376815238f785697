//! A host that gives a script a module, calls into it, and survives its errors.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use zengl::{Compiler, Limits, Module, Vm};

const SCRIPT: &str = "
use shop;
def DISCOUNT ___DISCOUNT___;
print 'Welcome to ' + shopName;

fun checkout(basket, items)
    for(item in items) add(basket, price(item)); endfor
    return total(basket) * (1 - DISCOUNT);
endfun

fun spin() while(1) endwhile endfun
";

/// The script can hold one of these, but only the host's functions look inside.
#[derive(Default)]
struct Basket(Cell<f64>);

fn main() -> zengl::Result<()> {
    let shop = Module::new("shop")
        .function("price", |item: String| match item.as_str() {
            "tea" => Ok(4.5),
            "rice" => Ok(3.5),
            _ => Err(format!("we do not sell {item}")),
        })
        .function("add", |basket: Rc<Basket>, price: f64| basket.0.set(basket.0.get() + price))
        .function("total", |basket: Rc<Basket>| basket.0.get());
    let program = Compiler::new().module(&shop).define("DISCOUNT", 0.25).compile("shop.zl", SCRIPT)?;

    let mut vm = Vm::new(&program)?;
    vm.add_module(&shop);
    let output = vm.capture_output();
    vm.set_global("shopName", "the corner shop")?;
    vm.run()?;
    print!("the script printed: {}", output.take());

    let basket = Rc::new(Basket::default());
    let to_pay: f64 = vm.call("checkout", (&basket, ["tea", "rice"]))?;
    println!("to pay: {to_pay}");

    if let Err(error) = vm.call::<f64>("checkout", (&basket, ["gold"])) {
        println!("{error}");
    }

    vm.set_limits(Limits { timeout: Some(Duration::from_millis(50)), ..Limits::default() });
    if let Err(error) = vm.call::<()>("spin", ()) {
        println!("{}", error.message());
    }
    Ok(())
}
