//! Guards, and the code that stores a snapshot and leaves.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData, types};

use super::translate::Translator;
use crate::ir::{ExitId, SnapshotId, V};

/// Where code goes when it takes an exit: it stores the snapshot's values, other than constants, in
/// `buffer`, and returns what `function(unit, exit, depth_left)` does.
#[derive(Clone, Copy)]
pub(crate) struct ExitTarget {
    pub buffer: usize,
    pub function: usize,
    pub unit: usize,
}

impl Translator<'_> {
    pub fn exit(&mut self, exit: ExitId) -> (clif::Block, BlockArg) {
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

    pub fn exits(&mut self, exit_target: ExitTarget) {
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
            let buffer = self.builder.ins().iconst(types::I64, exit_target.buffer as i64);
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
        let (unit, exit) = (self.word(exit_target.unit as i64), self.builder.ins().uextend(types::I64, exit));
        let depth_left = self.value(self.graph.depth_left());
        let call = self.call_through_trampoline(exit_target.function, &[unit, exit, depth_left]);
        let results = self.builder.inst_results(call).to_vec();
        self.builder.ins().return_(&results);
    }
}
