//! A record that a loop fills and appends again and again, so that all its elements are one array.

use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Analysis, Diagnostic, Event, NodeId, NodeKind, TokenId, TokenKind};

/// The variable that `node` appends to a list, as `list[] = variable` and `listPush(list, variable)` do.
#[inline]
pub(super) fn appended(Analysis { syntax, .. }: &Analysis, node: NodeId) -> Option<NodeId> {
    let tree = &syntax.tree;
    let (NodeKind::Assign | NodeKind::Call, Some(first)) = (tree[node].kind, tree[node].child) else {
        return None;
    };
    let value = tree[first].next.filter(|&value| tree[value].kind == NodeKind::Variable)?;
    let appends = match tree[node].kind {
        NodeKind::Assign => {
            syntax.tokens[tree[first].last_token.checked_sub(1)?].kind == TokenKind::OpenBracket
                && tree[first].kind == NodeKind::Path
        }
        _ => &syntax.tokens.names[syntax.token(node).name()] == "listPush",
    };
    appends.then_some(value)
}

/// The latest tokens at which a variable was given a new value, and had a field assigned.
#[derive(Clone, Copy, Default)]
struct Latest {
    replaced: TokenId,
    filled: TokenId,
}

pub(super) fn check(analysis: &Analysis, warnings: &mut Vec<Diagnostic>) {
    let Analysis { syntax, symbols } = analysis;
    let tree = &syntax.tree;
    let variable = |node| match (tree[node].kind, symbols.meaning(node)) {
        (NodeKind::Variable, Meaning::Variable(id)) => Some(id as usize),
        _ => None,
    };
    let is_field = |step: NodeId| {
        tree[step].kind == NodeKind::Field
            || tree[step].child.is_some_and(|key| syntax.token(key).kind == TokenKind::String)
    };
    let mut latest = vec![Latest::default(); symbols.variables.len()];
    // For each open loop, the variables that it appends.
    let mut loops: Vec<Vec<NodeId>> = Vec::new();
    for event in tree.walk() {
        let (Event::Enter(node) | Event::Leave(node)) = event;
        let this = tree[node];
        match (event, this.kind) {
            (Event::Enter(_), NodeKind::For | NodeKind::While | NodeKind::Do) => loops.push(Vec::new()),
            (Event::Enter(_), NodeKind::ForIn) => {
                loops.push(Vec::new());
                for id in tree.children(node).take(2).filter_map(variable) {
                    latest[id].replaced = this.token + 1;
                }
            }
            (Event::Leave(_), NodeKind::For | NodeKind::ForIn | NodeKind::While | NodeKind::Do) => {
                for record in loops.pop().unwrap_or_default() {
                    let Latest { replaced, filled } =
                        variable(record).map(|id| latest[id]).unwrap_or_default();
                    if filled > this.token && replaced <= this.token {
                        let name = syntax.text(record);
                        warnings.push(
                            Diagnostic::warning(
                                syntax.token(record).span,
                                format!("every turn appends the same `{name}`"),
                            )
                            .related(syntax.tokens[filled].span, "this changes the earlier elements too")
                            .help(format!(
                                "make it anew at the start of each turn, as with `{name} = array();`"
                            )),
                        );
                    }
                }
            }
            (Event::Enter(_), NodeKind::Unpack | NodeKind::Catch) => {
                let [first] = tree.parts(node);
                for id in tree.children(first).chain([first]).filter_map(variable) {
                    latest[id].replaced = this.token;
                }
            }
            (Event::Enter(_), NodeKind::Assign | NodeKind::Address) => {
                let [place] = tree.parts(node);
                if let Some(id) = variable(place) {
                    latest[id].replaced = this.token;
                } else if let (NodeKind::Assign, [head, step]) = (this.kind, tree.parts(place))
                    && let Some(id) = variable(head).filter(|_| is_field(step))
                {
                    latest[id].filled = tree[head].token;
                }
            }
            _ => {}
        }
        if let (Event::Enter(_), Some(appends)) = (event, loops.last_mut()) {
            appends.extend(appended(analysis, node));
        }
    }
}
