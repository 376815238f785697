//! The open documents, and the scripts that they are part of.
//!
//! A file that another includes is analysed through that script, since it may rely on what the script defines.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use zengl_compiler::{Analysis, Content, Disk, Files, SourceFile, Span, TokenId, decode};

use super::client::Client;
use super::positions::{Converter, identity, line_starts};
use crate::index::{Occurrence, occurrences};
use crate::{Library, check, first_scripts_in};

/// Keeps the search for including scripts short in a very large folder.
const MOST_SEARCHED: usize = 20_000;

pub(super) struct Workspace<'a> {
    pub library: &'a Library,
    pub client: &'a Client,
    folders: Vec<PathBuf>,
    open: OpenDocuments,
    /// By main script; emptied by every change.
    scripts: HashMap<PathBuf, Rc<Script>>,
    /// For each file, the scripts that may include it.
    includers: HashMap<PathBuf, Vec<PathBuf>>,
}

struct OpenDocuments(IndexMap<PathBuf, Document>);

pub(super) struct Document {
    /// As the editor spells it.
    pub uri: Value,
    pub version: Value,
    pub text: String,
}

impl Files for OpenDocuments {
    fn read(&self, path: &Path) -> io::Result<Content> {
        self.0
            .get(&identity(path))
            .map_or_else(|| Disk.read(path), |document| Ok(Content::Text(document.text.clone())))
    }
}

pub(super) struct Script {
    pub analysis: Analysis,
    /// The identity of each of its files.
    pub paths: Vec<PathBuf>,
    /// By file.
    line_starts: Vec<Vec<usize>>,
    occurrences: OnceCell<Vec<Occurrence>>,
}

impl Script {
    pub fn converter(&self, file: usize) -> Converter<'_> {
        Converter::new(&self.analysis.syntax.sources.files()[file], &self.line_starts[file])
    }

    /// The range of a span in any of its files.
    pub fn range(&self, span: Span) -> Value {
        self.converter(self.analysis.syntax.sources.index_at(span.start)).range(span)
    }
    pub fn occurrences(&self) -> &[Occurrence] {
        self.occurrences.get_or_init(|| occurrences(&self.analysis))
    }
}

/// One file of a script.
pub(super) struct View {
    pub script: Rc<Script>,
    pub index: usize,
}

impl View {
    pub fn analysis(&self) -> &Analysis {
        &self.script.analysis
    }

    pub fn file(&self) -> &SourceFile {
        &self.analysis().syntax.sources.files()[self.index]
    }

    pub fn converter(&self) -> Converter<'_> {
        self.script.converter(self.index)
    }

    pub fn holds(&self, span: Span) -> bool {
        self.analysis().syntax.sources.index_at(span.start) == self.index
    }

    /// The name that the cursor is in, or just after.
    pub fn occurrence_at(&self, offset: u32) -> Option<Occurrence> {
        let all = self.script.occurrences();
        all[..all.partition_point(|found| found.span.start <= offset)]
            .last()
            .copied()
            .filter(|found| offset <= found.span.end)
    }

    /// The last token of this file that starts before the cursor.
    pub fn token_before(&self, offset: u32) -> Option<TokenId> {
        let (_, tokens) = self.analysis().syntax.tokens.list.split_last()?;
        let before = self.file().start..offset;
        tokens.iter().rposition(|token| before.contains(&token.span.start)).map(|id| id as TokenId)
    }
}

impl<'a> Workspace<'a> {
    pub fn new(library: &'a Library, client: &'a Client, folders: Vec<PathBuf>) -> Self {
        Self {
            library,
            client,
            folders,
            open: OpenDocuments(IndexMap::new()),
            scripts: HashMap::new(),
            includers: HashMap::new(),
        }
    }

    pub fn update(&mut self, path: PathBuf, document: Document) {
        self.scripts.clear();
        if self.open.0.insert(path, document).is_none() {
            self.includers.clear();
        }
    }

    pub fn close(&mut self, path: &Path) {
        self.open.0.shift_remove(path);
        self.forget_disk();
    }

    /// Drops all that was worked out from files that may have changed since.
    pub fn forget_disk(&mut self) {
        self.scripts.clear();
        self.includers.clear();
    }

    pub fn open_paths(&self) -> Vec<PathBuf> {
        self.open.0.keys().cloned().collect()
    }

    /// The editor's own spelling, if the file is open.
    pub fn uri(&self, path: &Path) -> Value {
        self.open.0.get(path).map_or_else(|| super::uri_of(path), |document| document.uri.clone())
    }

    /// Null unless the file is open.
    pub fn version(&self, path: &Path) -> Value {
        self.open.0.get(path).map(|document| document.version.clone()).unwrap_or_default()
    }

    /// The file as part of the outermost script that includes it, or else by itself.
    pub fn view(&mut self, path: &Path) -> Option<View> {
        self.candidates(path).iter().find_map(|main| self.view_from(main, path))
    }

    /// The file by itself, and as part of each script that includes it.
    pub fn all_views(&mut self, path: &Path) -> Vec<View> {
        self.candidates(path).iter().filter_map(|main| self.view_from(main, path)).collect()
    }

    fn view_from(&mut self, main: &Path, path: &Path) -> Option<View> {
        if !self.scripts.contains_key(main) {
            let analysis = check(main, self.open.read(main).ok()?, self.library, &self.open);
            let paths = analysis.syntax.sources.files().iter().map(|file| identity(&file.path)).collect();
            let line_starts =
                analysis.syntax.sources.files().iter().map(|file| line_starts(&file.text)).collect();
            self.scripts.insert(
                main.to_owned(),
                Rc::new(Script { analysis, paths, line_starts, occurrences: OnceCell::new() }),
            );
        }
        let script = self.scripts[main].clone();
        Some(View { index: script.paths.iter().position(|other| other == path)?, script })
    }

    /// The scripts that mention the file's name, or that of one which does, outermost first; then the file.
    fn candidates(&mut self, path: &Path) -> Vec<PathBuf> {
        if !self.includers.contains_key(path) {
            let texts = self.scripts_with_inc(path);
            let mut found = IndexSet::from([path.to_owned()]);
            let mut next = 0;
            while let Some(name) =
                found.get_index(next).map(|path| path.file_name().unwrap_or_default().to_owned())
            {
                let mentions = texts.iter().filter(|(_, text)| text.contains(&*name.to_string_lossy()));
                found.extend(mentions.map(|(path, _)| path.clone()));
                next += 1;
            }
            self.includers.insert(path.to_owned(), found.into_iter().rev().collect());
        }
        self.includers[path].clone()
    }

    /// Without a workspace folder, only the file's own folder is searched.
    fn scripts_with_inc(&self, path: &Path) -> Vec<(PathBuf, String)> {
        let mut paths: IndexSet<PathBuf> = self.open.0.keys().cloned().collect();
        let in_folders =
            self.folders.iter().flat_map(|folder| first_scripts_in(folder, MOST_SEARCHED)).flatten();
        let beside = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let beside =
            beside.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "zl"));
        paths.extend(beside.chain(in_folders).take(MOST_SEARCHED).map(|path| identity(&path)));
        let text = |path: &Path| match self.open.read(path).ok()? {
            Content::Text(text) => Some(text),
            Content::Bytes(bytes) => Some(decode(bytes, self.library.options.encoding).text),
        };
        let texts = paths.into_iter().filter_map(|path| text(&path).map(|text| (path, text)));
        texts.filter(|(_, text)| text.contains("inc")).collect()
    }
}
