//! Lowers jumps. A comparison joins the branch that tests it, and a loop's test is copied to its foot,
//! so that a turn of a loop takes one jump.

use zengl_bytecode::{Address, Constant};

use super::Lowering;
use super::accumulators::Live;
use super::machine::{AX, BX};
use super::trail::Trail;
use crate::code::{Op, OpIndex, Operand, SwitchTable};
use crate::semantics::{Operation, is_true};
use crate::{Result, Value};

/// The longest loop test that is copied.
const MAX_TEST_OPS: usize = 8;

impl Lowering<'_> {
    fn live_at(&self, target: Address) -> Live {
        self.live[self.labels[&target] as usize]
    }

    /// What is live on either way out of a branch.
    fn live_after_branch(&self, target: Address) -> Live {
        let (taken, not_taken) = (self.live_at(target), self.live_after());
        [0, 1].map(|which| taken[which] | not_taken[which])
    }

    pub(super) fn jump(&mut self, target: Address) {
        self.machine.settle(self.live_at(target));
        let label = self.labels[&target];
        if self.turn_branch_over(label) {
            return self.machine.record(Trail::absorb);
        }
        let target = self.copy_loop_test(label).unwrap_or(Some(label));
        if let Some(target) = target {
            self.machine.emit(Op::Jump { target });
        }
    }

    /// If the last op branches just over this forward jump, as in `if(c) break; endif`, makes one of them.
    fn turn_branch_over(&mut self, label: u32) -> bool {
        let is_alone = (self.latest_label as usize) < self.machine.ops.len()
            && self.label_places[label as usize].is_none();
        match self.machine.ops.last_mut().and_then(Op::condition_mut) {
            Some((when, target)) if is_alone && *target as usize == self.position + 1 => {
                (*when, *target) = (!*when, label);
                true
            }
            _ => false,
        }
    }

    /// Repeats the test at the head of a loop, turned round to jump into the body. Gives the label that
    /// leaves the loop, unless that comes next anyway.
    fn copy_loop_test(&mut self, label: u32) -> Option<Option<u32>> {
        let head = self.label_places[label as usize]? as usize;
        let is_control = |op: &Op| op.target().is_some() || !op.falls_through();
        let test = head + self.machine.ops[head..].iter().take(MAX_TEST_OPS).position(is_control)?;
        let mut branch =
            Some(self.machine.ops[test]).filter(|op| !matches!(op, Op::JumpIfListLoop { .. }))?;
        let (when, target) = branch.condition_mut()?;
        let exit = *target;
        if self.label_places[exit as usize].is_some() {
            return None;
        }
        (*when, *target) = (!*when, self.label_places.len() as u32);
        self.label_places.push(Some(test as OpIndex + 1));
        self.machine.ops.extend_from_within(head..test);
        self.machine.ops.push(branch);
        self.machine.origins.extend_from_within(head..=test);
        self.machine.record(|trail| trail.ops.extend_from_within(head..=test));
        self.machine.record(Trail::absorb);
        self.machine.handlers.extend_from_within(head..=test);
        Some(Some(exit).filter(|&exit| exit as usize != self.position + 1))
    }

    pub(super) fn branch(&mut self, when: bool, address: Address) {
        let (target, live) = (self.labels[&address], self.live_after_branch(address));
        if !live[AX] {
            let settled = self.live_at(address);
            if let Operand::Const(value) = self.machine.get(AX) {
                self.machine.forget(live);
                if is_true(value).is_ok_and(|truth| truth == when) {
                    self.machine.settle(settled);
                    self.machine.emit(Op::Jump { target });
                }
                return;
            }
            // Settling may overwrite the registers that a retracted op reads.
            if self.machine.is_settled(settled) {
                match self.machine.retract(is_test) {
                    Some((Op::Binary { operator, left, right, .. }, origin)) => {
                        self.machine.origin = origin;
                        return self.machine.emit(Op::JumpIfCompare { operator, left, right, when, target });
                    }
                    Some((Op::IsNull { from, .. }, _)) => {
                        return self.machine.emit(Op::JumpIfNull { value: from, when, target });
                    }
                    Some((Op::Not { from, .. }, _)) => {
                        return self.machine.emit(Op::JumpIf { value: from, when: !when, target });
                    }
                    _ => {}
                }
            }
        }
        self.machine.settle(self.live_at(address));
        self.machine.emit(Op::JumpIf { value: self.machine.get(AX), when, target });
    }

    pub(super) fn branch_unless_null(&mut self, address: Address) {
        self.machine.settle(self.live_at(address));
        self.machine.emit(Op::JumpIfNull {
            value: self.machine.get(AX),
            when: false,
            target: self.labels[&address],
        });
    }

    /// Starts a handler, which the code before it may also run into.
    pub(super) fn land(&mut self, at: Address, is_reached: bool) {
        if is_reached {
            self.machine.emit(Op::Jump { target: self.labels[&at] });
        }
        self.machine.origin = at;
        self.machine.set_handler(self.program.handler_at(at).map(|handler| handler.address));
        self.landings.insert(at, self.machine.ops.len() as OpIndex);
        self.machine.emit(Op::Catch { to: self.machine.location(AX) });
        let (to, from) = (self.machine.location(BX), Operand::Const(Value::ZERO));
        if self.live_at(at)[BX] {
            self.machine.emit(Op::Move { to, from });
        }
    }

    pub(super) fn iterate(&mut self, exit: Address) {
        self.machine.settle(self.live_at(exit));
        let state = self.machine.slot(self.shape().depth - 3);
        self.machine.emit(Op::IterNext { state, when: false, target: self.labels[&exit] });
    }

    pub(super) fn switch(&mut self, otherwise: Address, by_text: bool) -> Result<()> {
        let mut live = self.live_at(otherwise);
        let mut cases = Vec::new();
        for (value, target) in self.program.cases(self.machine.origin) {
            live = [0, 1].map(|which| live[which] | self.live_at(target)[which]);
            let value = match value {
                Constant::String(text) => self.vm.lasting_string(text)?,
                &Constant::Integer(n) => Value::int(n),
                Constant::Float(_) | Constant::Bool(_) | Constant::Null => {
                    unreachable!("the verifier allows no such case")
                }
            };
            cases.push((value, self.labels[&target]));
        }
        self.machine.settle(live);
        self.machine.emit(Op::Switch { subject: self.machine.get(AX), table: self.switches.len() as u32 });
        self.switches.push(SwitchTable { cases, otherwise: self.labels[&otherwise], by_text });
        Ok(())
    }

    pub(super) fn resolve_labels(&mut self) {
        let jumps = self.machine.ops.iter_mut().filter_map(Op::target_mut);
        let tables = self.switches.iter_mut();
        let cases = tables
            .flat_map(|table| table.cases.iter_mut().map(|(_, target)| target).chain([&mut table.otherwise]));
        for target in jumps.chain(cases) {
            *target = self.label_places[*target as usize].expect("every label has been passed");
        }
        self.shorten_jumps();
    }

    /// Sends a forward jump that lands on another straight on.
    fn shorten_jumps(&mut self) {
        let ops = &mut self.machine.ops;
        for index in (0..ops.len()).rev() {
            if let Some(target) = ops[index].target().filter(|&target| target as usize > index)
                && let Op::Jump { target: further } = ops[target as usize]
                && further > target
                && let Some(target) = ops[index].target_mut()
            {
                *target = further;
            }
        }
    }
}

fn is_test(op: Op) -> bool {
    matches!(op, Op::Not { .. } | Op::IsNull { .. })
        || matches!(op, Op::Binary { operator, .. } if Operation::of(operator).comparison().is_some())
}
