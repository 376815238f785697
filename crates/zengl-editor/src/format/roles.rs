//! What the tree says about each token: whether it starts a line, and how it is spaced.

use zengl_compiler::{Event, NodeKind, Syntax, TokenId, TokenKind, Tree};

#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    pub line: Option<Line>,
    pub spacing: Spacing,
    /// Whether it is the `fun` or `endfun` of an anonymous function.
    pub bounds_function: bool,
}

/// A token that starts a line.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// Counted from the top level, or from the line on which the anonymous function around it starts.
    pub depth: usize,
    /// Whether it ends a block that is one level deeper.
    pub follows_block: bool,
    /// Whether it starts another block too, as `else` does.
    pub divides: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Spacing {
    /// As its kind of token usually is.
    #[default]
    Usual,
    /// No space follows.
    Prefix,
    /// No space precedes.
    Suffix,
    /// A name that acts as a keyword.
    Spaced,
}

/// By token.
pub(super) fn of(syntax: &Syntax) -> Vec<Role> {
    let tree = &syntax.tree;
    let mut roles = vec![Role::default(); syntax.tokens.list.len()];
    let line = |depth, follows_block, divides| Some(Line { depth, follows_block, divides });
    let at = |token: TokenId| token as usize;
    // The number of blocks around the current node, the root included.
    let mut blocks = 0;
    // The same for the code around each open anonymous function.
    let mut outer_blocks = Vec::new();
    for event in tree.walk() {
        let node = match event {
            Event::Enter(node) => node,
            Event::Leave(node) => {
                blocks -= usize::from(tree[node].kind == NodeKind::Block);
                if tree[node].kind == NodeKind::AnonymousFunction {
                    blocks = outer_blocks.pop().unwrap_or_default();
                }
                continue;
            }
        };
        let this = tree[node];
        let depth = blocks.saturating_sub(1);
        match this.kind {
            NodeKind::Block => {
                for statement in tree.children(node) {
                    roles[at(tree[statement].token)].line = line(blocks, false, false);
                }
                blocks += 1;
                if node == Tree::ROOT {
                    roles[syntax.tokens.list.len() - 1].line = line(0, false, false);
                }
            }
            NodeKind::AnonymousFunction => {
                outer_blocks.push(std::mem::replace(&mut blocks, 1));
                roles[at(this.last_token)].line = line(0, true, false);
                [this.token, this.last_token]
                    .into_iter()
                    .for_each(|token| roles[at(token)].bounds_function = true);
            }
            NodeKind::Index | NodeKind::ValueCall => roles[at(this.token)].spacing = Spacing::Suffix,
            NodeKind::Instance => roles[at(this.token) + 1].spacing = Spacing::Suffix,
            NodeKind::MemberName => {
                let stars = (0..this.token).rev().take_while(|&token| syntax.tokens[token].is_star());
                stars.for_each(|star| roles[at(star)].spacing = Spacing::Prefix);
                if this.child.is_some() {
                    roles[at(this.token) + 1].spacing = Spacing::Suffix
                }
            }
            NodeKind::Entry => {
                let is_computed = syntax.token(node).kind == TokenKind::OpenBracket;
                let colon = at(tree[tree.parts::<1>(node)[0]].last_token) + 1 + usize::from(is_computed);
                roles[colon].spacing = Spacing::Suffix;
            }
            NodeKind::Branch | NodeKind::Case | NodeKind::Catch | NodeKind::Finally => {
                // The first branch is its `if`, which has its line already.
                let first = &mut roles[at(this.token)];
                first.line = first.line.or(line(depth, true, true));
                if let (NodeKind::Case, Some(block)) = (this.kind, tree.children(node).last()) {
                    roles[at(tree[block].token)].spacing = Spacing::Suffix;
                }
            }
            NodeKind::Do => {
                roles[at(tree[tree.parts::<1>(node)[0]].last_token) + 1].line = line(depth, true, false)
            }
            NodeKind::Members => roles[at(this.token)].line = line(depth + 1, false, false),
            NodeKind::Step(step) if step.gives_old_value() => roles[at(this.token)].spacing = Spacing::Suffix,
            NodeKind::Negate | NodeKind::Not | NodeKind::BitNot | NodeKind::Address | NodeKind::Step(_) => {
                roles[at(this.token)].spacing = Spacing::Prefix;
            }
            NodeKind::If
            | NodeKind::For
            | NodeKind::ForIn
            | NodeKind::While
            | NodeKind::Switch
            | NodeKind::Try
            | NodeKind::Function
            | NodeKind::Class
            | NodeKind::Struct => {
                roles[at(this.last_token)].line = line(depth, true, false);
                if this.kind == NodeKind::ForIn {
                    roles[at(tree[tree.parts::<2>(node)[1]].token) + 1].spacing = Spacing::Spaced;
                }
            }
            _ => {}
        }
    }
    roles
}
