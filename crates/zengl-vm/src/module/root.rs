//! Values that are kept while script code runs.

use super::brand::Branded;
use super::{Array, Context, Value};
use crate::semantics::iteration;
use crate::{Fault, Result, Tag, TagSet, Vm, fault, heap};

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

/// A walk over an array or a map that script code may change meanwhile, as `for ... in` does it.
pub struct Iteration {
    subject: Root,
    position: [crate::Value; 2],
}

impl Iteration {
    /// Before the first element.
    pub fn new<'v>(cx: &Context<'v>, array: Array<'v>) -> Result<Self> {
        let [subject, position @ ..] = iteration::start(array.0.into())?;
        Ok(Self { subject: Root::new(&cx.0, subject), position })
    }

    /// The next element, with its key if it is a map's.
    #[inline(always)]
    pub fn next<'v>(&mut self, cx: &mut Context<'v>) -> Result<Option<(Option<Value<'v>>, Value<'v>)>> {
        let subject = self.subject.raw(&cx.0)?;
        let Some(cursor) = iteration::advance(&cx.0, [subject, self.position[0], self.position[1]]) else {
            return Ok(None);
        };
        let cursor = crate::Value::int(cursor as i64);
        self.position = [iteration::position(subject, cursor), cursor];
        let state = [subject, self.position[0], cursor];
        let key = (subject.tag == Tag::Map).then(|| iteration::key(state));
        Ok(Some((key.map(Value::wrap), Value::wrap(iteration::value(&mut cx.0, state)?))))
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
