//! Where native code lets the collector run, and which of its values are roots there.
//!
//! A path that has allocated tests whether a collection is due before it goes round a loop, calls or returns. Under a
//! memory limit it does so before its next op, as the interpreter does.

use zengl_vm::Tag;
use zengl_vm::code::{OpIndex, TagSet};
use zengl_vm::native::{helpers, offsets};

use super::Builder;
use super::emit::Otherwise;
use super::state::{Key, Val};
use crate::ir::{Binary, Memory, V, Width};

impl Builder<'_> {
    /// Collects if that is due. What is live at `op` survives, and so do the values `in_hand`.
    pub(super) fn safepoint(&mut self, op: Option<OpIndex>, in_hand: &[Val]) {
        if !self.state.has_allocated {
            return;
        }
        let (code, address) = (self.frame().code, self.word(self.vm.credit_address()));
        let credit = self.load(Memory::VOLATILE, Width::I64, address, 0);
        let (has_credit, nothing) = (self.is_natural(credit), self.integer(0));
        self.choose(
            has_credit,
            Otherwise::AlmostNever,
            |_| nothing,
            |this| {
                let roots =
                    this.roots(|register| op.is_some_and(|op| code.liveness.is_live(op, register)), in_hand);
                let outcome = this.call_helper(helpers::COLLECT, [], Memory::NONE);
                this.keep_alive(outcome, roots);
                this.unless_stopped(outcome);
                nothing
            },
        );
        self.state.has_allocated = false;
    }

    /// The handles that must survive the call that the op makes. The callee looks after its arguments.
    pub(super) fn roots_after_call(&mut self) -> Vec<V> {
        let (code, op) = (self.frame().code, self.frame().op);

        self.roots(|register| code.outlives_call(op, register), &[])
    }

    /// Each live handle that the interpreter's memory does not show, or 0 in its place. Also wipes the old values of
    /// globals from that memory, where they would keep their objects alive.
    fn roots(&mut self, is_live: impl Fn(u32) -> bool, in_hand: &[Val]) -> Vec<V> {
        let mut values = in_hand.to_vec();
        for (key, binding) in self.state.bindings.clone().into_iter().filter(|(_, binding)| binding.is_dirty)
        {
            match key {
                Key::Register(depth, register) if depth == self.depth() && !is_live(register) => continue,
                Key::Register(..) => {}
                Key::Global(global) => {
                    let kinds = self.analyses.global_kinds(global) | self.kinds(binding.value);
                    if !(kinds & TagSet::HANDLES).is_empty() {
                        let address = self.word(self.vm.global_address(global));
                        self.wipe(address, 0);
                    }
                }
            }
            let is_temporary = matches!(key, Key::Register(depth, register) if self.frames.get(depth as usize).is_some_and(|frame| register >= frame.code.variables));
            match self.state.resolve(binding.value) {
                Val::Typed(Tag::Array, array) if is_temporary => {
                    values.push(Val::Typed(Tag::Array, self.as_temporary(array)))
                }
                Val::Tagged { kinds, tag, bits, .. } if is_temporary && kinds.has(Tag::Array) => {
                    values.push(Val::Tagged { kinds, tag, bits: self.as_temporary(bits), apart: None })
                }
                value => values.push(value),
            }
        }
        let (mut roots, mut opened) = (Vec::new(), Vec::new());
        while let Some(value) = values.pop() {
            let value = self.state.resolve(value);
            let kinds = self.kinds(value);
            match value {
                Val::Virtual(id) if opened.contains(&id) => {}
                Val::Virtual(id) => {
                    opened.push(id);
                    values.extend(&self.state.virtuals[&id].parts);
                }
                _ if (kinds & TagSet::HANDLES).is_empty() => {}
                // A constant lasts as long as the program.
                Val::Typed(_, handle) => roots.extend(self.graph.known(handle).is_none().then_some(handle)),
                Val::Tagged { bits, .. } if kinds.within(TagSet::HANDLES) => roots.push(bits),
                Val::Tagged { tag, bits, .. } => {
                    let (is_handle, zero) = (self.is_kind(tag, TagSet::HANDLES), self.int(0));
                    roots.push(self.select(is_handle, bits, zero));
                }
            }
        }
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// A root that may be the subject of an iteration.
    fn as_temporary(&mut self, handle: V) -> V {
        self.binary_with(Binary::Or, handle, offsets::TEMPORARY_ROOT as i64)
    }

    /// Makes a value in the interpreter's memory a number.
    pub(super) fn wipe(&mut self, base: V, offset: i32) {
        let tag = self.int(Tag::Int as i64);
        self.store(Memory::VOLATILE, Width::U8, base, offset + offsets::VALUE_TAG, tag);
    }
}
