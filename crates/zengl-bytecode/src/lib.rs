//! What the compiler writes and the VM reads: instructions, programs, and the check between them.

mod class;
pub mod file;
mod forms;
mod instruction;
pub mod listing;
mod member;
mod operand;
mod pool;
mod program;
mod verify;

pub use class::{Class, ClassId};
pub use forms::{FORMS, Form};
pub use instruction::{Address, BinaryOperator, Instruction, Register, Source, Step, Variable};
pub use member::{Member, MemberId, MemberKind, Scalar, ScalarType};
pub use pool::PoolBuilder;
pub use program::{Constant, ConstantId, FunctionNames, LineEntry, Program};
pub use verify::{
    Capture, Entry, Function, FunctionId, Handler, StackShape, StackShapeId, Verified, VerifyError, verify,
};
