//! The functions that a script hands to a module.

use zengl_vm::Result;
use zengl_vm::module::{Callee, Caller, Context, Root, Value, wrong_type};

/// What the argument for `parameter` stands for.
pub fn callee(caller: &Caller, function: &Root, parameter: &str) -> Result<Callee> {
    caller.inspect(|cx| resolve(cx, function.get(cx)?, parameter))
}

/// A function, or the name of one.
pub fn resolve<'v>(cx: &Context<'v>, function: Value<'v>, parameter: &str) -> Result<Callee> {
    if let Some(function) = function.as_function() {
        return Ok(function.callee(cx));
    }
    let name = function.as_str().ok_or_else(|| wrong_type(parameter, "a function", function))?.bytes();
    by_name(cx, name)
}

/// The script's function `'f'` or `'Class.f'`, or else that of a module in use.
fn by_name(cx: &Context, name: &[u8]) -> Result<Callee> {
    crate::check_quotable(cx, name)?;
    let text = String::from_utf8_lossy(name);
    if let Some(function) = cx.find_function(&text) {
        return Ok(Callee::Script(function));
    }
    Ok(Callee::Module(cx.module_function(name)?.clone().into()))
}
