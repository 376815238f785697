//! What the editor says that it can take. An answer uses nothing else.

use serde_json::{Value, json};

/// The kinds of symbol and of completion up to this one need no capability.
const LAST_BASIC_KIND: u64 = 18;

pub(super) struct Client(pub Value);

impl Client {
    fn at(&self, pointer: &str) -> &Value {
        self.0.pointer(pointer).unwrap_or(&Value::Null)
    }

    /// Whether the flag at this JSON pointer is set.
    pub fn has(&self, pointer: &str) -> bool {
        self.at(pointer) == true
    }

    fn lists(&self, pointer: &str, item: impl Into<Value>) -> bool {
        self.at(pointer).as_array().is_some_and(|items| items.contains(&item.into()))
    }

    /// `kind`, or else `basic`. An editor that has a set of kinds at `pointer` copes with those outside it too.
    pub fn kind(&self, pointer: &str, kind: u64, basic: u64) -> u64 {
        if kind <= LAST_BASIC_KIND || self.at(pointer).is_array() { kind } else { basic }
    }

    /// Markdown `text` after a line of `code`, in one of the formats that are listed at `pointer`.
    pub fn markup(&self, pointer: &str, code: Option<&str>, text: &str) -> Value {
        if !self.lists(pointer, "markdown") {
            let lines = code.into_iter().chain(text.lines().filter(|line| !line.starts_with("```")));
            return json!({ "kind": "plaintext", "value": lines.collect::<Vec<_>>().join("\n") });
        }
        // A fence longer than any run of backticks keeps a string in the code from ending it.
        let fenced =
            |code: &str| format!("{0}zengl\n{code}\n{0}\n", "`".repeat(3 + code.matches('`').count()));
        json!({ "kind": "markdown", "value": code.map(fenced).unwrap_or_default() + text })
    }
}
