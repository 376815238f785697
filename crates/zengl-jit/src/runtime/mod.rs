//! Runs native code: enters it, takes over when it leaves, and replaces it when its speculation fails.

mod call_cache;
mod entries;
mod restore;
pub(crate) mod roots;
mod stacks;
mod unit;

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::rc::Rc;

pub(crate) use call_cache::CallCache;
pub(crate) use entries::{ARGUMENT_REGISTERS, Entries, Entry, MAX_PARAMETERS, NativeCode};
pub(crate) use roots::{ExitFrame, StackMaps};
pub(crate) use stacks::Stacks;
use stacks::User;
pub(crate) use unit::{CodeSlot, Owner, Unit};
use zengl_vm::Fault;
use zengl_vm::code::{Code, TagSet};
use zengl_vm::native::{Cursor, Internals, Outcome, Region, Tier, Value};
use zengl_vm::native_abi;

use crate::Jit;
use crate::analyses::inputs;
use crate::build::Subject;
use crate::ir::ExitId;

// SAFETY: a cursor is used only within the call that it was given to, and only with its own function's code.
unsafe impl Tier for Jit {
    fn call(&self, vm: &mut Internals, code: &Code, arguments: &[Value]) -> Outcome {
        let run = |vm: &mut Internals| self.enter_function(vm, code, arguments);
        self.stacks.with_room(vm, User::NativeCode, run).unwrap_or(Outcome::Declined)
    }

    fn run_osr(&self, vm: &mut Internals, code: &Code, region: Region, at: Cursor) -> Outcome {
        let run = |vm: &mut Internals| self.enter_frame(vm, code, region, at);
        self.stacks.with_room(vm, User::NativeCode, run).unwrap_or(Outcome::Declined)
    }

    fn with_stack(&self, vm: &mut Internals, run: &mut dyn FnMut(&mut Internals)) -> bool {
        self.stacks.with_room(vm, User::Interpreter, run).is_some()
    }

    fn visit_roots(&self, visit: &mut dyn FnMut(NonNull<u8>)) {
        if let Some(Ok(backend)) = self.backend.get() {
            // SAFETY: the trampolines keep the list, and units are forgotten only between runs.
            unsafe { roots::visit(backend.borrow().innermost_exit(), &self.units.borrow(), visit) };
        }
    }

    fn forget(&self) {
        self.entries.clear();
        self.osr_code.take();
        self.units.take();
        self.analyses.take();
    }
}

impl Jit {
    #[inline(always)]
    fn enter_function(&self, vm: &mut Internals, code: &Code, arguments: &[Value]) -> Outcome {
        let Some(entry) =
            self.entries.compiled_for(code.id, arguments).or_else(|| self.compile_for(vm, code, arguments))
        else {
            return Outcome::Declined;
        };
        // SAFETY: the entry was chosen for these arguments, and the stack has room.
        let result = unsafe { self.entries.call(entry, vm.depth_left(), arguments) };
        vm.take_fault().map_or(Outcome::Returned(result), Outcome::Raised)
    }

    fn enter_frame(&self, vm: &mut Internals, code: &Code, region: Region, at: Cursor) -> Outcome {
        let slot = self.osr_code.borrow_mut().entry((code.id, region)).or_default().clone();
        if !slot.is_compiled() {
            let mut analyses = self.analyses.borrow_mut();
            for register in inputs(code, code.ops_of(region)) {
                // SAFETY: the register is live, so it holds a value.
                analyses.note_location(
                    code.id,
                    register,
                    unsafe { *at.registers().add(register as usize) }.tag(),
                );
            }
            drop(analyses);
            self.compile(vm, Subject::Osr(code, region), &slot, Owner::Frame(Rc::downgrade(&slot)));
        }
        let Some(unit) = slot.unit() else { return Outcome::Declined };
        // SAFETY: the code was compiled for a frame of this function, and checks the kinds that it finds.
        let exit =
            unsafe { unit.code()(std::ptr::null(), vm.depth_left().into(), at.registers() as u64, 0, 0, 0) };
        unit.leave(self, vm, ExitId(exit.bits() as u32), at)
    }

    #[cold]
    fn compile_for(&self, vm: &mut Internals, code: &Code, arguments: &[Value]) -> Option<&Entry> {
        if arguments.len() > MAX_PARAMETERS {
            self.refuse(vm, code, None, "it has too many parameters");
            return None;
        }
        let kinds: Vec<TagSet> = arguments.iter().map(|argument| TagSet::of(argument.tag())).collect();
        self.compile_entry(vm, code, &self.entries.for_kinds(code.id, &kinds));
        self.entries.compiled_for(code.id, arguments)
    }

    /// Tells whether the entry has native code now.
    fn compile_entry(&self, vm: &mut Internals, code: &Code, entry: &Rc<Entry>) -> bool {
        if !entry.slot.is_compiled() {
            self.compile(
                vm,
                Subject::Function(code, &entry.kinds),
                &entry.slot,
                Owner::Entry(Rc::downgrade(entry)),
            );
            if let Some(unit) = entry.slot.unit() {
                entry.code.set(unit.code());
            }
        }
        entry.slot.is_compiled()
    }

    fn vm<'a>(&self) -> &'a mut Internals {
        // SAFETY: only native code leads here, and it runs on behalf of the VM that it was compiled for.
        unsafe { &mut *self.vm.get() }
    }
}

native_abi! {
    /// What native code calls while an entry has no code of its own.
    pub(crate) unsafe fn call_uncompiled(
        entry: *const Entry,
        depth_left: u64,
        a: u64,
        b: u64,
        c: u64,
        d: u64,
    ) -> Value {
        // SAFETY: native code passes an entry, and arguments of its kinds; the JIT outlives its code.
        let (entry, jit) = unsafe { (&*entry, &*(*entry).jit.as_ptr()) };
        let mut room = [MaybeUninit::uninit(); MAX_PARAMETERS];
        let (vm, arguments) = (jit.vm(), unsafe { jit.entries.receive(entry, [a, b, c, d], &mut room) });
        let result = Fault::catch_panic(|| {
            let code = vm.code(entry.function)?;
            if code.is_native(None)
                && jit.stacks.has_room(User::NativeCode)
                && jit.compile_entry(vm, code, &jit.entries.for_exact_kinds(code.id, entry.kinds.clone()))
            {
                // SAFETY: these are the arguments that the entry has just been given.
                let result = unsafe { jit.entries.call(entry, depth_left as u32, arguments) };
                return vm.take_fault().map_or(Ok(result), Err);
            }
            vm.interpret_call(entry.function, depth_left as u32, arguments)
        });
        vm.hand_to_native(result)
    }
}

native_abi! {
    /// Where a function's code goes from an exit: the interpreter finishes the call.
    pub(crate) unsafe fn finish_call(unit: *const Unit, exit: u32, depth_left: u64) -> Value {
        // SAFETY: native code passes its own unit; units and the JIT outlive their code.
        let (unit, jit) = unsafe { (&*unit, &*(*unit).jit.as_ptr()) };
        let vm = jit.vm();
        let result =
            vm.finish_call(unit.function, depth_left as u32, |vm, at| unit.leave(jit, vm, ExitId(exit), at));
        vm.hand_to_native(result)
    }
}

native_abi! {
    /// Where a loop's code goes from an exit: straight back, with the exit's number.
    pub(crate) fn report_exit(_unit: *const Unit, exit: u32, _depth_left: u64) -> Value {
        Value::int(exit.into())
    }
}

/// The buffer for the values of a snapshot.
pub(crate) type Words = Box<[Cell<u64>]>;
