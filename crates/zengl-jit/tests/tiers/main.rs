//! The stepper, the interpreter and native code must agree on everything that a script can see.

mod cases;
mod generator;
mod model;
mod mutants;
mod random;
mod speculation;
mod tier;
