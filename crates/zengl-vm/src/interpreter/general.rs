//! The handler that can run any op.

use zengl_bytecode::FunctionId;

use super::dynamic_call::Progress;
use super::safepoint::Pause;
use super::threaded::{Cursor, offset};
use super::tiering::refuel;
use crate::code::{Code, Location, Op, Operand, Reg, VarKind};
use crate::semantics::{iteration, path, variable};
use crate::{Effects, Fault, Intrinsic, ModuleFunction, Result, Tag, Value, Vm};

/// Returns to the interpreter's loop, so that it needs no tail call of its own.
#[inline(never)]
pub(super) unsafe fn general(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
    vm.frames.fuel = fuel;
    vm.execute(at)
}

/// For an op that has been profiled enough, and has no quickened handler.
pub(super) unsafe fn unprofiled(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
    vm.frames.fuel = fuel;
    vm.run_op::<false>(at)
}

impl Vm {
    /// Runs and profiles one op, and gives the place to go on from.
    pub(super) fn execute(&mut self, at: Cursor) -> Cursor {
        self.run_op::<true>(at)
    }

    #[inline(never)]
    fn run_op<const PROFILED: bool>(&mut self, at: Cursor) -> Cursor {
        let (code, index) = at.place(self);
        let op = code.ops[index as usize];
        self.publish_position(at, 2);
        let operands = op.operands().map(|operand| match operand? {
            Operand::Reg(register) => Some(at.get(register)),
            Operand::Const(value) => Some(value),
        });
        let operands = match op.variable() {
            Some(Location::Global(global)) => [Some(self.loaded.global(global)), operands[1], None],
            _ => operands,
        };
        let profiled = PROFILED.then(|| self.observe_before(code, index, operands));
        let mut result = None;
        let operands = operands.map(|operand| operand.unwrap_or(Value::ZERO));
        match self.poll().and_then(|()| self.perform(at, code, &op, operands, &mut result)) {
            Ok(next) => {
                let jumped = next.instr != at.next().instr;
                if let Some(profiled) = profiled {
                    self.observe_after(code, index, profiled, result, jumped);
                }
                if matches!(op, Op::Return { .. } | Op::End) {
                    return next;
                }
                if !jumped || self.heap.is_collection_due() {
                    return self.safepoint(next);
                }
                self.frames.fuel -= 1;
                if self.frames.fuel == 0 { refuel(next, self) } else { next }
            }
            Err(fault) => {
                if let Some(profiled) = profiled {
                    self.observe_after(code, index, profiled, None, false);
                }
                self.fail(at, fault)
            }
        }
    }

    #[inline(always)]
    fn perform(
        &mut self,
        at: Cursor,
        code: &Code,
        op: &Op,
        mut operands: [Value; 3],
        result: &mut Option<Value>,
    ) -> Result<Cursor> {
        let [a, b, _] = operands;
        let value = match *op {
            Op::Jump { target } => return Ok(at.at(code, target)),
            Op::Switch { table, .. } => {
                return Ok(at.at(code, code.switches[table as usize].target(self, a)?));
            }
            Op::Call { function, first, count, .. } => {
                let callee = self.code(function)?;
                return self.descend(at, callee, at.arguments(first, count));
            }
            Op::CallDynamic { .. } => match self.call_dynamic(at, code, op)? {
                Progress::Entered(start) => return Ok(start),
                Progress::Returned(value) => value,
            },
            Op::Construct { what, first, count, .. } => self.construct(what, at.arguments(first, count))?,
            Op::Captures { first, .. } => {
                at.spread_captures(offset(first), a);
                return Ok(at.next());
            }
            Op::Return { .. } => return Ok(at.leave(self, a)),
            Op::End if code.id == FunctionId::TOP_LEVEL => return Ok(Cursor::STOP),
            Op::End => return Err(Fault::exit(0)),
            Op::Enter { first, count } => {
                at.clear(first..first + count);
                return Ok(at.next());
            }
            Op::CallModule { name, first, count, capacity, .. } => match self.import(name)? {
                function if function.intrinsic == Some(Intrinsic::NewArray) && count == 0 => {
                    self.new_array(capacity.into())?.into()
                }
                function => self.call_from_frame(at, function, first, count)?,
            },
            _ => {
                if let Some((container, new)) = op.container() {
                    operands[0] = path::container(self, a, new)?;
                    at.set(container, operands[0]);
                }
                self.evaluate_op(op, operands)?
            }
        };
        let branch = |taken: bool, target| if taken { at.at(code, target) } else { at.next() };
        match *op {
            Op::JumpIf { when, target, .. }
            | Op::JumpIfNull { when, target, .. }
            | Op::JumpIfListLoop { when, target, .. }
            | Op::JumpIfCompare { when, target, .. } => {
                return Ok(branch((value.bits != 0) == when, target));
            }
            Op::IterNext { state, when, target } => {
                let is_more = value.bits as i64 >= 0;
                if is_more {
                    at.set(state + 1, iteration::position(a, value));
                    at.set(state + 2, value);
                }
                return Ok(branch(is_more == when, target));
            }
            Op::IterStart { state, .. } => {
                (state..).zip(iteration::start(value)?).for_each(|(register, value)| at.set(register, value));
            }
            Op::Box { variable, .. } => at.set(variable, value),
            Op::Store { variable, .. } if !variable::goes_through(a, variable.kind == VarKind::Boxed, b) => {
                self.put_location(at, variable.location, value);
            }
            Op::Container { variable, .. } if a.tag != Tag::Reference => {
                self.put_location(at, variable.location, value)
            }
            _ => {}
        }
        if let Some(to) = op.result() {
            at.set(to, value);
        }
        *result = Some(value);
        Ok(at.next())
    }

    #[inline(always)]
    pub(super) fn call_from_frame(
        &mut self,
        at: Cursor,
        function: &ModuleFunction,
        first: Reg,
        count: u32,
    ) -> Result<Value> {
        if function.effects() == Effects::Reenters {
            self.frames.suspend(at, at.place(self).0, Pause::InCall(at));
        }
        self.call_from_script(function, at.arguments(first, count))
    }

    fn put_location(&mut self, at: Cursor, location: Location, held: Value) {
        match location {
            Location::Reg(register) => at.set(register, held),
            Location::Global(global) => self.loaded.put_global(global, held),
        }
    }
}
