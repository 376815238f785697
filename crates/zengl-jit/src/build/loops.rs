//! Loop headers, and the assumptions that they are built on.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;
use zengl_vm::code::{Op, OpIndex, TagSet};

use super::Builder;
use super::state::{Binding, Key, Val, VirtualKind};
use crate::ir::{BlockId, Loop};

/// More would only be spilled to the stack, which is no better than leaving them in memory.
const MAX_GLOBALS_IN_REGISTERS: usize = 40;

/// For each loop, by the context of its frame and its first op, what earlier rounds have found.
#[derive(Default)]
pub(super) struct Assumptions {
    loops: HashMap<LoopId, Assumption>,
    have_changed: bool,
}

type LoopId = (u64, OpIndex, Turns);

/// Which turns of a loop go round through a header. See [`call_free`](super::calm_turns).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Turns {
    All,
    WithoutCalls,
}

#[derive(Default)]
struct Assumption {
    /// What the loop writes, with the kinds that it has when the loop goes round.
    written: BTreeMap<Key, TagSet>,
    /// The globals that it uses, and those of them that are back in memory when it goes round.
    used: BTreeSet<u32>,
    evicted: BTreeSet<u32>,
}

pub(super) struct OpenLoop {
    id: LoopId,
    depth: u32,
    ops: Range<OpIndex>,
    header: BlockId,
    /// What the header's parameters stand for.
    params: Vec<(Key, TagSet)>,
    /// All that the header keeps in registers.
    kept: BTreeSet<Key>,
}

impl Assumptions {
    /// Ends a round.
    pub fn have_held(&mut self) -> bool {
        !std::mem::take(&mut self.have_changed)
    }
}

impl Builder<'_> {
    pub(super) fn open_loop(&mut self, ops: Range<OpIndex>) {
        self.open_header(ops.clone(), Turns::All);
        if self.calls_now_and_then(ops.clone()) {
            self.open_header(ops, Turns::WithoutCalls);
        }
    }

    /// The innermost loop's header for turns without calls, and the op after the loop, if it is in this frame.
    pub(super) fn call_free_header(&self) -> Option<(BlockId, OpIndex)> {
        let open = self
            .open_loops
            .last()
            .filter(|open| open.id.2 == Turns::WithoutCalls && open.depth == self.depth())?;
        Some((open.header, open.ops.end))
    }

    fn open_header(&mut self, ops: Range<OpIndex>, turns: Turns) {
        let id = (self.frame().context, ops.start, turns);
        let mut state = std::mem::take(&mut self.state);
        self.prune(&mut state, ops.start);
        (self.state, self.resume_point) = (state, None);
        let written = self.first_assumption(id, ops.clone());
        self.choose_globals(id);
        for (key, Binding { value, .. }) in self.state.bindings.clone() {
            self.settle(value, written.contains_key(&key));
            if let (Key::Global(global), false) = (key, written.contains_key(&key)) {
                self.write_back(global);
            }
        }

        self.safepoint(Some(ops.start), &[]);
        let snapshot = self.resume_here();
        let before = self.block.expect("a loop is entered");
        let (mut params, mut arguments) = (Vec::new(), Vec::new());
        for (key, Binding { value, .. }) in self.state.bindings.clone() {
            if let Some(&kinds) = written.get(&key) {
                let kinds = kinds | self.kinds(value);
                arguments.extend(self.pass_as(self.state.resolve(value), kinds));
                params.push((key, kinds));
            }
        }
        let header = self.graph.add_block();
        self.jump_to(header, arguments);
        self.graph.loops.push(Loop { before, header, snapshot });
        for &(key, kinds) in &params {
            let value = self.add_params(header, kinds);
            self.state.bindings.insert(key, Binding { value, is_dirty: true });
        }
        let kept = self.state.bindings.keys().copied().collect();
        self.open_loops.push(OpenLoop { id, depth: self.depth(), ops, header, params, kept });
        (self.block, self.resume_point) = (Some(header), None);
        self.state.call_free_since = (turns == Turns::WithoutCalls).then_some(header);
        self.poll();
    }

    /// What the loop is assumed to write. Its own ops show most of that before any round has run.
    fn first_assumption(&mut self, id: LoopId, ops: Range<OpIndex>) -> BTreeMap<Key, TagSet> {
        if !self.assumptions.loops.contains_key(&id) {
            let ops = &self.frame().code.ops[ops.start as usize..ops.end as usize];
            let written = ops
                .iter()
                .flat_map(|&op| Op::writes(op))
                .map(|register| (self.key(register), TagSet::EMPTY))
                .collect();
            self.assumptions.loops.insert(id, Assumption { written, ..Assumption::default() });
        }
        self.assumptions.loops[&id].written.clone()
    }

    /// Loads the globals that are to stay in registers through the loop, and evicts the others.
    fn choose_globals(&mut self, id: LoopId) {
        let Assumption { used, evicted, .. } = &self.assumptions.loops[&id];
        let chosen: Vec<u32> = used.difference(evicted).copied().take(MAX_GLOBALS_IN_REGISTERS).collect();
        self.state
            .globals()
            .into_iter()
            .filter(|global| !chosen.contains(global))
            .for_each(|global| self.evict(global));
        chosen.into_iter().for_each(|global| _ = self.read(Key::Global(global)));
    }

    /// Allocates what the loop could change. A reference that it does not replace can stay as it is.
    fn settle(&mut self, value: Val, is_written: bool) {
        match self.state.virtual_of(value) {
            Some(object) if object.kind == VirtualKind::Reference && !is_written => {
                _ = self.materialize(object.parts[0])
            }
            _ => _ = self.materialize(value),
        }
    }

    pub(super) fn close_loops(&mut self, op: OpIndex) {
        let depth = self.depth();
        while self.open_loops.pop_if(|open| open.depth == depth && open.ops.end <= op).is_some() {}
    }

    pub(super) fn jump_back(&mut self, target: OpIndex) {
        let depth = self.depth();
        let call_free_since = self.state.call_free_since;
        let open = self.open_loops.iter().rfind(|open| {
            open.depth == depth
                && open.ops.start == target
                && (open.id.2 == Turns::All || call_free_since == Some(open.header))
        });
        let Some(OpenLoop { id, header, params, kept, .. }) = open else {
            self.refuse("a loop is entered in the middle");
            return self.block = None;
        };
        let (id, header, params, kept) = (*id, *header, params.clone(), kept.clone());
        self.state
            .globals()
            .into_iter()
            .filter(|&global| !kept.contains(&Key::Global(global)))
            .for_each(|global| self.write_back(global));
        let mut arguments = Vec::new();
        for (key, kinds) in params {
            let Some(&Binding { value, .. }) = self.state.bindings.get(&key) else { continue };
            let (value, now) = (self.materialize(value), self.kinds(value));
            if now.within(kinds) {
                arguments.extend(self.pass_as(value, kinds));
            } else {
                *self.assumption(id).written.entry(key).or_default() |= now;
                self.assumptions.have_changed = true;
            }
        }
        for key in kept {
            if let (Key::Global(global), false) = (key, self.state.bindings.contains_key(&key)) {
                self.assumption(id).evicted.insert(global);
                self.assumptions.have_changed = true;
            }
        }
        self.safepoint(Some(target), &[]);
        self.jump_to(header, arguments);
    }

    fn assumption(&mut self, id: LoopId) -> &mut Assumption {
        self.assumptions.loops.get_mut(&id).expect("an open loop has one")
    }

    /// Writes back and forgets the globals that a call may change. No loop around the call can keep one of them in a register, even if
    /// an inner loop has evicted it already.
    pub(super) fn invalidate(&mut self, may_change: impl Fn(u32) -> bool) {
        self.state
            .globals()
            .into_iter()
            .filter(|&global| may_change(global))
            .for_each(|global| self.evict(global));
        for open in self.open_loops.iter().filter(|open| open.id.2 == Turns::All) {
            for &key in &open.kept {
                if let Key::Global(global) = key
                    && may_change(global)
                {
                    self.assumptions.loops.entry(open.id).or_default().evicted.insert(global);
                    self.assumptions.have_changed = true;
                }
            }
        }
    }

    /// Tells the open loops that they use a variable, and whether they write it.
    pub(super) fn note_use(&mut self, key: Key, is_write: bool) {
        for open in &self.open_loops {
            let assumption = self.assumptions.loops.get_mut(&open.id).expect("an open loop has one");
            if let Key::Global(global) = key {
                self.assumptions.have_changed |= assumption.used.insert(global);
            }
            if is_write && !assumption.written.contains_key(&key) {
                assumption.written.insert(key, TagSet::EMPTY);
                self.assumptions.have_changed |= open.kept.contains(&key);
            }
        }
    }
}
