//! The protocol's URIs and positions, whose columns count UTF-16 units and whose lines end at a lone CR too.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use zengl_compiler::{SourceFile, Span};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// The file that a URI names. An unsaved document's URI stands for itself.
pub(super) fn path_of(uri: &Value) -> Option<PathBuf> {
    let uri = uri.as_str()?;
    let Some((_, rest)) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))
    else {
        return Some(uri.into());
    };
    // Any other host stays, as the start of a network path.
    let local = ["//localhost/", "///"]
        .iter()
        .find(|host| rest.get(..host.len()).is_some_and(|start| start.eq_ignore_ascii_case(host)));
    let path = percent_decode_str(&rest[local.map_or(0, |host| host.len() - 1)..]).decode_utf8().ok()?;
    Some(identity(Path::new(if cfg!(windows) && !path.starts_with("//") {
        path.trim_start_matches('/')
    } else {
        &path
    })))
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

/// Where each line of `text` starts.
pub(super) fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.match_indices(['\r', '\n']).filter(|&(index, _)| !text[index..].starts_with("\r\n"));
    std::iter::once(0).chain(ends.map(|(index, _)| index + 1)).collect()
}

/// Converts indexes into one file's text. Going forward on a line costs only the distance.
pub(super) struct Converter<'a> {
    file: &'a SourceFile,
    line_starts: &'a [usize],
    index: usize,
    line: usize,
    column: usize,
}

impl<'a> Converter<'a> {
    pub fn new(file: &'a SourceFile, line_starts: &'a [usize]) -> Self {
        Self { file, line_starts, index: 0, line: 0, column: 0 }
    }

    /// The shared offset of a position. One past the end of its line means that end.
    pub fn offset(&self, position: &Value) -> Option<u32> {
        let (line, column) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let start = self.line_starts.get(line as usize).copied().unwrap_or(self.file.text.len());
        let (rest, mut units) = (&self.file.text[start..], 0);
        let length = rest.find(|character: char| {
            units += character.len_utf16() as u64;
            units > column || matches!(character, '\r' | '\n')
        });
        Some(self.file.start + (start + length.unwrap_or(rest.len())) as u32)
    }

    /// The line and column, both from 0.
    pub fn locate(&mut self, index: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= index) - 1;
        if line != self.line || index < self.index {
            (self.index, self.line, self.column) = (self.line_starts[line], line, 0);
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
