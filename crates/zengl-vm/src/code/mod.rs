//! Lowered code: what the interpreter runs and the JIT compiles.
//!
//! A call's frame is a row of registers: parameters, locals, captures, registers for AX and BX, and then one register
//! for each slot of the accumulator machine's stack. The top level's variables are the globals, so its
//! loops are as quick as a function's.

mod call_site;
mod display;
mod facts;
mod liveness;
mod op;
mod profile;

use std::cell::Cell;
use std::ops::Range;

pub use call_site::{CallSite, CallTarget, HostMethod};
pub use facts::Changes;
pub use liveness::Liveness;
pub use op::{Location, Op, OpIndex, Operand, Reg, SwitchTable, Var, VarKind};
pub(crate) use profile::Age;
pub use profile::{Events, TypeProfile};
use zengl_bytecode::{Address, FunctionId};

pub use crate::TagSet;
use crate::Value;
use crate::interpreter::ThreadedCode;
pub use crate::semantics::call::Lookup;
pub use crate::semantics::construct::Construct;
pub use crate::semantics::path::{NewContainer, Selector};
pub use crate::value::class::InstanceLayout;
pub use crate::value::function::Callable;

/// One function, or the top level, after lowering.
pub struct Code {
    /// Which function it is.
    pub id: FunctionId,
    /// The first is always [`Op::Enter`].
    pub ops: Vec<Op>,
    /// For each op, the instruction that it comes from.
    pub origins: Vec<Address>,
    /// For each op, what the interpreter has seen of it.
    pub profiles: Vec<Cell<TypeProfile>>,
    /// The tables of its [`Op::Switch`]es.
    pub switches: Vec<SwitchTable>,
    /// The records of its [`Op::CallDynamic`]s.
    pub call_sites: Vec<CallSite>,
    /// For each op, the [`Op::Catch`] that its errors go to.
    pub handlers: Vec<Option<OpIndex>>,
    /// In order of their first ops. `None` if hand-written jumps make loops that do not nest.
    pub loops: Option<Vec<Loop>>,
    /// The registers that are live at each op.
    pub liveness: Liveness,
    /// The number of parameters. A function with captures has its closure as a last one.
    pub parameters: u32,
    /// What references may do to each capture.
    pub captures: Vec<VarKind>,
    /// The number of registers that are variables.
    pub variables: u32,
    /// The number of registers.
    pub registers: u32,
    /// What a parameter gets when its argument is missing, if that is not null. In order of parameter.
    pub missing: Vec<(Reg, Value)>,
    pub(crate) heat: Heat,
    pub(crate) threaded: ThreadedCode,
}

/// A stretch of ops that is entered only at its first, and ends with a jump back to that.
pub struct Loop {
    /// Its ops.
    pub ops: Range<OpIndex>,
    /// The loop around it.
    pub parent: Option<usize>,
    pub(crate) heat: Heat,
}

/// How close a function or loop is to being compiled.
#[derive(Default)]
pub(crate) struct Heat {
    pub level: Cell<i32>,
    /// Whether its ops have had their second round of profiling.
    pub is_reprofiled: Cell<bool>,
    pub is_native: Cell<bool>,
    /// Those from outside the interpreter.
    pub calls: Cell<u8>,
}

impl Code {
    /// What the parameter gets when its argument is missing.
    pub fn missing_argument(&self, parameter: Reg) -> Value {
        let found = self.missing.binary_search_by_key(&parameter, |&(register, _)| register);
        found.map_or(Value::NULL, |index| self.missing[index].1)
    }

    /// The number of parameters that a call has arguments for.
    #[inline(always)]
    pub fn arity(&self) -> u32 {
        self.parameters - u32::from(!self.captures.is_empty())
    }

    /// Whether what `register` holds may be read after the call at `op` has returned or failed.
    pub fn outlives_call(&self, op: OpIndex, register: Reg) -> bool {
        let is_replaced = self.ops[op as usize].result() == Some(register) && self.liveness.is_exact();
        (!is_replaced && self.liveness.is_live(op + 1, register))
            || self.handlers[op as usize].is_some_and(|handler| self.liveness.is_live(handler, register))
    }

    /// The loops, or none if they do not nest.
    pub fn nested_loops(&self) -> &[Loop] {
        self.loops.as_deref().unwrap_or_default()
    }

    /// The loop that starts at `op`.
    pub fn loop_at(&self, op: OpIndex) -> Option<usize> {
        self.nested_loops().binary_search_by_key(&op, |found| found.ops.start).ok()
    }

    /// The innermost loop that has `op`.
    pub fn loop_around(&self, op: OpIndex) -> Option<usize> {
        let loops = self.nested_loops();
        let last_begun = loops.partition_point(|found| found.ops.start <= op).checked_sub(1);
        std::iter::successors(last_begun, |&index| loops[index].parent)
            .find(|&index| loops[index].ops.contains(&op))
    }
}
