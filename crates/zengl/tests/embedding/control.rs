//! What a host allows, changes and watches.

use std::cell::RefCell;
use std::rc::Rc;

use zengl::{Compiler, Error, ErrorKind, Jit, Limits, Module, Vm};

use crate::{plain, started};

in_each_tier! {
    a_standard_module_takes_additions,
    a_host_function_ends_the_script_cleanly,
    each_vm_has_its_own_folder,
    a_budget_counts_the_same_steps_each_time,
    a_hook_sees_each_line_with_its_variables,
    state_moves_to_a_reloaded_script,
}

fn vm_for(script: &str) -> Vm {
    Vm::new(&Compiler::new().compile("t.zl", script).unwrap()).unwrap()
}

fn a_standard_module_takes_additions(jit: Jit) {
    let builtin =
        Module::extend("builtin").unwrap().function("bltCount", |_: ()| 7).function("bltHost", || "me");
    let vm = started(jit, "use builtin; all = bltHost() + bltCount([]) + bltStrLen('ab');", builtin);
    assert_eq!(vm.global::<String>("all").unwrap(), "me72");
    assert_eq!(Module::extend("biltin").err().unwrap().kind(), ErrorKind::NotFound);
}

fn a_host_function_ends_the_script_cleanly(jit: Jit) {
    let host = Module::new("host").function("stop", |status: u8| Err::<(), _>(Error::exit(status)));
    let mut vm = started(
        jit,
        "use host; fun f() stop(3); endfun try stop(0); catch n = 1; finally n = 2; endtry n = 3;",
        host,
    );
    assert_eq!(vm.global::<Option<i64>>("n").unwrap(), None);
    assert_eq!(vm.call::<()>("f", ()).unwrap_err().kind(), ErrorKind::Exit(3));
}

fn each_vm_has_its_own_folder(jit: Jit) {
    let folder = tempfile::tempdir().unwrap();
    let mut vm = plain(
        jit,
        "use builtin; fun f() bltWriteFile('own.tpl', '{{.}}!'); return bltMustacheFileRender('/own.tpl', 1); endfun",
    );
    vm.set_limits(Limits { sandbox: false, ..Limits::default() });
    vm.set_base_folder(folder.path());
    assert_eq!(vm.call::<String>("f", ()).unwrap(), "1!");
    assert!(folder.path().join("own.tpl").exists());
}

fn a_budget_counts_the_same_steps_each_time(jit: Jit) {
    let script = "fun sum(n) for(i = 0; i < n; i++) s += i; endfor return s; endfun sum(9999);
        fun spin() while(1) try while(1) endwhile catch endtry endwhile endfun";
    let mut vm = plain(jit, script);
    vm.set_step_budget(100_000);
    assert_eq!(vm.call::<i64>("sum", (100,)).unwrap(), 4950);
    let needed = 100_000 - vm.steps_left().unwrap();
    for (budget, suffices) in [(needed - 1, false), (needed, true)] {
        vm.set_step_budget(budget);
        assert_eq!(vm.call::<i64>("sum", (100,)).is_ok(), suffices);
    }
    vm.set_step_budget(1000);
    assert_eq!(vm.call::<()>("spin", ()).unwrap_err().kind(), ErrorKind::Limit);
}

fn a_hook_sees_each_line_with_its_variables(jit: Jit) {
    let mut vm = plain(
        jit,
        "fun twice(n)\n  m = n * 2;\n  return m;\nendfun\nfun f(a)\n  b = twice(a) + 1;\n  return b;\nendfun",
    );
    let seen = Rc::new(RefCell::new(Vec::new()));
    let log = seen.clone();
    vm.set_line_hook(move |vm, place| {
        log.borrow_mut().push(format!("{} {} {:?}", place.line, vm.call_depth(), vm.locals()?));
        if place.line == 7 { Err(Error::exit(9)) } else { Ok(()) }
    });
    assert_eq!(vm.call::<()>("f", (4,)).unwrap_err().kind(), ErrorKind::Exit(9));
    let lines: Vec<char> = seen.borrow().iter().flat_map(|entry| entry.chars().next()).collect();
    assert_eq!(lines, ['5', '6', '1', '2', '3', '7']);
    assert_eq!(seen.borrow()[4], r#"3 2 [("n", Int(4)), ("m", Int(8))]"#);
}

fn state_moves_to_a_reloaded_script(jit: Jit) {
    let old = plain(
        jit,
        "score = 5; for(level in [2]) endfor class A fun m() endfun endclass fun f() return () => 1; endfun",
    );
    let mut new = plain(jit, "fun f() return score + 1; endfun score = 0;");
    assert_eq!(old.functions().collect::<Vec<_>>(), ["A.m", "f"]);
    assert_eq!(old.globals().collect::<Vec<_>>(), ["score", "level"]);
    old.globals().for_each(|name| new.set_global(name, old.global::<i64>(name).unwrap()).unwrap());
    assert_eq!((new.call::<i64>("f", ()).unwrap(), new.global::<i64>("level").unwrap()), (6, 2));
    assert_eq!(new.global::<()>("other").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn only_allowed_modules_can_be_used() {
    let mut vm = vm_for("use math; text = f'{pi():.2f}'; use os;");
    vm.allow_only(["math"]);
    assert!(vm.run().unwrap_err().message().contains("does not allow the module `os`"));
    assert_eq!(vm.global::<String>("text").unwrap(), "3.14");
}

#[test]
#[cfg(all(feature = "ffi", target_os = "linux"))]
fn ffi_needs_asking_and_no_sandbox() {
    let mut vm = vm_for("use ffi;");
    assert!(vm.run().unwrap_err().message().contains("no module named `ffi`"));
    vm.allow_ffi();
    assert!(vm.run().unwrap_err().message().contains("sandbox"));
    vm.set_limits(Limits { sandbox: false, ..Limits::default() });
    vm.run().unwrap();
}

#[test]
fn every_error_and_warning_has_its_place() {
    let error = Compiler::new().compile("t.zl", "a = ;\nb = (;").unwrap_err();
    assert_eq!(
        error.diagnostics().iter().map(|it| (it.is_error, it.place.line)).collect::<Vec<_>>(),
        [(true, 1), (true, 2)]
    );
    let program = Compiler::new().encoding("gbk").unwrap().compile("t.zl", b"\n\xd6\xd0();").unwrap();
    let [warning] = program.diagnostics() else { panic!() };
    assert_eq!(
        (warning.is_error, warning.place.line, &*warning.message),
        (false, 2, "no function named `中`")
    );
}
