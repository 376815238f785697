//! Jump threading: where paths meet only to branch on a flag that each has just made, each branches by itself.

use super::params::arguments;
use crate::ir::{Binary, BlockId, Condition, End, Graph, Inst, Unary, V};

pub(super) fn skip_flags(graph: &mut Graph) {
    let (mut predecessors, uses) = (graph.predecessors(), count_uses(graph));
    for block in graph.block_ids().rev() {
        let sources = std::mem::take(&mut predecessors[block.0 as usize]);
        let Some([if_set, if_clear]) =
            flag_test(graph, block, &uses).filter(|_| sources.iter().all(|&from| from < block))
        else {
            continue;
        };
        for from in sources {
            let flag = arguments(graph, from)[0];
            graph[from].end = match graph[flag] {
                Inst::Const(_, bits) => End::Jump(if bits != 0 { if_set } else { if_clear }, Vec::new()),
                Inst::Unary(Unary::BoolToInt, truth) => End::Branch(truth, if_set, if_clear),
                _ => {
                    let zero = graph.int(0);
                    let is_set = graph.add(Inst::Binary(Binary::Compare(Condition::NotEqual), flag, zero));
                    graph[from].body.push(is_set);
                    End::Branch(is_set, if_set, if_clear)
                }
            };
        }
        graph[block] = Default::default();
    }
}

/// The two targets, if the block does nothing but test its one parameter.
fn flag_test(graph: &Graph, block: BlockId, uses: &[u32]) -> Option<[BlockId; 2]> {
    let (&[flag], &[test], &End::Branch(condition, then, otherwise)) =
        (&graph[block].params[..], &graph[block].body[..], &graph[block].end)
    else {
        return None;
    };
    let is_test = matches!(graph[test], Inst::Binary(Binary::Compare(Condition::NotEqual), a, zero) if a == flag && graph.known(zero) == Some(0));
    let is_used_once = |value: V| uses.get(value.0 as usize).is_none_or(|&count| count == 1);
    (is_test && condition == test && is_used_once(flag) && is_used_once(test)).then_some([then, otherwise])
}

fn count_uses(graph: &Graph) -> Vec<u32> {
    let mut uses = vec![0; graph.insts.len()];
    let mut count = |value: V| uses[value.0 as usize] += 1;
    for block in &graph.blocks {
        block.body.iter().flat_map(|&inst| graph[inst].operands()).for_each(&mut count);
        block.end.clone().operands_mut(|&mut operand| count(operand));
    }
    graph.snapshots.iter().flat_map(|snapshot| &snapshot.values).copied().for_each(count);
    uses
}
