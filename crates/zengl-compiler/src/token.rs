//! Tokens: sixteen bytes each, with their text left in the source.

use zengl_bytecode::{BinaryOperator, ConstantId};

use crate::{Name, Span};

/// An index into [`Tokens::list`](crate::Tokens::list).
pub type TokenId = u32;

/// A word, literal or punctuation mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it stands. For a `def` constant, that is the name at the place of use.
    pub span: Span,
    pub(crate) value: u32,
}

impl Token {
    /// The name of a [`TokenKind::Name`].
    pub fn name(self) -> Name {
        Name(self.value)
    }

    /// Whether this is that name.
    pub fn is(self, name: Name) -> bool {
        self.kind == TokenKind::Name && self.value == name.0
    }

    /// Whether this is `*`.
    pub fn is_star(self) -> bool {
        self.kind == TokenKind::Operator(BinaryOperator::Multiply)
    }

    /// Where the value of a literal is in [`Tokens::literals`](crate::Tokens::literals).
    pub fn literal(self) -> ConstantId {
        ConstantId(self.value)
    }
}

/// The kinds of token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "most are named after their text")]
pub enum TokenKind {
    Name,
    Number,
    /// 2^63, which is a number only after a minus sign.
    MinMagnitude,
    String,
    /// `true`, `false` or `null`: both a keyword and a literal.
    NamedValue,
    /// The `f` and the quote that open a formatted string.
    FormatStart,
    /// A run of its text.
    FormatText,
    /// The `{` before one of its expressions.
    OpenHole,
    /// From the `:` after that expression up to the `}`.
    FormatDirective,
    /// That `}`.
    CloseHole,
    /// Its closing quote.
    FormatEnd,
    Comment,
    /// Text that the lexer has already reported.
    Invalid,
    End,

    /// A binary operator. `-` and `&` are prefixes too.
    Operator(BinaryOperator),
    /// `+=` and its kin.
    Update(BinaryOperator),
    Assign,
    /// `??`
    Coalesce,
    /// `??=`
    CoalesceAssign,
    Increment,
    Decrement,
    Not,
    BitNot,
    Question,
    Colon,
    Comma,
    Semicolon,
    Dot,
    /// `->`
    Arrow,
    /// `=>`
    FatArrow,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,

    Print,
    If,
    Elif,
    Else,
    EndIf,
    For,
    EndFor,
    While,
    EndWhile,
    Do,
    DoWhile,
    Switch,
    Case,
    Default,
    EndSwitch,
    Break,
    Continue,
    Try,
    Catch,
    Finally,
    EndTry,
    Throw,
    Fun,
    EndFun,
    Return,
    Global,
    Class,
    EndClass,
    Use,
    Def,
    Inc,
}

impl TokenKind {
    /// Whether it is a reserved word.
    pub fn is_keyword(self) -> bool {
        crate::KEYWORDS.iter().any(|keyword| keyword.1 == self)
    }

    /// Whether it is a number, a string, `true`, `false` or `null`.
    pub fn is_literal(self) -> bool {
        matches!(self, Self::Number | Self::MinMagnitude | Self::String | Self::NamedValue)
    }
}
