//! What the interpreter has seen an op do. It picks handlers by this, and the JIT makes its guesses.
//!
//! Nothing here is needed for a right result: an op is watched only for a few runs and whenever its
//! quick handler gives up, so whoever relies on it checks.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::Tag;

/// The record of one op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Feedback {
    /// The kinds of its [operands](super::Op::operands).
    pub operands: [TagSet; 3],
    /// The kinds of its result.
    pub result: TagSet,
    /// The unusual things that it has met.
    pub events: Events,
    /// The times that it has been watched, up to 255.
    pub runs: u8,
    /// The times that native code has guessed wrong here for a reason that the rest does not show.
    pub misses: u8,
    /// The runs that are still to be watched.
    pub(crate) watch: u8,
    /// How far the op is in leaving its start-up behind.
    pub(crate) age: Age,
    /// For a branch, a running average of its latest runs: 127 if it jumps, and -127 if it does not.
    pub(crate) lean: i8,
    /// The slot that a constant key had in `layout`.
    pub slot: u8,
    /// The address of the shared key layout that it last met, or 0.
    pub layout: usize,
}

impl Feedback {
    /// Whether the branch jumps, if it has gone one way three times in five or more.
    pub fn usually_jumps(self) -> Option<bool> {
        (self.lean.unsigned_abs() > 24).then_some(self.lean > 0)
    }

    pub(crate) fn note_branch(&mut self, jumped: bool) {
        let (lean, latest) = (i32::from(self.lean), if jumped { 127 } else { -127 });
        self.lean = (lean + (latest - lean) / 16) as i8;
    }
}

/// What an op meets in its first runs, such as arrays that are still being filled, it may never meet again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Age {
    #[default]
    Young,
    /// Its events are forgotten at its next run.
    Ripe,
    Settled,
}

/// A set of things that an op can meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events(u16);

impl Events {
    /// A slot beyond the end of its array, or a key that it lacks.
    pub const ABSENT: Self = Self(1);
    /// An array whose slots are not all of one kind.
    pub const MIXED: Self = Self(1 << 1);
    /// The slot just after the last one.
    pub const APPEND: Self = Self(1 << 2);
    /// A store that changes the kind of a slot.
    pub const RETAG: Self = Self(1 << 3);
    /// A slot below the end that is not set.
    pub const HOLE: Self = Self(1 << 4);
    /// A slot that holds a reference, or a reference into raw memory.
    pub const LINK: Self = Self(1 << 5);
    /// Arrays with more than one key layout, or with keys of their own.
    pub const MANY_LAYOUTS: Self = Self(1 << 6);
    /// A slot below the end that holds a plain value.
    pub const PRESENT: Self = Self(1 << 7);
    /// An operand of `%` or `intdiv` that is below zero.
    pub const NEGATIVE: Self = Self(1 << 8);

    /// Whether it has any of `others`.
    pub fn any(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Events {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Events {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A set of kinds of value.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TagSet(u16);

const TAGS: [Tag; 9] = [
    Tag::Vacant,
    Tag::Unset,
    Tag::Int,
    Tag::Float,
    Tag::Str,
    Tag::Array,
    Tag::Pointer,
    Tag::Reference,
    Tag::Object,
];

#[expect(missing_docs, reason = "as in `Tag`")]
impl TagSet {
    pub const EMPTY: Self = Self(0);
    pub const INT: Self = Self::of(Tag::Int);
    pub const FLOAT: Self = Self::of(Tag::Float);
    pub const STR: Self = Self::of(Tag::Str);
    pub const ARRAY: Self = Self::of(Tag::Array);
    pub const POINTER: Self = Self::of(Tag::Pointer);
    pub const REFERENCE: Self = Self::of(Tag::Reference);
    pub const NUMBER: Self = Self(Self::INT.0 | Self::FLOAT.0);
    /// What the collector must know of.
    pub const HANDLES: Self = Self(Self::ANY.0 & !Self::NUMBER.0 & !Self::of(Tag::Vacant).0);
    /// What has a text.
    pub const TEXT: Self = Self(Self::NUMBER.0 | Self::STR.0);
    /// What reading a place can give.
    pub const PLAIN: Self = Self(Self::TEXT.0 | Self::ARRAY.0 | Self::POINTER.0 | Self::of(Tag::Object).0);
    /// What a register can hold.
    pub const ANY: Self = Self(Self::PLAIN.0 | Self::REFERENCE.0 | Self::of(Tag::Vacant).0);
}

impl TagSet {
    /// The set of one kind.
    pub const fn of(tag: Tag) -> Self {
        Self(1 << tag as u8)
    }

    /// Whether it has no kind at all.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has `tag`.
    #[inline]
    pub fn has(self, tag: Tag) -> bool {
        !(self & Self::of(tag)).is_empty()
    }

    /// Whether all of it is in `other`.
    pub fn within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    /// Its kind, if it has exactly one.
    #[inline]
    pub fn single(self) -> Option<Tag> {
        self.0.is_power_of_two().then(|| TAGS[self.0.trailing_zeros() as usize])
    }

    /// Its kinds.
    pub fn iter(self) -> impl Iterator<Item = Tag> {
        TAGS.into_iter().filter(move |&tag| self.has(tag))
    }

    /// A bit for each kind, by the number of its tag.
    pub fn mask(self) -> u16 {
        self.0
    }
}

macro_rules! set_operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $bits:expr;)*) => {$(
        impl $trait for TagSet {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($bits)
            }
        }
    )*};
}
set_operators! {
    BitOr bitor |a, b| a | b;
    BitAnd bitand |a, b| a & b;
    Sub sub |a, b| a & !b;
}

impl BitOrAssign for TagSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl fmt::Debug for TagSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if Self::PLAIN.within(*self) {
            return f.write_str("any");
        }
        let names: Vec<String> = self.iter().map(|tag| format!("{tag:?}").to_lowercase()).collect();
        f.write_str(&names.join("|"))
    }
}
