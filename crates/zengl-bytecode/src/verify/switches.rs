//! Reads and checks the table of a switch.

use std::ops::Range;

use super::flow::Flow;
use super::{StackShapeId, VerifyError, refuse};
use crate::{Address, Constant, ConstantId, Instruction as I, Program};

impl Flow<'_> {
    pub fn switch(&mut self, at: Address, shape: StackShapeId) -> Result<(), VerifyError> {
        let program = self.program;
        let Some(entries) = table(program, at) else {
            return refuse(at, "a switch is followed by `LONG count count`, and its table has that many");
        };
        let by_text = matches!(program.code[at as usize], I::SwitchText { .. });
        let mut previous = None;
        for entry in entries.clone() {
            let Some((value, target)) = case(program, entry) else {
                return refuse(entry, "a table entry is `LONG address value`");
            };
            let in_order = match (previous, value) {
                (None, Constant::Integer(_)) => !by_text,
                (None, Constant::String(_)) => by_text,
                (Some(&Constant::Integer(before)), &Constant::Integer(now)) => before < now,
                (Some(Constant::String(before)), Constant::String(now)) => before < now,
                _ => false,
            };
            if !in_order {
                return refuse(entry, "the cases must be of the switch's kind, and in rising order");
            }
            if std::mem::replace(&mut self.claimed[entry as usize], true) {
                return refuse(entry, "two switches share this entry");
            }
            previous = Some(value);
            self.pending.push((entry, target, shape));
        }
        if !by_text && !entries.is_empty() {
            let range = long(program, at + 2);
            let first = case(program, entries.start).map(|(value, _)| value);
            if range != first.zip(previous) {
                return refuse(at, "the second LONG after SWITCH must hold the lowest and highest case");
            }
        }
        Ok(())
    }
}

/// The addresses of the table of the switch at `at`.
pub(super) fn table(program: &Program, at: Address) -> Option<Range<Address>> {
    let (I::Switch { table, .. } | I::SwitchText { table, .. }) = program.code[at as usize] else {
        return None;
    };
    let (&Constant::Integer(count), again) = long(program, at + 1)? else { return None };
    let end = table.checked_add(count.try_into().ok()?)?;
    (*again == Constant::Integer(count) && (count == 0 || end as usize <= program.code.len()))
        .then_some(table..end)
}

pub(super) fn case(program: &Program, at: Address) -> Option<(&Constant, Address)> {
    let (&Constant::Integer(target), value) = long(program, at)? else { return None };
    Some((value, target.try_into().ok()?))
}

fn long(program: &Program, at: Address) -> Option<(&Constant, &Constant)> {
    let &I::Long(first, second) = program.code.get(at as usize)? else { return None };
    let constant = |id: ConstantId| &program.constants[id.0 as usize];
    Some((constant(first), constant(second)))
}
