//! Walks the ops in order, and carries the state along jumps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use zengl_vm::Tag;
use zengl_vm::code::{OpIndex, Operand, SwitchTable, TagSet};
use zengl_vm::native::{Value, helpers, offsets};

use super::state::{Edge, Key, State, Val};
use super::{Builder, Subject};
use crate::ir::{BlockId, Condition, End, Memory, V};

/// Where the paths that return from an inlined call wait, and the register that holds their result.
pub(super) const RETURNED: u32 = u32::MAX;

/// With more cases than this, the VM's binary search is quicker than comparing with each.
const MAX_COMPARED_TEXTS: usize = 12;

impl Builder<'_> {
    pub(super) fn walk(&mut self, ops: Range<OpIndex>) {
        let mut index = ops.start;
        while index < ops.end && self.refusal.is_none() {
            self.close_loops(index);
            self.frame_mut().op = index;
            self.arrive(index);
            if self.block.is_some() {
                self.visit(index);
            }
            index += 1;
            if let Some(first) = self.resume_call_free_paths(index) {
                index = first;
            } else if let Some(turn) = self.frame_mut().unrolling.pop_if(|turn| turn.end == index)
                && self.frame().pending.contains_key(&turn.start)
            {
                if self.block.is_some() {
                    self.go_to(index);
                }
                self.close_loops(index);
                index = turn.start;
            }
        }
        self.close_loops(ops.end);
        if self.block.is_some() && self.refusal.is_none() {
            self.leave(ops.end);
        }
    }

    fn visit(&mut self, index: OpIndex) {
        let code = self.frame().code;
        // The first op of a function is skipped when it has nothing to do, so it may never be seen.
        if index > 0 && self.profile().runs == 0 && self.analyses.skips_unseen_code {
            return self.deoptimize();
        }
        self.note_site();
        if self.vm.limits().watches_memory() && !self.frame().is_partial {
            self.safepoint(Some(index), &[]);
        }
        match code.loop_at(index).map(|found| code.ops_of(Some(found))) {
            Some(ops) if self.should_unroll(ops.clone()) => self.frame_mut().unrolling.push(ops),
            Some(ops) => self.open_loop(ops),
            None => {}
        }
        self.had_effect = false;
        self.build_op(code.ops[index as usize]);
        if self.had_effect {
            self.resume_point = None;
        }
    }

    /// Joins the paths that wait at `op` with the one that falls into it.
    pub(super) fn arrive(&mut self, op: OpIndex) {
        if let Some(mut edges) = self.frame_mut().pending.remove(&op) {
            if let Some(block) = self.block.take() {
                edges.push(Edge { block, state: std::mem::take(&mut self.state) });
            }
            self.postpone_call_free_paths(&mut edges, op);
            self.merge(edges, op);
        }
    }

    /// Continues the current path at `target`.
    pub(super) fn go_to(&mut self, target: OpIndex) {
        let (code, region) = self.subject.region();
        if self.depth() == 0 && !code.ops_of(region).contains(&target) {
            self.leave(target);
        } else if target <= self.frame().op && !self.frame().unrolling.iter().any(|turn| turn.start == target)
        {
            self.jump_back(target);
        } else {
            let edge = Edge {
                block: self.block.take().expect("a path is open"),
                state: std::mem::take(&mut self.state),
            };
            self.frame_mut().pending.entry(target).or_default().push(edge);
        }
    }

    /// Sends a copy of the current state from `block` to `target`.
    fn fork(&mut self, block: BlockId, target: OpIndex) {
        let (state, resume_point) = (self.state.clone(), self.resume_point);
        self.block = Some(block);
        self.go_to(target);
        (self.state, self.resume_point) = (state, resume_point);
    }

    pub(super) fn jump_if(&mut self, condition: V, when: bool, target: OpIndex) {
        self.jump_refining(condition, when, target, |_, _| {});
    }

    /// `refine` notes in the state of each way what the truth of the condition there has shown.
    fn jump_refining(&mut self, condition: V, when: bool, target: OpIndex, refine: impl Fn(&mut Self, bool)) {
        if let Some(truth) = self.graph.known(condition) {
            if (truth != 0) == when {
                self.go_to(target);
            }
            return;
        }
        let [then, otherwise] = self.branch(condition);
        let (taken, not_taken) = if when { (then, otherwise) } else { (otherwise, then) };
        if let Some(jumps) = self.profile().usually_jumps() {
            self.graph[if jumps { not_taken } else { taken }].is_unlikely = true;
        }
        let state = self.state.clone();
        self.block = Some(taken);
        refine(self, when);
        self.go_to(target);
        (self.block, self.state, self.resume_point) = (Some(not_taken), state, None);
        refine(self, !when);
    }

    /// Beyond the test, a value that is not null has one kind fewer.
    pub(super) fn jump_if_null(&mut self, operand: Operand, when: bool, target: OpIndex) {
        let value = self.operand(operand);
        let is_null = self.has_kind(value, Tag::Null);
        let (Operand::Reg(register), None) = (operand, self.graph.known(is_null)) else {
            return self.jump_if(is_null, when, target);
        };
        let key = self.key(register);
        self.jump_refining(is_null, when, target, |this, is_null| {
            let value = if is_null { this.null() } else { this.assume(value, TagSet::ANY - TagSet::NULL) };
            this.state.bindings.entry(key).and_modify(|binding| binding.value = value);
        });
    }

    pub(super) fn switch(&mut self, subject: Operand, table: &SwitchTable) {
        let subject = self.operand(subject);
        let number =
            (!table.by_text).then(|| self.speculate_integer(subject, self.profile().operands[0])).flatten();
        let (number, mut cases): (V, Vec<(i64, OpIndex)>) = match number {
            Some(number) => {
                (number, table.cases.iter().map(|&(value, target)| (value.bits() as i64, target)).collect())
            }
            None => (
                self.switch_target(subject, table),
                table.cases.iter().map(|&(_, target)| (target.into(), target)).collect(),
            ),
        };
        cases.sort_unstable();
        cases.dedup();
        if let Some(known) = self.graph.known(number) {
            let found = cases.iter().find(|&&(value, _)| value == known as i64);
            return self.go_to(found.map_or(table.otherwise, |&(_, target)| target));
        }
        let targets: BTreeSet<OpIndex> =
            cases.iter().map(|&(_, target)| target).chain([table.otherwise]).collect();
        let blocks: BTreeMap<OpIndex, BlockId> =
            targets.into_iter().map(|target| (target, self.graph.add_block())).collect();
        let cases = cases.into_iter().map(|(value, target)| (value, blocks[&target])).collect();
        self.end_block(End::Switch(number, cases, blocks[&table.otherwise]));
        blocks.into_iter().for_each(|(target, block)| self.fork(block, target));
    }

    /// The op that a switch goes to, as a number.
    fn switch_target(&mut self, subject: Val, table: &SwitchTable) -> V {
        let short = |(case, target): &(Value, OpIndex)| {
            Some((case.as_str().filter(|text| text.len() <= offsets::SHORT_STRING)?, *target))
        };
        let cases: Option<Vec<_>> = table.cases.iter().map(short).collect();
        if let Some(cases) = cases.filter(|cases| table.by_text && cases.len() <= MAX_COMPARED_TEXTS)
            && let Some(text) = self.speculate(subject, self.profile().operands[0], TagSet::STR)
        {
            let (text, otherwise) = (self.bits_of(text), self.int(table.otherwise.into()));
            return cases.into_iter().fold(otherwise, |other, (case, target)| {
                let (difference, target) = (self.difference_from(text, case), self.int(target.into()));
                let is_equal = self.test_with(difference, Condition::Equal, 0);
                self.select(is_equal, target, other)
            });
        }
        let address = self.word(std::ptr::from_ref(table) as usize);
        let target = self.call_with_values(helpers::SWITCH, [address], &[subject], Memory::NONE);
        let target = self.unless_failed(target, TagSet::INT);
        self.bits_of(target)
    }

    pub(super) fn build_return(&mut self, value: Operand) {
        if self.depth() > 0 {
            let value = self.operand(value);
            return self.return_from_inlined(value);
        }
        if let Subject::Osr(..) = self.subject {
            return self.leave(self.frame().op);
        }
        let value = self.operand(value);
        let value = self.materialize(value);
        self.state.globals().into_iter().for_each(|global| self.write_back(global));
        self.safepoint(None, &[value]);
        let (tag, bits) = (self.tag_of(value), self.bits_of(value));
        self.end_block(End::Return(tag, bits));
    }

    /// Drops the registers of the current frame that are dead at `op`.
    pub(super) fn prune(&self, state: &mut State, op: OpIndex) {
        let (frame, depth) = (self.frame(), self.depth());
        state.bindings.retain(|&key, _| match key {
            Key::Register(at, register) if at == depth && op == RETURNED => register == RETURNED,
            Key::Register(at, register) if at == depth => frame.code.liveness.is_live(op, register),
            _ => true,
        });
    }

    /// A value that holds nothing, for a slot or a parameter.
    pub(super) fn vacant(&mut self) -> Val {
        Val::Typed(Tag::Vacant, self.int(0))
    }
}
