//! The instructions of the accumulator machine. `docs/instructions.md` shows the sequences they form.

use crate::{ClassId, ConstantId, MemberId};

/// The position of an instruction in a program's code.
pub type Address = u32;

/// One line of a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// `MOV reg source`
    Load(Register, Source),
    /// `MOV var AX`; AX is then what the place holds.
    Store(Variable),
    /// `PUSH reg`
    Push(Register),
    /// `PUSH integer`: a return address, or in format 1 a field number.
    PushInteger(i32),
    /// `POP reg`
    Pop(Register),
    /// `RESET reg`
    Reset(Register),
    /// `ADDR var`
    Address(Variable),
    /// `READ`: if AX is a reference, AX = the value that it reads.
    Read,
    /// `PLUS`, `LESS`, `AND` and the rest: AX = AX operator BX.
    Binary(BinaryOperator),
    /// `REVERSE`
    Not,
    /// `BIT_REVERSE`
    BitNot,
    /// `ADDGET var`, `MINIS_GET var`, `GETADD var`, `GET_MINIS var`
    StepVariable(Step, Variable),
    /// `ADDONE`
    AddOne,
    /// `MINIS_ONE`
    SubtractOne,
    /// `JMP n`
    Jump(Address),
    /// `JE n`
    JumpIfFalse(Address),
    /// `JNE n`
    JumpIfTrue(Address),
    /// `SWITCH table otherwise`
    Switch {
        /// The first `LONG address value`.
        table: Address,
        /// Where to go when no case is equal.
        otherwise: Address,
    },
    /// `SWITCH_TEXT table otherwise`: as `SWITCH`, by the text of AX and without `LONG lowest highest`.
    SwitchText {
        /// The first `LONG address "text"`; the entries are in byte order.
        table: Address,
        /// Where to go when no case is equal.
        otherwise: Address,
    },
    /// `LONG a b`: data for a switch.
    Long(ConstantId, ConstantId),
    /// `ITER_START`: pushes an iteration over AX.
    IterStart,
    /// `ITER_NEXT n`: moves the iteration on top of the stack to its next element, or jumps to n.
    IterNext(Address),
    /// `ITER_KEY`: AX = the key or index of that element.
    IterKey,
    /// `ITER_VALUE`: AX = the value of that element.
    IterValue,
    /// `ITER_END`: pops the iteration.
    IterEnd,
    /// `print source`
    Print(Source),
    /// `USE "name"`
    Use(ConstantId),
    /// `CALL "name"`
    Call(ConstantId),
    /// `FUNARG n`
    FunctionEntry(u32),
    /// `ARG_SET arg(i) const`
    DefaultArgument(u32, ConstantId),
    /// `PUSH_LOC`
    PushLocal,
    /// `RETURN`
    Return,
    /// `RET`
    ReturnNull,
    /// `PUSH_NEXT`: pushes the index `[]`, for a path that has other indexes too.
    PushNext,
    /// `PUSH_STRIDE size length`: pushes the distance to item AX in a row of items of `size` bytes.
    PushStride {
        /// An integer from 1 up.
        size: ConstantId,
        /// An integer: AX must be below it and not negative. 0 allows any index.
        length: ConstantId,
    },
    /// `PUSH_MEMBER type offset "name"`: ends a path of strides. The element is that member of the
    /// memory that the head of the path points to.
    PushMember(MemberId),
    /// `GET_ARRAY var`
    GetElement(Variable),
    /// `GET_ITEM`: as `GET_ARRAY`, on the value pushed before the access, which it pops too.
    GetItem,
    /// `SET_ARRAY var`; AX is then what the element holds.
    SetElement(Variable),
    /// `PEEK_ARRAY var`: as `GET_ARRAY`, but the indexes stay on the stack.
    PeekElement(Variable),
    /// `PUT_ARRAY var`: as `SET_ARRAY`, but the value is in AX.
    PutElement(Variable),
    /// `GET_ARRAY_ADDR var`
    ElementAddress(Variable),
    /// `ADDGET_ARRAY var`, `MINISGET_ARRAY var`, `GETADD_ARRAY var`, `GETMINIS_ARRAY var`
    StepElement(Step, Variable),
    /// `END`
    End,
    /// `IS_NULL`: AX = whether AX, read through a reference, is null.
    IsNull,
    /// `JNN n`: jumps if AX is not null. A reference is not read, and so is not null.
    JumpIfNotNull(Address),
    /// `SHOW`: AX = the text that `print` shows for AX.
    Show,
    /// `NEW_MAP`: AX = a new empty map.
    NewMap,
    /// `PUSH_FIELD slot "name"`: pushes the index for a field of a declared class.
    PushField(u32, ConstantId),
    /// `PUSH_NAME "name"`: pushes the index for `.name` where no class is declared.
    PushName(ConstantId),
    /// `POP_PATH`: pops the indexes of an element access, and keeps AX.
    PopPath,
    /// `NEW_ARRAY n`: pops n values into a new array.
    NewArray(u32),
    /// `NEW_MAP n`: pops n pairs of a key and a value into a new map.
    NewMapOf(u32),
    /// `NEW_INSTANCE class "fields"`: pops a value for each of the named fields into a new instance.
    NewInstance(ClassId, ConstantId),
    /// `UNPACK n`: pushes element n of the array in AX, which must have it.
    Unpack(u32),
    /// `FORMAT "directive"`: AX = what `sprintf` makes of AX with `%` and the directive.
    Format(ConstantId),
    /// `FUNCTION n`: AX = the named function whose `FUNARG` is at n.
    Function(Address),
    /// `MODULE_FUN "name"`: AX = the module function of that name.
    ModuleFunction(ConstantId),
    /// `CLOSURE n`: AX = a new anonymous function, with the captures that follow this instruction.
    Closure(Address),
    /// `CAP_VALUE var`: the closure gets a copy of what the variable holds.
    CaptureValue(Variable),
    /// `CAP_SHARED var`: the closure gets the variable itself.
    CaptureShared(Variable),
    /// `RENEW var`: replaces the variable by a new one that holds the same.
    Renew(Variable),
    /// `CALL_VALUE name`: ends a call of the value pushed before it. The name is a string or null.
    CallValue(ConstantId),
    /// `CALL_METHOD "name"`: ends a call of a method of its first argument.
    CallMethod(ConstantId),
    /// `CALL_METHOD "name" class`: the same, where the first argument is declared with a class.
    CallMethodOf(ConstantId, ClassId),
    /// `TRY n`: pushes a handler.
    Try(Address),
    /// `END_TRY`: pops it.
    EndTry,
    /// `THROW`
    Throw,
}

impl Instruction {
    /// The variable that the instruction mentions.
    #[inline]
    pub fn variable(self) -> Option<Variable> {
        match self {
            Self::Load(_, Source::Variable(variable))
            | Self::Print(Source::Variable(variable))
            | Self::Store(variable)
            | Self::Address(variable)
            | Self::StepVariable(_, variable)
            | Self::GetElement(variable)
            | Self::SetElement(variable)
            | Self::PeekElement(variable)
            | Self::PutElement(variable)
            | Self::ElementAddress(variable)
            | Self::StepElement(_, variable)
            | Self::CaptureValue(variable)
            | Self::CaptureShared(variable)
            | Self::Renew(variable) => Some(variable),
            _ => None,
        }
    }
}

/// A register of the accumulator machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// The value of the last expression, the left operand, and a function's result.
    Ax,
    /// The right operand.
    Bx,
    /// The stack position of the current call's first argument.
    Arg,
    /// The stack position of the current call's first local.
    Loc,
    /// The stack position of the first argument of the call being prepared.
    ArgTmp,
    /// The stack position of the first index of the element access being prepared.
    ArrayItem,
}

/// A variable, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    /// `(n)`
    Global(u32),
    /// `arg(n)`
    Argument(u32),
    /// `loc(n)`
    Local(u32),
    /// `cap(n)`: a capture of the running closure.
    Capture(u32),
}

/// What `MOV` and `print` read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A register.
    Register(Register),
    /// A variable, read through references.
    Variable(Variable),
    /// A literal.
    Constant(ConstantId),
}

/// An operator that takes AX and BX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
    /// `+` as `+=` applies it, which is stricter about strings.
    AddAssign,
}

/// One of the four forms of `++` and `--`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// `++p`
    PreIncrement,
    /// `--p`
    PreDecrement,
    /// `p++`
    PostIncrement,
    /// `p--`
    PostDecrement,
}

impl Step {
    /// What is added to the place: 1 or -1.
    pub fn amount(self) -> i64 {
        if matches!(self, Self::PreIncrement | Self::PostIncrement) { 1 } else { -1 }
    }

    /// Whether the result is the value from before the change.
    pub fn gives_old_value(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }
}
