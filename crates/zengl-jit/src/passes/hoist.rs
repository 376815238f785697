//! Moves what a loop does not change to just before the loop: loads, arithmetic, and the guards on them.
//!
//! A guard is moved even from a branch that may not be taken. If it then fails for no reason that its op's
//! type profile shows, that op is marked, and its guards stay where they are the next time.

use foldhash::HashSet;

use super::flow::{Flow, writes};
use crate::ir::{Graph, Inst, Loop, Memory, V};

pub(super) fn out_of_loops(graph: &mut Graph) {
    let flow = Flow::of(graph);
    for found in graph.loops.clone().into_iter().rev() {
        let blocks = flow.blocks_of(found);
        let written = writes(graph, &blocks);
        let mut varying = graph.defined_in(&blocks);
        for block in blocks {
            if graph[block].is_cold {
                continue;
            }
            let mut body = std::mem::take(&mut graph[block].body);
            body.retain(|&value| {
                let moves =
                    is_invariant(&graph[value], written, &varying) && rehome_guard(graph, value, found);
                if moves {
                    varying.remove(&value);
                    graph[found.before].body.push(value);
                }
                !moves
            });
            graph[block].body = body;
        }
    }
}

fn is_invariant(inst: &Inst, written: Memory, varying: &HashSet<V>) -> bool {
    inst.reads().is_some_and(|memory| !memory.overlaps(written))
        && inst.operands().iter().all(|operand| !varying.contains(operand))
}

/// Makes a guard leave from before the loop, if it may. Anything else may move as it is.
fn rehome_guard(graph: &mut Graph, value: V, found: Loop) -> bool {
    let Inst::Guard(condition, exit) = graph[value] else { return true };
    let Some(moved) = graph[exit].moved_to(found.snapshot).filter(|_| graph.known(condition).is_none())
    else {
        return false;
    };
    let exit = graph.add_exit(moved);
    graph[value] = Inst::Guard(condition, exit);
    true
}
