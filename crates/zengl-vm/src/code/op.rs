//! The three-address operations of lowered code.

use zengl_bytecode::{BinaryOperator, ConstantId, FunctionId, MemberId};

use crate::semantics::path::DEFAULT_CAPACITY;
use crate::semantics::to_int;
use crate::{Result, Str, Value, Vm};

/// A register of the current frame.
pub type Reg = u32;
/// A position in [`Code::ops`](super::Code::ops).
pub type OpIndex = u32;

/// What an op reads.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// A number or a string.
    Const(Value),
}

/// A variable that is not simply a register of this frame.
#[derive(Clone, Copy, Debug)]
pub struct Var {
    /// Where it is.
    pub home: Home,
    /// What may be there.
    pub kind: VarKind,
}

/// Where a variable is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In this frame.
    Reg(Reg),
    /// Among the globals.
    Global(u32),
}

/// What references may do to a variable. Most variables are plain, and pay nothing for references.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VarKind {
    /// It holds only plain values.
    #[default]
    Plain,
    /// It may hold a reference.
    Link,
    /// Its address is taken, so it lives in a cell, and its home holds a reference to that.
    Boxed,
}

/// One operation. It reads all its operands before it writes a register.
///
/// An `index` of `None` is `[]`. A `container` register that holds no array or pointer first gets a new
/// array of the given `capacity`. A `result` gets what the place holds after a store.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are explained above")]
pub enum Op {
    /// Starts a function, and zeroes the `count` locals from `first` on.
    Enter {
        first: Reg,
        count: u32,
    },
    /// Stores a default through a parameter that refers to an unset place.
    Default {
        parameter: Reg,
        value: Value,
    },
    /// Moves a variable to a new cell. Unless it `is_parameter`, it starts unset.
    Box {
        variable: Reg,
        is_parameter: bool,
    },
    Move {
        to: Reg,
        from: Operand,
    },
    /// Reads a variable, through any reference.
    Load {
        to: Reg,
        variable: Var,
    },
    /// Assigns to a variable.
    Store {
        variable: Var,
        value: Operand,
        result: Option<Reg>,
    },
    /// Makes a variable hold a container, and gives that.
    Container {
        to: Reg,
        variable: Var,
        capacity: u8,
    },
    /// `&variable`, which is boxed.
    Address {
        to: Reg,
        home: Home,
    },
    Binary {
        to: Reg,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
    },
    Not {
        to: Reg,
        from: Operand,
    },
    BitNot {
        to: Reg,
        from: Operand,
    },
    /// What `++` or `--` makes of a value.
    Step {
        to: Reg,
        from: Operand,
        amount: i8,
    },
    Jump {
        target: OpIndex,
    },
    /// Jumps if the truth of `value` is `when`.
    JumpIf {
        value: Operand,
        when: bool,
        target: OpIndex,
    },
    /// Jumps if the truth of a comparison is `when`.
    JumpIfCompare {
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        when: bool,
        target: OpIndex,
    },
    Switch {
        subject: Operand,
        table: u32,
    },
    /// Puts an array, or else 0, in `state`, and the position -1 in the register after that.
    IterStart {
        state: Reg,
        subject: Operand,
    },
    /// Moves to the next element, and jumps if whether there is one is `when`.
    IterNext {
        state: Reg,
        when: bool,
        target: OpIndex,
    },
    IterKey {
        to: Reg,
        state: Reg,
    },
    IterValue {
        to: Reg,
        state: Reg,
    },
    Get {
        to: Reg,
        from: Operand,
        index: Option<Operand>,
    },
    /// Makes an element hold a container, and gives that. New arrays have the one `capacity`.
    Descend {
        to: Reg,
        container: Reg,
        index: Option<Operand>,
        capacity: u8,
    },
    Set {
        container: Reg,
        index: Option<Operand>,
        value: Operand,
        result: Option<Reg>,
        capacity: u8,
    },
    ElementAddress {
        to: Reg,
        container: Reg,
        index: Option<Operand>,
    },
    /// `index` times `size`, for an index below `length` unless that is 0.
    Stride {
        to: Reg,
        index: Operand,
        size: i64,
        length: i64,
    },
    AddStrides {
        to: Reg,
        left: Operand,
        right: Operand,
    },
    GetMember {
        to: Reg,
        head: Operand,
        strides: Operand,
        member: MemberId,
    },
    SetMember {
        head: Operand,
        strides: Operand,
        member: MemberId,
        value: Operand,
        result: Option<Reg>,
    },
    MemberAddress {
        to: Reg,
        head: Operand,
        strides: Operand,
        member: MemberId,
    },
    /// The `count` arguments are in the registers from `first` on, where the callee's frame will start.
    Call {
        to: Reg,
        function: FunctionId,
        first: Reg,
        count: u32,
    },
    /// If the function is `array` and has no arguments, the array gets this `capacity`.
    CallModule {
        to: Reg,
        name: ConstantId,
        first: Reg,
        count: u32,
        capacity: u8,
    },
    Return {
        value: Operand,
    },
    Print {
        value: Operand,
    },
    Use {
        name: Str,
    },
    End,
}

/// The cases of a `switch`.
#[derive(Clone, Debug)]
pub struct SwitchTable {
    /// All integers or all strings, in rising order.
    pub cases: Vec<(Value, OpIndex)>,
    /// Where any other subject leads.
    pub otherwise: OpIndex,
    /// Whether the subject is taken as text.
    pub by_text: bool,
}

impl SwitchTable {
    /// Where `subject` leads.
    pub fn target(&self, vm: &mut Vm, subject: Value) -> Result<OpIndex> {
        let subject = subject.read()?;
        let found = if self.by_text {
            let text = subject.as_str().map_or_else(|| vm.concat(&[subject]), Ok)?;
            self.cases.binary_search_by_key(&Some(text), |(case, _)| case.as_str())
        } else {
            self.cases.binary_search_by_key(&to_int(subject)?, |(case, _)| case.bits as i64)
        };
        Ok(found.map_or(self.otherwise, |case| self.cases[case].1))
    }
}

impl Home {
    /// The register, if it is one.
    pub fn register(self) -> Option<Reg> {
        match self {
            Self::Reg(register) => Some(register),
            Self::Global(_) => None,
        }
    }
}

impl Op {
    /// The register that gets its result.
    pub fn result(mut self) -> Option<Reg> {
        match self {
            Self::Store { result, .. } | Self::Set { result, .. } | Self::SetMember { result, .. } => result,
            _ => self.destination().copied(),
        }
    }

    pub(crate) fn destination(&mut self) -> Option<&mut Reg> {
        match self {
            Self::Move { to, .. }
            | Self::Load { to, .. }
            | Self::Container { to, .. }
            | Self::Address { to, .. }
            | Self::Binary { to, .. }
            | Self::Not { to, .. }
            | Self::BitNot { to, .. }
            | Self::Step { to, .. }
            | Self::IterKey { to, .. }
            | Self::IterValue { to, .. }
            | Self::Get { to, .. }
            | Self::Descend { to, .. }
            | Self::ElementAddress { to, .. }
            | Self::Stride { to, .. }
            | Self::AddStrides { to, .. }
            | Self::GetMember { to, .. }
            | Self::MemberAddress { to, .. }
            | Self::Call { to, .. }
            | Self::CallModule { to, .. } => Some(to),
            _ => None,
        }
    }

    /// The home of the variable that is its first operand.
    pub fn variable(self) -> Option<Home> {
        match self {
            Self::Load { variable, .. } | Self::Store { variable, .. } | Self::Container { variable, .. } => {
                Some(variable.home)
            }
            Self::Address { home, .. } => Some(home),
            _ => None,
        }
    }

    /// The register that must first be made a container, and the capacity of a new array for it.
    pub fn container(self) -> Option<(Reg, u8)> {
        match self {
            Self::Descend { container, capacity, .. } | Self::Set { container, capacity, .. } => {
                Some((container, capacity))
            }
            Self::ElementAddress { container, .. } => Some((container, DEFAULT_CAPACITY as u8)),
            _ => None,
        }
    }

    /// Where it may jump, unless it is a switch.
    pub fn target(mut self) -> Option<OpIndex> {
        self.target_mut().copied()
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut OpIndex> {
        match self {
            Self::Jump { target } => Some(target),
            _ => self.condition_mut().map(|(_, target)| target),
        }
    }

    /// The `when` and `target` of a branch.
    pub(crate) fn condition_mut(&mut self) -> Option<(&mut bool, &mut OpIndex)> {
        match self {
            Self::JumpIf { when, target, .. }
            | Self::JumpIfCompare { when, target, .. }
            | Self::IterNext { when, target, .. } => Some((when, target)),
            _ => None,
        }
    }

    /// Every op that it may jump to.
    pub fn targets(self, switches: &[SwitchTable]) -> impl Iterator<Item = OpIndex> {
        let table =
            if let Self::Switch { table, .. } = self { Some(&switches[table as usize]) } else { None };
        let cases = table.into_iter().flat_map(|table| table.cases.iter().map(|&(_, target)| target));
        self.target().or(table.map(|table| table.otherwise)).into_iter().chain(cases)
    }

    /// Whether the next op may follow it.
    pub fn falls_through(self) -> bool {
        !matches!(self, Self::Jump { .. } | Self::Switch { .. } | Self::Return { .. } | Self::End)
    }

    /// Its operands, in the order in which [`Feedback`](super::Feedback) records them. Of a call these
    /// are the first arguments.
    pub fn operands(self) -> [Option<Operand>; 3] {
        let reg = |register| Some(Operand::Reg(register));
        let home = |home: Home| home.register().map(Operand::Reg);
        match self {
            Self::Enter { .. } | Self::Jump { .. } | Self::Use { .. } | Self::End => [None; 3],
            Self::Default { parameter, .. } => [reg(parameter), None, None],
            Self::Box { variable, is_parameter } => [reg(variable).filter(|_| is_parameter), None, None],
            Self::Load { variable, .. } | Self::Container { variable, .. } => {
                [home(variable.home), None, None]
            }
            Self::Store { variable, value, .. } => [home(variable.home), Some(value), None],
            Self::Address { home: place, .. } => [home(place), None, None],
            Self::Move { from: only, .. }
            | Self::Not { from: only, .. }
            | Self::BitNot { from: only, .. }
            | Self::Step { from: only, .. }
            | Self::JumpIf { value: only, .. }
            | Self::Switch { subject: only, .. }
            | Self::IterStart { subject: only, .. }
            | Self::Stride { index: only, .. }
            | Self::Return { value: only }
            | Self::Print { value: only } => [Some(only), None, None],
            Self::Binary { left, right, .. }
            | Self::JumpIfCompare { left, right, .. }
            | Self::AddStrides { left, right, .. }
            | Self::GetMember { head: left, strides: right, .. }
            | Self::MemberAddress { head: left, strides: right, .. } => [Some(left), Some(right), None],
            Self::IterNext { state, .. } | Self::IterKey { state, .. } | Self::IterValue { state, .. } => {
                [reg(state), reg(state + 1), None]
            }
            Self::Get { from, index, .. } => [Some(from), index, None],
            Self::Descend { container, index, .. } | Self::ElementAddress { container, index, .. } => {
                [reg(container), index, None]
            }
            Self::Set { container, index, value, .. } => [reg(container), index, Some(value)],
            Self::SetMember { head, strides, value, .. } => [Some(head), Some(strides), Some(value)],
            Self::Call { first, count, .. } | Self::CallModule { first, count, .. } => {
                [0, 1, 2].map(|argument| reg(first + argument).filter(|_| argument < count))
            }
        }
    }

    /// Every register that it reads.
    pub fn reads(self) -> impl Iterator<Item = Reg> {
        let arguments = match self {
            Self::Call { first, count, .. } | Self::CallModule { first, count, .. } => {
                first + 3..first + count
            }
            _ => 0..0,
        };
        let registers = self.operands().into_iter().filter_map(|operand| match operand? {
            Operand::Reg(register) => Some(register),
            Operand::Const(_) => None,
        });
        registers.chain(arguments)
    }

    /// Every register that it always writes. Others that it may write are among those that it reads.
    pub fn writes(self) -> impl Iterator<Item = Reg> {
        let others = match self {
            Self::Enter { first, count } => first..first + count,
            Self::Box { variable, .. } => variable..variable + 1,
            Self::IterStart { state, .. } => state..state + 2,
            Self::IterNext { state, .. } => state + 1..state + 2,
            _ => 0..0,
        };
        self.result().into_iter().chain(others)
    }
}
