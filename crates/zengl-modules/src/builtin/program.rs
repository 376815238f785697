//! The functions of `builtin` that end the program, or deal with its errors.

use std::cell::RefCell;

use zengl_vm::module::{Arguments, Array, Caller, Context, Reference, Rest, Root, Str, Value};
use zengl_vm::{Fault, FaultKind, Result, fault, module_functions};

use crate::callback;

/// What `bltFatalErrorCallback` has asked for.
struct Callback {
    name: Vec<u8>,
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

    /// Calls the script function (`'f'`, `'Class.f'`) or loaded module function `name` with the values. Gives true
    /// and stores its result; or, after a run-time error in it, gives false and stores the message. An exit and the
    /// limits that the host has set pass through.
    /// ```zengl
    /// fun ratio(a, b) return a / b; endfun
    /// print tryCall('ratio', &r, 1, 4) + ' ' + r; // 1 0.25
    /// print tryCall('ratio', &r, 1, 0);           // 0
    /// ```
    "tryCall" [Reenters] => fn(caller, name: Value, result: Reference, v: Rest) -> Result<bool> {
        let callee = callback::callee(caller, &name, "name")?;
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

    /// Names the script function, or method of `class`, to call once after a run-time error. It gets the message
    /// and a trace, with a line ` FILE:LINE FUNCTION` for each active call. Then the error is reported, unless
    /// `report` is false, and the status is 1, unless the callback exits.
    /// ```zengl
    /// fun onError(message, trace)
    ///     print 'sorry: ' + message; // sorry: bltExit: no stock
    ///     bltExit();
    /// endfun
    /// bltFatalErrorCallback('onError');
    /// bltExit('no stock');
    /// ```
    "bltFatalErrorCallback" [Reads] => fn(
        cx, name: &[u8], class: &[u8] = b"", report: bool = true,
    ) -> Result<()> {
        if name.is_empty() {
            return Err(fault!("`name` is empty"));
        }
        crate::check_quotable(cx, name).and(crate::check_quotable(cx, class))?;
        let name = if class.is_empty() { name.to_vec() } else { [class, name].join(&b'.') };
        if cx.state::<RefCell<Option<Callback>>>().replace(Some(Callback { name, reports: report })).is_none() {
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
    state.replace(Some(Callback { name: Vec::new(), reports: true }));
    let called = caller.inspect(|cx| callback::by_name(cx, &callback.name)).and_then(|function| {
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
