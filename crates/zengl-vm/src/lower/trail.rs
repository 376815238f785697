//! Records which instructions each op stands for. Only the explorer asks for that.
//!
//! An op stands for the instruction that made it, and for those that only described its operands: `t0 = a + 1`
//! is the `PLUS` and both `MOV`s before it.

use std::ops::Range;

use foldhash::HashMap;
use zengl_bytecode::Address;

use crate::code::{Op, Operand};

/// Where the accumulator machine has a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Accumulator(usize),
    Slot(u32),
    /// The `PUSH_MEMBER` above so many slots. It takes none itself.
    Member(u32),
}

#[derive(Default)]
pub(super) struct Trail {
    /// By op.
    pub ops: Vec<Vec<Address>>,
    /// The instructions that have brought each value to its holder, with no op so far.
    held: HashMap<Holder, Vec<Address>>,
    /// The instruction being lowered, or its whole sequence.
    current: Vec<Address>,
    has_op: bool,
    reads: Vec<Read>,
}

/// A value that the current instruction has asked for.
struct Read {
    holder: Holder,
    value: Operand,
    addresses: Vec<Address>,
    is_used: bool,
}

fn is_same(a: Operand, b: Operand) -> bool {
    match (a, b) {
        (Operand::Reg(a), Operand::Reg(b)) => a == b,
        (Operand::Const(a), Operand::Const(b)) => a.tag == b.tag && a.bits == b.bits,
        _ => false,
    }
}

impl Trail {
    pub fn begin(&mut self, instructions: Range<Address>) {
        (self.current, self.has_op) = (instructions.collect(), false);
        self.reads.clear();
    }

    pub fn read(&mut self, holder: Holder, value: Operand) {
        self.reads.retain(|read| read.holder != holder);
        let addresses = self.held.get(&holder).cloned().unwrap_or_default();
        self.reads.push(Read { holder, value, addresses, is_used: false });
    }

    /// Makes all ops of the current instruction stand for what `holder` does too.
    pub fn include(&mut self, holder: Holder) {
        self.current.extend(self.held.get(&holder).into_iter().flatten());
    }

    /// The current instruction has left a value in `holder`.
    pub fn hold(&mut self, holder: Holder) {
        let carried = self.reads.iter().flat_map(|read| &read.addresses).chain(&self.current);
        self.held.insert(holder, carried.copied().filter(|_| !self.has_op).collect());
    }

    pub fn emit(&mut self, op: Op) {
        let mut addresses = self.current.clone();
        for operand in op.operands().into_iter().flatten() {
            // Indexes are asked for from the last to the first, and may be used twice.
            let matching = self.reads.iter_mut().rev().filter(|read| is_same(read.value, operand));
            if let Some(read) = matching.min_by_key(|read| read.is_used) {
                read.is_used = true;
                addresses.extend(&read.addresses);
            }
        }
        self.ops.push(addresses);
        self.has_op = true;
    }

    /// The next op only moves the value of `holder` to its own register.
    pub fn materialise(&mut self, holder: Holder) {
        let addresses = self.held.remove(&holder).filter(|addresses| !addresses.is_empty());
        self.ops.push(addresses.unwrap_or_else(|| self.current.clone()));
    }

    /// The last op has been changed to do the current instruction's work too.
    pub fn absorb(&mut self) {
        self.ops.last_mut().into_iter().for_each(|addresses| addresses.extend(&self.current));
        self.has_op = true;
    }

    /// The last op has been taken back, and the current instruction's will do its work.
    pub fn retract(&mut self) {
        self.current.extend(self.ops.pop().into_iter().flatten());
    }

    /// At a label, values may have come by any way.
    pub fn arrive(&mut self) {
        self.held.retain(|holder, _| !matches!(holder, Holder::Accumulator(_)));
    }
}
