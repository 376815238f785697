//! Turns a branch that only chooses between a few cheap integers into selects, which cannot be mispredicted.

use super::params::arguments;
use crate::ir::{Binary, BlockId, End, Graph, Inst, Type, Unary, V};

const MAX_INSTS: usize = 3;
const MAX_SELECTS: usize = 2;

pub(super) fn replace_branches(graph: &mut Graph) {
    for block in graph.block_ids().rev() {
        let End::Branch(condition, then, otherwise) = graph[block].end else { continue };
        let Some(join) = common_target(graph, [then, otherwise]).filter(|&join| join > block) else {
            continue;
        };
        let pairs: Vec<(V, V)> =
            arguments(graph, then).iter().copied().zip(arguments(graph, otherwise).iter().copied()).collect();
        let differing: Vec<V> = pairs.iter().filter(|(a, b)| a != b).map(|&(a, _)| a).collect();
        if differing.len() > MAX_SELECTS || differing.iter().any(|&value| graph.type_of(value) != Type::Int) {
            continue;
        }
        for arm in [then, otherwise] {
            let arm = std::mem::take(&mut graph[arm]);
            graph[block].body.extend(arm.body);
        }
        let mut chosen = Vec::new();
        for (a, b) in pairs {
            let select = (a != b).then(|| graph.add(Inst::Select(condition, a, b)));
            graph[block].body.extend(select);
            chosen.push(select.unwrap_or(a));
        }
        graph[block].end = End::Jump(join, chosen);
    }
}

/// The block that both arms jump to, if they do next to nothing first.
fn common_target(graph: &Graph, arms: [BlockId; 2]) -> Option<BlockId> {
    let is_cheap = |&inst: &V| match graph[inst] {
        Inst::Binary(operation, ..) => matches!(
            operation,
            Binary::Add
                | Binary::Sub
                | Binary::And
                | Binary::Or
                | Binary::Xor
                | Binary::ShiftLeft
                | Binary::ShiftRight
                | Binary::Compare(_)
        ),
        Inst::Unary(Unary::BoolToInt | Unary::Not, _) | Inst::Select(..) => true,
        _ => false,
    };
    let [first, second] = arms.map(|arm| match &graph[arm] {
        arm if arm.is_cold || arm.body.len() > MAX_INSTS || !arm.body.iter().all(is_cheap) => None,
        arm => {
            if let End::Jump(target, _) = arm.end {
                Some(target)
            } else {
                None
            }
        }
    });
    first.filter(|_| first == second)
}
