//! Tests of the modules, in one program so that it is linked once.

mod bounds;
mod byte_order_mark;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod c_library;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod c_structs;
mod csv;
mod dates;
mod files;
mod harness;
mod http;
mod json;
mod lists;
mod manual;
mod patterns;
#[cfg(unix)]
mod programs;
mod properties;
mod reading;
mod sandbox;
mod text;
