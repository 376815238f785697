//! `zengl debug` and `zengl dap`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use clap::Args;
use zengl_bytecode::Verified;
use zengl_compiler::{Analysis, Disk, Files, analyze};
use zengl_debugger::{Script, dap, terminal};

use crate::shared::compiled::folder_of;
use crate::shared::failure::{Failure, Outcome};
use crate::shared::fault;
use crate::shared::run_flags::{RunFlags, verified};
use crate::shared::stopping;
use crate::source::{Includes, SourceFlags};

#[derive(Args, Debug)]
pub struct Debug {
    /// The script; all that follows it belongs to the script
    #[arg(value_name = "FILE.zl", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    setting: Setting,
}

/// How the script is read and run.
#[derive(Args, Debug)]
pub struct Setting {
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    flags: RunFlags,
}

impl Debug {
    pub fn execute(self) -> Outcome {
        let (Setting { source, flags }, path) = (self.setting, Path::new(&self.command[0]));
        let analysis = source.analyze_to_run(path, &flags)?;
        let code = assemble(&analysis)?;
        let mut vm = flags.vm(path, &self.command[1..]);
        terminal::attach(
            &mut vm,
            Script::new(analysis, source.options(), code.clone()),
            !io::stdin().is_terminal(),
        );
        let _orderly = stopping::on_termination(vm.interrupter());
        // The debugger has shown the source line already.
        vm.load(code)
            .and_then(|()| vm.run())
            .map_err(|fault| fault::report(&fault, folder_of(path), &|_| None))
    }
}

impl Setting {
    /// Errors go to the editor, not to standard error.
    pub fn serve_dap(self) -> Outcome {
        dap::serve(
            &|path, arguments| {
                let content =
                    Disk.read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
                let analysis =
                    analyze(path, content, &self.source.options(), &Includes(self.flags.confinement(path)));
                let code = assemble(&analysis)
                    .map_err(|_| analysis.syntax.diagnostics.render(&analysis.syntax.sources, false))?;
                let arguments: Vec<OsString> = arguments.into_iter().map(OsString::from).collect();
                Ok((Script::new(analysis, self.source.options(), code), self.flags.vm(path, &arguments)))
            },
            &|vm| {
                let _orderly = stopping::on_termination(vm.interrupter());
                vm.run()
            },
        );
        stopping::termination_status().map_or(Ok(()), |status| Err(Failure::Status(status)))
    }
}

fn assemble(analysis: &Analysis) -> Outcome<Arc<Verified>> {
    verified(analysis.assemble().ok_or(Failure::REPORTED)?)
}
