//! What each operator and conversion means, written once.
//!
//! The stepper calls these functions for everything. The interpreter and native code inline the
//! commonest cases and call these for the rest. All of them read through a reference.

mod convert;
pub mod number;
mod operation;
mod operators;
pub(crate) mod path;
pub(crate) mod variable;

pub use convert::{is_true, to_float, to_int, to_number, write_printed, write_text};
pub(crate) use operation::symbol;
pub use operation::{Arithmetic, Comparison, Integer, Operation};
pub use operators::{binary, bit_not, compare, fold, step};
pub(crate) use operators::{on_floats, on_integers};
