//! What the interpreter has seen an op do. It picks handlers by this, and the JIT speculates on it.
//!
//! Nothing here is needed for a right result: an op is profiled only for a few runs and whenever its
//! fast path bails out, so whoever relies on it checks.

use std::ops::{BitOr, BitOrAssign};

use crate::{Tag, TagSet};

/// The runs that it takes for [`TypeProfile::lean`] to tell.
const ENOUGH_RUNS: u8 = 32;

/// The record of one op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeProfile {
    /// The kinds of its [operands](super::Op::operands).
    pub operands: [TagSet; 3],
    /// The kinds of its result.
    pub result: TagSet,
    /// The unusual things that it has met.
    pub events: Events,
    /// The times that it has been profiled, up to 255.
    pub runs: u8,
    /// The times that native code has deoptimised here for a reason that the rest does not show.
    pub deopts: u8,
    /// The runs that are still to be profiled.
    pub(crate) runs_to_record: u8,
    /// How far the op is in leaving its start-up behind.
    pub(crate) age: Age,
    /// For a branch, a running average of its latest runs: 127 if it jumps, and -127 if it does not. For an
    /// op with a result, the same of whether that is an integer.
    pub(crate) lean: i8,
    /// The slot that a constant key had in `shape`. For a dynamic call, a count that rises with its targets.
    pub slot: u8,
    /// The address of the shared shape that it last met, or 0.
    pub shape: usize,
}

impl TypeProfile {
    /// Whether the branch jumps, if it has gone one way three times in five or more.
    pub fn usually_jumps(self) -> Option<bool> {
        (self.lean.unsigned_abs() > 24).then_some(self.lean > 0)
    }

    /// For the branch that ends a loop: about how many turns that makes each time.
    pub(crate) fn usual_turns(self) -> usize {
        // The average stops rising this far short of 127.
        const HIGHEST: i32 = 127 - 15;
        (2 * 127 / (HIGHEST - i32::from(self.lean)).max(1)) as usize
    }

    /// Whether the op gives an integer, unless it does so only now and then.
    pub fn nearly_always_gives_integer(self) -> Option<bool> {
        (self.lean.unsigned_abs() > 100 || self.runs < ENOUGH_RUNS).then_some(self.lean > 0)
    }

    pub(crate) fn note_kind(&mut self, result: Option<Tag>) {
        if self.age != Age::Renewed || self.runs < ENOUGH_RUNS || self.result == TagSet::FLOAT {
            self.note_branch(result == Some(Tag::Int));
        } else if result == Some(Tag::Float) && self.nearly_always_gives_integer() == Some(true) {
            // Numbers start as integers and become floats far more often than the other way round.
            self.lean = -i8::MAX;
        }
    }

    pub(crate) fn note_branch(&mut self, jumped: bool) {
        let (lean, latest) = (i32::from(self.lean), if jumped { 127 } else { -127 });
        self.lean = (lean + (latest - lean) / 16) as i8;
    }
}

/// What an op meets in its first runs, such as arrays that are still being filled, it may never meet again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Age {
    #[default]
    WarmUp,
    /// Its events are forgotten at its next run.
    Stale,
    /// So are its kinds.
    Outdated,
    Steady,
    /// It has been outdated. A short sample of a long run says little about how its kinds are mixed.
    Renewed,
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
    /// Arrays with more than one shape, or with keys of their own.
    pub const MANY_SHAPES: Self = Self(1 << 6);
    /// A slot below the end that holds a plain value.
    pub const PRESENT: Self = Self(1 << 7);
    /// An operand of `%` or `intdiv` that is below zero.
    pub const NEGATIVE: Self = Self(1 << 8);

    /// An array that is sparse, or whose elements have moved while it was being iterated.
    pub const SPARSE: Self = Self(1 << 9);
    /// An array or map that has a table of keys.
    pub const KEYS: Self = Self(1 << 10);

    /// A string that is compared, and is not short.
    pub const LONG_STRING: Self = Self(1 << 11);

    /// A store that changes the kind of a slot which held more than a number.
    pub const REPLACES_HANDLE: Self = Self(1 << 12);

    /// A map that finds small integer keys without hashing.
    pub const NUMBER_INDEX: Self = Self(1 << 13);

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
