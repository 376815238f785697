//! Rewrites a graph's blocks and exits as Cranelift's.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use foldhash::HashMap;

use super::beacon::Sites;
use super::thunk::Thunk;
use crate::ir::{Binary, BlockId, End, ExitId, Graph, Inst, SnapshotId, Type, Unary, V};

const MAX_COMPARED_CASES: usize = 24;

/// Where code goes when it takes an exit: it stores the snapshot's values, other than constants, in
/// `buffer`, and returns what `function(unit, exit, depth_left)` does.
#[derive(Clone, Copy)]
pub(crate) struct Departure {
    pub buffer: usize,
    pub function: usize,
    pub unit: usize,
}

pub(super) struct Translator<'a> {
    pub graph: &'a Graph,
    pub builder: FunctionBuilder<'a>,
    pub isa: &'a dyn TargetIsa,
    pub values: Vec<Option<clif::Value>>,
    /// The bits that go with the tag of each call.
    pub call_bits: HashMap<V, clif::Value>,
    /// Where values are put for a helper.
    pub scratch: Option<clif::StackSlot>,
    pub thunk: Thunk,
    pub sites: Option<Sites<'a>>,
    pub is_cold: bool,
    is_out_of_line: bool,
    /// Whether each value is worked out where it stands. If not, that is done where it is used.
    is_hot: Vec<bool>,
    /// The count of calls is rarely needed, so it is kept out of the registers.
    depth_left: Option<clif::StackSlot>,
    blocks: Vec<clif::Block>,
    /// The block that stores each snapshot. It takes the number of the exit.
    savers: HashMap<SnapshotId, clif::Block>,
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
    departure: Departure,
    thunk: Thunk,
    sites: Option<Sites>,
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
        thunk,
        sites,
        is_cold: false,
        is_out_of_line: false,
        is_hot: hot_values(graph),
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
    translator.exits(departure);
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
        call_conv: isa.default_call_conv(),
    }
}

impl Translator<'_> {
    fn block(&mut self, id: BlockId) {
        let block = &self.graph[id];
        self.is_cold = block.is_cold && id.0 != 0;
        self.is_out_of_line = self.is_cold || block.is_out_of_line;
        self.continue_in(self.blocks[id.0 as usize]);
        if id.0 == 0 {
            self.show_depth();
            self.put_depth_aside();
        }
        for &inst in &block.body {
            self.move_to_site(inst);
            if !self.is_hot[inst.0 as usize] {
                continue;
            }
            self.values[inst.0 as usize] = self.instruction(inst);
        }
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

    /// Goes to `far` if the condition comes out as `wanted`. Cranelift places the second block of a branch next.
    fn branch(&mut self, condition: V, wanted: bool, far: clif::Block, next: clif::Block) {
        let condition = match self.graph[condition] {
            Inst::Unary(Unary::Not, opposite) => return self.branch(opposite, !wanted, far, next),
            // Two branches are quicker than combining their flags.
            Inst::Binary(Binary::And, first, second) => {
                let between = self.builder.create_block();
                self.branch(first, false, if wanted { next } else { far }, between);
                self.continue_in(between);
                return self.branch(second, wanted, far, next);
            }
            Inst::Binary(
                comparison @ (Binary::Compare(_) | Binary::FloatCompare(_) | Binary::FloatDiffers),
                a,
                b,
            ) => {
                let [a, b] = [a, b].map(|value| self.value(value));
                self.compare(comparison, a, b, wanted)
            }
            _ if wanted => self.value(condition),
            _ => {
                let truth = self.value(condition);
                self.builder.ins().icmp_imm_u(IntCC::Equal, truth, 0)
            }
        };
        self.builder.ins().brif(condition, far, &[], next, &[]);
    }

    /// A branch, since Cranelift's choice between floats would work out both and then jump.
    pub fn number_to_float(&mut self, is_float: V, bits: V) -> clif::Value {
        let [same, converted, join] = [(); 3].map(|()| self.builder.create_block());
        let bits = self.value(bits);
        self.branch(is_float, false, converted, same);
        self.builder.set_cold_block(converted);
        for (block, conversion) in [(converted, Unary::IntToFloat), (same, Unary::BitsToFloat)] {
            self.continue_in(block);
            let float = self.unary(conversion, bits);
            self.builder.ins().jump(join, &[float.into()]);
        }
        self.continue_in(join);
        self.builder.append_block_param(join, types::F64)
    }

    /// A few comparisons are predicted better than one jump through a table.
    fn switch(&mut self, subject: clif::Value, cases: &[(i64, clif::Block)], otherwise: clif::Block) {
        if cases.len() > MAX_COMPARED_CASES {
            let mut table = Switch::new();
            cases.iter().for_each(|&(value, target)| table.set_entry((value as u64).into(), target));
            return table.emit(&mut self.builder, subject, otherwise);
        }
        let (test, value, then, rest) = match cases {
            [] => {
                self.builder.ins().jump(otherwise, &[]);
                return;
            }
            [(value, target), rest @ ..] if rest.len() < 3 => (IntCC::Equal, *value, *target, rest),
            _ => (
                IntCC::SignedLessThan,
                cases[cases.len() / 2].0,
                self.builder.create_block(),
                &cases[cases.len() / 2..],
            ),
        };
        let (holds, next) =
            (self.builder.ins().icmp_imm_s(test, subject, value), self.builder.create_block());
        self.builder.ins().brif(holds, then, &[], next, &[]);
        if test != IntCC::Equal {
            self.continue_in(then);
            self.switch(subject, &cases[..cases.len() / 2], otherwise);
        }
        self.continue_in(next);
        self.switch(subject, rest, otherwise);
    }

    fn put_depth_aside(&mut self) {
        let slot = self.builder.create_sized_stack_slot(clif::StackSlotData::new(
            clif::StackSlotKind::ExplicitSlot,
            8,
            3,
        ));
        let depth_left = self.value(self.graph.blocks[0].params[1]);
        let address = self.builder.ins().stack_addr(types::I64, slot, 0);
        self.builder.ins().store(MemFlagsData::trusted(), depth_left, address, 0);
        self.depth_left = Some(slot);
    }

    pub fn word(&mut self, n: i64) -> clif::Value {
        self.builder.ins().iconst(types::I64, n)
    }

    fn continue_in(&mut self, block: clif::Block) {
        self.builder.switch_to_block(block);
        if self.is_out_of_line {
            self.builder.set_cold_block(block);
        }
    }

    fn exit(&mut self, exit: ExitId) -> (clif::Block, BlockArg) {
        let saver = *self.savers.entry(self.graph[exit].snapshot).or_insert_with(|| {
            let block = self.builder.create_block();
            self.builder.append_block_param(block, types::I32);
            block
        });
        (saver, self.builder.ins().iconst(types::I32, i64::from(exit.0)).into())
    }

    pub fn guard(&mut self, condition: V, exit: ExitId) {
        let (passed, failed) = (self.builder.create_block(), self.builder.create_block());
        // The failure is moved away later. Until then, the nearer it is, the sooner its values are free.
        match self.is_out_of_line {
            true => self.branch(condition, false, failed, passed),
            false => self.branch(condition, true, passed, failed),
        }
        self.builder.switch_to_block(failed);
        self.builder.set_cold_block(failed);
        let (saver, number) = self.exit(exit);
        self.builder.ins().jump(saver, &[number]);
        self.continue_in(passed);
    }

    fn exits(&mut self, departure: Departure) {
        let mut savers: Vec<(SnapshotId, clif::Block)> = self.savers.drain().collect();
        if savers.is_empty() {
            return;
        }
        savers.sort_unstable();
        self.is_out_of_line = true;
        let last = self.builder.create_block();
        let exit = self.builder.append_block_param(last, types::I32);
        for (snapshot, saver) in savers {
            self.continue_in(saver);
            let buffer = self.builder.ins().iconst(types::I64, departure.buffer as i64);
            for (position, &value) in (0..).zip(&self.graph[snapshot].values) {
                if self.graph.known(value).is_none() {
                    let value = self.value(value);
                    self.builder.ins().store(MemFlagsData::trusted(), value, buffer, position * 8);
                }
            }
            let number = self.builder.block_params(saver)[0];
            self.builder.ins().jump(last, &[number.into()]);
        }
        self.continue_in(last);
        let [function, unit] = [departure.function, departure.unit]
            .map(|address| self.builder.ins().iconst(types::I64, address as i64));
        let depth_left = self.value(self.graph.blocks[0].params[1]);
        let signature = self.builder.import_signature(signature(
            self.isa,
            [types::I64, types::I32, types::I64].into_iter(),
            None,
        ));
        let call = self.builder.ins().call_indirect(signature, function, &[unit, exit, depth_left]);
        let results = self.builder.inst_results(call).to_vec();
        self.builder.ins().return_(&results);
    }

    pub fn value(&mut self, value: V) -> clif::Value {
        let value = self.graph.unchecked(value);
        match self.graph[value] {
            Inst::Const(Type::Float, bits) => self.builder.ins().f64const(f64::from_bits(bits)),
            Inst::Const(of, bits) => self.builder.ins().iconst(clif_type(of), bits as i64),
            _ if value == self.graph.blocks[0].params[1]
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

/// The values to work out where they stand: all but the comparisons that only branches want, and the simple
/// conversions and choices that only snapshots do.
fn hot_values(graph: &Graph) -> Vec<bool> {
    let (mut is_hot, mut is_tested) = (vec![false; graph.insts.len()], vec![false; graph.insts.len()]);
    for block in graph.blocks.iter().rev() {
        let need = |[is_hot, is_tested]: [&mut Vec<bool>; 2], value: V, by_branch: bool| {
            let value = graph.unchecked(value);
            (if by_branch && is_part_of_branch(&graph[value]) { is_tested } else { is_hot })
                [value.0 as usize] = true;
        };
        block.end.clone().operands_mut(|operand| {
            need([&mut is_hot, &mut is_tested], *operand, matches!(block.end, End::Branch(..)))
        });
        for &value in block.body.iter().rev() {
            let (inst, at) = (&graph[value], value.0 as usize);
            is_hot[at] |= !matches!(inst, Inst::Unary(..) | Inst::Select(..)) && !is_part_of_branch(inst);
            if is_hot[at] || is_tested[at] {
                let by_branch =
                    !is_hot[at] || matches!(inst, Inst::Guard(..) | Inst::Binary(Binary::NumberToFloat, ..));
                inst.operands()
                    .into_iter()
                    .for_each(|operand| need([&mut is_hot, &mut is_tested], operand, by_branch));
            }
        }
    }
    is_hot
}

fn is_part_of_branch(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Unary(Unary::Not, _)
            | Inst::Binary(Binary::Compare(_) | Binary::FloatCompare(_) | Binary::FloatDiffers, ..)
    )
}
