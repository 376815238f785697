//! The flags of every command that runs a program, and the VM that they set up.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgAction, Args, ValueEnum, value_parser};
use zengl_bytecode::{Program, Verified, verify};
use zengl_modules::Invocation;
use zengl_vm::{Limits, Vm};

use super::compiled::folder_of;
use super::confinement::Confinement;
use super::failure::{Failure, Outcome};
use super::fault::{self, SourceText};
use super::profile_flags::ProfileFlags;
use super::stopping;

pub const JIT_VARIABLE: &str = "ZENGL_JIT";

#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// When to compile to native code
    #[arg(long, value_enum, env = JIT_VARIABLE, default_value_t, value_name = "MODE")]
    pub jit: Jit,
    /// Say on standard error what is compiled and why anything falls back; twice, also show the code
    #[arg(long, action = ArgAction::Count)]
    jit_log: u8,
    /// Stop with an error after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Stop with an error when the script needs more memory than this
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    max_memory: Option<u32>,
    /// Stop with an error when calls nest deeper than this [default: 2000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_depth: Option<u32>,
    /// Allow no files, programs, network or environment, and includes only from the script's folder and below
    #[arg(long)]
    sandbox: bool,
    /// Show each instruction as it runs, with the registers and the stack, on standard error
    #[arg(long)]
    trace: bool,
    /// Collect before every allocation, to test the collector
    #[arg(long, hide = true)]
    stress_collector: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Jit {
    /// Only interpret
    Off,
    /// Compile what is hot
    #[default]
    Auto,
    /// Compile everything at its first use, for tests
    Always,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number, such as 2 or 0.5")
}

impl RunFlags {
    /// A VM with the standard modules, for the program in `file`.
    pub fn vm(&self, file: &Path, arguments: &[OsString]) -> Box<Vm> {
        let mut vm = Vm::new();
        vm.set_limits(Limits {
            timeout: self.timeout,
            max_memory: self.max_memory.map(|mebibytes| (mebibytes as usize).saturating_mul(1 << 20)),
            max_depth: self.max_depth,
            sandbox: self.sandbox,
            stress_collector: self.stress_collector,
        });
        if self.trace {
            vm.set_observer(Box::new(zengl_debugger::Trace));
        }
        #[cfg(feature = "jit")]
        self.install_jit(&mut vm);
        zengl_modules::install(&mut vm);
        zengl_modules::unsafe_modules().for_each(|module| vm.add_module(module.clone()));
        let arguments = arguments.iter().map(|argument| argument.as_encoded_bytes().to_vec()).collect();
        zengl_modules::set_invocation(
            &mut vm,
            Invocation { arguments, program: file.to_owned(), ..Invocation::default() },
        );
        vm
    }

    /// What keeps the sources of `script` to its folder, in the sandbox.
    pub fn confinement(&self, script: &Path) -> Option<Confinement> {
        self.sandbox.then(|| Confinement::around(script))
    }

    #[cfg(feature = "jit")]
    fn install_jit(&self, vm: &mut Vm) {
        use std::io::Write;

        let eagerness = match self.jit {
            Jit::Off => zengl_jit::Eagerness::Never,
            Jit::Auto => zengl_jit::Eagerness::WhenHot,
            Jit::Always => zengl_jit::Eagerness::Always,
        };
        let write = Box::new(|report: &str| _ = writeln!(std::io::stderr(), "jit: {report}"));
        let log = (self.jit_log > 0).then(|| zengl_jit::Log { write, shows_graphs: self.jit_log > 1 });
        zengl_jit::install(vm, eagerness, log);
    }

    /// Runs `program` as the last thing that the process does, and reports how it ended.
    pub fn run(
        &self,
        program: Program,
        file: &Path,
        arguments: &[OsString],
        source: SourceText,
        profile: &ProfileFlags,
    ) -> Outcome {
        let folder = folder_of(file);
        let inputs: Vec<_> =
            program.files.iter().map(|name| folder.join(name)).chain([file.to_owned()]).collect();
        let program = verified(program)?;
        // Exiting frees the heap faster than the VM would.
        let vm = Box::leak(self.vm(file, arguments));
        stopping::on_ctrl_c(vm.interrupter());
        let _orderly = stopping::on_termination(vm.interrupter());
        if let Some(timeout) = self.timeout {
            stopping::at_the_latest(timeout);
        }
        profile.around(vm, &inputs, |vm| {
            let outcome = vm.load(program).and_then(|()| vm.run());
            zengl_modules::remove_temporary_folders(vm);
            outcome.map_err(|fault| fault::report(&fault, folder, source))
        })
    }
}

pub fn verified(program: Program) -> Outcome<Arc<Verified>> {
    verify(program).map(Arc::new).map_err(|error| Failure::new(format!("the program is not valid: {error}")))
}
