//! Answers about a whole document: diagnostics, outline, colours and formatting.

use serde_json::{Value, json};
use zengl_compiler::symbols::{Meaning, Type};
use zengl_compiler::{Content, Label, NodeId, Options, Severity, Span, parse_unexpanded};

use super::workspace::{View, Workspace};
use crate::index::Symbol;
use crate::{format, highlight};

pub(super) fn diagnostics(view: &View, workspace: &Workspace) -> Vec<Value> {
    let syntax = &view.analysis().syntax;
    let related = |label: &Label| {
        let uri = workspace.uri(&view.script.paths[syntax.sources.index_at(label.span.start)]);
        let range = view.script.range(label.span);
        json!({ "location": { "uri": uri, "range": range }, "message": label.text })
    };
    let mut converter = view.converter();
    let mut shown = Vec::new();
    for diagnostic in syntax.diagnostics.as_slice() {
        let (mut span, mut message) = (diagnostic.primary.span, diagnostic.message.clone());
        let mut others: Vec<Value> = diagnostic.related.iter().map(related).collect();
        if !view.holds(span) {
            // An error in an included file shows at the `inc`.
            let file = syntax.sources.index_at(span.start);
            let inc = syntax.tokens.includes.iter().find(|inc| inc.1 == file && view.holds(inc.0));
            let Some(inc) = inc.filter(|_| diagnostic.severity == Severity::Error) else { continue };
            others.insert(0, related(&Label { span, text: message.clone() }));
            (span, message) = (inc.0, format!("in the included file: {message}"));
        }
        message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
        let mut entry = json!({
        "range": converter.range(span),
        "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
        "source": "zengl",
        "message": message,
        });
        if workspace.client.has("/textDocument/publishDiagnostics/relatedInformation") {
            entry["relatedInformation"] = others.into();
        }
        shown.push(entry);
    }
    shown
}

/// The protocol's numbers for kinds of symbol.
#[derive(Clone, Copy)]
enum Kind {
    Class = 5,
    Method = 6,
    Field = 8,
    Function = 12,
    Variable = 13,
    Constant = 14,
    Struct = 23,
}

pub(super) fn symbols(view: &View, workspace: &Workspace) -> Value {
    let client = workspace.client;
    let analysis = view.analysis();
    let (syntax, symbols) = (&analysis.syntax, &analysis.symbols);
    let entry = |kind: Kind, symbol: Symbol, node: Option<NodeId>, children: Vec<Value>| {
        let name = symbol.definition(analysis).filter(|&name| view.holds(name))?;
        let ends = node.map(|node| {
            [syntax.tree[node].token, syntax.tree[node].last_token].map(|id| syntax.tokens[id].span)
        });
        let whole =
            ends.filter(|ends| ends.iter().all(|&end| view.holds(end)) && ends[0] <= name && name <= ends[1]);
        let whole = whole.map_or(name, |[first, last]| Span { start: first.start, end: last.end });
        let mut converter = view.converter();
        Some(json!({
            "name": syntax.sources.text(name),
            "kind": client.kind("/textDocument/documentSymbol/symbolKind/valueSet", kind as u64, Kind::Class as u64),
            "selectionRange": converter.range(name),
            "range": converter.range(whole),
            "children": children,
        }))
    };
    let functions = |class, kind| {
        symbols.functions_in(class).filter_map(move |(_, id)| {
            entry(
                kind,
                Symbol::Defined(Meaning::Function(id)),
                Some(symbols.functions[id as usize].node),
                vec![],
            )
        })
    };
    let fields = |owner| {
        let meanings =
            symbols.field_names(owner).into_iter().filter_map(move |name| symbols.field_meaning(owner, name));
        meanings.filter_map(|meaning| entry(Kind::Field, Symbol::Defined(meaning), None, vec![]))
    };
    let mut outline: Vec<Value> = functions(None, Kind::Function).collect();
    for ((&name, class), id) in symbols.classes.iter().zip(0..) {
        let children = fields(Type::Class(id)).chain(functions(Some(name), Kind::Method)).collect();
        outline.extend(entry(
            Kind::Class,
            Symbol::Defined(Meaning::Type(Type::Class(id))),
            Some(class.node),
            children,
        ));
    }
    for (layout, id) in symbols.structs.values().zip(0..) {
        let symbol = Symbol::Defined(Meaning::Type(Type::Struct(id)));
        outline.extend(entry(Kind::Struct, symbol, Some(layout.node), fields(Type::Struct(id)).collect()));
    }
    for (_, id) in symbols.variables.iter().zip(0..).filter(|(variable, _)| variable.function.is_none()) {
        outline.extend(entry(Kind::Variable, Symbol::Defined(Meaning::Variable(id)), None, vec![]));
    }
    let constants = syntax.tokens.definitions.keys();
    outline.extend(constants.filter_map(|&name| entry(Kind::Constant, Symbol::Constant(name), None, vec![])));
    outline.sort_by_key(|symbol| symbol["range"]["start"]["line"].as_u64());
    if client.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return outline.into();
    }
    flattened(&outline, &workspace.uri(&view.script.paths[view.index]))
}

/// The outline in the protocol's older form.
fn flattened(outline: &[Value], uri: &Value) -> Value {
    let flat = |symbol: &Value| json!({ "name": symbol["name"], "kind": symbol["kind"], "location": { "uri": uri, "range": symbol["range"] } });
    let mut list = Vec::new();
    for symbol in outline {
        list.push(flat(symbol));
        for mut member in symbol["children"].as_array().into_iter().flatten().map(flat) {
            member["containerName"] = symbol["name"].clone();
            list.push(member);
        }
    }
    list.into()
}

pub(super) fn semantic_tokens(view: &View) -> Value {
    let file = view.file();
    let (mut converter, mut last, mut data) = (view.converter(), (0, 0), Vec::new());
    for (span, class) in highlight(view.analysis()).into_iter().filter(|piece| view.holds(piece.0)) {
        let mut start = file.range(span).start;
        // Not every editor takes a token that spans lines.
        for part in file.text[file.range(span)].split_inclusive(['\r', '\n']) {
            let (line, column) = converter.locate(start);
            let length = part.trim_end_matches(['\r', '\n']).encode_utf16().count();
            if length > 0 {
                data.extend([
                    line - last.0,
                    if line == last.0 { column - last.1 } else { column },
                    length,
                    class as usize,
                    0,
                ]);
                last = (line, column);
            }
            start += part.len();
        }
    }
    json!({ "data": data })
}

pub(super) fn formatting(view: &View) -> Option<Value> {
    let file = view.file();
    let formatted =
        format(&parse_unexpanded(&file.path, Content::Text(file.text.clone()), &Options::default()))?;
    let range = view.script.range(Span { start: file.start, end: file.start + file.text.len() as u32 });
    Some(if formatted == file.text { json!([]) } else { json!([{ "range": range, "newText": formatted }]) })
}
