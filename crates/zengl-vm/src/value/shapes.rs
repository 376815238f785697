//! Records that get the same string keys in the same order share one immutable table of them, a *shape*. So a record
//! costs no more than a list, and `rec['key']` can remember its slot.
//!
//! A shape's keys name the slots from 0 on without a gap, and all that have it are of one kind.

use std::ptr::NonNull;

use foldhash::HashMap;

use super::keys::{Key, Keys};
use crate::{Tag, Value};

pub(crate) const MAX_SHAPE_KEYS: usize = 24;
const MAX_KEY_BYTES: usize = 64;
/// Shapes are never freed. Computed keys get a small share, so that dictionaries cannot use them up.
const MAX_SHAPES: usize = 4096;
const MAX_COMPUTED_SHAPES: usize = 256;

/// The shape extended, the kind, and the hash of the key added.
type Transition = (Option<NonNull<Keys>>, Tag, u64);

/// All the shapes of one VM.
#[derive(Default)]
pub(crate) struct Shapes {
    transitions: HashMap<Transition, Box<Keys>>,
    computed: usize,
}

impl Shapes {
    /// The shape with `key` after the keys of `from`, unless that would be one too many.
    pub fn extend(
        &mut self,
        from: Option<&Keys>,
        kind: Tag,
        key: Key,
        is_literal: bool,
    ) -> Option<NonNull<Keys>> {
        let text = Value::from(key).as_str()?;
        let (transition, slot) =
            ((from.map(NonNull::from), kind, text.hash()), from.map_or(0, |from| from.count));
        if let Some(known) = self.transitions.get(&transition) {
            return (known.at(slot) == Some(key)).then(|| NonNull::from(&**known));
        }
        let is_spent =
            self.transitions.len() >= MAX_SHAPES || (!is_literal && self.computed >= MAX_COMPUTED_SHAPES);
        if is_spent || slot >= MAX_SHAPE_KEYS || text.len() > MAX_KEY_BYTES {
            return None;
        }
        self.computed += usize::from(!is_literal);
        let mut shape = Box::new(from.cloned().unwrap_or_default());
        (shape.is_shared, shape.key_from) = (true, slot as u64 + 1);
        shape.add(key, slot);
        Some(NonNull::from(&**self.transitions.entry(transition).or_insert(shape)))
    }

    /// Every key of every shape, for the collector.
    pub fn keys(&self) -> impl Iterator<Item = Value> {
        self.transitions.values().filter_map(|shape| shape.by_slot.last().copied().map(Value::from))
    }
}
