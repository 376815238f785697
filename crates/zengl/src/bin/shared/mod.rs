//! What both programs need. Nothing here may use the compiler, which `zenglrun` does not hold.

pub mod compiled;
pub mod confinement;
pub mod failure;
pub mod fault;
pub mod overwrite;
pub mod payload;
pub mod profile_flags;
pub mod run_flags;
pub mod runner;
pub mod stopping;
