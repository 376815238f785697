//! Functions, classes and structs.

use super::{Parsed, Parser};
use crate::tree::Parent;
use crate::{Diagnostic, Name, NodeId, NodeKind, TokenKind};

impl Parser<'_> {
    pub(super) fn function_header(&mut self) {
        let allowed = matches!(self.open.innermost(), None | Some(NodeKind::Class));
        let help = "close the block before it, move the function to the top level, or write `name = fun(...) ... endfun;`";
        self.require(allowed, "a function cannot be defined inside a function or block", help);
        let keyword = self.advance();
        let name = self.definition_name();
        let parameters = self.parameters();
        self.open_statement(NodeKind::Function, keyword, std::iter::once(name).chain(parameters));
    }

    /// Those before an error are kept, so that the body is still understood.
    pub(super) fn parameters(&mut self) -> Vec<NodeId> {
        let mut parameters = Vec::new();
        let _ = self.parenthesised(|parser| {
            while parser.kind() != TokenKind::CloseParen
                || parser.tokens[parser.at as usize - 1].kind == TokenKind::Comma
            {
                parameters.push(parser.parameter()?);
                if !parser.eat(TokenKind::Comma) {
                    break;
                }
            }
            Ok(())
        });
        parameters
    }

    /// The name of a function or class, or an empty node after an error.
    fn definition_name(&mut self) -> NodeId {
        self.name(NodeKind::Word).unwrap_or_else(|_| {
            if self.ahead(1).kind == TokenKind::OpenParen {
                self.advance();
            }
            self.empty()
        })
    }

    fn parameter(&mut self) -> Parsed {
        let name = self.at;
        self.expect(TokenKind::Name, super::NAME)?;
        if !self.eat(TokenKind::Assign) {
            return Ok(self.node(NodeKind::Parameter, name, []));
        }
        let default = self.constant()?;
        Ok(self.node(NodeKind::Parameter, name, [default]))
    }

    pub(super) fn class_header(&mut self) {
        let help = "close the block before it, or move the class to the top level";
        self.require(self.open.innermost().is_none(), "a class cannot be defined inside a block", help);
        let keyword = self.advance();
        self.check_type_name();
        let name = self.definition_name();
        self.open_statement(NodeKind::Class, keyword, [name]);
    }

    fn check_type_name(&mut self) {
        let message = "a class or struct cannot be named `outer`";
        self.require(
            !self.token().is(Name::OUTER),
            message,
            "`outer x;` has a meaning of its own: choose another name",
        );
    }

    /// `name;` or `Class name, name;` in a class.
    pub(super) fn field(&mut self) -> Parsed {
        let first = self.at;
        let field = match (self.kind(), self.ahead(1).kind) {
            (TokenKind::Name, TokenKind::Name) => self.name_list(NodeKind::Declare, NodeKind::Word)?,
            (TokenKind::Name, _) => self.leaf(NodeKind::Word),
            _ => return Err(self.unexpected("a field, `fun` or `endclass`")),
        };
        match self.kind() {
            TokenKind::Comma => {
                Err(self.error("expected `;`, found `,`", "end each field with `;`: `x; y;`"))
            }
            TokenKind::Assign => Err(self.error("a field has no initial value", "assign it in a function")),
            _ => self.semicolon(first).map(|()| field),
        }
    }

    pub(super) fn struct_definition(&mut self) -> Parsed {
        let help = "move it before the function";
        self.require(!self.open.in_function(), "a struct cannot be defined inside a function", help);
        let keyword = self.token();
        let mut definition = self.tree.open(NodeKind::Struct, self.at);
        self.advance();
        self.check_type_name();
        let mut words = 0;
        while words == 0
            || (words < 3 && (self.token().is(Name::PACKED) || self.token().is(Name::BIG_ENDIAN)))
        {
            let word = self.leaf(NodeKind::Word);
            self.tree.append(&mut definition, word);
            words += 1;
        }
        while !self.token().is(Name::END_STRUCT) {
            let start = self.at;
            if self.at_keyword_or_end() {
                let error = Diagnostic::error(keyword.span, "this `struct` is never closed");
                self.diagnostics
                    .push(error.help("end it with `endstruct`").awaiting_more(self.kind() == TokenKind::End));
                return Ok(self.finish(definition));
            }
            if self.eat(TokenKind::Semicolon) {
                continue;
            }
            match self.members() {
                Ok(members) => self.tree.append(&mut definition, members),
                Err(_) => {
                    self.at = self.at.max(start + 1);
                    self.skip_statement();
                }
            }
        }
        self.advance();
        Ok(self.finish(definition))
    }

    /// `TYPE name[LENGTH], *name;`
    fn members(&mut self) -> Parsed {
        let first = self.at;
        let mut members = self.tree.open(NodeKind::Members, first);
        let word = self.name(NodeKind::Word)?;
        self.tree.append(&mut members, word);
        let names = (0..).take_while(|&distance| self.ahead(distance).kind == TokenKind::Name).count();
        self.words(&mut members, usize::from(!self.ahead(names).is_star()));
        loop {
            while self.token().is_star() {
                self.advance();
            }
            let mut member = self.tree.open(NodeKind::MemberName, self.at);
            self.expect(TokenKind::Name, "a member's name")?;
            if self.eat(TokenKind::OpenBracket) {
                let length = self.constant()?;
                self.tree.append(&mut member, length);
                self.expect(TokenKind::CloseBracket, "`]`")?;
            }
            let member = self.finish(member);
            self.tree.append(&mut members, member);
            if !self.eat(TokenKind::Comma) {
                let members = self.finish(members);
                return self.semicolon(first).map(|()| members);
            }
        }
    }

    /// Adds a run of names as words, all but its last `spared`.
    pub(super) fn words(&mut self, parent: &mut Parent, spared: usize) {
        let is_word = |token: crate::Token| token.kind == TokenKind::Name && !token.is(Name::END_STRUCT);
        while (0..=spared).all(|distance| is_word(self.ahead(distance))) {
            let word = self.leaf(NodeKind::Word);
            self.tree.append(parent, word);
        }
    }
}
