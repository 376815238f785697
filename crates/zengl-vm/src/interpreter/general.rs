//! The handler that can run any op, and the two places where the interpreter meets native code.

use zengl_bytecode::{FunctionId, MemberId};

use super::thread::Cursor;
use crate::code::{Code, Home, Op, OpIndex, Operand, VarKind};
use crate::native::Outcome;
use crate::semantics::{self, path, variable};
use crate::{Fault, Intrinsic, Result, Tag, Value, Vm};

/// Returns to the interpreter's loop, so that it needs no tail call of its own.
#[inline(never)]
pub(super) unsafe fn general(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
    vm.frames.fuel = fuel;
    vm.execute(at)
}

/// Where the fuel runs out: `at` has just been jumped to or called.
#[cold]
#[inline(never)]
pub(super) fn refuel(at: Cursor, vm: &mut Vm) -> Cursor {
    let (code, index) = at.place(vm);
    vm.frames.fuel = vm.native.fuel as u32;
    vm.add_heat(code, code.loop_around(index), vm.native.fuel);
    match vm.poll() {
        Ok(()) => at,
        Err(fault) => vm.fail(at, fault),
    }
}

/// The handler of the first op of a function or loop that is to run as native code.
pub(super) unsafe fn enter_native(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
    let (code, index) = at.place(vm);
    vm.frames.fuel = fuel;
    vm.frames.mark_top(at, code);
    let Some(tier) = vm.native.tier.clone().filter(|_| vm.frames.has_room_for_native_code()) else {
        return vm.execute(at);
    };
    let outcome = match index {
        0 if code.id != FunctionId::TOP_LEVEL => tier.call(vm, code, at.arguments(0, code.parameters)),
        _ => tier.run_in_frame(vm, code, code.loop_at(index), at),
    };
    match outcome {
        Outcome::Declined => vm.execute(at),
        Outcome::Returned(result) => at.leave(vm, result),
        Outcome::Raised(fault) => {
            let call = at.caller();
            vm.fail(call, fault)
        }
        Outcome::Left(next) => {
            vm.add_exit_heat(code, index);
            next
        }
        Outcome::GaveUp(next) => vm.execute(next),
        Outcome::Failed(place, fault) => vm.fail(place, fault),
    }
}

impl Vm {
    /// Runs and watches one op, and gives the place to go on from.
    #[inline(never)]
    pub(super) fn execute(&mut self, at: Cursor) -> Cursor {
        let (code, index) = at.place(self);
        let op = code.ops[index as usize];
        self.frames.mark_top(at, code);
        let operands = op.operands().map(|operand| match operand? {
            Operand::Reg(register) => Some(at.get(register)),
            Operand::Const(value) => Some(value),
        });
        let seen = self.observe_before(code, index, operands);
        let mut running = Running { vm: self, code, at, index, result: None };
        match running.vm.poll().and_then(|()| running.run(op, operands)) {
            Ok(next) => {
                let result = running.result;
                self.observe_after(code, index, seen, result, next.instr != at.next().instr);
                if next.instr == at.next().instr || next.instr.is_null() || matches!(op, Op::Return { .. }) {
                    return next;
                }
                self.frames.fuel -= 1;
                if self.frames.fuel == 0 { refuel(next, self) } else { next }
            }
            Err(fault) => self.fail(at, fault),
        }
    }
}

struct Running<'a> {
    vm: &'a mut Vm,
    code: &'a Code,
    at: Cursor,
    index: OpIndex,
    result: Option<Value>,
}

impl Running<'_> {
    #[inline(always)]
    fn run(&mut self, op: Op, operands: [Option<Value>; 3]) -> Result<Cursor> {
        let [a, b, _] = operands.map(|operand| operand.unwrap_or(Value::ZERO));
        let (at, code) = (self.at, self.code);
        let branch = |taken: bool, target| if taken { at.at(code, target) } else { at.next() };
        Ok(match op {
            Op::Jump { target } => branch(true, target),
            Op::JumpIf { when, target, .. } => branch(semantics::is_true(a)? == when, target),
            Op::JumpIfCompare { operator, when, target, .. } => {
                branch((semantics::fold(operator, a, b)?.bits != 0) == when, target)
            }
            Op::Switch { table, .. } => branch(true, code.switches[table as usize].target(self.vm, a)?),
            Op::IterNext { state, when, target } => {
                let next = path::iteration_next(a, b);
                at.set(state + 1, next.unwrap_or(b));
                branch(next.is_some() == when, target)
            }
            Op::Call { .. } => self.vm.descend(at)?,
            Op::Return { .. } => at.leave(self.vm, a),
            Op::End if code.id == FunctionId::TOP_LEVEL => Cursor::STOP,
            Op::End => return Err(Fault::exit(0)),
            _ => {
                let result = self.compute(op, operands)?;
                op.result().into_iter().for_each(|to| at.set(to, result));
                self.result = Some(result);
                at.next()
            }
        })
    }

    #[inline(always)]
    fn compute(&mut self, op: Op, operands: [Option<Value>; 3]) -> Result<Value> {
        let [a, b, c] = operands.map(|operand| operand.unwrap_or(Value::ZERO));
        let (at, index) = (self.at, operands[1]);
        let program = self.vm.loaded.program.program() as *const zengl_bytecode::Program;
        // SAFETY: the program stays loaded while it runs.
        let member = |id: MemberId| unsafe { &(&(*program).members)[id.0 as usize] };
        match op {
            Op::Move { .. } => return Ok(a),
            Op::Load { variable, .. } => return self.held(variable.home).read(),
            Op::Address { home, .. } => return Ok(self.held(home)),
            Op::Store { variable, .. } => {
                let held = self.held(variable.home);
                let (held, stored) = variable::assign(self.vm, held, variable.kind == VarKind::Boxed, b)?;
                self.hold(variable.home, held);
                return Ok(stored);
            }
            Op::Container { variable, capacity, .. } => return self.container(variable.home, capacity),
            Op::Binary { operator, .. } => return semantics::binary(self.vm, operator, a, b),
            Op::Not { .. } => return semantics::is_true(a).map(|truth| (!truth).into()),
            Op::BitNot { .. } => return semantics::bit_not(a),
            Op::Step { amount, .. } => return semantics::step(self.vm, a, amount.into()),
            Op::IterKey { .. } => return Ok(path::iteration_key(a, b)),
            Op::IterValue { .. } => return path::iteration_value(a, b),
            Op::Get { .. } => return path::get(a, index),
            Op::Descend { container, capacity, .. } => {
                let container = self.container(Home::Reg(container), capacity)?;
                return path::descend(self.vm, container, index, capacity.into());
            }
            Op::Set { container, capacity, index: key, .. } => {
                let container = self.container(Home::Reg(container), capacity)?;
                return path::set_by(self.vm, container, index, matches!(key, Some(Operand::Const(_))), c);
            }
            Op::ElementAddress { container, .. } => {
                let container = self.container(Home::Reg(container), path::DEFAULT_CAPACITY as u8)?;
                return path::address(self.vm, container, index);
            }
            Op::Stride { size, length, .. } => return path::stride(a, size, length),
            Op::AddStrides { .. } => return path::add_strides(a, b),
            Op::GetMember { member: id, .. } => return path::get_member(self.vm, a, b, member(id)),
            Op::SetMember { member: id, .. } => return path::set_member(a, b, member(id), c),
            Op::MemberAddress { member: id, .. } => return path::member_address(self.vm, a, b, member(id)),
            Op::CallModule { name, first, count, capacity, .. } => {
                let function = self.vm.import(name)?;
                if (function.intrinsic, count) == (Some(Intrinsic::NewArray), 0) {
                    return self.vm.new_array(capacity.into()).map(Value::from);
                }
                return self.vm.call_from_script(function, at.arguments(first, count));
            }
            Op::Enter { first, count } => (first..first + count).for_each(|local| at.set(local, Value::ZERO)),
            Op::Default { value, .. } => variable::default_through(self.vm, a, value)?,
            Op::Box { variable, is_parameter } => {
                at.set(variable, variable::boxed(self.vm, if is_parameter { a } else { Value::VACANT })?);
            }
            Op::IterStart { state, .. } => {
                at.set(state, path::iterated(a)?);
                at.set(state + 1, Value::int(-1));
            }
            Op::Print { .. } => self.vm.print(&[a])?,
            Op::Use { name } => self.vm.use_module(name.bytes())?,
            _ => unreachable!("op {} changes the flow of control", self.index),
        }
        Ok(Value::ZERO)
    }

    fn held(&self, home: Home) -> Value {
        match home {
            Home::Reg(register) => self.at.get(register),
            Home::Global(global) => self.vm.loaded.global(global),
        }
    }

    fn hold(&mut self, home: Home, held: Value) {
        match home {
            Home::Reg(register) => self.at.set(register, held),
            Home::Global(global) => self.vm.loaded.put_global(global, held),
        }
    }

    fn container(&mut self, home: Home, capacity: u8) -> Result<Value> {
        let held = self.held(home);
        if held.tag == Tag::Array {
            return Ok(held);
        }
        let (held, container) = variable::container(self.vm, held, capacity.into())?;
        self.hold(home, held);
        Ok(container)
    }
}
