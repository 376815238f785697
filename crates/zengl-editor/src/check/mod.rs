//! Warnings for the language's traps. A warning that fires on correct everyday code is a bug.

mod calls;
mod flow;
mod precedence;
mod variables;

use std::path::Path;

use zengl_compiler::{Analysis, Content, Files, NodeKind, Tree, analyze};

use crate::Library;

/// Analyses a script, and adds to the compiler's diagnostics the warnings that only `zengl check` gives.
pub fn check(path: &Path, content: Content, library: &Library, files: &dyn Files) -> Analysis {
    let mut analysis = analyze(path, content, &library.options, files);
    let mut warnings = Vec::new();
    precedence::check(&analysis.syntax, &mut warnings);
    // With statements missing from the tree, these would report what is not so.
    if !analysis.syntax.diagnostics.has_errors() {
        let is_fragment = only_defines(&analysis.syntax.tree);
        calls::check(&analysis, library, is_fragment, &mut warnings);
        variables::check(&analysis, is_fragment, &mut warnings);
        flow::check(&analysis.syntax, &mut warnings);
    }
    analysis.syntax.diagnostics.extend(warnings);
    analysis.syntax.diagnostics.sort();
    analysis
}

/// Whether the script is one to be included by another, which may load modules and set globals for it.
fn only_defines(tree: &Tree) -> bool {
    tree.children(Tree::ROOT)
        .all(|statement| is_definition(tree[statement].kind) || tree[statement].kind == NodeKind::Use)
}

/// Whether a statement of this kind does nothing when it is reached.
fn is_definition(kind: NodeKind) -> bool {
    matches!(
        kind,
        NodeKind::Function | NodeKind::Class | NodeKind::Struct | NodeKind::Declare | NodeKind::Global
    )
}
