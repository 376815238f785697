//! Warnings for the language's traps. A warning that fires on correct everyday code is a bug.

mod calls;
mod flow;
mod records;
mod variables;

use std::path::Path;

use zengl_compiler::{Analysis, Content, Diagnostic, Files, NodeKind, Tree, analyze};

use crate::Library;

/// Analyses a script, and adds all warnings to the compiler's diagnostics.
pub fn check(path: &Path, content: Content, library: &Library, files: &dyn Files) -> Analysis {
    let mut analysis = analyze(path, content, &library.options, files);
    add_warnings(&mut analysis, |analysis, warnings| {
        likely_mistakes(analysis, library, warnings);
        calls::check(analysis, library, only_defines(&analysis.syntax.tree), warnings);
        flow::check(&analysis.syntax, warnings);
    });
    analysis
}

/// Adds the warnings that are worth giving each time a script is run or compiled.
pub fn warn_of_likely_mistakes(analysis: &mut Analysis, library: &Library) {
    add_warnings(analysis, |analysis, warnings| likely_mistakes(analysis, library, warnings));
}

fn add_warnings(analysis: &mut Analysis, find: impl FnOnce(&Analysis, &mut Vec<Diagnostic>)) {
    // With statements missing from the tree, the checks would report what is not so.
    if !analysis.syntax.diagnostics.has_errors() {
        let mut warnings = Vec::new();
        find(analysis, &mut warnings);
        analysis.syntax.diagnostics.extend(warnings);
        analysis.syntax.diagnostics.sort();
    }
}

/// Every compile pays for these, so they share one pass over the nodes.
fn likely_mistakes(analysis: &Analysis, library: &Library, warnings: &mut Vec<Diagnostic>) {
    let mut appends_variable = false;
    for (id, node) in analysis.syntax.tree.nodes() {
        match node.kind {
            NodeKind::Call | NodeKind::MethodCall | NodeKind::ValueCall => {
                calls::check_arguments(analysis, library, id, warnings)
            }
            NodeKind::Binary(_) => warnings.extend(variables::null_test_of_zero(analysis, id)),
            _ => {}
        }
        appends_variable |= records::appended(analysis, id).is_some();
    }
    if appends_variable {
        records::check(analysis, warnings);
    }
    variables::check(analysis, only_defines(&analysis.syntax.tree), warnings);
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
        NodeKind::Function
            | NodeKind::Class
            | NodeKind::Struct
            | NodeKind::Declare
            | NodeKind::Global
            | NodeKind::Outer
    )
}
