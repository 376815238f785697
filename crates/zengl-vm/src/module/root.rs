//! Values that are kept while script code runs.

use super::brand::Branded;
use super::{Array, Context, Value};
use crate::{Fault, Result, TagSet, Vm, fault, heap};

/// Keeps a value alive, until it is dropped or its VM is. A number costs nothing.
pub struct Root(Kept);

enum Kept {
    Scalar(crate::Value),
    Handle(heap::Root),
}

impl Root {
    #[inline(always)]
    pub(crate) fn new(vm: &Vm, value: crate::Value) -> Self {
        Self(if TagSet::HANDLES.has(value.tag) { Kept::Handle(vm.root(value)) } else { Kept::Scalar(value) })
    }

    #[inline(always)]
    pub(crate) fn raw(&self, vm: &Vm) -> Result<crate::Value> {
        match &self.0 {
            Kept::Scalar(value) => Ok(*value),
            Kept::Handle(root) => root.get(vm).ok_or_else(foreign),
        }
    }

    /// The value. It is an error to ask with another VM than its own.
    #[inline(always)]
    pub fn get<'v>(&self, cx: &Context<'v>) -> Result<Value<'v>> {
        self.raw(&cx.0).map(Value::wrap)
    }
}

impl<'v> Context<'v> {
    /// Keeps `value`, and all that it reaches, alive beyond this context.
    #[inline(always)]
    pub fn root(&self, value: impl Into<Value<'v>>) -> Root {
        Root::new(&self.0, value.into().0)
    }
}

/// The elements that an array had, which the script cannot change or let go of.
pub struct Snapshot {
    root: heap::Root,
    len: usize,
}

/// An element of a [`Snapshot`], which can be copied and moved about as freely as a number.
#[derive(Clone, Copy)]
pub struct Element<'s> {
    value: crate::Value,
    root: &'s heap::Root,
}

impl Snapshot {
    /// References are followed.
    pub fn new<'v>(cx: &mut Context<'v>, array: Array<'v>) -> Result<Self> {
        let list = array.elements_in(cx, 0..array.count(), false)?.0;
        Ok(Self { root: cx.0.root(list.into()), len: list.len() })
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.len
    }

    /// Each element in order.
    pub fn elements(&self, cx: &Context) -> Result<Vec<Element<'_>>> {
        let list = self.root.get(&cx.0).and_then(crate::Value::as_array).ok_or_else(foreign)?;
        let mut elements = cx.with_room(self.len)?;
        elements.extend(list.elements().map(|(_, value)| Element { value, root: &self.root }));
        Ok(elements)
    }
}

impl Element<'_> {
    /// The value, as [`Root::get`] gives it.
    #[inline(always)]
    pub fn get<'v>(self, cx: &Context<'v>) -> Result<Value<'v>> {
        if self.root.belongs_to(&cx.0) { Ok(Value::wrap(self.value)) } else { Err(foreign()) }
    }
}

#[cold]
fn foreign() -> Fault {
    fault!("this value belongs to another VM")
}
