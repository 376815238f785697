//! The protocol's URIs and positions, whose columns count UTF-16 units.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use zengl_compiler::{SourceFile, Span};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// The file that a URI names. An unsaved document's URI stands for itself.
pub(super) fn path_of(uri: &Value) -> Option<PathBuf> {
    let uri = uri.as_str()?;
    let Some(rest) = uri.strip_prefix("file://") else { return Some(uri.into()) };
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    Some(identity(Path::new(if cfg!(windows) { path.trim_start_matches('/') } else { &path })))
}

/// One spelling for all paths to a file.
pub(super) fn identity(path: &Path) -> PathBuf {
    zengl_compiler::Files::identity(&zengl_compiler::Disk, path)
}

pub(super) fn uri_of(path: &Path) -> Value {
    let text = path.to_string_lossy();
    let text = if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/").into() } else { text };
    format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ESCAPED)).into()
}

/// The shared offset of a position. One past the end of its line means that end.
pub(super) fn offset(file: &SourceFile, position: &Value) -> Option<u32> {
    let (line, column) = (position["line"].as_u64()?, position["character"].as_u64()?);
    let range = file.line_range(line as usize).unwrap_or(file.text.len()..file.text.len());
    let mut units = 0;
    let inside = file.text[range.clone()].char_indices().find(|(_, character)| {
        units += character.len_utf16() as u64;
        units > column
    });
    Some(file.start + inside.map_or(range.end, |(index, _)| range.start + index) as u32)
}

/// Converts indexes into one file's text. Going forward on a line costs only the distance.
pub(super) struct Converter<'a> {
    file: &'a SourceFile,
    index: usize,
    line: usize,
    column: usize,
}

impl<'a> Converter<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        Self { file, index: 0, line: 0, column: 0 }
    }

    /// The line and column, both from 0.
    pub fn locate(&mut self, index: usize) -> (usize, usize) {
        let line = self.file.line_of(index);
        if line != self.line || index < self.index {
            (self.index, self.line, self.column) = (self.file.line_starts[line] as usize, line, 0);
        }
        self.column += self.file.text[self.index..index].encode_utf16().count();
        self.index = index;
        (line, self.column)
    }

    pub fn range(&mut self, span: Span) -> Value {
        let range = self.file.range(span);
        let [start, end] = [range.start, range.end].map(|index| self.locate(index));
        json!({ "start": { "line": start.0, "character": start.1 }, "end": { "line": end.0, "character": end.1 } })
    }
}
