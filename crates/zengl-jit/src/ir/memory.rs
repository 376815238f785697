//! The kinds of memory. A store to one kind never changes what a load from another gives.

use std::ops::BitOr;

use zengl_vm::Effects;
use zengl_vm::code::{Changes, Op, TagSet};

/// A set of kinds of memory. The low bits stand for the contents of slots, one for each kind of value:
/// replacing a float by a float cannot change a slot that has been checked to hold an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Memory(u32);

impl Memory {
    /// What never changes, such as a string's length.
    pub const NONE: Self = Self(0);
    pub const CONTENTS: Self = Self(0xFFFF);
    pub const TAGS: Self = Self(1 << 16);
    /// An array's length, capacity and count of holes.
    pub const SIZE: Self = Self(1 << 17);
    /// The address of an array's slots.
    pub const STORAGE: Self = Self(1 << 18);
    /// The one kind that all of an array's slots have, if there is one.
    pub const UNIFORM: Self = Self(Self::UNIFORM_NUMBER.0 | Self::UNIFORM_HANDLE.0);
    const UNIFORM_NUMBER: Self = Self(1 << 19);
    const UNIFORM_HANDLE: Self = Self(1 << 23);
    pub const KEYS: Self = Self(1 << 20);
    /// What pointers point to.
    pub const RAW: Self = Self(1 << 21);
    /// Whether that has been freed.
    pub const FREED: Self = Self(1 << 22);
    /// What must be read anew each time: variables in memory, the allocator, the request to stop.
    pub const VOLATILE: Self = Self(1 << 24);
    pub const ALL: Self = Self(Self::VOLATILE.0 - 1);

    pub fn contents(kinds: TagSet) -> Self {
        Self(kinds.mask().into())
    }

    /// [`Self::UNIFORM`] in the arrays that have a slot of one of these kinds.
    pub fn uniform(kinds: TagSet) -> Self {
        let part = |of, memory| if kinds.meets(of) { memory } else { Self::NONE };
        part(TagSet::NUMBER, Self::UNIFORM_NUMBER) | part(TagSet::HANDLES, Self::UNIFORM_HANDLE)
    }

    /// What an op changes by itself, apart from any callee.
    pub fn changed_by(op: Op) -> Self {
        match op.changes() {
            Changes::Nothing | Changes::Variable | Changes::Outside | Changes::ByCallee => Self::NONE,
            Changes::RawMemory => Self::RAW,
            Changes::Heap => Self::ALL,
        }
    }

    pub fn changed_by_module(effects: Effects) -> Self {
        match effects {
            Effects::Reads => Self::NONE,
            Effects::Writes | Effects::Reenters => Self::ALL,
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether two accesses of this kind are apart when their offsets differ, whatever their bases.
    pub fn is_divided_by_offset(self) -> bool {
        !self.overlaps(Self::RAW | Self::VOLATILE)
    }

    pub fn name(self) -> &'static str {
        let names = [
            (Self::CONTENTS, "slot"),
            (Self::TAGS, "tag"),
            (Self::SIZE, "size"),
            (Self::STORAGE, "storage"),
            (Self::UNIFORM, "uniform"),
            (Self::KEYS, "keys"),
            (Self::RAW, "raw"),
            (Self::FREED, "freed"),
            (Self::VOLATILE, "volatile"),
        ];
        names.into_iter().find(|&(kind, _)| self.overlaps(kind)).map_or("fixed", |(_, name)| name)
    }
}

impl BitOr for Memory {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
