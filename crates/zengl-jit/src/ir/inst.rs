//! The instructions.

use super::{ExitId, Memory, V};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    /// 64 bits: an integer, a tag or an address.
    Int,
    Float,
    Bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Inst {
    Const(Type, u64),
    Param(Type),
    Unary(Unary, V),
    Binary(Binary, V, V),
    Select(V, V, V),
    /// Leaves by the exit unless the condition holds.
    Guard(V, ExitId),
    /// Stands where it is for the conditions that lead to its block.
    Here,
    /// The first value, which may be used only after the second: a guard, or `Here`.
    Checked(V, V),
    Load(Address),
    Store(Address, V),
    /// The write barrier: the address of the flag that asks for it, the array, and the tag and bits that it gets.
    Barrier([V; 4]),
    Call(Box<Call>),
    /// The bits of the value that a call gives; the call itself is the tag.
    Bits(V),
    StackPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Not,
    BoolToInt,
    IntToFloat,
    /// Toward zero, saturating; NaN gives 0.
    FloatToInt,
    FloatToBits,
    BitsToFloat,
    /// Reverses the bytes of a number of this width.
    SwapBytes(Width),
    /// Keeps the bits that fit this width, and extends them as a load would.
    Narrow(Width),
    /// From the bits of a 32-bit float.
    SingleToFloat,
    FloatToSingle,
    Sqrt,
    Abs,
    Floor,
    Ceil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    /// For these four the divisor must have been checked.
    Div,
    Rem,
    /// The same, but right only if neither operand is negative.
    NaturalDiv,
    NaturalRem,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
    /// From whether a number is a float, and its bits.
    NumberToFloat,
    Compare(Condition),
    FloatCompare(Condition),
    /// Less or greater, which NaN is not. Unlike `NotEqual`, it takes one branch.
    FloatDiffers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    /// Less, as unsigned numbers.
    Below,
}

/// How many bytes are loaded or stored, and how they become a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Width {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F64,
}

/// `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub memory: Memory,
    pub width: Width,
    pub base: V,
    pub index: Option<(V, i8)>,
    pub offset: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: Vec<V>,
    /// Tags and bits, in turn, of values that are passed by their address and count.
    pub values: Option<Vec<V>>,
    /// `None` for a tag and its bits.
    pub result: Option<Type>,
    /// Set if the result depends on nothing but this and the arguments, and the call does nothing else.
    pub pure_of: Option<Memory>,
    pub writes: Memory,
    /// Set if it may collect: the addresses of the objects that must survive, or 0.
    pub roots: Option<Vec<V>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    /// A Rust function, with its name and address.
    Helper(&'static str, usize),
    /// A function of a C library, which has the system's own convention.
    C(usize),
    /// Native code.
    At(V),
}

impl Inst {
    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut V)) {
        match self {
            Self::Const(..) | Self::Param(_) | Self::Here | Self::StackPointer => {}
            Self::Unary(_, a) | Self::Guard(a, _) | Self::Bits(a) => visit(a),
            Self::Binary(_, a, b) | Self::Checked(a, b) => [a, b].into_iter().for_each(visit),
            Self::Select(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Self::Barrier(operands) => operands.iter_mut().for_each(visit),
            Self::Load(address) => address.operands_mut().for_each(visit),
            Self::Store(address, value) => address.operands_mut().chain([value]).for_each(visit),
            Self::Call(call) => {
                if let Callee::At(target) = &mut call.callee {
                    visit(target);
                }
                let lists = call.values.iter_mut().chain(&mut call.roots).flatten();
                call.arguments.iter_mut().chain(lists).for_each(visit);
            }
        }
    }

    pub fn operands(&self) -> Vec<V> {
        let mut operands = Vec::new();
        self.clone().operands_mut(|&mut operand| operands.push(operand));
        operands
    }

    /// What its result depends on besides its operands, if that is all there is to it.
    pub fn reads(&self) -> Option<Memory> {
        match self {
            Self::Unary(..) | Self::Binary(..) | Self::Select(..) | Self::Checked(..) | Self::Guard(..) => {
                Some(Memory::NONE)
            }
            Self::Load(address) => Some(address.memory).filter(|memory| !memory.overlaps(Memory::VOLATILE)),
            Self::Call(call) => call.pure_of,
            _ => None,
        }
    }

    pub fn writes(&self) -> Memory {
        match self {
            Self::Store(address, _) => address.memory,
            Self::Call(call) => call.writes,
            _ => Memory::NONE,
        }
    }

    /// Whether it must run even if its result is not used.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Guard(..) | Self::Store(..) | Self::Barrier(_) => true,
            Self::Call(call) => call.pure_of.is_none(),
            _ => false,
        }
    }
}

impl Address {
    fn operands_mut(&mut self) -> impl Iterator<Item = &mut V> {
        [&mut self.base].into_iter().chain(self.index.as_mut().map(|(index, _)| index))
    }
}
