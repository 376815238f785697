//! The two stacks that script code runs on. Both are mapped lazily, and a thread keeps them for its
//! next run, so making a VM or calling into one maps nothing.
//!
//! The *register stack* holds the interpreter's frames. The *machine stack* takes the place of the
//! thread's own, which may be small, for native code and for calls back from module functions.

use std::cell::{Cell, OnceCell, RefCell};

use corosensei::stack::{DefaultStack, Stack};
use memmap2::{MmapMut, MmapOptions};

use crate::{Result, Value, fault};

pub(crate) const REGISTER_STACK_SIZE: usize = 2 << 30;
pub(crate) const MACHINE_STACK_SIZE: usize = 512 << 20;

thread_local! {
    static STACKS: Stacks = const { Stacks { machine: OnceCell::new(), registers: RefCell::new(Vec::new()), runs: Cell::new(0) } };
}

struct Stacks {
    machine: OnceCell<RefCell<DefaultStack>>,
    /// A module function of one VM may run another. Both use the one machine stack, but each needs its
    /// own registers.
    registers: RefCell<Vec<MmapMut>>,
    runs: Cell<usize>,
}

/// Calls `run` on the machine stack, with the bottom of a register stack of its own and the top of the
/// machine stack.
#[inline(always)]
pub(crate) fn with_stacks(run: &mut impl FnMut(*mut Value, usize)) -> Result<()> {
    let on_stacks = |stacks: &Stacks| {
        let outer_runs = stacks.runs.get();
        if stacks.registers.borrow().len() == outer_runs {
            stacks.map_more().map_err(|error| fault!("cannot reserve the script's stack: {error}"))?;
        }
        let registers = stacks.registers.borrow_mut()[outer_runs].as_mut_ptr().cast();
        let machine = stacks.machine.get().expect("it is mapped with the first register stack").as_ptr();
        stacks.runs.set(outer_runs + 1);
        let _leaving = Leaving(&stacks.runs);
        // SAFETY: only the outermost run borrows the stack mutably, and switching to it changes no field.
        let top = unsafe { (*machine).base().get() };
        match outer_runs {
            // SAFETY: as above.
            0 => corosensei::on_stack(unsafe { &mut *machine }, move || run(registers, top)),
            _ => run(registers, top),
        }
        Ok(())
    };
    STACKS
        .try_with(on_stacks)
        .unwrap_or_else(|_| Err(fault!("a script cannot run while its thread is ending")))
}

impl Stacks {
    #[cold]
    fn map_more(&self) -> std::io::Result<()> {
        if self.machine.get().is_none() {
            _ = self.machine.set(DefaultStack::new(MACHINE_STACK_SIZE)?.into());
        }
        self.registers
            .borrow_mut()
            .push(MmapOptions::new().len(REGISTER_STACK_SIZE).no_reserve_swap().map_anon()?);
        Ok(())
    }
}

/// Notes that a run has ended, even by a host function's panic.
struct Leaving<'a>(&'a Cell<usize>);

impl Drop for Leaving<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.update(|runs| runs - 1);
    }
}

/// Roughly the stack pointer.
#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr() as usize
}
