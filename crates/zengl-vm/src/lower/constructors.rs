//! Lowers literals and closures.

use zengl_bytecode::{Address, Variable};

use super::Lowering;
use super::machine::AX;
use crate::code::{Construct, Location, Op, Operand, Reg, Var, VarKind};

impl Lowering<'_> {
    /// Of the `count` slots from `base` on, which are the top of the stack.
    pub(super) fn construct(&mut self, what: Construct, base: u32, count: u32) {
        self.machine.spill_from(base);
        let first = self.machine.slot(base);
        self.machine.compute(base, |to| Op::Construct { to, what, first, count });
    }

    pub(super) fn map_literal(&mut self, pairs: u32) {
        let base = self.shape().depth - 2 * pairs;
        let has_literal_keys = (0..pairs).all(|pair| self.constant_slots.contains(&(base + 2 * pair)));
        self.construct(Construct::Map { has_literal_keys }, base, 2 * pairs);
    }

    pub(super) fn closure(&mut self, entry: Address) {
        let (function, base, program) = (self.function_at(entry), self.shape().depth, self.program);
        self.machine.take(AX);
        for (slot, capture) in (base..).zip(program.captures(function)) {
            let to = self.machine.claim_slot(slot);
            let variable = self.variable(capture.variable);
            self.copy_location(to, variable.location);
            if variable.kind == VarKind::Boxed && !capture.is_shared {
                self.machine.emit(Op::Unbox { to, from: Operand::Reg(to) });
            }
        }
        self.construct(Construct::Closure(function), base, program.function(function).captures);
    }

    /// `RENEW`.
    pub(super) fn renew(&mut self, variable: Variable) {
        let (location, cell) =
            (self.variable(variable).location, self.machine.claim_slot(self.shape().depth + 1));
        self.copy_location(cell, location);
        self.machine.emit(Op::Unbox { to: cell, from: Operand::Reg(cell) });
        self.machine.emit(Op::Box { variable: cell, is_parameter: true });
        self.machine.emit(match location {
            Location::Reg(to) => Op::Move { to, from: Operand::Reg(cell) },
            Location::Global(_) => Op::Store {
                variable: Var { location, kind: VarKind::Plain },
                value: Operand::Reg(cell),
                result: None,
            },
        });
    }

    /// Copies what a location holds, and follows no reference.
    fn copy_location(&mut self, to: Reg, location: Location) {
        self.machine.emit(match location {
            Location::Reg(from) => Op::Move { to, from: Operand::Reg(from) },
            Location::Global(_) => Op::Address { to, location },
        });
    }
}
