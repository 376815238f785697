//! Interned names. Keywords and contextual words come first, so they are known by number.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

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
pub struct Names {
    /// All of them, one after another.
    text: String,
    /// Where each starts, and then where the last one ends.
    bounds: Vec<u32>,
    table: HashTable<Name>,
    hasher: RandomState,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Self {
            text: String::new(),
            bounds: vec![0],
            table: HashTable::new(),
            hasher: RandomState::default(),
        };
        for word in KEYWORDS.iter().map(|keyword| keyword.0).chain(CONTEXTUAL.iter().copied()) {
            names.intern(word);
        }
        names
    }
}

impl Names {
    #[inline]
    pub(crate) fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| self.add(text))
    }

    fn add(&mut self, text: &str) -> Name {
        let name = Name(self.count() as u32);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        let mut table = std::mem::take(&mut self.table);
        table.insert_unique(self.hasher.hash_one(text), name, |&known| self.hasher.hash_one(&self[known]));
        self.table = table;
        name
    }

    /// The name with this text, if the script has it.
    #[inline]
    pub fn find(&self, text: &str) -> Option<Name> {
        self.table.find(self.hasher.hash_one(text), |&known| &self[known] == text).copied()
    }

    /// The size of a table with an entry per name.
    pub fn count(&self) -> usize {
        self.table.len()
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        &self.text[self.bounds[name.0 as usize] as usize..self.bounds[name.0 as usize + 1] as usize]
    }
}
