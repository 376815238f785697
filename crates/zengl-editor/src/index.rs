//! Every place where a name stands, with what it means there.

use zengl_compiler::symbols::{Meaning, Type};
use zengl_compiler::{Analysis, Event, Name, NodeKind, Span, TokenKind, is_name};

/// Something that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// A variable, function, type, field or member of the script.
    Defined(Meaning),
    /// A `def` constant.
    Constant(Name),
    /// A function that the script does not define.
    Hosted(Name),
    /// A key of a map, or a field or method that only the value before the `.` decides.
    Key(Name),
    Module(Name),
    /// An included file.
    File(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Occurrence {
    pub span: Span,
    pub symbol: Symbol,
    /// The name, if it is that of a key, field or method.
    pub member: Option<Name>,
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
                found.extend(words.map(|word| Occurrence {
                    span: word.span,
                    symbol: Symbol::Module(word.name()),
                    member: None,
                }));
                continue;
            }
            (NodeKind::AnonymousFunction | NodeKind::ArrowFunction, _) => continue,
            (NodeKind::Call, Meaning::None) | (_, Meaning::ModuleFunction) => Symbol::Hosted(token.name()),
            // The class of an instance comes before the declared one.
            (NodeKind::MethodCall, _) if symbols.class_at(tree, tree.parts::<1>(node)[0]).is_none() => {
                Symbol::Key(token.name())
            }
            (NodeKind::Field, Meaning::None) => Symbol::Key(token.name()),
            (NodeKind::Entry, _)
                if token.kind == TokenKind::Name
                    && symbols.meaning(tree.parts::<1>(node)[0]) == Meaning::None =>
            {
                Symbol::Key(token.name())
            }
            (_, meaning) if symbols.definition(tree, meaning).is_some() => Symbol::Defined(meaning),
            _ => continue,
        };
        let is_member = match symbol {
            Symbol::Key(_) | Symbol::Defined(Meaning::Field { .. }) => true,
            Symbol::Defined(Meaning::Function(id)) => symbols.functions[id as usize].class.is_some(),
            _ => false,
        };
        found.push(Occurrence { span: token.span, symbol, member: is_member.then(|| token.name()) });
    }
    if !tokens.definitions.is_empty() {
        let expanded = tokens.list.iter().filter(|token| token.kind.is_literal());
        for token in expanded.chain(tokens.directives.iter().filter(|token| token.kind == TokenKind::Name)) {
            let text = syntax.sources.text(token.span);
            let name = is_name(text).then(|| tokens.names.find(text)).flatten();
            let constant = name.filter(|name| tokens.definitions.contains_key(name));
            found.extend(constant.map(|name| Occurrence {
                span: token.span,
                symbol: Symbol::Constant(name),
                member: None,
            }));
        }
    }
    found.extend(tokens.includes.iter().map(|&(span, file)| Occurrence {
        span,
        symbol: Symbol::File(file),
        member: None,
    }));
    found.sort_by_key(|occurrence| occurrence.span);
    found.dedup_by_key(|occurrence| occurrence.span);
    found
}

impl Symbol {
    /// For a key, the first method or field of a class with its name. Any other symbol stays as it is.
    pub fn presumed(self, Analysis { symbols, .. }: &Analysis) -> Self {
        let Self::Key(name) = self else { return self };
        let member = symbols.classes.keys().zip(0..).find_map(|(&class, id)| {
            let method = symbols.function_named(Some(class), name).map(Meaning::Function);
            method.or_else(|| symbols.field_meaning(Type::Class(id), name))
        });
        member.map_or(self, Self::Defined)
    }

    /// Where the script defines it.
    pub fn definition(self, analysis: &Analysis) -> Option<Span> {
        let Analysis { syntax, symbols } = analysis;
        match self.presumed(analysis) {
            Self::Defined(meaning) => {
                symbols.definition(&syntax.tree, meaning).map(|token| syntax.tokens[token].span)
            }
            Self::Constant(name) => Some(syntax.tokens.definitions[&name].span),
            Self::File(file) => {
                let start = syntax.sources.files()[file].start;
                Some(Span { start, end: start })
            }
            Self::Hosted(_) | Self::Key(_) | Self::Module(_) => None,
        }
    }
}
