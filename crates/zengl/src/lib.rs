//! Embeds the zengl scripting language in a Rust program.
//!
//! ```
//! # #[cfg(feature = "compiler")] {
//! use zengl::{Compiler, Module, Vm};
//!
//! let host = Module::new("host").function("double", |n: i64| n * 2);
//! let script = "use host; fun area(w, h) return double(w * h); endfun";
//! let program = Compiler::new().module(&host).compile("area.zl", script)?;
//!
//! let mut vm = Vm::new(&program)?;
//! vm.add_module(&host);
//! vm.run()?;
//! assert_eq!(vm.call::<i64>("area", (3, 4))?, 24);
//! # }
//! # Ok::<(), zengl::Error>(())
//! ```
//!
//! A [`Program`] is shared between threads; a [`Vm`] stays on the thread that made it, and starts with no
//! access to files or the environment. Whatever crosses the boundary is copied, or held by a handle that
//! keeps it alive, so a host cannot come by a dangling value.
//!
//! | feature | default | gives |
//! |---|---|---|
//! | `compiler` | yes | `Compiler`; without it, programs come from `.zlc` bytes |
//! | `jit` | yes | native code for what is hot |
//! | `serde` | no | `Serde`, which converts any serialisable type |
//! | `cli` | yes | the programs `zengl` and `zenglrun` |
#![forbid(unsafe_code)]

mod allowance;
mod array;
#[cfg(feature = "compiler")]
mod compiler;
mod convert;
mod error;
mod module;
mod program;
#[cfg(feature = "serde")]
mod serde_bridge;
mod value;
mod vm;

pub use array::Array;
#[cfg(feature = "compiler")]
pub use compiler::Compiler;
pub use convert::{Arguments, Bytes, FromScript, IntoScript};
pub use error::{Error, ErrorKind, Place, Result};
pub use module::{ContextFunction, HostFunction, HostResult, Module};
pub use program::Program;
#[cfg(feature = "serde")]
pub use serde_bridge::Serde;
pub use value::{Pointer, Value};
pub use vm::{Captured, Context, Function, Holder, Jit, Vm};
pub use zengl_vm::{Interrupter, Limits};

/// The interface beneath this one.
mod raw {
    pub use zengl_vm::module::{Array, Caller, Context, Value};
    pub use zengl_vm::{Result, Vm};
}
