//! Statements and functions.

use zengl_bytecode::{BinaryOperator, FunctionNames, Instruction, Source};

use super::{Assembler, Label, Task};
use crate::symbols::{Cases, Meaning};
use crate::{NodeId, NodeKind, TokenKind};

impl<'a> Assembler<'a> {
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
            NodeKind::Declare | NodeKind::Global | NodeKind::Struct | NodeKind::Word => return,
            NodeKind::Block => return self.block(node),
            NodeKind::Class => return self.block(self.tree.parts::<2>(node)[1]),
            _ => self.mark(statement.token),
        }
        match (statement.kind, statement.child) {
            (NodeKind::Evaluate, Some(value)) => self.value(value),
            (NodeKind::Print, Some(first)) => self.print(node, first),
            (NodeKind::Return, Some(value)) => {
                self.walker.schedule([Task::Value(value), Task::Emit(Instruction::Return, node)]);
            }
            (NodeKind::Return, None) => self.emit(Instruction::ReturnNull),
            (NodeKind::Break, _) => {
                self.emit(Instruction::Jump(self.break_labels[self.break_labels.len() - 1]))
            }
            (NodeKind::Continue, _) => {
                self.emit(Instruction::Jump(self.continue_labels[self.continue_labels.len() - 1]));
            }
            (NodeKind::Use, _) => {
                for module in self.tree.children(node) {
                    self.origin = module;
                    let name = self.pool.string(self.name_of(module).as_bytes());
                    self.emit_marked(Instruction::Use(name));
                }
            }
            (NodeKind::If, Some(first)) => {
                let end = self.new_labels(1);
                self.walker.schedule([Task::Branches(first, end), Task::Bind(end)]);
            }
            (NodeKind::Switch, Some(subject)) => self.switch(node, subject),
            (NodeKind::Function, _) => self.function(node),
            _ => self.any_loop(node),
        }
    }

    pub fn name_of(&self, node: NodeId) -> &'a str {
        &self.tokens.names[self.tokens[self.tree[node].token].name()]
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

    /// Every loop runs in text order, and has one backward jump, at its end.
    fn any_loop(&mut self, node: NodeId) {
        let top = self.new_labels(3);
        let (next, end) = (top + 1, top + 2);
        self.continue_labels.push(next);
        self.break_labels.push(end);
        self.walker.schedule([Task::EndLoop(node, top)]);
        match self.tree[node].kind {
            NodeKind::While => {
                let [condition, body] = self.tree.parts(node);
                self.bind(top);
                self.walker.schedule([
                    Task::JumpIf(false, condition, end),
                    Task::Statements(body),
                    Task::Bind(next),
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
                    Task::Bind(next),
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
                    Task::Bind(next),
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
                    Task::Bind(next),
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

    pub fn end_loop(&mut self, node: NodeId, top: Label) {
        self.origin = node;
        let kind = self.tree[node].kind;
        if matches!(kind, NodeKind::While | NodeKind::ForIn) {
            self.mark(self.tree[node].last_token);
        }
        if !self.jumps_back_itself(node) {
            self.emit(Instruction::Jump(top));
        }
        self.continue_labels.pop();
        self.end_breakable();
        if kind == NodeKind::ForIn {
            self.emit(Instruction::IterEnd);
        }
    }

    fn end_breakable(&mut self) {
        let end = self.break_labels.pop().expect("the statement pushed its end");
        self.bind(end);
    }

    /// The labels of a `switch` are its end, its table, and then its cases.
    fn switch(&mut self, node: NodeId, subject: NodeId) {
        let end = self.new_labels(self.tree.children(node).count() + 1);
        self.break_labels.push(end);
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
        self.block(self.tree.children(case).last().expect("a case has a block"));
    }

    pub fn table(&mut self, switch: NodeId, first_case: Label) {
        self.origin = switch;
        self.mark(self.tree[switch].last_token);
        self.emit(Instruction::Jump(first_case - 2));
        self.bind(first_case - 1);
        for (value, position) in &self.cases_of(switch).sorted {
            let address = self.pool.integer(self.labels[(first_case + position) as usize].into());
            let entry = Instruction::Long(address, self.pool.constant(value));
            self.emit(entry);
        }
        self.end_breakable();
    }

    fn function(&mut self, node: NodeId) {
        let [name] = self.tree.parts(node);
        let Meaning::Function(id) = self.symbols.meaning(name) else {
            unreachable!("the scan numbers functions")
        };
        let (function, names) = (&self.symbols.functions[id as usize], &self.tokens.names);
        let after = self.new_labels(1);
        self.emit(Instruction::Jump(after));
        self.bind(id);
        let mut variables = String::new();
        for variable in self.symbols.variables_of(id) {
            variables.extend([if variables.is_empty() { "" } else { " " }, &names[variable.name]]);
        }
        self.functions.push(FunctionNames {
            entry: self.here(),
            name: self.symbols.function_name(id, names),
            variables,
        });
        self.emit(Instruction::FunctionEntry(function.parameters));
        let mut body = name;
        for (part, position) in self.tree.children(node).skip(1).zip(0..) {
            if let (NodeKind::Parameter, Some(default)) = (self.tree[part].kind, self.tree[part].child) {
                let Some(Source::Constant(value)) = self.direct_source(default) else {
                    unreachable!("a constant")
                };
                self.origin = part;
                self.emit(Instruction::DefaultArgument(position, value));
            }
            body = part;
        }
        self.origin = node;
        (0..function.locals).for_each(|_| self.emit(Instruction::PushLocal));
        let end = self.tree[node].last_token;
        self.walker.schedule([Task::Mark(end), Task::Emit(Instruction::ReturnNull, node), Task::Bind(after)]);
        self.block(body);
    }
}
