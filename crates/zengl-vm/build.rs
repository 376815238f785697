//! Tells the interpreter whether its handlers can jump straight to one another.

use std::env::var;

fn main() {
    // Stable Rust does not promise tail calls, but LLVM makes them when it optimises for these processors.
    let optimised = matches!(var("OPT_LEVEL").as_deref(), Ok("2" | "3" | "s" | "z"));
    let known = matches!(var("CARGO_CFG_TARGET_ARCH").as_deref(), Ok("x86_64" | "aarch64"));
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    if optimised && known {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
