//! Struct members as instructions see them: an offset and a type.

/// An index into [`Program::members`](crate::Program::members).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberId(pub u32);

/// A typed view of bytes at a fixed distance from a pointer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// The distance in bytes.
    pub offset: u64,
    /// What is there.
    pub kind: MemberKind,
    /// For listings and messages, such as `Tag.size`. May be empty.
    pub name: String,
}

/// What reading a member gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemberKind {
    /// A number. Only these members and addresses are places.
    Scalar(Scalar),
    /// A C pointer in eight bytes, which reads as an address or null.
    Address,
    /// A pointer to a nested struct, with the bounds of the pointer that it comes from.
    Struct,
    /// A pointer whose bounds are narrowed to this many bytes.
    Array(u64),
}

/// How a number is laid out in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// Its size and kind.
    pub of: ScalarType,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
}

impl Scalar {
    /// What `p[i]` reads and writes.
    pub const BYTE: Self = Self { of: ScalarType::U8, big_endian: false };
}

/// C's number types. `uint64_t` is `I64`, since it reads as the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in Rust")]
pub enum ScalarType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl ScalarType {
    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}
