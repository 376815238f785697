//! Definition, references and rename, across all scripts that share a file.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{KEYWORDS, Span, is_name};

use super::positions::Converter;
use super::workspace::{View, Workspace};
use crate::index::{Occurrence, Symbol};

/// A file, and an index into its text.
type Site = (PathBuf, u32);

fn site(view: &View, span: Span) -> Site {
    let sources = &view.analysis().syntax.sources;
    (view.script.paths[sources.index_at(span.start)].clone(), span.start - sources.file(span).start)
}

pub(super) fn definition(workspace: &Workspace, view: &View, offset: u32) -> Option<Value> {
    let span = view.occurrence_at(offset)?.symbol.definition(view.analysis())?;
    let range = Converter::new(view.analysis().syntax.sources.file(span)).range(span);
    Some(json!({ "uri": workspace.uri(&site(view, span).0), "range": range }))
}

/// The range of each mention of the name at the cursor. Those of `self` are left out.
fn mentions(workspace: &mut Workspace, view: &View, offset: u32) -> IndexMap<Site, Value> {
    let mut mentions = IndexMap::new();
    let Some(Occurrence { span, symbol }) = view.occurrence_at(offset) else { return mentions };
    // Another script may use the definition without including the file at the cursor.
    let starts = [Some(span), symbol.definition(view.analysis())];
    for (path, index) in starts.into_iter().flatten().map(|span| site(view, span)) {
        for other in workspace.all_views(&path) {
            let Some(Occurrence { symbol, .. }) = other.occurrence_at(other.file().start + index) else {
                continue;
            };
            let sources = &other.analysis().syntax.sources;
            let mut converters: Vec<_> = sources.files().iter().map(Converter::new).collect();
            for found in other.script.occurrences().iter().filter(|found| found.symbol == symbol) {
                if !is_self(&other, *found) {
                    let range = converters[sources.index_at(found.span.start)].range(found.span);
                    mentions.insert(site(&other, found.span), range);
                }
            }
        }
    }
    mentions.sort_keys();
    mentions
}

fn is_self(view: &View, found: Occurrence) -> bool {
    matches!(found.symbol, Symbol::Defined(Meaning::Type(_)))
        && view.analysis().syntax.sources.text(found.span) == "self"
}

pub(super) fn references(
    workspace: &mut Workspace,
    view: &View,
    offset: u32,
    with_definition: bool,
) -> Value {
    let mut mentions = mentions(workspace, view, offset);
    let definition = view.occurrence_at(offset).and_then(|found| found.symbol.definition(view.analysis()));
    if let Some(span) = definition.filter(|_| !with_definition) {
        mentions.shift_remove(&site(view, span));
    }
    mentions
        .into_iter()
        .map(|((path, _), range)| json!({ "uri": workspace.uri(&path), "range": range }))
        .collect()
}

fn renamable(view: &View, offset: u32) -> Option<Occurrence> {
    let is_own = |found: &Occurrence| matches!(found.symbol, Symbol::Defined(_) | Symbol::Constant(_));
    view.occurrence_at(offset).filter(|found| is_own(found) && !is_self(view, *found))
}

pub(super) fn renamable_range(view: &View, offset: u32) -> Option<Value> {
    renamable(view, offset).map(|found| Converter::new(view.file()).range(found.span))
}

pub(super) fn rename(
    workspace: &mut Workspace,
    view: &View,
    offset: u32,
    name: &str,
) -> Result<Value, String> {
    let found = renamable(view, offset).ok_or("only what the script defines can be renamed")?;
    if !is_name(name) || name == "self" || KEYWORDS.iter().any(|keyword| keyword.0 == name) {
        return Err(format!("`{name}` cannot be a name"));
    }
    let sources = &view.analysis().syntax.sources;
    let mut namesakes = view.script.occurrences().iter().filter(|other| sources.text(other.span) == name);
    if namesakes.any(|other| other.symbol != found.symbol && would_collide(view, found.symbol, other)) {
        return Err(format!("`{name}` is already in use"));
    }
    let mut changes = Map::new();
    for ((path, _), range) in mentions(workspace, view, offset) {
        let edits = changes.entry(workspace.uri(&path).as_str().unwrap_or_default()).or_insert(json!([]));
        edits.as_array_mut().expect("it was made as one").push(json!({ "range": range, "newText": name }));
    }
    Ok(json!({ "changes": changes }))
}

/// Whether `renamed` and what `other` means share a name space.
fn would_collide(view: &View, renamed: Symbol, other: &Occurrence) -> bool {
    let (symbols, syntax) = (&view.analysis().symbols, &view.analysis().syntax);
    let class_of = |function: u32| symbols.functions.keys()[function as usize].0;
    match (renamed, other.symbol) {
        (Symbol::Constant(_), _) | (_, Symbol::Constant(_)) => true,
        (Symbol::Defined(Meaning::Function(id)), Symbol::Hosted(_)) => class_of(id).is_none(),
        (Symbol::Defined(first), Symbol::Defined(second)) => match (first, second) {
            (Meaning::Variable(a), Meaning::Variable(b)) => {
                // A global meets a local in a function that mentions both.
                let meets = |global: Meaning, function: u32| {
                    let node = syntax.tree[symbols.functions[function as usize].node];
                    let body = syntax.tokens[node.token].span..syntax.tokens[node.last_token].span;
                    let mut all = view.script.occurrences().iter();
                    all.any(|found| found.symbol == Symbol::Defined(global) && body.contains(&found.span))
                };
                match (symbols.variables[a as usize].function, symbols.variables[b as usize].function) {
                    (None, Some(function)) => meets(first, function),
                    (Some(function), None) => meets(second, function),
                    (a, b) => a == b,
                }
            }
            (Meaning::Function(a), Meaning::Function(b)) => class_of(a) == class_of(b),
            (Meaning::Type(_), Meaning::Type(_)) => true,
            (Meaning::Field { class: a, .. }, Meaning::Field { class: b, .. }) => a == b,
            (Meaning::Member { owner: a, .. }, Meaning::Member { owner: b, .. }) => a == b,
            _ => false,
        },
        _ => false,
    }
}
