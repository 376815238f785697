//! The C API: a thin layer over the `zengl` crate. `include/zengl.h` is generated from it.
//!
//! Pointers that C passes appear here as references and boxes, which have the same layout, so the
//! rules of ownership in the header are those of the signatures. Only text, buffers and callbacks need
//! `unsafe`, and `boundary` holds what they share.
#![allow(non_camel_case_types, reason = "the types have their C names")]
#![allow(clippy::enum_variant_names, reason = "C puts all variants in one name space")]
#![allow(clippy::missing_safety_doc, reason = "one contract, at the top of zengl.h, covers every function")]

mod boundary;
#[cfg(feature = "compiler")]
mod compiler;
mod error;
mod module;
mod object;
mod program;
mod streams;
mod value;
mod vm;
mod watch;
