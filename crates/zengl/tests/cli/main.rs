//! The two programs, as a user meets them.

mod cases;
mod commands;
mod debugger;
mod failures;
#[cfg(target_os = "linux")]
mod foreign;
mod includes;
mod large;
mod manual;
mod native;
mod pipes;
mod platforms;
mod projects;
mod prompt;
mod scratch;
mod shipping;
mod testing;
mod writing;
