//! What the builder knows at one point of the code.

use std::collections::BTreeMap;

use zengl_vm::Tag;
use zengl_vm::code::{Reg, TagSet};

use crate::ir::{BlockId, V};

/// A zengl value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Val {
    /// Of one kind: a float is held as a float, anything else as its bits.
    Typed(Tag, V),
    /// Of several. A number may also be held apart, so that arithmetic need not go through its bits.
    Tagged { kinds: TagSet, tag: V, bits: V, apart: Option<Apart> },
    /// An index into [`State::virtuals`].
    Virtual(u32),
}

/// A number of either kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Apart {
    /// Right only if it is an integer.
    pub integer: V,
    /// Right for both kinds.
    pub float: V,
}

/// An object that exists only as its parts, until something needs it in memory.
#[derive(Clone)]
pub(super) struct Virtual {
    pub kind: VirtualKind,
    /// They mention only objects that were made earlier.
    pub parts: Vec<Val>,
    /// Set once it has been allocated.
    pub real: Option<Val>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum VirtualKind {
    /// The parts are its slots. Only those of a function may hold references.
    Array { tag: Tag, capacity: usize, shape: usize },
    /// The parts are an array and an index.
    Reference,
    /// The parts are strings and numbers.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    Global(u32),
    /// By the depth of inlining.
    Register(u32, Reg),
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub value: Val,
    /// Whether the interpreter's copy is out of date.
    pub is_dirty: bool,
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// A global that is not here is in memory.
    pub bindings: BTreeMap<Key, Binding>,
    pub virtuals: BTreeMap<u32, Virtual>,
    /// The header for turns without calls that this path has come from, if it has made no call and entered no loop.
    pub call_free_since: Option<BlockId>,
    /// Whether the path may have allocated since its last safepoint.
    pub has_allocated: bool,
}

/// A path on its way to a later op: an open block, and the state at its end.
pub(super) struct Edge {
    pub block: BlockId,
    pub state: State,
}

impl State {
    /// The value itself, or the real object if it has become one.
    pub fn resolve(&self, value: Val) -> Val {
        match value {
            Val::Virtual(id) => self.virtuals[&id].real.unwrap_or(value),
            _ => value,
        }
    }

    /// The object, if the value is one that has not been allocated.
    pub fn virtual_of(&self, value: Val) -> Option<&Virtual> {
        let Val::Virtual(id) = value else { return None };
        Some(&self.virtuals[&id]).filter(|object| object.real.is_none())
    }

    pub fn kinds(&self, value: Val) -> TagSet {
        match value {
            Val::Typed(tag, _) => TagSet::of(tag),
            Val::Tagged { kinds, .. } => kinds,
            Val::Virtual(id) => match self.virtuals[&id].kind {
                VirtualKind::Array { tag, .. } => TagSet::of(tag),
                VirtualKind::Reference => TagSet::REFERENCE,
                VirtualKind::Text => TagSet::STR,
            },
        }
    }

    pub fn globals(&self) -> Vec<u32> {
        self.bindings
            .keys()
            .map_while(|key| if let Key::Global(global) = key { Some(*global) } else { None })
            .collect()
    }
}
