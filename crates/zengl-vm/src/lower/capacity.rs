//! Estimates how many slots a new object will need, so that it is made in one allocation.

use foldhash::HashMap;

use crate::View;
use crate::code::{Location, Op, Operand, Reg};
use crate::semantics::path::DEFAULT_CAPACITY;
use crate::value::array::MAX_INLINE;

/// How far a run of stores to one new object is followed.
const WINDOW: usize = 64;

/// Gives each op that may make an array room for the fields and keys that the next ops store in it.
pub(super) fn estimate(ops: &mut [Op]) {
    let mut wanted = Wanted::default();
    for index in (0..ops.len()).rev() {
        if let Op::Set { container, index: Some(Operand::Const(key)), .. }
        | Op::Descend { container, index: Some(Operand::Const(key)), .. } = ops[index]
        {
            let before = wanted.slots(container, index);
            let now = match key.view() {
                View::Int(field) => before.max((field as usize).saturating_add(1)),
                _ => before + 1,
            };
            wanted.0.insert(container, (now.min(MAX_INLINE), index));
        }
        let (register, capacity) = match &mut ops[index] {
            Op::Set { container, capacity, .. } => (*container, capacity),
            Op::Descend { to, capacity, .. } => (*to, capacity),
            Op::Container { to, variable, capacity } => match variable.location {
                Location::Reg(register) if variable.direct().is_some() => (register, capacity),
                _ => (*to, capacity),
            },
            Op::CallModule { to, capacity, .. } => (*to, capacity),
            _ => continue,
        };
        *capacity = wanted.slots(register, index).max(DEFAULT_CAPACITY) as u8;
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
