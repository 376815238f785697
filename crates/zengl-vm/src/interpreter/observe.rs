//! Records [`TypeProfile`] as the general handler runs an op.

use zengl_bytecode::BinaryOperator;

use super::select::choose_handler;
use crate::code::{Age, Code, Events, Op, OpIndex, Operand, TagSet, TypeProfile, VarKind};
use crate::semantics::path::{self, Target};
use crate::value::array::{HAS_SHIFT_LOG, IS_SPARSE};
use crate::{Array, Reference, Tag, Value, Vm};

impl Vm {
    /// The op's type profile, with what its operands show.
    #[inline(always)]
    pub(super) fn observe_before(
        &self,
        code: &Code,
        index: OpIndex,
        operands: [Option<Value>; 3],
    ) -> TypeProfile {
        let mut profile = code.profiles[index as usize].get();
        if profile.age == Age::Outdated {
            (profile.operands, profile.result, profile.events) = Default::default();
            profile.age = Age::Renewed;
            code.profiles[index as usize].set(profile);
        } else if profile.age == Age::Stale {
            (profile.age, profile.events) = (Age::Steady, Events::default());
        }
        let (op, is_first) = (code.ops[index as usize], profile.events == Events::default());
        if let Op::Load { variable, .. } | Op::Store { variable, .. } | Op::Container { variable, .. } = op {
            match operands[0].and_then(Value::as_reference).map(Reference::slot) {
                _ if variable.kind == VarKind::Plain => {}
                Some(Some((array, _))) if array.is_sparse() => profile.events |= Events::LINK,
                Some(Some((array, slot))) => profile.events |= slot_events(array, Some(slot), operands[1]),
                Some(None) => profile.events |= Events::LINK,
                None => {}
            }
        }
        for (kinds, operand) in profile.operands.iter_mut().zip(operands) {
            *kinds |= operand.map_or(TagSet::EMPTY, |value| TagSet::of(value.tag));
        }
        let is_negative = |operand: &Value| TagSet::NUMBER.has(operand.tag) && (operand.bits as i64) < 0;
        if matches!(
            op,
            Op::Binary { operator: BinaryOperator::Remainder, .. }
                | Op::CallModule { .. }
                | Op::CallDynamic { .. }
        ) && operands.iter().flatten().any(is_negative)
        {
            profile.events |= Events::NEGATIVE;
        }
        let is_long = |operand: &Value| operand.as_str().is_some_and(|text| text.packed().is_none());
        if matches!(op, Op::JumpIfCompare { .. }) && operands.iter().flatten().any(is_long) {
            profile.events |= Events::LONG_STRING;
        }
        let [Some(subject), second, third] = operands else { return profile };
        let Some(array) = subject.as_table() else { return profile };
        if array.header().holes & (IS_SPARSE | HAS_SHIFT_LOG) != 0 {
            profile.events |= Events::SPARSE;
        }
        if let Some(keys) = array.keys() {
            profile.events |=
                if keys.by_number.len > 0 { Events::KEYS | Events::NUMBER_INDEX } else { Events::KEYS };
        }
        if let Some((by, operand)) = op.index() {
            let target = path::target(array, by, second.unwrap_or(Value::ZERO));
            let slot = match target {
                Ok(Target::Next) => array.is_contiguous().then(|| array.len()),
                Ok(Target::Index(index)) if !array.is_sparse() => usize::try_from(index).ok(),
                Ok(Target::Index(index)) => array.slot_at(index),
                Ok(Target::Key(key)) => array.slot_of(key),
                Err(_) => None,
            };
            profile.events |= slot_events(array.row(), slot, third);
            if let (Ok(Target::Key(_)), Operand::Const(_)) = (target, operand) {
                note_shape(&mut profile, is_first, array, slot);
            }
        } else if let Op::IterNext { .. } | Op::IterValue { .. } | Op::CallModule { .. } = op {
            let slot = if let Op::CallModule { .. } = op { second } else { third };
            profile.events |= slot_events(array.row(), slot.map(|at| at.bits as u32 as usize), None);
            if !array.is_contiguous() {
                profile.events |= Events::HOLE;
            }
        }
        profile
    }
    /// Completes the record of a run, and changes the op's handler if that is due.
    #[inline(always)]
    pub(super) fn observe_after(
        &mut self,
        code: &Code,
        index: OpIndex,
        mut profile: TypeProfile,
        result: Option<Value>,
        jumped: bool,
    ) {
        let cell = &code.profiles[index as usize];
        // A module function may have run this same op meanwhile.
        let before = cell.get();
        profile.result = before.result | result.map_or(TagSet::EMPTY, |value| TagSet::of(value.tag));
        (profile.runs, profile.runs_to_record, profile.deopts, profile.lean) =
            (before.runs, before.runs_to_record, before.deopts, before.lean);
        match code.ops[index as usize] {
            Op::CallDynamic { site, .. } => {
                let site = &code.call_sites[site as usize];
                profile.slot = site.targets().count() as u8 + u8::from(site.is_megamorphic());
            }
            Op::Construct { .. } => {
                profile.shape = result.and_then(Value::as_table).and_then(Array::shared_shape).unwrap_or(0)
            }
            _ => {}
        }
        let is_news = profile != before;
        let has_value = code.ops[index as usize].result().is_some();
        if has_value {
            profile.note_kind(result.map(|value| value.tag));
        } else {
            profile.note_branch(jumped);
        }
        (profile.runs, profile.runs_to_record) =
            (profile.runs.saturating_add(1), profile.runs_to_record.saturating_sub(1));
        cell.set(profile);
        if profile.runs_to_record == 0 && (is_news || before.runs_to_record > 0) {
            choose_handler(self, code, index);
        }
    }

    /// Has the ops of `ops` profiled for `runs` more runs each, at this `age` unless they are older.
    pub(crate) fn reprofile(&mut self, code: &Code, ops: std::ops::Range<OpIndex>, runs: u8, age: Age) {
        for index in ops {
            let cell = &code.profiles[index as usize];
            cell.update(|profile| TypeProfile { runs_to_record: runs, age: profile.age.max(age), ..profile });
            choose_handler(self, code, index);
        }
    }
}

impl Code {
    /// Records that the op has given `result`.
    pub fn note_result(&self, op: OpIndex, result: Value) {
        self.profiles[op as usize]
            .update(|profile| TypeProfile { result: profile.result | TagSet::of(result.tag), ..profile });
    }

    /// Raises the op's count of deoptimisations.
    pub fn note_deopts(&self, op: OpIndex, count: u8) {
        self.profiles[op as usize]
            .update(|profile| TypeProfile { deopts: profile.deopts.saturating_add(count), ..profile });
    }
}

fn slot_events(array: Array, slot: Option<usize>, stored: Option<Value>) -> Events {
    let found = match slot.map(|slot| (slot, array.raw(slot).tag)) {
        Some((slot, _)) if slot == array.len() => Events::APPEND,
        Some((slot, Tag::Vacant | Tag::Unset)) if slot < array.len() => Events::HOLE,
        None | Some((_, Tag::Vacant | Tag::Unset)) => Events::ABSENT,
        Some((_, Tag::Reference)) => Events::LINK,
        Some((_, tag)) if stored.is_some_and(|value| value.tag != tag) => {
            let replaced = if TagSet::HANDLES.has(tag) { Events::REPLACES_HANDLE } else { Events::default() };
            Events::PRESENT | Events::RETAG | replaced
        }
        Some(_) => Events::PRESENT,
    };
    if array.uniform_tag().is_none() && array.len() > 0 { found | Events::MIXED } else { found }
}

fn note_shape(profile: &mut TypeProfile, is_first: bool, array: Array, slot: Option<usize>) {
    let shape = array.shared_shape().unwrap_or(0);
    if array.own_keys().is_some() || slot > Some(u8::MAX.into()) || (!is_first && profile.shape != shape) {
        profile.events |= Events::MANY_SHAPES;
    } else {
        (profile.shape, profile.slot) = (shape, slot.unwrap_or_default() as u8);
    }
}
