//! The kinds of value, each declared once, and the sets of them that follow from the declarations.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// How values of a kind behave.
#[derive(Clone, Copy)]
enum Nature {
    /// The content of a place that holds no value. Its bits are 0.
    Hole,
    /// It computes as the integer that its bits are.
    Integer,
    Float,
    Text,
    /// A handle that is true, and equals only itself.
    Identity,
    Pointer,
    Reference,
    NoValue,
}

macro_rules! tags {
    ($($(#[$doc:meta])* $tag:ident, $set:ident: $nature:ident, $name:literal, $described:literal;)*) => {
        /// The kind of a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Tag {
            $($(#[$doc])* $tag,)*
        }

        impl Tag {
            const ALL: &[Self] = &[$(Self::$tag),*];

            /// What scripts call the kind.
            pub fn name(self) -> &'static str {
                match self { $(Self::$tag => $name,)* }
            }

            /// The kind with an article, for messages: "an array".
            pub fn describe(self) -> &'static str {
                match self { $(Self::$tag => $described,)* }
            }

            const fn nature(self) -> Nature {
                match self { $(Self::$tag => Nature::$nature,)* }
            }
        }

        impl TagSet {
            $($(#[$doc])* pub const $set: Self = Self::of(Tag::$tag);)*
        }
    };
}

tags! {
    /// A place that has never been assigned or unset.
    Vacant, VACANT: Hole, "none", "nothing";
    /// A place that has been unset.
    Unset, UNSET: Hole, "none", "nothing";
    /// `null`.
    Null, NULL: Integer, "null", "null";
    /// `true` or `false`.
    Bool, BOOL: Integer, "bool", "a bool";
    /// A 64-bit integer.
    Int, INT: Integer, "int", "an integer";
    /// A double.
    Float, FLOAT: Float, "float", "a float";
    /// A byte string.
    Str, STR: Text, "string", "a string";
    /// An array.
    Array, ARRAY: Identity, "array", "an array";
    /// An array that has the fields of a class.
    Instance, INSTANCE: Identity, "array", "an instance";
    /// A map.
    Map, MAP: Identity, "map", "a map";
    /// A function, with its captures.
    Function, FUNCTION: Identity, "function", "a function";
    /// Something of the host's.
    Object, OBJECT: Identity, "object", "a host object";
    /// A pointer into raw memory.
    Pointer, POINTER: Pointer, "pointer", "a pointer";
    /// A reference to a place.
    Reference, REFERENCE: Reference, "none", "a reference";
    /// What native code and its helpers return when there is an error.
    Failed, FAILED: NoValue, "none", "nothing";
}

/// A set of kinds of value.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TagSet(u16);

impl TagSet {
    /// No kind at all.
    pub const EMPTY: Self = Self(0);
    /// What a place that is not set holds.
    pub const HOLES: Self = Self::with(Nature::Hole);
    /// What computes as the integer that its bits are.
    pub const INTEGRAL: Self = Self::with(Nature::Integer);
    /// What computes without being parsed.
    pub const NUMBER: Self = Self::INTEGRAL.or(Self::with(Nature::Float));
    /// What has a text.
    pub const TEXT: Self = Self::NUMBER.or(Self::with(Nature::Text));
    /// What is true, and equals only itself.
    pub const IDENTITIES: Self = Self::with(Nature::Identity);
    /// What reading a place can give.
    pub const PLAIN: Self = Self::TEXT.or(Self::IDENTITIES).or(Self::with(Nature::Pointer));
    /// What an expression can give.
    pub const VALUES: Self = Self::PLAIN.or(Self::with(Nature::Reference));
    /// What a register can hold.
    pub const ANY: Self = Self::VALUES.or(Self::VACANT);
    /// What the collector must know of.
    pub const HANDLES: Self = Self(Self::VALUES.0 & !Self::NUMBER.0);
    /// What has elements in slots.
    pub const TABLES: Self = Self::ARRAY.or(Self::INSTANCE).or(Self::MAP);
    /// What starts with an array's header, and so has a shape.
    pub const SHAPED: Self = Self::TABLES.or(Self::FUNCTION);
    /// What a path can store in.
    pub const CONTAINERS: Self = Self::TABLES.or(Self::OBJECT).or(Self::POINTER);

    /// The set of one kind.
    #[inline(always)]
    pub const fn of(tag: Tag) -> Self {
        Self(1 << tag as u8)
    }

    const fn with(nature: Nature) -> Self {
        let (mut set, mut tags) = (Self::EMPTY, Tag::ALL);
        while let [tag, rest @ ..] = tags {
            if tag.nature() as u8 == nature as u8 {
                set = set.or(Self::of(*tag));
            }
            tags = rest;
        }
        set
    }

    /// Both together.
    #[inline(always)]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it has no kind at all.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has `tag`. For a constant set of neighbours this is one comparison, so the order of the tags
    /// matters for speed, and for nothing else.
    #[inline(always)]
    pub fn has(self, tag: Tag) -> bool {
        match self.range() {
            Some((lowest, count)) => (tag as u8).wrapping_sub(lowest) < count,
            None => self.meets(Self::of(tag)),
        }
    }

    /// The number of its lowest tag and its size, if its tags are neighbours.
    #[inline(always)]
    pub fn range(self) -> Option<(u8, u8)> {
        let (lowest, count) = (self.0.trailing_zeros(), self.0.count_ones());
        (u32::from(self.0) >> lowest == (1 << count) - 1).then_some((lowest as u8, count as u8))
    }

    /// A set that agrees with this one on the `possible` kinds, and is as quick to test for as can be.
    pub fn widened_outside(self, possible: Self) -> Self {
        let exact = self & possible;
        let span = Self(
            (u16::MAX >> exact.0.leading_zeros().min(15)) & (u16::MAX << exact.0.trailing_zeros().min(15)),
        );
        if span & possible == exact { span } else { exact }
    }

    /// Whether it shares a kind with `other`.
    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether all of it is in `other`.
    #[inline(always)]
    pub fn within(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    /// Its kind, if it has exactly one.
    #[inline]
    pub fn single(self) -> Option<Tag> {
        self.0.is_power_of_two().then(|| Tag::ALL[self.0.trailing_zeros() as usize])
    }

    /// Its kinds.
    pub fn iter(self) -> impl Iterator<Item = Tag> {
        Tag::ALL.iter().copied().filter(move |&tag| self.has(tag))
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

            #[inline(always)]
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
    #[inline(always)]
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
