//! The threaded form of lowered code: for each op, the address of a handler and its operands.
//!
//! Instructions and ops correspond one to one, so execution can start at any op. A handler may do the work of
//! the next instruction too, and then skips it.

use std::cell::{Cell, UnsafeCell};

use zengl_bytecode::FunctionId;

use super::general::general;
use super::select::Form;
use crate::code::{Code, Op, OpIndex, Reg, SwitchTable};
use crate::{Value, Vm};

/// Runs an op and, where tail calls are made, those after it. Gives the place to go on from. The last
/// argument is the *fuel*: the number of jumps and calls until the next look at the heat and the clock.
pub(super) type Handler = unsafe fn(Cursor, &mut Vm, u32) -> Cursor;

#[derive(Clone, Copy)]
pub(crate) struct Instr {
    pub(super) handler: Handler,
    /// Mostly the byte offsets of registers. That of a call's result is always the first.
    pub(super) fields: [u32; 3],
    pub(super) function: FunctionId,
    pub(super) constant: u64,
}

pub(crate) struct ThreadedCode {
    instrs: Box<[UnsafeCell<Instr>]>,
    /// The fast path that each instruction is encoded for, if any.
    pub(super) forms: Vec<Cell<Option<Form>>>,
    /// Where a call starts: past [`Op::Enter`], if that has nothing to do.
    pub(super) start: Cell<*mut Instr>,
    /// For each switch with dense integer cases, the target of each value from the lowest case on.
    pub(super) jump_tables: Vec<Box<[*mut Instr]>>,
}

pub(super) fn offset(register: Reg) -> u32 {
    register * size_of::<Value>() as u32
}

impl ThreadedCode {
    pub fn new(function: FunctionId, ops: &[Op], switches: &[SwitchTable]) -> Self {
        let instr = |op: &Op| {
            Instr { handler: general, fields: [op.result().map_or(0, offset), 0, 0], function, constant: 0 }
                .into()
        };
        let mut threaded = Self {
            instrs: ops.iter().map(instr).collect(),
            forms: vec![Cell::default(); ops.len()],
            start: Cell::default(),
            jump_tables: Vec::new(),
        };
        threaded.skip_entry(matches!(ops[0], Op::Enter { count: 0, .. }));
        threaded.jump_tables =
            switches.iter().map(|table| threaded.jump_table(table).unwrap_or_default()).collect();
        threaded
    }

    fn jump_table(&self, table: &SwitchTable) -> Option<Box<[*mut Instr]>> {
        let (lowest, highest) = (table.cases.first()?.0.as_int()?, table.cases.last()?.0.as_int()?);
        let span = usize::try_from(highest.abs_diff(lowest))
            .ok()
            .filter(|&span| span < 256 + 4 * table.cases.len())?;
        let mut targets = vec![self.at(table.otherwise); span + 1];
        for &(value, target) in &table.cases {
            targets[value.bits.wrapping_sub(lowest as u64) as usize] = self.at(target);
        }
        Some(targets.into())
    }

    pub(super) fn skip_entry(&self, skip: bool) {
        self.start.set(self.at(skip.into()));
    }

    #[inline(always)]
    pub(super) fn at(&self, op: OpIndex) -> *mut Instr {
        self.instrs[op as usize].get()
    }
}

/// A place in the interpreter's run: an op, and the frame that it works on.
///
/// The interpreter's unchecked accesses rest on this: `instr` is an instruction of some function's threaded code, and
/// `frame` has room for all the registers of that function, which are all that its ops name.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub(super) instr: *mut Instr,
    pub(super) frame: *mut Value,
}

impl Cursor {
    /// Ends the interpreter's loop.
    pub(super) const STOP: Self = Self { instr: std::ptr::null_mut(), frame: std::ptr::null_mut() };

    #[inline(always)]
    pub(super) fn instr<'a>(self) -> &'a Instr {
        // SAFETY: by the type's invariant.
        unsafe { &*self.instr }
    }

    /// The function's code, and the op within it.
    #[inline(always)]
    pub fn place<'a>(self, vm: &Vm) -> (&'a Code, OpIndex) {
        let code = vm.loaded.lowered(self.instr().function).expect("running code has been lowered");
        (code, ((self.instr as usize - code.threaded.at(0) as usize) / size_of::<Instr>()) as OpIndex)
    }

    /// The same frame at another op of `code`, which must be its function's.
    #[inline(always)]
    pub fn at(self, code: &Code, op: OpIndex) -> Self {
        debug_assert_eq!(self.instr().function, code.id);
        Self { instr: code.threaded.at(op), ..self }
    }

    #[inline(always)]
    pub(super) fn next(self) -> Self {
        Self { instr: self.instr.wrapping_add(1), ..self }
    }

    /// The address of the frame's first register.
    pub fn registers(self) -> *mut Value {
        self.frame
    }

    /// Writes a register.
    ///
    /// # Safety
    /// It is one of the function's, and the frame is still open.
    pub unsafe fn restore(self, register: Reg, value: Value) {
        self.set(register, value);
    }

    #[inline(always)]
    pub(super) fn get(self, register: Reg) -> Value {
        self.get_at(offset(register))
    }

    #[inline(always)]
    pub(super) fn set(self, register: Reg, value: Value) {
        self.set_at(offset(register), value);
    }

    #[inline(always)]
    pub(super) fn get_at(self, offset: u32) -> Value {
        // SAFETY: by the type's invariant.
        unsafe { load(self.frame.byte_add(offset as usize)) }
    }

    #[inline(always)]
    pub(super) fn set_at(self, offset: u32, value: Value) {
        // SAFETY: by the type's invariant.
        unsafe { self.frame.byte_add(offset as usize).write(value) }
    }

    /// The `count` registers from `first` on.
    #[inline(always)]
    pub(super) fn arguments<'a>(self, first: Reg, count: u32) -> &'a [Value] {
        // SAFETY: by the type's invariant; later frames start above the arguments, so they do not change.
        unsafe { std::slice::from_raw_parts(self.frame.add(first as usize), count as usize) }
    }
}

/// Reads the two halves apart, as they were written: one wide read would wait for both stores to retire.
///
/// # Safety
/// The register is one of an open frame.
#[inline(always)]
pub(super) unsafe fn load(register: *const Value) -> Value {
    unsafe { Value { tag: (*register).tag, bits: (*register).bits } }
}

/// Goes on at `at`.
///
/// # Safety
/// As for every handler: `at` is in the innermost frame of `vm`.
#[inline(always)]
pub(super) unsafe fn dispatch(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
    if cfg!(tail_calls) {
        return unsafe { (at.instr().handler)(at, vm, fuel) };
    }
    vm.frames.fuel = fuel;
    at
}
