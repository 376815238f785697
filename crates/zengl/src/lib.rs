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
//! | `library` | yes | the heavy standard modules, each of which is also a feature |
//! | `ffi` | yes | `Vm::allow_ffi` |
//! | `serde` | no | `Serde`, which converts any serialisable type |
//! | `cli` | yes | the programs `zengl` and `zenglrun` |
#![forbid(unsafe_code)]

mod array;
#[cfg(feature = "compiler")]
mod compiler;
mod convert;
mod error;
mod function;
mod globals;
mod module;
mod program;
mod reference;
#[cfg(feature = "serde")]
mod serde_bridge;
mod value;
mod vm;
mod watch;

pub use array::Array;
#[cfg(feature = "compiler")]
pub use compiler::Compiler;
pub use convert::{Arguments, Bytes, FromScript, Incoming, IntoScript, Outgoing, Packer};
pub use error::{Diagnostic, Error, ErrorKind, Place, Result};
pub use function::Function;
pub use module::{
    AsModule, ContextFunction, Gathered, HostFunction, HostResult, Module, SharedModule, Type,
    describe_modules,
};
pub use program::Program;
pub use reference::Reference;
#[cfg(feature = "serde")]
pub use serde_bridge::Serde;
pub use value::{Pointer, Value};
pub use vm::{Captured, Context, Holder, Jit, Vm};
pub use zengl_vm::{Interrupter, Limits};

/// The interface beneath this one.
mod raw {
    pub use zengl_vm::module::{Array, Caller, Context, Value, View};
    pub use zengl_vm::{Result, Vm};
}
