//! Tells a user what has been compiled, for which kinds, and why anything has fallen back.

use std::fmt::Write;
use std::time::Duration;

use zengl_bytecode::FunctionId;
use zengl_vm::code::{Code, OpIndex, TagSet};
use zengl_vm::native::{Internals, Region};
use zengl_vm::{Frame, Result, Vm};

use crate::analyses::AnalysisCache;
use crate::build::{self, Subject};
use crate::ir::{DeoptCause, Graph};
use crate::runtime::Unit;
use crate::{Eagerness, Jit, passes};

/// Where the JIT reports what it does.
pub struct Log {
    /// Takes each report, without a line end.
    pub write: Box<dyn Fn(&str)>,
    /// Whether the optimised graph of each compilation is reported too.
    pub shows_graphs: bool,
}

/// Each function of the loaded program as lowered ops, and as the optimised graph that can be inferred
/// without running it: for arguments of any kind, and with no type profile to speculate on.
pub fn describe_program(vm: &mut Vm) -> Result<String> {
    // SAFETY: this crate keeps the rules.
    let vm = unsafe { Internals::of(vm) };
    let (jit, program) = (Jit::new(Eagerness::Always, None), vm.program().clone());
    let (mut text, mut analyses) = (String::new(), AnalysisCache::default());
    let functions = (0..program.functions().len() as u32).map(FunctionId);
    for op in &vm.code(FunctionId::TOP_LEVEL)?.ops {
        if let zengl_vm::code::Op::Use { name } = op {
            // An unknown module is an error only when it is reached.
            _ = vm.use_module(*name);
        }
    }
    for function in functions {
        let code = vm.code(function)?;
        _ = writeln!(text, "== {} ==", code.name(&program));
        code.describe(&program)
            .iter()
            .enumerate()
            .for_each(|(index, op)| _ = writeln!(text, "{index:4}  {op}"));
        let kinds = vec![TagSet::ANY; code.parameters as usize];
        let subject = if function == FunctionId::TOP_LEVEL {
            Subject::Osr(code, None)
        } else {
            Subject::Function(code, &kinds)
        };
        match build::build(vm, &mut analyses, &jit.entries, subject) {
            Ok(mut graph) => {
                passes::PASSES.iter().for_each(|(_, pass)| pass(&mut graph));
                _ = writeln!(text, "\n{graph}");
            }
            Err(why) => _ = writeln!(text, "\nnot compiled as a whole: {why}\n"),
        }
    }
    Ok(text)
}

impl Jit {
    fn report(&self, message: impl FnOnce() -> String) {
        if let Some(log) = &self.log {
            (log.write)(&message());
        }
    }

    pub(crate) fn log_graph(&self, graph: &Graph) {
        if self.log.as_ref().is_some_and(|log| log.shows_graphs) {
            self.report(|| graph.to_string());
        }
    }

    pub(crate) fn log_compilation(&self, vm: &Internals, subject: Subject, unit: &Unit, time: Duration) {
        self.report(|| {
            let (code, region) = subject.region();
            let kinds = if let Subject::Function(_, kinds) = subject {
                format!(" for {kinds:?}")
            } else {
                String::new()
            };
            let (size, time) =
                (unit.compiled.get().map_or(0, |compiled| compiled.pages.len()), time.as_secs_f64() * 1e3);
            format!("compiled {}{kinds}: {size} bytes in {time:.1} ms", name(vm, code, region))
        });
    }

    pub(crate) fn log_postponement(&self, vm: &Internals, code: &Code, region: Region) {
        self.report(|| format!("put off {}: it is large", name(vm, code, region)));
    }

    pub(crate) fn log_refusal(&self, vm: &Internals, code: &Code, region: Region, why: &str) {
        self.report(|| format!("left {} to the interpreter: {why}", name(vm, code, region)));
    }

    pub(crate) fn log_drop(&self, vm: &mut Internals, code: &Code, region: Region, causes: &[DeoptCause]) {
        self.report(|| {
            let reasons: Vec<String> = causes.iter().filter_map(|&cause| reason(vm, cause)).collect();
            format!("dropped {}: {}", name(vm, code, region), reasons.join("; "))
        });
    }
}

fn place(vm: &Internals, code: &Code, op: OpIndex) -> String {
    Frame::new(vm.program(), code.id, code.origins[op as usize]).to_string()
}

fn name(vm: &Internals, code: &Code, region: Region) -> String {
    match region {
        Some(_) => format!("the loop at {}", place(vm, code, code.ops_of(region).end - 1)),
        None if code.id == FunctionId::TOP_LEVEL => "the top level".into(),
        None => format!("`{}`", code.name(vm.program()).escape_debug()),
    }
}

fn reason(vm: &mut Internals, cause: DeoptCause) -> Option<String> {
    Some(match cause {
        DeoptCause::Renewal(_) => "its type profiles may be out of date".into(),
        DeoptCause::Location { function, register } => {
            format!(
                "`{}` has a new kind of value",
                vm.code(function).ok()?.register_name(vm.program(), register)
            )
        }
        DeoptCause::Op { function, op, profile, .. } => {
            let code = vm.code(function).ok()?;
            let now = code.profiles[op as usize].get();
            let what = if profile.runs == 0 {
                "ran for the first time".into()
            } else if (profile.operands, profile.result) != (now.operands, now.result) {
                let kinds: Vec<&TagSet> = now.operands.iter().filter(|kinds| !kinds.is_empty()).collect();
                format!("met new kinds, {kinds:?} -> {:?}", now.result)
            } else {
                "met a case that it had not seen".into()
            };
            format!("`{}` at {} {what}", code.describe(vm.program())[op as usize], place(vm, code, op))
        }
    })
}
