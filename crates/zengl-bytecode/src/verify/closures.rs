//! Ties each anonymous function to the one `CLOSURE` that makes it, which says what its captures are.

use super::{Function, VerifyError, function_at, refuse};
use crate::{Address, Instruction, Variable};

/// What a closure takes from the code that makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    /// A variable of that code.
    pub variable: Variable,
    /// Whether it is the variable itself, and not a copy of what it holds.
    pub is_shared: bool,
}

impl Capture {
    pub(super) fn of(instruction: &Instruction) -> Option<Self> {
        match *instruction {
            Instruction::CaptureValue(variable) => Some(Self { variable, is_shared: false }),
            Instruction::CaptureShared(variable) => Some(Self { variable, is_shared: true }),
            _ => None,
        }
    }
}

/// The captures that follow the `CLOSURE` at `at`.
pub(super) fn captures(code: &[Instruction], at: Address) -> impl Iterator<Item = Capture> {
    code[at as usize + 1..].iter().map_while(Capture::of)
}

pub(super) fn link(code: &[Instruction], functions: &mut [Function]) -> Result<(), VerifyError> {
    for (at, &instruction) in (0..).zip(code) {
        let Instruction::Closure(entry) = instruction else { continue };
        let Some(id) = function_at(functions, entry) else {
            return refuse(at, format!("there is no FUNARG at {entry}"));
        };
        let function = &mut functions[id.0 as usize];
        if let Some(earlier) = function.made_at.replace(at) {
            return refuse(at, format!("the CLOSURE at {earlier} makes this function already"));
        }
        function.captures = captures(code, at).count() as u32;
    }
    for (at, &instruction) in (0..).zip(code) {
        match instruction {
            Instruction::Function(entry) => check_named(functions, at, entry)?,
            Instruction::Jump(entry)
                if matches!(code.get(entry as usize), Some(Instruction::FunctionEntry(_))) =>
            {
                check_named(functions, at, entry)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Checks that what starts at `entry` can run without a closure.
pub(super) fn check_named(functions: &[Function], at: Address, entry: Address) -> Result<(), VerifyError> {
    match function_at(functions, entry).map(|id| functions[id.0 as usize].made_at) {
        None => refuse(at, format!("there is no FUNARG at {entry}")),
        Some(Some(_)) => refuse(at, format!("the function at {entry} is reached only through its CLOSURE")),
        Some(None) => Ok(()),
    }
}

/// Checks that `function` has the variable that `instruction` mentions, and may do that to it.
#[inline]
pub(super) fn check_variable(
    code: &[Instruction],
    function: &Function,
    at: Address,
    instruction: Instruction,
) -> Result<(), VerifyError> {
    use Instruction as I;
    let Some(variable) = instruction.variable() else { return Ok(()) };
    let exists = match variable {
        Variable::Global(_) => true,
        Variable::Argument(n) => n < function.parameters,
        Variable::Local(n) => n < function.locals,
        Variable::Capture(n) => n < function.captures,
    };
    if !exists {
        return refuse(at, format!("there is no {variable} here"));
    }
    let (Variable::Capture(n), Some(closure)) = (variable, function.made_at) else { return Ok(()) };
    match instruction {
        I::Load(..) | I::Print(_) | I::GetElement(_) | I::PeekElement(_) | I::CaptureValue(_) => Ok(()),
        I::Renew(_) => refuse(at, "a capture cannot be renewed"),
        _ if matches!(code[(closure + 1 + n) as usize], I::CaptureShared(_)) => Ok(()),
        _ => refuse(at, format!("{variable} is captured by value, so it can only be read")),
    }
}
