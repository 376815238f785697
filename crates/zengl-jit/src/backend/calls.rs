//! Calls, and the values and roots that they put in the frame.

use cranelift_codegen::ir::{
    self as clif, InstBuilder, StackSlotData, StackSlotKind, UserStackMapEntry, types,
};
use cranelift_frontend::FunctionBuilder;
use zengl_vm::native::{Value, helpers, offsets};

use super::instructions::ACCESS;
use super::translate::{Translator, clif_type, signature};
use crate::ir::{Call, Callee, V};

impl Translator<'_> {
    pub fn call(&mut self, inst: V, call: &Call) -> clif::Value {
        let mut arguments: Vec<clif::Value> =
            call.arguments.iter().map(|&argument| self.value(argument)).collect();
        let mut params: Vec<clif::Type> =
            call.arguments.iter().map(|&argument| clif_type(self.graph.type_of(argument))).collect();
        if let Some(values) = &call.values {
            arguments.extend(self.pass_values(values));
            params.extend([types::I64; 2]);
        }
        let roots = call.roots.as_ref().map(|roots| self.store_roots(roots));
        let made = match call.callee {
            Callee::Helper(_, address) if call.result.is_none() && self.is_cold => {
                let (made, [tag, bits]) = self.call_through_thunk(address, &arguments);
                self.builder.func.dfg.append_user_stack_map_entries(made, roots.unwrap_or_default());
                self.call_bits.insert(inst, bits);
                return tag;
            }
            Callee::Helper(_, address) if roots.is_some() => {
                self.call_through_trampoline(address, &arguments)
            }
            callee => {
                let mut signature = signature(self.isa, params.into_iter(), call.result);
                if let Callee::C(_) = callee {
                    signature.call_conv = self.isa.default_call_conv();
                }
                let signature = self.builder.import_signature(signature);
                let target = match callee {
                    Callee::Helper(_, address) | Callee::C(address) => self.word(address as i64),
                    Callee::At(address) => self.value(address),
                };
                self.builder.ins().call_indirect(signature, target, &arguments)
            }
        };
        self.builder.func.dfg.append_user_stack_map_entries(made, roots.unwrap_or_default());
        let results = self.builder.inst_results(made).to_vec();
        let [tag, bits] = results[..] else { return results[0] };
        self.call_bits.insert(inst, bits);
        self.builder.ins().uextend(types::I64, tag)
    }

    pub fn barrier(&mut self, [flag, arguments @ ..]: [V; 4]) {
        let (flag, [marking, done]) = (self.value(flag), [(); 2].map(|()| self.builder.create_block()));
        let is_marking = self.builder.ins().load(types::I8, ACCESS, flag, 0);
        self.builder.ins().brif(is_marking, marking, &[], done, &[]);
        self.builder.switch_to_block(marking);
        self.builder.set_cold_block(marking);
        let arguments = arguments.map(|argument| self.value(argument));
        self.call_through_thunk(helpers::BARRIER.address as usize, &arguments);
        self.builder.ins().jump(done, &[]);
        self.continue_in(done);
    }

    /// Objects never move, so the call need not be followed by loads.
    fn store_roots(&mut self, roots: &[V]) -> Vec<UserStackMapEntry> {
        let slot = grown_slot(&mut self.builder, &mut self.roots, roots.len() * 8);
        let store = |(offset, &root): (u32, &V)| {
            let (root, start) = (self.value(root), self.builder.ins().stack_addr(types::I64, slot, 0));
            self.builder.ins().store(ACCESS, root, start, offset as i32);
            UserStackMapEntry { ty: types::I64, slot, offset }
        };
        (0..).step_by(8).zip(roots).map(store).collect()
    }

    /// Puts values in the frame, and gives their address and count.
    fn pass_values(&mut self, tags_and_bits: &[V]) -> [clif::Value; 2] {
        let count = tags_and_bits.len() / 2;
        let slot = grown_slot(&mut self.builder, &mut self.scratch, count.max(1) * size_of::<Value>());
        let start = self.builder.ins().stack_addr(types::I64, slot, 0);
        for (offset, pair) in (0..).step_by(size_of::<Value>()).zip(tags_and_bits.chunks(2)) {
            let (tag, bits) = (self.value(pair[0]), self.value(pair[1]));
            self.builder.ins().istore8(ACCESS, tag, start, offset + offsets::VALUE_TAG);
            self.builder.ins().store(ACCESS, bits, start, offset + offsets::VALUE_BITS);
        }
        [start, self.builder.ins().iconst(types::I64, count as i64)]
    }
}

/// A slot of the frame that all calls share, with room for at least `bytes`.
fn grown_slot(
    builder: &mut FunctionBuilder,
    shared: &mut Option<clif::StackSlot>,
    bytes: usize,
) -> clif::StackSlot {
    let new = || StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3);
    let slot = *shared.get_or_insert_with(|| builder.create_sized_stack_slot(new()));
    let size = &mut builder.func.sized_stack_slots[slot].size;
    *size = (*size).max(bytes as u32);
    slot
}
