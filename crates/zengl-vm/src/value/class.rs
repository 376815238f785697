//! Classes as instances know them. An instance is a record whose shape is its [`Class`].

use std::ptr::NonNull;

use super::keys::Keys;
use crate::{Array, Result, Tag, Value, Vm};

/// It lasts as long as the VM.
#[repr(C)]
pub(crate) struct Class {
    pub shape: Keys,
    pub name: Box<str>,
}

/// How one literal makes its instances.
pub struct InstanceLayout {
    /// The address of the class's shape.
    pub shape: usize,
    /// For each field, the position of its value among those of the literal.
    pub sources: Box<[Option<u32>]>,
}

impl Array {
    #[inline(always)]
    pub(crate) fn class<'a>(self) -> Option<&'a Class> {
        let shape = self.header().keys.filter(|_| self.kind() == Tag::Instance)?;
        // SAFETY: the shape of an instance is the start of a class.
        Some(unsafe { shape.cast().as_ref() })
    }

    /// The name of its class, if it is an instance.
    pub fn class_name<'a>(self) -> Option<&'a str> {
        self.class().map(|class| &*class.name)
    }
}

impl Vm {
    /// A reference gives what it reads.
    #[inline(always)]
    pub(crate) fn new_instance(&mut self, layout: &InstanceLayout, values: &[Value]) -> Result<Array> {
        let instance = self.new_table(Tag::Instance, layout.sources.len())?;
        for source in &layout.sources {
            instance
                .append(source.map_or(Ok(Value::NULL), |at| values[at as usize].copied_by_halves().read())?);
        }
        instance.header().keys = NonNull::new(layout.shape as *mut Keys);
        Ok(instance)
    }
}
