//! Builds the tree from the tokens, with explicit stacks for open blocks and unfinished expressions.
//!
//! After an error the parser drops the statement and goes on, but it always opens and closes blocks, so
//! every node in the tree has the children that [`NodeKind`] lists for it.

mod anonymous;
mod blocks;
mod definitions;
mod expressions;
mod habits;
mod headers;
mod literals;
mod operands;
mod recovery;
mod statements;

use zengl_bytecode::BinaryOperator;

use crate::lexer::missing_minus;
use crate::tree::Parent;
use crate::{Diagnostics, NodeId, NodeKind, Sources, Token, TokenId, TokenKind, Tokens, Tree};

/// The expectations that have a help text of their own.
const NAME: &str = "a name";
const EXPRESSION: &str = "an expression";

/// An error has been reported, and the construct is given up.
struct Reported;

type Parsed<T = NodeId> = Result<T, Reported>;

pub(crate) fn parse(
    tokens: &Tokens,
    sources: &Sources,
    expanded: bool,
    diagnostics: &mut Diagnostics,
) -> Tree {
    let mut tree = Tree::with_capacity(tokens.list.len() + 1);
    let root = tree.open(NodeKind::Block, 0);
    let mut parser = Parser {
        all_tokens: &tokens.list,
        tokens: &tokens.list,
        sources,
        diagnostics,
        expanded,
        at: 0,
        tree,
        block: root,
        open: blocks::OpenBlocks::default(),
        pending: Vec::new(),
        redefined_operators: None,
        bodies: anonymous::Bodies::default(),
    };
    parser.statements();
    parser.anonymous_bodies();
    parser.tree
}

struct Parser<'a> {
    all_tokens: &'a [Token],
    /// The tokens up to where parsing stops: the `End`, or the `endfun` of an anonymous function.
    tokens: &'a [Token],
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
    /// Whether `def` constants have become literals.
    expanded: bool,
    /// Never past the last of `tokens`.
    at: TokenId,
    tree: Tree,
    /// The block that receives statements.
    block: Parent,
    open: blocks::OpenBlocks,
    pending: Vec<expressions::Pending>,
    /// Whether the script defines functions named `sizeof` and `offsetof`; found when first needed.
    redefined_operators: Option<[bool; 2]>,
    bodies: anonymous::Bodies,
}

impl Parser<'_> {
    #[inline]
    fn token(&self) -> Token {
        self.tokens[self.at as usize]
    }

    #[inline]
    fn kind(&self) -> TokenKind {
        self.token().kind
    }

    #[inline]
    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at as usize + distance).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn at_end(&self) -> bool {
        self.at as usize + 1 == self.tokens.len()
    }

    /// Passes the current token, which is not the last.
    #[inline]
    fn advance(&mut self) -> TokenId {
        self.at += 1;
        self.at - 1
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        self.at += TokenId::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind, expected: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    /// Makes a node that ends at the last token passed.
    #[inline]
    fn node<const N: usize>(&mut self, kind: NodeKind, token: TokenId, children: [NodeId; N]) -> NodeId {
        let mut parent = self.tree.open(kind, token);
        for child in children {
            self.tree.append(&mut parent, child);
        }
        self.finish(parent)
    }

    #[inline]
    fn finish(&mut self, parent: Parent) -> NodeId {
        self.tree.close(parent, self.at.saturating_sub(1))
    }

    /// Passes the current token and makes a node of it.
    #[inline]
    fn leaf(&mut self, kind: NodeKind) -> NodeId {
        let token = self.advance();
        self.tree.open(kind, token).node
    }

    fn empty(&mut self) -> NodeId {
        self.tree.open(NodeKind::Empty, self.at.saturating_sub(1)).node
    }

    fn name(&mut self, kind: NodeKind) -> Parsed {
        if self.kind() == TokenKind::Name { Ok(self.leaf(kind)) } else { Err(self.unexpected(NAME)) }
    }

    /// A literal, which unless it is a string may follow a `-`.
    fn constant(&mut self) -> Parsed {
        let sign = self.at;
        let negative = self.eat(TokenKind::Operator(BinaryOperator::Subtract));
        match self.kind() {
            TokenKind::Number | TokenKind::NamedValue => {}
            TokenKind::String if !negative => {}
            TokenKind::Name if !self.expanded => {}
            TokenKind::MinMagnitude if negative => {}
            TokenKind::MinMagnitude => self.diagnostics.push(missing_minus(self.token().span)),
            _ if negative => return Err(self.unexpected("a number")),
            _ => return Err(self.unexpected("a number, a string or a `def` constant")),
        }
        let literal = self.leaf(NodeKind::Literal);
        Ok(if negative { self.node(NodeKind::Negate, sign, [literal]) } else { literal })
    }
}
