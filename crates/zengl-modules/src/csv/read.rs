//! Reads rows, with only a part of the text in memory.

use zengl_vm::module::{Array, Context, Root, Value};
use zengl_vm::{Fault, Result};

use super::records::Records;
use super::{layout, needs_guard};
use crate::options::Options;
use crate::system::TextSource;

/// How much text the layout is told from, if it holds a few lines.
const SAMPLE: usize = 1 << 15;

pub struct Rows {
    text: Text,
    records: Records,
    /// A map with the names of the columns as its keys.
    header: Option<Root>,
    width: Option<usize>,
    /// The columns at the end that have no name, as when each line ends in a separator.
    unnamed: usize,
    /// Whether a space follows each separator.
    is_spaced: bool,
}

struct Text {
    source: TextSource,
    /// What has been decoded. After the end of the source, it ends in a line end.
    buffer: Vec<u8>,
    /// Where the current record starts, and how far it has been read.
    start: usize,
    position: usize,
    lines_dropped: usize,
    has_ended: bool,
}

impl Rows {
    pub fn new<'v>(cx: &mut Context<'v>, source: TextSource, options: Options<'v>) -> Result<Self> {
        let has_header = options.get("header")?.unwrap_or(true);
        let mut text =
            Text { source, buffer: Vec::new(), start: 0, position: 0, lines_dropped: 0, has_ended: false };
        text.skip_lines(cx, options.get("skip")?.unwrap_or(0))?;
        let (mut wanted, mut lines) = (SAMPLE, 0);
        while lines < 3 && !text.has_ended {
            while text.unread().len() < wanted && !text.has_ended {
                text.read_more(cx)?;
            }
            (wanted, lines) = (wanted.saturating_mul(2), line_ends(text.unread()));
        }
        if text.unread().iter().take(4).any(|&byte| byte == 0) {
            return Err(text
                .source
                .encoding_error("the text has NUL bytes, as UTF-16 without a byte-order mark does"));
        }
        let (layout, rival) = layout::find(cx, text.unread(), super::separator(options)?, has_header)?;
        if let Some(rival) = rival {
            let [one, other] = [layout.separator, rival].map(u8::escape_ascii);
            return Err(text.source.error(&format!(
                "the separator is ambiguous: both '{one}' and '{other}' fit the rows; choose with the option `separator`"
            )));
        }
        let mut rows = Self {
            text,
            records: Records::new(layout.separator),
            header: None,
            width: None,
            unnamed: 0,
            is_spaced: false,
        };
        for _ in 0..layout.titles {
            rows.advance(cx)?;
        }
        if has_header && rows.advance(cx)? {
            rows.read_header(cx)?;
        }
        Ok(rows)
    }

    pub fn into_list<'v>(mut self, cx: &mut Context<'v>) -> Result<Array<'v>> {
        let (mut list, mut fields) = (cx.new_array(0)?, Vec::new());
        while let Some(row) = self.next(cx, &mut fields)? {
            list.push(cx, row)?;
        }
        Ok(list.finish())
    }

    /// The next row. `fields` is room to work in.
    #[inline]
    pub fn next<'v>(
        &mut self,
        cx: &mut Context<'v>,
        fields: &mut Vec<Value<'v>>,
    ) -> Result<Option<Array<'v>>> {
        if !self.advance(cx)? {
            return Ok(None);
        }
        let (found, wanted) = (self.records.width(), *self.width.get_or_insert(self.records.width()));
        if found != wanted {
            let (model, plural) = (
                if self.header.is_some() { "header" } else { "first row" },
                if found == 1 { "" } else { "s" },
            );
            return Err(self.text.error(&format!("has {found} field{plural}, but the {model} has {wanted}")));
        }
        fields.clear();
        if found > fields.capacity() {
            *fields = cx.with_room(found)?;
        }
        for (index, mut field) in self.records.fields().enumerate() {
            if self.is_spaced && index > 0 {
                field = field.strip_prefix(b" ").unwrap_or(field);
            }
            if index < found - self.unnamed {
                fields.push(cx.new_string(unguarded(field))?.into());
            } else if !field.trim_ascii().is_empty() {
                return Err(self
                    .text
                    .error("has text in a column without a name; name it, or see the option `header`"));
            }
        }
        let Some(header) = &self.header else { return cx.new_list(fields).map(Some) };
        let header: Array = header.get_as(cx)?;
        if let Some(row) = cx.new_record_like(header, fields)? {
            return Ok(Some(row));
        }
        let mut row = cx.new_map(found)?;
        header.entries().zip(fields).try_for_each(|((name, _), field)| row.set_key(cx, name, *field))?;
        Ok(Some(row.finish()))
    }

    fn read_header(&mut self, cx: &mut Context) -> Result<()> {
        let mut header = cx.new_map(self.records.width())?;
        // Quotes show that the names are meant exactly.
        let is_loose = !self.text.buffer[self.text.start..self.text.position].contains(&b'"');
        let mut named = self.records.width();
        if is_loose {
            let is_name = |(_, name): &(usize, &[u8])| !name.trim_ascii().is_empty();
            named = self
                .records
                .fields()
                .enumerate()
                .filter(is_name)
                .last()
                .map_or(named, |(index, _)| index + 1);
            self.is_spaced = self.records.fields().take(named).skip(1).all(|name| name.starts_with(b" "));
        }
        self.unnamed = self.records.width() - named;
        for (index, name) in self.records.fields().take(named).enumerate() {
            let name = cx.new_string(unguarded(if is_loose { name.trim_ascii() } else { name }))?;
            header.set_key(cx, name, true)?;
            if header.count() == index {
                let name = crate::brief(cx, name.into())?;
                return Err(self.text.error(&format!(
                    "repeats the column name {name}; if it is no header, see the options `header` and `skip`"
                )));
            }
        }
        (self.header, self.width) = (Some(cx.root(header.finish())), Some(self.records.width()));
        Ok(())
    }

    /// Reads the next record that is not blank, if there is one.
    #[inline]
    fn advance(&mut self, cx: &Context) -> Result<bool> {
        let text = &mut self.text;
        text.start = text.position;
        loop {
            cx.poll()?;
            let mut unread = &text.buffer[text.position..];
            let is_complete = self.records.read(cx, &mut unread)?;
            text.position = text.buffer.len() - unread.len();
            let raw = &text.buffer[text.start..text.position];
            if is_complete && !self.records.is_blank(raw) {
                return Ok(true);
            } else if is_complete {
                text.start = text.position;
            } else if text.has_ended {
                return match raw.iter().all(is_line_end) {
                    true => Ok(false),
                    false => Err(text.error("has a quote that is never closed")),
                };
            } else {
                text.start += raw.iter().take_while(|byte| is_line_end(byte)).count();
                text.read_more(cx)?;
            }
        }
    }
}

impl Text {
    fn unread(&self) -> &[u8] {
        &self.buffer[self.position..]
    }

    /// Drops the text before the current record, and adds some.
    fn read_more(&mut self, cx: &Context) -> Result<()> {
        // A CRLF stays in one piece, to be counted once.
        let dropped = self.start - usize::from(self.buffer[..self.start].ends_with(b"\r"));
        self.lines_dropped += line_ends(&self.buffer[..dropped]);
        self.buffer.drain(..dropped);
        (self.start, self.position) = (self.start - dropped, self.position - dropped);
        self.has_ended = !self.source.read_more(cx, &mut self.buffer)?;
        if self.has_ended { cx.append(&mut self.buffer, b"\n") } else { Ok(()) }
    }

    fn skip_lines(&mut self, cx: &Context, mut count: usize) -> Result<()> {
        while count > 0 && !(self.has_ended && self.unread().is_empty()) {
            let end = memchr::memchr2(b'\r', b'\n', self.unread());
            self.position += end.unwrap_or(self.unread().len());
            self.start = self.position;
            match self.unread() {
                [] | [b'\r'] => self.read_more(cx)?,
                rest => {
                    (self.position, count) =
                        (self.position + 1 + usize::from(rest.starts_with(b"\r\n")), count - 1)
                }
            }
        }
        self.start = self.position;
        Ok(())
    }

    /// An error in the current record.
    #[cold]
    fn error(&self, problem: &str) -> Fault {
        let start =
            self.start + self.buffer[self.start..].iter().take_while(|byte| is_line_end(byte)).count();
        self.source
            .error(&format!("line {} {problem}", self.lines_dropped + line_ends(&self.buffer[..start]) + 1))
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

fn line_ends(text: &[u8]) -> usize {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', text).count() + lone_returns.count()
}

#[inline(always)]
fn unguarded(field: &[u8]) -> &[u8] {
    field.strip_prefix(b"'").filter(|rest| needs_guard(rest)).unwrap_or(field)
}
