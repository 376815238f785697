//! Definition and references, across all scripts that share a file.

use std::path::PathBuf;

use super::workspace::{View, Workspace};
use crate::index::{Occurrence, Symbol};
use indexmap::IndexMap;
use serde_json::{Value, json};
use zengl_compiler::Span;
use zengl_compiler::symbols::Meaning;

/// A file, and an index into its text.
pub(super) type Site = (PathBuf, u32);

fn site(view: &View, span: Span) -> Site {
    let sources = &view.analysis().syntax.sources;
    (view.script.paths[sources.index_at(span.start)].clone(), span.start - sources.file(span).start)
}

pub(super) fn definition(workspace: &Workspace, view: &View, offset: u32) -> Option<Value> {
    let span = view.occurrence_at(offset)?.symbol.definition(view.analysis())?;
    let range = view.script.range(span);
    Some(json!({ "uri": workspace.uri(&site(view, span).0), "range": range }))
}

/// The name at the cursor, as each script that has it sees it.
pub(super) fn sightings(workspace: &mut Workspace, view: &View, offset: u32) -> Vec<(View, Occurrence)> {
    let Some(Occurrence { span, symbol, .. }) = view.occurrence_at(offset) else { return Vec::new() };
    // Another script may use the definition without including the file at the cursor.
    let starts = [Some(span), symbol.definition(view.analysis())];
    let mut found = Vec::new();
    for (path, index) in starts.into_iter().flatten().map(|span| site(view, span)) {
        let views = workspace.all_views(&path).into_iter();
        found.extend(
            views.filter_map(|other| {
                other.occurrence_at(other.file().start + index).map(|seen| (other, seen))
            }),
        );
    }
    found
}

/// The occurrences that mean what `seen` does. A name that is looked up in values ties all its bearers together.
pub(super) fn relatives(view: &View, seen: Occurrence) -> impl Iterator<Item = &Occurrence> {
    let all = view.script.occurrences();
    let key = seen.member.filter(|&name| all.iter().any(|found| found.symbol == Symbol::Key(name)));
    all.iter().filter(move |found| found.symbol == seen.symbol || (key.is_some() && found.member == key))
}

/// The range of each mention. Those of `self` are left out.
pub(super) fn mentions(sightings: &[(View, Occurrence)]) -> IndexMap<Site, Value> {
    let mut mentions = IndexMap::new();
    for (view, seen) in sightings {
        let sources = &view.analysis().syntax.sources;
        let mut converters: Vec<_> =
            (0..sources.files().len()).map(|file| view.script.converter(file)).collect();
        for found in relatives(view, *seen).filter(|found| !is_self(view, **found)) {
            mentions.insert(
                site(view, found.span),
                converters[sources.index_at(found.span.start)].range(found.span),
            );
        }
    }
    mentions.sort_keys();
    mentions
}

pub(super) fn is_self(view: &View, found: Occurrence) -> bool {
    matches!(found.symbol, Symbol::Defined(Meaning::Type(_)))
        && view.analysis().syntax.sources.text(found.span) == "self"
}

pub(super) fn references(
    workspace: &mut Workspace,
    view: &View,
    offset: u32,
    with_definition: bool,
) -> Value {
    let mut mentions = mentions(&sightings(workspace, view, offset));
    let definition = view.occurrence_at(offset).and_then(|found| found.symbol.definition(view.analysis()));
    if let Some(span) = definition.filter(|_| !with_definition) {
        mentions.shift_remove(&site(view, span));
    }
    mentions
        .into_iter()
        .map(|((path, _), range)| json!({ "uri": workspace.uri(&path), "range": range }))
        .collect()
}
