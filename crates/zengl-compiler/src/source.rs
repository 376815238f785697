//! The text of a script and its includes.
//!
//! All files share one space of byte offsets, one after another, so a position is a single `u32`.

use std::path::{Component, Path, PathBuf};

/// A range of the shared offsets. It lies within one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// Just past the last byte.
    pub end: u32,
}

impl Span {
    /// The empty span just past this one.
    pub fn after(self) -> Self {
        Self { start: self.end, end: self.end }
    }
}

/// A position as people count it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// An index into [`Sources::files`].
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

/// One file.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Where it was read from, and how messages name it.
    pub path: PathBuf,
    /// Its decoded text.
    pub text: String,
    /// The shared offset of its first byte.
    pub start: u32,
    /// Where each line starts in `text`.
    pub line_starts: Vec<u32>,
    /// How many characters come before each multiple of [`STRETCH`] bytes. Empty if all are ASCII.
    character_counts: Vec<u32>,
}

/// Keeps finding a column cheap, however long its line is.
const STRETCH: usize = 64;

fn characters_starting_in(bytes: &[u8]) -> u32 {
    bytes.iter().map(|&byte| u32::from(byte & 0xc0 != 0x80)).sum()
}

impl SourceFile {
    /// Where a span of this file lies in `text`.
    pub fn range(&self, span: Span) -> std::ops::Range<usize> {
        (span.start - self.start) as usize..(span.end - self.start) as usize
    }

    /// The line, counted from 0, that holds this index into `text`.
    pub fn line_of(&self, index: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= index) - 1
    }

    /// Where a line, counted from 0, lies in `text`, without its line end.
    pub fn line_range(&self, line: usize) -> Option<std::ops::Range<usize>> {
        let start = *self.line_starts.get(line)? as usize;
        let end = self.line_starts.get(line + 1).map_or(self.text.len(), |&next| next as usize - 1);
        Some(start..end - usize::from(self.text[start..end].ends_with('\r')))
    }

    fn characters_before(&self, index: usize) -> u32 {
        let rest = || characters_starting_in(&self.text.as_bytes()[index - index % STRETCH..index]);
        self.character_counts.get(index / STRETCH).map_or(index as u32, |count| count + rest())
    }
}

/// Every file of a compile. The main script is first.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// Adds a file and gives its index.
    pub fn add(&mut self, path: PathBuf, mut text: String) -> usize {
        // Only in a file with no other line ends is a CR one, since elsewhere it may stand in a string.
        if !text.contains('\n') && (text.ends_with('\r') || text.contains("//") || text.contains(";\r")) {
            text = text.replace('\r', "\n");
        }
        // The gap gives the end of each file an offset of its own.
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() as u32 + 1);
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end as u32 + 1);
        let line_starts = std::iter::once(0).chain(line_ends).collect();
        let mut character_counts = Vec::new();
        if !text.is_ascii() {
            character_counts.push(0);
            for (index, stretch) in text.as_bytes().chunks(STRETCH).enumerate() {
                character_counts.push(character_counts[index] + characters_starting_in(stretch));
            }
        }
        self.files.push(SourceFile { path, text, start, line_starts, character_counts });
        self.files.len() - 1
    }

    /// The files, in the order in which they were first read.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The index of the file that holds `offset`.
    pub fn index_at(&self, offset: u32) -> usize {
        self.files.partition_point(|file| file.start <= offset) - 1
    }

    /// The file that holds `span`.
    pub fn file(&self, span: Span) -> &SourceFile {
        &self.files[self.index_at(span.start)]
    }

    /// The text of `span`.
    pub fn text(&self, span: Span) -> &str {
        let file = self.file(span);
        &file.text[file.range(span)]
    }

    /// The position of one offset. For many, use a [`Locator`].
    pub fn position(&self, offset: u32) -> Position {
        Locator::new(self).position(offset)
    }

    /// The name of each file relative to the main script's folder, as a program stores them.
    pub(crate) fn relative_names(&self) -> Vec<String> {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let folder = self.files[0].path.parent().unwrap_or(Path::new(""));
        let name = |file: &SourceFile| {
            let relative = match file.path.strip_prefix(folder) {
                Ok(inside) if inside.is_relative() => inside.to_owned(),
                _ => pathdiff::diff_paths(absolute(&file.path), absolute(&folder.join(".")))
                    .unwrap_or_else(|| file.path.file_name().unwrap_or_default().into()),
            };
            let parts = relative.components().filter(|part| *part != Component::CurDir);
            parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
        };
        self.files.iter().map(name).collect()
    }
}

/// Finds positions quickly when each is near the last.
#[derive(Debug)]
pub struct Locator<'a> {
    sources: &'a Sources,
    /// The shared offsets of the line that holds `last`, line end included.
    line: std::ops::Range<u32>,
    /// How many characters of its file come before that line.
    characters_before_line: u32,
    last: Position,
}

impl<'a> Locator<'a> {
    /// A locator that knows no line yet.
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, line: 0..0, characters_before_line: 0, last: Position::default() }
    }

    /// The position of `offset`.
    pub fn position(&mut self, offset: u32) -> Position {
        if !self.line.contains(&offset) {
            self.seek_line(offset);
        }
        let file = &self.sources.files[self.last.file as usize];
        self.last.column =
            file.characters_before((offset - file.start) as usize) - self.characters_before_line + 1;
        self.last
    }

    fn seek_line(&mut self, offset: u32) {
        let index = self.sources.index_at(offset);
        let file = &self.sources.files[index];
        let line_span = |line: usize| {
            let end = file.line_starts.get(line + 1).copied().unwrap_or(file.text.len() as u32 + 1);
            Some(file.start + file.line_starts.get(line)?..file.start + end)
        };
        let previous = self.last.line as usize;
        let mut nearby = (previous..previous + 3).chain(previous.saturating_sub(8)..previous);
        let line = nearby
            .find(|&line| line_span(line).is_some_and(|span| span.contains(&offset)))
            .unwrap_or_else(|| file.line_of((offset - file.start) as usize));
        self.line = line_span(line).expect("the line was found among the starts");
        self.characters_before_line = file.characters_before(file.line_starts[line] as usize);
        self.last = Position { file: index as u32, line: line as u32 + 1, column: 1 };
    }
}
