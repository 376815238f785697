//! Every place where a name stands, with what it means there.

use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Analysis, Event, Name, NodeKind, Span, TokenKind, is_name};

/// Something that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    /// A variable, function, type, field or member of the script.
    Defined(Meaning),
    /// A `def` constant.
    Constant(Name),
    /// A function that the script does not define.
    Hosted(Name),
    Module(Name),
    /// An included file.
    File(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Occurrence {
    pub span: Span,
    pub symbol: Symbol,
}

/// In order of position, with one entry for each place, also in a file that is included twice.
pub(crate) fn occurrences(Analysis { syntax, symbols }: &Analysis) -> Vec<Occurrence> {
    let (tree, tokens) = (&syntax.tree, &syntax.tokens);
    let mut found = Vec::new();
    for event in tree.walk() {
        let Event::Enter(node) = event else { continue };
        let token = syntax.token(node);
        let symbol = match (tree[node].kind, symbols.meaning(node)) {
            (NodeKind::Use, _) => {
                let words = tree.children(node).map(|word| syntax.token(word));
                found.extend(
                    words.map(|word| Occurrence { span: word.span, symbol: Symbol::Module(word.name()) }),
                );
                continue;
            }
            (NodeKind::Call, Meaning::None) => Symbol::Hosted(token.name()),
            (_, meaning) if symbols.definition(tree, meaning).is_some() => Symbol::Defined(meaning),
            _ => continue,
        };
        found.push(Occurrence { span: token.span, symbol });
    }
    if !tokens.definitions.is_empty() {
        let expanded = tokens.list.iter().filter(|token| token.kind.is_literal());
        for token in expanded.chain(tokens.directives.iter().filter(|token| token.kind == TokenKind::Name)) {
            let text = syntax.sources.text(token.span);
            let name = is_name(text).then(|| tokens.names.find(text)).flatten();
            let constant = name.filter(|name| tokens.definitions.contains_key(name));
            found
                .extend(constant.map(|name| Occurrence { span: token.span, symbol: Symbol::Constant(name) }));
        }
    }
    found.extend(tokens.includes.iter().map(|&(span, file)| Occurrence { span, symbol: Symbol::File(file) }));
    found.sort_by_key(|occurrence| occurrence.span);
    found.dedup_by_key(|occurrence| occurrence.span);
    found
}

impl Symbol {
    /// Where the script defines it.
    pub fn definition(self, Analysis { syntax, symbols }: &Analysis) -> Option<Span> {
        match self {
            Self::Defined(meaning) => {
                symbols.definition(&syntax.tree, meaning).map(|token| syntax.tokens[token].span)
            }
            Self::Constant(name) => Some(syntax.tokens.definitions[&name].span),
            Self::File(file) => {
                let start = syntax.sources.files()[file].start;
                Some(Span { start, end: start })
            }
            Self::Hosted(_) | Self::Module(_) => None,
        }
    }
}
