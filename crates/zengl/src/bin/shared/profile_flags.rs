//! `--profile` and `--flamegraph`.

use std::path::{Path, PathBuf};

use clap::Args;
use zengl_debugger::Profiler;
use zengl_vm::Vm;

use super::failure::{Failure, Outcome};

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
    /// Calls `run`, and reports on it however it ends.
    pub fn around(&self, vm: &mut Vm, run: impl FnOnce(&mut Vm) -> Outcome) -> Outcome {
        if !self.profile && self.flamegraph.is_none() {
            return run(vm);
        }
        let is_drawing =
            |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        if let Some(path) = &self.flamegraph
            && path.canonicalize().is_ok_and(|file| file.is_file() && !is_drawing(&file))
        {
            let message = format!("`{}` is not an .svg file, and will not be overwritten", path.display());
            return Err(Failure::with_help(message, "name another file with --flamegraph"));
        }
        let profiler = Profiler::start(vm)
            .map_err(|error| Failure::new(format!("cannot start the profiler: {error}")))?;
        let outcome = run(vm);
        let profile = profiler.finish(vm.program().clone());
        _ = vm.write_error(profile.report().as_bytes());
        if let Some(path) = &self.flamegraph {
            profile
                .flame_graph()
                .and_then(|svg| zengl_modules::replace_file(path, &svg))
                .map_err(|error| Failure::file("write", path, &error))?;
        }
        outcome
    }
}
