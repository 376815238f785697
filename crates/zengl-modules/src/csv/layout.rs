//! Tells from the start of a table which separator it has, and how many rows are its title.

use std::cmp::Reverse;

use zengl_vm::Result;
use zengl_vm::module::Context;

use super::records::Records;

const SEPARATORS: [u8; 3] = *b",;\t";
const ROWS_LOOKED_AT: usize = 50;
/// With more rows of one cell than this, the table has one column.
const MOST_TITLES: usize = 3;

#[derive(Clone, Copy)]
pub struct Layout {
    pub separator: u8,
    pub titles: usize,
    /// How well it explains the rows: the first two have one width; few are titles; all have one width.
    merit: (bool, Reverse<usize>, bool),
}

/// The best layout, and another that is just as good.
pub fn find(
    cx: &Context,
    sample: &[u8],
    separator: Option<u8>,
    has_header: bool,
) -> Result<(Layout, Option<u8>)> {
    let mut layouts = Vec::new();
    for &separator in separator.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref) {
        if sample.contains(&separator) {
            layouts.extend(with_columns(cx, sample, separator, has_header)?);
        }
    }
    layouts.sort_by_key(|layout| Reverse(layout.merit));
    Ok(match layouts[..] {
        [best, second, ..] if best.merit == second.merit => (best, Some(second.separator)),
        [best, ..] => (best, None),
        [] => (Layout { separator: separator.unwrap_or(b','), titles: 0, merit: Default::default() }, None),
    })
}

/// The layout that a separator gives, if that has several columns.
fn with_columns(cx: &Context, mut sample: &[u8], separator: u8, has_header: bool) -> Result<Option<Layout>> {
    // The width of each row, and whether only its first cell has text: a spreadsheet pads a title to the table's width.
    let (mut records, mut rows) = (Records::new(separator), Vec::new());
    while let (before, true) = (sample, rows.len() < ROWS_LOOKED_AT && records.read(cx, &mut sample)?) {
        if !records.is_blank(&before[..before.len() - sample.len()]) {
            rows.push((records.width(), records.fields().skip(1).all(<[u8]>::is_empty)));
        }
    }
    let titles = rows
        .iter()
        .position(|&(_, is_one_cell)| !is_one_cell)
        .filter(|&titles| has_header && titles <= MOST_TITLES);
    let titles = titles.unwrap_or(0);
    let Some((&(width @ 2.., _), body)) = rows[titles..].split_first() else { return Ok(None) };
    let starts_well = body.first().map_or(titles <= 1, |row| row.0 == width);
    let merit = (starts_well, Reverse(titles), body.iter().all(|row| row.0 == width));
    Ok((starts_well || titles == 0).then_some(Layout { separator, titles, merit }))
}
