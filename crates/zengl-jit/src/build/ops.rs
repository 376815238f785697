//! Builds one op. Whatever has no fast path is a call of the VM's own function for it.

use zengl_vm::code::{Op, Operand, TagSet};
use zengl_vm::native::helpers;

use super::Builder;
use super::state::{Val, VirtualKind};
use crate::ir::{Memory, Unary};

impl Builder<'_> {
    pub(super) fn build_op(&mut self, op: Op) {
        match op {
            Op::Enter { first, count } => {
                let zero = self.integer(0);
                (first..first + count).for_each(|local| self.set(local, zero));
            }
            Op::Box { .. } => self.box_variable(op),
            Op::Jump { target } => self.go_to(target),
            Op::JumpIf { value, when, target } => {
                let value = self.operand(value);
                let truth = self.is_true(value);
                self.jump_if(truth, when, target);
            }
            Op::JumpIfCompare { operator, left, right, when, target } => {
                let operands = [left, right].map(|operand| self.operand(operand));
                let truth = self.compare(operator, operands);
                self.jump_if(truth, when, target);
            }
            Op::Switch { subject, table } => {
                self.switch(subject, &self.frame().code.switches[table as usize])
            }
            Op::IterStart { state, subject } => self.start_iteration(state, subject),
            Op::IterNext { state, when, target } => self.next_element(state, when, target),
            Op::Call { to, function, first, count } => self.call_function(to, function, first, count),
            Op::CallModule { .. } => self.call_module(op),
            Op::Return { value } => self.build_return(value),
            Op::End => self.leave(self.frame().op),
            _ => {
                let result = self.compute(op);
                if let Some(to) = op.result() {
                    self.set(to, result);
                }
            }
        }
    }

    fn compute(&mut self, op: Op) -> Val {
        match op {
            Op::Load { variable, .. } => return self.load_variable(variable),
            Op::Container { variable, capacity, .. } => return self.container_variable(variable, capacity),
            Op::Address { location, .. } => return self.read(self.location_key(location)),
            Op::Store { variable, value, .. } => {
                let value = self.operand(value);
                return self.store_variable(variable, value);
            }
            _ => {}
        }
        let mut operands = op
            .operands()
            .map(|operand| self.operand(operand.unwrap_or(Operand::Const(zengl_vm::native::Value::ZERO))));
        if let Some((container, capacity)) = op.container() {
            operands[0] = self.make_container(self.key(container), capacity, self.profile().operands[0]);
        }
        let [a, b, c] = operands;
        let (quick, writes) = match op {
            Op::Move { .. } => return a,
            Op::Not { .. } => {
                let truth = self.is_true(a);
                let opposite = self.unary(Unary::Not, truth);
                return self.flag(opposite);
            }
            Op::Print { .. } => return self.print(a),
            Op::Binary { operator, .. } => (self.operate(operator, [a, b]), Memory::NONE),
            Op::BitNot { .. } => (self.bit_not(a), Memory::NONE),
            Op::Step { amount, .. } => (self.step(a, amount.into()), Memory::NONE),
            Op::IterKey { .. } => (self.element_key(a, b), Memory::NONE),
            Op::IterValue { .. } => (self.get_element(a, Some(b)), Memory::NONE),
            Op::Get { index, .. } => (self.get_element(a, index.map(|_| b)), Memory::NONE),
            Op::Descend { index, .. } => (self.descend(a, index.map(|_| b)), Memory::ALL),
            Op::Set { index, .. } => (self.set_element(a, index.map(|_| b), c), Memory::ALL),
            Op::ElementAddress { index, .. } => (self.element_address(a, index.map(|_| b)), Memory::ALL),
            Op::Stride { size, length, .. } => (self.stride(a, size, length), Memory::NONE),
            Op::AddStrides { .. } => (self.add_strides(a, b), Memory::NONE),
            Op::GetMember { member, .. } => (self.get_member(a, b, member), Memory::NONE),
            Op::SetMember { member, .. } => (self.set_member(a, b, member, c), Memory::RAW),
            _ => (None, Memory::ALL),
        };
        quick.unwrap_or_else(|| self.evaluate(&operands, writes, op.result_kinds()))
    }

    /// Has the VM run the op on these operands, and speculates on the kind of its result.
    pub(super) fn evaluate(&mut self, operands: &[Val], writes: Memory, possible: TagSet) -> Val {
        let result = self.call_evaluate(operands, writes);
        self.expect_result(result, self.profile().result & possible, possible)
    }

    /// As [`Self::evaluate`], for an op that has more to do afterwards.
    pub(super) fn evaluate_unspeculated(
        &mut self,
        operands: &[Val],
        writes: Memory,
        possible: TagSet,
    ) -> Val {
        let result = self.call_evaluate(operands, writes);
        self.unless_failed(result, possible)
    }

    fn call_evaluate(&mut self, operands: &[Val], writes: Memory) -> Val {
        let mut all = [self.integer(0); 3];
        all[..operands.len()].copy_from_slice(operands);
        let op = self.word(std::ptr::from_ref(&self.frame().code.ops[self.frame().op as usize]) as usize);
        self.call_with_values(helpers::EVALUATE, [op], &all, writes)
    }

    /// A text that is only printed is never joined.
    fn print(&mut self, value: Val) -> Val {
        let text = self.state.virtual_of(value).filter(|object| object.kind == VirtualKind::Text);
        let parts = text.map_or(vec![value], |text| text.parts.clone());
        let outcome = self.call_with_values(helpers::PRINT, [], &parts, Memory::NONE);
        self.unless_failed(outcome, TagSet::INT)
    }
}
