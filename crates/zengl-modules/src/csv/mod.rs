//! The module `csv`.

mod layout;
mod read;
mod records;
mod write;

use read::Rows;
use zengl_vm::module::{Array, Context, Root, Str, Value};
use zengl_vm::{Module, Result, fault, module, module_functions};

use crate::callback::callee;
use crate::options::Options;
use crate::system::{self, TextSource};

pub const MODULE: Module = module!(
    "csv",
    r"Tables as spreadsheets save them.

A row is a map by the names in the header, and its fields are strings; `toNumber` converts one. LF, CRLF and CR end a row, and a
field in quotes may hold them. Empty rows are skipped, and so is a title of one cell above a wider header. A repeated name, a
row of another width and a quote that is not closed are errors with their line.

If the header has no quotes, its names are trimmed, and empty columns without a name at the end are dropped. If it has a space
after each separator, so may the rows.

| option for reading | means |
|---|---|
| `header` | false if there is none; rows are then lists |
| `separator` | one character; without it, whichever of `,`, `;` and tab fits the rows |
| `encoding` | a label as for `strDecode`; without it, UTF-8, or what a byte-order mark says |
| `skip` | the number of lines to pass over first |

| option for writing | means |
|---|---|
| `columns` | the names to write, in order; without it, the first row's keys |
| `header` | false for none |
| `separator`, `newline` | `,` and LF unless given |
| `bom`, `encoding` | true for a byte-order mark, which Excel needs to see UTF-8; a label as for `strEncode` |

Text that a spreadsheet would run as a formula, such as `=1+2` but not `-5`, is written with a `'` before it, which reading drops.",
    [FUNCTIONS]
);

const READING: &[&str] = &["header", "separator", "encoding", "skip"];
const ENCODING: &str = "the option `encoding`";

module_functions! {
    extra_arguments: Refused;

    /// The list of the rows of a file.
    /// ```zengl
    /// fileWrite('stock.csv', 'item;price\r\ntea;"3,50"\r\n');
    /// print csvRead('stock.csv'); // [{'item': 'tea', 'price': '3,50'}]
    /// ```
    "csvRead" [Reads] => fn(cx, path: &[u8], options: Option<Value>) -> Result<Array> {
        open(cx, path, options)?.into_list(cx)
    }

    /// The list of the rows in a string.
    /// ```zengl
    /// print csvParse('1,2\n3,4', {header: false}); // [['1', '2'], ['3', '4']]
    /// ```
    "csvParse" [Reads] => fn(cx, s: Str, options: Option<Value>) -> Result<Array> {
        let options = Options::new(cx, options, READING)?;
        let source = TextSource::of_string(cx, cx.root(s), options.get("encoding")?, ENCODING)?;
        Rows::new(cx, source, options)?.into_list(cx)
    }

    /// Calls `f` with each row of a file of any size, and gives their number.
    /// ```zengl
    /// fun greet(row) print 'Hello, ' + row['name']; endfun
    /// fileWrite('people.csv', 'name,age\nLi,30\n');
    /// csvEach('people.csv', 'greet'); // Hello, Li
    /// ```
    "csvEach" [Reenters] => fn(caller, path: Str, f: Value, options: Option<Value>) -> Result<usize> {
        let mut rows = caller.scope(|cx| {
            let (path, options) = (path.get_as(cx)?, options.map(|options| options.get(cx)).transpose()?);
            open(cx, path, options)
        })?;
        let (function, mut count) = (callee(caller, &f, "f")?, 0);
        let mut next = |cx: &mut Context| -> Result<Option<Root>> {
            Ok(rows.next(cx, &mut Vec::new())?.map(|row| cx.root(row)))
        };
        while let Some(row) = caller.scope(|cx| next(cx))? {
                        caller.call(&function, |cx, arguments| row.get(cx).map(|row| arguments.push(row)), |_, _| Ok(()))?;
            count += 1;
        }
        Ok(count)
    }

    /// The text for a list of rows, which are maps or lists. A missing field and null are empty. A key that is not in the
    /// first row is an error, unless `columns` chooses.
    /// ```zengl
    /// print show(csvFormat([['a,b', 2], ['=1+2', -5]])); // '"a,b",2\n\'=1+2,-5\n'
    /// ```
    "csvFormat" [Reads] => fn(cx, rows: Array, options: Option<Value>) -> Result<Str> { write::format(cx, rows, options) }

    /// Replaces a file by what `csvFormat` gives.
    /// ```zengl
    /// csvWrite('people.csv', [{name: 'Li'}]);
    /// print fileLines('people.csv'); // ['name', 'Li']
    /// ```
    "csvWrite" [Reads] => fn(cx, path: &[u8], rows: Array, options: Option<Value>) -> Result<()> {
        let path = system::path(cx, path)?;
        let text = write::format(cx, rows, options)?;
        system::write_file(cx, &path, text.bytes(), system::Writing::Replace)
    }
}

fn open<'v>(cx: &mut Context<'v>, path: &[u8], options: Option<Value<'v>>) -> Result<Rows> {
    cx.require_system_access()?;
    let options = Options::new(cx, options, READING)?;
    let source = TextSource::open(cx, path, options.get("encoding")?, ENCODING)?;
    Rows::new(cx, source, options)
}

fn separator(options: Options) -> Result<Option<u8>> {
    match options.get::<&[u8]>("separator")? {
        None => Ok(None),
        Some(&[byte]) if byte.is_ascii() && !b"\"\r\n".contains(&byte) => Ok(Some(byte)),
        Some(_) => Err(fault!("`separator` must be one ASCII character, and no quote or line end")),
    }
}

/// Whether a field gets one more `'` before it in a file. It is so for a formula behind any number of them, so that
/// reading can undo it.
#[inline]
fn needs_guard(field: &[u8]) -> bool {
    match &field[field.iter().take_while(|&&byte| byte == b'\'').count()..] {
        [b'=' | b'@' | b'\t' | b'\r', ..] => true,
        signed @ [b'+' | b'-', rest @ ..] => {
            Value::parse_number(signed).is_none()
                && !rest.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
        }
        _ => false,
    }
}
