//! The zengl virtual machine.
//!
//! Module functions are written against [`mod@module`], which is safe. Bare handles leave this crate only through
//! [`native`], which is not. To embed zengl, use the `zengl` crate.
mod alarm;
pub mod code;
mod fault;
mod heap;
mod interpreter;
mod limits;
mod link;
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

pub use limits::{DEFAULT_MAX_DEPTH, Interrupter, Limits};
pub use module::{Effects, Intrinsic, Module, ModuleFunction};
pub use position::{Position, PositionTracker, Site};
pub use read_buffer::ReadBuffer;
pub use stepper::Observer;
use value::{Array, Function, Key, Object, Pointer, Reference, Str, Value, View};
pub use value::{MAX_BYTES, MAX_SLOTS, Tag, TagSet};
pub use vm::Vm;
