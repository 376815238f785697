//! A picture of the accumulator machine at one moment: its registers, its stack and the globals.

use serde::Serialize;
use zengl_bytecode::{Address, FunctionId, Instruction, Register, Variable};
use zengl_debugger::show::{self, BRIEF};
use zengl_debugger::variables;
use zengl_vm::{Frame, Vm};

/// How many entries from the top of the stack are shown, and how many globals.
const MOST_SHOWN: usize = 300;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    /// The instruction that runs next.
    pub address: Address,
    pub line: Option<u32>,
    pub depth: usize,
    pub function: String,
    pub registers: Vec<Cell>,
    /// The position of the first entry of `stack`.
    pub hidden: usize,
    pub stack: Vec<Cell>,
    /// The position at which each call's frame starts, with its function, outermost first.
    frames: Vec<(usize, String)>,
    /// Those of the running closure.
    pub captures: Vec<Cell>,
    pub globals: Vec<Cell>,
    hidden_globals: usize,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cell {
    /// What the listing calls it, or what it is for.
    pub role: String,
    /// Its name in the script, if it is a variable.
    pub name: String,
    pub value: String,
    pub is_changed: bool,
}

impl Cell {
    fn new(role: impl ToString, name: &str, value: String) -> Self {
        Self { role: role.to_string(), name: name.to_owned(), value, is_changed: false }
    }
}

/// For each entry of the stack, the instruction that pushed it, which tells what the entry is for.
#[derive(Default)]
pub struct Pushers {
    by_position: Vec<Address>,
    previous: Address,
}

impl Pushers {
    /// Must be called before every instruction.
    pub fn follow(&mut self, vm: &Vm) {
        self.by_position.resize(vm.stack().len(), self.previous);
        self.previous = vm.next_instruction();
    }

    fn role(&self, vm: &Vm, position: usize) -> &'static str {
        let address = self.by_position[position];
        match vm.program().program().code[address as usize] {
            Instruction::Push(Register::Arg) => "saved ARG",
            Instruction::Push(Register::Loc) => "saved LOC",
            Instruction::Push(Register::ArrayItem) => "saved ARRAY_ITEM",
            Instruction::PushInteger(_) if vm.program().width(address) > 1 => "return address",
            Instruction::IterStart => "iteration",
            Instruction::PushField(..)
            | Instruction::PushName(_)
            | Instruction::PushNext
            | Instruction::PushMember(_) => "index",
            Instruction::PushStride { .. } => "stride",
            _ => "value",
        }
    }
}

impl Machine {
    pub fn of(vm: &Vm, pushers: &Pushers) -> Self {
        let (code, address) = (vm.program(), vm.next_instruction());
        let hidden = vm.stack().len().saturating_sub(MOST_SHOWN);
        let entry =
            |(position, held)| Cell::new(pushers.role(vm, position), "", show::value(vm, &held, BRIEF));
        let mut stack: Vec<Cell> = vm.stack().enumerate().rev().take(MOST_SHOWN).map(entry).collect();
        stack.reverse();
        let frames = label_frames(vm, hidden, &mut stack);
        let globals = variables(code, FunctionId::TOP_LEVEL);
        let own = vm.calls().next().map(|(function, _)| variables(code, function)).unwrap_or_default();
        let captures = own.iter().filter(|(_, place)| matches!(place, Variable::Capture(_)));
        let variable = |&(name, place): &(&str, Variable)| {
            Cell::new(place, name, show::variable(vm, vm.variable(0, place).unwrap_or_default(), BRIEF))
        };
        Self {
            address,
            line: code.program().line_at(address).filter(|entry| entry.file == 0).map(|entry| entry.line),
            depth: vm.calls().len(),
            function: frames.last().map(|frame| frame.1.clone()).unwrap_or_default(),
            registers: show::registers(vm, BRIEF).map(|(name, value)| Cell::new(name, "", value)).into(),
            hidden,
            stack,
            frames,
            captures: captures.take(MOST_SHOWN).map(variable).collect(),
            globals: globals.iter().take(MOST_SHOWN).map(variable).collect(),
            hidden_globals: globals.len().saturating_sub(MOST_SHOWN),
        }
    }

    /// The entry at a position of the whole stack.
    pub fn entry(&self, position: usize) -> Option<&Cell> {
        self.stack.get(position.checked_sub(self.hidden)?)
    }

    pub fn height(&self) -> usize {
        self.hidden + self.stack.len()
    }

    /// This picture, with all marked that differs from `earlier`.
    pub fn compared_with(&self, earlier: &Self) -> Self {
        let mut this = self.clone();
        let registers = this.registers.iter_mut().zip(&earlier.registers);
        let is_same_call = (self.depth, &self.function) == (earlier.depth, &earlier.function);
        let captures = this.captures.iter_mut().zip(&earlier.captures).filter(|_| is_same_call);
        for (cell, before) in registers.chain(captures).chain(this.globals.iter_mut().zip(&earlier.globals)) {
            cell.is_changed = cell.value != before.value;
        }
        for (cell, position) in
            this.stack.iter_mut().zip(self.hidden..).skip_while(|each| each.1 < earlier.hidden)
        {
            cell.is_changed = earlier.entry(position).is_none_or(|before| before.value != cell.value);
        }
        this
    }
}

/// Names the entries that belong to calls, and gives the frames that are in view.
fn label_frames(vm: &Vm, hidden: usize, stack: &mut [Cell]) -> Vec<(usize, String)> {
    let mut frames = Vec::new();
    for ((function, address), (arg, loc)) in vm.calls().zip(vm.frame_positions()) {
        let start = arg.saturating_sub(2);
        let name = Frame::new(vm.program(), function, address).function.unwrap_or("top level");
        frames.push((start, name.to_owned()));
        let mut label = |position: usize, role: &dyn ToString, name: &str| {
            if let Some(cell) = position.checked_sub(hidden).and_then(|index| stack.get_mut(index)) {
                (cell.role, cell.name) = (role.to_string(), name.to_owned());
            }
        };
        if function != FunctionId::TOP_LEVEL {
            (arg..loc - 1).for_each(|position| label(position, &"extra argument", ""));
            for (name, place) in variables(vm.program(), function) {
                match place {
                    Variable::Argument(n) => label(arg + n as usize, &place, name),
                    Variable::Local(n) => label(loc + n as usize, &place, name),
                    _ => {}
                }
            }
            for (position, role) in
                [(start, "saved ARG"), (start + 1, "saved LOC"), (loc - 1, "return address")]
            {
                label(position, &role, "");
            }
        }
        if start <= hidden && hidden > 0 {
            break;
        }
    }
    frames.reverse();
    frames
}
