//! The variables that can be used at a token.

use std::collections::HashSet;

use indexmap::IndexMap;
use zengl_compiler::{Analysis, Name, NodeId, NodeKind, TokenId, TokenKind};

/// Whether a function or class is still open after the token `at`.
pub(super) fn encloses(analysis: &Analysis, definition: NodeId, at: TokenId) -> bool {
    let node = analysis.syntax.tree[definition];
    let is_closed = node.kind != NodeKind::ArrowFunction
        && matches!(analysis.syntax.tokens[node.last_token].kind, TokenKind::EndFun | TokenKind::EndClass);
    (node.token..node.last_token + u32::from(!is_closed)).contains(&at)
}

/// Those of the functions around `at` and the globals, without the ones that another hides.
pub(super) fn visible_variables(analysis: &Analysis, at: TokenId) -> Vec<u32> {
    let symbols = &analysis.symbols;
    let innermost = symbols.functions.iter().rposition(|function| encloses(analysis, function.node, at));
    let around: HashSet<u32> = symbols.functions_around(innermost.map(|id| id as u32)).collect();
    let mut variables: Vec<_> = symbols
        .variables
        .iter()
        .zip(0..)
        .filter(|(variable, _)| variable.function.is_none_or(|id| around.contains(&id)))
        .collect();
    // An inner function has a higher number.
    variables.sort_by_key(|(variable, _)| std::cmp::Reverse(variable.function));
    let mut by_name = IndexMap::new();
    for (variable, id) in variables {
        by_name.entry(variable.name).or_insert(id);
    }
    by_name.into_values().collect()
}

/// The parameters of the arrows before `at` in its statement, if that is too unfinished to be in the tree.
pub(super) fn arrow_parameters(analysis: &Analysis, at: TokenId) -> impl Iterator<Item = Name> {
    let Analysis { syntax, symbols } = analysis;
    let known: HashSet<TokenId> = symbols.variables.iter().map(|variable| variable.token).collect();
    let statement = (0..=at).rev().take_while(|&id| syntax.tokens[id].kind != TokenKind::Semicolon);
    let mut is_parameter = false;
    statement.filter_map(move |id| {
        let (token, next) = (syntax.tokens[id], syntax.tokens.list.get(id as usize + 1)?.kind);
        let is_bare = next == TokenKind::FatArrow && token.kind == TokenKind::Name;
        is_parameter = (next == TokenKind::FatArrow && token.kind == TokenKind::CloseParen)
            || (is_parameter && matches!(token.kind, TokenKind::Name | TokenKind::Comma));
        let is_new = token.kind == TokenKind::Name && !known.contains(&id);
        (is_new && (is_bare || is_parameter)).then(|| token.name())
    })
}
