//! The command line of `zenglrun`, whose man page `zengl` writes.

use std::ffi::OsString;

use clap::Parser;

use super::profile_flags::ProfileFlags;
use super::run_flags::RunFlags;

/// Runs a compiled zengl program
#[derive(Default, Parser)]
#[command(name = "zenglrun", version, override_usage = "zenglrun [OPTIONS] <FILE.zlc> [ARGS]...")]
pub struct Runner {
    /// What `zengl compile` wrote; all that follows it belongs to the script
    #[arg(value_name = "FILE.zlc", required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub flags: RunFlags,
    #[command(flatten)]
    pub profile: ProfileFlags,
}
