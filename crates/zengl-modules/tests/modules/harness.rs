//! Runs scripts, and calls module functions directly.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};
use zengl_compiler::{Options, compile_source};
use zengl_modules::Invocation;
use zengl_vm::module::{Callee, Outcome, Root};
use zengl_vm::{FaultKind, Limits, Result, Vm};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(191), failure_persistence: None, ..Config::default() }
}

pub fn unlimited() -> Limits {
    Limits { sandbox: false, ..Limits::default() }
}

/// A VM with every module in use, and no input.
pub fn new_vm(limits: Limits) -> Box<Vm> {
    let mut vm = Vm::new();
    zengl_modules::install(&mut vm);
    zengl_modules::unsafe_modules().for_each(|module| vm.add_module(module.clone()));
    vm.set_limits(unlimited());
    zengl_modules::MODULES.iter().for_each(|module| vm.use_module(module.name.as_bytes()).unwrap());
    vm.set_limits(limits);
    vm.set_input(Box::new(io::empty()));
    vm
}

pub fn call(vm: &mut Vm, name: &str, arguments: &[&Root]) -> Result<Root> {
    let function = Callee::Module(vm.module_function(name.as_bytes())?.clone().into());
    vm.caller().call(
        &function,
        |cx, values| arguments.iter().try_for_each(|root| root.get(cx).map(|value| values.push(value))),
        |cx, result| Ok(cx.root(result)),
    )
}

/// A number or a string of the script's.
pub fn value(vm: &mut Vm, value: impl for<'v> Outcome<'v>) -> Root {
    vm.caller().scope(|cx| value.into_value(cx).map(|value| cx.root(value)).unwrap())
}

pub fn text(vm: &mut Vm, bytes: impl AsRef<[u8]>) -> Root {
    value(vm, bytes.as_ref())
}

pub fn cell(vm: &mut Vm) -> Root {
    vm.caller().scope(|cx| cx.new_cell().map(|cell| cx.root(cell)).unwrap())
}

/// Calls a function that takes strings and gives one.
pub fn call_on_text(vm: &mut Vm, name: &str, texts: &[&str]) -> Result<String> {
    let arguments: Vec<Root> = texts.iter().map(|each| text(vm, each)).collect();
    let result = call(vm, name, &arguments.iter().collect::<Vec<_>>())?;
    Ok(String::from_utf8_lossy(&bytes(vm, &result)).into_owned())
}

pub fn bytes(vm: &Vm, value: &Root) -> Vec<u8> {
    vm.inspect(|cx| value.get_as::<&[u8]>(cx).unwrap().to_vec())
}

#[derive(Clone, Default)]
struct Captured(Rc<RefCell<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What the script prints.
pub fn run_on(mut vm: Box<Vm>, script: &str) -> Result<String> {
    let compiled = compile_source("test.zl", script, &Options::default());
    let messages = compiled.messages(false);
    vm.load(Arc::new(zengl_bytecode::verify(compiled.program.expect(&messages)).unwrap()))?;
    let output = Captured::default();
    vm.set_output(Box::new(output.clone()));
    vm.run()?;
    Ok(String::from_utf8_lossy(&output.0.take()).trim_end().to_owned())
}

pub fn run(script: &str) -> Result<String> {
    run_on(new_vm(unlimited()), script)
}

#[track_caller]
pub fn assert_fails(script: &str, words: &str) {
    let fault = run(script).expect_err(script);
    assert!(fault.message().contains(words), "{script}: {fault}");
}

#[track_caller]
pub fn assert_prints(script: &str, wanted: &str) {
    assert_eq!(run(script).expect(script), wanted, "{script}");
}

/// Checks that `body` is stopped by a limit, which it cannot intercept.
#[track_caller]
pub fn assert_stopped(limits: Limits, body: &str, words: &str) {
    let script = format!("fun work() {body} endfun tryCall('work', &r);");
    let fault = run_on(new_vm(limits), &script).expect_err(body);
    assert!(fault.kind() == FaultKind::Limit && fault.message().contains(words), "{body}: {fault}");
}

pub fn briefly() -> Limits {
    Limits { timeout: Some(Duration::from_millis(50)), ..unlimited() }
}

pub fn in_mebibytes(count: usize) -> Limits {
    Limits { max_memory: Some(count << 20), ..unlimited() }
}

/// A scratch folder at which the relative paths of scripts start.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
        }
        Self(folder)
    }

    pub fn run_within(&self, limits: Limits, script: &str) -> Result<String> {
        let mut vm = new_vm(limits);
        zengl_modules::set_invocation(
            &mut vm,
            Invocation { base: self.0.path().into(), ..Invocation::default() },
        );
        run_on(vm, script)
    }

    /// What the script prints, or else its error.
    pub fn run(&self, script: &str) -> String {
        let text = self.run_within(unlimited(), script).unwrap_or_else(|fault| fault.message().into());
        text.replace(&format!("{}/", self.0.path().display()), "")
    }
}
