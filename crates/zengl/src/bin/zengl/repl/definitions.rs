//! What earlier inputs defined, kept as source to be compiled before each new one.

use indexmap::IndexMap;
use zengl_bytecode::Constant;
use zengl_compiler::{NodeKind, Span, Syntax, Tree};

/// The source of each definition, by its keyword and name.
#[derive(Clone, Default)]
pub struct Definitions(IndexMap<(&'static str, String), String>);

const DECLARATION: &str = "declaration";

impl Definitions {
    /// The constants, functions, classes, structs and declarations that stand at `from` or later.
    pub fn of(syntax: &Syntax, from: u32) -> Self {
        let (tree, tokens, sources) = (&syntax.tree, &syntax.tokens, &syntax.sources);
        let mut found = IndexMap::new();
        for (&name, definition) in
            tokens.definitions.iter().filter(|(_, definition)| definition.span.start >= from)
        {
            let name = &tokens.names[name];
            found.insert(
                ("def", name.to_owned()),
                format!("def {name} {};", literal(tokens.value(definition.value))),
            );
        }
        for statement in
            tree.children(Tree::ROOT).filter(|&statement| syntax.token(statement).span.start >= from)
        {
            let node = tree[statement];
            let (first, last) = (tokens[node.token].span, tokens[node.last_token].span);
            let kind = match node.kind {
                NodeKind::Function => "fun",
                NodeKind::Class => "class",
                NodeKind::Struct => "struct",
                NodeKind::Declare => DECLARATION,
                _ => continue,
            };
            if first < last && sources.index_at(first.start) == sources.index_at(last.start) {
                let text = sources.text(Span { start: first.start, end: last.end });
                let name =
                    if kind == DECLARATION { text } else { syntax.text(tree.parts::<1>(statement)[0]) };
                found.insert(
                    (kind, name.to_owned()),
                    format!("{text}{}", if kind == DECLARATION { ";" } else { "" }),
                );
            }
        }
        Self(found)
    }

    /// The source of all but those that `newer` replaces.
    pub fn source_without(&self, newer: &Self) -> String {
        let kept = self.0.iter().filter(|(key, _)| key.0 == DECLARATION || !newer.0.contains_key(*key));
        kept.flat_map(|(_, text)| [text, "\n"]).collect()
    }

    /// A constant or struct keeps its place before its uses. All else goes last, after what it may use.
    pub fn merge(&mut self, newer: Self) {
        for (key, text) in newer.0 {
            if !matches!(key.0, "def" | "struct") {
                self.0.shift_remove(&key);
            }
            self.0.insert(key, text);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter(|key| key.0 != DECLARATION).map(|key| key.1.as_str())
    }
}

fn literal(constant: &Constant) -> String {
    match constant {
        Constant::Integer(value) => value.to_string(),
        Constant::Float(value) => format!("{value:?}"),
        Constant::Bool(value) => value.to_string(),
        Constant::Null => "null".to_owned(),
        Constant::String(bytes) => {
            format!("'{}'", String::from_utf8_lossy(bytes).replace('\\', r"\\").replace('\'', r"\'"))
        }
    }
}
