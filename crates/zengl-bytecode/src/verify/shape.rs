//! What the stack holds above a call's locals.
//!
//! Shapes form a tree in which equal stacks are one node, so comparing two of them, however deep,
//! is comparing two numbers.

use std::ops::Index;

use foldhash::HashMap;

use crate::{Address, ConstantId, MemberId};

/// Names a [`StackShape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackShapeId(u32);

impl StackShapeId {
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
    /// The index for `.name` where no class is declared.
    Name(ConstantId),
    /// What `TRY` pushes: where an error goes.
    Handler(Address),
    /// A distance in bytes.
    Stride,
    /// The end of a path into a struct.
    Member(MemberId),
}

impl Entry {
    /// The room that it takes in a frame of lowered code.
    pub fn slots(self) -> u32 {
        match self {
            Self::Bottom | Self::Element | Self::Member(_) | Self::Handler(_) => 0,
            Self::Value | Self::Call | Self::Next | Self::Field(..) | Self::Name(_) | Self::Stride => 1,
            Self::Iteration => 3,
        }
    }
}

/// A stack: its top entry, and the stack under that.
#[derive(Clone, Copy, Debug)]
pub struct StackShape {
    /// The entry on top.
    pub top: Entry,
    /// The stack without it.
    pub below: StackShapeId,
    /// The slots that all entries take together.
    pub depth: u32,
    /// The stack up to the innermost open call, element access, iteration or handler.
    pub opening: StackShapeId,
    /// The stack up to the innermost handler; the empty stack if there is none.
    pub handler: StackShapeId,
    /// Whether any call or element access is open.
    pub(super) is_in_sequence: bool,
    /// Whether an ordinary index or argument stands above the opening.
    pub(super) has_values: bool,
    /// Whether a stride or member stands above the opening.
    pub(super) has_strides: bool,
    with_value: StackShapeId,
    /// How many values in a row are on top, and which of [`Shapes::rows`] they are.
    values: u32,
    row: u32,
}

#[derive(Debug)]
pub(super) struct Shapes {
    nodes: Vec<StackShape>,
    children: HashMap<(StackShapeId, Entry), StackShapeId>,
    /// Each holds a stack, then that stack with one value, and so on, so that popping many takes one step.
    rows: Vec<Vec<StackShapeId>>,
}

impl Shapes {
    pub fn new() -> Self {
        let empty = StackShape {
            top: Entry::Bottom,
            below: StackShapeId::EMPTY,
            depth: 0,
            opening: StackShapeId::EMPTY,
            handler: StackShapeId::EMPTY,
            is_in_sequence: false,
            values: 0,
            row: 0,
            has_values: false,
            has_strides: false,
            with_value: StackShapeId::UNKNOWN,
        };
        Self { nodes: vec![empty; 2], children: HashMap::default(), rows: Vec::new() }
    }

    pub fn max_stack_height(&self) -> u32 {
        self.nodes.iter().map(|shape| shape.depth).max().unwrap_or(0)
    }

    #[inline]
    pub fn push(&mut self, below: StackShapeId, top: Entry) -> StackShapeId {
        let known = match top {
            Entry::Value => self[below].with_value,
            _ => self.children.get(&(below, top)).copied().unwrap_or(StackShapeId::UNKNOWN),
        };
        if known.is_known() { known } else { self.add(below, top) }
    }

    /// The stack without the `count` values on top, if it has them.
    pub fn pop_values(&self, id: StackShapeId, count: u32) -> Option<StackShapeId> {
        let left = self[id].values.checked_sub(count)?;
        Some(if count == 0 { id } else { self.rows[self[id].row as usize][left as usize] })
    }

    #[cold]
    fn add(&mut self, below: StackShapeId, top: Entry) -> StackShapeId {
        let id = StackShapeId(self.nodes.len() as u32);
        let under = self[below];
        let (is_sequence, is_handler) =
            (matches!(top, Entry::Call | Entry::Element), matches!(top, Entry::Handler(_)));
        let opens = is_sequence || is_handler || top == Entry::Iteration;
        let row = if under.values > 0 { under.row } else { self.rows.len() as u32 };
        if top == Entry::Value {
            match self.rows.get_mut(row as usize) {
                Some(row) => row.push(id),
                None => self.rows.push(vec![below, id]),
            }
        }
        let is_value = matches!(top, Entry::Value | Entry::Next | Entry::Field(..) | Entry::Name(_));
        self.nodes.push(StackShape {
            top,
            below,
            depth: under.depth + top.slots(),
            opening: if opens { id } else { under.opening },
            handler: if is_handler { id } else { under.handler },
            is_in_sequence: is_sequence || under.is_in_sequence,
            values: if top == Entry::Value { under.values + 1 } else { 0 },
            row,
            has_values: !opens && (under.has_values || is_value),
            has_strides: !opens && (under.has_strides || !is_value),
            with_value: StackShapeId::UNKNOWN,
        });
        match top {
            Entry::Value => self.nodes[below.0 as usize].with_value = id,
            _ => _ = self.children.insert((below, top), id),
        }
        id
    }
}

impl Index<StackShapeId> for Shapes {
    type Output = StackShape;

    fn index(&self, id: StackShapeId) -> &StackShape {
        &self.nodes[id.0 as usize]
    }
}
