//! The page's data about the source: its lines, cut into pieces that each have a colour and a node.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use zengl_compiler::{Analysis, Span};
use zengl_editor::{Highlight, highlight};

use crate::symbols::SymbolTable;
use crate::tree::Numbering;

/// The lines of all files. Included files get a heading.
#[derive(Default)]
pub(crate) struct Lines {
    pub rows: Vec<Value>,
    pub first_of_file: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    class: &'static str,
    node: Option<usize>,
    symbol: Option<usize>,
}

pub(crate) fn linked(
    analysis: &Analysis,
    names: &[String],
    numbering: &Numbering,
    symbols: &SymbolTable,
) -> Lines {
    let mut marks = colours(analysis);
    for (token, &owner) in analysis.syntax.tokens.list.iter().zip(&numbering.owners) {
        let mark = marks.entry(token.span).or_default();
        mark.node = mark.node.or(owner);
    }
    for (span, symbol) in symbols.pieces(analysis) {
        marks.entry(span).or_default().symbol = Some(symbol);
    }
    cut(analysis, names, marks)
}

/// Only the main script's lines.
pub(crate) fn coloured(analysis: &Analysis) -> Lines {
    cut(analysis, &[String::new()], colours(analysis))
}

fn colours(analysis: &Analysis) -> BTreeMap<Span, Mark> {
    let mark = |class| Mark { class: Highlight::NAMES[class as usize], ..Mark::default() };
    highlight(analysis).into_iter().map(|(span, class)| (span, mark(class))).collect()
}

fn cut(analysis: &Analysis, names: &[String], marks: BTreeMap<Span, Mark>) -> Lines {
    let mut marks = marks.into_iter().filter(|(span, _)| span.start < span.end).peekable();
    let mut lines = Lines::default();
    for (file, name) in analysis.syntax.sources.files().iter().zip(names) {
        if !lines.first_of_file.is_empty() {
            lines.rows.push(json!([0, [[name, "", null]]]));
        }
        lines.first_of_file.push(lines.rows.len());
        let ranges = (0..).map_while(|line| file.line_range(line));
        for (range, number) in ranges.filter(|range| range.start < file.text.len()).zip(1..) {
            let (mut at, end) = (file.start + range.start as u32, file.start + range.end as u32);
            let mut pieces = Vec::new();
            while at < end {
                while marks.next_if(|mark| mark.0.end <= at).is_some() {}
                let (until, Mark { class, node, symbol }) = match marks.peek() {
                    Some(&(span, mark)) if span.start <= at => (span.end.min(end), mark),
                    next => (next.map_or(end, |mark| mark.0.start.min(end)), Mark::default()),
                };
                let text = &file.text[file.range(Span { start: at, end: until })];
                pieces.push(
                    symbol.map_or_else(
                        || json!([text, class, node]),
                        |symbol| json!([text, class, node, symbol]),
                    ),
                );
                at = until;
            }
            lines.rows.push(json!([number, pieces]));
        }
    }
    lines
}
