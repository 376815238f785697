//! Leaves room in `zenglrun` for the section that `zengl bundle` adds on macOS.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("macos") {
        println!("cargo::rustc-link-arg-bin=zenglrun=-Wl,-headerpad,0x400");
    }
}
