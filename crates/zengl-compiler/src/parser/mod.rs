//! Builds the tree from the tokens, with explicit stacks for open blocks and unfinished expressions.
//!
//! After an error the parser drops the statement and goes on, but it always opens and closes blocks, so
//! every node in the tree has the children that [`NodeKind`] lists for it.

mod blocks;
mod definitions;
mod expressions;
mod statements;

use zengl_bytecode::{BinaryOperator, Constant};

use crate::lexer::missing_minus;
use crate::tree::Parent;
use crate::{Diagnostic, Diagnostics, NodeId, NodeKind, Sources, Token, TokenId, TokenKind, Tokens, Tree};

/// The expectations that have a help text of their own.
const NAME: &str = "a name";
const EXPRESSION: &str = "an expression";

const NO_BRACES: &str = "blocks have no braces: they end in `endif`, `endfor`, `endfun` and so on";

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
    };
    while parser.kind() != TokenKind::End {
        parser.statement();
    }
    parser.close_all_blocks();
    parser.tree.close(parser.block, parser.at.saturating_sub(1));
    parser.tree
}

struct Parser<'a> {
    tokens: &'a [Token],
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
    /// Whether `def` constants have become literals.
    expanded: bool,
    /// Never past the final `End`.
    at: TokenId,
    tree: Tree,
    /// The block that receives statements.
    block: Parent,
    open: blocks::OpenBlocks,
    pending: Vec<expressions::Pending>,
    /// Whether the script defines functions named `sizeof` and `offsetof`; found when first needed.
    redefined_operators: Option<[bool; 2]>,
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

    /// Passes the current token, which is not `End`.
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

    fn error(&mut self, message: impl Into<String>, help: &str) -> Reported {
        self.diagnostics.push(Diagnostic::error(self.token().span, message).help(help));
        Reported
    }

    /// Reports that the current token is not `expected`.
    #[cold]
    fn unexpected(&mut self, expected: &str) -> Reported {
        if self.kind() != TokenKind::Invalid {
            self.diagnostics.push(self.expectation(expected));
        }
        Reported
    }

    fn expectation(&self, expected: &str) -> Diagnostic {
        let token = self.token();
        let text = self.sources.text(token.span);
        let is_constant = token.kind.is_literal() && crate::is_name(text) && Constant::named(text).is_none();
        let found = match token.kind {
            TokenKind::End => "the end of the script".to_owned(),
            _ if is_constant => format!("the `def` constant `{text}`"),
            TokenKind::String => "a string".to_owned(),
            kind if kind.is_keyword() => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        let help = match token.kind {
            TokenKind::Assign | TokenKind::Update(_) | TokenKind::CoalesceAssign
                if self.follows_operand() =>
            {
                Some("only a variable, an element or a field can be assigned; to compare, use `==`")
            }
            TokenKind::Operator(BinaryOperator::Add) if expected == EXPRESSION => {
                Some("there is no unary `+`")
            }
            TokenKind::Dot if self.ahead(1).kind == TokenKind::Number => {
                Some("a float starts with a digit: `0.5`")
            }
            TokenKind::OpenBrace | TokenKind::CloseBrace => Some(NO_BRACES),
            kind if kind.is_keyword() && expected == NAME => Some("choose a name that is not a keyword"),
            _ => None,
        };
        Diagnostic::error(token.span, format!("expected {expected}, found {found}"))
            .maybe_help(help.map(String::from))
            .awaiting_more(token.kind == TokenKind::End)
    }

    fn follows_operand(&self) -> bool {
        let previous = self.at.checked_sub(1).map(|id| self.tokens[id as usize].kind);
        previous.is_some_and(|kind| {
            kind.is_literal()
                || matches!(kind, TokenKind::Name | TokenKind::CloseParen | TokenKind::CloseBracket)
        })
    }

    fn starts_a_line(&self) -> bool {
        let Some(previous) = self.at.checked_sub(1).map(|id| self.tokens[id as usize].span) else {
            return true;
        };
        let (file, start) = (self.sources.file(previous), self.token().span.start);
        let gap = start
            .checked_sub(file.start)
            .and_then(|end| file.text.get(file.range(previous).end..end as usize));
        gap.is_none_or(|gap| gap.contains('\n'))
    }

    /// After an error, passes tokens up to a keyword, or through the `;`.
    fn skip_statement(&mut self) {
        while !self.at_keyword_or_end() && !self.eat(TokenKind::Semicolon) {
            self.advance();
        }
    }

    /// Whether a new statement surely starts here. A keyword that is used as a name does not count.
    fn at_keyword_or_end(&self) -> bool {
        let is_used_as_name =
            matches!(self.ahead(1).kind, TokenKind::Assign | TokenKind::Comma | TokenKind::CloseParen);
        self.kind() == TokenKind::End
            || (self.kind().is_keyword() && !self.kind().is_literal() && !is_used_as_name)
    }
}
