//! Where the collector starts: the stacks, the globals, the constants, and what hosts hold.

use std::cell::RefCell;
use std::rc::Rc;

use super::machine_stack;
use super::mark::Marker;
use crate::{Value, Vm};

/// Keeps a value alive while script code runs, until it is dropped or its VM is.
pub struct Root {
    table: Rc<RefCell<Slots>>,
    index: usize,
}

#[derive(Default)]
pub(crate) struct RootTable(Rc<RefCell<Slots>>);

#[derive(Default)]
struct Slots {
    values: Vec<Value>,
    free: Vec<usize>,
}

impl Root {
    /// The value, if `vm` is the VM that it belongs to.
    pub fn get(&self, vm: &Vm) -> Option<Value> {
        Rc::ptr_eq(&self.table, &vm.roots.0).then(|| self.table.borrow().values[self.index])
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        let mut slots = self.table.borrow_mut();
        slots.values[self.index] = Value::ZERO;
        slots.free.push(self.index);
    }
}

impl Vm {
    /// Keeps `value`, and all that it reaches, alive.
    pub fn root(&self, value: Value) -> Root {
        let mut slots = self.roots.0.borrow_mut();
        let index = slots.free.pop().unwrap_or(slots.values.len());
        match slots.values.get_mut(index) {
            Some(slot) => *slot = value,
            None => slots.values.push(value),
        }
        Root { table: self.roots.0.clone(), index }
    }

    /// Marks the roots, and gives the size of the stacks among them.
    pub(super) fn mark_roots(&self, marker: &mut Marker) -> usize {
        self.roots.0.borrow().values.iter().for_each(|&value| marker.value(value));
        self.loaded.lasting.iter().for_each(|&value| marker.value(value));
        self.stepper.values().for_each(|value| marker.value(value));
        // A register that is not in use may hold a handle that has long been collected.
        let mut register_bytes = 0;
        for registers in [self.loaded.top_level_frame(), self.frames.in_use()] {
            for register in registers {
                let mut bits = register.bits;
                machine_stack::declare_defined(&mut bits);
                marker.word(bits as usize);
            }
            register_bytes += size_of_val(registers);
        }
        register_bytes + machine_stack::scan(self.frames.machine_top, |word| marker.word(word))
    }
}
