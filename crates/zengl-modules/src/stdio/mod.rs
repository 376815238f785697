//! The module `stdio`.

mod file;
mod formatted;
mod handles;
mod reader;
mod streams;

pub use handles::flush_files;
pub use reader::Reader;
use zengl_vm::{Module, module};

pub const MODULE: Module = module!(
    "stdio",
    "C's formatted input and output, and files.

A handle is true, and equals only itself. A file that the script can no longer reach is closed in time.
All files are binary. A failed read or write is an error, never silent. [Formatted input and output](../stdio.md) describes the formats.",
    [formatted::FUNCTIONS, streams::FUNCTIONS]
);
