//! What each operator and conversion means, written once.
//!
//! The stepper calls these functions for everything. The interpreter and native code inline the
//! commonest cases and call these for the rest. All of them read through a reference.

mod convert;
pub mod number;
mod operators;
pub(crate) mod path;
pub(crate) mod variable;

pub use convert::{is_true, to_float, to_int, to_number, write_printed, write_text};
pub use operators::{binary, bit_not, compare, fold, step};
pub(crate) use operators::{on_floats, on_integers};
