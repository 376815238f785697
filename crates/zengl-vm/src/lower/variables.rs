//! Lowers reading and writing variables, and the prologue that sets them up.

use zengl_bytecode::{Function, FunctionId, Instruction as I, Source, Step, Variable};

use super::machine::AX;
use super::{Lowering, parameters};
use crate::code::{Changes, Liveness, Location, Op, Operand, Reg, Var, VarKind};
use crate::{Result, Tag, Value};

impl Var {
    /// Its register, if ops can use that directly.
    pub(super) fn direct(self) -> Option<Reg> {
        match self {
            Self { location: Location::Reg(register), kind: VarKind::Plain } => Some(register),
            _ => None,
        }
    }
}

impl Lowering<'_> {
    /// Emits the start of the function, and gives what its missing arguments stand for.
    pub(super) fn prologue(&mut self) -> Result<Vec<(Reg, Value)>> {
        let declared = self.program.function(self.function);
        self.machine.emit(Op::Enter { first: 0, count: 0 });
        if declared.captures > 0 {
            let first = parameters(declared) + declared.locals;
            self.machine.emit(Op::Captures { closure: declared.parameters, first, count: declared.captures });
        }
        let mut missing = Vec::new();
        for at in declared.entry..declared.body {
            if let I::DefaultArgument(parameter, value) = self.program.program().code[at as usize] {
                let value = self.vm.constant(value)?;
                missing.push((parameter, value));
                if self.variable(Variable::Argument(parameter)).kind != VarKind::Plain {
                    self.machine.origin = at;
                    self.machine.emit(Op::Default { parameter, value });
                }
            }
        }
        if declared.takes_addresses {
            let arguments = (0..declared.parameters).map(Variable::Argument);
            for name in arguments.chain((0..declared.locals).map(Variable::Local)) {
                if let Var { location: Location::Reg(variable), kind: VarKind::Boxed } = self.variable(name) {
                    let is_parameter = variable < declared.parameters;
                    missing.extend(is_parameter.then_some((variable, Value::VACANT)));
                    self.machine.emit(Op::Box { variable, is_parameter });
                }
            }
        }
        missing.sort_by_key(|&(parameter, _)| parameter);
        missing.dedup_by_key(|&mut (parameter, _)| parameter);
        Ok(missing)
    }

    pub(super) fn variable(&self, variable: Variable) -> Var {
        let declared = self.program.function(self.function);
        let location = match variable {
            Variable::Global(n) if self.function != FunctionId::TOP_LEVEL => Location::Global(n),
            Variable::Global(n) | Variable::Argument(n) => Location::Reg(n),
            Variable::Local(n) => Location::Reg(parameters(declared) + n),
            Variable::Capture(n) => Location::Reg(parameters(declared) + declared.locals + n),
        };
        Var { location, kind: self.vm.loaded.kinds.get(self.function, variable) }
    }

    /// What `MOV` puts in an accumulator, unless an op has put it there already.
    pub(super) fn source(&mut self, source: Source, accumulator: usize) -> Result<Option<Operand>> {
        let depth = self.shape().depth;
        if let (Source::Variable(variable), AX) = (source, accumulator)
            && let variable = self.variable(variable)
            && variable.direct().is_none()
        {
            self.machine.compute(depth, |to| Op::Load { to, variable });
            return Ok(None);
        }
        self.read_only(source, depth + 1).map(Some)
    }

    /// The value of a variable; if that takes an op, it goes to the free slot `slot`.
    pub(super) fn load(&mut self, variable: Variable, slot: u32) -> Operand {
        let variable = self.variable(variable);
        Operand::Reg(variable.direct().unwrap_or_else(|| {
            let to = self.machine.claim_slot(slot);
            self.machine.emit(Op::Load { to, variable });
            to
        }))
    }

    /// `READ`. Only the result of an op can be a reference, and loading its register follows that.
    pub(super) fn read(&mut self) {
        let is_plain = |op: Op| {
            !op.result_kinds().has(Tag::Reference)
                || (op.changes() == Changes::ByCallee && !self.vm.loaded.kinds.calls_give_references)
        };
        if let Operand::Reg(register) = self.machine.get(AX)
            && register >= self.machine.variables
            && !self.machine.fresh().is_some_and(is_plain)
        {
            let variable = Var { location: Location::Reg(register), kind: VarKind::Link };
            self.machine.compute(self.shape().depth, |to| Op::Load { to, variable });
        }
    }

    pub(super) fn store(&mut self, variable: Variable) {
        let variable = self.variable(variable);
        if let Some(register) = variable.direct() {
            return self.machine.assign(register);
        }
        let value = self.machine.get(AX);
        if variable.kind == VarKind::Plain {
            self.machine.emit(Op::Store { variable, value, result: None });
        } else {
            self.emit_store(self.shape().depth, |result| Op::Store { variable, value, result });
        }
    }

    /// Emits a store, with a result in the free slot `depth` if AX is read afterwards.
    pub(super) fn emit_store(&mut self, depth: u32, op: impl FnOnce(Option<Reg>) -> Op) {
        if self.live_after()[AX] {
            self.machine.compute(depth, |to| op(Some(to)));
        } else {
            self.machine.emit(op(None));
        }
    }

    pub(super) fn step_variable(&mut self, step: Step, name: Variable) {
        let (depth, variable) = (self.shape().depth, self.variable(name));
        let Some(register) = variable.direct() else {
            let old = self.load(name, depth);
            return self.step_place(step, old, depth + 1, depth, |value, result| Op::Store {
                variable,
                value,
                result,
            });
        };
        let from = Operand::Reg(register);
        self.machine.claim(register);
        if step.gives_old_value() && self.live_after()[AX] {
            self.machine.compute(depth, |to| Op::Move { to, from });
        } else {
            self.machine.set(AX, from);
        }
        self.machine.emit(Op::Step { to: register, from, amount: step.amount() as i8 });
    }

    /// Steps the `old` value of a place in the free slot `scratch`, and stores it back.
    pub(super) fn step_place(
        &mut self,
        step: Step,
        old: Operand,
        scratch: u32,
        depth: u32,
        store: impl FnOnce(Operand, Option<Reg>) -> Op,
    ) {
        let to = self.machine.claim_slot(scratch);
        self.machine.emit(Op::Step { to, from: old, amount: step.amount() as i8 });
        if step.gives_old_value() {
            self.machine.emit(store(Operand::Reg(to), None));
            self.machine.set(AX, old);
        } else {
            self.emit_store(depth, |result| store(Operand::Reg(to), result));
        }
    }
}

/// Makes the first op clear the locals that may be read before they are written.
pub(super) fn clear_locals(ops: &mut [Op], liveness: &Liveness, declared: &Function) {
    let variables = parameters(declared) + declared.locals + declared.captures;
    let mut unwritten = (parameters(declared)..variables).filter(|&local| liveness.is_live(0, local));
    if let Some(first) = unwritten.next() {
        ops[0] = Op::Enter { first, count: unwritten.next_back().unwrap_or(first) - first + 1 };
    }
}
