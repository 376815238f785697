//! What each operator and conversion means, written once.
//!
//! The stepper calls these functions for everything. The interpreter and native code inline the
//! commonest cases and call these for the rest. All of them read through a reference.

pub(crate) mod call;
pub(crate) mod construct;
mod convert;
pub(crate) mod iteration;
pub(crate) mod member;
pub mod number;
mod operation;
mod operators;
pub(crate) mod path;
mod property;
mod show;
pub(crate) mod throw;
pub(crate) mod variable;

pub(crate) use convert::{as_number, truncate};
pub use convert::{is_true, to_float, to_int, to_number, write_text};
pub use operation::symbol;
pub use operation::{Arithmetic, Comparison, Integer, Operation};
pub use operators::{binary, bit_not, compare, equals, fold, step};
pub(crate) use operators::{case_number, holds, on_floats, on_integers};
pub use show::write_quoted;
