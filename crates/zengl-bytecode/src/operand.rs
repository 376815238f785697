//! The kinds of operand. Each says how it is packed into a file, and how a listing shows it.

use crate::file::{signed, unsigned};
use crate::listing::{Word, Words, Writer};
use crate::{
    Address, ClassId, Constant, ConstantId, Member, MemberId, MemberKind, PoolBuilder, Register, Scalar,
    ScalarType, Source, Variable,
};

pub(crate) trait Operand {
    type Value;
    /// What the manual calls it.
    const NAME: &str;
    /// `here` is the instruction's address, since distances pack smaller than addresses.
    fn pack(value: Self::Value, here: Address) -> u64;
    fn unpack(number: u64, here: Address) -> Option<Self::Value>;
    fn write(value: Self::Value, out: &mut Writer);
    fn read(words: &mut Words, pool: &mut PoolBuilder) -> Option<Self::Value>;
}

/// In the order of [`Register`].
const REGISTERS: [(Register, &str); 6] = [
    (Register::Ax, "AX"),
    (Register::Bx, "BX"),
    (Register::Arg, "ARG"),
    (Register::Loc, "LOC"),
    (Register::ArgTmp, "ARGTMP"),
    (Register::ArrayItem, "ARRAY_ITEM"),
];

/// In the order of [`ScalarType`].
pub(crate) const SCALARS: [(ScalarType, &str); 9] = [
    (ScalarType::I8, "int8"),
    (ScalarType::U8, "uint8"),
    (ScalarType::I16, "int16"),
    (ScalarType::U16, "uint16"),
    (ScalarType::I32, "int32"),
    (ScalarType::U32, "uint32"),
    (ScalarType::I64, "int64"),
    (ScalarType::F32, "float"),
    (ScalarType::F64, "double"),
];

impl std::fmt::Display for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Global(index) => write!(f, "({index})"),
            Self::Argument(index) => write!(f, "arg({index})"),
            Self::Local(index) => write!(f, "loc({index})"),
            Self::Capture(index) => write!(f, "cap({index})"),
        }
    }
}

impl std::fmt::Display for MemberKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Scalar(Scalar { of, big_endian }) => {
                write!(f, "{}{}", SCALARS[*of as usize].1, if *big_endian { "_be" } else { "" })
            }
            Self::Struct => f.write_str("struct"),
            Self::Address => f.write_str("pointer"),
            Self::Array(size) => write!(f, "bytes({size})"),
        }
    }
}

pub(crate) struct Reg;

impl Operand for Reg {
    type Value = Register;
    const NAME: &str = "reg";

    fn pack(register: Register, _: Address) -> u64 {
        register as u64
    }

    #[inline(always)]
    fn unpack(number: u64, _: Address) -> Option<Register> {
        REGISTERS.get(number as usize).map(|entry| entry.0)
    }

    fn write(register: Register, out: &mut Writer) {
        out.word(REGISTERS[register as usize].1);
    }

    fn read(words: &mut Words, _: &mut PoolBuilder) -> Option<Register> {
        let Word::Name(name) = words.next()? else { return None };
        REGISTERS.iter().find(|entry| entry.1 == *name).map(|entry| entry.0)
    }
}

pub(crate) struct Var;

/// The two low bits have no room for captures, so they pack as parameters with this bit set.
const CAPTURE_BIT: u64 = 1 << 34;

impl Operand for Var {
    type Value = Variable;
    const NAME: &str = "var";

    fn pack(variable: Variable, _: Address) -> u64 {
        let (kind, index) = match variable {
            Variable::Global(index) => (0, index),
            Variable::Argument(index) => (1, index),
            Variable::Local(index) => (2, index),
            Variable::Capture(index) => (CAPTURE_BIT | 1, index),
        };
        u64::from(index) << 2 | kind
    }

    #[inline(always)]
    fn unpack(number: u64, _: Address) -> Option<Variable> {
        const CAPTURE: u64 = CAPTURE_BIT | 1;
        let index = (number >> 2) as u32;
        match number & !(u64::from(u32::MAX) << 2) {
            0 => Some(Variable::Global(index)),
            1 => Some(Variable::Argument(index)),
            2 => Some(Variable::Local(index)),
            CAPTURE => Some(Variable::Capture(index)),
            _ => None,
        }
    }

    fn write(variable: Variable, out: &mut Writer) {
        out.word(variable);
    }

    fn read(words: &mut Words, _: &mut PoolBuilder) -> Option<Variable> {
        let &Word::Indexed(prefix, index) = words.next()? else { return None };
        let index = u32::try_from(index).ok()?;
        match prefix {
            "" => Some(Variable::Global(index)),
            "arg" => Some(Variable::Argument(index)),
            "loc" => Some(Variable::Local(index)),
            "cap" => Some(Variable::Capture(index)),
            _ => None,
        }
    }
}

/// The two operands of `MOV var AX`.
pub(crate) struct VarFromAx;

impl Operand for VarFromAx {
    type Value = Variable;
    const NAME: &str = "var AX";

    fn pack(variable: Variable, here: Address) -> u64 {
        Var::pack(variable, here)
    }

    #[inline(always)]
    fn unpack(number: u64, here: Address) -> Option<Variable> {
        Var::unpack(number, here)
    }

    fn write(variable: Variable, out: &mut Writer) {
        out.word(variable);
        Reg::write(Register::Ax, out);
    }

    fn read(words: &mut Words, pool: &mut PoolBuilder) -> Option<Variable> {
        Var::read(words, pool).filter(|_| Reg::read(words, pool) == Some(Register::Ax))
    }
}

pub(crate) struct Src;

impl Operand for Src {
    type Value = Source;
    const NAME: &str = "source";

    /// The two low bits of a variable are never both set, which leaves that pattern to the others.
    fn pack(source: Source, here: Address) -> u64 {
        match source {
            Source::Variable(variable) => Var::pack(variable, here),
            Source::Register(register) => (register as u64) << 2 | 3,
            Source::Constant(id) => (u64::from(id.0) + REGISTERS.len() as u64) << 2 | 3,
        }
    }

    #[inline(always)]
    fn unpack(number: u64, here: Address) -> Option<Source> {
        if number & 3 != 3 {
            return Var::unpack(number, here).map(Source::Variable);
        }
        match (number >> 2).checked_sub(REGISTERS.len() as u64) {
            Some(id) => Const::unpack(id, here).map(Source::Constant),
            None => Reg::unpack(number >> 2, here).map(Source::Register),
        }
    }

    fn write(source: Source, out: &mut Writer) {
        match source {
            Source::Register(register) => Reg::write(register, out),
            Source::Variable(variable) => Var::write(variable, out),
            Source::Constant(id) => Const::write(id, out),
        }
    }

    fn read(words: &mut Words, pool: &mut PoolBuilder) -> Option<Source> {
        match words.as_slice().first()? {
            Word::Name(_) => Reg::read(words, pool).map(Source::Register),
            Word::Indexed(..) => Var::read(words, pool).map(Source::Variable),
            Word::Constant(_) => Const::read(words, pool).map(Source::Constant),
        }
    }
}

/// The next word as an integer of type `T`.
pub(crate) fn integer<T: TryFrom<i64>>(words: &mut Words) -> Option<T> {
    let &Word::Constant(Constant::Integer(value)) = words.next()? else { return None };
    value.try_into().ok()
}

/// The next word as a string that is valid text.
pub(crate) fn text(words: &mut Words) -> Option<String> {
    let Word::Constant(Constant::String(bytes)) = words.next()? else { return None };
    String::from_utf8(bytes.to_vec()).ok()
}

/// Declares a kind whose value is a `u32`, or wraps one, and is packed as that.
macro_rules! plain_operand {
    ($kind:ident $name:literal $value:ty, $wrap:expr, $unwrap:expr, write: $write:expr, read: $read:expr) => {
        pub(crate) struct $kind;

        impl Operand for $kind {
            type Value = $value;
            const NAME: &str = $name;

            fn pack(value: $value, _: Address) -> u64 {
                let unwrap: fn($value) -> u32 = $unwrap;
                unwrap(value).into()
            }

            #[inline(always)]
            fn unpack(number: u64, _: Address) -> Option<$value> {
                u32::try_from(number).ok().map($wrap)
            }

            fn write(value: $value, out: &mut Writer) {
                let write: fn($value, &mut Writer) = $write;
                write(value, out);
            }

            fn read(words: &mut Words, pool: &mut PoolBuilder) -> Option<$value> {
                let read: fn(&mut Words, &mut PoolBuilder) -> Option<$value> = $read;
                read(words, pool)
            }
        }
    };
}

plain_operand!(Count "n" u32, |count| count, |count| count,
    write: |count, out| out.word(count),
    read: |words, _| integer(words)
);

plain_operand!(ClassNumber "class" ClassId, ClassId, |id| id.0,
    write: |id, out| out.word(id.0),
    read: |words, _| integer(words).map(ClassId)
);

plain_operand!(Parameter "arg(i)" u32, |index| index, |index| index,
    write: |index, out| out.word(Variable::Argument(index)),
    read: |words, pool| if let Variable::Argument(index) = Var::read(words, pool)? { Some(index) } else { None }
);

plain_operand!(Const "const" ConstantId, ConstantId, |id| id.0,
    write: |id, out| out.constant(id),
    read: |words, pool| if let Word::Constant(constant) = words.next()? { Some(pool.constant(constant)) } else { None }
);

plain_operand!(StructMember "type offset \"name\"" MemberId, MemberId, |id| id.0,
    write: |id, out| out.member(id),
    read: |words, pool| read_member(words).map(|member| pool.member(&member))
);

fn read_member(words: &mut Words) -> Option<Member> {
    let kind = match *words.next()? {
        Word::Name("struct") => MemberKind::Struct,
        Word::Name("pointer") => MemberKind::Address,
        Word::Indexed("bytes", size) => MemberKind::Array(size),
        Word::Name(name) => {
            let plain = name.strip_suffix("_be").unwrap_or(name);
            let of = SCALARS.iter().find(|entry| entry.1 == plain)?.0;
            MemberKind::Scalar(Scalar { of, big_endian: plain != name })
        }
        _ => return None,
    };
    let offset = integer(words)?;
    Some(Member { kind, offset, name: if words.len() == 0 { String::new() } else { text(words)? } })
}

pub(crate) struct Target;

impl Operand for Target {
    type Value = Address;
    const NAME: &str = "address";

    fn pack(target: Address, here: Address) -> u64 {
        unsigned(i64::from(target) - i64::from(here))
    }

    #[inline(always)]
    fn unpack(number: u64, here: Address) -> Option<Address> {
        signed(number).wrapping_add(here.into()).try_into().ok()
    }

    fn write(target: Address, out: &mut Writer) {
        out.word(target);
    }

    fn read(words: &mut Words, _: &mut PoolBuilder) -> Option<Address> {
        integer(words)
    }
}

pub(crate) struct Integer;

/// What the `PUSH` at `here` pushes if it is part of a call. This value packs as 0.
fn return_address(here: Address) -> i32 {
    here.wrapping_add(4) as i32
}

impl Operand for Integer {
    type Value = i32;
    const NAME: &str = "integer";

    fn pack(value: i32, here: Address) -> u64 {
        if value == return_address(here) { 0 } else { unsigned(value.into()) + 1 }
    }

    #[inline(always)]
    fn unpack(number: u64, here: Address) -> Option<i32> {
        number.checked_sub(1).map_or(Some(return_address(here)), |number| signed(number).try_into().ok())
    }

    fn write(value: i32, out: &mut Writer) {
        out.word(value);
    }

    fn read(words: &mut Words, _: &mut PoolBuilder) -> Option<i32> {
        integer(words)
    }
}
