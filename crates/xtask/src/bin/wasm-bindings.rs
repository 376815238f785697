//! `wasm-bindings FILE.wasm FOLDER` is the `wasm-bindgen` command, in the very version that `Cargo.lock` needs.

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1);
    let (module, folder) = paths.next().zip(paths.next()).context("expected a .wasm file and a folder")?;
    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    bindings.input_path(module).web(true)?.typescript(true).remove_name_section(true).generate(folder)
}
