//! Rename. It is tried out first, and refused if any name would then mean something else.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use zengl_bytecode::Constant;
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Analysis, Content, Files, KEYWORDS, NodeKind, Options, Severity, analyze, is_name};

use super::navigation::{Site, is_self, mentions, relatives, sightings};
use super::positions::identity;
use super::workspace::{View, Workspace};
use crate::index::{Occurrence, Symbol, occurrences};

/// The keys that a caught error has, whatever the script calls its own.
const ERROR_KEYS: [&str; 5] = ["message", "file", "line", "trace", "value"];

fn renamable(view: &View, offset: u32) -> Option<Occurrence> {
    let is_own = |found: &Occurrence| {
        matches!(found.symbol, Symbol::Defined(_) | Symbol::Constant(_) | Symbol::Key(_))
    };
    view.occurrence_at(offset).filter(|found| is_own(found) && !is_self(view, *found))
}

pub(super) fn renamable_range(view: &View, offset: u32) -> Option<Value> {
    renamable(view, offset).map(|found| view.script.range(found.span))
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
    let (old, options) = (view.analysis().syntax.sources.text(found.span), &workspace.library.options);
    let sightings = sightings(workspace, view, offset);
    let mentions = mentions(&sightings);
    for (view, seen) in &sightings {
        if let Some(reason) = hidden_use(view, *seen, options) {
            return Err(format!("`{old}` {reason}"));
        }
        if !keeps_meanings(view, &Renamed::new(view, &mentions, old, name), options) {
            return Err(format!("`{name}` is already in use"));
        }
    }
    let mut edits: IndexMap<PathBuf, Vec<Value>> = IndexMap::new();
    for ((path, _), range) in mentions {
        edits.entry(path).or_default().push(json!({ "range": range, "newText": name }));
    }
    Ok(workspace_edit(workspace, edits))
}

/// With versions if the editor takes them, so that it can refuse edits to text that has changed since.
fn workspace_edit(workspace: &Workspace, edits: IndexMap<PathBuf, Vec<Value>>) -> Value {
    let edits =
        edits.into_iter().map(|(path, edits)| (workspace.uri(&path), workspace.version(&path), edits));
    if workspace.client.has("/workspace/workspaceEdit/documentChanges") {
        let changes = edits.map(|(uri, version, edits)| json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits }));
        return json!({ "documentChanges": changes.collect::<Value>() });
    }
    let changes = edits.map(|(uri, _, edits)| (uri.as_str().unwrap_or_default().to_owned(), edits.into()));
    json!({ "changes": changes.collect::<Map<_, _>>() })
}
/// Why the name may be used in a way that only the running script knows.
fn hidden_use(view: &View, seen: Occurrence, options: &Options) -> Option<&'static str> {
    let Analysis { syntax, symbols } = view.analysis();
    let text = syntax.sources.text(seen.span);
    let name = syntax.tokens.names.find(text)?;
    let nodes_named = |kind| {
        let nodes =
            syntax.tree.nodes().filter(move |(id, node)| node.kind == kind && syntax.token(*id).is(name));
        nodes.map(|(id, _)| id)
    };
    if relatives(view, seen).any(|found| found.symbol == Symbol::Key(name)) {
        let catches = syntax.tree.nodes().any(|(_, node)| node.kind == NodeKind::Catch);
        let is_defined = Symbol::Key(name).definition(view.analysis()).is_some()
            || nodes_named(NodeKind::Entry).count() > 0;
        if !is_defined || (catches && ERROR_KEYS.contains(&text)) {
            return Some("may be a key of data from outside the script");
        }
        let is_in_string =
            syntax.tokens.literals.constants().contains(&Constant::String(text.as_bytes().into()));
        return is_in_string.then_some("is a key that the script has as a string too");
    }
    let function = symbols.function_named(None, name).map(|id| Symbol::Defined(Meaning::Function(id)));
    let mut through_variables = nodes_named(NodeKind::Call)
        .map(|call| symbols.meaning(call))
        .filter(|meaning| matches!(meaning, Meaning::Variable(_)));
    let is_twofold = (function.is_some() || options.functions.contains_key(text))
        && through_variables
            .any(|variable| [function, Some(Symbol::Defined(variable))].contains(&Some(seen.symbol)));
    is_twofold.then_some("is called where it may be a variable or a function")
}

/// The files of a script as they would be after the edits, by identity.
struct Renamed(HashMap<PathBuf, String>);

impl Renamed {
    fn new(view: &View, edits: &IndexMap<Site, Value>, old: &str, new: &str) -> Self {
        let files = view.script.paths.iter().zip(view.analysis().syntax.sources.files());
        let edited = files.map(|(path, file)| {
            let (mut text, mut from) = (String::new(), 0);
            for &(_, start) in edits.keys().filter(|site| site.0 == *path) {
                text.extend([&file.text[from..start as usize], new]);
                from = start as usize + old.len();
            }
            (path.clone(), text + &file.text[from..])
        });
        Self(edited.collect())
    }
}

impl Files for Renamed {
    fn read(&self, path: &Path) -> io::Result<Content> {
        self.0.get(&identity(path)).cloned().map(Content::Text).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn keeps_meanings(view: &View, files: &Renamed, options: &Options) -> bool {
    let main = &view.analysis().syntax.sources.files()[0].path;
    let Ok(content) = files.read(main) else { return false };
    let after = analyze(main, content, options, files);
    let errors = |analysis: &Analysis| analysis.syntax.diagnostics.count(Severity::Error);
    errors(&after) <= errors(view.analysis())
        && pattern(&occurrences(&after)) == pattern(view.script.occurrences())
}

/// For each occurrence: its kind of symbol, and the first occurrence with that meaning and with that member's name.
fn pattern(occurrences: &[Occurrence]) -> Vec<impl PartialEq + use<>> {
    let (mut symbols, mut members) = (HashMap::new(), HashMap::new());
    let keys: std::collections::HashSet<_> = occurrences.iter().map(|found| found.symbol).collect();
    let firsts = occurrences.iter().enumerate().map(|(index, found)| {
        let key = found.member.filter(|&name| keys.contains(&Symbol::Key(name)));
        (
            std::mem::discriminant(&found.symbol),
            *symbols.entry(found.symbol).or_insert(index),
            *members.entry(key).or_insert(index),
        )
    });
    firsts.collect()
}
