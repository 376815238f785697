//! Reading, changing and referring to variables and elements.

use zengl_bytecode::{BinaryOperator, Instruction, Register, Source, Variable};

use super::expressions::PUSH_AX;
use super::{Assembler, Task};
use crate::symbols::Meaning;
use crate::{NodeId, NodeKind};

impl Assembler<'_> {
    /// Starts on a path, or on an operator that takes a place. Gives the operand whose value must come next.
    pub fn start_access(&mut self, node: NodeId) -> Option<NodeId> {
        let [first] = self.tree.parts(node);
        let kind = self.tree[node].kind;
        if kind == NodeKind::Path && self.symbols.class_at(self.tree, first).is_some() {
            self.function_value(self.tree.last_part(node));
            return None;
        }
        self.walker.schedule([Task::Finish(node)]);
        if kind == NodeKind::Path {
            if self.head_variable(node).is_some() {
                self.open_path(node);
                return None;
            }
            self.walker.schedule([Task::Emit(PUSH_AX, node), Task::OpenPath(node)]);
            return Some(first);
        }
        let Some(place) = self.tree.place(first) else { return Some(first) };
        let is_element = self.tree[place].kind == NodeKind::Path;
        match (kind, self.tree[first].next) {
            (NodeKind::Assign, value) => {
                if is_element {
                    self.walker.schedule([Task::Emit(PUSH_AX, node), Task::StartPath(place)]);
                }
                return value;
            }
            (_, Some(value)) if is_element => {
                let peek = Instruction::PeekElement(self.written_variable(place));
                let position = Task::Mark(self.tree[place].token);
                self.walker.schedule([position, Task::Emit(peek, place), Task::RightOperand(value)]);
            }
            (_, Some(value)) => {
                self.origin = place;
                self.emit(Instruction::Load(Register::Ax, Source::Variable(self.variable(place))));
                self.walker.schedule([Task::RightOperand(value)]);
            }
            (_, None) => {}
        }
        if is_element {
            self.start_path(place);
        }
        None
    }

    /// `place ??= value`
    pub fn coalesce_assign(&mut self, node: NodeId, place: NodeId, value: NodeId) {
        let (variable, kept) = (self.written_variable(place), self.new_labels(2));
        let (skip, position) =
            (Task::Emit(Instruction::JumpIfNotNull(kept), node), Task::Mark(self.tree[node].token));
        if self.tree[place].kind == NodeKind::Variable {
            let store = Task::Emit(Instruction::Store(variable), node);
            self.walker.schedule([
                Task::Value(place),
                skip,
                Task::Value(value),
                position,
                store,
                Task::Bind(kept),
            ]);
            return;
        }
        self.walker.schedule([
            Task::StartPath(place),
            Task::Mark(self.tree[place].token),
            Task::Emit(Instruction::PeekElement(variable), place),
            skip,
            Task::Value(value),
            position,
            Task::Emit(Instruction::PutElement(variable), node),
            Task::Jump(kept + 1, node),
            Task::Bind(kept),
            Task::Emit(Instruction::PopPath, place),
            Task::Bind(kept + 1),
        ]);
    }

    /// The variable that a place is or starts at, be it the script's or a temporary.
    #[inline]
    fn head_variable(&self, place: NodeId) -> Option<Variable> {
        let head = self.tree.head(place);
        match (self.tree[head].kind, self.symbols.meaning(head)) {
            (NodeKind::Variable, Meaning::Variable(variable)) => {
                Some(self.symbols.place_in(self.function, variable))
            }
            _ => match self.symbols.meaning(place) {
                Meaning::HeldPath(index) => Some(self.temporary(index)),
                _ => None,
            },
        }
    }

    fn written_variable(&self, place: NodeId) -> Variable {
        self.head_variable(place).expect("the scan gives each written place a variable")
    }

    pub fn start_path(&mut self, path: NodeId) {
        let Meaning::HeldPath(index) = self.symbols.meaning(path) else { return self.open_path(path) };
        self.walker.schedule([
            Task::Value(self.tree.head(path)),
            Task::Emit(Instruction::Read, path),
            Task::Emit(Instruction::Store(self.temporary(index)), path),
            Task::OpenPath(path),
        ]);
    }

    pub fn set_element(&mut self, path: NodeId) {
        self.origin = path;
        self.emit_marked(Instruction::SetElement(self.written_variable(path)));
    }

    pub fn open_path(&mut self, path: NodeId) {
        self.origin = path;
        self.emit(Instruction::Push(Register::ArrayItem));
        self.emit(Instruction::Reset(Register::ArrayItem));
        if let Meaning::MemberPath(_) = self.symbols.meaning(path) {
            self.walker.schedule([Task::PushMember(path)]);
        }
        let [_, first] = self.tree.parts(path);
        let step = self.tree[first];
        let is_lone_append = step.kind == NodeKind::Index && step.child.is_none() && step.next.is_none();
        if !is_lone_append {
            self.walker.schedule([Task::Steps(first)]);
        }
    }

    pub fn steps(&mut self, step: NodeId) {
        self.origin = step;
        if let Some(next) = self.tree[step].next {
            self.walker.schedule([Task::Steps(next)]);
        }
        match (self.symbols.meaning(step), self.tree[step].child) {
            (Meaning::Field { slot, .. }, _) => {
                let name = self.name_constant(step);
                self.emit(Instruction::PushField(slot, name));
            }
            (Meaning::Member { .. }, _) => {}
            (Meaning::Stride(_), Some(index)) => {
                self.walker.schedule([Task::Value(index), Task::Finish(step)])
            }
            (_, Some(index)) => {
                self.walker.schedule([Task::Emit(PUSH_AX, step)]);
                self.value(index);
            }
            (_, None) if self.tree[step].kind == NodeKind::Field => {
                let name = self.name_constant(step);
                self.emit(Instruction::PushName(name));
            }
            (_, None) => self.emit(Instruction::PushNext),
        }
    }

    /// The instructions that end what [`Self::start_access`] began.
    pub fn finish_access(&mut self, node: NodeId) {
        let kind = self.tree[node].kind;
        if let Meaning::Stride(index) = self.symbols.meaning(node) {
            let (size, length) = self.symbols.strides[index as usize];
            let (size, length) = (self.pool.integer(size as i64), self.pool.integer(length as i64));
            return self.emit_marked(Instruction::PushStride { size, length });
        }
        let operand = if kind == NodeKind::Path { node } else { self.tree.parts::<1>(node)[0] };
        let Some((place, variable)) =
            self.tree.place(operand).and_then(|place| Some((place, self.head_variable(place)?)))
        else {
            return self.emit_marked(match kind {
                NodeKind::Step(step) if step.amount() > 0 => Instruction::AddOne,
                NodeKind::Step(_) => Instruction::SubtractOne,
                _ => Instruction::GetItem,
            });
        };
        let is_element = self.tree[place].kind == NodeKind::Path;
        if let NodeKind::Update(operator) = kind {
            let operator = if operator == BinaryOperator::Add { BinaryOperator::AddAssign } else { operator };
            self.emit_marked(Instruction::Binary(operator));
            return self.emit(if is_element {
                Instruction::PutElement(variable)
            } else {
                Instruction::Store(variable)
            });
        }
        if !is_element {
            return self.emit_marked(match kind {
                NodeKind::Step(step) => Instruction::StepVariable(step, variable),
                NodeKind::Address => Instruction::Address(variable),
                _ => Instruction::Store(variable),
            });
        }
        self.mark(self.tree[place].token);
        self.emit(match kind {
            NodeKind::Step(step) => Instruction::StepElement(step, variable),
            NodeKind::Address => Instruction::ElementAddress(variable),
            NodeKind::Assign => Instruction::SetElement(variable),
            _ => Instruction::GetElement(variable),
        });
    }

    pub fn push_member(&mut self, path: NodeId) {
        self.origin = path;
        let Meaning::MemberPath(index) = self.symbols.meaning(path) else {
            unreachable!("only struct paths end so")
        };
        let member = self.pool.member(&self.symbols.members[index as usize]);
        self.emit(Instruction::PushMember(member));
    }
}
