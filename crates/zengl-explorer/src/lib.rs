//! The page that `zengl explore` writes, and the data of its panes, which the playground shares.
//!
//! Everything on it is linked through the syntax tree: each piece of source, instruction and lowered op
//! names its nodes. The script's text reaches the page only as JSON, and is shown only as text nodes.

mod code;
mod lines;
mod symbols;
mod tree;

use std::sync::Arc;

use serde_json::{Value, json};
use zengl_bytecode::{FORMS, Verified};
use zengl_compiler::{Analysis, Origin};

use crate::symbols::SymbolTable;
use crate::tree::Numbering;

/// The page's modules, each after those that it imports.
const SCRIPTS: [&str; 9] = [
    include_str!("page/dom.js"),
    include_str!("page/settings.js"),
    include_str!("page/rows.js"),
    include_str!("page/model.js"),
    include_str!("page/panes.js"),
    include_str!("page/graph.js"),
    include_str!("page/flow.js"),
    include_str!("page/explorer.js"),
    include_str!("page/page.js"),
];

/// All that a page shows.
pub struct Exploration<'a> {
    /// The code.
    pub program: &'a Arc<Verified>,
    /// The script and what each instruction was written for, unless the code comes from a listing.
    pub source: Option<(&'a Analysis, &'a [Origin])>,
    /// How much of a run fell to each instruction.
    pub heat: Option<Heat<'a>>,
}

/// A profile.
pub struct Heat<'a> {
    /// How often each instruction ran.
    pub counts: &'a [u64],
    /// What a reader should know of the run, such as that it was cut short.
    pub remark: Option<String>,
}

impl Exploration<'_> {
    /// The page, as HTML.
    pub fn page(&self) -> zengl_vm::Result<String> {
        let lines = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
        let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
        // The data goes in last, so that nothing in it is taken for a placeholder, and without `<`, so that
        // nothing in it ends its element.
        Ok(include_str!("page/page.html")
            .replacen("/*STYLE*/", concat!(include_str!("page/panes.css"), include_str!("page/page.css")), 1)
            .replacen("/*SCRIPT*/", &script, 1)
            .replacen("/*DATA*/", &self.data()?.to_string().replace('<', r"\u003c"), 1))
    }

    /// What the panes show. `page/model.js` has the types.
    pub fn data(&self) -> zengl_vm::Result<Value> {
        let program = self.program.program();
        let mut data = json!({
            "title": program.files.first(),
            "forms": FORMS.iter().map(|form| json!([form.mnemonic, form.usage(), form.explanation])).collect::<Value>(),
            "heat": self.heat.as_ref().map(|heat| json!({ "counts": heat.counts, "remark": heat.remark })),
            "lines": [], "nodes": [], "symbols": [],
        });
        let mut links = code::Links { nodes: vec![Vec::new(); program.code.len()], first_lines: Vec::new() };
        if let Some((analysis, origins)) = self.source {
            let numbering = Numbering::new(analysis);
            let symbols = SymbolTable::new(analysis, program, &numbering);
            let lines = lines::linked(analysis, &program.files, &numbering, &symbols);
            (data["lines"], links.first_lines) = (lines.rows.into(), lines.first_of_file);
            data["nodes"] = numbering.nodes(analysis, &symbols);
            data["symbols"] = symbols.rows.into();
            for (nodes, Origin { node, named }) in links.nodes.iter_mut().zip(origins) {
                nodes.extend([node].into_iter().chain(named).map(|&node| numbering.number(node)));
            }
        }
        data["instructions"] = code::instructions(self.program, &links);
        data["functions"] = code::functions(self.program, &links)?;
        Ok(data)
    }
}

/// The `lines` of the data, for a script that has errors: with their colours, and linked to nothing.
pub fn coloured_lines(analysis: &Analysis) -> Value {
    lines::coloured(analysis).rows.into()
}
