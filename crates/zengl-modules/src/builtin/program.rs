//! The functions of `builtin` that end the program, or deal with its errors.

use std::cell::RefCell;

use zengl_vm::module::convert::Rest;
use zengl_vm::{Array, Fault, FaultKind, Reference, Result, Str, Value, Vm, fault, module_functions};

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
    "bltExit" [Reads] => fn exit(vm, s: Option<&[u8]>) -> Result<()> {
        crate::check_quotable(vm, s.unwrap_or_default())?;
        Err(s.map_or_else(|| Fault::exit(0), |message| fault!("{}", String::from_utf8_lossy(message))))
    }

    /// Calls the script function (`'f'`, `'Class.f'`) or loaded module function `name` with the values. Gives 1
    /// and stores its result; or, after a run-time error in it, gives 0 and stores the message. An exit and the
    /// limits that the host has set pass through.
    /// ```zengl
    /// fun ratio(a, b) return a / b; endfun
    /// print tryCall('ratio', &r, 1, 4) + ' ' + r; // 1 0.25
    /// print tryCall('ratio', &r, 1, 0);           // 0
    /// ```
    "tryCall" [Reenters] => fn try_call(vm, name: &[u8], result: Reference, v: Rest) -> Result<bool> {
        let outcome = match crate::script_function(vm, name) {
            Ok(function) => vm.call(function, v.0),
            Err(limit) if limit.kind() == FaultKind::Limit => return Err(limit),
            Err(_) => {
                let function = vm.module_function(name)?.clone();
                vm.call_module_function(&function, v.0)
            }
        };
        match outcome {
            Ok(value) => result.store(vm, value.read()).map(|()| true),
            Err(fault) if fault.kind() == FaultKind::Error => {
                result.store_bytes(vm, fault.message().as_bytes()).map(|()| false)
            }
            Err(fault) => Err(fault),
        }
    }

    /// Names the script function, or method of `class`, to call once after a run-time error. It gets the message
    /// and a trace, with a line ` FILE:LINE FUNCTION` for each active call. Then the error is reported, unless
    /// `report` is 0, and the status is 1, unless the callback exits.
    /// ```zengl
    /// fun onError(message, trace)
    ///     print 'sorry: ' + message; // sorry: bltExit: no stock
    ///     bltExit();
    /// endfun
    /// bltFatalErrorCallback('onError');
    /// bltExit('no stock');
    /// ```
    "bltFatalErrorCallback" [Reads] => fn set_callback(
        vm, name: &[u8], class: &[u8] = b"", report: bool = true,
    ) -> Result<()> {
        if name.is_empty() {
            return Err(fault!("`name` is empty"));
        }
        crate::check_quotable(vm, name).and(crate::check_quotable(vm, class))?;
        let name = if class.is_empty() { name.to_vec() } else { [class, name].join(&b'.') };
        if vm.state::<RefCell<Option<Callback>>>().replace(Some(Callback { name, reports: report })).is_none() {
            vm.at_finish(run_callback);
        }
        Ok(())
    }

    /// 1. The original gives 0 inside its web server.
    /// ```zengl
    /// print bltIsRunInCmd(); // 1
    /// ```
    "bltIsRunInCmd" [Reads] => fn is_run_in_command_line(_) -> bool { true }

    /// The language level, as a string.
    /// ```zengl
    /// print bltGetZLVersion(); // 1.9.1
    /// ```
    "bltGetZLVersion" [Reads] => fn version_text(vm) -> Result<Str> { vm.new_string(b"1.9.1") }

    /// The language level, as a list.
    /// ```zengl
    /// print bltJsonEncode(bltGetZenglVersion()); // [1,9,1]
    /// ```
    "bltGetZenglVersion" [Reads] => fn version_list(vm) -> Result<Array> { vm.new_list(&[1, 9, 1].map(Value::int)) }
}

fn run_callback(vm: &mut Vm, outcome: Result<()>) -> Result<()> {
    let state = vm.state::<RefCell<Option<Callback>>>();
    let (callback, error) = match (state.take(), outcome) {
        (Some(callback), Err(error)) if error.kind() == FaultKind::Error => (callback, error),
        (_, outcome) => return outcome,
    };
    // It runs once: while this stands, a callback that names a callback adds no finisher.
    state.replace(Some(Callback { name: Vec::new(), reports: true }));
    let called = crate::script_function(vm, &callback.name).and_then(|function| {
        let message = vm.new_string(error.message().as_bytes())?;
        let _alive = vm.root(message.into());
        let trace = trace(vm, &error)?;
        vm.call(function, &[message.into(), trace.into()])
    });
    state.take();
    Err(match called {
        Ok(_) if callback.reports => error,
        Ok(_) => Fault::exit(1),
        Err(exit) if matches!(exit.kind(), FaultKind::Exit(_)) => exit,
        Err(failure) => failure.after(error),
    })
}

fn trace(vm: &mut Vm, error: &Fault) -> Result<Str> {
    vm.build_string(|vm, out| {
        error.backtrace().try_for_each(|frame| {
            let (file, line, _) = frame.place.unwrap_or_default();
            let function = frame.function.unwrap_or_default().replace('.', ":");
            vm.poll().and_then(|()| vm.append(out, format!(" {file}:{line} {function}\n").as_bytes()))
        })
    })
}
