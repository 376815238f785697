//! Removes block parameters that always get the same value, or the same as their neighbour. The builder makes one for
//! whatever a loop might change.

use crate::ir::{BlockId, End, Graph, V};

pub(super) fn remove_constant(graph: &mut Graph) {
    let predecessors = graph.predecessors();
    let mut replaced: Vec<V> = (0..graph.insts.len() as u32).map(V).collect();
    let current = |replaced: &[V], mut value: V| {
        while replaced[value.0 as usize] != value {
            value = replaced[value.0 as usize];
        }
        value
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in graph.block_ids().skip(1) {
            let sources = &predecessors[block.0 as usize];
            for position in (0..graph[block].params.len()).rev() {
                let param = graph[block].params[position];
                let passed = sources.iter().map(|&from| current(&replaced, arguments(graph, from)[position]));
                let others: Vec<V> = passed.filter(|&value| value != param).collect();
                let only = others.first().filter(|&first| others.iter().all(|value| value == first));
                let is_twin = |from: &BlockId| {
                    let [earlier, own] =
                        [position - 1, position].map(|at| current(&replaced, arguments(graph, *from)[at]));
                    earlier == own
                };
                let twin = (position > 0 && !sources.is_empty() && sources.iter().all(is_twin))
                    .then(|| graph[block].params[position - 1]);
                if let Some(same) = only.copied().or(twin) {
                    replaced[param.0 as usize] = same;
                    remove(graph, block, sources, position);
                    changed = true;
                }
            }
        }
    }
    graph.replace_uses(|value| current(&replaced, value));
}

/// What a block passes to the block that it jumps to.
pub(super) fn arguments(graph: &Graph, from: BlockId) -> &[V] {
    match &graph[from].end {
        End::Jump(_, arguments) => arguments,
        _ => &[],
    }
}

pub(super) fn remove(graph: &mut Graph, block: BlockId, predecessors: &[BlockId], position: usize) {
    graph[block].params.remove(position);
    for &from in predecessors {
        if let End::Jump(_, arguments) = &mut graph[from].end {
            arguments.remove(position);
        }
    }
}
