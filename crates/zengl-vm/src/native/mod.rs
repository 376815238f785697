//! What a compiler to native code needs of the VM, and when the VM turns to one.
//!
//! This is the VM's one unsafe interface. Its handles have no lifetimes and nothing in it is checked, but all of it
//! is reached through [`Internals`], which only `unsafe` code can come by.
//!
//! The VM decides which *regions* (functions and loops) are hot, and hands control to a [`Tier`] at their
//! first ops. Native code hands it back by filling in the interpreter's frames, so it may stop at any op.

mod convention;
mod heat;
pub mod helpers;
mod internals;
pub mod offsets;

use std::ptr::NonNull;
use std::rc::Rc;

use crate::code::Code;
pub use crate::interpreter::{Cursor, has_memory_to_spare};
pub use crate::value::{Array, Str, Value};
use crate::{Fault, Vm};
pub use internals::Internals;

/// A loop of a function, or `None` for the whole of it.
pub type Region = Option<usize>;

/// Something that runs regions faster than the interpreter does.
///
/// # Safety
/// It keeps the rules of [`Internals`], and its code does what the interpreter would.
pub unsafe trait Tier {
    /// Runs a call of `code`, which the depth already counts.
    fn call(&self, vm: &mut Internals, code: &Code, arguments: &[Value]) -> Outcome;

    /// Runs a loop, or the whole top level, on the frame of `at`.
    fn run_osr(&self, vm: &mut Internals, code: &Code, region: Region, at: Cursor) -> Outcome;

    /// Calls `run` where the machine stack has room for a call back from a module function. False if there is none.
    fn with_stack(&self, vm: &mut Internals, run: &mut dyn FnMut(&mut Internals)) -> bool;

    /// Reports the address of every object that its active code will still use, and nothing else.
    fn visit_roots(&self, visit: &mut dyn FnMut(NonNull<u8>));

    /// Drops all that it knows of the program, which is being replaced.
    fn forget(&self);
}

/// How a [`Tier`] gives control back.
pub enum Outcome {
    /// It has run nothing.
    Declined,
    /// The call has returned this.
    Returned(Value),
    /// The call has failed, and its own frames are in the backtrace already.
    Raised(Fault),
    /// Control has left the region for this op.
    Left(Cursor),
    /// The interpreter is to run this op, which may be in a function that was inlined.
    Deoptimized(Cursor),
    /// This op has failed.
    Failed(Cursor, Fault),
}

/// When code is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Eagerness {
    /// Never. The tier only lends its stack.
    Never,
    /// Once interpreting it has cost a fair part of what compiling will.
    WhenHot,
    /// After a few dozen jumps. Short tests then reach what only hot code does otherwise.
    WhenWarm,
    /// At first use, knowing nothing of its values.
    Always,
}

pub(crate) struct Native {
    pub tier: Option<Rc<dyn Tier>>,
    eagerness: Eagerness,
    /// The jumps between two samples. A prime does not fall in step with a loop.
    pub fuel: i32,
    /// Where the VM was when its native code was made.
    address: usize,
}

impl Default for Native {
    fn default() -> Self {
        Self { tier: None, eagerness: Eagerness::Never, fuel: 1021, address: 0 }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn compiles(&self) -> bool {
        self.native.eagerness != Eagerness::Never
    }

    #[inline(always)]
    pub(crate) fn tier<'a>(&self) -> Option<&'a dyn Tier> {
        // SAFETY: the tier is not replaced while the VM runs.
        self.native.tier.as_ref().map(|tier| unsafe { &*Rc::as_ptr(tier) })
    }

    pub(crate) fn forget_native_code(&mut self) {
        if let Some(tier) = &self.native.tier {
            tier.forget();
        }
    }

    #[inline]
    pub(crate) fn prepare_native_code(&mut self) {
        let address = std::ptr::from_ref(self) as usize;
        if std::mem::replace(&mut self.native.address, address) != address {
            self.forget_native_code();
        }
    }
}
