//! The two programs, as a user meets them.

mod cases;
mod commands;
mod failures;
mod large;
mod manual;
mod prompt;
mod scratch;
