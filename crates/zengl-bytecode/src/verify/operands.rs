//! The checks that need no control flow: tables are in order, and operands name things that exist.

use super::{Function, VerifyError, refuse};
use crate::{Address, Constant, ConstantId, Instruction, MemberKind, Program, Source, Variable};

/// Keeps every count that is derived from the code well inside 32 bits.
const MAX_INSTRUCTIONS: usize = 1 << 30;
const MAX_PARAMETERS: u32 = 1 << 26;
const MAX_STRUCT_SIZE: u64 = 1 << 32;

/// Checks every instruction, reachable or not, and finds the functions.
pub(super) fn check(program: &Program) -> Result<Vec<Function>, VerifyError> {
    check_tables(program)?;
    let mut functions = vec![function(0, 0, 0, 0)];
    let mut makes_functions = false;
    for (address, &instruction) in (0..).zip(&program.code) {
        if let Some(problem) = problem(program, instruction) {
            return refuse(address, problem);
        }
        match instruction {
            Instruction::FunctionEntry(parameters) => {
                functions.push(prologue(&program.code, address, parameters)?)
            }
            Instruction::Closure(_) | Instruction::Function(_) => makes_functions = true,
            _ => {}
        }
    }
    if makes_functions {
        super::closures::link(&program.code, &mut functions)?;
    }
    Ok(functions)
}

fn check_tables(program: &Program) -> Result<(), VerifyError> {
    let fits = |size: u64| size <= MAX_STRUCT_SIZE;
    if program.code.is_empty() {
        refuse(0, "there is no code; a program needs at least an END")
    } else if program.code.len() > MAX_INSTRUCTIONS {
        refuse(0, "there are too many instructions")
    } else if !program.lines.is_sorted_by_key(|entry| entry.address) {
        refuse(0, "the line table is out of order")
    } else if let Some(entry) = program.lines.iter().find(|entry| entry.file as usize >= program.files.len())
    {
        refuse(entry.address, "its line is in a file that the program does not name")
    } else if !program.functions.is_sorted_by_key(|function| function.entry) {
        refuse(0, "the function names are out of order")
    } else if !program
        .members
        .iter()
        .all(|member| fits(member.offset) && !matches!(member.kind, MemberKind::Array(size) if !fits(size)))
    {
        refuse(0, "a struct member reaches beyond 4 GiB")
    } else {
        Ok(())
    }
}

#[inline]
fn problem(program: &Program, instruction: Instruction) -> Option<&'static str> {
    use Instruction as I;
    let get = |id: ConstantId| program.constants.get(id.0 as usize);
    let missing = |id| get(id).is_none().then_some("there is no such constant");
    let at_least = |id, least| matches!(get(id), Some(&Constant::Integer(n)) if n >= least);
    match instruction {
        I::Load(_, Source::Constant(id)) | I::Print(Source::Constant(id)) | I::DefaultArgument(_, id) => {
            missing(id)
        }
        I::Long(first, second) => missing(first).or(missing(second)),
        I::CallValue(name) if get(name) == Some(&Constant::Null) => None,
        I::CallMethodOf(_, class) | I::NewInstance(class, _) if class.0 as usize >= program.classes.len() => {
            Some("there is no such class")
        }
        I::Use(text)
        | I::Call(text)
        | I::PushField(_, text)
        | I::PushName(text)
        | I::NewInstance(_, text)
        | I::Format(text)
        | I::ModuleFunction(text)
        | I::CallValue(text)
        | I::CallMethod(text)
        | I::CallMethodOf(text, _) => {
            (!matches!(get(text), Some(Constant::String(_)))).then_some("the constant must be a string")
        }
        I::PushStride { size, length } => (!at_least(size, 1) || !at_least(length, 0))
            .then_some("a stride needs a size from 1 up and a length from 0 up"),
        I::PushMember(id) => (id.0 as usize >= program.members.len()).then_some("there is no such member"),
        I::FunctionEntry(parameters) => (parameters > MAX_PARAMETERS).then_some("too many parameters"),
        _ => match instruction.variable() {
            Some(Variable::Global(n)) if n as usize >= program.globals.len() => {
                Some("there is no such global")
            }
            _ => None,
        },
    }
}

fn prologue(code: &[Instruction], entry: Address, parameters: u32) -> Result<Function, VerifyError> {
    let mut at = entry + 1;
    while let Some(&Instruction::DefaultArgument(parameter, _)) = code.get(at as usize) {
        if parameter >= parameters {
            return refuse(at, format!("arg({parameter}) is beyond the {parameters} of FUNARG"));
        }
        at += 1;
    }
    let locals =
        code[at as usize..].iter().take_while(|&&next| next == Instruction::PushLocal).count() as u32;
    Ok(function(entry, at + locals, parameters, locals))
}

fn function(entry: Address, body: Address, parameters: u32, locals: u32) -> Function {
    Function {
        entry,
        body,
        parameters,
        locals,
        captures: 0,
        made_at: None,
        takes_addresses: false,
        runs: 0..0,
    }
}
