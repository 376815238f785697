//! One piece of native code, and what happens when its speculation fails.
//!
//! A failed guard *deoptimises*: it hands over to the interpreter, which profiles what happens there. Only when that has
//! happened several times is the code dropped, so that one new compilation learns from all of them.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use zengl_bytecode::FunctionId;
use zengl_vm::code::TypeProfile;
use zengl_vm::native::{Cursor, Internals, Outcome, Region};

use super::restore::Recipe;
use super::{Entry, NativeCode, Words};
use crate::Jit;
use crate::backend::Compiled;
use crate::ir::{DeoptCause, Exit, ExitId, ExitKind, Graph};

/// After this many compilations a region waits to get hot again; after the second it is left to the interpreter.
const PATIENCE: u32 = 3;
const MAX_COMPILATIONS: u32 = 60;

/// The code that a loop or an entry has at present.
#[derive(Default)]
pub(crate) struct CodeSlot {
    unit: RefCell<Option<Rc<Unit>>>,
    pub failures: Cell<u32>,
    pub has_waited: Cell<bool>,
}

impl CodeSlot {
    pub fn is_compiled(&self) -> bool {
        self.unit.borrow().is_some()
    }

    pub fn unit(&self) -> Option<Rc<Unit>> {
        self.unit.borrow().clone()
    }

    pub fn fill(&self, unit: Rc<Unit>) {
        self.unit.replace(Some(unit));
    }
}

/// Lasts until the program is replaced, since a call of it may still be on the stack after it is dropped.
pub(crate) struct Unit {
    pub(super) jit: Weak<Jit>,
    pub(super) function: FunctionId,
    region: Region,
    owner: Owner,
    pub compiled: OnceCell<Compiled>,
    pub buffer: Words,
    exits: Vec<Exit>,
    recipes: Vec<Recipe>,
    /// Those of its deoptimisations so far.
    causes: RefCell<Vec<DeoptCause>>,
    deopt_count: Cell<usize>,
    is_dropped: Cell<bool>,
}

/// Whose code a unit is.
pub(crate) enum Owner {
    Frame(Weak<CodeSlot>),
    Entry(Weak<Entry>),
}

impl Unit {
    pub fn new(jit: Weak<Jit>, function: FunctionId, region: Region, owner: Owner, graph: &Graph) -> Self {
        let recipe = |snapshot: &crate::ir::Snapshot| Recipe {
            constants: snapshot.values.iter().map(|&value| graph.known(value)).collect(),
            snapshot: snapshot.clone(),
        };
        let most_values = graph.snapshots.iter().map(|snapshot| snapshot.values.len()).max().unwrap_or(0);
        Self {
            jit,
            function,
            region,
            owner,
            compiled: OnceCell::new(),
            buffer: vec![Cell::new(0); most_values].into(),
            exits: graph.exits.clone(),
            recipes: graph.snapshots.iter().map(recipe).collect(),
            causes: RefCell::default(),
            deopt_count: Cell::new(0),
            is_dropped: Cell::new(false),
        }
    }

    pub fn code(&self) -> NativeCode {
        let Compiled { pages, .. } = self.compiled.get().expect("a unit is used only once it is compiled");
        // SAFETY: the back end has put a function of this signature at the start of the pages.
        unsafe { std::mem::transmute(pages.as_ptr()) }
    }

    /// Takes over from an exit, given the outermost frame.
    pub(super) fn leave(&self, jit: &Jit, vm: &mut Internals, exit: ExitId, mut at: Cursor) -> Outcome {
        let Exit { kind, snapshot, cause } = self.exits[exit.0 as usize];
        let fault = vm.take_fault();
        let result = match (self.recipes[snapshot.0 as usize].restore(vm, &self.buffer, &mut at), fault) {
            (Ok(_), Some(fault)) => return Outcome::Failed(at, fault),
            (Err(_), Some(fault)) | (Err(fault), _) => return Outcome::Failed(at, fault.past_handlers()),
            (Ok(result), None) => result,
        };
        let (code, op) = at.place(vm);
        if let Some((result, to)) = result.zip(code.ops[op as usize].result()) {
            code.note_result(op, result);
            // SAFETY: it is the op's own register.
            unsafe { at.restore(to, result) };
        }
        if let Some(cause) = cause {
            self.note_deopt(jit, vm, cause, at);
        }
        match kind {
            ExitKind::Leave => Outcome::Left(at),
            ExitKind::Before | ExitKind::Poll => Outcome::Deoptimized(at),
            ExitKind::After => Outcome::Deoptimized(at.at(code, op + 1)),
        }
    }

    fn note_deopt(&self, jit: &Jit, vm: &mut Internals, cause: DeoptCause, at: Cursor) {
        if self.is_dropped.get() {
            return;
        }
        if let DeoptCause::Renewal(renewal) = cause {
            if jit.analyses.borrow_mut().renewals.finish(renewal)
                && let Ok(code) = vm.code(renewal.function)
            {
                vm.renew_profiles(code, Some(renewal.loop_index));
            }
            return self.retire(jit, vm, cause);
        }
        // By now the interpreter has seen what the earlier deoptimisations were about, but not yet this one.
        let count = self.deopt_count.replace(self.deopt_count.get() + 1);
        let bytes = self.compiled.get().map_or(0, |compiled| compiled.pages.len());
        if count >= jit.tolerance(bytes) {
            return self.drop_code(jit, vm);
        }
        if !self.causes.borrow().contains(&cause) {
            self.causes.borrow_mut().push(cause);
        } else if count >= jit.tolerance(0) {
            return;
        }
        match cause {
            DeoptCause::Op { function, op, .. } => {
                if let Ok(code) = vm.code(function) {
                    vm.reprofile_from(code, op);
                }
            }
            DeoptCause::Renewal(_) => {}
            DeoptCause::Location { function, register } => {
                let held = match vm.program().program().globals.len() as u32 {
                    globals if function == FunctionId::TOP_LEVEL && register < globals => {
                        vm.global_location(register)
                    }
                    // SAFETY: registers are loaded only on entry to a frame, and only if they hold values.
                    _ => unsafe { *at.registers().add(register as usize) },
                };
                jit.analyses.borrow_mut().note_location(function, register, held.tag());
            }
        }
    }

    fn drop_code(&self, jit: &Jit, vm: &mut Internals) {
        let causes = self.causes.take();
        causes.iter().for_each(|&cause| distrust(vm, cause));
        let (Some(failures), Ok(code)) = (self.withdraw(jit, 1), vm.code(self.function)) else { return };
        jit.log_drop(vm, code, self.region, &causes);
        if failures >= MAX_COMPILATIONS {
            jit.refuse(vm, code, self.region, "it keeps deoptimising");
        } else if failures >= PATIENCE {
            vm.cool(code, self.region, failures - PATIENCE);
        }
    }

    /// Gives the region back to the interpreter until it is hot again, which counts as no failure.
    fn retire(&self, jit: &Jit, vm: &mut Internals, cause: DeoptCause) {
        if let (Some(_), Ok(code)) = (self.withdraw(jit, 0), vm.code(self.function)) {
            jit.log_drop(vm, code, self.region, &[cause]);
            vm.cool(code, self.region, 0);
        }
    }

    /// Takes the code from its owner, and gives the failures that the owner then has.
    fn withdraw(&self, jit: &Jit, failures: u32) -> Option<u32> {
        self.is_dropped.set(true);
        match &self.owner {
            Owner::Frame(slot) => slot.upgrade().map(|slot| slot.empty(failures)),
            Owner::Entry(entry) => entry.upgrade().map(|entry| {
                entry.code.set(jit.entries.to_uncompiled.get());
                entry.slot.empty(failures)
            }),
        }
    }
}

impl CodeSlot {
    fn empty(&self, new_failures: u32) -> u32 {
        self.unit.take();
        self.failures.update(|failures| failures + new_failures);
        self.failures.get()
    }
}

/// Marks an op whose type profile does not explain its deoptimisation, since compiling it again would change nothing.
fn distrust(vm: &mut Internals, cause: DeoptCause) {
    let DeoptCause::Op { function, op, profile, is_hoisted } = cause else { return };
    let Ok(code) = vm.code(function) else { return };
    let essence = |profile: TypeProfile| {
        (profile.operands, profile.result, profile.events, profile.runs > 0, profile.deopts, profile.slot)
    };
    if essence(code.profiles[op as usize].get()) == essence(profile) {
        code.note_deopts(op, if is_hoisted { 1 } else { 2 });
    }
}
