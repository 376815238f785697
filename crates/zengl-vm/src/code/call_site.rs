//! What a dynamic call has called. It is the interpreter's inline cache, and tells the JIT what to inline.

use std::cell::{Cell, OnceCell};

use crate::semantics::call::{Lookup, Resolved};
use crate::value::function::Callable;
use crate::{Array, Object, TagSet, Value};

/// A call that has more targets than this is *megamorphic*.
const MAX_TARGETS: usize = 8;

/// The record of one [`Op::CallDynamic`](super::Op::CallDynamic).
#[derive(Default)]
pub struct CallSite {
    targets: [OnceCell<CallTarget>; MAX_TARGETS],
    is_megamorphic: Cell<bool>,
    host_method: Cell<Option<HostMethod>>,
    /// The number of arguments, for which the threaded code has no room.
    pub(crate) count: Cell<u32>,
}

/// What is called whenever the subject has a certain shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallTarget {
    /// The address of the subject's shape, or 0 if it has no keys.
    pub shape: usize,
    /// If the function is in a field: the slot, and the shape that the function must have.
    pub field: Option<(usize, usize)>,
    /// What runs.
    pub callable: Callable,
}

/// The method that a call has found, if all its host objects have been of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostMethod {
    /// The address of the type, and what runs.
    One(usize, Callable),
    /// There have been several.
    Many,
}

/// The header of a table or a function, and the address of its keys or 0.
#[inline(always)]
fn shape_of(value: Value) -> Option<(Array, usize)> {
    let record = value.table_among(TagSet::SHAPED)?;
    Some((record, record.header().keys.map_or(0, |keys| keys.as_ptr() as usize)))
}

impl CallSite {
    /// Those that have been seen, the earliest first.
    #[inline(always)]
    pub fn targets(&self) -> impl Iterator<Item = &CallTarget> {
        self.targets.iter().map_while(OnceCell::get)
    }

    /// Whether it has made calls that the targets do not cover.
    #[inline(always)]
    pub fn is_megamorphic(&self) -> bool {
        self.is_megamorphic.get()
    }

    /// What it has called on host objects.
    pub fn host_method(&self) -> Option<HostMethod> {
        self.host_method.get()
    }

    #[inline]
    pub(crate) fn note_host_method(&self, object: Object, callable: Callable) {
        let found = object.cell().host_type.get().map(|it| HostMethod::One(it.addr().get(), callable));
        let is_same = found.is_some() && self.host_method.get().is_none_or(|known| Some(known) == found);
        self.host_method.set(if is_same { found } else { Some(HostMethod::Many) });
    }

    /// The target for `subject`, and the value that has its captures.
    #[inline(always)]
    pub(crate) fn find(&self, subject: Value) -> Option<(&CallTarget, Value)> {
        let (record, shape) = shape_of(subject)?;
        self.targets().filter(|target| target.shape == shape).find_map(|target| match target.field {
            None => Some((target, subject)),
            Some((slot, wanted)) => {
                (shape_of(record.raw(slot))?.1 == wanted).then(|| (target, record.raw(slot)))
            }
        })
    }

    pub(crate) fn note(&self, lookup: Lookup, subject: Value, resolved: Resolved, field: Option<usize>) {
        // The profile of kinds shows a call that falls back on its name.
        if self.is_megamorphic()
            || self.find(subject).is_some()
            || matches!((lookup, resolved.function), (Lookup::Value(_), None))
        {
            return;
        }
        let is_lasting = |&(record, shape): &(Array, usize)| shape == 0 || record.shared_shape().is_some();
        let target = shape_of(subject).filter(is_lasting).and_then(|(record, shape)| {
            let field = match resolved.function.filter(|_| resolved.is_field) {
                Some(function) => {
                    let slot = field.filter(|&slot| record.raw(slot).as_function() == Some(function))?;
                    Some((slot, function.prototype().shape().as_ptr() as usize))
                }
                None => None,
            };
            Some(CallTarget { shape, field, callable: resolved.callable })
        });
        match target.zip(self.targets.iter().find(|free| free.get().is_none())) {
            Some((target, free)) => _ = free.set(target),
            None => self.is_megamorphic.set(true),
        }
    }
}
