//! One sentence on what a step did, with the values that it worked on.

use zengl_bytecode::listing::{VariableNames, instruction_text};
use zengl_bytecode::{BinaryOperator, Instruction as I, Register, Source, Variable, Verified};
use zengl_vm::semantics::symbol;

use crate::machine::{Cell, Machine};

/// How many changed variables a sentence names.
const MOST_NAMED: usize = 3;

/// `count` instructions lead from `before` to `after`.
pub fn sentence(code: &Verified, before: &Machine, after: &Machine, count: u64) -> String {
    let instruction = code.program().code[before.address as usize];
    match (count, before.line) {
        (0, _) => "Nothing has run yet.".to_owned(),
        (1, _) => {
            let text = instruction_text(code.program(), instruction);
            let deed =
                deed(code, instruction, before, after).unwrap_or_else(|| effects(instruction, before, after));
            format!("{text} {deed}.")
        }
        (_, line) => {
            let start = line.map_or("The step".to_owned(), |line| format!("Line {line}"));
            format!("{start} ran {count} instructions{}.", consequences(before, after))
        }
    }
}

fn register(machine: &Machine, register: Register) -> &str {
    &machine.registers[register as usize].value
}

/// What an instruction means, where that says more than what it changed.
fn deed(code: &Verified, instruction: I, before: &Machine, after: &Machine) -> Option<String> {
    let (ax, bx, result) =
        (register(before, Register::Ax), register(before, Register::Bx), register(after, Register::Ax));
    let called = |register: Register| &after.registers[register as usize].role;
    let (top, next, name) = (after.stack.last(), after.address, name_at(code, before));
    let has_jumped = next != before.address + 1;
    Some(match instruction {
        _ if after.depth > before.depth => format!("called {}, which starts at {next}", after.function),
        I::Return | I::ReturnNull if before.depth == after.depth + 1 => {
            format!(
                "dropped the frame of {}, restored ARG and LOC, and went back to {next} with {result} in AX",
                before.function
            )
        }
        I::Try(handler) => format!("noted that an error goes to {handler} from now on"),
        I::EndTry => "dropped the innermost handler".to_owned(),
        I::Throw => format!("threw {ax}, which the handler at {next} has received"),
        I::Closure(entry) => {
            format!("made a function that starts at {entry}, with the captures listed after it")
        }
        I::Call(_) | I::CallValue(_) | I::CallMethod(_) | I::CallMethodOf(..) if !has_jumped => {
            format!("ran that module function on the arguments, dropped its frame, and left {result} in AX")
        }
        I::Load(to, Source::Constant(_)) => format!("put {} in {}", register(after, to), called(to)),
        I::Load(to, Source::Variable(_)) => {
            format!("copied {name}, which is {}, to {}", register(after, to), called(to))
        }
        I::Load(Register::Arg, _) => {
            format!("made ARG point to the arguments, at position {}", register(after, Register::Arg))
        }
        I::Load(to, Source::Register(from)) => {
            format!("copied {} from {} to {}", register(after, to), called(from), called(to))
        }
        I::Store(_) if !has_jumped => format!("stored {ax} in {name}"),
        I::Push(Register::Ax | Register::Bx) => format!("pushed {} on the stack", top?.value),
        I::Push(saved) => format!("saved {}, which is {}, on the stack", called(saved), top?.value),
        I::PushInteger(_) => format!("pushed the {} {}", top?.role, top?.value),
        I::PushLocal => format!("made room on the stack for {}", name_of(top?)),
        I::Pop(to) => format!("popped {} into {}", register(after, to), called(to)),
        I::Reset(to) => {
            let marked = match to {
                Register::ArgTmp => ", where the arguments will start",
                Register::Loc => ", where the locals will start",
                Register::ArrayItem => ", where the indexes will start",
                _ => "",
            };
            format!("set {} to {}, the height of the stack{marked}", called(to), register(after, to))
        }
        I::Binary(operator) if !has_jumped => {
            let operator = if operator == BinaryOperator::AddAssign { BinaryOperator::Add } else { operator };
            format!("computed {ax} {} {bx} and left {result} in AX", symbol(operator))
        }
        I::Jump(_) => format!("jumped to {next}"),
        I::JumpIfFalse(_)
        | I::JumpIfTrue(_)
        | I::JumpIfNotNull(_)
        | I::Switch { .. }
        | I::SwitchText { .. } => {
            format!(
                "{}, since AX is {ax}",
                if has_jumped { format!("jumped to {next}") } else { "did not jump".into() }
            )
        }
        I::IterNext(_) if has_jumped => format!("found no more elements, and jumped to {next}"),
        I::IterNext(_) => "moved on to the next element".to_owned(),
        I::FunctionEntry(_) => match after.height().saturating_sub(before.height()) {
            0 => format!("began {}, which lacks no argument", after.function),
            missing => {
                format!("began {}, and added {}", after.function, counted(missing, "missing argument"))
            }
        },
        I::Print(Source::Register(from)) if !has_jumped => format!("printed {}", register(before, from)),
        I::Print(Source::Variable(_)) if !has_jumped => format!("printed {name}"),
        I::Print(_) if !has_jumped => "printed that, and a line end".to_owned(),
        I::Use(_) if !has_jumped => "loaded that module".to_owned(),
        _ => return None,
    })
}

/// All that an instruction changed.
fn effects(instruction: I, before: &Machine, after: &Machine) -> String {
    let mut clauses = Vec::new();
    match after.height().checked_sub(before.height()) {
        Some(0) => {}
        Some(pushed) => clauses.push(format!("pushed {}", counted(pushed, "item"))),
        None => clauses.push(format!("popped {}", counted(before.height() - after.height(), "item"))),
    }
    clauses.extend(assignments(before, after));
    if register(before, Register::Ax) != register(after, Register::Ax) || instruction.variable().is_some() {
        clauses.push(format!("left {} in AX", register(after, Register::Ax)));
    }
    if after.address != before.address + 1 {
        clauses.push(format!("went on at {}", after.address));
    }
    if clauses.is_empty() { "changed no value".to_owned() } else { joined(&clauses) }
}

/// What a stretch of instructions did to calls and variables.
fn consequences(before: &Machine, after: &Machine) -> String {
    let mut clauses = vec![String::new()];
    if after.depth > before.depth {
        clauses.push(format!("called {}", after.function));
    } else if after.depth < before.depth {
        clauses.push(format!("returned to {}", after.function));
    }
    clauses.extend(assignments(before, after));
    joined(&clauses)
}

fn assignments(before: &Machine, after: &Machine) -> Vec<String> {
    let after = after.compared_with(before);
    let changed = after
        .globals
        .iter()
        .chain(&after.stack)
        .chain(&after.captures)
        .filter(|cell| cell.is_changed && !cell.name.is_empty());
    let set = changed.filter(|cell| cell.value != zengl_debugger::show::UNSET).take(MOST_NAMED);
    set.map(|cell| format!("set {} to {}", cell.name, cell.value)).collect()
}

fn joined(clauses: &[String]) -> String {
    match clauses {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => clauses.concat(),
    }
}

fn counted(count: usize, singular: &str) -> String {
    format!("{count} {singular}{}", if count == 1 { "" } else { "s" })
}

fn name_of(cell: &Cell) -> &str {
    if cell.name.is_empty() { &cell.role } else { &cell.name }
}

/// The variable that the next instruction names, as the script calls it if that is known.
fn name_at(code: &Verified, machine: &Machine) -> String {
    let mut names = VariableNames::new(code.program());
    let name = (0..=machine.address).map(|address| names.next(address)).last().flatten();
    let variable = code.program().code[machine.address as usize].variable();
    name.map(str::to_owned).or_else(|| variable.as_ref().map(Variable::to_string)).unwrap_or_default()
}
