//! Words syntax errors, and finds where to go on after one.

use zengl_bytecode::{BinaryOperator, Constant};

use super::{EXPRESSION, NAME, Parser, Reported};
use crate::{Diagnostic, TokenKind};

pub(super) const NO_BRACES: &str = "blocks have no braces: they end in `endif`, `endfor`, `endfun` and so on";

impl Parser<'_> {
    pub(super) fn error(&mut self, message: impl Into<String>, help: &str) -> Reported {
        self.diagnostics.push(Diagnostic::error(self.token().span, message).help(help));
        Reported
    }

    /// Reports that the current token is not `expected`.
    #[cold]
    pub(super) fn unexpected(&mut self, expected: &str) -> Reported {
        self.unexpected_with(expected, None)
    }

    /// The same, with the help that fits this place, if there is one.
    #[cold]
    pub(super) fn unexpected_with(&mut self, expected: &str, help: Option<&str>) -> Reported {
        if self.kind() != TokenKind::Invalid {
            self.diagnostics.push(self.expectation(expected).maybe_help(help.map(String::from)));
        }
        Reported
    }

    pub(super) fn expectation(&self, expected: &str) -> Diagnostic {
        let token = self.token();
        let text = self.sources.text(token.span);
        let is_constant = token.kind.is_literal() && crate::is_name(text) && Constant::named(text).is_none();
        let found = match token.kind {
            TokenKind::End => "the end of the script".to_owned(),
            _ if is_constant => format!("the `def` constant `{text}`"),
            TokenKind::String | TokenKind::FormatStart => "a string".to_owned(),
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
            TokenKind::FatArrow => Some(
                "the parameters before `=>` are bare names; for defaults write `fun(a, b = 1) ... endfun`",
            ),
            TokenKind::Print | TokenKind::Return | TokenKind::Throw | TokenKind::If
                if self.previous_kind() == Some(TokenKind::FatArrow) =>
            {
                Some("`=>` takes one expression; for statements write `fun(x) ... endfun`")
            }
            TokenKind::OpenBrace => Some(NO_BRACES),
            TokenKind::CloseBrace if self.pending.is_empty() => Some(NO_BRACES),
            kind if kind.is_keyword() && expected == NAME => Some("choose a name that is not a keyword"),
            _ => self.habit(),
        };
        Diagnostic::error(token.span, format!("expected {expected}, found {found}"))
            .maybe_help(help.map(String::from))
            .awaiting_more(token.kind == TokenKind::End)
    }

    pub(super) fn previous_kind(&self) -> Option<TokenKind> {
        self.at.checked_sub(1).map(|id| self.tokens[id as usize].kind)
    }

    fn follows_operand(&self) -> bool {
        self.previous_kind().is_some_and(|kind| {
            kind.is_literal()
                || matches!(kind, TokenKind::Name | TokenKind::CloseParen | TokenKind::CloseBracket)
        })
    }

    pub(super) fn starts_a_line(&self) -> bool {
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
    pub(super) fn skip_statement(&mut self) {
        while !self.at_keyword_or_end() && !self.eat(TokenKind::Semicolon) {
            self.skip();
        }
    }

    /// Passes a token, or a whole anonymous function.
    pub(super) fn skip(&mut self) {
        if self.at_anonymous_function() {
            self.at = self.end_of_function();
        }
        if !self.at_end() {
            self.advance();
        }
    }

    /// Whether a new statement surely starts here. A keyword that is used as a name does not count.
    pub(super) fn at_keyword_or_end(&self) -> bool {
        let is_used_as_name =
            matches!(self.ahead(1).kind, TokenKind::Assign | TokenKind::Comma | TokenKind::CloseParen);
        let is_operand = self.kind().is_literal() || self.at_anonymous_function();
        self.at_end() || (self.kind().is_keyword() && !is_operand && !is_used_as_name)
    }
}
