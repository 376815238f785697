//! Says what each piece of source is, for colouring it.

use zengl_bytecode::Variable;
use zengl_compiler::symbols::{Meaning, Type};
use zengl_compiler::{Analysis, Event, NodeKind, Span, TokenKind};

use crate::index::{Symbol, occurrences};

/// A class of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "named as in the Language Server Protocol")]
pub enum Highlight {
    Keyword,
    Comment,
    String,
    Number,
    Variable,
    Parameter,
    Property,
    Function,
    Class,
    Struct,
    Type,
    Macro,
    Namespace,
}

impl Highlight {
    /// The protocol's name for each class, in the order of the variants.
    pub const NAMES: [&str; 13] = [
        "keyword",
        "comment",
        "string",
        "number",
        "variable",
        "parameter",
        "property",
        "function",
        "class",
        "struct",
        "type",
        "macro",
        "namespace",
    ];

    pub(crate) fn of(symbol: Symbol, analysis: &Analysis) -> Self {
        match symbol {
            Symbol::Defined(Meaning::Variable(id)) => match analysis.symbols.variables[id as usize].place {
                Variable::Argument(_) => Self::Parameter,
                _ => Self::Variable,
            },
            Symbol::Defined(Meaning::Function(_)) | Symbol::Hosted(_) => Self::Function,
            Symbol::Defined(Meaning::Type(Type::Class(_))) => Self::Class,
            Symbol::Defined(Meaning::Type(Type::Struct(_))) => Self::Struct,
            Symbol::Defined(_) | Symbol::Key(_) => Self::Property,
            Symbol::Constant(_) => Self::Macro,
            Symbol::Module(_) => Self::Namespace,
            Symbol::File(_) => Self::String,
        }
    }
}

/// The pieces of all files that are not plain punctuation, in order of position.
pub fn highlight(analysis: &Analysis) -> Vec<(Span, Highlight)> {
    let (tokens, tree) = (&analysis.syntax.tokens, &analysis.syntax.tree);
    // The sort is stable, so where several entries have one span, the one added first stays.
    let methods = tree.nodes().filter(|(_, node)| node.kind == NodeKind::MethodCall);
    let mut pieces: Vec<_> =
        methods.map(|(_, call)| (tokens[call.token].span, Highlight::Function)).collect();
    pieces.extend(
        occurrences(analysis).into_iter().map(|found| (found.span, Highlight::of(found.symbol, analysis))),
    );
    for event in tree.walk() {
        let Event::Enter(node) = event else { continue };
        let this = tree[node];
        let mut add = |token, class| pieces.push((tokens[token].span, class));
        match this.kind {
            NodeKind::Struct => {
                [this.token, this.last_token].into_iter().for_each(|token| add(token, Highlight::Keyword))
            }
            NodeKind::SizeOf | NodeKind::OffsetOf | NodeKind::Outer => add(this.token, Highlight::Keyword),
            NodeKind::ForIn => add(tree[tree.parts::<2>(node)[1]].token + 1, Highlight::Keyword),
            NodeKind::Word => add(this.token, Highlight::Type),
            _ => {}
        }
    }
    for token in tokens.list.iter().chain(&tokens.directives).chain(&tokens.comments) {
        let class = match token.kind {
            TokenKind::Comment => Highlight::Comment,
            TokenKind::String
            | TokenKind::FormatStart
            | TokenKind::FormatText
            | TokenKind::FormatDirective
            | TokenKind::FormatEnd => Highlight::String,
            TokenKind::Name => Highlight::Variable,
            kind if kind.is_keyword() => Highlight::Keyword,
            kind if kind.is_literal() => Highlight::Number,
            _ => continue,
        };
        pieces.push((token.span, class));
    }
    pieces.sort_by_key(|piece| piece.0);
    pieces.dedup_by_key(|piece| piece.0);
    pieces
}
