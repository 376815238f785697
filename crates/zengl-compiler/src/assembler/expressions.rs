//! Operators and conditions.

use zengl_bytecode::{BinaryOperator, Instruction, Register, Source};

use super::{Assembler, Label, Task};
use crate::symbols::Meaning;
use crate::{NodeId, NodeKind, TokenKind};

pub(super) const PUSH_AX: Instruction = Instruction::Push(Register::Ax);
pub(super) const POP_AX: Instruction = Instruction::Pop(Register::Ax);

impl Assembler<'_> {
    /// The operand that gives the node's value, if it needs no code of its own.
    #[inline]
    pub fn direct_source(&mut self, node: NodeId) -> Option<Source> {
        let node = self.tree.ungrouped(node);
        let this = self.tree[node];
        Some(Source::Constant(match this.kind {
            NodeKind::Variable => {
                let Meaning::Variable(variable) = self.symbols.meaning(node) else { return None };
                return Some(Source::Variable(self.symbols.place_in(self.function, variable)));
            }
            NodeKind::Literal | NodeKind::Text => {
                let token = self.tokens[this.token];
                *self.literals[token.literal().0 as usize]
                    .get_or_insert_with(|| self.pool.constant(self.tokens.value(token)))
            }
            NodeKind::Negate
                if this.last_token == this.token + 1
                    && matches!(
                        self.tokens[this.last_token].kind,
                        TokenKind::Number | TokenKind::MinMagnitude | TokenKind::NamedValue
                    ) =>
            {
                self.pool.constant(&crate::constant_value(self.tokens, self.tree, node))
            }
            NodeKind::SizeOf | NodeKind::OffsetOf => {
                let Meaning::Size(index) = self.symbols.meaning(node) else {
                    unreachable!("the scan works it out")
                };
                self.pool.integer(self.symbols.sizes[index as usize] as i64)
            }
            _ => return None,
        }))
    }

    /// Schedules all but the first operand, and goes on with that one at once.
    pub fn value(&mut self, mut node: NodeId) {
        loop {
            node = self.tree.ungrouped(node);
            self.origin = node;
            if let Some(source) = self.direct_source(node) {
                return self.emit(Instruction::Load(Register::Ax, source));
            }
            match self.first_operand(node) {
                Some(operand) => node = operand,
                None => return,
            }
        }
    }

    /// Starts on `node`, and gives the operand whose value must come next, if any.
    #[inline]
    fn first_operand(&mut self, node: NodeId) -> Option<NodeId> {
        match self.tree[node].kind {
            NodeKind::Call | NodeKind::MethodCall | NodeKind::ValueCall => return self.start_call(node),
            NodeKind::List | NodeKind::Map | NodeKind::Instance => self.start_literal(node),
            NodeKind::Format => return self.start_format(node),
            NodeKind::Hole => {
                self.walker.schedule([Task::Finish(node)]);
                return self.tree[node].child;
            }
            NodeKind::AnonymousFunction | NodeKind::ArrowFunction => self.closure(node),
            NodeKind::Variable => self.function_value(node),
            _ => return self.start_operator(node),
        }
        None
    }

    #[inline]
    fn start_operator(&mut self, node: NodeId) -> Option<NodeId> {
        let this = self.tree[node];
        let first = this.child?;
        if let Some(tested) = self.syntax.null_tested(node) {
            if this.kind == NodeKind::Binary(BinaryOperator::NotEqual) {
                self.walker.schedule([Task::Emit(Instruction::Not, node)]);
            }
            self.walker.schedule([Task::Emit(Instruction::IsNull, node)]);
            return Some(tested);
        }
        match (this.kind, self.tree[first].next) {
            (NodeKind::Binary(BinaryOperator::And), _) => self.short_circuit(node, Instruction::JumpIfFalse),
            (NodeKind::Binary(BinaryOperator::Or), _) => self.short_circuit(node, Instruction::JumpIfTrue),
            (NodeKind::Coalesce, _) => self.short_circuit(node, Instruction::JumpIfNotNull),
            (NodeKind::CoalesceAssign, Some(value)) => {
                self.coalesce_assign(node, first, value);
                return None;
            }
            (NodeKind::Binary(_), Some(right)) => {
                self.walker.schedule([Task::RightOperand(right), Task::Finish(node)])
            }
            (NodeKind::Unpack, value) => {
                self.walker.schedule([Task::Unpack(node)]);
                return value;
            }
            (NodeKind::Comma, Some(right)) => self.walker.schedule([Task::Value(right)]),
            (NodeKind::Not | NodeKind::BitNot, _) => self.walker.schedule([Task::Finish(node)]),
            (NodeKind::Negate, _) => {
                let zero = Source::Constant(self.pool.integer(0));
                self.emit(Instruction::Load(Register::Ax, zero));
                self.walker.schedule([Task::RightOperand(first), Task::Finish(node)]);
                return None;
            }
            (NodeKind::Conditional, _) => {
                let [condition, then, otherwise] = self.tree.parts(node);
                let other = self.new_labels(2);
                self.walker.schedule([
                    Task::JumpIf(false, condition, other),
                    Task::Value(then),
                    Task::Jump(other + 1, node),
                    Task::Bind(other),
                    Task::Value(otherwise),
                    Task::Bind(other + 1),
                ]);
                return None;
            }
            _ => return self.start_access(node),
        }
        Some(first)
    }

    /// Schedules what follows the left side of `&&`, `||` or `??`, which `skip` may make the result.
    fn short_circuit(&mut self, node: NodeId, skip: impl FnOnce(Label) -> Instruction) {
        let ([left, right], end) = (self.tree.parts(node), self.new_labels(1));
        self.walker.schedule([Task::Bind(end)]);
        self.read_after(right, node);
        self.walker.schedule([Task::Emit(skip(end), node), Task::Value(right)]);
        self.read_after(left, node);
    }

    /// Schedules a `READ` for `user`, if the value of `operand` may be a reference.
    pub fn read_after(&mut self, operand: NodeId, user: NodeId) {
        use NodeKind::*;
        if let Call | MethodCall | ValueCall | Address | Conditional | Assign | CoalesceAssign | Comma =
            self.tree[self.tree.ungrouped(operand)].kind
        {
            self.walker.schedule([Task::Emit(Instruction::Read, user)]);
        }
    }

    pub fn right_operand(&mut self, node: NodeId) {
        self.origin = node;
        if let Some(source) = self.direct_source(node) {
            return self.emit(Instruction::Load(Register::Bx, source));
        }
        self.set_left_operand_aside(node);
        self.value(node);
    }

    /// Has the value that comes next go to BX, and AX be kept.
    #[inline]
    pub fn set_left_operand_aside(&mut self, node: NodeId) {
        self.emit(PUSH_AX);
        let to_bx = Instruction::Load(Register::Bx, Source::Register(Register::Ax));
        self.walker.schedule([Task::Emit(to_bx, node), Task::Emit(POP_AX, node)]);
    }

    /// In a condition, `&&`, `||` and `!` only steer jumps.
    pub fn jump_if(&mut self, mut truth: bool, mut node: NodeId, mut target: Label) {
        loop {
            match self.tree[node].kind {
                NodeKind::Group => {}
                NodeKind::Not => truth = !truth,
                NodeKind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or)) => {
                    let [_, right] = self.tree.parts(node);
                    let decisive = operator == BinaryOperator::Or;
                    let second = Task::JumpIf(truth, right, target);
                    if truth != decisive {
                        (truth, target) = (decisive, self.new_labels(1));
                        self.walker.schedule([Task::Bind(target)]);
                    }
                    self.walker.schedule([second]);
                }
                NodeKind::Empty if truth => return self.walker.schedule([Task::Jump(target, node)]),
                NodeKind::Empty => return,
                kind => {
                    if let Some(tested) = self.syntax.null_tested(node) {
                        let jump = conditional_jump(
                            truth == (kind == NodeKind::Binary(BinaryOperator::Equal)),
                            target,
                        );
                        self.walker.schedule([Task::Emit(Instruction::IsNull, node), Task::Emit(jump, node)]);
                        return self.value(tested);
                    }
                    self.walker.schedule([Task::Emit(conditional_jump(truth, target), node)]);
                    return self.value(node);
                }
            }
            [node] = self.tree.parts(node);
        }
    }

    pub fn finish(&mut self, node: NodeId) {
        self.origin = node;
        match self.tree[node].kind {
            NodeKind::Binary(operator) => self.emit_marked(Instruction::Binary(operator)),
            NodeKind::Negate => self.emit_marked(Instruction::Binary(BinaryOperator::Subtract)),
            NodeKind::Not => self.emit(Instruction::Not),
            NodeKind::BitNot => self.emit_marked(Instruction::BitNot),
            NodeKind::Call | NodeKind::MethodCall | NodeKind::ValueCall => self.finish_call(node),
            NodeKind::List | NodeKind::Map | NodeKind::Instance => self.finish_literal(node),
            NodeKind::Hole => self.finish_hole(node),
            NodeKind::Throw => self.emit_marked(Instruction::Throw),
            NodeKind::Print => self.emit_marked(Instruction::Print(Source::Register(Register::Ax))),
            _ => self.finish_access(node),
        }
    }
}

fn conditional_jump(truth: bool, target: Label) -> Instruction {
    if truth { Instruction::JumpIfTrue(target) } else { Instruction::JumpIfFalse(target) }
}
