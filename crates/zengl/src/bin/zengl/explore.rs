//! `zengl explore`.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use clap::Args;
use zengl_explorer::{Exploration, Heat};
use zengl_vm::module::Caller;
use zengl_vm::{FaultKind, Observer};

use crate::output;
use crate::shared::compiled::folder_of;
use crate::shared::failure::{Failure, Outcome};
use crate::shared::fault;
use crate::shared::run_flags::{RunFlags, verified};
use crate::shared::stopping;
use crate::source::{self, SourceFlags, text_by_name};

#[derive(Args, Debug)]
pub struct Explore {
    /// The script, or - for standard input
    #[arg(value_name = "FILE.zl")]
    file: PathBuf,
    /// Where to write [default: FILE.html]
    #[arg(short, long, value_name = "PAGE.html")]
    output: Option<PathBuf>,
    /// Run the script, and show how often each line and instruction ran
    #[arg(long)]
    profile: bool,
    /// Arguments for the script
    #[arg(value_name = "ARGS", last = true, requires = "profile")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    flags: RunFlags,
}

impl Explore {
    pub fn execute(self) -> Outcome {
        let destination = output::destination(self.output.as_deref(), &self.file, "html")?;
        let analysis = self.source.analyze_to_run(&self.file, &self.flags)?;
        let (program, origins) = analysis.assemble_with_origins().ok_or(Failure::REPORTED)?;
        let (program, sources, folder) =
            (verified(program)?, &analysis.syntax.sources, folder_of(&self.file));
        let text = text_by_name(sources, program.program().files.clone());
        let report = |fault| fault::report(&fault, folder, &text);
        let mut vm = self.flags.vm(&self.file, &self.arguments);

        // A run that fails still has a profile worth seeing, so the page is written either way.
        let counts = Rc::new(RefCell::new(vec![0; program.program().code.len()]));
        let (mut outcome, mut remark) = (Ok(()), None);
        if self.profile {
            vm.set_observer(Box::new(Counter(counts.clone())));
            stopping::on_ctrl_c(vm.interrupter());
            let _orderly = stopping::on_termination(vm.interrupter());
            let ending = vm.load(program.clone()).and_then(|()| vm.run());
            let cause = ending.as_ref().err().filter(|fault| !matches!(fault.kind(), FaultKind::Exit(_)));
            remark = cause.map(|fault| format!("The run was cut short: {fault}"));
            outcome = ending.map_err(report);
        }
        let counts = counts.borrow();
        let heat = self.profile.then_some(Heat { counts: &counts, remark });
        let exploration = Exploration { program: &program, source: Some((&analysis, &origins)), heat };
        let page = exploration.page().map_err(report)?;
        output::write_result(&destination, page.as_bytes(), source::paths(sources)).and(outcome)
    }
}

/// Counts how often each instruction runs.
struct Counter(Rc<RefCell<Vec<u64>>>);

impl Observer for Counter {
    fn before_instruction(&mut self, vm: &mut Caller) -> zengl_vm::Result<()> {
        self.0.borrow_mut()[vm.next_instruction() as usize] += 1;
        Ok(())
    }
}
