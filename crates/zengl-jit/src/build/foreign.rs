//! Direct calls of C functions.
//!
//! Such a call cannot collect or reach the script's variables, so it is made only while C has no callback. What
//! is unusual or wrong about an argument fails a guard, and the module function then sees to it.

use zengl_vm::Tag;
use zengl_vm::code::{Op, TagSet};
use zengl_vm::module::{CFunction, CType};
use zengl_vm::native::{helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Binary, Call, Callee, Condition, Inst, Memory, Type, Unary, V, Width};

/// An argument that has passed its guards.
enum Passed {
    Ready(V),
    Text(V),
}

impl Builder<'_> {
    pub(super) fn call_c(&mut self, number: u32, arguments: &[Val]) -> Option<Val> {
        let function = self.vm.c_function(number).filter(|it| it.parameters.len() == arguments.len())?;
        let Op::CallDynamic { .. } = self.op() else { return None };
        self.may_speculate().then_some(())?;
        let profiled = self.profiled_arguments(self.argument_count() - arguments.len());
        let mut passed = Vec::new();
        for (position, (&argument, &of)) in arguments.iter().zip(&function.parameters).enumerate() {
            let kinds =
                self.kinds_for_c(argument, profiled.get(position).copied().unwrap_or_default(), of)?;
            let argument = self.narrow(argument, kinds);
            passed.push(self.pass_to_c(argument, of));
        }
        let [has_callbacks, is_prepared, saved_errno] = self.vm.c_state_addresses().map(|at| self.word(at));
        // Making a callback takes a call of a module function, which may lie anywhere in a loop.
        let has_callbacks = self.load(Memory::VOLATILE, Width::U8, has_callbacks, 0);
        let has_none = self.test_with(has_callbacks, Condition::Equal, 0);
        self.guard(has_none);
        self.prepare_for_c(is_prepared);
        let word = |(position, passed)| match passed {
            Passed::Ready(word) => word,
            Passed::Text(text) => {
                let position = self.word(position);
                let copy = self.call_without_allocating(helpers::LEND_TO_C, [text, position]);
                self.bits_of(copy)
            }
        };
        let words = passed.into_iter().enumerate().map(word).collect();
        let result = self.call_saving_errno(&function, words, saved_errno);
        Some(self.receive_from_c(result, function.result))
    }

    /// The kinds to guard an argument to. Only the first two have a profile.
    fn kinds_for_c(&self, argument: Val, profiled: TagSet, of: CType) -> Option<TagSet> {
        let (likely, pointer) = (self.likely(argument, profiled), TagSet::POINTER | TagSet::NULL);
        let wanted = match of {
            CType::Float | CType::Double => TagSet::NUMBER,
            CType::Pointer { to_const: true, is_text }
                if likely.has(Tag::Str) && (is_text || !likely.meets(pointer)) =>
            {
                TagSet::of(Tag::Str)
            }
            CType::Pointer { .. } => pointer,
            _ => TagSet::INTEGRAL,
        };
        Some(likely & wanted)
            .filter(|kinds| !kinds.is_empty() && (profiled.is_empty() || likely.within(wanted)))
    }

    fn pass_to_c(&mut self, argument: Val, of: CType) -> Passed {
        Passed::Ready(match of {
            CType::Pointer { .. } if self.kinds(argument).has(Tag::Str) => {
                return Passed::Text(self.bits_of(argument));
            }
            CType::Pointer { .. } => {
                let (is_pointer, null) = (self.has_kind(argument, Tag::Pointer), self.integer(0));
                let address = |this: &mut Self| {
                    let pointer = this.assume(argument, TagSet::POINTER);
                    Val::Typed(Tag::Int, this.address_for_c(pointer))
                };
                let address = self.choose(is_pointer, Otherwise::Often, address, |_| null);
                self.bits_of(address)
            }
            CType::Double => self.float_of(argument),
            CType::Float => {
                let x = self.float_of(argument);
                let (size, most) = (self.unary(Unary::Abs, x), self.float(f32::MAX.into()));
                let fits = self.binary(Binary::FloatCompare(Condition::LessEqual), size, most);
                self.guard(fits);
                // A `float` is the low half of its register.
                let single = self.unary(Unary::FloatToSingle, x);
                let single = self.unary(Unary::Narrow(Width::U32), single);
                self.unary(Unary::BitsToFloat, single)
            }
            _ => {
                let n = self.bits_of(argument);
                let fits = match of {
                    CType::Bool => self.test_with(n, Condition::Below, 2),
                    CType::Size => self.is_natural(n),
                    _ => {
                        let kept = self.extended(n, of);
                        self.test(kept, Condition::Equal, n)
                    }
                };
                self.guard(fits);
                n
            }
        })
    }

    fn address_for_c(&mut self, pointer: Val) -> V {
        let pointer = self.bits_of(pointer);
        let allocation = self.load(Memory::NONE, Width::I64, pointer, offsets::POINTER_ALLOCATION);
        let bytes = self.load(Memory::FREED, Width::I64, allocation, offsets::ALLOCATION_BYTES);
        let size = self.load(Memory::NONE, Width::I64, allocation, offsets::ALLOCATION_SIZE);
        let ahead = self.load(Memory::NONE, Width::I64, pointer, offsets::POINTER_AHEAD);
        let is_foreign = self.test_with(size, Condition::Equal, offsets::FOREIGN_SIZE as i64);
        let [is_alive, is_inside] = [bytes, ahead].map(|word| self.test_with(word, Condition::NotEqual, 0));
        let is_placed = self.either(is_foreign, is_inside);
        self.guard(is_alive);
        self.guard(is_placed);
        let offset = self.load(Memory::NONE, Width::I64, pointer, offsets::POINTER_OFFSET);
        self.binary(Binary::Add, bytes, offset)
    }

    /// An integer extended from its own width, above which a register holds anything.
    fn extended(&mut self, word: V, of: CType) -> V {
        let width = match of {
            CType::Signed { bits: 8 } => Width::I8,
            CType::Signed { bits: 16 } => Width::I16,
            CType::Signed { bits: 32 } => Width::I32,
            CType::Unsigned { bits: 8 } | CType::Bool => Width::U8,
            CType::Unsigned { bits: 16 } => Width::U16,
            CType::Unsigned { bits: 32 } => Width::U32,
            _ => return word,
        };
        self.unary(Unary::Narrow(width), word)
    }

    fn prepare_for_c(&mut self, flag: V) {
        let (flag, nothing) = (self.load(Memory::VOLATILE, Width::U8, flag, 0), self.integer(0));
        let is_prepared = self.test_with(flag, Condition::NotEqual, 0);
        let prepare = |this: &mut Self| {
            this.call_without_allocating(helpers::PREPARE_FOR_C, []);
            nothing
        };
        self.choose(is_prepared, Otherwise::AlmostNever, |_| nothing, prepare);
    }

    /// For a helper that gives an integer, and so needs no safepoint after it.
    fn call_without_allocating<const N: usize>(
        &mut self,
        helper: helpers::Helper<helpers::Fallible, N>,
        words: [V; N],
    ) -> Val {
        let has_allocated = self.state.has_allocated;
        let outcome = self.call_helper(helper, words, Memory::NONE);
        self.state.has_allocated = has_allocated;
        self.unless_failed(outcome, TagSet::INT)
    }

    fn call_saving_errno(&mut self, function: &CFunction, arguments: Vec<V>, saved: V) -> V {
        let (errno, zero) = (self.word(function.errno.expose_provenance()), self.int(0));
        self.store(Memory::VOLATILE, Width::U32, errno, 0, zero);
        let result = self.emit(Inst::Call(Box::new(Call {
            callee: Callee::C(function.address),
            arguments,
            values: None,
            result: Some(if function.result.is_some_and(CType::is_float) { Type::Float } else { Type::Int }),
            pure_of: None,
            writes: Memory::RAW,
            roots: None,
        })));
        let left = self.load(Memory::VOLATILE, Width::U32, errno, 0);
        self.store(Memory::VOLATILE, Width::U32, saved, 0, left);
        result
    }

    fn receive_from_c(&mut self, result: V, of: Option<CType>) -> Val {
        match of {
            None => self.null(),
            Some(CType::Double) => Val::Typed(Tag::Float, result),
            Some(CType::Float) => {
                let bits = self.unary(Unary::FloatToBits, result);
                Val::Typed(Tag::Float, self.unary(Unary::SingleToFloat, bits))
            }
            Some(CType::Pointer { is_text, .. }) => {
                let (helper, kind) = if is_text {
                    (helpers::COPY_C_STRING, Tag::Str)
                } else {
                    (helpers::NEW_ADDRESS, Tag::Pointer)
                };
                let made = self.call_helper(helper, [result], Memory::NONE);
                self.expect_result(made, self.profile().result, TagSet::of(kind) | TagSet::NULL)
            }
            Some(CType::Bool) => {
                let byte = self.extended(result, CType::Bool);
                let is_true = self.test_with(byte, Condition::NotEqual, 0);
                self.flag(is_true)
            }
            Some(of) => Val::Typed(Tag::Int, self.extended(result, of)),
        }
    }
}
