//! What stands between the keyword of a statement and its block.

use super::{Parsed, Parser};
use crate::{Name, NodeId, NodeKind, TokenId, TokenKind};

impl Parser<'_> {
    pub(super) fn caught_variable(&mut self) -> NodeId {
        if self.kind() != TokenKind::OpenParen {
            return self.empty();
        }
        let variable = self.parenthesised(|parser| {
            let variable = parser.name(NodeKind::Variable)?;
            if parser.kind() == TokenKind::CloseParen {
                return Ok(variable);
            }
            Err(parser.unexpected_with("`)`", Some("write `catch(e)`: it takes every error, as a map")))
        });
        variable.unwrap_or_else(|_| self.empty())
    }

    pub(super) fn case_constant(&mut self) -> NodeId {
        let constant =
            self.constant().and_then(|constant| self.expect(TokenKind::Colon, "`:`").map(|()| constant));
        constant.unwrap_or_else(|_| {
            while !self.at_keyword_or_end() && !self.eat(TokenKind::Colon) && !self.eat(TokenKind::Semicolon)
            {
                self.advance();
            }
            self.empty()
        })
    }

    pub(super) fn condition(&mut self, may_be_empty: bool) -> NodeId {
        let parse = |parser: &mut Self| {
            if may_be_empty { parser.optional_expression(TokenKind::CloseParen) } else { parser.expression() }
        };
        self.parenthesised(parse).unwrap_or_else(|_| self.empty())
    }

    fn optional_expression(&mut self, follower: TokenKind) -> Parsed {
        if self.kind() == follower { Ok(self.empty()) } else { self.expression() }
    }

    /// Parses a header in parentheses. After an error it passes what is left of the header.
    pub(super) fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.at;
        let parsed = self.expect(TokenKind::OpenParen, "`(`").and_then(|()| inside(self));
        let parsed = parsed.and_then(|value| self.expect(TokenKind::CloseParen, "`)`").map(|()| value));
        if parsed.is_err() {
            let nesting =
                |kind| i64::from(kind == TokenKind::OpenParen) - i64::from(kind == TokenKind::CloseParen);
            let passed = &self.tokens[start as usize..self.at as usize];
            let mut depth: i64 = passed.iter().map(|token| nesting(token.kind)).sum();
            while !self.at_keyword_or_end() && !self.starts_a_line() {
                let kind = self.kind();
                self.skip();
                depth += nesting(kind);
                if kind == TokenKind::CloseParen && depth <= 0 {
                    break;
                }
            }
        }
        parsed
    }

    pub(super) fn for_header(&mut self) {
        let keyword = self.advance();
        let has_key = self.ahead(2).kind == TokenKind::Comma && self.ahead(4).is(Name::IN);
        let is_for_in = has_key || self.ahead(2).is(Name::IN);
        let header = self
            .parenthesised(|parser| if is_for_in { parser.iteration(has_key) } else { parser.counting() });
        match header {
            Ok(parts) => {
                self.open_statement(if is_for_in { NodeKind::ForIn } else { NodeKind::For }, keyword, parts)
            }
            Err(_) => {
                let parts = [self.empty(), self.empty(), self.empty()];
                self.open_statement(NodeKind::For, keyword, parts);
            }
        }
    }

    fn iteration(&mut self, has_key: bool) -> Parsed<[NodeId; 3]> {
        let key = if has_key { self.name(NodeKind::Variable)? } else { self.empty() };
        self.at += TokenId::from(has_key);
        let value = self.name(NodeKind::Variable)?;
        self.advance();
        Ok([key, value, self.expression()?])
    }

    fn counting(&mut self) -> Parsed<[NodeId; 3]> {
        let start = self.optional_expression(TokenKind::Semicolon)?;
        self.expect(TokenKind::Semicolon, "`;`")?;
        let condition = self.optional_expression(TokenKind::Semicolon)?;
        self.expect(TokenKind::Semicolon, "`;`")?;
        Ok([start, condition, self.optional_expression(TokenKind::CloseParen)?])
    }
}
