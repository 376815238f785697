//! Guards, and the snapshots that let the interpreter take over when one fails.

use foldhash::HashMap;
use zengl_vm::Tag;
use zengl_vm::code::{OpIndex, TagSet};

use super::state::{Key, Val, VirtualKind};
use super::{Builder, Frame};
use crate::ir::{
    Binary, Condition, DeoptCause, End, Exit, ExitKind, Inst, Memory, Saved, SavedFrame, SavedObject,
    Snapshot, SnapshotId, V, Width,
};

impl Builder<'_> {
    /// Leaves for the interpreter, with the op being built as the cause, unless `condition` holds.
    pub(super) fn guard(&mut self, condition: V) -> V {
        self.guard_for(condition, self.cause())
    }

    pub(super) fn guard_natural(&mut self, n: V) {
        let is_natural = self.is_natural(n);
        self.guard(is_natural);
    }

    pub(super) fn guard_for(&mut self, condition: V, cause: DeoptCause) -> V {
        if self.graph.known(condition) == Some(1) {
            return condition;
        }
        let snapshot = self.resume_here();
        self.guard_with(condition, Exit { kind: ExitKind::Before, snapshot, cause: Some(cause) })
    }

    fn guard_with(&mut self, condition: V, exit: Exit) -> V {
        let exit = self.graph.add_exit(exit);
        self.emit(Inst::Guard(condition, exit))
    }

    fn cause(&self) -> DeoptCause {
        DeoptCause::Op {
            function: self.frame().code.id,
            op: self.frame().op,
            profile: self.profile(),
            is_hoisted: false,
        }
    }

    /// Leaves the op being built to the interpreter.
    pub(super) fn deoptimize(&mut self) {
        let block = self.block.expect("nothing is built after a jump");
        self.graph[block].is_cold |= self.graph[block].body.is_empty();
        let exit = Exit { kind: ExitKind::Before, snapshot: self.resume_here(), cause: Some(self.cause()) };
        let exit = self.graph.add_exit(exit);
        self.end_block(End::Exit(exit));
    }

    /// Leaves the op being built to the interpreter, as it always will be.
    pub(super) fn hand_over(&mut self) {
        let exit = Exit { kind: ExitKind::Before, snapshot: self.resume_here(), cause: None };
        let exit = self.graph.add_exit(exit);
        self.end_block(End::Exit(exit));
    }

    /// Leaves the region for `op`.
    pub(super) fn leave(&mut self, op: OpIndex) {
        let snapshot = self.snapshot(op, Some(op), None);
        let exit = self.graph.add_exit(Exit { kind: ExitKind::Leave, snapshot, cause: None });
        self.end_block(End::Exit(exit));
    }

    /// The result of a helper, which is among `kinds` unless it has failed.
    pub(super) fn unless_failed(&mut self, result: Val, kinds: TagSet) -> Val {
        let snapshot = self.snapshot(self.frame().op, self.handler(), None);
        self.unless_failed_with(snapshot, result, kinds)
    }

    /// The same, for a helper whose faults reach no handler, and which may have collected.
    pub(super) fn unless_stopped(&mut self, result: Val) {
        let registers = self.state.bindings.split_off(&Key::Register(0, 0));
        let snapshot = self.snapshot(self.frame().op, None, None);
        self.state.bindings.extend(registers);
        self.unless_failed_with(snapshot, result, TagSet::INT);
    }

    fn handler(&self) -> Option<OpIndex> {
        self.frame().code.handlers[self.frame().op as usize]
    }

    fn unless_failed_with(&mut self, snapshot: SnapshotId, result: Val, kinds: TagSet) -> Val {
        let (tag, bits) = (self.tag_of(result), self.bits_of(result));
        let has_succeeded = self.test_with(tag, Condition::NotEqual, Tag::Failed as i64);

        let guard = self.guard_with(has_succeeded, Exit { kind: ExitKind::After, snapshot, cause: None });
        self.assemble(kinds, tag, bits, guard)
    }

    /// The result of a call that is all that the op does, guarded to be of the kinds `profiled`. One test serves
    /// for that and for failure.
    pub(super) fn expect_result(&mut self, result: Val, profiled: TagSet, possible: TagSet) -> Val {
        let op = self.frame().op;
        let is_used = self.frame().code.ops[op as usize]
            .result()
            .is_some_and(|to| self.frame().code.liveness.is_live(op + 1, to));
        if !is_used || profiled.is_empty() || possible.within(profiled) || !self.may_speculate() {
            return self.unless_failed(result, possible);
        }
        let (tag, bits) = (self.tag_of(result), self.bits_of(result));
        let is_expected = self.is_kind(tag, profiled);
        let snapshot = self.snapshot(op, Some(op + 1), Some(result));
        let guard =
            self.guard_with(is_expected, Exit { kind: ExitKind::After, snapshot, cause: Some(self.cause()) });
        self.assemble(profiled, tag, bits, guard)
    }

    /// Leaves if the script has been told to stop.
    pub(super) fn poll(&mut self) {
        let address = self.word(self.vm.requests_address());
        let requests = self.load(Memory::VOLATILE, Width::U8, address, 0);
        let is_quiet = self.test_with(requests, Condition::Equal, 0);
        let snapshot = self.resume_here();
        self.guard_with(is_quiet, Exit { kind: ExitKind::Poll, snapshot, cause: None });
    }

    /// Counts a turn towards the [renewal](crate::renewal) of the loop around the op, which has done nothing yet.
    pub(super) fn count_costly_turn(&mut self) {
        let Frame { code, op, .. } = *self.frame();
        let next = code.loop_around(op).and_then(|index| self.analyses.renewals.next(code.id, index));
        let Some((renewal, address)) = next.filter(|(renewal, _)| !self.renewals.contains(renewal)) else {
            return;
        };
        self.renewals.push(renewal);
        let address = self.word(address);
        let before = self.load(Memory::VOLATILE, Width::I64, address, 0);
        let left = self.binary_with(Binary::Sub, before, 1);
        self.store(Memory::VOLATILE, Width::I64, address, 0, left);
        let may_go_on = self.is_natural(left);
        self.guard_for(may_go_on, DeoptCause::Renewal(renewal));
    }

    /// Leaves at once if the calls in this code might pass the depth limit or the end of the stack, or if
    /// the script has been told to stop. The interpreter then counts exactly, and needs no machine stack.
    pub(super) fn check_depth(&mut self, snapshot: SnapshotId) {
        let exit = Exit { kind: ExitKind::Before, snapshot, cause: None };
        if self.depth_needed > 0 {
            let needed = self.int(self.depth_needed.into());
            let is_enough = self.test(needed, Condition::LessEqual, self.graph.depth_left());
            self.guard_with(is_enough, exit);
        }
        if self.calls_out {
            let address = self.word(self.vm.stack_limit_address());
            let (limit, pointer) =
                (self.load(Memory::VOLATILE, Width::I64, address, 0), self.emit(Inst::StackPointer));
            let has_room = self.test(limit, Condition::Below, pointer);
            self.guard_with(has_room, exit);
        }
    }

    pub(super) fn resume_here(&mut self) -> SnapshotId {
        let op = self.frame().op;
        let snapshot = self.resume_point.unwrap_or_else(|| self.snapshot(op, Some(op), None));
        *self.resume_point.insert(snapshot)
    }

    /// The state at `op`, with the registers that are live at `live_at`. If the op has a `result`, it may have failed
    /// instead. A failure that no frame handles needs no registers.
    fn snapshot(&mut self, op: OpIndex, live_at: Option<OpIndex>, result: Option<Val>) -> SnapshotId {
        let frames = self.frames.iter().map(|frame| SavedFrame {
            function: frame.code.id,
            op: frame.op,
            registers: Vec::new(),
        });
        let mut saver = Saver {
            snapshot: Snapshot { frames: frames.collect(), ..Snapshot::default() },
            objects: HashMap::default(),
        };
        saver.snapshot.frames.last_mut().expect("there is a frame").op = op;
        let code = self.frame().code;
        let is_handled = |frame: &Frame| frame.code.handlers[frame.op as usize].is_some();
        let goes_on = live_at.is_some() || self.frames.iter().any(is_handled);
        let is_needed = |register| match result {
            Some(_) => code.outlives_call(op, register),
            None => live_at.is_some_and(|at| code.liveness.is_live(at, register)),
        };
        for (&key, binding) in self.state.bindings.iter().filter(|(_, binding)| binding.is_dirty) {
            match key {
                Key::Global(global) => {
                    let saved = saver.save(self, binding.value);
                    saver.snapshot.globals.push((global, saved));
                }
                Key::Register(depth, register)
                    if (depth < self.depth() && goes_on)
                        || (depth == self.depth() && is_needed(register)) =>
                {
                    let saved = saver.save(self, binding.value);
                    saver.snapshot.frames[depth as usize].registers.push((register, saved));
                }
                _ => {}
            }
        }
        saver.snapshot.result = result.map(|result| saver.save(self, result));
        self.graph.snapshots.push(saver.snapshot);
        SnapshotId(self.graph.snapshots.len() as u32 - 1)
    }
}

struct Saver {
    snapshot: Snapshot,
    objects: HashMap<u32, usize>,
}

impl Saver {
    fn position(&mut self, value: V) -> usize {
        let values = &mut self.snapshot.values;
        values.iter().position(|&known| known == value).unwrap_or_else(|| {
            values.push(value);
            values.len() - 1
        })
    }

    fn save(&mut self, builder: &Builder, value: Val) -> Saved {
        match builder.state.resolve(value) {
            Val::Typed(tag, held) => Saved::Typed(tag, self.position(held)),
            Val::Tagged { tag, bits, .. } => {
                Saved::Tagged { tag: self.position(tag), bits: self.position(bits) }
            }
            Val::Virtual(id) if self.objects.contains_key(&id) => Saved::Object(self.objects[&id]),
            Val::Virtual(id) => {
                let object = &builder.state.virtuals[&id];
                let parts: Vec<Saved> = object.parts.iter().map(|&part| self.save(builder, part)).collect();
                self.objects.insert(id, self.snapshot.objects.len());
                self.snapshot.objects.push(match object.kind {
                    VirtualKind::Array { tag, capacity, shape } => {
                        SavedObject::Array { tag, slots: parts, capacity, shape }
                    }
                    VirtualKind::Reference => SavedObject::Reference { array: parts[0], index: parts[1] },
                    VirtualKind::Text => SavedObject::Text(parts),
                });
                Saved::Object(self.objects[&id])
            }
        }
    }
}
