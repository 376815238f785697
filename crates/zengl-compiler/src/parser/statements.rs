//! Tells statements apart, and parses those that end in `;`.

use super::blocks::Target;
use super::recovery::NO_BRACES;
use super::{Parsed, Parser};
use crate::{Diagnostic, KEYWORDS, Name, NodeId, NodeKind, TokenKind, did_you_mean};

impl Parser<'_> {
    /// Fills the current block with all statements up to the last token.
    pub(super) fn statements(&mut self) -> NodeId {
        while !self.at_end() {
            self.statement();
        }
        self.close_all_blocks();
        self.finish(self.block)
    }

    /// Parses one statement, or one header or end of a block. It passes at least one token.
    fn statement(&mut self) {
        let start = self.at;
        if self.kind() != TokenKind::Name
            && self.ahead(1).kind == TokenKind::Assign
            && self.kind().is_keyword()
        {
            self.unexpected(super::NAME);
            self.advance();
            return self.skip_statement();
        }
        if self.eat(TokenKind::Semicolon) || self.block_keyword() {
            return;
        }
        match self.simple_statement() {
            Ok(statement) => self.tree.append(&mut self.block, statement),
            Err(_) => {
                self.at = self.at.max(start + 1);
                self.skip_statement();
            }
        }
    }

    fn simple_statement(&mut self) -> Parsed {
        let (first, owner) = (self.at, self.open.innermost());
        let is_declaration = self.kind() == TokenKind::Name && self.ahead(1).kind == TokenKind::Name;
        if is_declaration && self.token().is(Name::STRUCT) && owner != Some(NodeKind::Class) {
            if !matches!(self.ahead(2).kind, TokenKind::Semicolon | TokenKind::Comma) {
                return self.struct_definition();
            }
        } else if owner == Some(NodeKind::Class) {
            return self.field();
        }
        if owner == Some(NodeKind::Switch) && !self.open.has_part() {
            return Err(self.unexpected("`case`, `default` or `endswitch`"));
        }
        let statement = match self.kind() {
            TokenKind::Print => self.print_statement()?,
            TokenKind::Return => self.return_statement()?,
            TokenKind::Break => {
                self.check_jump(self.open.targets().of_break, "loop or `switch`");
                self.leaf(NodeKind::Break)
            }
            TokenKind::Continue => {
                self.check_jump(self.open.targets().of_continue, "loop");
                self.leaf(NodeKind::Continue)
            }
            TokenKind::Throw => {
                let keyword = self.advance();
                let value = self.expression()?;
                self.node(NodeKind::Throw, keyword, [value])
            }
            TokenKind::OpenBrace
                if self.ahead(1).kind == TokenKind::Name && self.ahead(2).kind == TokenKind::Comma =>
            {
                let help = "only a list can be unpacked: `[a, b] = [m.a, m.b];`";
                return Err(self.unexpected_with("a statement", Some(help)));
            }
            TokenKind::OpenBrace if !self.at_map() => {
                return Err(self.unexpected_with("a statement", Some(NO_BRACES)));
            }
            TokenKind::Use => {
                let help = "move it to the top of the script";
                self.require(owner.is_none(), "`use` must stand outside functions and blocks", help);
                self.name_list(NodeKind::Use, NodeKind::Word)?
            }
            TokenKind::Global => {
                let help = if self.open.in_function() {
                    "move it out of the block, to the start of the function"
                } else {
                    "remove it: at the top level every variable is global"
                };
                self.require(
                    matches!(owner, Some(NodeKind::Function | NodeKind::AnonymousFunction)),
                    "`global` must stand directly in a function",
                    help,
                );
                self.name_list(NodeKind::Global, NodeKind::Variable)?
            }
            _ if is_declaration && self.token().is(Name::OUTER) => {
                let help = if self.open.in_function() {
                    "a named function reaches a global with `global`"
                } else {
                    "remove it"
                };
                self.require(self.open.is_anonymous, "`outer` is outside any anonymous function", help);
                self.name_list(NodeKind::Outer, NodeKind::Variable)?
            }
            _ if is_declaration && self.misspelt_keyword().is_none() => {
                self.name_list(NodeKind::Declare, NodeKind::Variable)?
            }
            _ => {
                let value = self.expression()?;
                self.node(NodeKind::Evaluate, first, [value])
            }
        };
        self.semicolon(first)?;
        Ok(statement)
    }

    /// Whether the `{` at the start of a statement begins a map, and not a block as C would have it.
    fn at_map(&self) -> bool {
        match self.ahead(1).kind {
            TokenKind::OpenBracket | TokenKind::Operator(_) | TokenKind::End => true,
            TokenKind::CloseBrace => {
                !self.ahead(2).kind.is_keyword() && self.ahead(2).kind != TokenKind::Name
            }
            _ => self.ahead(2).kind == TokenKind::Colon,
        }
    }

    fn check_jump(&mut self, target: Target, wanted: &str) {
        let keyword = self.sources.text(self.token().span);
        let (problem, help) = match target {
            Target::Reachable => return,
            Target::BeyondFinally => ("cannot leave `finally`".to_owned(), "move it after the `endtry`"),
            Target::None if self.open.is_anonymous => {
                (format!("is outside any {wanted}"), "leave a function with `return`")
            }
            Target::None => (format!("is outside any {wanted}"), "remove it"),
        };
        self.error(format!("`{keyword}` {problem}"), help);
    }

    /// A would-be declaration that goes on as no declaration can, such as `pritn a + 1`.
    fn misspelt_keyword(&self) -> Option<String> {
        let may_be_declaration = matches!(self.ahead(2).kind, TokenKind::Semicolon | TokenKind::Comma);
        if may_be_declaration { None } else { self.keyword_like(self.at) }
    }

    fn keyword_like(&self, token: u32) -> Option<String> {
        let token = self.tokens[token as usize];
        match (token.kind, self.sources.text(token.span)) {
            (TokenKind::Name, "function" | "func" | "fn") => Some("a function starts with `fun`".into()),
            (TokenKind::Name, "var" | "let") => {
                Some("a variable needs no declaration: just assign to it".into())
            }
            (TokenKind::Name, "raise") => Some("did you mean `throw`?".into()),
            (TokenKind::Name, "except") => Some("did you mean `catch`?".into()),
            (TokenKind::Name, "echo") => Some("did you mean `print`?".into()),
            (TokenKind::Name, "elseif" | "elsif") => Some("did you mean `elif`?".into()),
            (TokenKind::Name, text) => did_you_mean(text, KEYWORDS.map(|keyword| keyword.0)),
            _ => None,
        }
    }

    fn print_statement(&mut self) -> Parsed {
        let mut print = self.tree.open(NodeKind::Print, self.at);
        loop {
            self.advance();
            let part = self.single()?;
            self.tree.append(&mut print, part);
            if self.kind() != TokenKind::Comma {
                return Ok(self.finish(print));
            }
        }
    }

    fn return_statement(&mut self) -> Parsed {
        self.require(self.open.in_function(), "`return` is outside any function", "remove it");
        let keyword = self.advance();
        if self.kind() == TokenKind::Semicolon {
            return Ok(self.node(NodeKind::Return, keyword, []));
        }
        let value = self.expression()?;
        Ok(self.node(NodeKind::Return, keyword, [value]))
    }

    /// Reports the current token unless it is `allowed` here. Parsing goes on either way.
    pub(super) fn require(&mut self, allowed: bool, message: &str, help: &str) {
        if !allowed {
            self.error(message, help);
        }
    }

    /// The current token, then names separated by commas.
    pub(super) fn name_list(&mut self, kind: NodeKind, each: NodeKind) -> Parsed {
        let mut list = self.tree.open(kind, self.at);
        self.advance();
        loop {
            let name = self.name(each)?;
            self.tree.append(&mut list, name);
            if !self.eat(TokenKind::Comma) {
                return Ok(self.finish(list));
            }
        }
    }

    /// Ends the statement that starts at `first`. If only the `;` is missing, the statement is kept.
    pub(super) fn semicolon(&mut self, first: u32) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.kind() == TokenKind::Invalid {
            return Err(super::Reported);
        }
        let at_line_start = self.starts_a_line();
        let mut error: Diagnostic = self.expectation("`;`");
        if at_line_start {
            error = error.related(self.tokens[self.at as usize - 1].span.after(), "add `;` here");
        }
        error.help.get_or_insert_with(|| "a statement ends in `;`".to_owned());
        if self.tokens[first as usize].kind == TokenKind::Fun {
            error = error.help("a function that stands alone needs a name: `fun name(a, b)`");
        }
        let is_short = self.at == first + 1 || self.tokens[first as usize + 1].kind == TokenKind::Name;
        let is_header = self.tokens[self.at as usize - 1].kind == TokenKind::CloseParen;
        let misspelt = (is_short || is_header).then(|| self.keyword_like(first)).flatten();
        self.diagnostics.push(error.maybe_help(misspelt));
        if at_line_start { Ok(()) } else { Err(super::Reported) }
    }
}
