//! Writes rows.

use csv_core::{Writer, WriterBuilder};
use zengl_vm::module::{Array, Context, Str, Value};
use zengl_vm::{Result, fault};

use super::needs_guard;
use crate::options::Options;
use crate::{brief, charset};

const WRITING: &[&str] = &["columns", "header", "separator", "newline", "bom", "encoding"];

struct Dialect<'v> {
    writer: Writer,
    newline: &'v [u8],
}

pub fn format<'v>(cx: &mut Context<'v>, rows: Array<'v>, options: Option<Value<'v>>) -> Result<Str<'v>> {
    let options = Options::new(cx, options, WRITING)?;
    let encoding = options.get("encoding")?.map(|label| charset::by_label(cx, label)).transpose()?;
    let text = cx.build_string(|cx, out| write_table(cx, rows, options, out))?;
    encoding.map_or(Ok(text), |encoding| {
        cx.build_string(|cx, out| charset::encode(cx, text.bytes(), encoding, out))
    })
}

fn write_table<'v>(
    cx: &mut Context<'v>,
    rows: Array<'v>,
    options: Options<'v>,
    out: &mut Vec<u8>,
) -> Result<()> {
    let writer = WriterBuilder::new().delimiter(super::separator(options)?.unwrap_or(b',')).build();
    let dialect = Dialect { writer, newline: options.get("newline")?.unwrap_or(b"\n") };
    if !matches!(dialect.newline, b"\n" | b"\r\n" | b"\r") {
        return Err(fault!(r"`newline` must be '\n', '\r\n' or '\r'"));
    }
    if options.get("bom")?.unwrap_or(false) {
        cx.append(out, "\u{feff}".as_bytes())?;
    }
    let chosen: Option<Array> = options.get("columns")?;
    let first = rows.elements().next().map(|(_, row)| row.read()).transpose()?.and_then(Value::as_table);
    let first = first.filter(|&row| has_names(row));
    let columns = match (chosen, first) {
        (Some(columns), _) => {
            Some(columns.elements().map(|(_, name)| name.read()).collect::<Result<Vec<_>>>()?)
        }
        (None, first) => first.map(|row| row.entries().map(|(name, _)| name).collect()),
    };
    if let (Some(columns), true) = (&columns, options.get("header")?.unwrap_or(true)) {
        dialect
            .write_row(cx, columns.iter().copied(), true, out)
            .map_err(|fault| crate::within(fault, "the header"))?;
    }
    for (number, (_, row)) in (1..).zip(rows.elements()) {
        let row = row.read()?;
        let row = row
            .as_table()
            .ok_or_else(|| fault!("row {number} must be a map or a list, but it is {}", row.describe()))?;
        let written = match &columns {
            Some(columns) if has_names(row) => {
                let is_strange = |name: &Value<'v>| first.is_some_and(|first| first.lookup(*name).is_none());
                if let Some(name) =
                    row.entries().map(|(name, _)| name).find(|name| chosen.is_none() && is_strange(name))
                {
                    let name = brief(cx, name)?;
                    return Err(fault!(
                        "row {number} has the key {name}, which the first lacks; give the option `columns`"
                    ));
                }
                dialect.write_row(
                    cx,
                    columns.iter().map(|&name| row.lookup(name).unwrap_or(Value::NULL)),
                    false,
                    out,
                )
            }
            None if has_names(row) => {
                return Err(fault!(
                    "row {number} has keys, but the first has none; give the option `columns`"
                ));
            }
            _ => dialect.write_row(cx, row.elements().map(|(_, field)| field), false, out),
        };
        written.map_err(|fault| crate::within(fault, &format!("row {number}")))?;
    }
    Ok(())
}

fn has_names(row: Array) -> bool {
    row.is_map() || row.has_keys()
}

impl Dialect<'_> {
    fn write_row<'v>(
        &self,
        cx: &Context<'v>,
        fields: impl Iterator<Item = Value<'v>>,
        is_header: bool,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (row_start, separator) = (out.len(), self.writer.get_delimiter());
        for (index, field) in fields.enumerate() {
            cx.poll().and_then(|()| cx.append(out, &[separator][..index.min(1)]))?;
            let (field, start) = (field.read()?, out.len());
            if !field.is_null() {
                cx.append_text(out, field)?;
            }
            if field.as_str().is_some_and(|text| needs_guard(text.bytes())) {
                out.insert(start, b'\'');
            }
            let text = &out[start..];
            // Reading trims a name that has no quotes, and may drop an empty one.
            if self.writer.should_quote(text) || (is_header && (text.is_empty() || text.trim_ascii() != text))
            {
                quote(cx, out, start..out.len())?;
            }
        }
        // Without quotes, reading would skip it as an empty row.
        let row = &out[row_start..];
        if row.iter().all(|byte| *byte == separator || byte.is_ascii_whitespace()) {
            let first_end = row_start + memchr::memchr(separator, row).unwrap_or(row.len());
            quote(cx, out, row_start..first_end)?;
        }
        cx.append(out, self.newline)
    }
}

fn quote(cx: &Context, out: &mut Vec<u8>, field: std::ops::Range<usize>) -> Result<()> {
    let tail = out.split_off(field.start);
    let (text, rest) = tail.split_at(field.len());
    cx.reserve(out, tail.len() + memchr::memchr_iter(b'"', text).count() + 2)?;
    out.push(b'"');
    for piece in text.split_inclusive(|&byte| byte == b'"') {
        out.extend(piece.iter().chain(piece.last().filter(|&&last| last == b'"')));
    }
    out.push(b'"');
    out.extend_from_slice(rest);
    Ok(())
}
