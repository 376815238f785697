//! The functions of `builtin` for standard input and output.

use std::cell::Cell;

use zengl_vm::module::{Array, Context, Passed, Rest, Str};
use zengl_vm::semantics::number::write_int;
use zengl_vm::{Result, fault, module_functions};

use super::{first_bytes, value_if_set};
use crate::stdio::Reader;
use crate::walk::{Step, Walk};

/// Whether `read` has already given `''` for the end of the input.
#[derive(Default)]
struct EndReported(Cell<bool>);

module_functions! {
    extra_arguments: Ignored;

    /// Writes each argument, with no separator and no line end. It is not a formatter: see `sprintf`.
    /// ```zengl
    /// printf('total: ', 2 + 3, '\n'); // total: 5
    /// ```
    "printf" [Reads] => fn(cx, v: Rest<1>) -> Result<()> {
        v.0.iter().try_for_each(|&value| match value.read()?.as_str() {
            Some(text) => cx.write(text.bytes()),
            None => cx.write_with(|out| value.write_text(out)),
        })
    }

    /// The next line of standard input without its LF or CRLF. At the end of the input it gives `''` the first
    /// time, and is an error after that.
    /// ```zengl
    /// name = read();
    /// print 'Hello, ' + (name ? name : 'stranger'); // Hello, stranger
    /// ```
    "read" [Writes] => fn(cx) -> Result<Str> {
        match Reader::with(cx, None, |reader| reader.line())? {
            Some(line) => Ok(line),
            None if cx.state::<EndReported>().0.replace(true) => Err(fault!("the input has ended")),
            None => cx.new_string(b""),
        }
    }

    /// Writes the first `n` bytes of `s` (all when `n` is negative or too large), and gives their number.
    /// ```zengl
    /// bltOutputBlob('zengl', 3); // zen
    /// ```
    "bltOutputBlob" [Reads] => fn(cx, s: &[u8], n: i64) -> Result<usize> {
        let bytes = first_bytes(s, n);
        cx.write(bytes).map(|()| bytes.len())
    }

    /// Writes a line for each element, with its slot, or its position in a map, and any key. Inner arrays are indented.
    /// ```zengl
    /// row = [7];
    /// row['tags'] = ['red'];
    /// bltPrintArray(row);
    /// // [0] 7
    /// // [1]{tags} <array or class obj type> begin:
    /// //   [0] red
    /// // [1]{tags} <array or class obj type> end
    /// ```
    "bltPrintArray" [Reads] => fn(cx, arr: Array) -> Result<()> {
        let mut walk = Walk::new();
        walk.enter(arr, None)?;
        while let Some(step) = walk.step() {
            cx.poll()?;
            let depth = walk.depth();
            match step {
                Step::Element { array, index, position, value, .. } => {
                    let position = if array.is_map() { position } else { index };
                    let Some(value) = value_if_set(Passed(value))? else { continue };
                    if let Some(inner) = value.as_table() {
                        walk.enter(inner, Some((array, index, position)))?;
                        write_label(cx, depth, array, index, position)?;
                        cx.write(b"<array or class obj type> begin:\n")?;
                    } else {
                        write_label(cx, depth, array, index, position)?;
                        let text = cx.show(value)?;
                        cx.write(text.bytes())?;
                        cx.write(b"\n")?;
                    }
                }
                Step::Leave(Some((array, index, position))) => {
                    write_label(cx, depth, array, index, position)?;
                    cx.write(b"<array or class obj type> end\n")?;
                }
                Step::Leave(None) => {}
            }
        }
        Ok(())
    }

    /// While the flag is true, standard output is flushed after every write.
    /// ```zengl
    /// bltSetImmediatePrint(true);
    /// print 'working...'; // working...
    /// ```
    "bltSetImmediatePrint" [Reads] => fn(cx, flag: bool) { cx.set_immediate_output(flag) }
}

fn write_label<'v>(
    cx: &mut Context<'v>,
    depth: usize,
    array: Array<'v>,
    index: u64,
    position: u64,
) -> Result<()> {
    let key = array.key_at(index).map(|key| cx.show(key)).transpose()?;
    cx.write_with(|out| {
        out.extend(std::iter::repeat_n(b' ', 2 * (depth - 1)).chain(*b"["));
        write_int(position as i64, out);
        out.push(b']');
        if let Some(key) = key {
            out.extend([b"{", key.bytes(), b"}"].into_iter().flatten());
        }
        out.push(b' ');
        Ok(())
    })
}
