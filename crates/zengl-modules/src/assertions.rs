//! The module `test`.

use zengl_vm::module::{Context, Root, Value};
use zengl_vm::{Module, Result, fault, module, module_functions};

use crate::callback::callee;
use crate::list::{Difference, difference};
use crate::quoting::{brief, shown_within};

pub const MODULE: Module = module!(
    "test",
    "Assertions, for [`zengl test`](../cli.md#tests) or any script. One that fails is a run-time error.",
    [FUNCTIONS]
);

/// How much of each value a failure shows.
const SHOWN: usize = 2000;

module_functions! {
    extra_arguments: Refused;

    /// Fails unless `v` is true.
    /// ```zengl
    /// tryCall('assert', &problem, 1 > 2, 'no stock');
    /// print problem; // assert: no stock
    /// ```
    "assert" [Reads] => fn(cx, v: Value, message: Option<Value>) -> Result<()> {
        if v.is_true()? {
            return Ok(());
        }
        Err(match message {
            Some(message) => {
                let text = cx.show(message)?.bytes();
                crate::check_quotable(cx, text).map(|()| String::from_utf8_lossy(text).into_owned())?.into()
            }
            None => fault!("the value is {}", brief(cx, v)?),
        })
    }

    /// Fails unless the two are equal as for `listEqual`: at every depth and by kind, so that `1` is not `'1'`. The message
    /// shows both, and where they first differ.
    /// ```zengl
    /// assertEqual([1, 6 / 3], [1, 2]);
    /// tryCall('assertEqual', &problem, 1, '1');
    /// print problem; // assertEqual: got 1, but wanted '1'
    /// ```
    "assertEqual" [Reads] => fn(cx, got: Value, wanted: Value) -> Result<()> {
        let Some(difference) = difference(cx, got, wanted)? else { return Ok(()) };
        let [got, wanted] = [got, wanted].map(|value| show_exactly(cx, value, SHOWN));
        Err(fault!("got {}, but wanted {}{}", got?, wanted?, place(cx, &difference)?))
    }

    /// Calls `f`, and fails unless that ends in an error. Gives the error, as `catch` would get it.
    /// ```zengl
    /// fun ratio() return 1 / 0; endfun
    /// print assertThrows('ratio')['message']; // division by zero
    /// ```
    "assertThrows" [Reenters] => fn(caller, f: Value) -> Result<Root> {
        let function = callee(caller, &f, "f")?;
        match caller.catching(|caller| caller.call(&function, |_, _| Ok(()), |cx, result| Ok(cx.root(result))))? {
            Ok(result) => Err(fault!("there was no error; the function gave {}", caller.inspect(|cx| brief(cx, result.get(cx)?))?)),
            Err(error) => caller.scope(|cx| cx.caught(error).map(|map| cx.root(map))),
        }
    }
}

/// Two floats that differ can print alike.
fn show_exactly<'v>(cx: &Context<'v>, value: Value<'v>, most: usize) -> Result<String> {
    value.as_float().map_or_else(|| shown_within(cx, value, most), |x| Ok(format!("{x:?}")))
}

fn place<'v>(cx: &Context<'v>, Difference { path, sides }: &Difference<'v>) -> Result<String> {
    if path.is_empty() {
        return Ok(String::new());
    }
    let path = path.iter().take(50).map(|&key| brief(cx, key)).collect::<Result<Vec<_>>>()?;
    let [got, wanted] =
        sides.map(|side| side.map_or(Ok("nothing".into()), |value| show_exactly(cx, value.read()?, 200)));
    Ok(format!("\nat [{}]: got {}, but wanted {}", path.join(", "), got?, wanted?))
}
