//! Checks a decoded program before it runs.
//!
//! A `.zlc` file can be damaged or hand-made, so nothing in it is believed. After this pass every
//! index is in range, every jump lands on an instruction of its own function, and all paths to an
//! instruction agree on the shape of the stack. The VM relies on these facts and accepts only a
//! [`Verified`] program, which no other module can construct. The time taken is linear in the code.

mod classes;
mod closures;
mod flow;
mod operands;
mod shape;
mod switches;

use std::fmt;
use std::ops::Range;

pub use closures::Capture;
pub use shape::{Entry, StackShape, StackShapeId};

use crate::{Address, Class, ClassId, Constant, ConstantId, Instruction, Program};

/// Checks `program`, and keeps what the check finds out about it.
pub fn verify(program: Program) -> Result<Verified, VerifyError> {
    let mut functions = operands::check(&program)?;
    let mut flow = flow::Flow::new(&program, classes::Classes::check(&program, &functions)?);
    for function in &mut functions {
        flow.check(function)?;
    }
    let flow::Flow { shapes, shape_at, runs, takes_addresses, classes, .. } = flow;
    let instances = classes.instances;
    Ok(Verified { program, functions, shapes, shape_at, runs, takes_addresses, instances })
}

/// Why a program was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The instruction at fault.
    pub address: Address,
    /// What is wrong with it.
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "instruction {}: {}", self.address, self.message)
    }
}

impl std::error::Error for VerifyError {}

#[cold]
fn refuse<T>(address: Address, message: impl Into<String>) -> Result<T, VerifyError> {
    Err(VerifyError { address, message: message.into() })
}

/// A program that is safe to run.
#[derive(Debug)]
pub struct Verified {
    program: Program,
    functions: Vec<Function>,
    shapes: shape::Shapes,
    shape_at: Vec<StackShapeId>,
    runs: Vec<Range<Address>>,
    takes_addresses: bool,
    instances: classes::InstanceSlots,
}

/// An index into [`Verified::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

impl FunctionId {
    /// The code that instruction 0 reaches.
    pub const TOP_LEVEL: Self = Self(0);
}

/// A function, or the top level, as the code shows it.
#[derive(Clone, Debug)]
pub struct Function {
    /// The address of its `FUNARG`; 0 for the top level.
    pub entry: Address,
    /// The first instruction after `FUNARG`, `ARG_SET` and `PUSH_LOC`.
    pub body: Address,
    /// The number of parameters.
    pub parameters: u32,
    /// The number of locals.
    pub locals: u32,
    /// The number of captures.
    pub captures: u32,
    /// For an anonymous function, the address of the one `CLOSURE` that makes it. Nothing else enters it.
    pub made_at: Option<Address>,
    /// Whether its code makes a reference, or shares or renews a variable.
    pub takes_addresses: bool,
    runs: Range<usize>,
}

fn function_at(functions: &[Function], entry: Address) -> Option<FunctionId> {
    let index = functions[1..].binary_search_by_key(&entry, |function| function.entry).ok()?;
    Some(FunctionId(index as u32 + 1))
}

/// Where an error goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The instruction that receives it in AX.
    pub address: Address,
    /// The stack there, which is what the failing instruction has under the handler.
    pub shape: StackShapeId,
}

impl Verified {
    /// The program that was checked.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The top level, and then the functions in order of address.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// One function.
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    /// The function whose `FUNARG` is at `entry`.
    pub fn function_at(&self, entry: Address) -> Option<FunctionId> {
        function_at(&self.functions, entry)
    }

    /// The function or `Class.method` with this name. It is never an anonymous one, which needs its closure.
    pub fn function_named(&self, name: &[u8]) -> Option<FunctionId> {
        let names = self.program.functions.iter().find(|names| names.name.as_bytes() == name)?;
        self.function_at(names.entry).filter(|&id| self.function(id).made_at.is_none())
    }

    /// What `cap(0)`, `cap(1)` and so on of a function are.
    pub fn captures(&self, id: FunctionId) -> impl Iterator<Item = Capture> {
        self.function(id).made_at.into_iter().flat_map(|at| closures::captures(&self.program.code, at))
    }

    /// One class.
    pub fn class(&self, id: ClassId) -> &Class {
        &self.program.classes[id.0 as usize]
    }

    /// The slot for each value that a reachable `NEW_INSTANCE` with these operands pops, the lowest on the stack first.
    pub fn instance_slots(&self, class: ClassId, fields: ConstantId) -> &[u32] {
        &self.instances[&(class, fields)]
    }

    /// The innermost handler of the instruction at `address` in its own function, if it has a shape and a handler.
    pub fn handler_at(&self, address: Address) -> Option<Handler> {
        let handler = self.shape(self.shape_at(address)?.handler);
        let Entry::Handler(address) = handler.top else { return None };
        Some(Handler { address, shape: handler.below })
    }

    /// The stretches of a function's body that can be reached, in order of address.
    pub fn body(&self, id: FunctionId) -> &[Range<Address>] {
        &self.runs[self.function(id).runs.clone()]
    }

    /// Whether any code makes a reference, or shares or renews a variable.
    pub fn takes_addresses(&self) -> bool {
        self.takes_addresses
    }

    /// The stack before the instruction at `address`. There is none for code that is never reached,
    /// or in the middle of a sequence that is checked as a whole (see [`Self::width`]).
    pub fn shape_at(&self, address: Address) -> Option<&StackShape> {
        let id = self.shape_at[address as usize];
        id.is_known().then(|| self.shape(id))
    }

    /// The most slots that any stack takes.
    pub fn max_stack_height(&self) -> u32 {
        self.shapes.max_stack_height()
    }

    /// One shape of the stack.
    pub fn shape(&self, id: StackShapeId) -> &StackShape {
        &self.shapes[id]
    }

    /// One constant.
    pub fn constant(&self, id: ConstantId) -> &Constant {
        &self.program.constants[id.0 as usize]
    }

    /// The number of instructions from `address` on that act as one: the opening of a call (3) or of an
    /// element access (2), the end of a call from the push of its return address (4), and a `CLOSURE` with its captures.
    pub fn width(&self, address: Address) -> u32 {
        flow::width(&self.program.code, address)
    }

    /// The table of the `SWITCH` or `SWITCH_TEXT` at `address`: each value with its target, in order.
    pub fn cases(&self, address: Address) -> impl Iterator<Item = (&Constant, Address)> {
        switches::table(&self.program, address)
            .unwrap_or(0..0)
            .filter_map(|at| switches::case(&self.program, at))
    }

    /// Calls `visit` with each address that the instruction at `address` may jump to in its own
    /// function, and tells whether it may also go on to what follows it. A `TRY` counts as jumping to its handler.
    pub fn jumps(&self, address: Address, mut visit: impl FnMut(Address)) -> bool {
        match self.program.code[address as usize] {
            Instruction::Jump(target) => {
                visit(target);
                false
            }
            Instruction::JumpIfFalse(target)
            | Instruction::JumpIfTrue(target)
            | Instruction::JumpIfNotNull(target)
            | Instruction::Try(target)
            | Instruction::IterNext(target) => {
                visit(target);
                true
            }
            Instruction::Switch { otherwise, .. } | Instruction::SwitchText { otherwise, .. } => {
                self.cases(address).for_each(|(_, target)| visit(target));
                visit(otherwise);
                false
            }
            Instruction::Return | Instruction::ReturnNull | Instruction::Throw | Instruction::End => false,
            _ => true,
        }
    }
}
