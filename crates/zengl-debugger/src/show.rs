//! Values and registers as short lines of text.

use zengl_bytecode::listing::{instruction_text, quoted};
use zengl_bytecode::{Address, Program};
use zengl_vm::{Array, Value, View, Vm};

const MOST_ELEMENTS: usize = 12;

/// How much of a value is shown.
#[derive(Clone, Copy)]
pub struct Detail {
    /// The levels of arrays whose elements are shown.
    pub depth: usize,
    /// The bytes of a string.
    pub bytes: usize,
}

pub const TERSE: Detail = Detail { depth: 0, bytes: 24 };
pub const BRIEF: Detail = Detail { depth: 1, bytes: 60 };
pub const FULL: Detail = Detail { depth: 3, bytes: 2000 };

pub fn value(value: Value, detail: Detail) -> String {
    match value.view() {
        View::Str(text) if text.len() > detail.bytes => {
            let cut = (0..=detail.bytes).rfind(|&at| text.bytes()[at] >> 6 != 2).unwrap_or(0);
            format!("{}...", quoted(&text.bytes()[..cut]))
        }
        View::Str(text) => quoted(text.bytes()),
        View::Array(array) if detail.depth > 0 => {
            elements(array, Detail { depth: detail.depth - 1, ..BRIEF })
        }
        View::Pointer(pointer) => match pointer.remaining() {
            Ok(size) => format!("[pointer to {size} bytes]"),
            Err(_) => "[invalid pointer]".to_owned(),
        },
        View::Reference(reference) => format!("&{}", variable(reference.get().unwrap_or_default(), detail)),
        _ => format!("{value:?}"),
    }
}

pub fn variable(held: Option<Value>, detail: Detail) -> String {
    held.map_or("unset".to_owned(), |held| value(held, detail))
}

fn elements(array: Array, detail: Detail) -> String {
    let element = |(position, (index, held)): (usize, (usize, Value))| match array.key_at(index) {
        None if position == index => value(held, detail),
        _ => format!("{}: {}", value(array.name_of(index), TERSE), value(held, detail)),
    };
    let more = (array.count() > MOST_ELEMENTS).then(|| format!("... {} more", array.count() - MOST_ELEMENTS));
    let shown: Vec<String> = array.slots().enumerate().take(MOST_ELEMENTS).map(element).chain(more).collect();
    format!("[{}]", shown.join(", "))
}

/// The registers of the accumulator machine, by name.
pub fn registers(vm: &Vm, detail: Detail) -> [(&'static str, String); 6] {
    let registers = vm.registers();
    [
        ("AX", value(registers.ax, detail)),
        ("BX", value(registers.bx, detail)),
        ("ARG", registers.arg.to_string()),
        ("LOC", registers.loc.to_string()),
        ("ARGTMP", registers.arg_tmp.to_string()),
        ("ARRAY_ITEM", registers.array_item.to_string()),
    ]
}

/// The last `most` entries of the stack, with the top on the right.
pub fn stack(vm: &Vm, most: usize) -> String {
    let mut entries: Vec<String> = vm.stack().rev().take(most).map(|entry| value(entry, TERSE)).collect();
    entries.extend((vm.stack().len() > most).then(|| "...".to_owned()));
    entries.reverse();
    format!("[{}]", entries.join(", "))
}

/// An instruction as the listing has it.
pub fn instruction(program: &Program, address: Address) -> String {
    format!("{address} {};", instruction_text(program, program.code[address as usize]))
}
