//! One piece of native code, and what happens when its guesses go wrong.
//!
//! A wrong guess hands over to the interpreter, which watches what happens there. Only when that has
//! happened several times is the code dropped, so that one new compilation learns from all of them.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use zengl_bytecode::FunctionId;
use zengl_vm::Vm;
use zengl_vm::code::Feedback;
use zengl_vm::native::{Cursor, Outcome, Region};

use super::restore::Recipe;
use super::{Entry, NativeCode, Words};
use crate::Jit;
use crate::backend::Compiled;
use crate::ir::{Blame, Exit, ExitId, ExitKind, Graph};

/// After this many compilations a region waits to get hot again; after the second it is given up.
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
    /// The wrong guesses so far, one for each time.
    misses: RefCell<Vec<Blame>>,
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
            misses: RefCell::default(),
            is_dropped: Cell::new(false),
        }
    }

    pub fn code(&self) -> NativeCode {
        let Compiled { pages, .. } = self.compiled.get().expect("a unit is used only once it is compiled");
        // SAFETY: the back end has put a function of this signature at the start of the pages.
        unsafe { std::mem::transmute(pages.as_ptr()) }
    }

    /// Takes over from an exit, given the outermost frame.
    pub(super) fn leave(&self, jit: &Jit, vm: &mut Vm, exit: ExitId, mut at: Cursor) -> Outcome {
        let Exit { kind, snapshot, blame } = self.exits[exit.0 as usize];
        let fault = vm.take_fault();
        let result = match (self.recipes[snapshot.0 as usize].restore(vm, &self.buffer, &mut at), fault) {
            (_, Some(fault)) | (Err(fault), _) => return Outcome::Failed(at, fault),
            (Ok(result), None) => result,
        };
        let (code, op) = at.place(vm);
        if let Some((result, to)) = result.zip(code.ops[op as usize].result()) {
            code.note_result(op, result);
            // SAFETY: it is the op's own register.
            unsafe { at.restore(to, result) };
        }
        if let Some(blame) = blame {
            self.note_miss(jit, vm, blame, at);
        }
        match kind {
            ExitKind::Leave => Outcome::Left(at),
            ExitKind::Before | ExitKind::Poll => Outcome::GaveUp(at),
            ExitKind::After => Outcome::GaveUp(at.at(code, op + 1)),
        }
    }

    fn note_miss(&self, jit: &Jit, vm: &mut Vm, blame: Blame, at: Cursor) {
        if self.is_dropped.get() {
            return;
        }
        // By now the interpreter has seen what the earlier misses were about, but not yet this one.
        if self.misses.borrow().len() >= jit.tolerance {
            return self.drop_code(jit, vm);
        }
        self.misses.borrow_mut().push(blame);
        match blame {
            Blame::Op { function, op, .. } => {
                if let Ok(code) = vm.code(function) {
                    vm.watch_from(code, op);
                }
            }
            Blame::Home { function, register } => {
                let held = match vm.program().program().globals.len() as u32 {
                    globals if function == FunctionId::TOP_LEVEL && register < globals => {
                        vm.global_home(register)
                    }
                    // SAFETY: registers are loaded only on entry to a frame, and only if they hold values.
                    _ => unsafe { *at.registers().add(register as usize) },
                };
                jit.knowledge.borrow_mut().note_home(function, register, held.tag());
            }
        }
    }

    fn drop_code(&self, jit: &Jit, vm: &mut Vm) {
        self.is_dropped.set(true);
        let mut blamed: Vec<Blame> = Vec::new();
        for blame in self.misses.take() {
            if !blamed.contains(&blame) {
                blamed.push(blame);
                distrust(vm, blame);
            }
        }
        let failures = match &self.owner {
            Owner::Frame(slot) => slot.upgrade().map(|slot| slot.empty()),
            Owner::Entry(entry) => entry.upgrade().map(|entry| {
                entry.code.set(jit.entries.to_uncompiled.get());
                entry.slot.empty()
            }),
        };
        let (Some(failures), Ok(code)) = (failures, vm.code(self.function)) else { return };
        jit.log_drop(vm, code, self.region, &blamed);
        if failures >= MAX_COMPILATIONS {
            jit.refuse(vm, code, self.region, "its guesses keep going wrong");
        } else if failures >= PATIENCE {
            vm.cool(code, self.region, failures - PATIENCE);
        }
    }
}

impl CodeSlot {
    /// Gives the number of times that it has been emptied.
    fn empty(&self) -> u32 {
        self.unit.take();
        self.failures.update(|failures| failures + 1);
        self.failures.get()
    }
}

/// Marks an op whose feedback does not explain its miss, since compiling it again would change nothing.
fn distrust(vm: &mut Vm, blame: Blame) {
    let Blame::Op { function, op, seen, is_hoisted } = blame else { return };
    let Ok(code) = vm.code(function) else { return };
    let essence = |seen: Feedback| (seen.operands, seen.result, seen.events, seen.runs > 0, seen.misses);
    if essence(code.feedback[op as usize].get()) == essence(seen) {
        code.note_misses(op, if is_hoisted { 1 } else { 2 });
    }
}
