//! Writes the instructions of a script that has no errors.
//!
//! Code that must come after a node's children is scheduled on the walker as a [`Task`]. Jumps name
//! labels until the end, when every label has an address.

mod calls;
mod exits;
mod expressions;
mod functions;
mod literals;
mod loops;
mod origins;
mod paths;
mod statements;
mod switches;
mod text;
mod tries;

pub use origins::Origin;
pub(crate) use origins::Recorder;
use zengl_bytecode::{
    Address, ConstantId, FunctionNames, Instruction, LineEntry, PoolBuilder, Program, Variable,
};

use crate::symbols::Meaning;
use crate::walker::Walker;
use crate::{Analysis, Locator, NodeId, Symbols, Syntax, TokenId, Tokens, Tree};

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
    /// Pushes this argument or element and those after it.
    Arguments(NodeId),
    /// Pushes this entry of a map or instance and those after it; with `true`, their keys too.
    Entries(NodeId, bool),
    /// Begins the call sequence, once the function is on the stack.
    OpenCall(NodeId),
    /// Stores the values on the stack in this place and those after it.
    Places(NodeId),
    /// Pushes the elements that an unpacking stores.
    Unpack(NodeId),
    /// Joins this part of a formatted string and those after it to the text in AX.
    FormatParts(NodeId),
    /// Joins this part of a `print` and those after it to the text in AX.
    PrintParts(NodeId, NodeId),
    /// Pushes this step of a path and those after it.
    Steps(NodeId),
    /// Begins the element sequence of a path, after keeping its head if that needs a temporary.
    StartPath(NodeId),
    /// The same, once the head is where it belongs.
    OpenPath(NodeId),
    /// Stores the value under the indexes of this path.
    SetElement(NodeId),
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
    /// Ends a turn of a loop, with the label that `continue` goes to.
    EndTurn(NodeId, Label),
    /// Closes a loop, with the label of its top.
    EndLoop(NodeId, Label),
    /// Ends the block of a `try` and starts this `catch`, with the label of the handler.
    Catch(NodeId, Label),
    /// Ends what this `finally` guards and starts its block, with the label of the handler.
    Finally(NodeId, Label),
    /// Goes on by the way on which this `finally` was entered.
    EndFinally(NodeId),
    /// Leaves the function with the value in AX.
    Return(NodeId),
    /// The anonymous functions of a named one, or of the top level, from this position on.
    AnonymousFunctions(Option<u32>, u32),
    /// Goes back to the top level after the code of a function, with the label that leads past it.
    EndFunctions(Label),
}

pub(crate) fn assemble(analysis: &Analysis, recorder: Option<&mut Recorder>) -> Program {
    let Analysis { syntax, symbols } = analysis;
    let globals = symbols.variables.iter().filter(|variable| matches!(variable.place, Variable::Global(_)));
    let mut globals: Vec<_> = globals.map(|variable| syntax.tokens.names[variable.name].to_owned()).collect();
    let mut assembler = Assembler {
        global_count: globals.len() as u32,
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
        exits: exits::Exits::default(),
        function: None,
        origin: Tree::ROOT,
        recorder,
    };
    assembler.top_level();
    while let Some(task) = assembler.walker.next() {
        assembler.run(task);
    }
    assembler.resolve_jumps();
    let classes = assembler.classes();
    let Assembler { code, lines, functions, pool, .. } = assembler;
    let (constants, members) = pool.finish();
    globals.extend((0..symbols.top_level.temporaries).map(functions::temporary_name));
    Program {
        code,
        constants,
        members,
        classes,
        globals,
        functions,
        files: syntax.sources.relative_names(),
        lines,
    }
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
    exits: exits::Exits,
    /// The function being written, unless that is the top level.
    function: Option<u32>,
    /// How many globals the script has of its own.
    global_count: u32,
    /// The node being written.
    origin: NodeId,
    recorder: Option<&'a mut Recorder>,
}

impl<'a> Assembler<'a> {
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
            Task::Entries(node, with_keys) => self.entries(node, with_keys),
            Task::OpenCall(node) => self.open_call(node),
            Task::Places(node) => self.places(node),
            Task::Unpack(node) => self.unpack(node),
            Task::FormatParts(node) => self.format_parts(node),
            Task::PrintParts(statement, part) => self.print_parts(statement, part),
            Task::Steps(node) => self.steps(node),
            Task::StartPath(node) => self.start_path(node),
            Task::OpenPath(node) => self.open_path(node),
            Task::SetElement(node) => self.set_element(node),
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
            Task::EndTurn(node, next) => self.end_turn(node, next),
            Task::EndLoop(node, top) => self.end_loop(node, top),
            Task::Catch(node, handler) => self.catch(node, handler),
            Task::Finally(node, handler) => self.finally(node, handler),
            Task::EndFinally(node) => self.end_finally(node),
            Task::Return(node) => {
                self.origin = node;
                self.leave_by(exits::Exit::Return);
            }
            Task::AnonymousFunctions(holder, position) => self.anonymous_functions(holder, position),
            Task::EndFunctions(after) => {
                self.function = None;
                self.bind(after);
            }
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
        if self.recorder.is_some() {
            self.record(instruction);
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
        self.symbols.place_in(self.function, variable)
    }

    fn name_of(&self, node: NodeId) -> &'a str {
        &self.tokens.names[self.tokens[self.tree[node].token].name()]
    }

    /// The name at `node` as a string of the program.
    fn name_constant(&mut self, node: NodeId) -> ConstantId {
        self.pool.string(self.name_of(node).as_bytes())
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
        | Function(target)
        | Closure(target)
        | Try(target)
        | IterNext(target) => [Some(target), None],
        Switch { table, otherwise } | SwitchText { table, otherwise } => [Some(table), Some(otherwise)],
        _ => [None, None],
    }
}
