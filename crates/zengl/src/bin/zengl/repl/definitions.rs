//! What earlier inputs defined, kept as source to be compiled before each new one.
//!
//! The VM knows an anonymous function again by its file, line and column. So code is kept in a file of the name
//! that it had, with all around it blanked out.

use std::ops::Range;

use indexmap::IndexMap;
use zengl_bytecode::Constant;
use zengl_compiler::{Event, NodeId, NodeKind, Span, Syntax, TokenId, TokenKind, Tree};

/// The file of constants and structs, which come before all code.
const PREAMBLE: &str = "<earlier input>";

/// Each by its keyword and name.
#[derive(Clone, Default)]
pub struct Definitions(IndexMap<(&'static str, String), Kept>);

#[derive(Clone)]
struct Kept {
    file: String,
    /// How many globals had been set by the end of its input.
    globals: usize,
    /// The line and column at which it starts, counted from 0.
    start: [usize; 2],
    text: String,
}

/// What is left of an input, or of a file that it included.
pub struct Remains {
    pub name: String,
    pub text: String,
    pub globals: usize,
}

const DECLARATION: &str = "declaration";
/// One that makes an anonymous function, which may still be in use. It does not run again.
const STATEMENT: &str = "statement";

impl Definitions {
    /// Those that stand in the files from number `first_file` on.
    pub fn of(syntax: &Syntax, first_file: usize, globals: usize) -> Self {
        let (tree, tokens, sources) = (&syntax.tree, &syntax.tokens, &syntax.sources);
        let is_new = |span: Span| sources.index_at(span.start) >= first_file;
        let in_preamble = |text| Kept { file: PREAMBLE.into(), globals, start: [0; 2], text };
        let mut found = IndexMap::new();
        for (&name, definition) in tokens.definitions.iter().filter(|(_, definition)| is_new(definition.span))
        {
            let (name, value) = (&tokens.names[name], literal(tokens.value(definition.value)));
            found.insert(("def", name.to_owned()), in_preamble(format!("def {name} {value};")));
        }
        let anonymous = anonymous_functions(tree);
        for statement in tree.children(Tree::ROOT).filter(|&statement| is_new(syntax.token(statement).span)) {
            let (node, range) = (tree[statement], tokens_of(tree, statement));
            let (first, last) = (tokens[range.start].span, tokens[node.last_token].span);
            if first > last || sources.index_at(first.start) != sources.index_at(last.start) {
                continue;
            }
            let (text, place) =
                (sources.text(Span { start: first.start, end: last.end }), sources.position(first.start));
            let start = [place.line as usize - 1, place.column as usize - 1];
            let in_place =
                |text| Kept { file: sources.file(first).path.display().to_string(), globals, start, text };
            let name = || syntax.text(tree.parts::<1>(statement)[0]).to_owned();
            let has_anonymous = anonymous
                .get(anonymous.partition_point(|&token| token < range.start))
                .is_some_and(|token| range.contains(token));
            let (key, kept) = match node.kind {
                NodeKind::Function => (("fun", name()), in_place(text.to_owned())),
                NodeKind::Class => (("class", name()), in_place(text.to_owned())),
                NodeKind::Struct => (("struct", name()), in_preamble(text.to_owned())),
                NodeKind::Declare => ((DECLARATION, text.to_owned()), in_place(format!("{text};"))),
                _ if has_anonymous => {
                    let ending = if tokens[range.end].kind == TokenKind::Semicolon { ";" } else { "" };
                    let kept = in_place(format!("{text}{ending}"));
                    ((STATEMENT, format!("{} {start:?}", kept.file)), kept)
                }
                _ => continue,
            };
            found.insert(key, kept);
        }
        Self(found)
    }

    /// All files, without what `newer` replaces.
    pub fn files_without(&self, newer: &Self) -> Vec<Remains> {
        let mut files = IndexMap::from([(PREAMBLE, Vec::new())]);
        for (_, kept) in self.0.iter().filter(|(key, _)| key.0 == DECLARATION || !newer.0.contains_key(*key))
        {
            files.entry(&kept.file).or_default().push(kept);
        }
        let remains = |(name, pieces): (&str, Vec<&Kept>)| {
            let globals = pieces.last().map_or(0, |kept| kept.globals);
            Remains { name: name.to_owned(), globals, text: laid_out(pieces) }
        };
        files.into_iter().map(remains).collect()
    }

    /// A constant or struct keeps its place before its uses. All else goes last, after what it may use.
    pub fn merge(&mut self, newer: Self) {
        for (key, kept) in newer.0 {
            if !matches!(key.0, "def" | "struct") {
                self.0.shift_remove(&key);
            }
            self.0.insert(key, kept);
        }
    }

    /// Forgets the statements of a file, and tells whether there were any.
    pub fn drop_statements_of(&mut self, file: &str) -> bool {
        let before = self.0.len();
        self.0.retain(|key, kept| key.0 != STATEMENT || kept.file != file);
        self.0.len() < before
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter(|key| ![DECLARATION, STATEMENT].contains(&key.0)).map(|key| key.1.as_str())
    }
}

fn tokens_of(tree: &Tree, node: NodeId) -> Range<TokenId> {
    tree.first_token(node)..tree[node].last_token + 1
}

/// The first token of each, in order.
fn anonymous_functions(tree: &Tree) -> Vec<TokenId> {
    let entered =
        tree.walk().filter_map(|event| if let Event::Enter(node) = event { Some(tree[node]) } else { None });
    entered.filter(|node| node.kind.is_anonymous_function()).map(|node| node.token).collect()
}

/// Puts each piece at its line and column, or on a new line if that has been passed.
fn laid_out(pieces: Vec<&Kept>) -> String {
    let (mut text, mut at) = (String::new(), [0; 2]);
    for Kept { start, text: piece, .. } in pieces {
        let [line, column] = if *start < at { [at[0] + 1, 0] } else { *start };
        let indent = if line > at[0] { column } else { column - at[1] };
        text.extend(["\n".repeat(line - at[0]), " ".repeat(indent), piece.clone()]);
        at =
            piece.chars().fold(
                [line, column],
                |[line, column], each| if each == '\n' { [line + 1, 0] } else { [line, column + 1] },
            );
    }
    text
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
