//! Orders the blocks so that the usual path takes few jumps: a processor follows only about one a cycle.
//!
//! Each branch is turned so that the arm that stays in its loop, or else the likelier one, is its second:
//! the back end places that one next.
//! An unlikely arm that stays in the loop goes out of line, with all that only it leads to.

use super::flow::Flow;
use crate::ir::{BlockId, End, Graph, Inst, Unary};

pub(super) fn straighten(graph: &mut Graph) {
    let flow = Flow::of(graph);
    let mut nesting = vec![0; graph.blocks.len()];
    for &found in &graph.loops {
        flow.blocks_of(found).into_iter().for_each(|block| nesting[block.0 as usize] += 1);
    }
    let nesting = |block: BlockId| nesting[block.0 as usize];
    for block in graph.block_ids() {
        graph[block].is_out_of_line |= graph[flow.dominator(block)].is_out_of_line;
        let End::Branch(condition, then, otherwise) = graph[block].end else { continue };
        let rank = |arm: BlockId| (!graph[arm].is_cold, nesting(arm), !graph[arm].is_unlikely);
        let (next, other) = if rank(then) > rank(otherwise) { (then, otherwise) } else { (otherwise, then) };
        graph[other].is_out_of_line = graph[other].is_unlikely && nesting(other) == nesting(next);
        if next == then {
            let opposite = graph.add(Inst::Unary(Unary::Not, condition));
            graph[block].body.push(opposite);
            graph[block].end = End::Branch(opposite, otherwise, then);
        }
    }
}
