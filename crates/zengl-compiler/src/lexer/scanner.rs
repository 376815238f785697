//! Cuts one file into tokens.

use unicode_ident::{is_xid_continue, is_xid_start};
use zengl_bytecode::{BinaryOperator as Operator, Constant};

use super::Tokens;
use crate::{Diagnostic, Diagnostics, SourceFile, Span, Token, TokenKind};

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    base: u32,
    /// An index into `text`, always on a character boundary.
    pub at: usize,
    pub tokens: &'a mut Tokens,
    pub diagnostics: &'a mut Diagnostics,
}

/// Whether `text` has the form of a name. Keywords have it too.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first| first == '_' || is_xid_start(first)) && text.chars().all(is_xid_continue)
}

const IN_ASCII_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

impl<'a> Scanner<'a> {
    pub fn new(
        file: &'a SourceFile,
        at: usize,
        tokens: &'a mut Tokens,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut scanner = Self { text: &file.text, base: file.start, at, tokens, diagnostics };
        if at == 0 && file.text.starts_with("#!") {
            scanner.line_comment();
        }
        scanner
    }

    /// Adds tokens to the list until a `def`, an `inc` or the end of the file, and gives that.
    pub fn scan_plain_tokens(&mut self) -> Token {
        loop {
            let token = self.next();
            match token.kind {
                TokenKind::Def | TokenKind::Inc | TokenKind::End => return token,
                TokenKind::FormatStart => self.formatted_string(),
                _ => self.add_expanded(token),
            }
        }
    }

    /// Adds the token that has just been read, or the literal that it stands for.
    #[inline]
    pub fn add_expanded(&mut self, token: Token) {
        let expanded = self.tokens.expand(token);
        let is_kept = expanded.kind != token.kind && (self.follows_dot() || self.is_key());
        self.tokens.list.push(if is_kept { token } else { expanded });
    }

    fn follows_dot(&self) -> bool {
        self.tokens.list.last().is_some_and(|last| last.kind == TokenKind::Dot)
    }

    /// Whether the word that has just been read is a key in a literal. No other stands between these tokens.
    fn is_key(&self) -> bool {
        let previous = self.tokens.list.last().map(|last| last.kind);
        matches!(previous, Some(TokenKind::OpenBrace | TokenKind::Comma))
            && without_leading_comments(&self.text[self.at..]).starts_with(':')
    }
    #[inline]
    pub fn next(&mut self) -> Token {
        loop {
            while matches!(self.byte(0), b' ' | b'\t' | b'\r' | b'\n') {
                self.at += 1;
            }
            let start = self.at;
            let (kind, value) = match self.byte(0) {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.name(),
                b'0'..=b'9' => self.number(),
                quote @ (b'\'' | b'"') => self.string(quote),
                b'/' if self.byte(1) == b'/' => {
                    self.line_comment();
                    continue;
                }
                b'/' if self.byte(1) == b'*' => {
                    self.block_comment();
                    continue;
                }
                first => match punctuation(first, self.byte(1), self.byte(2)) {
                    Some((kind, length)) => {
                        self.at += length;
                        (kind, 0)
                    }
                    None => match self.unusual() {
                        Some(token) => token,
                        None => continue,
                    },
                },
            };
            return Token { kind, span: self.span_from(start), value };
        }
    }

    /// The byte `ahead` of the current one, or 0 past the end.
    #[inline]
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + end as u32 }
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.at)
    }

    /// Goes back to just before `token`.
    pub fn put_back(&mut self, token: Token) {
        self.at = (token.span.start - self.base) as usize;
    }

    #[inline]
    fn name(&mut self) -> (TokenKind, u32) {
        let start = self.at;
        while IN_ASCII_NAME[self.byte(0) as usize] {
            self.at += 1;
        }
        if !self.byte(0).is_ascii() {
            let rest = &self.text[self.at..];
            self.at += rest.find(|character| !is_xid_continue(character)).unwrap_or(rest.len());
        }
        if matches!(self.byte(0), b'\'' | b'"') {
            match &self.text[start..self.at] {
                "f" => return (TokenKind::FormatStart, 0),
                "r" => return self.raw_string(),
                _ => {}
            }
        }
        let name = self.tokens.names.intern(&self.text[start..self.at]);
        let kind = name.token_kind();
        if kind == TokenKind::Name || self.follows_dot() || (kind != TokenKind::NamedValue && self.is_key()) {
            return (TokenKind::Name, name.0);
        }
        if kind == TokenKind::NamedValue
            && let Some(constant) = Constant::named(&self.text[start..self.at])
        {
            return (kind, self.tokens.literals.constant(&constant).0);
        }
        (kind, name.0)
    }

    fn line_comment(&mut self) {
        let rest = &self.text[self.at..];
        let line = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        let line = line.trim_end_matches('\r');
        if let Some(stray) = memchr::memchr(b'\r', line.as_bytes()) {
            let span = self.span(self.at + stray, self.at + stray + 1);
            let warning =
                Diagnostic::warning(span, "a CR alone ends no line, so all that follows is still comment");
            self.diagnostics.push(warning.help("save the file with LF or CRLF line ends"));
        }
        self.comment(line.len());
    }

    fn block_comment(&mut self) {
        let rest = &self.text[self.at..];
        let length = rest[2..].find("*/").map(|inside| inside + 4).unwrap_or_else(|| {
            let error = Diagnostic::error(self.span(self.at, self.at + 2), "this comment is never closed");
            self.diagnostics.push(error.help("end it with `*/`").awaiting_more(true));
            rest.len()
        });
        self.comment(length);
    }

    fn comment(&mut self, length: usize) {
        let span = self.span(self.at, self.at + length);
        self.tokens.comments.push(Token { kind: TokenKind::Comment, span, value: 0 });
        self.at += length;
    }

    /// The end, a name outside ASCII, or a stray character. `None` for one that stands for a space.
    #[cold]
    fn unusual(&mut self) -> Option<(TokenKind, u32)> {
        let start = self.at;
        let Some(character) = self.text[start..].chars().next() else { return Some((TokenKind::End, 0)) };
        if is_xid_start(character) {
            return Some(self.name());
        }
        self.at += character.len_utf8();
        let shown = match character.escape_debug().next() {
            Some('`') => "'`'".to_owned(),
            Some('\\') if character != '\\' => format!("U+{:04X}", character as u32),
            _ => format!("`{character}`"),
        };
        let error = Diagnostic::error(self.span_from(start), format!("unexpected character {shown}"));
        // Going on as if the ASCII form had been typed keeps one slip from causing more errors.
        let (help, token) = match ascii_form(character) {
            Some(b' ') => ("use an ordinary space".to_owned(), None),
            Some(quote @ (b'"' | b'\'')) => {
                let rest = &self.text[self.at..];
                let ends =
                    |other| other == '\n' || other == quote as char || ascii_form(other) == Some(quote);
                let end = rest.char_indices().find(|&(_, other)| ends(other));
                self.at += end.map_or(rest.len(), |(index, other)| index + other.len_utf8());
                let string = (TokenKind::String, self.tokens.literals.string(b"").0);
                (format!("use the ASCII `{}` at both ends", quote as char), Some(string))
            }
            Some(ascii) => {
                let kind = punctuation(ascii, 0, 0).map_or(TokenKind::Invalid, |(kind, _)| kind);
                (format!("use the ASCII `{}`", ascii as char), Some((kind, 0)))
            }
            None => (help_for(character).to_owned(), Some((TokenKind::Invalid, 0))),
        };
        self.diagnostics.push(error.help(help));
        token
    }
}

fn without_leading_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        let end = match text.as_bytes() {
            [b'/', b'/', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// The longest operator that starts with these bytes, and its length.
#[inline]
fn punctuation(first: u8, second: u8, third: u8) -> Option<(TokenKind, usize)> {
    let updatable = |operator, length, next| match next {
        b'=' => (TokenKind::Update(operator), length + 1),
        _ => (TokenKind::Operator(operator), length),
    };
    Some(match (first, second) {
        (b'(', _) => (TokenKind::OpenParen, 1),
        (b')', _) => (TokenKind::CloseParen, 1),
        (b'[', _) => (TokenKind::OpenBracket, 1),
        (b']', _) => (TokenKind::CloseBracket, 1),
        (b'{', _) => (TokenKind::OpenBrace, 1),
        (b'}', _) => (TokenKind::CloseBrace, 1),
        (b';', _) => (TokenKind::Semicolon, 1),
        (b',', _) => (TokenKind::Comma, 1),
        (b'.', _) => (TokenKind::Dot, 1),
        (b'?', b'?') if third == b'=' => (TokenKind::CoalesceAssign, 3),
        (b'?', b'?') => (TokenKind::Coalesce, 2),
        (b'?', _) => (TokenKind::Question, 1),
        (b':', _) => (TokenKind::Colon, 1),
        (b'~', _) => (TokenKind::BitNot, 1),
        (b'+', b'+') => (TokenKind::Increment, 2),
        (b'-', b'-') => (TokenKind::Decrement, 2),
        (b'-', b'>') => (TokenKind::Arrow, 2),
        (b'&', b'&') => (TokenKind::Operator(Operator::And), 2),
        (b'|', b'|') => (TokenKind::Operator(Operator::Or), 2),
        (b'=', b'>') => (TokenKind::FatArrow, 2),
        (b'=', b'=') => (TokenKind::Operator(Operator::Equal), 2),
        (b'!', b'=') => (TokenKind::Operator(Operator::NotEqual), 2),
        (b'<', b'=') => (TokenKind::Operator(Operator::LessEqual), 2),
        (b'>', b'=') => (TokenKind::Operator(Operator::GreaterEqual), 2),
        (b'<', b'<') => updatable(Operator::ShiftLeft, 2, third),
        (b'>', b'>') => updatable(Operator::ShiftRight, 2, third),
        (b'<', _) => (TokenKind::Operator(Operator::Less), 1),
        (b'>', _) => (TokenKind::Operator(Operator::Greater), 1),
        (b'=', _) => (TokenKind::Assign, 1),
        (b'!', _) => (TokenKind::Not, 1),
        (b'+', _) => updatable(Operator::Add, 1, second),
        (b'-', _) => updatable(Operator::Subtract, 1, second),
        (b'*', _) => updatable(Operator::Multiply, 1, second),
        (b'/', _) => updatable(Operator::Divide, 1, second),
        (b'%', _) => updatable(Operator::Remainder, 1, second),
        (b'&', _) => updatable(Operator::BitAnd, 1, second),
        (b'|', _) => updatable(Operator::BitOr, 1, second),
        (b'^', _) => updatable(Operator::BitXor, 1, second),
        _ => return None,
    })
}

/// What an input method or a word processor turned into `character`.
fn ascii_form(character: char) -> Option<u8> {
    Some(match character {
        '\u{ff01}'..='\u{ff5e}' => (character as u32 - 0xfee0) as u8,
        '“' | '”' => b'"',
        '‘' | '’' => b'\'',
        '。' => b'.',
        '、' => b',',
        '【' => b'[',
        '】' => b']',
        '《' => b'<',
        '》' => b'>',
        '−' | '–' | '—' => b'-',
        '\u{feff}' | '\u{200b}' => b' ',
        _ if character.is_whitespace() => b' ',
        _ => return None,
    })
}

fn help_for(character: char) -> &'static str {
    match character {
        '#' => "comments start with `//`",
        '$' => "variables have no `$`",
        '`' => "a string with expressions in it is `f'total: {n}'`",
        '\0' => "if the file is UTF-16 without a byte-order mark, pass `--encoding utf-16le`",
        _ => "remove it, or put it in a string",
    }
}
