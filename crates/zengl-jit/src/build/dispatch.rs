//! Calls of values and of methods.
//!
//! Each target that the call has had gets a test of the subject's shape and a call of its own, which may be inlined.
//! A call with too many targets goes through a [`CallCache`].

use zengl_vm::Tag;
use zengl_vm::code::{CallTarget, Callable, HostMethod, Lookup, Op, Operand, Reg, TagSet};
use zengl_vm::native::{helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Edge, Val, VirtualKind};
use crate::analyses::EffectSummary;
use crate::ir::{Address, Binary, Callee, Condition, Inst, Memory, Type, V, Width};
use crate::runtime::{CallCache, Entries, MAX_PARAMETERS};

#[derive(Clone, Copy)]
struct Call {
    to: Reg,
    subject: Reg,
    first: Reg,
    count: u32,
}

impl<'a> Builder<'a> {
    pub(super) fn call_dynamic(&mut self, op: Op) {
        let Op::CallDynamic { to, lookup, subject, first, count, site } = op else { return };
        let (call, site) = (Call { to, subject, first, count }, &self.frame().code.call_sites[site as usize]);
        let subject = self.operand(Operand::Reg(subject));
        let likely = self.likely(subject, self.profile().operands[0]);
        if let Lookup::Value(Some(name)) = lookup
            && !likely.meets(TagSet::FUNCTION | TagSet::REFERENCE)
            && let Ok(callable) = self.vm.fallback(name)
        {
            self.narrow(subject, likely);
            return self.call_target(call, callable, None, false);
        }
        if let Some(callable) = self.known(subject).and_then(|known| self.vm.resolve(lookup, known)) {
            return self.call_target(call, callable, None, false);
        }
        if let Some(HostMethod::One(host_type, callable)) = site.host_method()
            && likely == TagSet::of(Tag::Object)
            && self.may_speculate()
        {
            let subject = self.narrow(subject, likely);
            let object = self.bits_of(subject);
            let actual = self.load(Memory::NONE, Width::I64, object, offsets::OBJECT_TYPE);
            let is_same = self.test_with(actual, Condition::Equal, host_type as i64);
            self.guard(is_same);
            return self.call_target(call, callable, Some(subject), false);
        }
        let known_shape = self.virtual_shape(subject);
        let is_possible = |target: &&CallTarget| known_shape.is_none_or(|shape| shape == target.shape);
        let targets: Vec<CallTarget> = site.targets().filter(is_possible).copied().collect();
        let is_covered = !site.is_megamorphic() && self.may_speculate() && likely.within(TagSet::SHAPED);
        let is_certain = known_shape.is_some() && targets.iter().all(|target| target.field.is_none());
        if targets.is_empty() || !(is_covered || is_certain) {
            return self.call_megamorphic(call, likely);
        }
        let subject = self.narrow(subject, likely);
        self.dispatch(call, subject, &targets);
    }

    fn virtual_shape(&self, value: Val) -> Option<usize> {
        if let VirtualKind::Array { shape, .. } = self.state.virtual_of(value)?.kind {
            Some(shape)
        } else {
            None
        }
    }

    /// The last target is behind guards, and the others behind branches.
    fn dispatch(&mut self, call: Call, subject: Val, targets: &[CallTarget]) {
        let op = self.frame().op;
        for (position, target) in targets.iter().enumerate() {
            let mut misses = (position + 1 < targets.len()).then(Vec::new);
            let mut closure = self.with_shape(subject, target.shape, &mut misses);
            if let Some((slot, shape)) = target.field {
                let held = self.field_as_function(closure, slot, &mut misses);
                closure = self.with_shape(held, shape, &mut misses);
            }
            self.call_target(call, target.callable, Some(closure), target.field.is_some());
            let Some(misses) = misses.filter(|misses| !misses.is_empty()) else { return };
            if self.block.is_some() {
                self.go_to(op + 1);
            }
            self.merge(misses, op);
        }
    }

    /// Goes on where `condition` holds, and gives what stands for that. Other paths join the `misses`, or else deoptimise.
    fn require(&mut self, condition: V, misses: &mut Option<Vec<Edge>>) -> V {
        let Some(misses) = misses.as_mut().filter(|_| self.graph.known(condition) != Some(1)) else {
            return self.guard(condition);
        };
        let [then, block] = self.branch(condition);
        misses.push(Edge { block, state: self.state.clone() });
        self.block = Some(then);
        self.here()
    }

    /// A table or a function, where it has been shown to have `shape`.
    fn with_shape(&mut self, value: Val, shape: usize, misses: &mut Option<Vec<Edge>>) -> Val {
        if self.virtual_shape(value) == Some(shape) {
            return value;
        }
        let (kinds, tag, record) = (self.kinds(value), self.tag_of(value), self.bits_of(value));
        let actual = self.lasting_shape_of(record, kinds);
        let is_same = self.test_with(actual, Condition::Equal, shape as i64);
        let shown = self.require(is_same, misses);
        self.assemble(kinds, tag, record, shown)
    }

    fn field_as_function(&mut self, table: Val, slot: usize, misses: &mut Option<Vec<Edge>>) -> Val {
        let known = self.state.virtual_of(table).and_then(|object| object.parts.get(slot).copied());
        if let Some(held) = known.filter(|&held| self.kinds(held) == TagSet::FUNCTION) {
            return self.state.resolve(held);
        }
        let (array, index, always) = (self.bits_of(table), self.word(slot), self.truth(true));
        let slot = self.slot(array, index, always);
        let tag = self.load_tag(slot);
        let is_function = self.is_kind(tag, TagSet::FUNCTION);
        let shown = self.require(is_function, misses);
        self.load_value(slot, TagSet::FUNCTION, tag, shown)
    }

    fn call_target(&mut self, call: Call, callable: Callable, closure: Option<Val>, is_field: bool) {
        let mut arguments = self.arguments(call.first, call.count).split_off(is_field.into());
        if let (Some(subject), Op::CallDynamic { lookup: Lookup::Method(..), .. }) =
            (closure.filter(|_| !is_field), self.op())
        {
            arguments[0] = subject;
        }
        match callable {
            Callable::Script(function) => {
                self.call_function(
                    call.to,
                    function,
                    arguments,
                    closure,
                    self.profiled_arguments(is_field.into()),
                );
            }
            // SAFETY: it lasts as long as the program stays loaded.
            Callable::Module(function) => {
                self.call_module(call.to, unsafe { function.as_ref() }, &arguments, 0)
            }
        }
    }

    /// The kinds that the arguments of a dynamic call have had, after the first `skipped`.
    pub(super) fn profiled_arguments(&self, skipped: usize) -> [TagSet; 3] {
        [1, 2, 3].map(|at| self.profile().operands.get(at + skipped).copied().unwrap_or_default())
    }

    pub(super) fn argument_count(&self) -> usize {
        if let Op::CallDynamic { count, .. } = *self.op() { count as usize } else { 0 }
    }

    fn call_megamorphic(&mut self, call: Call, likely: TagSet) {
        let Op::CallDynamic { lookup, .. } = self.op() else { return };

        let subject = self.operand(Operand::Reg(call.subject));
        let subject = self.narrow(subject, likely);
        let (lookup, subject, skipped) = match self.function_in_map(*lookup, subject) {
            Some(function) => (&Lookup::Value(None), function, 1),
            None => (lookup, subject, 0),
        };
        let cached = if let Lookup::Value(_) = lookup { Tag::Function } else { Tag::Instance };
        let mut values = [vec![subject], self.arguments(call.first + skipped, call.count - skipped)].concat();
        self.speculate_arguments(&mut values[1..], self.profiled_arguments(skipped as usize));
        values.iter_mut().for_each(|value| *value = self.materialize(*value));
        self.depth_needed = self.depth_needed.max(self.depth() + 1);
        self.prepare_call(&EffectSummary::ANYTHING, &values);
        let mut kinds =
            Entries::signature(&values[1..].iter().map(|&value| self.kinds(value)).collect::<Vec<_>>());
        let is_cached =
            if kinds.len() < MAX_PARAMETERS { self.has_kind(values[0], cached) } else { self.truth(false) };
        let look_up =
            |this: &mut Self| Val::Typed(Tag::Int, this.cached_entry(*lookup, values[0], cached, &kinds));
        let entry = self.choose(is_cached, Otherwise::Seldom, look_up, |this| this.integer(0));
        let entry = self.bits_of(entry);
        let has_entry = self.test_with(entry, Condition::NotEqual, 0);
        let directly = |this: &mut Self| {
            let mut arguments = values[1..].to_vec();
            if cached == Tag::Function {
                arguments.push(values[0]);
                kinds.push(TagSet::FUNCTION);
            }
            let entry = this.checked_here(entry);
            this.call_entry(entry, &kinds, &arguments, Memory::ALL)
        };
        let result = self.choose(has_entry, Otherwise::Seldom, directly, |this| {
            let roots = this.roots_after_call();
            let words = [this.word(std::ptr::from_ref(lookup) as usize), this.depth_below(0)];
            let result = this.call_with_values(helpers::CALL_DYNAMIC, words, &values, Memory::ALL);
            this.keep_alive(result, roots);
            result
        });
        let result = self.expect_result(result, self.profile().result, TagSet::VALUES);
        self.set(call.to, result);
    }

    /// A map has no methods, so this is the call of a value.
    fn function_in_map(&mut self, lookup: Lookup, subject: Val) -> Option<Val> {
        let Lookup::Method(name, None) = lookup else { return None };
        let key = (self.kinds(subject) == TagSet::MAP && self.may_speculate())
            .then(|| self.vm.constant(name).ok())??;
        let (map, key) = (self.bits_of(subject), self.constant(key));
        let (slot, row) = (self.find(map, key), self.row(map));
        let slot = self.guarded_slot(row, slot);
        Some(self.read_slot_of(slot, TagSet::FUNCTION))
    }

    /// The address of the entry that the call leads to for a subject of this kind, or 0.
    fn cached_entry(&mut self, lookup: Lookup, subject: Val, kind: Tag, kinds: &[TagSet]) -> V {
        let (code, op, jit) = (self.frame().code, self.frame().op, self.entries.jit.clone());
        let cache = self.analyses.call_cache(code, op, &[&[TagSet::of(kind)], kinds].concat(), || {
            CallCache::new(lookup, kinds, jit)
        });
        let (base, record) = (self.word(cache), self.handle_of(subject));
        let shape = self.lasting_shape_of(record, TagSet::of(kind));
        let number = self.load(Memory::NONE, Width::U32, shape, offsets::SHAPE_NUMBER);
        let index = self.binary_with(Binary::And, number, CallCache::SIZE as i64 - 1);
        let column = |this: &mut Self, offset| {
            let address = Address {
                index: Some((index, 8)),
                ..Address::new(Memory::VOLATILE, Width::I64, base, offset)
            };
            this.emit(Inst::Load(address))
        };
        let known = column(self, 0);
        let is_known = self.test(known, Condition::Equal, shape);
        let remembered = |this: &mut Self| Val::Typed(Tag::Int, column(this, CallCache::ENTRIES));
        let entry = self.choose(is_known, Otherwise::AlmostNever, remembered, |this| {
            let find =
                Callee::Helper("find_and_remember", CallCache::find_and_remember as *const () as usize);
            let words = [base, index, this.int(kind as i64), this.checked_here(record)];
            Val::Typed(Tag::Int, this.call_pure(find, &words, Type::Int, Memory::NONE))
        });
        self.bits_of(entry)
    }
}
