//! The values that hosts and modules keep while script code runs.

use std::cell::RefCell;
use std::rc::Rc;

use crate::{Value, Vm};

/// Keeps a value alive while script code runs, until it is dropped or its VM is.
pub(crate) struct Root {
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
    #[inline]
    pub fn get(&self, vm: &Vm) -> Option<Value> {
        self.belongs_to(vm).then(|| self.table.borrow().values[self.index])
    }

    #[inline(always)]
    pub fn belongs_to(&self, vm: &Vm) -> bool {
        Rc::ptr_eq(&self.table, &vm.roots.0)
    }
}

impl RootTable {
    pub(super) fn for_each(&self, visit: impl FnMut(Value)) {
        self.0.borrow().values.iter().copied().for_each(visit);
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
    pub(crate) fn root(&self, value: Value) -> Root {
        let mut slots = self.roots.0.borrow_mut();
        let index = slots.free.pop().unwrap_or(slots.values.len());
        match slots.values.get_mut(index) {
            Some(slot) => *slot = value,
            None => slots.values.push(value),
        }
        Root { table: self.roots.0.clone(), index }
    }
}
