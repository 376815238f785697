//! Expressions, by operator precedence. What waits for an operand is kept on a stack.

use zengl_bytecode::{BinaryOperator, Step};

use super::{Parsed, Parser};

use crate::tree::Parent;
use crate::{Diagnostic, NodeId, NodeKind, TokenId, TokenKind};

/// A construct that waits for its next operand.
#[derive(Clone, Copy)]
pub(super) enum Pending {
    Prefix(NodeKind, TokenId),
    /// A binary operator, an assignment or a comma, with its left side and how tightly it binds.
    Infix(NodeKind, TokenId, NodeId, u8),
    Then(TokenId, NodeId),
    Else(TokenId, NodeId, NodeId),
    /// An arrow with its parameters.
    ArrowBody(Parent),
    Group(TokenId),
    Arguments(Parent),
    /// A path, and the `[` or `,` before the index.
    Index(Parent, TokenId),
    Element(Parent),
    /// A map, and the `[` before the key.
    Key(Parent, TokenId),
    /// A map or instance, and the entry with its key.
    EntryValue(Parent, Parent),
    /// A formatted string, and the `{` before the expression.
    Hole(Parent, TokenId),
}
const COMMA: u8 = 1;
/// An assignment, an arrow and the last part of `?:` take all that follows, up to a comma.
pub(super) const REST: u8 = 2;
const COALESCE: u8 = 3;

fn precedence(operator: BinaryOperator) -> u8 {
    use BinaryOperator::*;
    match operator {
        And | Or => 4,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => 5,
        BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight => 6,
        Add | AddAssign | Subtract => 7,
        Multiply | Divide | Remainder => 8,
    }
}

/// A finished operand, or `None` when something was stacked and an operand must follow.
pub(super) type Progress = Parsed<Option<NodeId>>;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        self.parse_expression(false)
    }

    /// An expression that ends at a comma.
    pub(super) fn single(&mut self) -> Parsed {
        self.parse_expression(true)
    }

    fn parse_expression(&mut self, ends_at_comma: bool) -> Parsed {
        self.pending.clear();
        loop {
            let mut operand = self.operand()?;
            while let Some(node) = operand {
                let node = self.apply_unary_operators(node);
                if let TokenKind::Operator(operator) = self.kind() {
                    self.infix(NodeKind::Binary(operator), node, precedence(operator));
                    break;
                }
                if self.kind() == TokenKind::Coalesce {
                    self.infix(NodeKind::Coalesce, node, COALESCE);
                    break;
                }
                if self.kind() == TokenKind::Question {
                    let condition = self.reduce(node, REST + 1);
                    self.stack(|token| Pending::Then(token, condition));
                    break;
                }
                let node = self.reduce(node, REST);
                let in_list = self.pending.last().map_or(ends_at_comma, |enclosing| {
                    !matches!(enclosing, Pending::Group(_) | Pending::Infix(..))
                });
                if self.kind() == TokenKind::Comma && !in_list {
                    self.infix(NodeKind::Comma, node, COMMA);
                    break;
                }
                let node = self.reduce(node, COMMA);
                match self.pending.pop() {
                    Some(enclosing) => operand = self.resume(enclosing, node)?,
                    None => return Ok(node),
                }
            }
        }
    }

    /// Passes the current token and stacks what it begins.
    #[inline]
    pub(super) fn stack(&mut self, pending: impl FnOnce(TokenId) -> Pending) -> Option<NodeId> {
        let token = self.advance();
        self.pending.push(pending(token));
        None
    }

    #[inline]
    fn infix(&mut self, kind: NodeKind, left: NodeId, level: u8) {
        let left = self.reduce(left, level);
        self.stack(|token| Pending::Infix(kind, token, left, level));
    }

    /// Finishes the waiting operators that bind at least as tightly as `level`.
    #[inline]
    fn reduce(&mut self, mut node: NodeId, level: u8) -> NodeId {
        loop {
            node = match self.pending.last() {
                Some(&Pending::Infix(kind, token, left, own)) if own >= level => {
                    self.node(kind, token, [left, node])
                }
                Some(&Pending::Else(token, condition, then)) if REST >= level => {
                    self.node(NodeKind::Conditional, token, [condition, then, node])
                }
                Some(&Pending::ArrowBody(mut function)) if REST >= level => {
                    self.tree.append(&mut function, node);
                    self.finish(function)
                }
                Some(&Pending::Prefix(NodeKind::Address, token)) => self.address(token, node),
                // Only an assignment or an arrow leaves a prefix waiting, as in `-a = 1`.
                Some(&Pending::Prefix(kind, token)) => self.node(kind, token, [node]),
                _ => return node,
            };
            self.pending.pop();
        }
    }

    fn address(&mut self, ampersand: TokenId, operand: NodeId) -> NodeId {
        if !matches!(self.tree[operand].kind, NodeKind::Variable | NodeKind::Path) {
            let message = "expected a variable, an element or a field after `&`";
            let error = Diagnostic::error(self.tokens[ampersand as usize + 1].span, message);
            self.diagnostics.push(error.help("store the value in a variable, and refer to that"));
        }
        self.node(NodeKind::Address, ampersand, [operand])
    }

    /// Prefixes bind tighter than `++` and `--` after the operand.
    #[inline]
    fn apply_unary_operators(&mut self, mut node: NodeId) -> NodeId {
        node = self.reduce(node, u8::MAX);
        loop {
            let step = match self.kind() {
                TokenKind::Increment => Step::PostIncrement,
                TokenKind::Decrement => Step::PostDecrement,
                _ => return node,
            };
            let token = self.advance();
            node = self.node(NodeKind::Step(step), token, [node]);
        }
    }

    /// Hands a whole operand to the bracket or `?` that encloses it.
    fn resume(&mut self, enclosing: Pending, node: NodeId) -> Progress {
        match enclosing {
            Pending::Group(open) => {
                self.expect(TokenKind::CloseParen, "`)`")?;
                let group = self.node(NodeKind::Group, open, [node]);
                self.postfix(group)
            }
            Pending::Then(question, condition) => {
                self.expect(TokenKind::Colon, "`:`")?;
                self.pending.push(Pending::Else(question, condition, node));
                Ok(None)
            }
            Pending::Arguments(call) => self.after_argument(call, node),
            Pending::Index(path, before) => self.after_index(path, before, node),
            Pending::Element(list) => self.after_element(list, node),
            Pending::Key(map, bracket) => self.after_key(map, bracket, node),
            Pending::EntryValue(literal, entry) => self.after_entry(literal, entry, node),
            Pending::Hole(string, brace) => self.after_hole(string, brace, node),
            Pending::Prefix(..) | Pending::Infix(..) | Pending::Else(..) | Pending::ArrowBody(_) => {
                unreachable!("operators are reduced first")
            }
        }
    }
}
