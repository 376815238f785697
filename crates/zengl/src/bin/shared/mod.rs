//! What both programs need. Nothing here may use the compiler, which `zenglrun` does not hold.

#[cfg(target_os = "linux")]
mod allocator;
pub mod compiled;
pub mod failure;
pub mod fault;
pub mod profile_flags;
pub mod run_flags;
pub mod runner;
pub mod stopping;
