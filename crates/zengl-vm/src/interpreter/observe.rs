//! Records [`Feedback`] as the general handler runs an op.

use zengl_bytecode::BinaryOperator;

use super::select::choose_handler;
use crate::code::{Age, Code, Events, Feedback, Op, OpIndex, Operand, TagSet, VarKind};
use crate::value::reference::Place;
use crate::{Array, Tag, Value, View, Vm};

impl Vm {
    /// The op's feedback, with what its operands show.
    #[inline(always)]
    pub(super) fn observe_before(
        &self,
        code: &Code,
        index: OpIndex,
        operands: [Option<Value>; 3],
    ) -> Feedback {
        let mut seen = code.feedback[index as usize].get();
        if seen.age == Age::Ripe {
            (seen.age, seen.events) = (Age::Settled, Events::default());
        }
        let (op, is_first) = (code.ops[index as usize], seen.events == Events::default());
        if let Op::Load { variable, .. } | Op::Store { variable, .. } | Op::Container { variable, .. } = op {
            match operands[0].and_then(Value::as_reference).map(|reference| reference.place()) {
                _ if variable.kind == VarKind::Plain => {}
                Some(Place::Slot(array, slot)) => seen.events |= slot_events(array, Some(slot), operands[1]),
                Some(Place::Memory(..)) => seen.events |= Events::LINK,
                None => {}
            }
        }
        for (kinds, operand) in seen.operands.iter_mut().zip(operands) {
            *kinds |= operand.map_or(TagSet::EMPTY, |value| TagSet::of(value.tag));
        }
        let is_negative = |operand: &Value| operand.tag <= Tag::Float && (operand.bits as i64) < 0;
        if matches!(op, Op::Binary { operator: BinaryOperator::Remainder, .. } | Op::CallModule { .. })
            && operands.iter().flatten().any(is_negative)
        {
            seen.events |= Events::NEGATIVE;
        }
        let Some(array) = operands[0].and_then(Value::as_array) else { return seen };
        match op {
            Op::Get { index, .. }
            | Op::Descend { index, .. }
            | Op::Set { index, .. }
            | Op::ElementAddress { index, .. } => {
                let slot = match operands[1].map(Value::view) {
                    None if array.count() == array.len() => Some(array.len()),
                    Some(View::Int(n)) => Some(n as usize),
                    Some(View::Float(x)) => Some(x as usize),
                    Some(View::Str(key)) => array.find(key),
                    _ => None,
                };
                seen.events |= slot_events(array, slot, operands[2]);
                if let Some(Operand::Const(key)) = index
                    && key.tag == Tag::Str
                {
                    note_layout(&mut seen, is_first, array, slot);
                }
            }
            Op::IterNext { .. } | Op::IterValue { .. } | Op::CallModule { .. } => {
                seen.events |= slot_events(array, operands[1].map(|at| at.bits as usize), None);
                if array.count() < array.len() {
                    seen.events |= Events::HOLE;
                }
            }
            Op::IterKey { .. } if array.has_keys() => seen.events |= Events::MANY_LAYOUTS,
            _ => {}
        }
        seen
    }

    /// Completes the record of a run, and changes the op's handler if that is due.
    #[inline(always)]
    pub(super) fn observe_after(
        &mut self,
        code: &Code,
        index: OpIndex,
        mut seen: Feedback,
        result: Option<Value>,
        jumped: bool,
    ) {
        let cell = &code.feedback[index as usize];
        // A module function may have run this same op meanwhile.
        let before = cell.get();
        seen.result = before.result | result.map_or(TagSet::EMPTY, |value| TagSet::of(value.tag));
        (seen.runs, seen.watch, seen.misses, seen.lean) =
            (before.runs, before.watch, before.misses, before.lean);
        let is_news = seen != before;
        seen.note_branch(jumped);
        (seen.runs, seen.watch) = (seen.runs.saturating_add(1), seen.watch.saturating_sub(1));
        cell.set(seen);
        if seen.watch == 0 && (is_news || before.watch > 0) {
            choose_handler(self, code, index);
        }
    }

    /// Has the ops of `ops` watched for `runs` more runs each, at this `age` unless they are older.
    pub(crate) fn watch(&mut self, code: &Code, ops: std::ops::Range<OpIndex>, runs: u8, age: Age) {
        for index in ops {
            let cell = &code.feedback[index as usize];
            cell.update(|seen| Feedback {
                watch: runs,
                age: if seen.age == Age::Settled { seen.age } else { age },
                ..seen
            });
            choose_handler(self, code, index);
        }
    }
}

impl Code {
    /// Records that the op has given `result`.
    pub fn note_result(&self, op: OpIndex, result: Value) {
        self.feedback[op as usize]
            .update(|seen| Feedback { result: seen.result | TagSet::of(result.tag), ..seen });
    }

    /// Raises the op's count of wrong guesses.
    pub fn note_misses(&self, op: OpIndex, count: u8) {
        self.feedback[op as usize]
            .update(|seen| Feedback { misses: seen.misses.saturating_add(count), ..seen });
    }
}

fn slot_events(array: Array, slot: Option<usize>, stored: Option<Value>) -> Events {
    let found = match slot.map(|slot| (slot, array.raw(slot).tag)) {
        Some((slot, _)) if slot == array.len() => Events::APPEND,
        Some((slot, Tag::Vacant | Tag::Unset)) if slot < array.len() => Events::HOLE,
        None | Some((_, Tag::Vacant | Tag::Unset)) => Events::ABSENT,
        Some((_, Tag::Reference)) => Events::LINK,
        Some((_, tag)) if stored.is_some_and(|value| value.tag != tag) => Events::PRESENT | Events::RETAG,
        Some(_) => Events::PRESENT,
    };
    if array.uniform_tag().is_none() && !array.is_empty() { found | Events::MIXED } else { found }
}

fn note_layout(seen: &mut Feedback, is_first: bool, array: Array, slot: Option<usize>) {
    let layout = array.shared_layout().unwrap_or(0);
    if array.own_keys().is_some() || (!is_first && seen.layout != layout) {
        seen.events |= Events::MANY_LAYOUTS;
    } else {
        (seen.layout, seen.slot) = (layout, slot.unwrap_or_default() as u8);
    }
}
