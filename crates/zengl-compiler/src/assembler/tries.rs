//! `try`, `catch` and `finally`.

use zengl_bytecode::{Instruction, Register, Source};

use super::exits::{ALL_EXITS, Exit};
use super::expressions::{POP_AX, PUSH_AX};
use super::{Assembler, Label, Task};
use crate::{NodeId, NodeKind};

impl Assembler<'_> {
    /// Each handler has two labels: its own, and that of what follows a `catch` or of a `finally` block.
    pub fn try_statement(&mut self, body: NodeId) {
        let tree = self.tree;
        let part = |kind| tree.siblings(Some(body)).find(|&part| tree[part].kind == kind);
        if let Some(finally) = part(NodeKind::Finally) {
            let (handler, returning) = (self.push_handler(), self.new_labels(1));
            let stubs = self.stubs_for(&[Exit::Break, Exit::Continue]);
            self.exits.push(stubs.with(Exit::Return, returning));
            self.walker.schedule([Task::Finally(finally, handler)]);
        }
        if let Some(catch) = part(NodeKind::Catch) {
            let (handler, stubs) = (self.push_handler(), self.stubs_for(&ALL_EXITS));
            self.exits.push(stubs);
            self.walker.schedule([Task::Catch(catch, handler)]);
        }
        self.block(body);
    }

    fn push_handler(&mut self) -> Label {
        let handler = self.new_labels(2);
        self.emit(Instruction::Try(handler));
        handler
    }

    pub fn catch(&mut self, catch: NodeId, handler: Label) {
        self.origin = catch;
        self.emit(Instruction::EndTry);
        self.emit(Instruction::Jump(handler + 1));
        let stubs = self.exits.pop();
        self.write_stubs(stubs, &ALL_EXITS, &[Instruction::EndTry]);
        self.bind(handler);
        let [variable, body] = self.tree.parts(catch);
        if self.tree[variable].kind == NodeKind::Variable {
            self.origin = variable;
            self.emit_marked(Instruction::Store(self.variable(variable)));
        }
        self.walker.schedule([Task::Bind(handler + 1)]);
        self.block(body);
    }

    pub fn finally(&mut self, finally: NodeId, handler: Label) {
        self.origin = finally;
        let (stubs, mut ways) = (self.exits.pop(), Vec::new());
        self.emit_marked(Instruction::EndTry);
        self.push_way(0, false);
        self.emit(Instruction::Jump(handler + 1));
        for exit in ALL_EXITS {
            if let Some(stub) = self.exits.taken(stubs, exit) {
                ways.push(exit);
                self.bind(stub);
                self.emit(Instruction::EndTry);
                self.push_way(ways.len(), exit == Exit::Return);
                self.emit(Instruction::Jump(handler + 1));
            }
        }
        self.bind(handler);
        self.push_way(ways.len() + 1, true);
        self.bind(handler + 1);
        self.exits.pending.push(ways);
        let stubs = self.stubs_for(&[Exit::Return]);
        self.exits.push(stubs);
        self.walker.schedule([Task::EndFinally(finally)]);
        self.block(self.tree.parts::<1>(finally)[0]);
    }

    /// Pushes a value and the number of a way. A way that has no value in AX pushes its number twice.
    fn push_way(&mut self, way: usize, has_value: bool) {
        let load = Instruction::Load(Register::Ax, Source::Constant(self.pool.integer(way as i64)));
        let code = if has_value { [PUSH_AX, load, PUSH_AX] } else { [load, PUSH_AX, PUSH_AX] };
        code.into_iter().for_each(|instruction| self.emit(instruction));
    }

    pub fn end_finally(&mut self, finally: NodeId) {
        self.origin = finally;
        let (stubs, end) = (self.exits.pop(), self.new_labels(1));
        self.mark(self.tree[finally].last_token + 1);
        self.emit(POP_AX);
        self.emit(Instruction::JumpIfFalse(end));
        for exit in self.exits.pending.pop().unwrap_or_default() {
            let other = self.new_labels(1);
            self.emit(Instruction::SubtractOne);
            self.emit(Instruction::JumpIfTrue(other));
            self.emit(POP_AX);
            self.leave_by(exit);
            self.bind(other);
        }
        self.emit(POP_AX);
        self.emit(Instruction::Throw);
        self.write_stubs(stubs, &[Exit::Return], &[Instruction::Pop(Register::Bx); 2]);
        self.bind(end);
        self.emit(POP_AX);
    }
}
