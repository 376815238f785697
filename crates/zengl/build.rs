//! Links the two programs at a fixed address. Relocating their tables
//! would take a fifth of a short run. Libraries, stacks, the heap and native code are still placed at random.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-env-changed=ZENGL_PIE");
    let is = |name, value: &str| var(name).is_ok_and(|set| set == value);
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && !is_static
        && !is("ZENGL_PIE", "1")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
