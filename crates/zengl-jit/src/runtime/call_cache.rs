//! The inline cache of a megamorphic call: from the subject's class or prototype to the entry that takes the call's
//! arguments as they are.

use std::cell::Cell;
use std::mem::offset_of;
use std::rc::{Rc, Weak};

use zengl_vm::code::{Callable, Lookup, TagSet};
use zengl_vm::native::Value;
use zengl_vm::native_abi;

use crate::Jit;

/// The tables are indexed by the number of the shape. Neither a shape nor what it calls ever changes.
#[repr(C)]
pub(crate) struct CallCache {
    shapes: [Cell<usize>; Self::SIZE],
    /// 0 where the VM has to make the call.
    entries: [Cell<usize>; Self::SIZE],
    lookup: Lookup,
    kinds: Vec<TagSet>,
    jit: Weak<Jit>,
}

impl CallCache {
    pub const SIZE: usize = 128;
    pub const ENTRIES: i32 = offset_of!(Self, entries) as i32;

    pub fn new(lookup: Lookup, kinds: &[TagSet], jit: Weak<Jit>) -> Self {
        let empty = || std::array::from_fn(|_| Cell::new(0));
        Self { shapes: empty(), entries: empty(), lookup, kinds: kinds.to_vec(), jit }
    }

    native_abi! {
        /// The address of the entry for a function or an instance that the cache does not know, or 0.
        pub unsafe fn find_and_remember(&self, index: usize, tag: u64, bits: u64) -> usize {
            // SAFETY: native code passes a live value, and the JIT outlives its code.
            let (subject, jit) = unsafe { (Value::from_parts(tag as u8, bits), &*self.jit.as_ptr()) };
            let entry = self.entry_for(jit, subject).unwrap_or(0);
            self.shapes[index].set(subject.shared_shape().unwrap_or(0));
            self.entries[index].set(entry);
            entry
        }
    }

    fn entry_for(&self, jit: &Jit, subject: Value) -> Option<usize> {
        let Callable::Script(function) = jit.vm().resolve(self.lookup, subject)? else { return None };
        let callee = jit.vm().code(function).ok()?;
        // Words beyond the last parameter do no harm, but a closure must come just after the arguments.
        let mut kinds = self.kinds.get(..callee.arity() as usize)?.to_vec();
        if !callee.captures.is_empty() {
            (kinds.len() == self.kinds.len()).then(|| kinds.push(TagSet::FUNCTION))?;
        }
        Some(Rc::as_ptr(&jit.entries.for_exact_kinds(function, kinds)) as usize)
    }
}
