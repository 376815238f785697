//! `--profile` and `--flamegraph`.

use std::path::PathBuf;

use clap::Args;
use zengl_debugger::Profiler;
use zengl_vm::Vm;

use super::failure::{Failure, Outcome};
use super::overwrite;

#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Running")]
pub struct ProfileFlags {
    /// Show the time spent in each function and line, on standard error
    #[arg(long, conflicts_with = "trace")]
    profile: bool,
    /// Profile, and also draw a flame graph
    #[arg(long, value_name = "OUT.svg", conflicts_with = "trace")]
    flamegraph: Option<PathBuf>,
}

impl ProfileFlags {
    /// Calls `run`, and reports on it however it ends. `inputs` are the files that the program came from.
    pub fn around(&self, vm: &mut Vm, inputs: &[PathBuf], run: impl FnOnce(&mut Vm) -> Outcome) -> Outcome {
        if !self.profile && self.flamegraph.is_none() {
            return run(vm);
        }
        if let Some(path) = &self.flamegraph {
            overwrite::check(path, "--flamegraph", inputs.iter().map(PathBuf::as_path))?;
        }
        let profiler = Profiler::start(vm)
            .map_err(|error| Failure::new(format!("cannot start the profiler: {error}")))?;
        let outcome = run(vm);
        let profile = profiler.finish(vm.program().clone());
        _ = vm.write_error(profile.report().as_bytes());
        if let Some(path) = &self.flamegraph {
            let drawing = profile.flame_graph().map_err(|error| Failure::file("write", path, &error))?;
            overwrite::replace(path, &drawing)?;
        }
        outcome
    }
}
