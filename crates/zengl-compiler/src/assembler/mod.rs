//! Writes the instructions of a script that has no errors.
//!
//! Code that must come after a node's children is scheduled on the walker as a [`Task`]. Jumps name
//! labels until the end, when every label has an address.

mod expressions;
mod paths;
mod statements;
mod text;

use zengl_bytecode::{
    Address, ConstantId, FunctionNames, Instruction, LineEntry, PoolBuilder, Program, Variable,
};

use crate::symbols::Meaning;
use crate::walker::Walker;
use crate::{Analysis, Locator, NodeId, Symbols, Syntax, TokenId, Tokens, Tree};

/// For each instruction, the node that it was written for.
pub type Origins = Vec<NodeId>;

/// An index into the label table. A function's id is the label of its entry.
type Label = u32;

#[derive(Clone, Copy)]
enum Task {
    /// This statement and those after it.
    Statements(NodeId),
    /// This branch of an `if` and those after it, with the end of the whole.
    Branches(NodeId, Label),
    /// This case and those after it, with its label. The labels of the cases are consecutive.
    Cases(NodeId, Label),
    /// Leaves the node's value in AX.
    Value(NodeId),
    /// Leaves the node's value in BX, and keeps AX.
    RightOperand(NodeId),
    /// Jumps to the label if the node's truth is as given.
    JumpIf(bool, NodeId, Label),
    /// Pushes this argument and those after it.
    Arguments(NodeId),
    /// Joins this part of a `print` and those after it to the text in AX.
    PrintParts(NodeId),
    /// Pushes this step of a path and those after it.
    Steps(NodeId),
    /// Begins the element sequence of a path.
    StartPath(NodeId),
    /// Ends the steps of a path into a struct.
    PushMember(NodeId),
    /// What a node does after its operands.
    Finish(NodeId),
    /// The dispatch of a `switch`, with the label of its first case.
    Dispatch(NodeId, Label),
    /// Its table.
    Table(NodeId, Label),
    Emit(Instruction, NodeId),
    Jump(Label, NodeId),
    Bind(Label),
    /// Starts a line entry at this token.
    Mark(TokenId),
    /// Starts a line entry where this expression starts.
    MarkStart(NodeId),
    /// Closes a loop, with the label of its top.
    EndLoop(NodeId, Label),
}

pub(crate) fn assemble(analysis: &Analysis, origins: Option<&mut Origins>) -> Program {
    let Analysis { syntax, symbols } = analysis;
    let mut assembler = Assembler {
        syntax,
        tokens: &syntax.tokens,
        tree: &syntax.tree,
        symbols,
        walker: Walker::starting_with(Task::Emit(Instruction::End, Tree::ROOT)),
        locator: Locator::new(&syntax.sources),
        code: Vec::with_capacity(syntax.tree.node_count() * 2),
        lines: Vec::with_capacity(syntax.tree.node_count()),
        functions: Vec::with_capacity(symbols.functions.len()),
        pool: PoolBuilder::default(),
        literals: vec![None; syntax.tokens.literals.constants().len()],
        labels: vec![0; symbols.functions.len()],
        jumps: Vec::new(),
        break_labels: Vec::new(),
        continue_labels: Vec::new(),
        origin: Tree::ROOT,
        origins,
    };
    assembler.block(Tree::ROOT);
    while let Some(task) = assembler.walker.next() {
        assembler.run(task);
    }
    assembler.resolve_jumps();
    let Assembler { code, lines, functions, pool, .. } = assembler;
    let (constants, members) = pool.finish();
    let globals = symbols.variables.iter().filter(|variable| matches!(variable.place, Variable::Global(_)));
    let globals = globals.map(|variable| syntax.tokens.names[variable.name].to_owned()).collect();
    Program { code, constants, members, globals, functions, files: syntax.sources.relative_names(), lines }
}

struct Assembler<'a> {
    syntax: &'a Syntax,
    tokens: &'a Tokens,
    tree: &'a Tree,
    symbols: &'a Symbols,
    walker: Walker<Task>,
    locator: Locator<'a>,
    code: Vec<Instruction>,
    lines: Vec<LineEntry>,
    functions: Vec<FunctionNames>,
    pool: PoolBuilder,
    /// The program's id for each of the lexer's literals, once it is used.
    literals: Vec<Option<ConstantId>>,
    labels: Vec<Address>,
    /// The instructions that still name labels.
    jumps: Vec<Address>,
    break_labels: Vec<Label>,
    continue_labels: Vec<Label>,
    /// The node being written.
    origin: NodeId,
    origins: Option<&'a mut Origins>,
}

impl Assembler<'_> {
    #[inline]
    fn run(&mut self, task: Task) {
        match task {
            Task::Statements(node) => self.statements(node),
            Task::Branches(node, end) => self.branches(node, end),
            Task::Cases(node, label) => self.cases(node, label),
            Task::Value(node) => self.value(node),
            Task::RightOperand(node) => self.right_operand(node),
            Task::JumpIf(truth, node, label) => self.jump_if(truth, node, label),
            Task::Arguments(node) => self.arguments(node),
            Task::PrintParts(node) => self.print_parts(node),
            Task::Steps(node) => self.steps(node),
            Task::StartPath(node) => self.start_path(node),
            Task::PushMember(node) => self.push_member(node),
            Task::Finish(node) => self.finish(node),
            Task::Dispatch(node, label) => self.dispatch(node, label),
            Task::Table(node, label) => self.table(node, label),
            Task::Emit(instruction, node) => {
                self.origin = node;
                self.emit(instruction);
            }
            Task::Jump(label, node) => {
                self.origin = node;
                self.emit(Instruction::Jump(label));
            }
            Task::Bind(label) => self.bind(label),
            Task::Mark(token) => self.mark(token),
            Task::MarkStart(node) => self.mark(self.tree.first_token(node)),
            Task::EndLoop(node, top) => self.end_loop(node, top),
        }
    }

    fn here(&self) -> Address {
        self.code.len() as Address
    }

    /// Appends an instruction. The addresses in it are labels.
    #[inline]
    fn emit(&mut self, mut instruction: Instruction) {
        if label_operands(&mut instruction)[0].is_some() {
            self.jumps.push(self.here());
        }
        self.code.push(instruction);
        if let Some(origins) = &mut self.origins {
            origins.push(self.origin);
        }
    }

    /// Appends an instruction that can fail, with the position of the node being written.
    #[inline]
    fn emit_marked(&mut self, instruction: Instruction) {
        self.mark(self.tree[self.origin].token);
        self.emit(instruction);
    }

    fn mark(&mut self, token: TokenId) {
        let position = self.locator.position(self.tokens[token].span.start);
        let entry = LineEntry {
            address: self.here(),
            file: position.file,
            line: position.line,
            column: position.column,
        };
        match self.lines.last_mut() {
            Some(last) if last.address == entry.address => *last = entry,
            _ => self.lines.push(entry),
        }
    }

    /// Makes `count` consecutive labels and gives the first.
    fn new_labels(&mut self, count: usize) -> Label {
        self.labels.resize(self.labels.len() + count, 0);
        (self.labels.len() - count) as Label
    }

    fn bind(&mut self, label: Label) {
        self.labels[label as usize] = self.here();
    }

    fn resolve_jumps(&mut self) {
        for &address in &self.jumps {
            for operand in label_operands(&mut self.code[address as usize]).into_iter().flatten() {
                *operand = self.labels[*operand as usize];
            }
        }
    }

    fn variable(&self, node: NodeId) -> Variable {
        let Meaning::Variable(variable) = self.symbols.meaning(node) else {
            unreachable!("the scan resolves variables")
        };
        self.symbols.variables[variable as usize].place
    }
}

#[inline]
fn label_operands(instruction: &mut Instruction) -> [Option<&mut Label>; 2] {
    use Instruction::*;
    match instruction {
        Jump(target)
        | JumpIfFalse(target)
        | JumpIfTrue(target)
        | JumpIfNotNull(target)
        | IterNext(target) => [Some(target), None],
        Switch { table, otherwise } | SwitchText { table, otherwise } => [Some(table), Some(otherwise)],
        _ => [None, None],
    }
}
