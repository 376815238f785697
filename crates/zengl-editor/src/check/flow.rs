//! Statements that can never run.

use zengl_compiler::{Diagnostic, Event, NodeKind, Syntax, TokenKind};

pub(super) fn check(syntax: &Syntax, warnings: &mut Vec<Diagnostic>) {
    let tree = &syntax.tree;
    // By node: whether control never comes out at its end.
    let mut leaves = vec![false; tree.node_count()];
    for event in tree.walk() {
        let Event::Leave(node) = event else { continue };
        leaves[node.index()] = match tree[node].kind {
            NodeKind::Return | NodeKind::Break | NodeKind::Continue | NodeKind::Throw => true,
            NodeKind::Branch | NodeKind::Catch | NodeKind::Finally => {
                tree.children(node).any(|child| leaves[child.index()])
            }
            NodeKind::Try => {
                let (finally, guarded): (Vec<_>, Vec<_>) =
                    tree.children(node).partition(|&part| tree[part].kind == NodeKind::Finally);
                finally.iter().any(|part| leaves[part.index()])
                    || guarded.iter().all(|part| leaves[part.index()])
            }
            NodeKind::If => {
                tree.children(node).all(|branch| leaves[branch.index()])
                    && tree.children(node).any(|branch| syntax.token(branch).kind == TokenKind::Else)
            }
            NodeKind::Block => {
                let mut statements = tree.children(node);
                let Some(exit) = statements.find(|statement| leaves[statement.index()]) else { continue };
                // `return x; break;` is a common way to write a case.
                let matters = |kind| !super::is_definition(kind) && kind != NodeKind::Break;
                if let Some(dead) = statements.find(|&statement| matters(tree[statement].kind)) {
                    let why = if matches!(tree[exit].kind, NodeKind::If | NodeKind::Try) {
                        "every branch of this leaves"
                    } else {
                        "this leaves"
                    };
                    warnings.push(
                        Diagnostic::warning(syntax.token(dead).span, "this code can never run")
                            .related(syntax.token(exit).span, format!("{why} the block first"))
                            .help("remove it, or move it up"),
                    );
                }
                true
            }
            _ => false,
        };
    }
}
