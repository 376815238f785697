//! A `switch`: its dispatch, its cases and its table.

use zengl_bytecode::Instruction;

use super::exits::Exit;
use super::{Assembler, Label, Task};
use crate::symbols::{Cases, Meaning};
use crate::{NodeId, TokenKind};

impl<'a> Assembler<'a> {
    /// The labels of a `switch` are its end, its table, and then its cases.
    pub fn switch(&mut self, node: NodeId, subject: NodeId) {
        let end = self.new_labels(self.tree.children(node).count() + 1);
        self.exits.push(self.exits.current().with(Exit::Break, end));
        self.walker.schedule([Task::Table(node, end + 2)]);
        if let Some(first) = self.tree[subject].next {
            self.walker.schedule([Task::Cases(first, end + 2)]);
        }
        self.walker.schedule([Task::Dispatch(node, end + 2)]);
        if let Some(position) = self.cases_of(node).null {
            let other = self.new_labels(1);
            let test = Task::Emit(Instruction::JumpIfNotNull(other), node);
            self.walker.schedule([test, Task::Jump(end + 2 + position, node), Task::Bind(other)]);
            self.read_after(subject, node);
        }
        self.value(subject);
    }

    fn cases_of(&self, switch: NodeId) -> &'a Cases {
        let Meaning::Switch(index) = self.symbols.meaning(switch) else {
            unreachable!("the scan sorts the cases")
        };
        &self.symbols.switches[index as usize]
    }

    pub fn dispatch(&mut self, switch: NodeId, first_case: Label) {
        self.origin = switch;
        let Cases { by_text, sorted, .. } = self.cases_of(switch);
        let mut cases = self.tree.children(switch).skip(1);
        let default = cases.position(|case| self.tokens[self.tree[case].token].kind == TokenKind::Default);
        let table = first_case - 1;
        let otherwise = default.map_or(first_case - 2, |position| first_case + position as Label);
        self.emit_marked(match by_text {
            true => Instruction::SwitchText { table, otherwise },
            false => Instruction::Switch { table, otherwise },
        });
        let count = self.pool.integer(sorted.len() as i64);
        self.emit(Instruction::Long(count, count));
        if let (false, Some(lowest), Some(highest)) = (by_text, sorted.first(), sorted.last()) {
            let range = Instruction::Long(self.pool.constant(&lowest.0), self.pool.constant(&highest.0));
            self.emit(range);
        }
    }

    pub fn cases(&mut self, case: NodeId, label: Label) {
        self.bind(label);
        if let Some(next) = self.tree[case].next {
            self.walker.schedule([Task::Cases(next, label + 1)]);
        }
        self.block(self.tree.last_part(case));
    }

    pub fn table(&mut self, switch: NodeId, first_case: Label) {
        self.origin = switch;
        self.mark(self.tree[switch].last_token);
        self.emit(Instruction::Jump(first_case - 2));
        self.bind(first_case - 1);
        let cases: Vec<NodeId> =
            self.tree.children(switch).skip(1).filter(|_| self.recorder.is_some()).collect();
        for (value, position) in &self.cases_of(switch).sorted {
            let address = self.pool.integer(self.labels[(first_case + position) as usize].into());
            let entry = Instruction::Long(address, self.pool.constant(value));
            self.emit(entry);
            if let Some(&case) = cases.get(*position as usize) {
                let constant = self.direct_operand(self.tree.parts::<1>(case)[0]);
                constant.into_iter().chain([case]).for_each(|node| self.record_operand(node));
            }
        }
        self.exits.pop();
        self.bind(first_case - 2);
    }
}
