//! The page's data about the source and the tree. `page/panes.js` has the types.

use std::collections::HashMap;

use serde_json::{Value, json};
use zengl_bytecode::Program;
use zengl_compiler::{Analysis, Event, NodeId, NodeKind, Span, SymbolRow};
use zengl_editor::{Highlight, highlight};

/// Numbers the nodes in source order, so that those below a node are a range.
pub(crate) struct Numbering {
    /// By node.
    numbers: Vec<usize>,
    /// By number: the node, its depth, and the number after its last descendant.
    rows: Vec<(NodeId, usize, usize)>,
    /// By token: the number of the node that it belongs to.
    owners: Vec<Option<usize>>,
}

impl Numbering {
    pub fn new(analysis: &Analysis) -> Self {
        let tree = &analysis.syntax.tree;
        let (mut numbers, mut rows) = (vec![0; tree.node_count()], Vec::new());
        let mut owners = vec![None; analysis.syntax.tokens.list.len()];
        let mut depth = 0;
        for event in tree.walk() {
            match event {
                Event::Enter(node) => {
                    numbers[node.index()] = rows.len();
                    rows.push((node, depth, 0));
                    depth += 1;
                }
                Event::Leave(node) => {
                    depth -= 1;
                    let number = numbers[node.index()];
                    rows[number].2 = rows.len();
                    if matches!(tree[node].kind, NodeKind::Block | NodeKind::Empty) {
                        continue;
                    }
                    // The children have been left already, so a node gets only the tokens that they have not.
                    let gaps = tree
                        .children(node)
                        .map(|child| tree[child].last_token + 1)
                        .filter(|&gap| gap < tree[node].last_token);
                    for token in [tree[node].token, tree[node].last_token].into_iter().chain(gaps) {
                        owners[token as usize].get_or_insert(number);
                    }
                }
            }
        }
        for token in 1..owners.len() {
            owners[token] = owners[token].or(owners[token - 1]);
        }
        Self { numbers, rows, owners }
    }

    pub fn number(&self, node: NodeId) -> usize {
        self.numbers[node.index()]
    }
}

pub(crate) fn nodes(analysis: &Analysis, numbering: &Numbering, symbols: &[SymbolRow]) -> Vec<Value> {
    let by_token: HashMap<_, _> = symbols.iter().enumerate().map(|(index, row)| (row.token, index)).collect();
    let node = |&(node, depth, end): &(NodeId, usize, usize)| {
        let definition = analysis.symbols.definition(&analysis.syntax.tree, analysis.symbols.meaning(node));
        json!([
            analysis.syntax.node_title(node),
            depth,
            end,
            definition.and_then(|token| by_token.get(&token))
        ])
    };
    numbering.rows.iter().map(node).collect()
}

/// The lines of all files, and where each file's first is among them. Included files get a heading.
pub(crate) fn lines(
    analysis: &Analysis,
    program: &Program,
    numbering: &Numbering,
) -> (Vec<Value>, Vec<usize>) {
    let mut marks: HashMap<Span, (&str, Option<usize>)> = HashMap::new();
    for (span, class) in highlight(analysis) {
        marks.insert(span, (Highlight::NAMES[class as usize], None));
    }
    for (token, &owner) in analysis.syntax.tokens.list.iter().zip(&numbering.owners) {
        let mark = marks.entry(token.span).or_default();
        mark.1 = mark.1.or(owner);
    }
    let mut marks: Vec<_> = marks.into_iter().filter(|(span, _)| span.start < span.end).collect();
    marks.sort_by_key(|mark| mark.0);
    let mut marks = marks.into_iter().peekable();

    let (mut lines, mut first_lines) = (Vec::new(), Vec::new());
    for (file, name) in analysis.syntax.sources.files().iter().zip(&program.files) {
        if !first_lines.is_empty() {
            lines.push(json!([0, [[name, "", null]]]));
        }
        first_lines.push(lines.len());
        for line in 0..file.text.lines().count() {
            let range = file.line_range(line).unwrap_or_default();
            let (mut at, end) = (file.start + range.start as u32, file.start + range.end as u32);
            let mut pieces = Vec::new();
            while at < end {
                while marks.next_if(|mark| mark.0.end <= at).is_some() {}
                let (until, (class, node)) = match marks.peek() {
                    Some(&(span, mark)) if span.start <= at => (span.end.min(end), mark),
                    next => (next.map_or(end, |mark| mark.0.start.min(end)), ("", None)),
                };
                pieces.push(json!([&file.text[file.range(Span { start: at, end: until })], class, node]));
                at = until;
            }
            lines.push(json!([line + 1, pieces]));
        }
    }
    (lines, first_lines)
}
