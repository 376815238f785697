//! Interned names. Keywords and contextual words come first, so they are known by number.

use indexmap::IndexSet;

use crate::TokenKind;

/// A name, as an index into [`Names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

/// Every keyword with its token.
pub const KEYWORDS: [(&str, TokenKind); 36] = [
    ("print", TokenKind::Print),
    ("if", TokenKind::If),
    ("elif", TokenKind::Elif),
    ("else", TokenKind::Else),
    ("endif", TokenKind::EndIf),
    ("for", TokenKind::For),
    ("endfor", TokenKind::EndFor),
    ("while", TokenKind::While),
    ("endwhile", TokenKind::EndWhile),
    ("do", TokenKind::Do),
    ("dowhile", TokenKind::DoWhile),
    ("switch", TokenKind::Switch),
    ("case", TokenKind::Case),
    ("default", TokenKind::Default),
    ("endswitch", TokenKind::EndSwitch),
    ("endswt", TokenKind::EndSwitch),
    ("break", TokenKind::Break),
    ("continue", TokenKind::Continue),
    ("try", TokenKind::Try),
    ("catch", TokenKind::Catch),
    ("finally", TokenKind::Finally),
    ("endtry", TokenKind::EndTry),
    ("throw", TokenKind::Throw),
    ("fun", TokenKind::Fun),
    ("endfun", TokenKind::EndFun),
    ("return", TokenKind::Return),
    ("global", TokenKind::Global),
    ("class", TokenKind::Class),
    ("endclass", TokenKind::EndClass),
    ("endcls", TokenKind::EndClass),
    ("use", TokenKind::Use),
    ("def", TokenKind::Def),
    ("inc", TokenKind::Inc),
    ("true", TokenKind::NamedValue),
    ("false", TokenKind::NamedValue),
    ("null", TokenKind::NamedValue),
];

macro_rules! contextual_words {
    ($($constant:ident $text:literal,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "only numbers the constants")]
        enum Order { $($constant),* }
        const CONTEXTUAL: &[&str] = &[$($text),*];
        impl Name {
            $(#[doc = concat!("`", $text, "`")]
            pub const $constant: Self = Self(KEYWORDS.len() as u32 + Order::$constant as u32);)*
        }
    };
}

contextual_words! {
    SELF "self",
    IN "in",
    OUTER "outer",
    STRUCT "struct",
    END_STRUCT "endstruct",
    PACKED "packed",
    BIG_ENDIAN "bigendian",
    SIZEOF "sizeof",
    OFFSETOF "offsetof",
}

impl Name {
    /// The token that this name makes.
    pub(crate) fn token_kind(self) -> TokenKind {
        KEYWORDS.get(self.0 as usize).map_or(TokenKind::Name, |keyword| keyword.1)
    }
}

/// The text of every name in a script.
#[derive(Debug)]
pub struct Names(IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Default for Names {
    fn default() -> Self {
        let words = KEYWORDS.iter().map(|keyword| keyword.0).chain(CONTEXTUAL.iter().copied());
        Self(words.map(Box::from).collect())
    }
}

impl Names {
    pub(crate) fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| Name(self.0.insert_full(text.into()).0 as u32))
    }

    /// The name with this text, if the script has it.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.0.get_index_of(text).map(|index| Name(index as u32))
    }

    /// The size of a table with an entry per name.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.0[name.0 as usize]
    }
}
