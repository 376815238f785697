//! Shows a value at the prompt: strings in quotes, and arrays whole, however deep.

use std::collections::HashSet;

use zengl_bytecode::listing::quoted;
use zengl_vm::Result;
use zengl_vm::module::{Array, Context, Value, View};

/// Writes `value` and a line end. A slot shows its key, or its index after a hole: `[1, "k": 2, 9: 3]`.
pub fn show<'v>(vm: &mut Context<'v>, value: Value<'v>) -> Result<()> {
    // The arrays being shown, each with its identity and the index to go on from.
    let mut open: Vec<(Array, u64, usize)> = Vec::new();
    let mut around = HashSet::new();
    let mut next = Some(value);
    loop {
        vm.poll()?;
        if let Some(value) = next.take() {
            match value.view() {
                View::Array(array) if around.insert(value.bits()) => {
                    open.push((array, value.bits(), 0));
                    vm.write(b"[")?;
                }
                View::Array(_) => vm.write(b"[...]")?,
                View::Str(text) => vm.write(quoted(text.bytes()).as_bytes())?,
                _ => vm.write_with(|out| value.write_printed(out))?,
            }
        }
        let Some((array, identity, from)) = open.last_mut() else { break };
        let Some(index) = array.next_set(*from) else {
            around.remove(identity);
            open.pop();
            vm.write(b"]")?;
            continue;
        };
        let label = match array.key_at(index) {
            Some(key) => format!("{}: ", quoted(key.bytes())),
            None if index > *from => format!("{index}: "),
            None => String::new(),
        };
        vm.write(format!("{}{label}", if *from > 0 { ", " } else { "" }).as_bytes())?;
        (*from, next) = (index + 1, Some(array.get(index)?));
    }
    vm.write(b"\n")?;
    vm.flush()
}
