//! The four loops.

use zengl_bytecode::{BinaryOperator, Instruction};

use super::exits::Exit;
use super::{Assembler, Label, Task};
use crate::{NodeId, NodeKind};

impl Assembler<'_> {
    /// Every loop runs in text order, and has one backward jump, at its end.
    pub fn any_loop(&mut self, node: NodeId) {
        let top = self.new_labels(3);
        let (next, end) = (top + 1, top + 2);
        let leads_through = if self.tree[node].kind == NodeKind::ForIn {
            self.stubs_for(&[Exit::Return])
        } else {
            self.exits.current()
        };
        self.exits.push(leads_through.with(Exit::Break, end).with(Exit::Continue, next));
        self.walker.schedule([Task::EndLoop(node, top)]);
        match self.tree[node].kind {
            NodeKind::While => {
                let [condition, body] = self.tree.parts(node);
                self.bind(top);
                self.walker.schedule([
                    Task::JumpIf(false, condition, end),
                    Task::Statements(body),
                    Task::EndTurn(node, next),
                ]);
            }
            NodeKind::For => {
                let [start, condition, step, body] = self.tree.parts(node);
                self.walker.schedule([
                    Task::Value(start),
                    Task::Bind(top),
                    Task::MarkStart(condition),
                    Task::JumpIf(false, condition, end),
                    Task::Statements(body),
                    Task::EndTurn(node, next),
                    Task::MarkStart(step),
                    Task::Value(step),
                ]);
            }
            NodeKind::ForIn => {
                let [key, value, subject, body] = self.tree.parts(node);
                self.walker.schedule([
                    Task::Emit(Instruction::IterValue, value),
                    Task::Emit(Instruction::Store(self.variable(value)), value),
                    Task::Statements(body),
                    Task::EndTurn(node, next),
                ]);
                if self.tree[key].kind == NodeKind::Variable {
                    let store = Instruction::Store(self.variable(key));
                    self.walker.schedule([Task::Emit(Instruction::IterKey, key), Task::Emit(store, key)]);
                }
                self.walker.schedule([
                    Task::Value(subject),
                    Task::Mark(self.tree[value].token + 1),
                    Task::Emit(Instruction::IterStart, node),
                    Task::Bind(top),
                    Task::Mark(self.tree[value].token),
                    Task::Emit(Instruction::IterNext(end), node),
                ]);
            }
            _ => {
                let [body, condition] = self.tree.parts(node);
                self.bind(top);
                let test = if self.jumps_back_itself(node) { (true, top) } else { (false, end) };
                self.walker.schedule([
                    Task::EndTurn(node, next),
                    Task::Mark(self.tree[body].last_token + 1),
                    Task::JumpIf(test.0, condition, test.1),
                ]);
                self.block(body);
            }
        }
    }

    /// Whether a loop ends in a test of one jump, which can then be the backward one.
    fn jumps_back_itself(&self, node: NodeId) -> bool {
        if self.tree[node].kind != NodeKind::Do {
            return false;
        }
        let [_, mut test] = self.tree.parts(node);
        while matches!(self.tree[test].kind, NodeKind::Group | NodeKind::Not) {
            [test] = self.tree.parts(test);
        }
        !matches!(self.tree[test].kind, NodeKind::Binary(BinaryOperator::And | BinaryOperator::Or))
    }

    pub fn end_turn(&mut self, node: NodeId, next: Label) {
        self.origin = node;
        self.bind(next);
        self.renew(node);
    }

    pub fn end_loop(&mut self, node: NodeId, top: Label) {
        self.origin = node;
        let kind = self.tree[node].kind;
        if matches!(kind, NodeKind::While | NodeKind::ForIn) {
            self.mark(self.tree[node].last_token);
        }
        if !self.jumps_back_itself(node) {
            self.emit(Instruction::Jump(top));
        }
        let inner = self.exits.pop();
        if kind == NodeKind::ForIn {
            self.write_stubs(inner, &[Exit::Return], &[Instruction::IterEnd]);
        }
        self.bind(top + 2);
        self.renew(node);
        if kind == NodeKind::ForIn {
            self.emit(Instruction::IterEnd);
        }
    }

    /// Leaves the variables of the turn that has ended to its closures.
    fn renew(&mut self, node: NodeId) {
        for &variable in self.symbols.renewed.get(&node).into_iter().flatten() {
            self.emit(Instruction::Renew(self.symbols.variables[variable as usize].place));
            self.record_variable(variable);
        }
    }
}
