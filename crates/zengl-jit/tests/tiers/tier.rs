//! Runs a program on one tier, and keeps all that it does.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use zengl_bytecode::{Constant, Verified, verify};
use zengl_compiler::{ModuleFunction, Options, Severity, compile_source};
use zengl_jit::{Eagerness, Log};
use zengl_vm::{Limits, Vm};

#[derive(Clone, Copy, Debug)]
pub enum Tier {
    Stepper,
    Interpreter,
    Native(Eagerness),
}

pub const FAST_TIERS: [Tier; 3] =
    [Tier::Interpreter, Tier::Native(Eagerness::WhenWarm), Tier::Native(Eagerness::Always)];

#[derive(Clone, Default)]
struct Shared(Rc<RefCell<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Run {
    pub output: Vec<u8>,
    /// The fault's kind and message, and a line for each call.
    pub ending: Option<String>,
    pub log: Vec<String>,
}

pub fn compile(path: &Path, text: &str) -> Result<Arc<Verified>, String> {
    let mut options = Options::default();
    options.values.extend(
        zengl_modules::DEFINES.iter().map(|&(name, value)| (name.to_owned(), Constant::Integer(value))),
    );
    for module in zengl_modules::MODULES {
        let known = ModuleFunction { module: module.name.to_string(), min_arguments: 0, max_arguments: None };
        options.functions.extend(module.functions.iter().map(|each| (each.name.to_string(), known.clone())));
    }
    let compiled = compile_source(path, text, &options);
    let errors = compiled.diagnostics.as_slice().iter().filter(|each| each.severity == Severity::Error);
    let errors: Vec<_> = errors.map(|error| error.render(&compiled.sources, false)).collect();
    Ok(Arc::new(verify(compiled.program.ok_or(errors.join("\n"))?).expect("compiled code verifies")))
}

pub fn run(program: &Arc<Verified>, tier: Tier, limits: &Limits, input: &[u8]) -> Run {
    let (mut vm, output, log) = (Vm::new(), Shared::default(), Rc::new(RefCell::new(Vec::new())));
    zengl_modules::install(&mut vm);
    vm.set_limits(limits.clone());
    vm.set_output(Box::new(output.clone()));
    vm.set_errors(Box::new(io::sink()));
    vm.set_input(Box::new(io::Cursor::new(input.to_vec())));
    match tier {
        Tier::Stepper => vm.use_stepper(),
        Tier::Interpreter => {}
        Tier::Native(eagerness) => {
            let log = log.clone();
            let write = Box::new(move |line: &str| log.borrow_mut().push(line.to_owned()));
            zengl_jit::install(&mut vm, eagerness, Some(Log { write, shows_graphs: false }));
        }
    }
    let ending = vm.load(program.clone()).and_then(|()| vm.run()).err().map(|fault| {
        let calls: String =
            fault.backtrace().take(50).map(|frame| format!("\n{frame} {:?}", frame.function)).collect();
        format!("{:?}: {} ({} calls){calls}", fault.kind(), fault.message(), fault.backtrace().len())
    });
    Run { output: output.0.take(), ending, log: log.take() }
}

/// Runs `text` on every tier, and gives the stepper's run and the last one, having checked that all agree.
#[track_caller]
pub fn agreed(name: &str, text: &str, limits: &Limits) -> (Run, Vec<String>) {
    let program = compile(Path::new(name), text).unwrap_or_else(|errors| panic!("{errors}"));
    let expected = run(&program, Tier::Stepper, &Limits { stress_collector: false, ..limits.clone() }, b"");
    let mut log = Vec::new();
    for tier in FAST_TIERS {
        let actual = run(&program, tier, limits, b"");
        let [wanted, got] = [&expected, &actual].map(|run| String::from_utf8_lossy(&run.output));
        let difference = wanted.lines().zip(got.lines()).enumerate().find(|(_, (wanted, got))| wanted != got);
        assert!(
            wanted == got && expected.ending == actual.ending,
            "{name} on {tier:?}: {difference:?}\n{:?}\n{:?}\n{text}",
            expected.ending,
            actual.ending
        );
        log.extend(actual.log);
    }
    (expected, log)
}
