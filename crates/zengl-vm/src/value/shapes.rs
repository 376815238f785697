//! Records that get the same string keys in the same order share one immutable table of them, a *shape*. So a record
//! costs no more than a list, and `rec['key']` can remember its slot.
//!
//! A shape's keys name the slots from 0 on without a gap, and all that have it are of one kind.

use std::ptr::NonNull;

use hashbrown::HashTable;

use super::keys::{Key, Keys};
use crate::{Tag, Value};

pub(crate) const MAX_SHAPE_KEYS: usize = 24;
const MAX_KEY_BYTES: usize = 64;
/// Shapes are never freed. Computed keys get a small share, so that dictionaries cannot use them up.
const MAX_SHAPES: usize = 4096;
const MAX_COMPUTED_SHAPES: usize = 256;

struct Transition {
    /// The address of the shape that is extended, or else the kind.
    from: usize,
    hash: u64,
    to: Box<Keys>,
}

/// All the shapes of one VM.
#[derive(Default)]
pub(crate) struct Shapes {
    transitions: HashTable<Transition>,
    computed: usize,
    /// What native code looks in for a table that has no keys.
    pub empty: Box<Keys>,
}

impl Shapes {
    /// The shape with `key` after the keys of `from`, unless that would be one too many.
    #[inline]
    pub fn extend(
        &mut self,
        from: Option<&Keys>,
        kind: Tag,
        key: Key,
        is_literal: bool,
    ) -> Option<NonNull<Keys>> {
        let (text, slot) = (Value::from(key).as_str()?, from.map_or(0, |from| from.count));
        let address = from.map_or(kind as usize, |from| std::ptr::from_ref(from) as usize);
        let hash =
            text.hash().wrapping_add((address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32));
        let is_it = |known: &Transition| known.from == address && known.to.at(slot) == Some(key);
        if let Some(known) = self.transitions.find(hash, is_it) {
            return Some(NonNull::from(&*known.to));
        }
        let is_spent =
            self.transitions.len() >= MAX_SHAPES || (!is_literal && self.computed >= MAX_COMPUTED_SHAPES);
        if is_spent || slot >= MAX_SHAPE_KEYS || text.len() > MAX_KEY_BYTES {
            return None;
        }
        self.computed += usize::from(!is_literal);
        let transition = Transition { from: address, hash, to: longer(from, key) };
        Some(NonNull::from(&*self.transitions.insert_unique(hash, transition, |known| known.hash).get().to))
    }

    /// Every key of every shape, for the collector.
    pub fn keys(&self) -> impl Iterator<Item = Value> {
        self.transitions.iter().filter_map(|known| known.to.by_slot.last().copied().map(Value::from))
    }
}

#[cold]
fn longer(from: Option<&Keys>, key: Key) -> Box<Keys> {
    let mut shape = Box::new(from.cloned().unwrap_or_default());
    (shape.is_shared, shape.key_from) = (true, shape.key_from + 1);
    shape.add(key, shape.count);
    shape
}
