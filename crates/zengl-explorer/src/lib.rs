//! The page that `zengl explore` writes.
//!
//! Everything on it is linked through the syntax tree: each piece of source, instruction and lowered op
//! names its node. The script's text reaches the page only as JSON, and is shown only as text nodes.

mod code;
mod syntax;

use serde_json::json;
use zengl_bytecode::{Address, FORMS, Verified};
use zengl_compiler::{Analysis, NodeId};

/// All that a page shows.
pub struct Exploration<'a> {
    /// The script.
    pub analysis: &'a Analysis,
    /// Its code.
    pub program: &'a Verified,
    /// The node that each instruction comes from.
    pub origins: &'a [NodeId],
    /// For each function, the ops that the interpreter runs, each with the instruction that it comes from.
    pub lowered: &'a [Vec<(String, Address)>],
    /// How much of a run fell to each instruction.
    pub heat: Option<Heat<'a>>,
}

/// A profile.
pub struct Heat<'a> {
    /// What is counted, in the plural.
    pub unit: &'a str,
    /// By address.
    pub counts: &'a [u64],
}

impl Exploration<'_> {
    /// The page, as HTML.
    pub fn page(&self) -> String {
        let tree = syntax::Numbering::new(self.analysis);
        let symbols = self.analysis.symbol_rows(self.program.program());
        let (lines, first_lines) = syntax::lines(self.analysis, self.program.program(), &tree);
        let data = json!({
            "title": self.program.program().files[0],
            "lines": lines,
            "nodes": syntax::nodes(self.analysis, &tree, &symbols),
            "symbols": symbols.iter().map(|row| json!([row.is_inner, row.kind, row.name, row.detail])).collect::<Vec<_>>(),
            "forms": FORMS.iter().map(|form| [form.mnemonic, &form.usage(), form.explanation].map(String::from)).collect::<Vec<_>>(),
            "instructions": code::instructions(self, &tree, &first_lines),
            "functions": code::functions(self),
            "heat": self.heat.as_ref().map(|heat| json!({ "unit": heat.unit, "counts": heat.counts })),
        });
        let scripts = [
            include_str!("page/rows.js"),
            include_str!("page/graph.js"),
            include_str!("page/panes.js"),
            include_str!("page/explorer.js"),
        ];
        // The data goes in last, so that nothing in it is taken for a placeholder, and without `<`, so that
        // nothing in it ends its element.
        include_str!("page/explorer.html")
            .replacen("/*STYLE*/", include_str!("page/explorer.css"), 1)
            .replacen("/*SCRIPT*/", &scripts.join("\n"), 1)
            .replacen("/*DATA*/", &data.to_string().replace('<', r"\u003c"), 1)
    }
}
