//! The zengl virtual machine.
//!
//! This is the interface that modules and the JIT are written against. It hands out bare handles to
//! collected memory, under the rule stated on [`Value`]. To embed zengl, use the `zengl` crate, which
//! wraps them.

mod alarm;
pub mod code;
mod fault;
mod heap;
mod interpreter;
mod limits;
mod loaded;
mod lower;
pub mod module;
pub mod native;
mod position;
mod read_buffer;
mod run;
pub mod semantics;
mod stepper;
mod streams;
mod value;
mod vm;

pub use fault::{Fault, FaultKind, Frame, Result};
pub use heap::Root;
pub use limits::{DEFAULT_MAX_DEPTH, Interrupter, Limits};
pub use module::{Body, Effects, Intrinsic, Module, ModuleFunction};
pub use position::{Position, PositionTracker, Site};
pub use read_buffer::ReadBuffer;
pub use stepper::{Observer, Registers};
pub use value::{Array, MAX_BYTES, MAX_SLOTS, Object, Pointer, Reference, Str, Tag, TagSet, Value, View};
pub use vm::Vm;
