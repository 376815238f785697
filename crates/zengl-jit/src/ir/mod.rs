//! The optimiser's one intermediate representation: blocks of machine-like instructions in SSA form.
//!
//! It knows nothing of zengl's values; the builder has spelt those out as tags and bits. What it adds to
//! Cranelift's own is what Cranelift cannot know: which loads and stores may touch the same [`Memory`],
//! and that a [`Inst::Guard`] may be repeated, dropped or moved, since failing one only hands the work to
//! the interpreter.

mod display;
mod exit;
mod fold;
mod inst;
mod memory;
mod sites;

use std::ops::{Index, IndexMut};

pub(crate) use exit::{DeoptCause, Exit, ExitKind, Saved, SavedFrame, SavedObject, Snapshot};
use foldhash::{HashMap, HashSet};
pub(crate) use inst::{Address, Binary, Call, Callee, Condition, Inst, Type, Unary, Width};
pub(crate) use memory::Memory;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident => $field:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $id(pub u32);

        impl Index<$id> for Graph {
            type Output = $type;

            fn index(&self, id: $id) -> &$type {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $type {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

ids! {
    /// An instruction, and the value that it gives.
    V => insts: Inst;
    BlockId => blocks: Block;
    ExitId => exits: Exit;
    SnapshotId => snapshots: Snapshot;
}

/// One unit of native code.
#[derive(Default)]
pub(crate) struct Graph {
    pub insts: Vec<Inst>,
    /// The first is the entry. Apart from the jumps back to a loop's header, edges lead to later blocks.
    pub blocks: Vec<Block>,
    /// Outer loops come before those inside them.
    pub loops: Vec<Loop>,
    pub exits: Vec<Exit>,
    pub snapshots: Vec<Snapshot>,
    pub sites: sites::Sites,
    /// Whether the script has a time limit.
    pub is_timed: bool,
    /// Constants stand in no block, and each stands once.
    constants: HashMap<(Type, u64), V>,
}

#[derive(Default)]
pub(crate) struct Block {
    pub params: Vec<V>,
    pub body: Vec<V>,
    pub end: End,
    /// It is for what should almost never happen, so nothing is optimised for its sake.
    pub is_cold: bool,
    /// It is the arm that its branch has mostly not taken.
    pub is_unlikely: bool,
    /// Its code goes after that of the usual path.
    pub is_out_of_line: bool,
}

#[derive(Clone, Default)]
pub(crate) enum End {
    /// The block is still being built, or a pass has cut it off.
    #[default]
    Open,
    /// Only a jump passes values, so the targets of the others have no parameters.
    Jump(BlockId, Vec<V>),
    /// The second block is the one that is best placed next.
    Branch(V, BlockId, BlockId),
    Switch(V, Vec<(i64, BlockId)>, BlockId),
    /// A tag and its bits.
    Return(V, V),
    Exit(ExitId),
}

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    /// The one block outside the loop that jumps to the header.
    pub before: BlockId,
    pub header: BlockId,
    /// The state at the end of `before`, for guards that move there.
    pub snapshot: SnapshotId,
}

impl End {
    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Self::Jump(target, _) => vec![*target],
            Self::Branch(_, then, otherwise) => vec![*then, *otherwise],
            Self::Switch(_, cases, otherwise) => {
                cases.iter().map(|&(_, target)| target).chain([*otherwise]).collect()
            }
            Self::Open | Self::Return(..) | Self::Exit(_) => Vec::new(),
        }
    }

    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut V)) {
        match self {
            Self::Jump(_, arguments) => arguments.iter_mut().for_each(visit),
            Self::Branch(value, ..) | Self::Switch(value, ..) => visit(value),
            Self::Return(tag, bits) => [tag, bits].into_iter().for_each(visit),
            Self::Open | Self::Exit(_) => {}
        }
    }
}

impl Graph {
    pub fn add(&mut self, inst: Inst) -> V {
        self.insts.push(inst);
        V(self.insts.len() as u32 - 1)
    }

    /// The entry's parameter for the number of calls that may still be nested.
    pub fn depth_left(&self) -> V {
        self.blocks[0].params[1]
    }

    pub fn next_value(&self) -> V {
        V(self.insts.len() as u32)
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_param(&mut self, block: BlockId, of: Type) -> V {
        let param = self.add(Inst::Param(of));
        self[block].params.push(param);
        param
    }

    pub fn add_exit(&mut self, exit: Exit) -> ExitId {
        self.exits.push(exit);
        ExitId(self.exits.len() as u32 - 1)
    }

    pub fn constant(&mut self, of: Type, bits: u64) -> V {
        let next = self.next_value();
        let constant = *self.constants.entry((of, bits)).or_insert(next);
        if constant == next { self.add(Inst::Const(of, bits)) } else { constant }
    }

    pub fn int(&mut self, n: i64) -> V {
        self.constant(Type::Int, n as u64)
    }

    /// The bits of a constant.
    pub fn known(&self, value: V) -> Option<u64> {
        match self[self.unchecked(value)] {
            Inst::Const(_, bits) => Some(bits),
            _ => None,
        }
    }

    /// The value without the checks that it waits for.
    pub fn unchecked(&self, mut value: V) -> V {
        while let Inst::Checked(inner, _) = self[value] {
            value = inner;
        }
        value
    }

    /// The instructions, and the values that exits store: about what compiling it will cost.
    pub fn size(&self) -> usize {
        let insts = || self.blocks.iter().flat_map(|block| &block.body);
        let guards =
            insts().filter_map(|&inst| if let Inst::Guard(_, exit) = self[inst] { Some(exit) } else { None });
        let ends = self
            .blocks
            .iter()
            .filter_map(|block| if let End::Exit(exit) = block.end { Some(exit) } else { None });
        let snapshots: HashSet<SnapshotId> = guards.chain(ends).map(|exit| self[exit].snapshot).collect();
        insts().count() + snapshots.into_iter().map(|snapshot| self[snapshot].values.len()).sum::<usize>()
    }

    pub fn defined_in(&self, blocks: &[BlockId]) -> HashSet<V> {
        blocks.iter().flat_map(|&block| self[block].params.iter().chain(&self[block].body)).copied().collect()
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for block in self.block_ids() {
            self[block]
                .end
                .successors()
                .into_iter()
                .for_each(|next| predecessors[next.0 as usize].push(block));
        }
        predecessors
    }

    /// Replaces every use of each value by what `replacement` gives for it.
    pub fn replace_uses(&mut self, replacement: impl Fn(V) -> V) {
        let replace = |value: &mut V| *value = replacement(*value);
        self.insts.iter_mut().for_each(|inst| inst.operands_mut(replace));
        self.blocks.iter_mut().for_each(|block| block.end.operands_mut(replace));
        self.snapshots.iter_mut().flat_map(|snapshot| &mut snapshot.values).for_each(replace);
    }
}
