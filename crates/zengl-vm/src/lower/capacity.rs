//! Estimates how many slots a new object will need, so that it is made in one allocation.

use foldhash::HashMap;

use crate::code::{Op, Operand, Reg, Selector};
use crate::semantics::path::DEFAULT_CAPACITY;
use crate::value::array::MAX_INLINE;

/// How far a run of stores to one new object is followed.
const WINDOW: usize = 64;

/// Gives each op that may make an array room for the fields and keys that the next ops store in it.
pub(super) fn estimate(ops: &mut [Op]) {
    let mut wanted = Wanted::default();
    for index in (0..ops.len()).rev() {
        if let Op::Set { container, by, index: Operand::Const(key), .. }
        | Op::Descend { container, by, index: Operand::Const(key), .. } = ops[index]
            && by != Selector::Next
        {
            let before = wanted.slots(container, index);
            let now = key.as_int().map_or(before + 1, |field| before.max((field as usize).saturating_add(1)));
            wanted.0.insert(container, (now.min(MAX_INLINE), index));
        }
        let (register, capacity) = match &mut ops[index] {
            Op::Set { container, capacity, .. } => (*container, capacity),
            Op::Descend { to, new, .. } => (*to, &mut new.capacity),
            Op::Container { to, variable, new } => (variable.direct().unwrap_or(*to), &mut new.capacity),
            Op::CallModule { to, capacity, .. } | Op::NewMap { to, capacity } => (*to, capacity),
            _ => continue,
        };
        *capacity = wanted.slots(register, index).max(DEFAULT_CAPACITY.into()) as u8;
    }
}

/// For each register, the slots that are stored through it, and the first op that does so.
#[derive(Default)]
struct Wanted(HashMap<Reg, (usize, usize)>);

impl Wanted {
    fn slots(&self, register: Reg, from: usize) -> usize {
        self.0.get(&register).filter(|&&(_, at)| at - from <= WINDOW).map_or(0, |&(slots, _)| slots)
    }
}
