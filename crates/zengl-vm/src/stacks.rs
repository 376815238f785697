//! The two stacks that script code runs on. Both are mapped lazily, and a thread keeps them for its
//! next run, so making a VM or calling into one maps nothing.
//!
//! The *register stack* holds the interpreter's frames. The *machine stack* takes the place of the
//! thread's own, which may be small, for native code and for calls back from module functions.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack};
use memmap2::{MmapMut, MmapOptions};

use crate::{Result, Value, fault};

const REGISTER_STACK_SIZE: usize = 2 << 30;
const MACHINE_STACK_SIZE: usize = 512 << 20;

thread_local! {
    static SPARE_REGISTERS: RefCell<Vec<MmapMut>> = const { RefCell::new(Vec::new()) };
    static SPARE_MACHINE_STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    /// The machine stack, while this thread is running on it.
    static IN_USE: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

/// The stacks of a run.
pub(crate) struct Stacks {
    pub registers: Range<*mut Value>,
    pub machine: Range<usize>,
}

/// Calls `run` on the machine stack, with a register stack of its own.
#[inline]
pub(crate) fn with_stacks<T>(run: impl FnOnce(Stacks) -> Result<T>) -> Result<T> {
    let unmapped = |error| fault!("cannot reserve the script's stack: {error}");
    let mut map = match SPARE_REGISTERS.with_borrow_mut(Vec::pop) {
        Some(map) => map,
        None => MmapOptions::new().len(REGISTER_STACK_SIZE).no_reserve_swap().map_anon().map_err(unmapped)?,
    };
    let registers = map.as_mut_ptr().cast()..map.as_mut_ptr_range().end.cast();
    let result = match IN_USE.get() {
        // A module function of one VM is running another.
        Some((low, high)) => run(Stacks { registers, machine: low..high }),
        None => {
            let mut stack = SPARE_MACHINE_STACK
                .take()
                .map_or_else(|| DefaultStack::new(MACHINE_STACK_SIZE), Ok)
                .map_err(unmapped)?;
            let machine = stack.limit().get()..stack.base().get();
            IN_USE.set(Some((machine.start, machine.end)));
            let _leaving = Leaving;
            let result = corosensei::on_stack(&mut stack, || run(Stacks { registers, machine }));
            SPARE_MACHINE_STACK.set(Some(stack));
            result
        }
    };
    SPARE_REGISTERS.with_borrow_mut(|spare| spare.push(map));
    result
}

/// Notes that the machine stack has been left, even by a host function's panic.
struct Leaving;

impl Drop for Leaving {
    fn drop(&mut self) {
        IN_USE.set(None);
    }
}

/// Roughly the stack pointer.
#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    std::hint::black_box(marker.as_ptr()) as usize
}
