//! Cuts `f'...'` into runs of text and the tokens of its expressions, which may hold such strings in turn.

use super::scanner::Scanner;
use super::strings::unescape;
use crate::{Diagnostic, Token, TokenKind};

/// A formatted string whose end has not come yet.
struct Open {
    /// Where its quote stands.
    quote: usize,
    hole: Option<Hole>,
}

/// An expression whose `}` has not come yet.
struct Hole {
    /// Where its `{` stands.
    brace: usize,
    /// Brackets and anonymous functions that are open in it.
    depth: u32,
    /// Each `?` outside those that waits for its `:`.
    questions: u32,
}

type Scanned<T = ()> = Result<T, Box<Diagnostic>>;

impl Scanner<'_> {
    /// Adds the tokens of the string whose `f` has just been read. A faulty string is one invalid token.
    pub fn formatted_string(&mut self) {
        let (start, earlier_tokens) = (self.at - 1, self.tokens.list.len());
        if let Err(error) = self.formatted_tokens() {
            self.diagnostics.push(*error);
            self.tokens.list.truncate(earlier_tokens);
            self.add(TokenKind::Invalid, start, 0);
        }
    }

    fn formatted_tokens(&mut self) -> Scanned {
        let mut strings = vec![self.open_formatted()];
        while let Some(open) = strings.last_mut() {
            let Some(hole) = &mut open.hole else {
                open.hole = self.text_run(open.quote)?;
                strings.pop_if(|open| open.hole.is_none());
                continue;
            };
            match self.hole_token(hole, self.text.as_bytes()[open.quote])? {
                TokenKind::FormatStart => strings.push(self.open_formatted()),
                TokenKind::CloseHole => open.hole = None,
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds a token that ends here.
    fn add(&mut self, kind: TokenKind, start: usize, value: u32) {
        self.tokens.list.push(Token { kind, span: self.span_from(start), value });
    }

    fn open_formatted(&mut self) -> Open {
        self.at += 1;
        self.add(TokenKind::FormatStart, self.at - 2, 0);
        Open { quote: self.at - 1, hole: None }
    }

    /// Reads text through the `{` that opens the hole which it gives, or else through the closing quote.
    fn text_run(&mut self, quote: usize) -> Scanned<Option<Hole>> {
        let (bytes, start, mut text) = (self.text.as_bytes(), self.at, Vec::new());
        let ending = loop {
            match bytes[self.at..] {
                [] => {
                    self.at = start;
                    self.skip_line();
                    return Err(self.unclosed_string(quote).into());
                }
                [b'\\', ..] => self.at += unescape(&bytes[self.at..], &mut text),
                [brace @ (b'{' | b'}'), next, ..] if next == brace => {
                    text.push(brace);
                    self.at += 2;
                }
                [b'{', ..] => break TokenKind::OpenHole,
                [b'}', ..] => {
                    self.at += 1;
                    let error = Diagnostic::error(self.span_from(self.at - 1), "this `}` closes nothing");
                    self.diagnostics.push(error.help("write `}}` for a brace in the text"));
                }
                [byte, ..] if byte == bytes[quote] => break TokenKind::FormatEnd,
                [byte, ..] => {
                    text.push(byte);
                    self.at += 1;
                }
            }
        };
        if self.at > start {
            let literal = self.tokens.literals.string(&text);
            self.add(TokenKind::FormatText, start, literal.0);
        }
        self.at += 1;
        self.add(ending, self.at - 1, 0);
        Ok((ending == TokenKind::OpenHole).then_some(Hole { brace: self.at - 1, depth: 0, questions: 0 }))
    }

    /// Reads one token of an expression, and gives its kind. The start of a formatted string is not added yet.
    fn hole_token(&mut self, hole: &mut Hole, quote: u8) -> Scanned<TokenKind> {
        use TokenKind::*;
        let previous = self.tokens.list.last().map(|token| token.kind);
        let follows_operand =
            matches!(previous, Some(Name | Number | CloseParen | CloseBracket | CloseBrace));
        if hole.depth == 0 && follows_operand && self.byte(0) == quote {
            self.at += 1;
            return Err(self.unclosed_hole(hole).into());
        }
        let mut token = self.next();
        match token.kind {
            FormatStart => return Ok(FormatStart),
            End => return Err(self.unclosed_hole(hole).awaiting_more(true).into()),
            OpenParen | OpenBracket | OpenBrace | Fun => hole.depth += 1,
            CloseParen | CloseBracket | CloseBrace | EndFun if hole.depth > 0 => hole.depth -= 1,
            _ if hole.depth > 0 => {}
            Semicolon => {
                self.put_back(token);
                return Err(self.unclosed_hole(hole).into());
            }
            Question => hole.questions += 1,
            Colon if hole.questions > 0 => hole.questions -= 1,
            Colon => return self.format_directive(token, hole, quote),
            CloseBrace => token.kind = CloseHole,
            _ => {}
        }
        self.add_expanded(token);
        Ok(token.kind)
    }

    /// Reads the rest of a hole from its `colon` on.
    fn format_directive(&mut self, colon: Token, hole: &Hole, quote: u8) -> Scanned<TokenKind> {
        let rest = &self.text[self.at..];
        let directive = &rest[..rest.find(['}', '\n', quote as char]).unwrap_or(rest.len())];
        self.at += directive.len();
        if self.byte(0) != b'}' {
            self.at += usize::from(self.byte(0) == quote);
            return Err(self.unclosed_hole(hole).into());
        }
        let span = crate::Span { start: colon.span.start, ..self.span_from(self.at) };
        if !is_directive(directive) {
            let help = "write a directive of `sprintf` without its `%`, such as `.2f`, `5d`, `-10s` or `04x`";
            self.diagnostics.push(Diagnostic::warning(span, "this is not a format directive").help(help));
        }
        let value = self.tokens.literals.string(directive.as_bytes()).0;
        self.tokens.list.push(Token { kind: TokenKind::FormatDirective, span, value });
        self.at += 1;
        self.add(TokenKind::CloseHole, self.at - 1, 0);
        Ok(TokenKind::CloseHole)
    }

    fn unclosed_hole(&self, hole: &Hole) -> Diagnostic {
        Diagnostic::error(self.span(hole.brace, hole.brace + 1), "this `{` is never closed")
            .help("end the expression with `}`, or write `{{` for a brace in the text")
    }
}

/// Whether it is flags, a width and a precision, and then letters. `sprintf` judges the letters.
fn is_directive(text: &str) -> bool {
    let letters = text.trim_start_matches(|each: char| each.is_ascii_digit() || "-+ #.".contains(each));
    !letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
}
