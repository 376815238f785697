//! Decides which values are worked out where they stand. The rest wait until a branch or an exit uses them.

use crate::ir::{Binary, End, Graph, Inst, Unary, V};

/// All but the comparisons that only branches want, and the simple
/// conversions and choices that only snapshots do.
pub(super) fn eager_values(graph: &Graph) -> Vec<bool> {
    let (mut is_eager, mut is_tested) = (vec![false; graph.insts.len()], vec![false; graph.insts.len()]);
    for block in graph.blocks.iter().rev() {
        let need = |[is_eager, is_tested]: [&mut Vec<bool>; 2], value: V, by_branch: bool| {
            let value = graph.unchecked(value);
            (if by_branch && is_part_of_branch(&graph[value]) { is_tested } else { is_eager })
                [value.0 as usize] = true;
        };
        block.end.clone().operands_mut(|operand| {
            need([&mut is_eager, &mut is_tested], *operand, matches!(block.end, End::Branch(..)))
        });
        for &value in block.body.iter().rev() {
            let (inst, at) = (&graph[value], value.0 as usize);
            is_eager[at] |= !matches!(inst, Inst::Unary(..) | Inst::Select(..)) && !is_part_of_branch(inst);
            if is_eager[at] || is_tested[at] {
                let by_branch = !is_eager[at]
                    || matches!(inst, Inst::Guard(..) | Inst::Binary(Binary::NumberToFloat, ..));
                inst.operands()
                    .into_iter()
                    .for_each(|operand| need([&mut is_eager, &mut is_tested], operand, by_branch));
            }
        }
    }
    is_eager
}

fn is_part_of_branch(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Unary(Unary::Not, _)
            | Inst::Binary(Binary::Compare(_) | Binary::FloatCompare(_) | Binary::FloatDiffers, ..)
    )
}
