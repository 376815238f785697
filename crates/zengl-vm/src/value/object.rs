//! Things of the host's. A script can hold them, and use the methods and properties that the host has given their type.

use std::any::Any;
use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

use crate::heap::{Class, Kind};
use crate::module::{HostType, ThreadShared};
use crate::{Result, Vm};

/// A handle to a host object. Like an array, it is true and equals only itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(pub(crate) NonNull<ObjectCell>);

pub(crate) struct ObjectCell {
    pub contents: Rc<dyn Any>,
    /// What is inside `contents`, past any [`ThreadShared`].
    value: NonNull<dyn Any>,
    /// Once it has been found.
    pub host_type: Cell<Option<NonNull<HostType>>>,
}

impl ObjectCell {
    /// The same for all handles to one thing of the host's.
    pub fn identity(&self) -> usize {
        self.value.addr().get()
    }
}

impl Object {
    #[inline(always)]
    pub(crate) fn cell<'a>(self) -> &'a ObjectCell {
        // SAFETY: a handle points to a live cell, which is dropped only when it is collected.
        unsafe { self.0.as_ref() }
    }

    /// What the host put in.
    pub fn contents(self) -> Rc<dyn Any> {
        self.cell().contents.clone()
    }

    #[inline(always)]
    pub(crate) fn value<'a>(self) -> &'a dyn Any {
        // SAFETY: the contents keep it alive.
        unsafe { self.cell().value.as_ref() }
    }
}

impl Vm {
    /// The object that holds `contents` until the script has no more use for it.
    pub(crate) fn new_object(&mut self, contents: Rc<dyn Any>) -> Result<Object> {
        let value = contents.downcast_ref::<ThreadShared>().map_or(&*contents, |shared| &*shared.0).into();
        let cell = ObjectCell { contents, value, host_type: Cell::new(None) };
        if let Some(known) = self.heap.object_of(cell.identity()) {
            return Ok(known);
        }
        let object = Object(self.allocate_object(Class::of(Kind::Object, size_of::<ObjectCell>()), cell)?);
        self.heap.adopt_object(object);
        // Native code does not look for the type itself.
        self.type_of(object);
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
