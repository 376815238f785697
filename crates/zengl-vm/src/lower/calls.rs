//! Lowers calls.

use zengl_bytecode::{Address, Constant, FunctionId, Instruction as I};

use super::Lowering;
use crate::code::{Lookup, Op, Operand, Reg};
use crate::module::ListLoop;

impl Lowering<'_> {
    /// The end of a call sequence, whose last instruction is at `at`.
    pub(super) fn call(&mut self, at: Address) {
        let opened_at = self.program.shape(self.shape().opening).depth;
        let count = self.shape().depth - opened_at;
        self.machine.spill_from(opened_at);
        if self.function == FunctionId::TOP_LEVEL {
            // The callee may change any global.
            let globals = self.machine.variables;
            self.machine.evict(|register| register < globals);
        }
        let (first, result) = (self.machine.slot(opened_at), opened_at - 1);
        self.machine.origin = at;
        match self.program.program().code[at as usize] {
            I::Call(name)
                if let Some(kind) = self
                    .vm
                    .list_loop(name)
                    .filter(|&kind| count == 2 + u32::from(kind == ListLoop::Reduce)) =>
            {
                self.list_loop(name, kind, opened_at);
            }
            I::Call(name) => {
                self.machine.compute(result, |to| Op::CallModule { to, name, first, count, capacity: 0 })
            }
            I::Jump(entry) => {
                let function = self.function_at(entry);
                self.machine.compute(result, |to| Op::Call { to, function, first, count });
            }
            I::CallMethod(name) => self.call_dynamic(result, Lookup::Method(name, None), first, first, count),
            I::CallMethodOf(name, class) => {
                self.call_dynamic(result, Lookup::Method(name, Some(class)), first, first, count);
            }
            I::CallValue(name) => {
                let (slot, has_name) = (result - 1, *self.program.constant(name) != Constant::Null);
                let subject = match self.machine.peek(slot) {
                    Operand::Reg(register) => register,
                    Operand::Const(_) => {
                        self.machine.spill_from(slot);
                        self.machine.slot(slot)
                    }
                };
                self.machine.truncate(slot);
                self.call_dynamic(slot, Lookup::Value(has_name.then_some(name)), subject, first, count);
            }
            _ => unreachable!("the verifier allows no other end of a call"),
        }
    }

    pub(super) fn new_call_site(&mut self) -> u32 {
        self.call_sites += 1;
        self.call_sites - 1
    }

    fn call_dynamic(&mut self, result: u32, lookup: Lookup, subject: Reg, first: Reg, count: u32) {
        let site = self.new_call_site();
        self.machine.compute(result, |to| Op::CallDynamic { to, lookup, subject, first, count, site });
    }
}
