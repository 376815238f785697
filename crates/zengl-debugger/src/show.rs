//! Values and registers as short lines of text.

use zengl_bytecode::listing::instruction_text;
use zengl_bytecode::{Address, Program, Register};
use zengl_vm::Vm;
use zengl_vm::module::{Array, Root, Value, View};

/// Stands for the value of a variable that has none.
pub const UNSET: &str = "unset";
const MOST_ELEMENTS: usize = 12;

/// How much of a value is shown.
#[derive(Clone, Copy)]
pub struct Detail {
    /// The levels of arrays whose elements are shown.
    pub depth: usize,
    /// The bytes of a string.
    pub bytes: usize,
}

/// For a column of a table.
pub const TERSE: Detail = Detail { depth: 0, bytes: 24 };
/// For a line of a list.
pub const BRIEF: Detail = Detail { depth: 1, bytes: 60 };
/// For a value that was asked for.
pub const FULL: Detail = Detail { depth: 3, bytes: 2000 };

fn describe(value: Value, detail: Detail) -> String {
    match value.view() {
        View::Str(text) if text.len() > detail.bytes => {
            let cut = (0..=detail.bytes).rfind(|&at| text.bytes()[at] >> 6 != 2).unwrap_or(0);
            format!("{}...", quoted(&text.bytes()[..cut]))
        }
        View::Str(text) => quoted(text.bytes()),
        View::Array(array) if detail.depth == 0 => {
            bracketed(array, if array.count() == 0 { "" } else { "..." })
        }
        View::Array(array) => elements(array, Detail { depth: detail.depth - 1, ..BRIEF }),
        View::Pointer(pointer) if pointer.is_foreign() => {
            format!("[address {:#x}]", pointer.address().unwrap_or_default())
        }
        View::Pointer(pointer) => match pointer.remaining() {
            Ok(size) => format!("[pointer to {size} bytes]"),
            Err(_) => "[invalid pointer]".to_owned(),
        },
        View::Reference(reference) => format!(
            "&{}",
            reference.get().unwrap_or_default().map_or(UNSET.to_owned(), |held| describe(held, detail))
        ),
        _ => format!("{value:?}"),
    }
}

/// A value on one line.
pub fn value(vm: &Vm, value: &Root, detail: Detail) -> String {
    vm.inspect(|cx| value.get(cx).map_or_else(|fault| fault.to_string(), |value| describe(value, detail)))
}

/// What a variable holds, if it is set.
pub fn variable(vm: &Vm, held: Option<Root>, detail: Detail) -> String {
    held.map_or(UNSET.to_owned(), |held| value(vm, &held, detail))
}

fn elements(array: Array, detail: Detail) -> String {
    let element = |(index, held): (u64, Value)| match array.key_at(index) {
        _ if is_list(array) => describe(held, detail),
        Some(field) if let (Some(_), Some(field)) = (array.class_name(), field.as_str()) => {
            format!("{}: {}", String::from_utf8_lossy(field.bytes()), describe(held, detail))
        }
        _ => format!("{}: {}", describe(array.name_of(index), TERSE), describe(held, detail)),
    };
    let more = (array.count() > MOST_ELEMENTS).then(|| format!("... {} more", array.count() - MOST_ELEMENTS));
    let shown: Vec<String> = array.elements().take(MOST_ELEMENTS).map(element).chain(more).collect();
    bracketed(array, &shown.join(", "))
}

fn is_list(array: Array) -> bool {
    !array.is_map() && !array.has_keys() && array.next_set(array.count() as u64).is_none()
}

fn bracketed(array: Array, inside: &str) -> String {
    if is_list(array) {
        format!("[{inside}]")
    } else {
        format!("{}{{{inside}}}", array.class_name().unwrap_or_default())
    }
}

fn quoted(text: &[u8]) -> String {
    let mut literal = Vec::new();
    zengl_vm::semantics::write_quoted(text, &mut literal);
    String::from_utf8_lossy(&literal).into_owned()
}

/// The registers of the accumulator machine, by name.
pub fn registers(vm: &Vm, detail: Detail) -> [(&'static str, String); 6] {
    use Register::*;
    [("AX", Ax), ("BX", Bx), ("ARG", Arg), ("LOC", Loc), ("ARGTMP", ArgTmp), ("ARRAY_ITEM", ArrayItem)]
        .map(|(name, register)| (name, value(vm, &vm.register(register), detail)))
}

/// The last `most` entries of the stack, with the top on the right.
pub fn stack(vm: &Vm, most: usize) -> String {
    let mut entries: Vec<String> =
        vm.stack().rev().take(most).map(|entry| value(vm, &entry, TERSE)).collect();
    entries.extend((vm.stack().len() > most).then(|| "...".to_owned()));
    entries.reverse();
    format!("[{}]", entries.join(", "))
}

/// An instruction as the listing has it.
pub fn instruction(program: &Program, address: Address) -> String {
    format!("{address} {};", instruction_text(program, program.code[address as usize]))
}
