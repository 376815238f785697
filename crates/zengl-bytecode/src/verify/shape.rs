//! What the stack holds above a call's locals.
//!
//! Shapes form a tree in which equal stacks are one node, so comparing two of them, however deep,
//! is comparing two numbers.

use std::ops::Index;

use foldhash::HashMap;

use crate::{ConstantId, MemberId};

/// Names a [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(u32);

impl ShapeId {
    pub(super) const UNKNOWN: Self = Self(0);
    pub(super) const EMPTY: Self = Self(1);

    pub(super) fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }
}

/// One thing on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Stands under all others.
    Bottom,
    /// An operand, argument or index.
    Value,
    /// What the opening of a call saves.
    Call,
    /// What the opening of an element access saves.
    Element,
    /// The subject and position of a `for ... in`.
    Iteration,
    /// The index `[]`.
    Next,
    /// The index for a field of a declared class: its slot, and its name unless the code is of format 1.
    Field(u32, Option<ConstantId>),
    /// A distance in bytes.
    Stride,
    /// The end of a path into a struct.
    Member(MemberId),
}

impl Entry {
    /// The room that it takes in a frame of lowered code.
    pub fn slots(self) -> u32 {
        match self {
            Self::Bottom | Self::Element | Self::Member(_) => 0,
            Self::Value | Self::Call | Self::Next | Self::Field(..) | Self::Stride => 1,
            Self::Iteration => 3,
        }
    }
}

/// A stack: its top entry, and the stack under that.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The entry on top.
    pub top: Entry,
    /// The stack without it.
    pub below: ShapeId,
    /// The slots that all entries take together.
    pub depth: u32,
    /// The stack up to the innermost open call, element access or iteration.
    pub opening: ShapeId,
    /// Whether an ordinary index or argument stands above the opening.
    pub(super) has_values: bool,
    /// Whether a stride or member stands above the opening.
    pub(super) has_strides: bool,
    with_value: ShapeId,
}

#[derive(Debug)]
pub(super) struct Shapes {
    nodes: Vec<Shape>,
    children: HashMap<(ShapeId, Entry), ShapeId>,
}

impl Shapes {
    pub fn new() -> Self {
        let empty = Shape {
            top: Entry::Bottom,
            below: ShapeId::EMPTY,
            depth: 0,
            opening: ShapeId::EMPTY,
            has_values: false,
            has_strides: false,
            with_value: ShapeId::UNKNOWN,
        };
        Self { nodes: vec![empty; 2], children: HashMap::default() }
    }

    pub fn max_stack_height(&self) -> u32 {
        self.nodes.iter().map(|shape| shape.depth).max().unwrap_or(0)
    }

    #[inline]
    pub fn push(&mut self, below: ShapeId, top: Entry) -> ShapeId {
        let known = match top {
            Entry::Value => self[below].with_value,
            _ => self.children.get(&(below, top)).copied().unwrap_or(ShapeId::UNKNOWN),
        };
        if known.is_known() { known } else { self.add(below, top) }
    }

    #[cold]
    fn add(&mut self, below: ShapeId, top: Entry) -> ShapeId {
        let id = ShapeId(self.nodes.len() as u32);
        let under = self[below];
        let opens = matches!(top, Entry::Call | Entry::Element | Entry::Iteration);
        let is_value = matches!(top, Entry::Value | Entry::Next | Entry::Field(..));
        self.nodes.push(Shape {
            top,
            below,
            depth: under.depth + top.slots(),
            opening: if opens { id } else { under.opening },
            has_values: !opens && (under.has_values || is_value),
            has_strides: !opens && (under.has_strides || !is_value),
            with_value: ShapeId::UNKNOWN,
        });
        match top {
            Entry::Value => self.nodes[below.0 as usize].with_value = id,
            _ => _ = self.children.insert((below, top), id),
        }
        id
    }
}

impl Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.nodes[id.0 as usize]
    }
}
