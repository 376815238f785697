//! Calls and returns.
//!
//! A callee's frame starts at its arguments, among the caller's own registers. The register just below
//! it holds a [`Link`] back to the call. The top level's frame is the globals, so its calls copy their
//! arguments to the bottom of the stack.

use std::ptr::null_mut;

use zengl_bytecode::FunctionId;

use super::safepoint::Pause;
use super::stack::Stack;
use super::threaded::{Cursor, Handler, Instr, load};
use crate::code::{Code, Op};
use crate::{Fault, Result, Value, Vm};

#[repr(C)]
pub(crate) struct Frames {
    /// The calls that may still be nested.
    pub depth_left: u32,
    pub(super) fuel: u32,
    pub stack: Stack,
    /// Above every register in use, whenever native code or a module function may call back.
    top: *mut Value,
    /// Null between runs.
    bottom: *mut Value,
    /// Where the interpreter waits, whenever the collector may run; and where its outer loops do.
    pub(super) pause: Option<Pause>,
    pub(super) outer_pauses: Vec<Option<Pause>>,
    /// The calls from the host and from module functions that are active.
    pub entries: u32,
    /// Why the interpreter's loop, or native code, is stopping.
    pub fault: Option<Fault>,
    /// Where the loop goes on instead, if a handler has been found for that.
    pub(super) landing: Option<Cursor>,
}

/// What must be put back when frames are left without returning.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    depth_left: u32,
    top: *mut Value,
    segments: usize,
    pause: Option<Pause>,
    outer_pauses: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Link {
    call: *mut Instr,
    frame: *mut Value,
}

/// A call whose result goes to its first register, and then `handler`.
const fn stand_in(handler: Handler) -> [Instr; 2] {
    [Instr { handler, fields: [0; 3], function: FunctionId::TOP_LEVEL, constant: 0 }; 2]
}

/// The caller of every frame that is entered from outside the interpreter.
static OUTSIDE: [Instr; 2] = stand_in(|_, _, _| Cursor::STOP);

/// The caller of the first frame in a segment of the stack. It hands the result on to the real one.
static BRIDGE: [Instr; 2] = stand_in(|at, vm, fuel| {
    vm.frames.fuel = fuel;
    vm.frames.stack.return_to(vm.frames.stack.in_use - 1);
    at.link().take_result(at.get(0))
});

impl Frames {
    pub fn new() -> Self {
        Self {
            depth_left: 0,
            fuel: 1,
            stack: Stack::new(),
            top: null_mut(),
            bottom: null_mut(),
            pause: None,
            outer_pauses: Vec::new(),
            entries: 0,
            fault: None,
            landing: None,
        }
    }

    #[inline]
    pub fn begin(&mut self, max_depth: u32, max_memory: Option<usize>) {
        self.bottom = self.stack.begin(max_memory);
        (self.top, self.depth_left) = (self.bottom, max_depth);
    }

    #[inline]
    pub fn end(&mut self) {
        self.bottom = null_mut();
        self.stack.end();
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        !self.bottom.is_null()
    }

    #[inline(always)]
    pub fn checkpoint(&self) -> Checkpoint {
        let Self { depth_left, top, pause, .. } = *self;
        Checkpoint {
            depth_left,
            top,
            segments: self.stack.in_use,
            pause,
            outer_pauses: self.outer_pauses.len(),
        }
    }

    #[inline(always)]
    pub fn roll_back(&mut self, to: Checkpoint) {
        (self.depth_left, self.top, self.pause) = (to.depth_left, to.top, to.pause);
        self.outer_pauses.truncate(to.outer_pauses);
        if self.stack.in_use != to.segments {
            self.stack.return_to(to.segments);
        }
    }

    /// The frame of a call that the top level makes.
    #[inline(always)]
    pub(super) fn first_frame(&self) -> *mut Value {
        self.bottom.wrapping_add(1)
    }

    /// Readies the frames for a call back, or a collection, while the one of `at` is the innermost.
    #[inline(always)]
    pub(super) fn suspend(&mut self, at: Cursor, code: &Code, pause: Pause) {
        (self.top, self.pause) = (self.above(at, code), Some(pause));
    }

    #[inline(always)]
    fn above(&self, at: Cursor, code: &Code) -> *mut Value {
        if code.id == FunctionId::TOP_LEVEL {
            self.bottom
        } else {
            at.frame.wrapping_add(code.registers as usize)
        }
    }
}

impl Cursor {
    /// Links a frame to this call, and gives the start of `callee` in it.
    #[inline(always)]
    pub(super) fn enter(self, callee: &Code, frame: *mut Value) -> Self {
        self.link_from(Self { instr: callee.threaded.start.get(), frame })
    }

    #[inline(always)]
    fn link_from(self, callee: Self) -> Self {
        // SAFETY: callers have checked that the frame, and the register below it, are on the stack.
        unsafe { callee.frame.sub(1).cast::<Link>().write(Link { call: self.instr, frame: self.frame }) };
        callee
    }

    /// What this frame, which is not the top level's, returns to.
    #[inline(always)]
    pub(super) fn link(self) -> Self {
        // SAFETY: `enter` wrote it.
        let Link { call, frame } = unsafe { self.frame.sub(1).cast::<Link>().read() };
        Self { instr: call, frame }
    }

    /// Whether it stands in for a call at the start of a segment of the stack.
    pub(super) fn is_bridge(self) -> bool {
        std::ptr::eq(self.instr, BRIDGE.as_ptr())
    }

    /// This place and the calls that lead to it, out to the nearest entry from outside.
    pub(super) fn calls(self) -> impl Iterator<Item = Self> {
        self.calls_and_bridges().filter(|at| !at.is_bridge())
    }

    pub(super) fn calls_and_bridges(self) -> impl Iterator<Item = Self> {
        // `OUTSIDE` counts as the top level's.
        let has_caller = |at: &Self| at.is_bridge() || at.instr().function != FunctionId::TOP_LEVEL;
        std::iter::successors(Some(self), move |at| has_caller(at).then(|| at.link()))
            .filter(|at| !std::ptr::eq(at.instr, OUTSIDE.as_ptr()))
    }

    /// Returns `result` from this frame.
    #[inline(always)]
    pub(super) fn leave(self, vm: &mut Vm, result: Value) -> Self {
        let next = self.link().take_result(result);
        vm.frames.depth_left += 1;
        next
    }

    #[inline(always)]
    fn take_result(self, result: Value) -> Self {
        self.set_at(self.instr().fields[0], result);
        self.next()
    }

    /// Copies the captures of a closure to the registers from the byte offset `first` on.
    #[inline(always)]
    pub(super) fn spread_captures(self, first: u32, closure: Value) {
        let captures = closure.as_function().expect("a function with captures gets its closure").captures();
        (0..captures.len())
            .for_each(|n| self.set_at(first + (n * size_of::<Value>()) as u32, captures.raw(n)));
    }

    pub(super) fn clear(self, registers: std::ops::Range<u32>) {
        registers.for_each(|register| self.set(register, Value::NULL));
    }
}

impl Vm {
    /// Turns a result into what native code expects.
    #[inline(always)]
    pub(crate) fn hand_to_native(&mut self, result: Result<Value>) -> Value {
        result.unwrap_or_else(|fault| {
            self.frames.fault = Some(fault);
            Value::FAILED
        })
    }

    /// Runs `run` with the depth that native code has counted.
    #[inline(always)]
    pub(crate) fn at_depth<T>(&mut self, depth_left: u32, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frames.depth_left, depth_left);
        let result = run(self);
        self.frames.depth_left = outer;
        result
    }

    /// Opens a frame for the call at `at`, and gives the start of the callee in it.
    #[inline]
    pub(crate) fn descend(&mut self, at: Cursor, callee: &Code, arguments: &[Value]) -> Result<Cursor> {
        let (code, index) = at.place(self);
        let (Op::Call { first, .. } | Op::CallDynamic { first, .. }) = code.ops[index as usize] else {
            unreachable!("only a call has a callee")
        };
        let frame = match code.id != FunctionId::TOP_LEVEL && code.liveness.is_exact() {
            true => at.frame.wrapping_add(first as usize),
            false => self.frames.above(at, code).wrapping_add(1),
        };
        self.open_frame(at, callee, frame, arguments)
    }

    /// Opens a frame above all others, which returns to whoever goes on to interpret it.
    ///
    /// # Safety
    /// This is within [`Self::with_frames`], and the cursor is used as a [`Tier`](crate::native::Tier) must.
    #[inline]
    pub(crate) unsafe fn descend_from_outside(
        &mut self,
        callee: &Code,
        arguments: &[Value],
    ) -> Result<Cursor> {
        let outside = Cursor { instr: OUTSIDE.as_ptr().cast_mut(), frame: self.frames.top };
        self.open_frame(outside, callee, self.frames.top.wrapping_add(1), arguments)
    }

    /// Every frame ends below the end of its segment, so the register above it can always take a result.
    #[inline]
    fn open_frame(
        &mut self,
        mut call: Cursor,
        callee: &Code,
        mut frame: *mut Value,
        arguments: &[Value],
    ) -> Result<Cursor> {
        let depth_left = self.frames.depth_left.checked_sub(1).ok_or_else(|| self.depth_fault())?;
        if frame.wrapping_add(callee.registers as usize) >= self.frames.stack.end {
            let base =
                self.frames.stack.extend(callee.registers as usize + 3).ok_or_else(|| self.stack_fault())?;
            call = call.link_from(Cursor { instr: BRIDGE.as_ptr().cast_mut(), frame: base.wrapping_add(1) });
            frame = base.wrapping_add(2);
        }
        self.frames.depth_left = depth_left;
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
        if !callee.liveness.is_exact() {
            start.clear(callee.parameters..callee.registers);
        }
        Ok(start)
    }

    /// Runs `run`, which may open frames from outside, and gives what the first of them returns.
    ///
    /// # Safety
    /// The VM is running, and `run` succeeds only once it has opened a frame and that has returned.
    #[inline]
    pub(crate) unsafe fn with_frames(&mut self, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<Value> {
        let outer = self.frames.checkpoint();
        self.frames.outer_pauses.push(self.frames.pause.take());
        let outcome = Fault::catch_panic(|| run(self));
        self.frames.roll_back(outer);
        // SAFETY: the outermost frame has returned, and `OUTSIDE` takes its result here.
        outcome.map(|()| unsafe { load(outer.top) })
    }
}
