//! The compiler and the VM, as the playground's workers call them. `web/src/engine.js` has the types of the JSON.
//!
//! A worker cannot wait for its page unless the server sends special headers. So a script is never suspended:
//! to give it input, or to step it in either direction, it is run again from the start in the same world.

mod build;
mod machine;
mod narration;
mod run;
mod travel;
mod world;

use std::path::Path;

use serde_json::json;
use wasm_bindgen::prelude::*;
use zengl_bytecode::file;
use zengl_bytecode::listing::Listing;
use zengl_compiler::{Content, Options, parse_unexpanded};

use crate::build::Build;

/// The problems, the coloured lines, and unless there are errors the data of the panes.
#[wasm_bindgen]
pub fn inspect(text: &str, is_listing: bool) -> Result<String, JsError> {
    let build = Build::new(text, is_listing);
    let data = build.exploration().map(|exploration| exploration.data()).transpose()?;
    let lines = build.analysis.as_ref().filter(|_| data.is_none()).map(zengl_explorer::coloured_lines);
    Ok(json!({"problems": build.problems, "data": data, "lines": lines}).to_string())
}

/// The script in the standard style, unless it has errors.
#[wasm_bindgen]
pub fn format(text: &str) -> Option<String> {
    zengl_editor::format(&parse_unexpanded(
        Path::new(build::NAME),
        Content::Text(text.into()),
        &Options::default(),
    ))
}

/// The bytes of the `.zlc` file.
#[wasm_bindgen]
pub fn compile(text: &str, is_listing: bool) -> Result<Vec<u8>, JsError> {
    Ok(file::encode(Build::new(text, is_listing).code()?.program()))
}

/// The listing of a `.zlc` file. It need not verify, so that it can be mended.
#[wasm_bindgen]
pub fn disassemble(bytes: &[u8]) -> Result<String, JsError> {
    let program = file::decode(bytes)?;
    Ok(Listing { annotated: true, ..Listing::new(&program) }.to_string())
}
