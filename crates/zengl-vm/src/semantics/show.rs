//! Values as `print` shows them: containers as they could be typed.

use std::io::Write;

use foldhash::HashSet;

use super::write_text;
use crate::module::brand::Branded;
use crate::{Array, Result, Str, Tag, TagSet, Value, View, Vm};

/// A container whose opening bracket has been written.
struct Open {
    array: Array,
    next: Option<usize>,
    is_first: bool,
    brackets: [u8; 2],
}

impl Vm {
    /// Appends what `print` shows, without the line end.
    #[inline]
    pub(crate) fn write_printed(&self, value: Value, out: &mut Vec<u8>) -> Result<()> {
        if TagSet::TEXT.has(value.tag) { write_text(value, out) } else { self.write_shown(value, out) }
    }

    /// Appends `value` as it is shown inside a container.
    pub(crate) fn write_shown(&self, value: Value, out: &mut Vec<u8>) -> Result<()> {
        // Keys can be containers too, so what follows a key waits here with the containers that are open.
        enum Task {
            Value(Value),
            Colon,
            Rest(Open),
        }
        let (mut tasks, mut inside) = (vec![Task::Value(value)], HashSet::default());
        while let Some(task) = tasks.pop() {
            self.inspect(|cx| cx.reserve(out, 64))?;
            match task {
                Task::Colon => out.extend_from_slice(b": "),
                Task::Value(value) => match value.as_table() {
                    None => self.write_scalar(value, out)?,
                    Some(array) if inside.insert(array) => {
                        let brackets = brackets(array);
                        out.extend_from_slice(array.class_name().unwrap_or_default().as_bytes());
                        out.push(brackets[0]);
                        tasks.push(Task::Rest(Open {
                            array,
                            next: array.next_slot(0, 0),
                            is_first: true,
                            brackets,
                        }));
                    }
                    Some(array) => out.extend([brackets(array)[0], b'.', b'.', b'.', brackets(array)[1]]),
                },
                Task::Rest(Open { array, next: None, brackets, .. }) => {
                    inside.remove(&array);
                    out.push(brackets[1]);
                }
                Task::Rest(Open { array, next: Some(slot), is_first, brackets }) => {
                    self.poll()?;
                    out.extend_from_slice(if is_first { b"" } else { b", " });
                    let next = array.next_slot(array.index_at(slot) + 1, slot);
                    tasks.extend([
                        Task::Rest(Open { array, next, is_first: false, brackets }),
                        Task::Value(array.row().raw(slot).read()?),
                    ]);
                    if let Some(field) = array.class().and(array.name_in(slot).as_str()) {
                        out.extend_from_slice(field.bytes());
                        tasks.push(Task::Colon);
                    } else if brackets == *b"{}" {
                        tasks.extend([Task::Colon, Task::Value(array.name_in(slot))]);
                    }
                }
            }
        }
        Ok(())
    }

    fn write_scalar(&self, value: Value, out: &mut Vec<u8>) -> Result<()> {
        match value.view() {
            View::Null | View::Bool(_) | View::Function(_) => _ = write!(out, "{value:?}"),
            View::Int(_) | View::Float(_) => write_text(value, out)?,
            View::Str(text) => {
                self.inspect(|cx| cx.reserve(out, text.len() + 2))?;
                write_quoted(text.bytes(), out);
            }
            View::Reference(_) => out.extend_from_slice(b"[addr type]"),
            View::Pointer(_) => out.extend_from_slice(b"[pointer]"),
            View::Object(object) => {
                _ = write!(out, "[{} object]", self.type_of(object).map_or("host", |it| &it.name))
            }
            View::Array(_) | View::Map(_) => unreachable!("it is no container"),
        }
        Ok(())
    }

    /// The text that `print` shows.
    #[inline]
    pub(crate) fn show(&mut self, value: Value) -> Result<Str> {
        match value.as_str() {
            Some(text) => Ok(text),
            None if TagSet::NUMBER.has(value.tag) => self.concat(&[value]),
            None => self.caller().scope(|cx| {
                cx.build_string(|cx, out| cx.write_shown(Branded::wrap(value), out)).map(Branded::raw)
            }),
        }
    }
}

/// Square ones if the elements have the indexes from 0 on, and no keys.
fn brackets(array: Array) -> [u8; 2] {
    let is_list =
        array.kind() == Tag::Array && !array.has_keys() && array.next_set(array.count() as u64).is_none();
    if is_list { *b"[]" } else { *b"{}" }
}

/// Appends `text` as a string literal.
pub fn write_quoted(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'\'');
    for chunk in text.utf8_chunks() {
        for byte in chunk.valid().bytes() {
            match byte {
                b'\\' | b'\'' | b'\n' | b'\r' | b'\t' => out.extend(byte.escape_ascii()),
                _ if byte.is_ascii_control() => _ = write!(out, "\\x{byte:02X}"),
                _ => out.push(byte),
            }
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(out, "\\x{byte:02X}"));
    }
    out.push(b'\'');
}
