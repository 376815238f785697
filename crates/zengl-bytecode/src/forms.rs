//! The one table of the instruction set. Listings, the `.zlc` file, the manual and the explorer all read it.
//!
//! The numbers are the opcodes of the file format, so an existing one never changes.

use crate::file::{Packer, Unpacker};
use crate::listing::{Words, Writer};
use crate::operand::*;
use crate::{Address, BinaryOperator as Operator, Instruction, PoolBuilder, Step};

/// One way to write an instruction.
#[derive(Debug, PartialEq, Eq)]
pub struct Form {
    /// As a listing spells it. A few mnemonics have two forms.
    pub mnemonic: &'static str,
    /// What each operand is.
    pub operands: &'static [&'static str],
    /// What it does, in a sentence.
    pub explanation: &'static str,
}

impl Form {
    /// The mnemonic with its operands, as in `MOV reg source`.
    pub fn usage(&self) -> String {
        [&[self.mnemonic], self.operands].concat().join(" ")
    }
}

macro_rules! instruction_set {
    ($($opcode:literal $mnemonic:literal ($($name:ident: $kind:ident),*) [$($value:tt)*] $explanation:literal;)*) => {
        /// Every form, by opcode.
        pub const FORMS: &[Form] = &[
            $(Form { mnemonic: $mnemonic, operands: &[$($kind::NAME),*], explanation: $explanation }),*
        ];

        impl Instruction {
            /// Its entry in the table.
            #[expect(unused_variables, reason = "the patterns name the operands")]
            pub fn form(self) -> &'static Form {
                match self {
                    $(Self::$($value)* => &FORMS[$opcode],)*
                }
            }

            #[inline]
            pub(crate) fn pack(self, here: Address, out: &mut Packer) {
                match self {
                    $(Self::$($value)* => {
                        out.byte($opcode);
                        $(out.number($kind::pack($name, here));)*
                    })*
                }
            }

            #[inline(always)]
            pub(crate) fn unpack(here: Address, input: &mut Unpacker) -> Option<Self> {
                match input.byte()? {
                    $($opcode => {
                        $(let $name = $kind::unpack(input.number()?, here)?;)*
                        Some(Self::$($value)*)
                    })*
                    _ => None,
                }
            }

            pub(crate) fn write_operands(self, out: &mut Writer) {
                match self {
                    $(Self::$($value)* => { $($kind::write($name, out);)* })*
                }
            }

            /// Reads the operands of the form with this opcode.
            pub(crate) fn read(opcode: usize, words: &mut Words, pool: &mut PoolBuilder) -> Option<Self> {
                match opcode {
                    $($opcode => {
                        $(let $name = $kind::read(words, pool)?;)*
                        Some(Self::$($value)*)
                    })*
                    _ => None,
                }
            }
        }
    };
}

instruction_set! {
    0 "MOV" (register: Reg, source: Src) [Load(register, source)] "Loads a register from a register, variable or constant. A variable is read through references, and gives null if unset.";
    1 "MOV" (variable: VarFromAx) [Store(variable)] "Assigns AX. A reference rebinds the variable; any other value is stored through it.";
    2 "PUSH" (register: Reg) [Push(register)] "Pushes a register.";
    3 "PUSH" (value: Integer) [PushInteger(value)] "Pushes a return address. In format 1 it pushes field numbers too.";
    4 "POP" (register: Reg) [Pop(register)] "Pops into a register.";
    5 "RESET" (register: Reg) [Reset(register)] "Sets the register to the height of the stack.";
    6 "ADDR" (variable: Var) [Address(variable)] "AX = a reference to the variable.";
    7 "READ" () [Read] "If AX is a reference, AX = the value that it reads.";

    8 "PLUS" () [Binary(Operator::Add)] "AX = AX + BX, which joins the texts if either is a string.";
    9 "MINIS" () [Binary(Operator::Subtract)] "AX = AX - BX. Negation has 0 in AX.";
    10 "TIMES" () [Binary(Operator::Multiply)] "AX = AX * BX.";
    11 "DIVIDE" () [Binary(Operator::Divide)] "AX = AX / BX, always a float.";
    12 "MOD" () [Binary(Operator::Remainder)] "AX = AX % BX, always an integer.";
    13 "BIT_AND" () [Binary(Operator::BitAnd)] "AX = the bits set in both AX and BX.";
    14 "BIT_OR" () [Binary(Operator::BitOr)] "AX = the bits set in AX or BX.";
    15 "BIT_XOR" () [Binary(Operator::BitXor)] "AX = the bits set in just one of AX and BX.";
    16 "BIT_LEFT" () [Binary(Operator::ShiftLeft)] "AX = AX shifted left by BX bits.";
    17 "BIT_RIGHT" () [Binary(Operator::ShiftRight)] "AX = AX shifted right by BX bits, keeping its sign.";
    18 "EQUAL" () [Binary(Operator::Equal)] "AX = whether AX equals BX.";
    19 "NOT_EQ" () [Binary(Operator::NotEqual)] "AX = whether AX differs from BX.";
    20 "LESS" () [Binary(Operator::Less)] "AX = whether AX is less than BX.";
    21 "LESS_EQ" () [Binary(Operator::LessEqual)] "AX = whether AX is at most BX.";
    22 "GREAT" () [Binary(Operator::Greater)] "AX = whether AX is greater than BX.";
    23 "GREAT_EQ" () [Binary(Operator::GreaterEqual)] "AX = whether AX is at least BX.";
    24 "AND" () [Binary(Operator::And)] "AX = BX if AX is true, and else stays. Only format 1 uses it.";
    25 "OR" () [Binary(Operator::Or)] "AX = BX if AX is false, and else stays. Only format 1 uses it.";
    26 "REVERSE" () [Not] "AX = whether AX is false.";
    27 "BIT_REVERSE" () [BitNot] "AX = AX with every bit flipped.";

    28 "ADDGET" (variable: Var) [StepVariable(Step::PreIncrement, variable)] "Adds 1 to the variable; AX = its new value.";
    29 "MINIS_GET" (variable: Var) [StepVariable(Step::PreDecrement, variable)] "Takes 1 from the variable; AX = its new value.";
    30 "GETADD" (variable: Var) [StepVariable(Step::PostIncrement, variable)] "Adds 1 to the variable; AX = its old value.";
    31 "GET_MINIS" (variable: Var) [StepVariable(Step::PostDecrement, variable)] "Takes 1 from the variable; AX = its old value.";
    32 "ADDONE" () [AddOne] "Adds 1 to the value in AX, as ++ does.";
    33 "MINIS_ONE" () [SubtractOne] "Takes 1 from the value in AX, as -- does.";

    34 "JMP" (target: Target) [Jump(target)] "Jumps. A jump to a FUNARG ends a call sequence, and calls that function.";
    35 "JE" (target: Target) [JumpIfFalse(target)] "Jumps if AX is false. AX is kept.";
    36 "JNE" (target: Target) [JumpIfTrue(target)] "Jumps if AX is true. AX is kept.";
    37 "SWITCH" (table: Target, otherwise: Target) [Switch { table, otherwise }] "Looks up the integer value of AX in the table at the first address and jumps to its case, or else to the second address.";
    38 "SWITCH_TEXT" (table: Target, otherwise: Target) [SwitchText { table, otherwise }] "As SWITCH, by the text of AX.";
    39 "LONG" (first: Const, second: Const) [Long(first, second)] "Data for a switch: the count of cases, their range, or one case's address and value. It never runs.";
    40 "ITER_START" () [IterStart] "Pushes an iteration over AX.";
    41 "ITER_NEXT" (target: Target) [IterNext(target)] "Moves the iteration on top of the stack to its next element, or jumps if there is none.";
    42 "ITER_KEY" () [IterKey] "AX = the key of the iteration's element, or its index if it has none.";
    43 "ITER_VALUE" () [IterValue] "AX = the value of the iteration's element.";
    44 "ITER_END" () [IterEnd] "Pops the iteration. AX is kept.";

    45 "print" (source: Src) [Print(source)] "Writes AX, a variable or a constant, and a line end.";
    46 "USE" (name: Const) [Use(name)] "Loads the module of that name.";
    47 "CALL" (name: Const) [Call(name)] "Runs the module function of that name on the current frame, leaves its result in AX, and returns.";
    48 "FUNARG" (count: Count) [FunctionEntry(count)] "Starts a function of n parameters. Missing arguments are added, unset.";
    49 "ARG_SET" (parameter: Parameter, value: Const) [DefaultArgument(parameter, value)] "Stores the default if the parameter, read through references, is unset.";
    50 "PUSH_LOC" () [PushLocal] "Pushes one unset local.";
    51 "RETURN" () [Return] "Drops the frame and returns AX.";
    52 "RET" () [ReturnNull] "Drops the frame and returns null.";

    53 "PUSH_NEXT" () [PushNext] "Pushes the index [], in a path that has other indexes too.";
    54 "PUSH_STRIDE" (size: Const, length: Const) [PushStride { size, length }] "Pushes the distance to item AX in a row of items of the given size. AX must be below the given length, unless that is 0.";
    55 "PUSH_MEMBER" (member: StructMember) [PushMember(member)] "Ends a path of strides: the element is this member of the memory that the variable points to.";
    56 "GET_ARRAY" (variable: Var) [GetElement(variable)] "Pops the indexes; AX = that element of the variable.";
    57 "GET_ITEM" () [GetItem] "As GET_ARRAY, on the value pushed before the access, which it pops too.";
    58 "SET_ARRAY" (variable: Var) [SetElement(variable)] "Pops the indexes and the value pushed before them, and assigns it to that element; AX = the value.";
    59 "PEEK_ARRAY" (variable: Var) [PeekElement(variable)] "As GET_ARRAY, but the indexes stay on the stack.";
    60 "PUT_ARRAY" (variable: Var) [PutElement(variable)] "Pops the indexes and assigns AX to that element.";
    61 "GET_ARRAY_ADDR" (variable: Var) [ElementAddress(variable)] "Pops the indexes; AX = a reference to that element.";
    62 "ADDGET_ARRAY" (variable: Var) [StepElement(Step::PreIncrement, variable)] "Pops the indexes and adds 1 to that element; AX = its new value.";
    63 "MINISGET_ARRAY" (variable: Var) [StepElement(Step::PreDecrement, variable)] "Pops the indexes and takes 1 from that element; AX = its new value.";
    64 "GETADD_ARRAY" (variable: Var) [StepElement(Step::PostIncrement, variable)] "Pops the indexes and adds 1 to that element; AX = its old value.";
    65 "GETMINIS_ARRAY" (variable: Var) [StepElement(Step::PostDecrement, variable)] "Pops the indexes and takes 1 from that element; AX = its old value.";
    66 "END" () [End] "Ends the program.";

    67 "IS_NULL" () [IsNull] "AX = whether AX, read through a reference, is null.";
    68 "JNN" (target: Target) [JumpIfNotNull(target)] "Jumps if AX is not null. AX is kept.";
    69 "PLUS_ASSIGN" () [Binary(Operator::AddAssign)] "As PLUS, for +=. If BX is a string, a number or bool in AX is an error, and null gives BX unless that is a number other than the empty string, which is an error too.";
    70 "SHOW" () [Show] "AX = the text that print shows for AX.";
    71 "NEW_MAP" () [NewMap] "AX = a new empty map.";
    72 "PUSH_FIELD" (slot: Count, name: Const) [PushField(slot, name)] "Pushes the index for a field of a declared class: slot n of an array, or what has that name in a map or an instance.";
    73 "PUSH_NAME" (name: Const) [PushName(name)] "Pushes the index for .name where no class is declared.";
    74 "POP_PATH" () [PopPath] "Pops the indexes of an element access. AX is kept.";

    75 "NEW_ARRAY" (count: Count) [NewArray(count)] "Pops n values; AX = a new array of them.";
    76 "NEW_MAP" (count: Count) [NewMapOf(count)] "Pops n pairs of a key and then a value; AX = a new map of them.";
    77 "NEW_INSTANCE" (class: ClassNumber, fields: Const) [NewInstance(class, fields)] "Pops a value for each field that the string names; AX = a new instance, whose other fields are null.";
    78 "UNPACK" (index: Count) [Unpack(index)] "Pushes element n of the array in AX, which must have it. AX is kept.";
    79 "FORMAT" (directive: Const) [Format(directive)] "AX = the text that sprintf makes of AX with % and the directive.";

    80 "FUNCTION" (entry: Target) [Function(entry)] "AX = the named function that starts there.";
    81 "MODULE_FUN" (name: Const) [ModuleFunction(name)] "AX = the module function of that name.";
    82 "CLOSURE" (entry: Target) [Closure(entry)] "AX = a new anonymous function that starts there, with the captures that follow this instruction.";
    83 "CAP_VALUE" (variable: Var) [CaptureValue(variable)] "The closure's next capture is a copy of what the variable holds, and never changes.";
    84 "CAP_SHARED" (variable: Var) [CaptureShared(variable)] "The closure's next capture is the variable itself.";
    85 "RENEW" (variable: Var) [Renew(variable)] "Replaces the variable by a new one that holds the same. Closures and references keep the old one.";
    86 "CALL_VALUE" (name: Const) [CallValue(name)] "Calls the function pushed before the call, and pops it. If that is no function, calls the function of this name, unless the name is null.";
    87 "CALL_METHOD" (name: Const) [CallMethod(name)] "Calls the first argument's method of that name, or else the function in its field of that name.";
    88 "CALL_METHOD" (name: Const, class: ClassNumber) [CallMethodOf(name, class)] "The same, for a first argument that is declared with the class.";

    89 "TRY" (handler: Target) [Try(handler)] "Pushes a handler. An error while it is on the stack pops it and all above it, puts the error in AX, and jumps there.";
    90 "END_TRY" () [EndTry] "Pops the handler. AX is kept.";
    91 "THROW" () [Throw] "Throws AX.";
}
