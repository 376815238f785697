//! Calls on rare paths go through a thunk that preserves every register.
//!
//! An ordinary call may overwrite most registers, so the register allocator would keep a loop's values on
//! the stack for the sake of a call that almost never happens. The thunk takes the function and its
//! arguments from a mailbox and leaves the result there, so it does not tie any value to a register either.

use std::cell::Cell;

use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::translate::{Translator, signature};

const ARGUMENTS: usize = 6;

/// The function and its arguments, and afterwards the tag and bits of its result.
pub(super) type Mailbox = [Cell<u64>; 1 + ARGUMENTS];

/// The addresses of the thunk and of its mailbox.
#[derive(Clone, Copy)]
pub(super) struct Thunk {
    pub code: usize,
    pub mailbox: usize,
}

pub(super) fn define(
    mailbox: &Mailbox,
    isa: &dyn TargetIsa,
    function: &mut clif::Function,
    context: &mut FunctionBuilderContext,
) {
    function.signature = Signature::new(CallConv::PreserveAll);
    let mut builder = FunctionBuilder::new(function, context);
    let block = builder.create_block();
    builder.switch_to_block(block);
    let address = builder.ins().iconst(types::I64, mailbox.as_ptr() as i64);
    let words: Vec<clif::Value> = (0..mailbox.len() as i32)
        .map(|at| builder.ins().load(types::I64, MemFlagsData::trusted(), address, at * 8))
        .collect();
    let callee = builder.import_signature(signature(isa, [types::I64; ARGUMENTS].into_iter(), None));
    let call = builder.ins().call_indirect(callee, words[0], &words[1..]);
    for (offset, result) in [0, 8].into_iter().zip(builder.inst_results(call).to_vec()) {
        builder.ins().store(MemFlagsData::trusted(), result, address, offset);
    }
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
}

impl Translator<'_> {
    /// Calls a helper whose arguments are words, and gives the tag and bits of its result.
    pub fn call_through_thunk(&mut self, helper: clif::Value, arguments: &[clif::Value]) -> [clif::Value; 2] {
        let mailbox = self.word(self.thunk.mailbox as i64);
        for (offset, &word) in (0..).step_by(8).zip([helper].iter().chain(arguments)) {
            self.builder.ins().store(MemFlagsData::trusted(), word, mailbox, offset);
        }
        let (signature, thunk) = (
            self.builder.import_signature(Signature::new(CallConv::PreserveAll)),
            self.word(self.thunk.code as i64),
        );
        self.builder.ins().call_indirect(signature, thunk, &[]);
        let mailbox = self.word(self.thunk.mailbox as i64);
        let tag = self.builder.ins().uload8(types::I64, MemFlagsData::trusted(), mailbox, 0);
        [tag, self.builder.ins().load(types::I64, MemFlagsData::trusted(), mailbox, 8)]
    }
}
