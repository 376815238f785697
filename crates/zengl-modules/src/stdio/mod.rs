//! The module `stdio`.

mod file;
mod formatted;
mod handles;
mod reader;
mod streams;

pub use reader::Reader;
use zengl_vm::{Module, module};

pub const MODULE: Module = module!(
    "stdio",
    "C's formatted input and output, and files.

A handle is a non-zero integer that is never reused, and all files are binary. A failed read or write is an
error, never silent. [Formatted input and output](../stdio.md) describes the formats.",
    [formatted::FUNCTIONS, streams::FUNCTIONS]
);
