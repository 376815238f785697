//! The accumulator machine, simulated: for AX, BX and each slot of the stack, where its value really is.
//!
//! Loading or pushing a variable or a constant makes no code; the operand is only noted, and the op that
//! uses it reads it directly. The danger is a variable that changes while it is noted (`a + a++`), so
//! every write goes through [`Machine::claim`], which first moves such values to their own registers.

use std::cell::RefCell;

use zengl_bytecode::Address;

use super::accumulators::Live;
use super::trail::{Holder, Trail};
use crate::Value;
use crate::code::{Op, Operand, Reg};

pub(super) const AX: usize = 0;
pub(super) const BX: usize = 1;
/// Older notes are moved to their slots, so that searching the notes takes constant time.
const MAX_NOTES: usize = 16;
const NOTHING: Operand = Operand::Const(Value::ZERO);

pub(super) struct Machine {
    pub ops: Vec<Op>,
    pub origins: Vec<Address>,
    /// The instruction being lowered.
    pub origin: Address,
    /// For each op, the address of its handler.
    pub handlers: Vec<Option<Address>>,
    pub handler: Option<Address>,
    pub variables: u32,
    pub registers: u32,
    accumulators: [Operand; 2],
    /// The slots whose values are variables or constants. All others are in their own registers.
    notes: Vec<(u32, Operand)>,
    /// Whether the last op computed AX, and nothing else has seen its result.
    is_fresh: bool,
    pub trail: Option<Box<RefCell<Trail>>>,
}

fn is(operand: Operand, register: Reg) -> bool {
    matches!(operand, Operand::Reg(other) if other == register)
}

impl Machine {
    pub fn new(variables: u32, origin: Address) -> Self {
        Self {
            ops: Vec::new(),
            origins: Vec::new(),
            origin,
            handlers: Vec::new(),
            handler: None,
            variables,
            registers: variables + 2,
            accumulators: [NOTHING; 2],
            notes: Vec::new(),
            is_fresh: false,
            trail: None,
        }
    }

    #[inline]
    pub fn record(&self, event: impl FnOnce(&mut Trail)) {
        if let Some(trail) = &self.trail {
            event(&mut trail.borrow_mut());
        }
    }

    pub fn emit(&mut self, op: Op) {
        self.record(|trail| trail.emit(op));
        self.append(op);
    }

    /// Moves a value that was only noted to its holder's own register.
    fn materialise(&mut self, holder: Holder, to: Reg, from: Operand) {
        self.record(|trail| trail.materialise(holder));
        self.append(Op::Move { to, from });
    }

    fn append(&mut self, op: Op) {
        self.ops.push(op);
        self.origins.push(self.origin);
        self.handlers.push(self.handler.filter(|_| !matches!(op, Op::Return { .. })));
        self.is_fresh = false;
    }

    /// The register of a slot of the stack.
    pub fn slot(&mut self, slot: u32) -> Reg {
        let register = self.variables + 2 + slot;
        self.registers = self.registers.max(register + 1);
        register
    }

    pub fn location(&self, accumulator: usize) -> Reg {
        self.variables + accumulator as u32
    }

    /// Readies `register` to be written, and gives it.
    pub fn claim(&mut self, register: Reg) -> Reg {
        self.evict(|other| other == register);
        register
    }

    /// Readies the register of a slot to be written, and gives it.
    pub fn claim_slot(&mut self, slot: u32) -> Reg {
        let register = self.slot(slot);
        self.claim(register)
    }

    /// Moves every value that is noted as being in one of these registers to a register of its own.
    pub fn evict(&mut self, is_doomed: impl Fn(Reg) -> bool) {
        let is_doomed = |operand| matches!(operand, Operand::Reg(register) if is_doomed(register));
        while let Some(note) = self.notes.iter().position(|&(_, operand)| is_doomed(operand)) {
            self.spill(note);
        }
        for accumulator in [AX, BX] {
            if is_doomed(self.accumulators[accumulator]) {
                self.write_back(accumulator);
            }
        }
    }

    fn spill(&mut self, note: usize) {
        let (slot, from) = self.notes.remove(note);
        let to = self.claim_slot(slot);
        self.materialise(Holder::Slot(slot), to, from);
    }

    /// Moves the values of the slots from `first` on to their own registers.
    pub fn spill_from(&mut self, first: u32) {
        while let Some(note) = self.notes.iter().position(|&(slot, _)| slot >= first) {
            self.spill(note);
        }
    }

    fn write_back(&mut self, accumulator: usize) {
        let (to, from) = (self.location(accumulator), self.accumulators[accumulator]);
        if !is(from, to) && (accumulator != AX || !self.redirect(to)) {
            self.materialise(Holder::Accumulator(accumulator), to, from);
        }
        self.accumulators[accumulator] = Operand::Reg(to);
    }

    /// Makes the op that has just computed AX write to `register` instead, if there is one.
    fn redirect(&mut self, register: Reg) -> bool {
        let is_fresh = std::mem::take(&mut self.is_fresh);
        let to = self.ops.last_mut().filter(|_| is_fresh).and_then(Op::destination);
        to.map(|to| *to = register).is_some()
    }

    /// The op that has just computed AX, if there is one.
    pub fn fresh(&self) -> Option<Op> {
        self.ops.last().copied().filter(|_| self.is_fresh)
    }

    /// Takes back the op that has just computed AX, if `wanted` says so.
    pub fn retract(&mut self, wanted: impl Fn(Op) -> bool) -> Option<(Op, Address)> {
        let op = self.fresh().filter(|&op| wanted(op))?;
        self.is_fresh = false;
        self.record(Trail::retract);
        self.ops.pop();
        self.handlers.pop();
        Some((op, self.origins.pop()?))
    }

    /// Brings the machine to the one state that all paths to a label share.
    pub fn settle(&mut self, live: Live) {
        self.spill_from(0);
        [AX, BX].into_iter().filter(|&which| live[which]).for_each(|which| self.write_back(which));
    }

    /// Whether [`Self::settle`] would make no code.
    pub fn is_settled(&self, live: Live) -> bool {
        self.notes.is_empty()
            && [AX, BX].iter().all(|&which| !live[which] || is(self.get(which), self.location(which)))
    }

    /// Has errors go to `handler` from now on.
    pub fn set_handler(&mut self, handler: Option<Address>) {
        self.is_fresh &= std::mem::replace(&mut self.handler, handler) == handler;
    }

    /// Takes on the state of a label.
    pub fn arrive(&mut self) {
        self.accumulators = [AX, BX].map(|which| Operand::Reg(self.location(which)));
        self.record(Trail::arrive);
        self.notes.clear();
        self.is_fresh = false;
    }

    /// Drops the accumulators that are not live.
    pub fn forget(&mut self, live: Live) {
        self.is_fresh &= live[AX];
        [AX, BX]
            .into_iter()
            .filter(|&which| !live[which])
            .for_each(|which| self.accumulators[which] = NOTHING);
    }

    pub fn get(&self, accumulator: usize) -> Operand {
        self.record(|trail| trail.read(Holder::Accumulator(accumulator), self.accumulators[accumulator]));
        self.accumulators[accumulator]
    }

    /// The value of an accumulator that is about to be replaced.
    pub fn take(&mut self, accumulator: usize) -> Operand {
        self.is_fresh &= accumulator != AX;
        std::mem::replace(&mut self.accumulators[accumulator], NOTHING)
    }

    pub fn set(&mut self, accumulator: usize, mut value: Operand) {
        // An accumulator never borrows the other's register, so writing it back overwrites nothing.
        if is(value, self.location(1 - accumulator)) {
            self.emit(Op::Move { to: self.location(accumulator), from: value });
            value = Operand::Reg(self.location(accumulator));
        }
        self.record(|trail| trail.hold(Holder::Accumulator(accumulator)));
        self.accumulators[accumulator] = value;
        self.is_fresh = false;
    }

    /// Emits an op whose result is the new AX, in the register of the free slot `depth`.
    pub fn compute(&mut self, depth: u32, op: impl FnOnce(Reg) -> Op) {
        self.take(AX);
        let to = self.claim_slot(depth);
        self.emit(op(to));
        self.record(|trail| trail.hold(Holder::Accumulator(AX)));
        self.accumulators[AX] = Operand::Reg(to);
        self.is_fresh = true;
    }

    /// Stores AX in a plain variable.
    pub fn assign(&mut self, variable: Reg) {
        if is(self.get(AX), variable) {
            return;
        }
        self.claim(variable);
        if self.redirect(variable) {
            self.record(Trail::absorb);
        } else {
            self.emit(Op::Move { to: variable, from: self.get(AX) });
        }
        if let Operand::Reg(_) = self.get(AX) {
            self.record(|trail| trail.hold(Holder::Accumulator(AX)));
            self.accumulators[AX] = Operand::Reg(variable);
        }
    }

    pub fn push(&mut self, slot: u32, value: Operand) {
        let own = self.slot(slot);
        match value {
            Operand::Reg(register) if register == own => {}
            Operand::Reg(register) if register >= self.variables => {
                self.claim(own);
                self.emit(Op::Move { to: own, from: value });
            }
            _ => self.notes.push((slot, value)),
        }
        self.record(|trail| trail.hold(Holder::Slot(slot)));
        if self.notes.len() > MAX_NOTES {
            self.spill(0);
        }
        self.is_fresh = false;
    }

    /// The value in a slot.
    pub fn peek(&mut self, slot: u32) -> Operand {
        let note = self.notes.iter().find(|&&(noted, _)| noted == slot);
        let value = note.map(|&(_, value)| value).unwrap_or_else(|| Operand::Reg(self.slot(slot)));
        self.record(|trail| trail.read(Holder::Slot(slot), value));
        value
    }

    /// Drops the slots from `depth` on.
    pub fn truncate(&mut self, depth: u32) {
        self.notes.retain(|&(slot, _)| slot < depth);
    }
}
