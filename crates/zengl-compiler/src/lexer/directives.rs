//! `def` and `inc`, which act on the tokens before they are parsed.

use zengl_bytecode::{BinaryOperator, Constant};

use super::scanner::Scanner;
use super::{Definition, Lexer, Tokens, missing_minus, negated};
use crate::{Diagnostic, Files, Name, Severity, Token, TokenKind, did_you_mean};

/// A directive of the right form.
pub(super) enum Directive {
    Def { name: Token, negative: bool, value: Token },
    Inc { path: Token },
}

impl Tokens {
    /// The literal that `token` stands for if it is a `def` constant, else `token` itself.
    #[inline]
    pub(super) fn expand(&self, token: Token) -> Token {
        if token.kind != TokenKind::Name || self.definitions.is_empty() {
            return token;
        }
        self.definitions.get(&token.name()).map_or(token, |found| Token { span: token.span, ..found.value })
    }
}

impl Scanner<'_> {
    /// Reads the rest of the directive that `keyword` starts.
    pub fn directive(&mut self, keyword: Token) -> Option<Directive> {
        self.tokens.directives.push(keyword);
        let is_def = keyword.kind == TokenKind::Def;
        let parsed = if is_def { self.def_operands() } else { self.inc_operand() }.and_then(|directive| {
            self.operand("`;`", |token| token.kind == TokenKind::Semicolon).map(|_| directive)
        });
        let (mut token, expected) = match parsed {
            Ok(directive) => return Some(directive),
            Err(fault) => fault,
        };
        if token.kind != TokenKind::Invalid {
            let help = if is_def {
                "write `def NAME VALUE;`, where VALUE is one literal or earlier constant"
            } else {
                "write `inc 'PATH';`"
            };
            self.diagnostics.push(Diagnostic::error(token.span, format!("expected {expected}")).help(help));
        }
        // Skip to the `;`, but not into the next line.
        let mut previous = *self.tokens.directives.last().expect("the keyword is there");
        while !matches!(token.kind, TokenKind::Semicolon | TokenKind::End) {
            let token_start = self.at - (token.span.end - token.span.start) as usize;
            let gap = &self.text[token_start - (token.span.start - previous.span.end) as usize..token_start];
            if gap.contains('\n') {
                self.put_back(token);
                break;
            }
            (previous, token) = (token, self.next());
        }
        None
    }

    fn def_operands(&mut self) -> Result<Directive, (Token, &'static str)> {
        let name = self.operand("a name that is not a keyword or `self`", |token| {
            token.kind == TokenKind::Name && !token.is(Name::SELF)
        })?;
        let is_value = |token: Token| token.kind.is_literal() || token.kind == TokenKind::Name;
        let is_minus = |token: Token| token.kind == TokenKind::Operator(BinaryOperator::Subtract);
        let first = self.operand("a value", |token| is_value(token) || is_minus(token))?;
        let negative = is_minus(first);
        let value = if negative { self.operand("a number", is_value)? } else { first };
        Ok(Directive::Def { name, negative, value })
    }

    fn inc_operand(&mut self) -> Result<Directive, (Token, &'static str)> {
        let path =
            self.operand("a path", |token| matches!(token.kind, TokenKind::String | TokenKind::Name))?;
        Ok(Directive::Inc { path })
    }

    fn operand(
        &mut self,
        expected: &'static str,
        fits: impl Fn(Token) -> bool,
    ) -> Result<Token, (Token, &'static str)> {
        let token = self.next();
        if !fits(token) {
            return Err((token, expected));
        }
        self.tokens.directives.push(token);
        Ok(token)
    }
}

impl Lexer<'_> {
    /// Carries out a directive that stands in `file`.
    pub(super) fn carry_out(&mut self, directive: Directive, file: usize, files: &dyn Files) {
        let outcome = match directive {
            Directive::Def { name, negative, value } => {
                self.pasted[file].defines = true;
                self.define(name, negative, value)
            }
            Directive::Inc { path } => self.include(path, file, files),
        };
        self.diagnostics.extend(outcome);
    }

    fn define(&mut self, name: Token, negative: bool, value: Token) -> Option<Diagnostic> {
        if let Some(earlier) = self.tokens.definitions.get(&name.name()) {
            let error = Diagnostic::error(
                name.span,
                format!("`{}` is defined twice", &self.tokens.names[name.name()]),
            );
            return Some(error.related(earlier.span, "first defined here").help("remove one, or rename it"));
        }
        let outcome = self.defined_value(negative, self.tokens.expand(value));
        // Even a faulty `def` defines its name, so that its uses are not reported as well.
        let constant = outcome.as_ref().unwrap_or(&Constant::Integer(1));
        let kind = match constant {
            Constant::Integer(_) | Constant::Float(_) => TokenKind::Number,
            Constant::String(_) => TokenKind::String,
            Constant::Bool(_) | Constant::Null => TokenKind::NamedValue,
        };
        let value = Token { kind, span: value.span, value: self.tokens.literals.constant(constant).0 };
        self.tokens.definitions.insert(name.name(), Definition { span: name.span, value });
        outcome.err().map(|error| *error)
    }

    fn defined_value(&self, negative: bool, value: Token) -> Result<Constant, Box<Diagnostic>> {
        let constant = match value.kind {
            TokenKind::MinMagnitude if !negative => return Err(missing_minus(value.span).into()),
            TokenKind::Name => {
                let name = &self.tokens.names[value.name()];
                self.options.values.get(name).ok_or_else(|| {
                    let defined = self.tokens.definitions.keys().map(|&other| &self.tokens.names[other]);
                    let known = self.options.values.keys().map(String::as_str).chain(defined);
                    let bare = name.strip_prefix("___").and_then(|rest| rest.strip_suffix("___"));
                    Diagnostic::error(value.span, format!("`{name}` has no value"))
                        .label("not an earlier constant, and unknown to the host")
                        .help(format!("give it one with `-D {}=VALUE`", bare.unwrap_or(name)))
                        .maybe_help(
                            self.diagnostics
                                .has_room(Severity::Error)
                                .then(|| did_you_mean(name, known))
                                .flatten(),
                        )
                })?
            }
            _ => self.tokens.value(value),
        };
        if !negative {
            return Ok(constant.clone());
        }
        negated(constant).ok_or_else(|| Diagnostic::error(value.span, "expected a number after `-`").into())
    }
}
