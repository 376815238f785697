//! Calls and returns on the register stack.
//!
//! A callee's frame starts at its arguments, among the caller's own registers. The register just below
//! it holds a [`Link`] back to the call. The top level's frame is the globals, so its calls copy their
//! arguments to the bottom of the stack.

use std::ptr::null_mut;

use zengl_bytecode::FunctionId;

use super::thread::{Cursor, Handler, Instr, load};
use crate::code::{Code, Op};
use crate::stacks::{MACHINE_STACK_SIZE, REGISTER_STACK_SIZE, stack_pointer};
use crate::{Fault, Result, Value, Vm};

/// What module functions, the collector and the JIT's compiler may use below the last script frame.
const MACHINE_STACK_MARGIN: usize = 8 << 20;

#[repr(C)]
pub(crate) struct Frames {
    /// The calls that may still be nested.
    pub depth_left: u32,
    pub(super) fuel: u32,
    /// Frames end below this.
    pub(super) end: *mut Value,
    /// Above every register in use, whenever the collector or a module function may run.
    top: *mut Value,
    /// Null between runs.
    bottom: *mut Value,
    pub machine_top: usize,
    /// The machine stack may grow down to this.
    pub machine_floor: usize,
    /// Whether it is the memory limit that has set `end`.
    is_cramped: bool,
    /// Why the interpreter's loop, or native code, is stopping.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Link {
    call: *mut Instr,
    /// Where the collector looks for a value's bits. No object is at such an address.
    frame: *mut Value,
}

/// The caller of every frame that is entered from outside the interpreter: a call whose result goes to
/// its first register, and then a stop.
static OUTSIDE: [Instr; 2] = {
    const STOP: Handler = |_, _, _| Cursor::STOP;
    [Instr { handler: STOP, fields: [0; 3], function: FunctionId::TOP_LEVEL, constant: 0 }; 2]
};

impl Frames {
    pub fn new() -> Self {
        Self {
            depth_left: 0,
            fuel: 1,
            end: null_mut(),
            top: null_mut(),
            bottom: null_mut(),
            machine_top: 0,
            machine_floor: 0,
            is_cramped: false,
            fault: None,
        }
    }

    #[inline]
    pub fn begin(
        &mut self,
        bottom: *mut Value,
        machine_top: usize,
        max_depth: u32,
        max_memory: Option<usize>,
    ) {
        let allowed = max_memory.unwrap_or(usize::MAX);
        (self.bottom, self.top, self.end) =
            (bottom, bottom, bottom.wrapping_byte_add(REGISTER_STACK_SIZE.min(allowed)));
        self.is_cramped = allowed < REGISTER_STACK_SIZE;
        let lowest = machine_top - MACHINE_STACK_SIZE + MACHINE_STACK_MARGIN;
        // Rounded, so that the limit which native code reads seldom has to change.
        self.machine_floor =
            lowest.max((stack_pointer() & !0xFFFF).saturating_sub((allowed / 2).max(1 << 20)));
        (self.machine_top, self.depth_left) = (machine_top, max_depth);
    }

    #[inline]
    pub fn end(&mut self) {
        (self.bottom, self.top) = (null_mut(), null_mut());
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        !self.bottom.is_null()
    }

    #[inline]
    pub fn is_machine_stack_spent(&self) -> bool {
        stack_pointer() < self.machine_floor
    }

    /// Whether native code may be entered. It stops higher than the interpreter, which then takes over.
    #[inline]
    pub fn has_room_for_native_code(&self) -> bool {
        stack_pointer() > self.native_floor() + (1 << 14)
    }

    #[inline]
    pub fn native_floor(&self) -> usize {
        self.machine_floor + (1 << 18)
    }

    /// The frame of a call that the top level makes.
    #[inline(always)]
    pub(super) fn first_frame(&self) -> *mut Value {
        self.bottom.wrapping_add(1)
    }

    pub fn could_hold(&self, registers: usize) -> bool {
        self.bottom.wrapping_add(registers) <= self.end
    }

    pub fn in_use(&self) -> &[Value] {
        // SAFETY: the collector runs only during a run, and looks only at the bits of these.
        unsafe { std::slice::from_raw_parts(self.bottom, self.top.offset_from_unsigned(self.bottom)) }
    }

    /// Notes that `at`, in `code`, is the innermost frame.
    #[inline(always)]
    pub(super) fn mark_top(&mut self, at: Cursor, code: &Code) {
        self.top = match code.id {
            FunctionId::TOP_LEVEL => self.bottom,
            _ => at.frame.wrapping_add(code.registers as usize),
        };
    }
}

impl Cursor {
    /// Links a frame to this call, and gives the start of `callee` in it.
    #[inline(always)]
    pub(super) fn enter(self, callee: &Code, frame: *mut Value) -> Self {
        // SAFETY: callers have checked that the frame, and the register below it, are on the stack.
        unsafe { frame.sub(1).cast::<Link>().write(Link { call: self.instr, frame: self.frame }) };
        Self { instr: callee.thread.start.get(), frame }
    }

    /// The call that this frame, which is not the top level's, returns to.
    #[inline(always)]
    pub(super) fn caller(self) -> Self {
        // SAFETY: `enter` wrote it.
        let Link { call, frame } = unsafe { self.frame.sub(1).cast::<Link>().read() };
        Self { instr: call, frame }
    }

    pub(super) fn is_outside(self) -> bool {
        std::ptr::eq(self.instr, OUTSIDE.as_ptr())
    }

    /// Returns `result` from this frame.
    #[inline(always)]
    pub(super) fn leave(self, vm: &mut Vm, result: Value) -> Self {
        let call = self.caller();
        call.set_at(call.instr().fields[0], result);
        vm.frames.depth_left += 1;
        call.next()
    }
}

impl Vm {
    #[cold]
    pub(crate) fn stack_fault(&self) -> Fault {
        if self.frames.is_cramped { self.memory_limit_fault() } else { self.full_stack_fault() }
    }

    /// Opens a frame for the call at `at`, and gives the start of the callee in it.
    pub fn descend(&mut self, at: Cursor) -> Result<Cursor> {
        let (code, index) = at.place(self);
        let Op::Call { function, first, count, .. } = code.ops[index as usize] else {
            unreachable!("only a call has a callee")
        };
        let callee = self.code(function)?;
        let frame = match code.id {
            FunctionId::TOP_LEVEL => self.frames.first_frame(),
            _ => at.frame.wrapping_add(first as usize),
        };
        self.open_frame(at, callee, frame, at.arguments(first, count))
    }

    /// Opens a frame above all others, which returns to whoever goes on to interpret it.
    ///
    /// # Safety
    /// This is within [`Self::with_frames`], and the cursor is used as a [`Tier`](crate::native::Tier) must.
    #[inline]
    pub unsafe fn descend_from_outside(&mut self, callee: &Code, arguments: &[Value]) -> Result<Cursor> {
        let outside = Cursor { instr: OUTSIDE.as_ptr().cast_mut(), frame: self.frames.top };
        self.open_frame(outside, callee, self.frames.top.wrapping_add(1), arguments)
    }

    #[inline]
    fn open_frame(
        &mut self,
        call: Cursor,
        callee: &Code,
        frame: *mut Value,
        arguments: &[Value],
    ) -> Result<Cursor> {
        if frame.wrapping_add(callee.registers as usize) > self.frames.end {
            return Err(self.stack_fault());
        }
        self.frames.depth_left = self.frames.depth_left.checked_sub(1).ok_or_else(|| self.depth_fault())?;
        let (given, count) = (arguments.as_ptr(), arguments.len());
        let start = call.enter(callee, frame);
        for parameter in 0..callee.parameters {
            let at = parameter as usize;
            // SAFETY: the index is checked. The arguments may be the very registers that are written.
            start.set(
                parameter,
                if at < count { unsafe { load(given.add(at)) } } else { callee.missing_argument(parameter) },
            );
        }
        Ok(start)
    }

    /// Runs `run`, which may open frames from outside, and gives what the first of them returns.
    ///
    /// # Safety
    /// The VM is running, and `run` succeeds only once it has opened a frame and that has returned.
    #[inline]
    pub unsafe fn with_frames(&mut self, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<Value> {
        let (top, depth_left) = (self.frames.top, self.frames.depth_left);
        let outcome = run(self);
        (self.frames.top, self.frames.depth_left) = (top, depth_left);
        // SAFETY: the outermost frame has returned, and `OUTSIDE` takes its result here.
        outcome.map(|()| unsafe { load(top) })
    }

    /// Adds the calls from `at` out to the nearest entry from outside to the backtrace of `fault`.
    #[cold]
    pub fn unwind(&mut self, mut at: Cursor, mut fault: Fault) -> Fault {
        while !at.is_outside() {
            let (code, index) = at.place(self);
            fault.leave(&self.loaded.program, code.id, code.origins[index as usize]);
            if code.id == FunctionId::TOP_LEVEL {
                break;
            }
            at = at.caller();
        }
        fault
    }

    /// Stops the interpreter's loop with `fault`.
    #[cold]
    #[inline(never)]
    pub(super) fn fail(&mut self, at: Cursor, fault: Fault) -> Cursor {
        self.frames.fault = Some(self.unwind(at, fault));
        Cursor::STOP
    }
}
