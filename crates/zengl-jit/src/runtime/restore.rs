//! Rebuilds the interpreter's frames from a snapshot and the values that native code has stored.

use zengl_vm::Result;
use zengl_vm::native::{Cursor, Internals, Value};

use super::Words;
use crate::ir::{Saved, SavedObject, Snapshot};

/// A snapshot, with the constants among its values.
pub(super) struct Recipe {
    pub snapshot: Snapshot,
    pub constants: Vec<Option<u64>>,
}

impl Recipe {
    /// Fills in the frame of `at`, and opens those of the inlined calls. Moves `at` to the innermost op as
    /// it goes, and gives that op's result if the snapshot has one.
    pub fn restore(&self, vm: &mut Internals, buffer: &Words, at: &mut Cursor) -> Result<Option<Value>> {
        let word = |position: usize| self.constants[position].unwrap_or_else(|| buffer[position].get());
        // SAFETY: the builder has saved each value with its own tag.
        let value = |saved: Saved, objects: &[Value]| unsafe {
            match saved {
                Saved::Typed(tag, bits) => Value::from_parts(tag as u8, word(bits)),
                Saved::Tagged { tag, bits } => Value::from_parts(word(tag) as u8, word(bits)),
                Saved::Object(index) => objects[index],
            }
        };
        let mut objects = Vec::with_capacity(self.snapshot.objects.len());
        for object in &self.snapshot.objects {
            let all = |parts: &[Saved]| parts.iter().map(|&part| value(part, &objects)).collect::<Vec<_>>();
            objects.push(match object {
                SavedObject::Array { tag, slots, capacity, shape } => {
                    vm.rebuild_array(*tag, &all(slots), *capacity, *shape)
                }
                SavedObject::Reference { array, index } => {
                    let [array, index] = [array, index].map(|&part| value(part, &objects));
                    vm.rebuild_reference(
                        array.as_array().expect("a reference is to an array"),
                        index.bits() as usize,
                    )
                }
                SavedObject::Text(parts) => vm.rebuild_text(&all(parts)),
            }?);
        }
        for &(global, saved) in &self.snapshot.globals {
            vm.restore_global(global, value(saved, &objects));
        }
        for (depth, frame) in self.snapshot.frames.iter().enumerate() {
            let code = vm.code(frame.function)?;
            if depth > 0 {
                *at = vm.descend(*at, code)?;
            }
            *at = at.at(code, frame.op);
            for &(register, saved) in &frame.registers {
                // SAFETY: the register is one of this function's, whose frame is open.
                unsafe { at.restore(register, value(saved, &objects)) };
            }
        }
        Ok(self.snapshot.result.map(|saved| value(saved, &objects)))
    }
}
