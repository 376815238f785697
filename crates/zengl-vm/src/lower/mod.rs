//! Turns a function's accumulator code into register code, at its first call.
//!
//! The verifier has fixed the depth of the stack at every instruction, so each slot can be a register.
//! One pass over the instructions then runs them on a [`Machine`] that holds descriptions of values in
//! place of values: `MOV AX loc(0); MOV BX 1; PLUS; MOV loc(0) AX` becomes one addition.

mod accumulators;
mod calls;
mod capacity;
mod constructors;
mod control;
mod list_loops;
mod loops;
mod machine;
mod paths;
mod references;
mod trail;
mod variables;

use std::cell::{Cell, RefCell};

use accumulators::{Live, number};
use foldhash::{HashMap, HashSet};
use machine::{AX, BX, Machine};
pub(crate) use references::VarKinds;
use trail::{Holder, Trail};
use zengl_bytecode::{
    Address, BinaryOperator, ConstantId, Function, FunctionId, Instruction as I, Register, Source,
    StackShape, Variable, Verified,
};

use crate::code::{CallSite, Code, Construct, Liveness, Op, OpIndex, Operand, SwitchTable, TypeProfile};
use crate::interpreter::ThreadedCode;
use crate::{Result, Value, Vm, fault, semantics};

/// Keeps the byte offset of every register inside 32 bits.
pub(crate) const MAX_REGISTERS: u64 = 1 << 27;

struct Lowering<'a> {
    vm: &'a mut Vm,
    program: &'a Verified,
    function: FunctionId,
    machine: Machine,
    /// For each address that is jumped to, its position among the function's instructions. That is also
    /// its label: jumps hold labels until all ops have their places.
    labels: HashMap<Address, u32>,
    label_places: Vec<Option<OpIndex>>,
    /// The op at the latest label that has been passed. An instruction may make no op, so that can be the next one.
    latest_label: OpIndex,
    live: Vec<Live>,
    /// The position of the instruction being lowered.
    position: usize,
    switches: Vec<SwitchTable>,
    call_sites: u32,
    /// The op that starts the handler at each address.
    landings: HashMap<Address, OpIndex>,
    /// The slots that were last pushed as constants. It only guides a choice, so it need not follow jumps.
    constant_slots: HashSet<u32>,
}

/// The instructions of a function's body that can be reached; a sequence counts as its first.
fn addresses(program: &Verified, function: FunctionId) -> impl Iterator<Item = Address> {
    program.body(function).iter().flat_map(Clone::clone).filter(|&at| program.shape_at(at).is_some())
}

/// A function with captures gets its closure as a last parameter.
fn parameters(declared: &Function) -> u32 {
    declared.parameters + u32::from(declared.captures > 0)
}

pub(crate) fn lower(vm: &mut Vm, function: FunctionId) -> Result<Code> {
    lower_along(vm, function, &mut None)
}

/// Gives the instructions that each op stands for too, in order of address.
pub(crate) fn lower_with_trail(vm: &mut Vm, function: FunctionId) -> Result<(Code, Vec<Vec<Address>>)> {
    let mut trail = Some(Box::default());
    let code = lower_along(vm, function, &mut trail)?;
    let mut ops = trail.map(|trail| trail.into_inner().ops).unwrap_or_default();
    for addresses in &mut ops {
        addresses.sort_unstable();
        addresses.dedup();
    }
    Ok((code, ops))
}

fn lower_along(vm: &mut Vm, function: FunctionId, trail: &mut Option<Box<RefCell<Trail>>>) -> Result<Code> {
    let program = &*vm.program().clone();
    let declared = program.function(function);
    let variables = match function {
        FunctionId::TOP_LEVEL => program.program().globals.len() as u32,
        _ => parameters(declared) + declared.locals + declared.captures,
    };
    if u64::from(variables) + u64::from(vm.loaded.max_stack_height) > MAX_REGISTERS {
        return Err(fault!("this function has more than {MAX_REGISTERS} variables and pending values"));
    }
    let addresses: Vec<Address> = addresses(program, function).collect();
    let mut labels = HashMap::default();
    for &at in &addresses {
        program.jumps(at, |target| {
            _ = labels.insert(target, addresses.partition_point(|&at| at < target) as u32)
        });
    }
    let mut lowering = Lowering {
        vm,
        program,
        function,
        machine: Machine::new(variables, declared.entry),
        live: accumulators::liveness(program, &addresses, &labels),
        labels,
        label_places: vec![None; addresses.len()],
        latest_label: 0,
        position: 0,
        switches: Vec::new(),
        call_sites: 0,
        landings: HashMap::default(),
        constant_slots: HashSet::default(),
    };
    lowering.machine.trail = trail.take();
    lowering.machine.record(|trail| trail.begin(declared.entry..declared.body));
    let missing = lowering.prologue()?;
    lowering.body(&addresses)?;
    lowering.resolve_labels();
    *trail = lowering.machine.trail.take();

    let Lowering {
        machine: Machine { mut ops, origins, handlers, registers, .. },
        switches,
        call_sites,
        landings,
        vm,
        ..
    } = lowering;
    let handlers: Vec<_> =
        handlers.into_iter().map(|handler| handler.map(|address| landings[&address])).collect();
    let liveness =
        Liveness::new(&ops, &switches, &handlers, variables, registers, function == FunctionId::TOP_LEVEL);
    variables::clear_locals(&mut ops, &liveness, declared);
    capacity::estimate(&mut ops);
    Ok(Code {
        id: function,
        profiles: vec![
            Cell::new(TypeProfile {
                runs_to_record: vm.first_profiled_runs(),
                ..TypeProfile::default()
            });
            ops.len()
        ],
        loops: loops::find(&ops, &switches),
        threaded: ThreadedCode::new(function, &ops, &switches),
        ops,
        origins,
        switches,
        liveness,
        parameters: parameters(declared),
        captures: (0..declared.captures)
            .map(|n| vm.loaded.kinds.get(function, Variable::Capture(n)))
            .collect(),
        call_sites: (0..call_sites).map(|_| CallSite::default()).collect(),
        handlers,
        variables,
        registers,
        missing,
        heat: Default::default(),
    })
}

impl Lowering<'_> {
    fn body(&mut self, addresses: &[Address]) -> Result<()> {
        let mut is_reached = true;
        let start = self.program.function(self.function).body;
        if addresses[0] != start {
            // Hand-written code may put part of a function before its FUNARG.
            self.labels.insert(start, addresses.partition_point(|&at| at < start) as u32);
            self.jump(start);
            is_reached = false;
        }
        let code = &self.program.program().code;
        let handler_of =
            |&at: &Address| if let I::Try(handler) = code[at as usize] { Some((handler, at)) } else { None };
        let tries: HashMap<Address, Address> = addresses.iter().filter_map(handler_of).collect();
        for (position, &at) in addresses.iter().enumerate() {
            self.position = position;
            if self.labels.contains_key(&at) {
                if is_reached {
                    self.machine.settle(self.live[position]);
                }
                if let Some(&opening) = tries.get(&at) {
                    self.machine.record(|trail| trail.begin(opening..opening + 1));
                    self.land(at, is_reached);
                }
                self.machine.arrive();
                self.latest_label = self.machine.ops.len() as OpIndex;
                self.label_places[position] = Some(self.latest_label);
            }
            self.machine.origin = at;
            self.machine.record(|trail| trail.begin(at..at + self.program.width(at)));
            self.machine.set_handler(self.program.handler_at(at).map(|handler| handler.address));
            self.machine.forget(self.live[position]);
            self.instruction(at)?;
            is_reached = self.program.jumps(at, drop);
        }
        Ok(())
    }

    fn instruction(&mut self, at: Address) -> Result<()> {
        let shape = self.shape();
        let depth = shape.depth;
        let instruction = self.program.program().code[at as usize];
        match instruction {
            I::Load(to, source) => {
                let to = number(to);
                let value = self.source(source, to)?;
                if let Some(value) = value {
                    self.machine.set(to, value);
                }
            }
            I::Print(source) => {
                let value = self.read_only(source, depth)?;
                self.machine.emit(Op::Print { value });
            }
            I::Push(from @ (Register::Ax | Register::Bx)) => {
                let value = self.machine.get(number(from));
                match value {
                    Operand::Const(_) => self.constant_slots.insert(depth),
                    Operand::Reg(_) => self.constant_slots.remove(&depth),
                };
                self.machine.push(depth, value);
            }
            I::PushInteger(_) if self.program.width(at) > 1 => self.call(at + 3),
            I::PushInteger(n) => self.machine.push(depth, Operand::Const(Value::int(n.into()))),
            I::Pop(to) => {
                let value = self.machine.peek(depth - 1);
                self.machine.truncate(depth - 1);
                self.machine.set(number(to), value);
            }
            I::Store(variable) => self.store(variable),
            I::StepVariable(step, variable) => self.step_variable(step, variable),
            I::Address(variable) => {
                let location = self.variable(variable).location;
                self.machine.compute(depth, |to| Op::Address { to, location });
            }
            I::Read => self.read(),
            I::Binary(operator) => {
                let (left, right) = (self.machine.get(AX), self.machine.get(BX));
                self.machine.forget(self.live_after());
                match fold_numbers(operator, left, right) {
                    Some(value) => self.machine.set(AX, Operand::Const(value)),
                    None => self.machine.compute(depth, |to| Op::Binary { to, operator, left, right }),
                }
            }
            I::Not | I::BitNot | I::AddOne | I::SubtractOne => {
                let from = self.machine.get(AX);
                self.machine.compute(depth, |to| match instruction {
                    I::Not => Op::Not { to, from },
                    I::BitNot => Op::BitNot { to, from },
                    _ => Op::Step { to, from, amount: if instruction == I::AddOne { 1 } else { -1 } },
                });
            }
            I::IsNull => {
                self.read();
                let from = self.machine.get(AX);
                self.machine.compute(depth, |to| Op::IsNull { to, from });
            }
            I::Show => {
                let from = self.machine.get(AX);
                self.machine.compute(depth, |to| Op::Show { to, from });
            }
            I::NewMap => self.machine.compute(depth, |to| Op::NewMap { to, capacity: 0 }),
            I::NewArray(count) => self.construct(Construct::List, depth - count, count),
            I::NewMapOf(pairs) => self.map_literal(pairs),
            I::NewInstance(class, fields) => {
                let count = self.program.instance_slots(class, fields).len() as u32;
                self.construct(Construct::Instance(class, fields), depth - count, count);
            }
            I::Closure(entry) => self.closure(entry),
            I::Function(entry) => {
                let function = self.vm.named_function(self.function_at(entry))?;
                self.machine.set(AX, Operand::Const(function.into()));
            }
            I::ModuleFunction(name) => self.machine.compute(depth, |to| Op::ModuleFunction { to, name }),
            I::Unpack(index) => {
                let to = self.machine.claim_slot(depth);
                self.machine.emit(Op::Unpack { to, from: self.machine.get(AX), index });
            }
            I::Format(directive) => {
                let (from, format) = (self.machine.get(AX), self.vm.format_of(directive)?);
                self.machine.compute(depth, |to| Op::Format { to, from, format });
            }
            I::Renew(variable) => self.renew(variable),
            // A handler finds the stack below it in its registers.
            I::Try(_) => self.machine.spill_from(0),
            I::Throw => self.machine.emit(Op::Throw { value: self.machine.get(AX) }),
            I::PopPath => self.machine.truncate(self.program.shape(shape.opening).depth),
            I::JumpIfNotNull(target) => self.branch_unless_null(target),
            I::Jump(target) => self.jump(target),
            I::JumpIfFalse(target) => self.branch(false, target),
            I::JumpIfTrue(target) => self.branch(true, target),
            I::Switch { otherwise, .. } => self.switch(otherwise, false)?,
            I::SwitchText { otherwise, .. } => self.switch(otherwise, true)?,
            I::IterStart => {
                let subject = self.machine.get(AX);
                self.machine.forget(self.live_after());
                self.machine.claim_slot(depth + 2);
                self.machine.claim_slot(depth + 1);
                let state = self.machine.claim_slot(depth);
                self.machine.emit(Op::IterStart { state, subject });
            }
            I::IterNext(exit) => self.iterate(exit),
            I::IterKey | I::IterValue => {
                let state = self.machine.slot(depth - 3);
                self.machine.compute(depth, |to| match instruction {
                    I::IterKey => Op::IterKey { to, state },
                    _ => Op::IterValue { to, state },
                });
            }
            I::Use(name) => {
                let name = self.vm.string_constant(name)?;
                self.machine.emit(Op::Use { name });
            }
            I::Return => self.machine.emit(Op::Return { value: self.machine.get(AX) }),
            I::ReturnNull => self.machine.emit(Op::Return { value: Operand::Const(Value::NULL) }),
            I::End => self.machine.emit(Op::End),
            I::PushStride { size, length } => self.stride(size, length)?,
            I::GetElement(_) | I::GetItem | I::PeekElement(_) => self.get_element(instruction)?,
            I::SetElement(variable) | I::PutElement(variable) => self.set_element(instruction, variable)?,
            I::StepElement(step, variable) => self.step_element(step, variable)?,
            I::ElementAddress(variable) => self.element_address(variable)?,
            // These only change the shape of the stack, which the verifier has recorded.
            I::Push(_) | I::IterEnd | I::EndTry | I::PushNext => {}
            I::PushName(_) | I::PushField(..) => self.machine.record(|trail| trail.hold(Holder::Slot(depth))),
            I::PushMember(_) => self.machine.record(|trail| trail.hold(Holder::Member(depth))),
            I::Reset(_)
            | I::Call(_)
            | I::CallValue(_)
            | I::CallMethod(_)
            | I::CallMethodOf(..)
            | I::CaptureValue(_)
            | I::CaptureShared(_)
            | I::Long(..)
            | I::FunctionEntry(_)
            | I::DefaultArgument(..)
            | I::PushLocal => {
                unreachable!("the verifier allows this only within a sequence")
            }
        }
        Ok(())
    }

    fn function_at(&self, entry: Address) -> FunctionId {
        self.program.function_at(entry).expect("the verifier has found the function")
    }

    fn constant(&mut self, id: ConstantId) -> Result<Operand> {
        self.vm.constant(id).map(Operand::Const)
    }

    /// A source as an operand. A variable that is not a register is loaded into the free slot `slot`.
    fn read_only(&mut self, source: Source, slot: u32) -> Result<Operand> {
        Ok(match source {
            Source::Register(from) => self.machine.get(number(from)),
            Source::Constant(id) => self.constant(id)?,
            Source::Variable(variable) => self.load(variable, slot),
        })
    }

    fn shape(&self) -> StackShape {
        *self.program.shape_at(self.machine.origin).expect("only reached instructions are lowered")
    }

    fn live_after(&self) -> Live {
        self.live[self.position + 1]
    }
}

/// The result of an operator on two constant numbers, unless that is an error.
fn fold_numbers(operator: BinaryOperator, left: Operand, right: Operand) -> Option<Value> {
    let (Operand::Const(left), Operand::Const(right)) = (left, right) else { return None };
    (left.as_str().is_none() && right.as_str().is_none())
        .then(|| semantics::fold(operator, left, right).ok())?
}
