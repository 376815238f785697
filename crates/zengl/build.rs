//! Links the two programs so that they start sooner: at a fixed address, since relocating their tables would take
//! a fifth of a short run, and with the unwinder inside, since loading `libgcc_s` would take a tenth. Libraries,
//! stacks, the heap and native code are still placed at random.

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
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
