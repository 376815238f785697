//! Programs as text, in both directions. Reading what was printed gives an equal program.

mod print;
mod read;
mod words;

pub(crate) use print::Writer;
pub use print::{Listing, VariableNames, instruction_text, quoted};
pub use read::{ListingError, assemble};
pub(crate) use words::{Word, Words};
