//! Finds the loops of lowered code.

use std::collections::BTreeMap;

use crate::code::{Loop, Op, OpIndex, SwitchTable};

/// The loops in order of their first ops, unless two overlap or one is entered in the middle.
pub(super) fn find(ops: &[Op], switches: &[SwitchTable]) -> Option<Vec<Loop>> {
    let jumps = || (0..).zip(ops).flat_map(|(from, op)| op.targets(switches).map(move |to| (from, to)));
    let ends: BTreeMap<OpIndex, OpIndex> =
        jumps().filter(|(from, to)| to <= from).map(|(from, to)| (to, from + 1)).collect();
    let mut loops: Vec<Loop> = Vec::with_capacity(ends.len());
    // For each op, the innermost loop that it is inside, not counting one that it starts.
    let mut inside = vec![None; if ends.is_empty() { 0 } else { ops.len() }];
    let mut open: Option<usize> = None;
    for index in 0..inside.len() as OpIndex {
        while let Some(closed) = open.filter(|&open| loops[open].ops.end <= index) {
            open = loops[closed].parent;
        }
        inside[index as usize] = open;
        if let Some(&end) = ends.get(&index) {
            if open.is_some_and(|outer| loops[outer].ops.end < end) {
                return None;
            }
            loops.push(Loop { ops: index..end, parent: open, heat: Default::default() });
            open = Some(loops.len() - 1);
        }
    }
    let is_proper = |(from, to): (OpIndex, OpIndex)| {
        inside
            .get(to as usize)
            .copied()
            .flatten()
            .is_none_or(|around: usize| loops[around].ops.contains(&from))
    };
    jumps().all(is_proper).then_some(loops)
}
