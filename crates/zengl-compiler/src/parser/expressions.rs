//! Expressions, by operator precedence. What waits for an operand is kept on a stack.

use zengl_bytecode::{BinaryOperator, Step};

use super::{Parsed, Parser};
use crate::lexer::missing_minus;
use crate::tree::Parent;
use crate::{Name, NodeId, NodeKind, TokenId, TokenKind};

/// A construct that waits for its next operand.
#[derive(Clone, Copy)]
pub(super) enum Pending {
    Prefix(NodeKind, TokenId),
    /// A binary operator, an assignment or a comma, with its left side and how tightly it binds.
    Infix(NodeKind, TokenId, NodeId, u8),
    Then(TokenId, NodeId),
    Else(TokenId, NodeId, NodeId),
    Group(TokenId),
    Arguments(Parent),
    Index(Path, TokenId),
}

#[derive(Clone, Copy)]
pub(super) struct Path {
    parent: Parent,
    head: Head,
}

/// What a path starts with, which decides what may follow it.
#[derive(Clone, Copy, PartialEq)]
enum Head {
    Variable,
    /// A variable after the `&` at this token.
    Address(TokenId),
    Call,
}

const COMMA: u8 = 1;
/// An assignment and the last part of `?:` take all that follows, up to a comma.
const REST: u8 = 2;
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
type Progress = Parsed<Option<NodeId>>;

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
    fn stack(&mut self, pending: impl FnOnce(TokenId) -> Pending) -> Option<NodeId> {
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
                // Only an assignment leaves a prefix waiting, as in `-a = 1`.
                Some(&Pending::Prefix(kind, token)) => self.node(kind, token, [node]),
                _ => return node,
            };
            self.pending.pop();
        }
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
                Ok(Some(self.node(NodeKind::Group, open, [node])))
            }
            Pending::Then(question, condition) => {
                self.expect(TokenKind::Colon, "`:`")?;
                self.pending.push(Pending::Else(question, condition, node));
                Ok(None)
            }
            Pending::Arguments(mut call) => {
                self.tree.append(&mut call, node);
                if self.kind() == TokenKind::Comma {
                    return Ok(self.stack(|_| Pending::Arguments(call)));
                }
                self.finish_call(call)
            }
            Pending::Index(mut path, before) => {
                let more = self.kind() == TokenKind::Comma;
                if !more {
                    self.expect(TokenKind::CloseBracket, "`,` or `]`")?;
                }
                let index = self.node(NodeKind::Index, before, [node]);
                self.tree.append(&mut path.parent, index);
                if more {
                    Ok(self.stack(|comma| Pending::Index(path, comma)))
                } else {
                    self.continue_path(path)
                }
            }
            Pending::Prefix(..) | Pending::Infix(..) | Pending::Else(..) => {
                unreachable!("operators are reduced first")
            }
        }
    }

    #[inline]
    fn operand(&mut self) -> Progress {
        let prefix = match self.kind() {
            TokenKind::Name => return self.named_operand(),
            TokenKind::Number | TokenKind::String | TokenKind::NamedValue => {
                return Ok(Some(self.leaf(NodeKind::Literal)));
            }
            TokenKind::OpenBrace if self.ahead(1).kind == TokenKind::CloseBrace => {
                self.at += 2;
                return Ok(Some(self.node(NodeKind::Map, self.at - 2, [])));
            }
            TokenKind::MinMagnitude => {
                if !matches!(self.pending.last(), Some(Pending::Prefix(NodeKind::Negate, _))) {
                    self.diagnostics.push(missing_minus(self.token().span));
                }
                return Ok(Some(self.leaf(NodeKind::Literal)));
            }
            TokenKind::OpenParen => return Ok(self.stack(Pending::Group)),
            TokenKind::Operator(BinaryOperator::BitAnd) => {
                let head = Head::Address(self.advance());
                if self.kind() != TokenKind::Name {
                    return Err(self.unexpected("a variable, an element or a field after `&`"));
                }
                let variable = self.leaf(NodeKind::Variable);
                return self.start_path(variable, head);
            }
            TokenKind::Operator(BinaryOperator::Subtract) => NodeKind::Negate,
            TokenKind::Not => NodeKind::Not,
            TokenKind::BitNot => NodeKind::BitNot,
            TokenKind::Increment => NodeKind::Step(Step::PreIncrement),
            TokenKind::Decrement => NodeKind::Step(Step::PreDecrement),
            _ => return Err(self.unexpected(super::EXPRESSION)),
        };
        Ok(self.stack(|token| Pending::Prefix(prefix, token)))
    }

    #[inline]
    fn named_operand(&mut self) -> Progress {
        let call = match self.ahead(1).kind {
            TokenKind::OpenParen if self.at_size_operator() => return self.size_operator().map(Some),
            TokenKind::OpenParen => self.tree.open(NodeKind::Call, self.at),
            TokenKind::Dot
                if self.ahead(2).kind == TokenKind::Name && self.ahead(3).kind == TokenKind::OpenParen =>
            {
                let class = self.leaf(NodeKind::Word);
                self.advance();
                let mut call = self.tree.open(NodeKind::MethodCall, self.at);
                self.tree.append(&mut call, class);
                call
            }
            _ => {
                let variable = self.leaf(NodeKind::Variable);
                return self.start_path(variable, Head::Variable);
            }
        };
        self.at += 2;
        if self.kind() == TokenKind::CloseParen {
            return self.finish_call(call);
        }
        self.pending.push(Pending::Arguments(call));
        Ok(None)
    }

    fn finish_call(&mut self, call: Parent) -> Progress {
        self.expect(TokenKind::CloseParen, "`,` or `)`")?;
        let call = self.finish(call);
        self.start_path(call, Head::Call)
    }

    #[inline]
    fn start_path(&mut self, first: NodeId, head: Head) -> Progress {
        if !matches!(self.kind(), TokenKind::OpenBracket | TokenKind::Dot | TokenKind::Arrow) {
            return Ok(self.finish_place(first, head));
        }
        let mut parent = self.tree.open(NodeKind::Path, self.at);
        self.tree.append(&mut parent, first);
        self.continue_path(Path { parent, head })
    }

    fn continue_path(&mut self, mut path: Path) -> Progress {
        loop {
            let step = match self.kind() {
                TokenKind::OpenBracket
                    if self.ahead(1).kind != TokenKind::CloseBracket || path.head == Head::Call =>
                {
                    return Ok(self.stack(|bracket| Pending::Index(path, bracket)));
                }
                TokenKind::OpenBracket => {
                    self.at += 2;
                    self.node(NodeKind::Index, self.at - 2, [])
                }
                TokenKind::Dot | TokenKind::Arrow if path.head == Head::Call => {
                    let help = "store it in a variable that is declared with its class or struct";
                    return Err(self.error("the result of a call has no fields", help));
                }
                TokenKind::Dot | TokenKind::Arrow => {
                    self.advance();
                    let field = self.name(NodeKind::Field)?;
                    if self.kind() == TokenKind::OpenParen {
                        let help = "call it on its class and pass the object: `Class.method(object)`";
                        return Err(self.error("a method cannot be called on an object", help));
                    }
                    field
                }
                _ => break,
            };
            self.tree.append(&mut path.parent, step);
        }
        let node = self.finish(path.parent);
        Ok(self.finish_place(node, path.head))
    }

    #[inline]
    fn finish_place(&mut self, place: NodeId, head: Head) -> Option<NodeId> {
        let kind = match (head, self.kind()) {
            (Head::Address(ampersand), _) => return Some(self.node(NodeKind::Address, ampersand, [place])),
            (Head::Variable, TokenKind::Assign) => NodeKind::Assign,
            (Head::Variable, TokenKind::Update(operator)) => NodeKind::Update(operator),
            (Head::Variable, TokenKind::CoalesceAssign) => NodeKind::CoalesceAssign,
            _ => return Some(place),
        };
        self.stack(|token| Pending::Infix(kind, token, place, REST))
    }

    /// Whether the current name is `sizeof` or `offsetof`, and the script has no such function.
    fn at_size_operator(&mut self) -> bool {
        const OPERATORS: [Name; 2] = [Name::SIZEOF, Name::OFFSETOF];
        let Some(which) = OPERATORS.iter().position(|&name| self.token().is(name)) else { return false };
        let is_defined = |name| {
            let mut in_class = false;
            self.tokens.windows(2).any(|pair| {
                in_class =
                    pair[0].kind == TokenKind::Class || (in_class && pair[0].kind != TokenKind::EndClass);
                !in_class && pair[0].kind == TokenKind::Fun && pair[1].is(name)
            })
        };
        !self.redefined_operators.get_or_insert_with(|| OPERATORS.map(is_defined))[which]
    }

    fn size_operator(&mut self) -> Parsed {
        let is_sizeof = self.token().is(Name::SIZEOF);
        let mut operator =
            self.tree.open(if is_sizeof { NodeKind::SizeOf } else { NodeKind::OffsetOf }, self.at);
        self.at += 2;
        let first = self.name(NodeKind::Word)?;
        self.tree.append(&mut operator, first);
        if is_sizeof {
            self.words(&mut operator, 0);
        } else {
            self.expect(TokenKind::Comma, "`,` and a member")?;
            let member = self.name(NodeKind::Word)?;
            self.tree.append(&mut operator, member);
        }
        self.expect(TokenKind::CloseParen, "`)`")?;
        Ok(self.finish(operator))
    }
}
