//! What a node stands for, and the table that holds that in four bytes for each.

use crate::NodeId;

/// What a node stands for. The numbers index the tables of [`super::Symbols`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// Nothing, or something that was reported. For a call: not one of the script's functions.
    #[default]
    None,
    /// A variable or parameter; at a call, one that may hold the function.
    Variable(u32),
    /// A function: where it is defined, called or used as a value.
    Function(u32),
    /// A module function whose name is used as a value.
    ModuleFunction,
    /// A class or struct, at its name or in a declaration.
    Type(Type),
    /// A field of a class.
    Field {
        /// The class.
        class: u32,
        /// The field's slot.
        slot: u32,
    },
    /// A member of a struct.
    Member {
        /// The struct.
        owner: u32,
        /// The member's position in it.
        index: u32,
    },
    /// A path into a struct.
    MemberPath(u32),
    /// An index in such a path.
    Stride(u32),
    /// A path that is written and starts at no variable, with the temporary that holds its head.
    HeldPath(u32),
    /// A `sizeof` or `offsetof`.
    Size(u32),
    /// A `switch`.
    Switch(u32),
}

/// What a declaration says of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// An index into [`super::Symbols::classes`].
    Class(u32),
    /// An index into [`super::Symbols::structs`].
    Struct(u32),
}

/// By node.
#[derive(Debug, Default)]
pub(super) struct Meanings {
    /// The variant in the low bits, and its number above. No script has 2^28 of anything.
    packed: Vec<u32>,
    /// What the number stands for in the variants that have two.
    pairs: Vec<(u32, u32)>,
}

const VARIANT_BITS: u32 = 4;
const VARIABLE: u32 = 1;

impl Meanings {
    pub fn new(node_count: usize) -> Self {
        Self { packed: vec![0; node_count], pairs: Vec::new() }
    }

    #[inline]
    pub fn get(&self, node: NodeId) -> Meaning {
        let packed = self.packed[node.index()];
        let number = packed >> VARIANT_BITS;
        let pair = || self.pairs[number as usize];
        match packed % (1 << VARIANT_BITS) {
            VARIABLE => Meaning::Variable(number),
            2 => Meaning::Function(number),
            3 => Meaning::ModuleFunction,
            4 => Meaning::Type(Type::Class(number)),
            5 => Meaning::Type(Type::Struct(number)),
            6 => Meaning::Field { class: pair().0, slot: pair().1 },
            7 => Meaning::Member { owner: pair().0, index: pair().1 },
            8 => Meaning::MemberPath(number),
            9 => Meaning::Stride(number),
            10 => Meaning::HeldPath(number),
            11 => Meaning::Size(number),
            12 => Meaning::Switch(number),
            _ => Meaning::None,
        }
    }

    #[inline]
    pub fn set(&mut self, node: NodeId, meaning: Meaning) {
        self.packed[node.index()] = self.pack(meaning);
    }

    /// Replaces each `Variable(n)` by `meaning_of(n)`.
    pub fn replace_variables(&mut self, meaning_of: impl Fn(u32) -> Meaning) {
        for index in 0..self.packed.len() {
            if self.packed[index] % (1 << VARIANT_BITS) == VARIABLE {
                self.packed[index] = self.pack(meaning_of(self.packed[index] >> VARIANT_BITS));
            }
        }
    }

    #[inline]
    fn pack(&mut self, meaning: Meaning) -> u32 {
        let mut pair = |first, second| {
            self.pairs.push((first, second));
            self.pairs.len() as u32 - 1
        };
        let (variant, number) = match meaning {
            Meaning::None => (0, 0),
            Meaning::Variable(number) => (VARIABLE, number),
            Meaning::Function(number) => (2, number),
            Meaning::ModuleFunction => (3, 0),
            Meaning::Type(Type::Class(number)) => (4, number),
            Meaning::Type(Type::Struct(number)) => (5, number),
            Meaning::Field { class, slot } => (6, pair(class, slot)),
            Meaning::Member { owner, index } => (7, pair(owner, index)),
            Meaning::MemberPath(number) => (8, number),
            Meaning::Stride(number) => (9, number),
            Meaning::HeldPath(number) => (10, number),
            Meaning::Size(number) => (11, number),
            Meaning::Switch(number) => (12, number),
        };
        number << VARIANT_BITS | variant
    }
}
