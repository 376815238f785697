//! `zengl test`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use zengl::Captured;
use zengl_bytecode::{FunctionId, Verified};
use zengl_vm::module::Callee;
use zengl_vm::{FaultKind, Vm, fault};

use crate::output;
use crate::shared::failure::{Failure, Outcome, tell};
use crate::shared::fault::{SourceText, report};
use crate::shared::run_flags::{RunFlags, verified};
use crate::shared::{compiled, stopping};
use crate::source::{SourceFlags, text_by_name};

#[derive(Args, Debug)]
pub struct Test {
    /// Scripts, or folders to search for *_test.zl
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Test {
    pub fn execute(self) -> Outcome {
        let mut tally = Tally::default();
        for script in self.scripts()? {
            self.run_file(&script, &mut tally)?;
        }
        let Tally { passed, failed } = tally;
        if passed + failed == 0 {
            let wanted = self.filter.map(|text| format!(" with `{text}` in its name")).unwrap_or_default();
            let help =
                "a test is a function whose name starts with `test`, in a file whose name ends in `_test.zl`";
            return Err(Failure::with_help(format!("no test{wanted} was found"), help));
        }
        say(&format!("{passed} passed, {failed} failed"))?;
        if failed == 0 { Ok(()) } else { Err(Failure::REPORTED) }
    }

    fn scripts(&self) -> Outcome<Vec<PathBuf>> {
        let mut scripts = Vec::new();
        for path in &self.paths {
            if !path.is_dir() {
                scripts.push(path.clone());
                continue;
            }
            for script in zengl_editor::scripts_in(path) {
                let script = script.map_err(|error| Failure::file("search", path, &error))?;
                if script.as_os_str().as_encoded_bytes().ends_with(b"_test.zl") {
                    scripts.push(script.strip_prefix(".").unwrap_or(&script).to_owned());
                }
            }
        }
        Ok(scripts)
    }

    fn run_file(&self, path: &Path, tally: &mut Tally) -> Outcome {
        let analysis = self.source.analyze_to_run(path, &self.flags)?;
        let Some(program) = analysis.assemble() else {
            tally.failed += 1;
            return say(&format!("FAIL {} does not compile", path.display()));
        };
        let source = text_by_name(&analysis.syntax.sources, program.files.clone());
        let program = verified(program)?;
        for (name, id) in
            tests(&program).filter(|(name, _)| name.contains(self.filter.as_deref().unwrap_or("")))
        {
            let has_passed = self.run_one(path, &program, (name, id), &source)?;
            *if has_passed { &mut tally.passed } else { &mut tally.failed } += 1;
        }
        Ok(())
    }

    fn run_one(
        &self,
        path: &Path,
        program: &Arc<Verified>,
        (name, id): (&str, FunctionId),
        source: SourceText,
    ) -> Outcome<bool> {
        let (mut vm, printed) = (self.flags.vm(path, &[]), Captured::default());
        vm.set_input(Box::new(std::io::empty()));
        vm.set_output(Box::new(printed.clone()));
        vm.set_errors(Box::new(printed.clone()));
        stopping::on_ctrl_c(vm.interrupter());
        let _orderly = stopping::on_termination(vm.interrupter());
        let outcome = vm.load(program.clone()).and_then(|()| run(&mut vm, id));
        say(&format!("{} {} {name}", if outcome.is_ok() { "ok  " } else { "FAIL" }, path.display()))?;
        let Err(mut failure) = outcome else { return Ok(true) };
        printed.take().lines().try_for_each(|line| say(&format!("     {line}")))?;
        if let FaultKind::Exit(status) = failure.kind() {
            failure = fault!("the test ended the program, with status {status}");
        }
        let status = report(&failure, compiled::folder_of(path), source);
        tell("\n");
        if failure.kind() == FaultKind::Interrupted { Err(status) } else { Ok(false) }
    }
}

/// The functions `test*` of the file itself, not of what it includes.
fn tests(program: &Verified) -> impl Iterator<Item = (&str, FunctionId)> {
    program.program().functions.iter().filter_map(|function| {
        let is_own = program.program().line_at(function.entry).is_none_or(|place| place.file == 0);
        let is_test = is_own && function.name.starts_with("test") && !function.name.contains('.');
        is_test.then_some(&*function.name).zip(program.function_at(function.entry))
    })
}

fn run(vm: &mut Vm, test: FunctionId) -> zengl_vm::Result<()> {
    vm.run()?;
    if vm.has_exited() {
        return Err(fault!("the top level ended the program before the test"));
    }
    vm.caller().call(&Callee::Script(test), |_, _| Ok(()), |cx, _| zengl_modules::flush_files(cx))
}

fn say(line: &str) -> Outcome {
    output::print(|out| writeln!(out, "{line}"))
}
