//! The functions of `builtin` that end the program, or deal with its errors.

use std::cell::RefCell;

use zengl_vm::module::{Arguments, Array, Caller, Context, Reference, Rest, Root, Str, Value};
use zengl_vm::{Fault, FaultKind, Result, fault, module_functions};

use crate::callback;

/// What `bltFatalErrorCallback` has asked for.
struct Callback {
    /// A function, or a name that is looked up only when it is needed.
    function: Root,
    reports: bool,
}

module_functions! {
    extra_arguments: Ignored;

    /// Without an argument, ends the program with status 0. With one, it is a run-time error with that message.
    /// ```zengl
    /// print 'last'; // last
    /// bltExit();
    /// print 'never';
    /// ```
    "bltExit" [Reads] => fn(cx, s: Option<&[u8]>) -> Result<()> {
        crate::check_quotable(cx, s.unwrap_or_default())?;
        Err(s.map_or_else(|| Fault::exit(0), |message| fault!("{}", String::from_utf8_lossy(message))))
    }

    /// Calls a function, or the one with that name (`'f'`, `'Class.f'`), with the values. Gives true
    /// and stores its result; or, after a run-time error in it, gives false and stores the message. An exit and the
    /// limits that the host has set pass through.
    /// ```zengl
    /// fun ratio(a, b) return a / b; endfun
    /// print tryCall('ratio', &r, 1, 4), r; // 1 0.25
    /// print tryCall('ratio', &r, 1, 0);           // 0
    /// ```
    "tryCall" [Reenters] => fn(caller, f: Value, result: Reference, v: Rest) -> Result<bool> {
        let callee = callback::callee(caller, &f, "f")?;
        let outcome = caller.catching(|caller| {
            // The roots end here, so that the function can let go of its arguments.
            caller.call(&callee, |cx, arguments| pass(cx, v, arguments), |cx, value| Ok(cx.root(value)))
        })?;
        caller.scope(|cx| {
            let (result, has_succeeded) = (result.get_as::<Reference>(cx)?, outcome.is_ok());
            match outcome {
                Ok(value) => result.store(cx, value),
                Err(fault) => result.store(cx, fault.message()),
            }
            .map(|()| has_succeeded)
        })
    }

    /// Has `f` called once after a run-time error that nothing catches. It may be a name, or that of a method of `class`.
    /// It gets the message
    /// and a trace, with a line ` FILE:LINE FUNCTION` for each active call. Then the error is reported, unless
    /// `report` is false, and the status is 1, unless the callback exits.
    /// ```zengl
    /// fun onError(message, trace)
    ///     print 'sorry: ' + message; // sorry: bltExit: no stock
    ///     bltExit();
    /// endfun
    /// bltFatalErrorCallback(onError);
    /// bltExit('no stock');
    /// ```
    "bltFatalErrorCallback" [Reads] => fn(
        cx, f: Value, class: &[u8] = b"", report: bool = true,
    ) -> Result<()> {
        let function = match f.as_str().map(Str::bytes) {
            Some([]) => return Err(fault!("the name is empty")),
            Some(name) if !class.is_empty() => {
                cx.build_string(|cx, out| [class, b".", name].iter().try_for_each(|part| cx.append(out, part)))?.into()
            }
            Some(_) => f,
            None => callback::resolve(cx, f, "f").map(|_| f)?,
        };
        let callback = Callback { function: cx.root(function), reports: report };
        if cx.state::<RefCell<Option<Callback>>>().replace(Some(callback)).is_none() {
cx.at_finish(run_callback);
        }
        Ok(())
    }

    /// True. The original gives 0 inside its web server.
    /// ```zengl
    /// print bltIsRunInCmd(); // 1
    /// ```
    "bltIsRunInCmd" [Reads] => fn(_) -> bool { true }

    /// The language level, as a string.
    /// ```zengl
    /// print bltGetZLVersion(); // 1.9.1
    /// ```
    "bltGetZLVersion" [Reads] => fn(cx) -> Result<Str> { cx.new_string(b"1.9.1") }

    /// The language level, as a list.
    /// ```zengl
    /// print bltJsonEncode(bltGetZenglVersion()); // [1,9,1]
    /// ```
    "bltGetZenglVersion" [Reads] => fn(cx) -> Result<Array> { cx.new_list(&[1, 9, 1].map(Value::int)) }
}

fn pass<'v>(cx: &Context<'v>, values: Vec<Root>, arguments: &mut Arguments<'v>) -> Result<()> {
    values.iter().try_for_each(|value| value.get(cx).map(|value| arguments.push(value)))
}

fn run_callback(caller: &mut Caller, outcome: Result<()>) -> Result<()> {
    let state = caller.state::<RefCell<Option<Callback>>>();
    let (callback, error) = match (state.take(), outcome) {
        (Some(callback), Err(error)) if error.kind() == FaultKind::Error => (callback, error),
        (_, outcome) => return outcome,
    };
    // It runs once: while this stands, a callback that names a callback adds no finisher.
    state.replace(Some(Callback { function: caller.inspect(|cx| cx.root(Value::NULL)), reports: true }));
    let called = callback::callee(caller, &callback.function, "f").and_then(|function| {
        caller.call(
            &function,
            |cx, arguments| {
                arguments.extend(
                    [cx.new_string(error.message().as_bytes())?, trace(cx, &error)?].map(Value::from),
                );
                Ok(())
            },
            |_, _| Ok(()),
        )
    });
    state.take();
    Err(match called {
        Ok(_) if callback.reports => error,
        Ok(_) => Fault::exit(1),
        Err(exit) if matches!(exit.kind(), FaultKind::Exit(_)) => exit,
        Err(failure) => failure.after(error),
    })
}

fn trace<'v>(cx: &mut Context<'v>, error: &Fault) -> Result<Str<'v>> {
    cx.build_string(|cx, out| {
        error.backtrace().try_for_each(|frame| {
            let (file, line, _) = frame.place.unwrap_or_default();
            let function = frame.function.unwrap_or_default().replace('.', ":");
            cx.poll().and_then(|()| cx.append(out, format!(" {file}:{line} {function}\n").as_bytes()))
        })
    })
}
