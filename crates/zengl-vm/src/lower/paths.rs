//! Lowers element and member access to one op for each index.

use zengl_bytecode::{ConstantId, Entry, Instruction as I, MemberId, Step, Variable};

use super::Lowering;
use super::machine::AX;
use super::trail::Holder;
use crate::code::{NewContainer, Op, Operand, Reg, Selector};
use crate::{Result, Value};

const NEXT: (Selector, Operand) = (Selector::Next, Operand::Const(Value::ZERO));

/// The indexes of an access, taken from the stack.
struct Path {
    /// All but the last index.
    leading: Vec<(Selector, Operand)>,
    last: Last,
    /// The depth of the stack without the indexes.
    base: u32,
    /// The first of four free slots above them.
    scratch: u32,
}

#[derive(Clone, Copy)]
enum Last {
    Index(Selector, Operand),
    Member { strides: Operand, member: MemberId },
}

impl Path {
    /// What the index at `position` applies to, if there is nothing yet.
    fn new_container(&self, position: usize) -> NewContainer {
        let last = if let Last::Index(by, _) = self.last { by } else { Selector::Index };
        self.leading.get(position).map_or(last, |&(by, _)| by).new_container()
    }
}

impl Last {
    fn get(self, to: Reg, from: Operand) -> Op {
        match self {
            Self::Index(by, index) => Op::Get { to, from, by, index },
            Self::Member { strides, member } => Op::GetMember { to, head: from, strides, member },
        }
    }

    fn set(self, container: Reg, value: Operand, result: Option<Reg>) -> Op {
        match self {
            Self::Index(by, index) => Op::Set { container, by, index, value, result, capacity: 0 },
            Self::Member { strides, member } => {
                Op::SetMember { head: Operand::Reg(container), strides, member, value, result }
            }
        }
    }
}

impl Lowering<'_> {
    pub(super) fn stride(&mut self, size: ConstantId, length: ConstantId) -> Result<()> {
        let (size, length) = (self.vm.constant(size)?.bits as i64, self.vm.constant(length)?.bits as i64);
        let index = self.machine.get(AX);
        self.machine.forget(self.live_after());
        let to = self.machine.claim_slot(self.shape().depth);
        self.machine.emit(Op::Stride { to, index, size, length });
        Ok(())
    }

    fn path(&mut self) -> Result<Path> {
        let top = self.shape();
        // AX may be in the first free slot.
        let (base, scratch) = (self.program.shape(top.opening).depth, top.depth + 1);
        let mut indexes = Vec::new();
        let mut shape = &top;
        while shape.top != Entry::Element {
            match shape.top {
                Entry::Member(_) => self.machine.record(|trail| trail.include(Holder::Member(shape.depth))),
                Entry::Next => indexes.push(NEXT),
                Entry::Name(name) => indexes.push((Selector::Name, self.constant(name)?)),
                Entry::Field(slot, name) => {
                    let name = name.map(|name| self.vm.string_constant(name)).transpose()?;
                    indexes.push((Selector::Field(name), Operand::Const(Value::int(slot.into()))));
                }
                _ => indexes.push((Selector::Index, self.machine.peek(shape.depth - 1))),
            }
            if let (Entry::Field(..) | Entry::Name(_), Some(&(_, index))) = (shape.top, indexes.last()) {
                self.machine.record(|trail| trail.read(Holder::Slot(shape.depth - 1), index));
            }
            shape = self.program.shape(shape.below);
        }
        indexes.reverse();
        let last = match top.top {
            Entry::Member(member) => {
                let sum = indexes.drain(..).map(|(_, stride)| stride).reduce(|left, right| {
                    let to = self.machine.claim_slot(scratch + 3);
                    self.machine.emit(Op::AddStrides { to, left, right });
                    Operand::Reg(to)
                });
                Last::Member { strides: sum.unwrap_or(Operand::Const(Value::ZERO)), member }
            }
            _ => {
                let (by, index) = indexes.pop().unwrap_or(NEXT);
                Last::Index(by, index)
            }
        };
        Ok(Path { leading: indexes, last, base, scratch })
    }

    pub(super) fn get_element(&mut self, instruction: I) -> Result<()> {
        let path = self.path()?;
        let (mut from, depth) = match instruction {
            I::GetElement(variable) => (self.load(variable, path.scratch), path.base),
            I::PeekElement(variable) => (self.load(variable, path.scratch), self.shape().depth),
            _ => (self.machine.peek(path.base - 1), path.base - 1),
        };
        for (by, index) in path.leading {
            let to = self.machine.claim_slot(path.scratch);
            self.machine.emit(Op::Get { to, from, by, index });
            from = Operand::Reg(to);
        }
        self.machine.truncate(depth);
        self.machine.compute(depth, |to| path.last.get(to, from));
        Ok(())
    }

    /// Makes a path exist, and gives it with the register that its last index applies to.
    fn open_path(&mut self, name: Variable) -> Result<(Path, Reg)> {
        let variable = self.variable(name);
        if let Some(register) = variable.direct() {
            // The variable may get a new array.
            self.machine.claim(register);
        }
        let path = self.path()?;
        let mut container = match (variable.direct(), path.last) {
            (Some(register), _) => register,
            (None, last) => {
                let to = self.machine.claim_slot(path.scratch);
                self.machine.emit(match last {
                    Last::Index(..) => Op::Container { to, variable, new: path.new_container(0) },
                    Last::Member { .. } => Op::Load { to, variable },
                });
                to
            }
        };
        for (position, &(by, index)) in path.leading.iter().enumerate() {
            let to = self.machine.claim_slot(path.scratch);
            self.machine.emit(Op::Descend {
                to,
                container,
                by,
                index,
                new: path.new_container(position + 1),
            });
            container = to;
        }
        Ok((path, container))
    }

    pub(super) fn set_element(&mut self, instruction: I, variable: Variable) -> Result<()> {
        let (path, container) = self.open_path(variable)?;
        let (value, depth) = match instruction {
            I::SetElement(_) => (self.machine.peek(path.base - 1), path.base - 1),
            _ => (self.machine.get(AX), path.base),
        };
        self.machine.truncate(depth);
        self.emit_store(depth, |result| path.last.set(container, value, result));
        Ok(())
    }

    pub(super) fn step_element(&mut self, step: Step, variable: Variable) -> Result<()> {
        let (path, container) = self.open_path(variable)?;
        let old = self.machine.claim_slot(path.scratch + 1);
        if container < self.machine.variables && matches!(path.last, Last::Index(..)) {
            // Writing makes a container of the variable, where reading alone would not.
            self.machine.emit(Op::Container {
                to: old,
                variable: self.variable(variable),
                new: path.new_container(0),
            });
        }
        self.machine.emit(path.last.get(old, Operand::Reg(container)));
        self.machine.truncate(path.base);
        self.step_place(step, Operand::Reg(old), path.scratch + 2, path.base, |value, result| {
            path.last.set(container, value, result)
        });
        Ok(())
    }

    pub(super) fn element_address(&mut self, variable: Variable) -> Result<()> {
        let (path, container) = self.open_path(variable)?;
        self.machine.truncate(path.base);
        self.machine.compute(path.base, |to| match path.last {
            Last::Index(by, index) => Op::ElementAddress { to, container, by, index },
            Last::Member { strides, member } => {
                Op::MemberAddress { to, head: Operand::Reg(container), strides, member }
            }
        });
        Ok(())
    }
}
