//! Turns source into tokens, and carries out `def` and `inc` on the way.
//!
//! The token list always ends in one [`TokenKind::End`]. Comments and directives are kept beside it, so
//! the parser never sees them and the formatter loses none.

mod directives;
mod literals;
mod scanner;

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use zengl_bytecode::{Constant, PoolBuilder};

pub(crate) use literals::{missing_minus, negated, whole_number};
use scanner::Scanner;
pub use scanner::is_name;

use crate::{
    Content, Diagnostic, Diagnostics, Files, Name, Names, Options, SOURCE_LIMIT, Sources, Span, Token,
    TokenId, TokenKind, decode,
};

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
        being_read: HashSet::default(),
        by_path: HashMap::default(),
        identities: Vec::new(),
        bytes_pasted: 0,
    };
    let main = lexer.load(path, content);
    // A generous guess: untouched pages cost nothing, and growing would copy.
    lexer.tokens.list.reserve(lexer.sources.files()[main].text.len() / 2);
    lexer.paste(main, Span::default());
    lexer.run();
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
    being_read: HashSet<PathBuf>,
    by_path: HashMap<PathBuf, usize>,
    /// By file. `None` for one that could not be decoded, and so gives no tokens.
    identities: Vec<Option<PathBuf>>,
    bytes_pasted: usize,
}

impl Lexer<'_> {
    fn run(&mut self) {
        while let Some(&(file, at)) = self.reading.last() {
            let mut scanner =
                Scanner::new(&self.sources.files()[file], at, &mut self.tokens, self.diagnostics);
            let stop = scanner.scan_plain_tokens();
            if stop.kind == TokenKind::End {
                self.reading.pop();
                self.being_read.remove(self.identities[file].as_ref().expect("only decoded files are read"));
                continue;
            }
            let directive = scanner.directive(stop);
            *self.reading.last_mut().expect("a file is being read") = (file, scanner.at);
            if let (Some(directive), Some(files)) = (directive, self.files) {
                self.carry_out(directive, file, files);
            }
        }
    }

    /// Decodes a file and adds it to the sources.
    fn load(&mut self, path: &Path, content: Content) -> usize {
        let too_large = content.as_bytes().len() > SOURCE_LIMIT;
        let (text, malformed_as) = match content {
            _ if too_large => (String::new(), None),
            Content::Text(text) => (text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text), None),
            Content::Bytes(bytes) => {
                let decoded = decode(bytes, self.options.encoding);
                (decoded.text, decoded.malformed.then_some(decoded.encoding))
            }
        };
        let index = self.sources.add(path.to_owned(), text);
        let file = &self.sources.files()[index];
        if too_large {
            self.diagnostics.push(over_the_limit(Span { start: file.start, end: file.start }));
        }
        if let Some(encoding) = malformed_as {
            let start = file.start + file.text.find('\u{fffd}').unwrap_or(0) as u32;
            let span = Span { start, end: start + '\u{fffd}'.len_utf8() as u32 };
            self.diagnostics.push(
                Diagnostic::error(span, format!("this file is not valid {}", encoding.name()))
                    .help("name the file's encoding, as in `--encoding gbk`, or save it as UTF-8"),
            );
        }
        let identity = self.files.map_or_else(PathBuf::new, |files| files.identity(path));
        self.identities.push(malformed_as.is_none().then_some(identity));
        self.by_path.insert(path.to_owned(), index);
        index
    }

    /// Goes on with the tokens of `file`, which the `inc` at `span` asks for.
    fn paste(&mut self, file: usize, span: Span) {
        let Some(identity) = &self.identities[file] else { return };
        self.bytes_pasted += self.sources.files()[file].text.len();
        if self.bytes_pasted > SOURCE_LIMIT {
            self.diagnostics.push(over_the_limit(span));
            self.reading.clear();
        } else if self.being_read.insert(identity.clone()) {
            self.reading.push((file, 0));
        } else {
            let path = self.sources.files()[file].path.display();
            self.diagnostics.push(
                Diagnostic::error(span, format!("`{path}` includes itself"))
                    .label("this file is still being read")
                    .help("remove one `inc` from the circle"),
            );
        }
    }
}

fn over_the_limit(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("the script and its includes are larger than {} MiB", SOURCE_LIMIT >> 20))
        .help("keep data in files that the script reads when it runs")
}
