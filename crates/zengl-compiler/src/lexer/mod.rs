//! Turns source into tokens, and carries out `def` and `inc` on the way.
//!
//! The token list always ends in one [`TokenKind::End`]. Comments and directives are kept beside it, so
//! the parser never sees them and the formatter loses none.

mod directives;
mod formatted;
mod includes;
mod numbers;
mod scanner;
mod strings;

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use indexmap::IndexMap;
use zengl_bytecode::{Constant, PoolBuilder};

pub(crate) use numbers::{missing_minus, negated, whole_number};
use scanner::Scanner;
pub use scanner::is_name;

use crate::{Content, Diagnostics, Files, Name, Names, Options, Sources, Span, Token, TokenId, TokenKind};

/// All that the lexer found.
#[derive(Debug, Default)]
pub struct Tokens {
    /// What the parser reads.
    pub list: Vec<Token>,
    /// The comments, with a `#!` line.
    pub comments: Vec<Token>,
    /// The tokens of every `def` and `inc`, as written.
    pub directives: Vec<Token>,
    /// The constants that `def` made; none in unexpanded mode.
    pub definitions: IndexMap<Name, Definition, foldhash::fast::RandomState>,
    /// The path of each `inc`, with the index of the file that it pasted.
    pub includes: Vec<(Span, usize)>,
    /// The text of the names.
    pub names: Names,
    /// The values of the literals.
    pub literals: PoolBuilder,
}

impl Tokens {
    /// The value of a literal.
    pub fn value(&self, token: Token) -> &Constant {
        &self.literals.constants()[token.literal().0 as usize]
    }
}

impl std::ops::Index<TokenId> for Tokens {
    type Output = Token;

    fn index(&self, id: TokenId) -> &Token {
        &self.list[id as usize]
    }
}

/// A `def` constant.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// Its name in the `def`.
    pub span: Span,
    /// The token that later uses become.
    pub value: Token,
}

/// Reads a script. Without `files`, `def` and `inc` are only checked for form.
pub(crate) fn tokenize(
    path: &Path,
    content: Content,
    options: &Options,
    files: Option<&dyn Files>,
    sources: &mut Sources,
    diagnostics: &mut Diagnostics,
) -> Tokens {
    let mut lexer = Lexer {
        tokens: Tokens::default(),
        sources,
        diagnostics,
        options,
        files,
        reading: Vec::new(),
        by_identity: HashMap::default(),
        pasted: Vec::new(),
        circles: Vec::new(),
        bytes_pasted: 0,
    };
    let main = lexer.load(path, files.map_or_else(PathBuf::new, |files| files.identity(path)), content);
    // A generous guess: untouched pages cost nothing, and growing would copy.
    lexer.tokens.list.reserve(lexer.sources.files()[main].text.len() / 2);
    lexer.paste(main, Span::default());
    lexer.run();
    lexer.report_circles();
    let end = lexer.tokens.list.last().map_or(Span::default(), |last| last.span.after());
    lexer.tokens.list.push(Token { kind: TokenKind::End, span: end, value: 0 });
    lexer.tokens
}

struct Lexer<'a> {
    tokens: Tokens,
    sources: &'a mut Sources,
    diagnostics: &'a mut Diagnostics,
    options: &'a Options,
    files: Option<&'a dyn Files>,
    /// The files being read, each with the index at which to go on. The innermost is last.
    reading: Vec<(usize, usize)>,
    by_identity: HashMap<PathBuf, usize>,
    /// By file.
    pasted: Vec<includes::Pasted>,
    /// Each `inc` of a file that was still being read, with that file.
    circles: Vec<(Span, usize)>,
    bytes_pasted: usize,
}

impl Lexer<'_> {
    fn run(&mut self) {
        while let Some(&(file, at)) = self.reading.last() {
            let first = self.tokens.list.len();
            let mut scanner =
                Scanner::new(&self.sources.files()[file], at, &mut self.tokens, self.diagnostics);
            let stop = scanner.scan_plain_tokens();
            self.pasted[file].note_definitions(&scanner.tokens.list[first..]);
            if stop.kind == TokenKind::End {
                self.reading.pop();
                self.pasted[file].is_being_read = false;
                continue;
            }
            let directive = scanner.directive(stop);
            *self.reading.last_mut().expect("a file is being read") = (file, scanner.at);
            if let (Some(directive), Some(files)) = (directive, self.files) {
                self.carry_out(directive, file, files);
            }
        }
    }
}
