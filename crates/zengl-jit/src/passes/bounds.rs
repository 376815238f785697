//! Checks all the fields of an object at once: of several guards that constant indexes are below one length,
//! the first in a block takes on the highest index, and the others go.
//!
//! The first guard may then fail for the sake of a later one, so it counts as hoisted.

use foldhash::HashMap;

use crate::ir::{Binary, Condition, Graph, Inst, Type, V};

pub(super) fn merge_checks(graph: &mut Graph) {
    let mut replaced: HashMap<V, V> = HashMap::default();
    for block in graph.block_ids() {
        // For each length: the first guard on it, the highest index so far, and its place in the new body.
        let mut first: HashMap<V, (V, u64, usize)> = HashMap::default();
        let mut body = Vec::new();
        for value in std::mem::take(&mut graph[block].body) {
            match bounds_check(graph, value) {
                Some((index, len)) if let Some((guard, highest, place)) = first.get_mut(&len) => {
                    if index > *highest {
                        *highest = index;
                        body[*place] = widen(graph, *guard, index, len);
                    }
                    replaced.insert(value, *guard);
                }
                Some((index, len)) => {
                    first.insert(len, (value, index, body.len()));
                    // The guard gets a condition of its own, since the one that it has may have other uses.
                    body.extend([graph.add(Inst::Here), value]);
                }
                None => body.push(value),
            }
        }
        graph[block].body = body;
    }
    graph.replace_uses(|value| *replaced.get(&value).unwrap_or(&value));
}

/// The constant index and the length of a guard that may be merged.
fn bounds_check(graph: &Graph, value: V) -> Option<(u64, V)> {
    let Inst::Guard(condition, exit) = graph[value] else { return None };
    let Inst::Binary(Binary::Compare(Condition::Below), index, len) = graph[condition] else { return None };
    graph[exit].moved_to(graph[exit].snapshot)?;
    Some((graph.known(index)?, len))
}

/// Makes `guard` check `index`, and gives its new condition.
fn widen(graph: &mut Graph, guard: V, index: u64, len: V) -> V {
    let index = graph.constant(Type::Int, index);
    let condition = graph.add(Inst::Binary(Binary::Compare(Condition::Below), index, len));
    if let Inst::Guard(_, exit) = graph[guard] {
        let exit =
            graph.add_exit(graph[exit].moved_to(graph[exit].snapshot).expect("only such guards are merged"));
        graph[guard] = Inst::Guard(condition, exit);
    }
    condition
}
