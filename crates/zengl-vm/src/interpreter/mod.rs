//! The interpreter.
//!
//! Every op starts with the [general](general::general) handler, which runs any op on any values and
//! records what it sees. After a few runs the op gets a quickened handler for what was seen, where possible
//! one that also runs the next op. A quickened handler that meets anything else changes nothing and hands
//! its op back to the general one, so all the semantics stay in one place.

mod dynamic_call;
mod evaluate;
mod fast_paths;
mod field_cache;
mod frames;
mod general;
mod observe;
mod position;
mod safepoint;
mod select;
mod stack;
mod threaded;
mod tiering;
mod unwind;

pub(crate) use field_cache::FieldCache;
pub(crate) use frames::Frames;
pub(crate) use select::choose_handler;
use smallvec::SmallVec;
pub use stack::has_memory_to_spare;
pub use threaded::Cursor;
pub(crate) use threaded::ThreadedCode;
use zengl_bytecode::FunctionId;

use crate::code::Code;
use crate::native::Outcome;
use crate::{Function, Result, Value, Vm};

impl Vm {
    /// Runs a function, or the top level, to its end.
    ///
    /// # Safety
    /// The VM is running.
    #[inline]
    pub(crate) unsafe fn interpret_call(
        &mut self,
        function: FunctionId,
        arguments: &[Value],
    ) -> Result<Value> {
        let code = self.code(function)?;
        if function == FunctionId::TOP_LEVEL {
            let start = Cursor { instr: code.threaded.start.get(), frame: self.loaded.globals() };
            start.clear(code.variables..code.registers);
            let outer = self.frames.checkpoint();
            let outcome = self.interpret(start);
            self.frames.roll_back(outer);
            return outcome.map(|()| Value::NULL);
        }
        match self.call_natively(code, arguments) {
            Outcome::Returned(result) => Ok(result),
            Outcome::Raised(fault) => Err(fault),
            _ => self.call_in_frame(code, arguments),
        }
    }

    /// As [`Self::interpret_call`], for arguments that do not yet end with the closure.
    ///
    /// # Safety
    /// The VM is running.
    #[inline]
    pub(crate) unsafe fn interpret_closure(
        &mut self,
        function: FunctionId,
        closure: Option<Function>,
        arguments: &[Value],
    ) -> Result<Value> {
        let code = self.code(function)?;
        let Some(closure) = closure.filter(|_| !code.captures.is_empty()) else {
            return unsafe { self.interpret_call(function, arguments) };
        };
        let argument =
            |at: u32| arguments.get(at as usize).copied().unwrap_or_else(|| code.missing_argument(at));
        let mut all: SmallVec<Value, 8> = (0..code.arity()).map(argument).collect();
        all.push(closure.into());
        unsafe { self.interpret_call(function, &all) }
    }

    /// The short way from a module function into native code, which looks after its own stack and faults.
    #[inline(always)]
    pub(crate) fn call_back_natively(
        &mut self,
        function: FunctionId,
        closure: Option<Function>,
        arguments: &[Value],
    ) -> Outcome {
        let is_free = !self.interrupter.is_requested() && !self.stepper.is_enabled;
        let Some(code) = self.loaded.lowered(function).filter(|_| is_free) else {
            return Outcome::Declined;
        };
        match (closure.filter(|_| !code.captures.is_empty()), arguments) {
            (None, _) => self.call_natively(code, arguments),
            (Some(closure), [a]) => self.call_natively(code, &[a.copied_by_halves(), closure.into()]),
            (Some(closure), [a, b]) => {
                self.call_natively(code, &[a.copied_by_halves(), b.copied_by_halves(), closure.into()])
            }
            _ => Outcome::Declined,
        }
    }

    /// A call that needs no frame, since nothing is to be collected, filled in or shown first.
    #[inline(always)]
    fn call_natively(&mut self, code: &Code, arguments: &[Value]) -> Outcome {
        let is_ready = code.is_native(None)
            && arguments.len() == code.parameters as usize
            && !self.heap.is_collection_due()
            && self.tracker.is_none()
            && self.frames.depth_left > 0;
        let Some(tier) = self.tier().filter(|_| is_ready) else { return Outcome::Declined };
        self.at_depth(self.frames.depth_left - 1, |vm| tier.call(vm.internals(), code, arguments))
    }

    fn call_in_frame(&mut self, code: &Code, arguments: &[Value]) -> Result<Value> {
        let run = |vm: &mut Self| {
            // SAFETY: the cursor stays in here.
            let start = unsafe { vm.descend_from_outside(code, arguments) }?;
            vm.add_call_heat(code);
            let start = vm.safepoint(start);
            vm.interpret(start)
        };
        // SAFETY: `interpret_call` is called within a run, and `run` goes on until its frame returns.
        unsafe { self.with_frames(run) }
    }

    /// Goes on from an op that native code has deoptimised at, until a frame returns to the outside.
    pub(crate) fn resume(&mut self, at: Cursor) -> Result<()> {
        let next = self.execute(at);
        self.interpret(next)
    }

    /// Goes on from `at` until a frame returns to the outside.
    #[inline]
    pub(crate) fn interpret(&mut self, mut at: Cursor) -> Result<()> {
        loop {
            while !at.instr.is_null() {
                // SAFETY: the handler is the one that was chosen for this instruction.
                at = unsafe { (at.instr().handler)(at, self, self.frames.fuel) };
            }
            match self.frames.landing.take() {
                Some(handler) => at = handler,
                None => return self.frames.fault.take().map_or(Ok(()), Err),
            }
        }
    }
}
