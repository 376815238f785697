//! The page's data about the syntax tree.

use serde_json::{Value, json};
use zengl_compiler::{Analysis, Event, NodeId, NodeKind, TokenKind};

use crate::symbols::SymbolTable;

/// Numbers the nodes in source order, so that those below a node are a range.
pub(crate) struct Numbering {
    /// By node.
    numbers: Vec<usize>,
    /// By number.
    pub rows: Vec<Row>,
    /// By token: the number of the node that it belongs to.
    pub owners: Vec<Option<usize>>,
}

pub(crate) struct Row {
    pub node: NodeId,
    depth: usize,
    /// The number after its last descendant.
    end: usize,
}

impl Numbering {
    pub fn new(analysis: &Analysis) -> Self {
        let (tree, tokens) = (&analysis.syntax.tree, &analysis.syntax.tokens.list);
        let mut this =
            Self { numbers: vec![0; tree.node_count()], rows: Vec::new(), owners: vec![None; tokens.len()] };
        let mut depth = 0;
        for event in tree.walk() {
            match event {
                Event::Enter(node) => {
                    this.numbers[node.index()] = this.rows.len();
                    this.rows.push(Row { node, depth, end: 0 });
                    depth += 1;
                }
                Event::Leave(node) => {
                    depth -= 1;
                    this.rows[this.numbers[node.index()]].end = this.rows.len();
                    this.claim_tokens(analysis, node);
                }
            }
        }
        for token in 1..tokens.len() {
            this.owners[token] = this.owners[token].or(this.owners[token - 1]);
        }
        this
    }

    /// The children have been left already, so a node gets only the tokens that they have not.
    fn claim_tokens(&mut self, Analysis { syntax, .. }: &Analysis, node: NodeId) {
        let (tree, number) = (&syntax.tree, self.number(node));
        let after = |child| tree[child].last_token + 1;
        if matches!(tree[node].kind, NodeKind::Block | NodeKind::Struct) {
            for statement in tree.children(node) {
                let next = syntax.tokens.list.get(after(statement) as usize);
                if next.is_some_and(|token| token.kind == TokenKind::Semicolon) {
                    self.owners[after(statement) as usize] = Some(self.number(statement));
                }
            }
        }
        if !matches!(tree[node].kind, NodeKind::Block | NodeKind::Empty) {
            let gaps = tree.children(node).map(after).filter(|&gap| gap < tree[node].last_token);
            for token in [tree[node].token, tree[node].last_token].into_iter().chain(gaps) {
                self.owners[token as usize].get_or_insert(number);
            }
        }
    }

    pub fn number(&self, node: NodeId) -> usize {
        self.numbers[node.index()]
    }

    /// The numbers of `node` and all below it.
    pub fn subtree(&self, node: NodeId) -> [usize; 2] {
        [self.number(node), self.rows[self.number(node)].end]
    }

    pub fn nodes(&self, analysis: &Analysis, symbols: &SymbolTable) -> Value {
        let node = |&Row { node, depth, end }: &Row| {
            json!([analysis.syntax.node_title(node), depth, end, symbols.at_node(analysis, node)])
        };
        self.rows.iter().map(node).collect()
    }
}
