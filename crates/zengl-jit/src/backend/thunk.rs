//! The two pieces of code through which native code calls Rust when it cannot call it directly. Both list their
//! own frame, so that the collector can [find the native frames](crate::runtime::roots) above it.
//!
//! The *thunk* serves rare paths, and preserves every register. An ordinary call may overwrite most, so the register
//! allocator would keep a loop's values on the stack for the sake of a call that almost never happens. The thunk takes
//! the function and its arguments from a mailbox and leaves the result there, so it ties no value to a register either.
//!
//! A *trampoline* serves other calls that may collect, and passes its arguments on as they are.

use std::cell::Cell;
use std::mem::offset_of;

use cranelift_codegen::ir::{
    self as clif, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, types,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::translate::{Translator, signature};
use crate::runtime::ExitFrame;

const ARGUMENTS: usize = 6;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

#[derive(Default)]
#[repr(C)]
pub(super) struct Mailbox {
    /// The function and its arguments, and afterwards the tag and bits of its result.
    words: [Cell<u64>; 1 + ARGUMENTS],
    pub innermost_exit: Cell<*const ExitFrame>,
}

/// The addresses of the thunk, of the trampoline to the function in the mailbox, and of the mailbox.
#[derive(Clone, Copy)]
pub(super) struct Thunks {
    pub thunk: usize,
    pub trampoline: usize,
    pub mailbox: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Glue {
    Thunk,
    /// To this function, or else to the one in the mailbox.
    Trampoline(Option<usize>),
}

pub(super) fn define(
    glue: Glue,
    mailbox: &Mailbox,
    isa: &dyn TargetIsa,
    function: &mut clif::Function,
    context: &mut FunctionBuilderContext,
) {
    function.signature = match glue {
        Glue::Thunk => Signature::new(CallConv::PreserveAll),
        Glue::Trampoline(_) => callee_signature(isa),
    };
    let mut builder = FunctionBuilder::new(function, context);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    let mailbox = builder.ins().iconst(types::I64, std::ptr::from_ref(mailbox) as i64);
    let word = |builder: &mut FunctionBuilder, at: usize| {
        builder.ins().load(types::I64, TRUSTED, mailbox, at as i32 * 8)
    };
    let (target, arguments) = match glue {
        Glue::Thunk => (word(&mut builder, 0), (1..=ARGUMENTS).map(|at| word(&mut builder, at)).collect()),
        Glue::Trampoline(None) => (word(&mut builder, 0), builder.block_params(block).to_vec()),
        Glue::Trampoline(Some(target)) => {
            (builder.ins().iconst(types::I64, target as i64), builder.block_params(block).to_vec())
        }
    };

    let head = offset_of!(Mailbox, innermost_exit) as i32;
    let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, size_of::<ExitFrame>() as u32, 3);
    let slot = builder.create_sized_stack_slot(slot);
    let exit = builder.ins().stack_addr(types::I64, slot, 0);
    let (outer, frame) =
        (builder.ins().load(types::I64, TRUSTED, mailbox, head), builder.ins().get_frame_pointer(types::I64));
    builder.ins().store(TRUSTED, outer, exit, offset_of!(ExitFrame, outer) as i32);
    builder.ins().store(TRUSTED, frame, exit, offset_of!(ExitFrame, frame) as i32);
    builder.ins().store(TRUSTED, exit, mailbox, head);
    let callee = builder.import_signature(callee_signature(isa));
    let call = builder.ins().call_indirect(callee, target, &arguments);
    builder.ins().store(TRUSTED, outer, mailbox, head);

    let mut results = builder.inst_results(call).to_vec();
    if let Glue::Thunk = glue {
        for (offset, result) in [0, 8].into_iter().zip(results.drain(..)) {
            builder.ins().store(TRUSTED, result, mailbox, offset);
        }
    }
    builder.ins().return_(&results);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
}

fn callee_signature(isa: &dyn TargetIsa) -> Signature {
    signature(isa, [types::I64; ARGUMENTS].into_iter(), None)
}

impl Translator<'_> {
    /// Calls a helper whose arguments are words, and gives the call with the tag and bits of its result.
    pub fn call_through_thunk(
        &mut self,
        helper: usize,
        arguments: &[clif::Value],
    ) -> (clif::Inst, [clif::Value; 2]) {
        self.post(helper, arguments);
        let (signature, thunk) = (
            self.builder.import_signature(Signature::new(CallConv::PreserveAll)),
            self.word(self.thunks.thunk as i64),
        );
        let call = self.builder.ins().call_indirect(signature, thunk, &[]);
        let mailbox = self.word(self.thunks.mailbox as i64);
        let tag = self.builder.ins().uload8(types::I64, TRUSTED, mailbox, 0);
        (call, [tag, self.builder.ins().load(types::I64, TRUSTED, mailbox, 8)])
    }

    /// Calls a function whose arguments are words, and which gives a value.
    pub fn call_through_trampoline(&mut self, function: usize, arguments: &[clif::Value]) -> clif::Inst {
        self.post(function, &[]);
        let (mut arguments, zero) = (arguments.to_vec(), self.word(0));
        arguments.resize(ARGUMENTS, zero);
        let (signature, trampoline) = (
            self.builder.import_signature(callee_signature(self.isa)),
            self.word(self.thunks.trampoline as i64),
        );
        self.builder.ins().call_indirect(signature, trampoline, &arguments)
    }

    fn post(&mut self, function: usize, arguments: &[clif::Value]) {
        let (mailbox, function) = (self.word(self.thunks.mailbox as i64), self.word(function as i64));
        for (offset, &word) in (0..).step_by(8).zip([function].iter().chain(arguments)) {
            self.builder.ins().store(TRUSTED, word, mailbox, offset);
        }
    }
}
