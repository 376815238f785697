//! Watches a program run: the trace, the terminal debugger and the Debug Adapter Protocol.
//!
//! All three observe the VM's stepper, so they show the listed instructions exactly. The two debuggers share
//! one engine, which decides when to stop, and differ only in how they talk to the user.

mod breakpoints;
pub mod dap;
mod engine;
mod evaluate;
pub mod lines;
#[cfg(not(target_family = "wasm"))]
mod profile;
mod script;
pub mod show;
pub mod terminal;
mod trace;

#[cfg(not(target_family = "wasm"))]
pub use profile::{Profile, Profiler};
pub use script::{Script, variables};
pub use trace::Trace;
