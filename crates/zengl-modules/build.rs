//! Sets `has_ffi` if the feature is on and `src/ffi/abi.rs` describes the target.

fn main() {
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let is_known = matches!(
        (&*target("ARCH"), &*target("OS")),
        ("x86_64", "linux" | "macos" | "freebsd" | "windows") | ("aarch64", "linux" | "macos" | "freebsd")
    );
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_ffi)");
    if cfg!(feature = "ffi") && is_known && target("ENDIAN") == "little" && target("POINTER_WIDTH") == "64" {
        println!("cargo::rustc-cfg=has_ffi");
    }
}
