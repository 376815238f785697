//! Text that is joined from parts.

use zengl_bytecode::{BinaryOperator, Instruction, Register, Source};

use super::{Assembler, Task};
use crate::{NodeId, TokenKind};

const JOIN: Instruction = Instruction::Binary(BinaryOperator::Add);

impl Assembler<'_> {
    pub fn print(&mut self, statement: NodeId, first: NodeId) {
        let second = self.tree[first].next;
        if second.is_none()
            && let Some(source) = self.direct_source(first)
        {
            return self.emit(Instruction::Print(source));
        }
        self.walker.schedule([Task::Finish(statement)]);
        match second {
            Some(second) => {
                self.walker.schedule([Task::PrintParts(statement, second)]);
                self.shown(first);
            }
            None => self.value(first),
        }
    }

    pub fn print_parts(&mut self, statement: NodeId, part: NodeId) {
        self.origin = statement;
        if let Some(next) = self.tree[part].next {
            self.walker.schedule([Task::PrintParts(statement, next)]);
        }
        let space = self.pool.string(b" ");
        self.emit(Instruction::Load(Register::Bx, Source::Constant(space)));
        self.emit(JOIN);
        self.join(part);
    }

    /// Starts on a formatted string, and gives its first part.
    pub fn start_format(&mut self, string: NodeId) -> Option<NodeId> {
        let Some(first) = self.tree[string].child else {
            let empty = self.pool.string(b"");
            self.emit(Instruction::Load(Register::Ax, Source::Constant(empty)));
            return None;
        };
        if let Some(second) = self.tree[first].next {
            self.walker.schedule([Task::FormatParts(second)]);
        }
        Some(first)
    }

    pub fn format_parts(&mut self, part: NodeId) {
        if let Some(next) = self.tree[part].next {
            self.walker.schedule([Task::FormatParts(next)]);
        }
        self.walker.schedule([Task::RightOperand(part), Task::Emit(JOIN, part)]);
    }

    pub fn finish_hole(&mut self, hole: NodeId) {
        let directive =
            self.tree.children(hole).nth(1).map(|text| self.tokens.value(self.syntax.token(text)));
        let instruction =
            directive.map_or(Instruction::Show, |text| Instruction::Format(self.pool.constant(text)));
        self.emit_marked(instruction);
    }

    fn is_text(&self, part: NodeId) -> bool {
        matches!(self.syntax.token(part).kind, TokenKind::String | TokenKind::FormatStart)
    }

    /// Leaves the text of `part` in AX.
    fn shown(&mut self, part: NodeId) {
        if !self.is_text(part) {
            self.walker.schedule([Task::Emit(Instruction::Show, part)]);
        }
        self.value(part);
    }

    /// Joins the text of `part` to that in AX.
    fn join(&mut self, part: NodeId) {
        self.walker.schedule([Task::Emit(JOIN, part)]);
        if self.is_text(part) {
            return self.right_operand(part);
        }
        self.set_left_operand_aside(part);
        self.shown(part);
    }
}
