//! Rewrites a graph's blocks and exits as Cranelift's.

use cranelift_codegen::ir::{self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use foldhash::HashMap;

use super::eager::eager_values;
use super::exits::ExitTarget;
use super::position::SiteNumbers;
use super::thunk::Thunks;
use crate::ir::{BlockId, End, Graph, Inst, SnapshotId, Type, V};

pub(super) struct Translator<'a> {
    pub graph: &'a Graph,
    pub builder: FunctionBuilder<'a>,
    pub isa: &'a dyn TargetIsa,
    pub values: Vec<Option<clif::Value>>,
    /// The bits that go with the tag of each call.
    pub call_bits: HashMap<V, clif::Value>,
    /// Where values are put for a helper.
    pub scratch: Option<clif::StackSlot>,
    /// Where the handles are put that must survive a call.
    pub roots: Option<clif::StackSlot>,
    pub thunks: Thunks,
    pub sites: Option<SiteNumbers<'a>>,
    pub is_cold: bool,
    pub is_out_of_line: bool,
    /// Whether each value is worked out where it stands. If not, that is done where it is used.
    is_eager: Vec<bool>,
    /// The count of calls is rarely needed, so it is kept out of the registers.
    depth_left: Option<clif::StackSlot>,
    blocks: Vec<clif::Block>,
    /// The block that stores each snapshot. It takes the number of the exit.
    pub savers: HashMap<SnapshotId, clif::Block>,
}

pub(super) fn clif_type(of: Type) -> clif::Type {
    match of {
        Type::Int => types::I64,
        Type::Float => types::F64,
        Type::Bool => types::I8,
    }
}

pub(super) fn translate(
    graph: &Graph,
    exit_target: ExitTarget,
    thunks: Thunks,
    sites: Option<SiteNumbers>,
    isa: &dyn TargetIsa,
    function: &mut clif::Function,
    context: &mut FunctionBuilderContext,
) {
    function.signature = signature(isa, graph.blocks[0].params.iter().map(|_| types::I64), None);
    let mut builder = FunctionBuilder::new(function, context);
    let blocks = graph.blocks.iter().map(|_| builder.create_block()).collect();
    let mut translator = Translator {
        graph,
        builder,
        isa,
        values: vec![None; graph.insts.len()],
        call_bits: HashMap::default(),
        scratch: None,
        roots: None,
        thunks,
        sites,
        is_cold: false,
        is_out_of_line: false,
        is_eager: eager_values(graph),
        depth_left: None,
        blocks,
        savers: HashMap::default(),
    };
    for block in graph.block_ids() {
        for &param in &graph[block].params {
            let value = translator
                .builder
                .append_block_param(translator.blocks[block.0 as usize], clif_type(graph.type_of(param)));
            translator.values[param.0 as usize] = Some(value);
        }
    }
    graph
        .block_ids()
        .filter(|&block| !matches!(graph[block].end, End::Open))
        .for_each(|block| translator.block(block));
    translator.exits(exit_target);
    translator.builder.seal_all_blocks();
    translator.builder.finalize(isa.frontend_config());
}

/// A `result` of `None` is a value: a tag, of which only the low byte counts, and its bits.
pub(super) fn signature(
    isa: &dyn TargetIsa,
    params: impl Iterator<Item = clif::Type>,
    result: Option<Type>,
) -> Signature {
    let returns = result.map_or(vec![types::I8, types::I64], |of| vec![clif_type(of)]);
    Signature {
        params: params.map(AbiParam::new).collect(),
        returns: returns.into_iter().map(AbiParam::new).collect(),
        // As in `native_abi!`.
        call_conv: match isa.default_call_conv() {
            CallConv::WindowsFastcall => CallConv::SystemV,
            other => other,
        },
    }
}

impl Translator<'_> {
    fn block(&mut self, id: BlockId) {
        let block = &self.graph[id];
        self.is_cold = block.is_cold && id.0 != 0;
        self.is_out_of_line = self.is_cold || block.is_out_of_line;
        self.continue_in(self.blocks[id.0 as usize]);
        let mut aside = self.depth_left;
        if id.0 == 0 {
            self.show_depth();
            aside = Some(self.put_depth_aside());
        }
        for &inst in &block.body {
            self.move_to_site(inst);
            if !self.is_eager[inst.0 as usize] {
                continue;
            }
            self.values[inst.0 as usize] = self.instruction(inst);
        }
        self.depth_left = aside;
        let target = |id: &BlockId| self.blocks[id.0 as usize];
        match &block.end {
            End::Jump(to, arguments) => {
                let to = target(to);
                let arguments: Vec<BlockArg> =
                    arguments.iter().map(|&argument| self.value(argument).into()).collect();
                self.builder.ins().jump(to, &arguments);
            }
            End::Branch(condition, then, otherwise) => {
                let (then, otherwise) = (target(then), target(otherwise));
                self.branch(*condition, true, then, otherwise);
            }
            End::Switch(subject, cases, otherwise) => {
                let cases: Vec<_> = cases.iter().map(|(value, to)| (*value, target(to))).collect();
                let otherwise = target(otherwise);
                let subject = self.value(*subject);
                self.switch(subject, &cases, otherwise);
            }
            &End::Return(tag, bits) => {
                let (tag, bits) = (self.value(tag), self.value(bits));
                let tag = self.builder.ins().ireduce(types::I8, tag);
                self.builder.ins().return_(&[tag, bits]);
            }
            &End::Exit(exit) => {
                let (saver, number) = self.exit(exit);
                self.builder.ins().jump(saver, &[number]);
            }
            End::Open => {}
        }
    }

    fn put_depth_aside(&mut self) -> clif::StackSlot {
        let slot = self.builder.create_sized_stack_slot(clif::StackSlotData::new(
            clif::StackSlotKind::ExplicitSlot,
            8,
            3,
        ));
        let depth_left = self.value(self.graph.depth_left());
        let address = self.builder.ins().stack_addr(types::I64, slot, 0);
        self.builder.ins().store(MemFlagsData::trusted(), depth_left, address, 0);
        slot
    }

    pub fn word(&mut self, n: i64) -> clif::Value {
        self.builder.ins().iconst(types::I64, n)
    }

    pub fn continue_in(&mut self, block: clif::Block) {
        self.builder.switch_to_block(block);
        if self.is_out_of_line {
            self.builder.set_cold_block(block);
        }
    }

    pub fn value(&mut self, value: V) -> clif::Value {
        let value = self.graph.unchecked(value);
        match self.graph[value] {
            Inst::Const(Type::Float, bits) => self.builder.ins().f64const(f64::from_bits(bits)),
            Inst::Const(of, bits) => self.builder.ins().iconst(clif_type(of), bits as i64),
            _ if value == self.graph.depth_left()
                && let Some(slot) = self.depth_left =>
            {
                let address = self.builder.ins().stack_addr(types::I64, slot, 0);
                self.builder.ins().load(types::I64, MemFlagsData::trusted(), address, 0)
            }
            _ => self.values[value.0 as usize]
                .or_else(|| self.instruction(value))
                .expect("a value is defined before it is used"),
        }
    }
}
