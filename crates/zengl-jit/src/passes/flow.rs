//! What the passes need to know of control flow: dominators, and the blocks of each loop.

use crate::ir::{BlockId, Graph, Loop, Memory};

pub(super) struct Flow {
    pub predecessors: Vec<Vec<BlockId>>,
    /// The nearest block that every path to each block passes.
    dominators: Vec<BlockId>,
}

impl Flow {
    pub fn of(graph: &Graph) -> Self {
        let mut flow = Self { predecessors: graph.predecessors(), dominators: Vec::new() };
        // Edges lead forward but for those back to a header, which change nothing here.
        for block in graph.block_ids() {
            let earlier = flow.predecessors[block.0 as usize].iter().copied().filter(|&from| from < block);
            let dominator = earlier.reduce(|a, b| flow.common_dominator(a, b));
            flow.dominators.push(dominator.unwrap_or(BlockId(0)));
        }
        flow
    }

    pub fn dominator(&self, block: BlockId) -> BlockId {
        self.dominators[block.0 as usize]
    }

    fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.dominators[later.0 as usize];
        }
        a
    }

    pub fn dominates(&self, above: BlockId, mut block: BlockId) -> bool {
        while block > above {
            block = self.dominators[block.0 as usize];
        }
        block == above
    }

    /// The blocks that jump back to a loop's header.
    pub fn latches(&self, found: Loop) -> impl Iterator<Item = BlockId> {
        self.predecessors[found.header.0 as usize].iter().copied().filter(move |&from| from != found.before)
    }

    /// Those of a loop's `blocks` that every turn passes.
    pub fn always<'a>(&'a self, found: Loop, blocks: &'a [BlockId]) -> impl Iterator<Item = BlockId> {
        blocks
            .iter()
            .copied()
            .filter(move |&block| self.latches(found).all(|latch| self.dominates(block, latch)))
    }

    /// The blocks from which a loop can go round, in order.
    pub fn blocks_of(&self, found: Loop) -> Vec<BlockId> {
        let mut is_inside = vec![false; self.dominators.len()];
        let mut pending: Vec<BlockId> = self.latches(found).collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_inside[block.0 as usize], true) && block != found.header {
                pending.extend(&self.predecessors[block.0 as usize]);
            }
        }
        (0..)
            .map(BlockId)
            .zip(is_inside)
            .filter_map(|(block, is_inside)| is_inside.then_some(block))
            .collect()
    }
}

/// All that the blocks may change.
pub(super) fn writes(graph: &Graph, blocks: &[BlockId]) -> Memory {
    blocks
        .iter()
        .flat_map(|&block| &graph[block].body)
        .fold(Memory::NONE, |all, &inst| all | graph[inst].writes())
}
