//! Turns zengl source into a [`Program`]: lexer, parser, symbol scanner, assembler.
//!
//! No stage recurses on the shape of its input, and each carries on after an error, so the same front
//! end serves the compiler, the formatter and the language server.
//!
//! ```
//! use zengl_compiler::{Options, compile_source};
//!
//! let compiled = compile_source("answer.zl", "print 6 * 7;", &Options::default());
//! assert_eq!(compiled.program.unwrap().code.len(), 5);
//! ```

mod assembler;
mod diagnostic;
mod dump;
mod encoding;
mod lexer;
mod names;
mod options;
mod parser;
mod source;
pub mod symbols;
mod token;
mod tree;
mod walker;

use std::path::Path;

use zengl_bytecode::{BinaryOperator, Constant, Program};

pub use assembler::Origin;
pub use diagnostic::{Diagnostic, Diagnostics, Label, Severity, did_you_mean};
pub use dump::SymbolRow;
pub use encoding::{Decoded, Encoding, decode};
pub use lexer::{Definition, Tokens, is_name};
pub use names::{KEYWORDS, Name, Names};
pub use options::{Content, Disk, Files, ModuleFunction, Options, SOURCE_LIMIT, host_value};
pub use source::{Locator, Position, SourceFile, Sources, Span};
pub use symbols::Symbols;
pub use token::{Token, TokenId, TokenKind};
pub use tree::{Node, NodeId, NodeKind, Tree};
pub use walker::{Event, Events};

/// Compiles `text`. `path` names it in messages, and its folder is where `inc` starts.
pub fn compile_source(path: impl AsRef<Path>, text: &str, options: &Options) -> Compiled {
    compile(path.as_ref(), Content::Text(text.to_owned()), options, &Disk)
}

/// Compiles the script at `path`, which holds `content`, and takes what it includes from `files`.
pub fn compile(path: &Path, content: Content, options: &Options, files: &dyn Files) -> Compiled {
    let analysis = analyze(path, content, options, files);
    let program = analysis.assemble();
    Compiled { program, diagnostics: analysis.syntax.diagnostics, sources: analysis.syntax.sources }
}

/// Runs every stage but the assembler, and keeps what each found.
pub fn analyze(path: &Path, content: Content, options: &Options, files: &dyn Files) -> Analysis {
    let mut syntax = Syntax::read(path, content, options, Some(files));
    let symbols = symbols::scan(&mut syntax, options);
    syntax.diagnostics.sort();
    Analysis { syntax, symbols }
}

/// Parses one file as it stands: `def` and `inc` are set aside, and a name may take a constant's place.
pub fn parse_unexpanded(path: &Path, content: Content, options: &Options) -> Syntax {
    Syntax::read(path, content, options, None)
}

/// The outcome of a compile.
#[derive(Debug)]
pub struct Compiled {
    /// `None` exactly when there are errors.
    pub program: Option<Program>,
    /// Errors and warnings, in order of position.
    pub diagnostics: Diagnostics,
    /// The text that the diagnostics point into.
    pub sources: Sources,
}

impl Compiled {
    /// All errors and warnings as a terminal shows them; empty if there are none.
    pub fn messages(&self, colour: bool) -> String {
        self.diagnostics.render(&self.sources, colour)
    }
}

/// A script as the lexer and parser see it.
#[derive(Debug)]
pub struct Syntax {
    /// The script and all that it includes.
    pub sources: Sources,
    /// Its tokens, comments and directives.
    pub tokens: Tokens,
    /// Its tree, without the statements that could not be parsed.
    pub tree: Tree,
    /// Errors and warnings.
    pub diagnostics: Diagnostics,
}

impl Syntax {
    fn read(path: &Path, content: Content, options: &Options, files: Option<&dyn Files>) -> Self {
        let (mut sources, mut diagnostics) = Default::default();
        let tokens = lexer::tokenize(path, content, options, files, &mut sources, &mut diagnostics);
        let tree = parser::parse(&tokens, &sources, files.is_some(), &mut diagnostics);
        Self { sources, tokens, tree, diagnostics }
    }

    /// The token that stands for a node: its operator, keyword, name or literal.
    pub fn token(&self, node: NodeId) -> Token {
        self.tokens[self.tree[node].token]
    }

    /// If `node` is `x == null` or `x != null`, with the constant on either side: `x`.
    pub fn null_tested(&self, node: NodeId) -> Option<NodeId> {
        let NodeKind::Binary(BinaryOperator::Equal | BinaryOperator::NotEqual) = self.tree[node].kind else {
            return None;
        };
        let is_null = |side| {
            let token = self.token(self.tree.ungrouped(side));
            token.kind == TokenKind::NamedValue && *self.tokens.value(token) == Constant::Null
        };
        let [left, right] = self.tree.parts(node);
        if is_null(right) { Some(left) } else { is_null(left).then_some(right) }
    }

    /// The source text of that token.
    pub fn text(&self, node: NodeId) -> &str {
        self.sources.text(self.token(node).span)
    }
}

/// A script with its names resolved.
#[derive(Debug)]
pub struct Analysis {
    /// Its tokens, tree and diagnostics.
    pub syntax: Syntax,
    /// What each name means.
    pub symbols: Symbols,
}

impl Analysis {
    /// The script's code, unless it has errors.
    pub fn assemble(&self) -> Option<Program> {
        (!self.syntax.diagnostics.has_errors()).then(|| assembler::assemble(self, None))
    }

    /// Frees the tokens and the tree, which take ten times the room of the text.
    pub fn into_sources(self) -> Sources {
        self.syntax.sources
    }

    /// As [`Self::assemble`], with where each instruction comes from.
    pub fn assemble_with_origins(&self) -> Option<(Program, Vec<Origin>)> {
        let mut recorder = (!self.syntax.diagnostics.has_errors()).then(|| assembler::Recorder::new(self))?;
        Some((assembler::assemble(self, Some(&mut recorder)), recorder.origins))
    }
}

/// The value of a literal, or of `-` before a number.
fn constant_value(tokens: &Tokens, tree: &Tree, node: NodeId) -> Constant {
    let value = tokens.value(tokens[tree[node].last_token]);
    let negated = (tree[node].kind == NodeKind::Negate).then(|| lexer::negated(value));
    negated.flatten().unwrap_or_else(|| value.clone())
}
