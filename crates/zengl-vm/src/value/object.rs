//! Things of the host's that a script can hold and pass on, but not look into.

use std::any::Any;
use std::ptr::NonNull;
use std::rc::Rc;

use crate::heap::{Class, Kind};
use crate::{Result, Vm};

/// A handle to a host object. Like an array, it is true and equals only itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(pub(crate) NonNull<Rc<dyn Any>>);

impl Object {
    /// What the host put in.
    pub fn contents(self) -> Rc<dyn Any> {
        // SAFETY: a handle points to a live cell, which is dropped only when it is collected.
        unsafe { self.0.as_ref() }.clone()
    }
}

impl Vm {
    /// An object that holds `contents` until the script has no more use for it.
    pub(crate) fn new_object(&mut self, contents: Rc<dyn Any>) -> Result<Object> {
        let class = Class::of(Kind::Object, size_of::<Rc<dyn Any>>());
        let object = Object(self.allocate_object(class, contents)?);
        self.heap.adopt_object(object);
        Ok(object)
    }

    /// Counts `bytes` outside the heap against the memory limit, until a collection finds the result dropped.
    /// `is_urgent` makes that collection due, for when dead objects may hold something that is running out.
    pub(crate) fn count_outside(&mut self, bytes: usize, is_urgent: bool) -> Result<Rc<usize>> {
        self.check_memory(bytes)?;
        let size = Rc::new(bytes);
        self.heap.count_external(bytes);
        self.heap.adopt_outside(Rc::downgrade(&size), is_urgent);
        Ok(size)
    }
}
