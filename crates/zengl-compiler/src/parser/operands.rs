//! Operands, with the indexes, fields and calls that follow them.

use zengl_bytecode::{BinaryOperator, Step};

use super::expressions::{Pending, Progress, REST};
use super::{Parsed, Parser};
use crate::lexer::missing_minus;
use crate::tree::Parent;
use crate::{Name, NodeId, NodeKind, TokenId, TokenKind};

/// An operand with what has followed it so far.
#[derive(Clone, Copy)]
enum Chain {
    Whole(NodeId),
    /// It ends in an index or a field, and more may join them.
    Path(Parent),
}

impl Parser<'_> {
    #[inline]
    pub(super) fn operand(&mut self) -> Progress {
        let prefix = match self.kind() {
            TokenKind::Name => return self.named_operand(),
            TokenKind::Number => return Ok(Some(self.leaf(NodeKind::Literal))),
            TokenKind::String | TokenKind::NamedValue => {
                let literal = self.leaf(NodeKind::Literal);
                return self.postfix(literal);
            }
            TokenKind::MinMagnitude => {
                if !matches!(self.pending.last(), Some(Pending::Prefix(NodeKind::Negate, _))) {
                    self.diagnostics.push(missing_minus(self.token().span));
                }
                return Ok(Some(self.leaf(NodeKind::Literal)));
            }
            TokenKind::OpenParen if self.at_arrow_parameters() => return self.arrow_function(),
            TokenKind::OpenParen => return Ok(self.stack(Pending::Group)),
            TokenKind::OpenBracket => return self.list(),
            TokenKind::OpenBrace => return self.map_or_instance(NodeKind::Map),
            TokenKind::FormatStart => return self.formatted_string(),
            TokenKind::Fun if self.at_anonymous_function() => {
                let function = self.anonymous_function()?;
                return self.postfix(function);
            }
            TokenKind::Operator(BinaryOperator::BitAnd) => NodeKind::Address,
            TokenKind::Operator(BinaryOperator::Subtract) => NodeKind::Negate,
            TokenKind::Not => NodeKind::Not,
            TokenKind::BitNot => NodeKind::BitNot,
            TokenKind::Increment => NodeKind::Step(Step::PreIncrement),
            TokenKind::Decrement => NodeKind::Step(Step::PreDecrement),
            _ => return Err(self.missing_operand()),
        };
        Ok(self.stack(|token| Pending::Prefix(prefix, token)))
    }

    #[cold]
    fn missing_operand(&mut self) -> super::Reported {
        let help = match self.kind() {
            TokenKind::Fun if !self.pending.is_empty() => {
                Some("a function in an expression has no name: `fun(a, b) ... endfun`")
            }
            _ if self.previous_kind() == Some(TokenKind::OpenHole) => {
                Some("put an expression between the braces, or write `{{` and `}}` for braces in the text")
            }
            _ => None,
        };
        self.unexpected_with(super::EXPRESSION, help)
    }

    #[inline]
    fn named_operand(&mut self) -> Progress {
        let operand = match self.ahead(1).kind {
            TokenKind::OpenParen if self.at_size_operator() => return self.size_operator().map(Some),
            TokenKind::OpenParen => {
                let call = self.tree.open(NodeKind::Call, self.at);
                self.advance();
                let Some(call) = self.open_arguments(call) else { return Ok(None) };
                call
            }
            TokenKind::FatArrow => return self.arrow_function(),
            TokenKind::OpenBrace => return self.map_or_instance(NodeKind::Instance),
            _ => self.leaf(NodeKind::Variable),
        };
        self.postfix(operand)
    }

    /// Passes the `(`. Gives the call if it has no arguments, and else stacks it.
    #[inline]
    fn open_arguments(&mut self, call: Parent) -> Option<NodeId> {
        self.advance();
        if self.eat(TokenKind::CloseParen) {
            return Some(self.finish(call));
        }
        self.pending.push(Pending::Arguments(call));
        None
    }

    pub(super) fn after_argument(&mut self, mut call: Parent, argument: NodeId) -> Progress {
        self.tree.append(&mut call, argument);
        if self.kind() == TokenKind::Comma {
            return Ok(self.stack(|_| Pending::Arguments(call)));
        }
        self.expect(TokenKind::CloseParen, "`,` or `)`")?;
        let call = self.finish(call);
        self.postfix(call)
    }

    pub(super) fn after_index(&mut self, mut path: Parent, before: TokenId, value: NodeId) -> Progress {
        let more = self.kind() == TokenKind::Comma;
        if self.kind() == TokenKind::Colon {
            return Err(self.unexpected_with("`,` or `]`", Some("take a part with `listSlice` or `strSub`")));
        }
        if !more {
            self.expect(TokenKind::CloseBracket, "`,` or `]`")?;
        }
        let index = self.node(NodeKind::Index, before, [value]);
        self.tree.append(&mut path, index);
        if more {
            Ok(self.stack(|comma| Pending::Index(path, comma)))
        } else {
            self.extend(Chain::Path(path))
        }
    }

    /// Reads what follows a whole operand.
    #[inline]
    pub(super) fn postfix(&mut self, operand: NodeId) -> Progress {
        match self.kind() {
            TokenKind::OpenBracket | TokenKind::Dot | TokenKind::Arrow | TokenKind::OpenParen => {
                self.extend(Chain::Whole(operand))
            }
            _ => self.assignment(operand),
        }
    }

    fn extend(&mut self, mut chain: Chain) -> Progress {
        loop {
            let is_method = self.kind() == TokenKind::Dot
                && self.ahead(1).kind == TokenKind::Name
                && self.ahead(2).kind == TokenKind::OpenParen;
            if is_method || self.kind() == TokenKind::OpenParen {
                let target = self.whole(chain);
                let kind = if is_method { NodeKind::MethodCall } else { NodeKind::ValueCall };
                let mut call = self.tree.open(kind, self.at + TokenId::from(is_method));
                self.tree.append(&mut call, target);
                self.at += 2 * TokenId::from(is_method);
                let Some(call) = self.open_arguments(call) else { return Ok(None) };
                chain = Chain::Whole(call);
                continue;
            }
            if !matches!(self.kind(), TokenKind::OpenBracket | TokenKind::Dot | TokenKind::Arrow) {
                let operand = self.whole(chain);
                return self.assignment(operand);
            }
            let mut path = self.path(chain);
            let step = if self.kind() != TokenKind::OpenBracket {
                self.advance();
                self.name(NodeKind::Field)?
            } else if self.ahead(1).kind == TokenKind::CloseBracket {
                self.at += 2;
                self.node(NodeKind::Index, self.at - 2, [])
            } else {
                return Ok(self.stack(|bracket| Pending::Index(path, bracket)));
            };
            self.tree.append(&mut path, step);
            chain = Chain::Path(path);
        }
    }

    #[inline]
    fn whole(&mut self, chain: Chain) -> NodeId {
        match chain {
            Chain::Whole(node) => node,
            Chain::Path(path) => self.finish(path),
        }
    }

    #[inline]
    fn path(&mut self, chain: Chain) -> Parent {
        match chain {
            Chain::Whole(head) => {
                let mut path = self.tree.open(NodeKind::Path, self.at);
                self.tree.append(&mut path, head);
                path
            }
            Chain::Path(path) => path,
        }
    }

    /// Stacks the assignment that follows `target`, if one does and can.
    #[inline]
    fn assignment(&mut self, target: NodeId) -> Progress {
        let kind = match self.kind() {
            TokenKind::Assign => NodeKind::Assign,
            TokenKind::Update(operator) => NodeKind::Update(operator),
            TokenKind::CoalesceAssign => NodeKind::CoalesceAssign,
            _ => return Ok(Some(target)),
        };
        let kind = match (self.tree[target].kind, kind) {
            (NodeKind::Variable | NodeKind::Path, _) => kind,
            (NodeKind::List, NodeKind::Assign) => self.check_places(target).map(|()| NodeKind::Unpack)?,
            _ => return Ok(Some(target)),
        };
        Ok(self.stack(|token| Pending::Infix(kind, token, target, REST)))
    }

    /// Whether the current name is `sizeof` or `offsetof`, and the script has no such function.
    fn at_size_operator(&mut self) -> bool {
        const OPERATORS: [Name; 2] = [Name::SIZEOF, Name::OFFSETOF];
        let Some(which) = OPERATORS.iter().position(|&name| self.token().is(name)) else { return false };
        let is_defined = |name| {
            let mut in_class = false;
            self.all_tokens.windows(2).any(|pair| {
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
