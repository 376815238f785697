//! Calls that are not inlined: of other native code, and of module functions.

use zengl_bytecode::FunctionId;
use zengl_vm::code::{Code, Op, Operand, Reg, TagSet};
use zengl_vm::native::helpers;
use zengl_vm::{Effects, Intrinsic, ModuleFunction, Tag};

use super::Builder;
use super::state::Val;
use crate::analyses::EffectSummary;
use crate::ir::{Binary, Callee, Memory, V, Width};
use crate::runtime::{ARGUMENT_REGISTERS, MAX_PARAMETERS};

impl Builder<'_> {
    /// Binds the parameters. One of a single kind comes as its bits, any other as its tag and its bits.
    pub(super) fn receive_arguments(&mut self, kinds: &[TagSet], registers: &[V]) {
        let mut position = 0;
        let mut next = |this: &mut Self| {
            position += 1;
            registers.get(position - 1).copied().unwrap_or_else(|| {
                let overflow = this.word(this.entries.overflow_address());
                this.load(
                    Memory::VOLATILE,
                    Width::I64,
                    overflow,
                    (position - 1 - ARGUMENT_REGISTERS) as i32 * 8,
                )
            })
        };
        for (parameter, &kinds) in (0..).zip(kinds) {
            let tag = kinds.single().map_or_else(|| Some(next(self)), |_| None);
            let (bits, always) = (next(self), self.truth(true));
            let value = self.assemble(kinds, tag.unwrap_or(bits), bits, always);
            self.set(parameter, value);
        }
    }

    pub(super) fn arguments(&mut self, first: Reg, count: u32) -> Vec<Val> {
        (first..first + count).map(|register| self.operand(Operand::Reg(register))).collect()
    }

    /// The first arguments have had the `profiled` kinds.
    pub(super) fn call_function(
        &mut self,
        to: Reg,
        function: FunctionId,
        mut arguments: Vec<Val>,
        closure: Option<Val>,
        profiled: [TagSet; 3],
    ) {
        let Some(callee) =
            self.vm.code(function).ok().filter(|callee| callee.parameters as usize <= MAX_PARAMETERS)
        else {
            return self.deoptimize();
        };
        arguments.truncate(callee.arity() as usize);
        let given = arguments.len();
        arguments.extend(
            (given as u32..callee.arity()).map(|parameter| self.constant(callee.missing_argument(parameter))),
        );
        arguments.extend(closure.filter(|_| !callee.captures.is_empty()));
        self.depth_needed = self.depth_needed.max(self.depth() + 1);
        let result = if self.should_inline(callee) {
            self.inline(callee, &arguments)
        } else {
            self.speculate_arguments(&mut arguments[..given], profiled);
            arguments.iter_mut().for_each(|argument| *argument = self.materialize(*argument));
            match self.early_return(callee) {
                Some(end) => self.inline_early_return(end, callee, &arguments),
                None => Some(self.call_native(callee, &arguments)),
            }
        };
        if let Some(result) = result {
            self.set(to, result);
        }
    }

    /// Narrows the arguments that have been of one kind.
    pub(super) fn speculate_arguments(&mut self, arguments: &mut [Val], profiled: [TagSet; 3]) {
        for (argument, profiled) in arguments.iter_mut().zip(profiled) {
            let likely = self.likely(*argument, profiled);
            if likely.single().is_some() {
                *argument = self.narrow(*argument, likely);
            }
        }
    }

    pub(super) fn call_native(&mut self, callee: &Code, arguments: &[Val]) -> Val {
        let wanted: Vec<TagSet> = arguments.iter().map(|&argument| self.kinds(argument)).collect();
        let entry = self.entries.for_kinds(callee.id, &wanted);
        let effects = self.analyses.effects(self.vm, callee.id);
        self.prepare_call(&effects, arguments);
        // Even a call of itself goes through the entry, so that a deep recursion takes up newer code.
        let address = self.word(std::ptr::from_ref(&*entry) as usize);
        let result = self.call_entry(address, &entry.kinds, arguments, effects.memory);
        let returns =
            callee.ops.iter().zip(&callee.profiles).filter(|(op, _)| matches!(op, Op::Return { .. }));
        let profile =
            returns.fold(self.profile().result, |all, (_, profile)| all | profile.get().operands[0]);
        self.expect_result(result, profile, TagSet::VALUES)
    }

    /// Readies the state for script code to run. The arguments have been allocated.
    pub(super) fn prepare_call(&mut self, effects: &EffectSummary, arguments: &[Val]) {
        self.share_globals(effects);
        self.safepoint(Some(self.frame().op), arguments);
        self.calls_out = true;
        self.state.call_free_since = None;
    }

    /// Calls the entry at an address, which takes arguments of these kinds.
    pub(super) fn call_entry(
        &mut self,
        entry: V,
        kinds: &[TagSet],
        arguments: &[Val],
        writes: Memory,
    ) -> Val {
        let mut words = Vec::new();
        for (&argument, kinds) in arguments.iter().zip(kinds) {
            words.extend(kinds.single().is_none().then(|| self.tag_of(argument)));
            words.push(self.bits_of(argument));
        }
        let roots = self.roots_after_call();
        for (position, &word) in (0..).zip(words.iter().skip(ARGUMENT_REGISTERS)) {
            let overflow = self.word(self.entries.overflow_address());
            self.store(Memory::VOLATILE, Width::I64, overflow, position * 8, word);
        }
        words.truncate(ARGUMENT_REGISTERS);
        let depth_left = self.depth_below(1);
        let target = Callee::At(self.load(Memory::VOLATILE, Width::I64, entry, 0));
        let result = self.call(target, &[&[entry, depth_left], &words[..]].concat(), None, writes);
        self.keep_alive(result, roots);
        result
    }

    /// The calls that may still be nested, `calls` below the current frame.
    pub(super) fn depth_below(&mut self, calls: u32) -> V {
        self.binary_with(Binary::Sub, self.graph.depth_left(), (self.depth() + calls).into())
    }

    /// Brings up to date the globals that a callee may use, and forgets those that it may change.
    fn share_globals(&mut self, effects: &EffectSummary) {
        self.invalidate(|global| effects.may_write(global));
        self.state
            .globals()
            .into_iter()
            .filter(|&global| effects.may_read(global))
            .for_each(|global| self.write_back(global));
    }

    pub(super) fn call_module(
        &mut self,
        to: Reg,
        function: &ModuleFunction,
        arguments: &[Val],
        capacity: u8,
    ) {
        let inlined = function.intrinsic.and_then(|intrinsic| self.intrinsic(intrinsic, arguments, capacity));
        let result = inlined.unwrap_or_else(|| {
            let roots = (function.effects() == Effects::Reenters).then(|| {
                self.invalidate(|_| true);
                self.state.call_free_since = None;
                // An argument that is allocated now may be needed afterwards too.
                arguments.iter().for_each(|&argument| _ = self.materialize(argument));
                self.roots_after_call()
            });
            // These write only through a reference.
            let only_converts = matches!(function.intrinsic, Some(Intrinsic::ToInt | Intrinsic::ToFloat))
                && arguments.len() == 1
                && !self.kinds(arguments[0]).has(Tag::Reference);
            let writes =
                if only_converts { Memory::NONE } else { Memory::changed_by_module(function.effects()) };
            let (address, depth_left) =
                (self.word(std::ptr::from_ref(function) as usize), self.depth_below(0));
            let result =
                self.call_with_values(helpers::CALL_MODULE, [address, depth_left], arguments, writes);
            if let Some(roots) = roots {
                self.keep_alive(result, roots);
            }
            self.expect_result(result, self.profile().result, TagSet::PLAIN)
        });
        self.set(to, result);
    }
}
