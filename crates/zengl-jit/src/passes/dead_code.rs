//! Removes the instructions and block parameters that nothing needs.

use foldhash::HashMap;

use super::params;
use crate::ir::{End, Graph, Inst, V};

pub(super) fn remove(graph: &mut Graph) {
    let predecessors = graph.predecessors();
    let mut passed_to: HashMap<V, Vec<V>> = HashMap::default();
    let mut pending: Vec<V> = Vec::new();
    for block in &graph.blocks {
        pending.extend(block.body.iter().filter(|&&inst| graph[inst].has_effect()));
        match &block.end {
            End::Jump(target, arguments) => {
                let params = graph[*target].params.iter();
                params
                    .zip(arguments)
                    .for_each(|(&param, &argument)| passed_to.entry(param).or_default().push(argument));
            }
            &End::Exit(exit) => pending.extend(&graph[graph[exit].snapshot].values),
            end => end.clone().operands_mut(|&mut operand| pending.push(operand)),
        }
    }
    let mut is_needed = vec![false; graph.insts.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.0 as usize], true) {
            pending.extend(graph[value].operands());
            pending.extend(passed_to.get(&value).into_iter().flatten());
            if let Inst::Guard(_, exit) = graph[value] {
                pending.extend(&graph[graph[exit].snapshot].values);
            }
        }
    }
    for block in graph.block_ids() {
        graph[block].body.retain(|inst| is_needed[inst.0 as usize]);
        // The entry's parameters are the function's.
        for position in (0..graph[block].params.len()).rev().filter(|_| block.0 != 0) {
            if !is_needed[graph[block].params[position].0 as usize] {
                params::remove(graph, block, &predecessors[block.0 as usize], position);
            }
        }
    }
}
