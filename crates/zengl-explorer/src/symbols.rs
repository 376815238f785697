//! The page's data about symbols: the compiler's table, and after it the constants and included files.

use std::collections::HashMap;

use serde_json::{Value, json};
use zengl_bytecode::Program;
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Analysis, NodeId, NodeKind, Span, TokenId, TokenKind};

use crate::tree::Numbering;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// An arrow function starts with its parameter, so the token alone does not tell them apart.
    Function(TokenId),
    Defined(TokenId),
    Constant(&'a str),
    File(usize),
}

#[derive(Default)]
pub(crate) struct SymbolTable<'a> {
    pub rows: Vec<Value>,
    ids: HashMap<Key<'a>, usize>,
    /// The nodes that a function, type or file holds.
    holdings: HashMap<Key<'a>, [usize; 2]>,
}

impl<'a> SymbolTable<'a> {
    pub fn new(analysis: &'a Analysis, program: &Program, numbering: &Numbering) -> Self {
        let mut table = Self { holdings: holdings(analysis, numbering), ..Self::default() };
        for row in analysis.symbol_rows(program) {
            let key = if row.kind == "function" { Key::Function(row.token) } else { Key::Defined(row.token) };
            table.add(key, row.is_inner, [row.kind, &row.name, &row.detail]);
        }
        let (syntax, tokens) = (&analysis.syntax, &analysis.syntax.tokens);
        for (&name, definition) in &tokens.definitions {
            let name = &tokens.names[name];
            table.add(Key::Constant(name), false, ["constant", name, &syntax.shown(definition.value)]);
        }
        for (index, name) in program.files.iter().enumerate().skip(1) {
            table.add(Key::File(index), false, ["file", name, ""]);
        }
        table
    }

    /// A capture has a row of its own, and the id of the variable that it is.
    fn add(&mut self, key: Key<'a>, is_inner: bool, [kind, name, detail]: [&str; 3]) {
        let (id, holds) = (*self.ids.entry(key).or_insert(self.rows.len()), self.holdings.get(&key));
        self.rows.push(
            json!({"id": id, "isInner": is_inner, "kind": kind, "name": name, "detail": detail, "holds": holds}),
        );
    }

    /// The symbol that a node mentions or defines.
    pub fn at_node(&self, Analysis { syntax, symbols }: &'a Analysis, node: NodeId) -> Option<usize> {
        let key = match (syntax.tree[node].kind, symbols.meaning(node)) {
            (NodeKind::Literal, _) => Key::Constant(syntax.text(node)),
            (_, meaning @ Meaning::Function(_)) => Key::Function(symbols.definition(&syntax.tree, meaning)?),
            (_, meaning) => Key::Defined(symbols.definition(&syntax.tree, meaning)?),
        };
        self.ids.get(&key).copied()
    }

    /// The pieces of source that stand for a symbol as a whole: each `def` and `inc`, and the name in a definition.
    pub fn pieces(&self, Analysis { syntax, .. }: &'a Analysis) -> Vec<(Span, usize)> {
        let tokens = &syntax.tokens;
        let files: HashMap<Span, usize> = tokens.includes.iter().copied().collect();
        let mut pieces = Vec::new();
        for directive in tokens.directives.split_inclusive(|token| token.kind == TokenKind::Semicolon) {
            let Some(subject) = directive.get(1).map(|token| token.span) else { continue };
            let key = files
                .get(&subject)
                .map_or(Key::Constant(syntax.sources.text(subject)), |&file| Key::File(file));
            pieces.extend(
                self.ids
                    .get(&key)
                    .into_iter()
                    .flat_map(|&id| directive.iter().map(move |token| (token.span, id))),
            );
        }
        for key in self.holdings.keys() {
            if let (&(Key::Function(token) | Key::Defined(token)), Some(&id)) = (key, self.ids.get(key))
                && matches!(
                    tokens[token.saturating_sub(1)].kind,
                    TokenKind::Fun | TokenKind::Class | TokenKind::Name
                )
            {
                pieces.push((tokens[token].span, id));
            }
        }
        pieces
    }
}

fn holdings<'a>(
    Analysis { syntax, symbols }: &Analysis,
    numbering: &Numbering,
) -> HashMap<Key<'a>, [usize; 2]> {
    let (tree, mut holdings) = (&syntax.tree, HashMap::new());
    for function in &symbols.functions {
        holdings.insert(Key::Function(function.name_token(tree)), numbering.subtree(function.node));
    }
    let classes = symbols.classes.values().map(|class| class.node);
    for node in classes.chain(symbols.structs.values().map(|layout| layout.node)) {
        holdings.insert(Key::Defined(tree[node].token + 1), numbering.subtree(node));
    }
    for (number, row) in
        numbering.rows.iter().enumerate().filter(|(_, row)| tree[row.node].kind != NodeKind::Block)
    {
        let file = Key::File(syntax.sources.index_at(syntax.token(row.node).span.start));
        holdings.entry(file).or_insert([number; 2])[1] = number + 1;
    }
    holdings
}
