//! Tells statements apart, and writes the simple ones and `if`.

use zengl_bytecode::Instruction;

use super::exits::Exit;
use super::{Assembler, Label, Task};
use crate::{NodeId, NodeKind};
impl Assembler<'_> {
    pub fn block(&mut self, block: NodeId) {
        if let Some(first) = self.tree[block].child {
            self.walker.schedule([Task::Statements(first)]);
        }
    }

    pub fn statements(&mut self, node: NodeId) {
        let statement = self.tree[node];
        if let Some(next) = statement.next {
            self.walker.schedule([Task::Statements(next)]);
        }
        self.origin = node;
        match statement.kind {
            NodeKind::Declare | NodeKind::Global | NodeKind::Outer | NodeKind::Struct | NodeKind::Word => {
                return;
            }
            NodeKind::Block => return self.block(node),
            NodeKind::Class => return self.block(self.tree.parts::<2>(node)[1]),
            _ => self.mark(statement.token),
        }
        match (statement.kind, statement.child) {
            (NodeKind::Evaluate, Some(value)) => self.value(value),
            (NodeKind::Print, Some(first)) => self.print(node, first),
            (NodeKind::Return, Some(value)) => self.walker.schedule([Task::Value(value), Task::Return(node)]),
            (NodeKind::Return, None) => self.return_null(),
            (NodeKind::Break, _) => self.leave_by(Exit::Break),
            (NodeKind::Continue, _) => self.leave_by(Exit::Continue),
            (NodeKind::Throw, Some(value)) => self.walker.schedule([Task::Value(value), Task::Finish(node)]),
            (NodeKind::Try, Some(body)) => self.try_statement(body),
            (NodeKind::Use, _) => {
                for module in self.tree.children(node) {
                    self.origin = module;
                    let name = self.name_constant(module);
                    self.emit_marked(Instruction::Use(name));
                    self.record_operand(node);
                }
            }
            (NodeKind::If, Some(first)) => {
                let end = self.new_labels(1);
                self.walker.schedule([Task::Branches(first, end), Task::Bind(end)]);
            }
            (NodeKind::Switch, Some(subject)) => self.switch(node, subject),
            (NodeKind::Function, _) => self.named_function(node),
            _ => self.any_loop(node),
        }
    }

    pub fn branches(&mut self, branch: NodeId, end: Label) {
        let [first] = self.tree.parts(branch);
        let Some(body) = self.tree[first].next else { return self.block(first) };
        self.mark(self.tree[branch].token);
        let mut skip = end;
        if let Some(next) = self.tree[branch].next {
            skip = self.new_labels(1);
            self.walker.schedule([Task::Jump(end, branch), Task::Bind(skip), Task::Branches(next, end)]);
        }
        self.block(body);
        self.jump_if(false, first, skip);
    }
}
