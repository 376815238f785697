//! What is declared of each op, and the questions that lowering, the interpreter and the JIT ask of that.

use std::ops::Range;

use super::{Location, NewContainer, Op, OpIndex, Operand, Reg, Selector, SwitchTable, Var, VarKind};
use crate::TagSet;

/// What an op may change, besides the registers that it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    /// Nothing, so it can be run twice.
    Nothing,
    /// Its variable, which no reference can touch.
    Variable,
    /// What pointers point to.
    RawMemory,
    /// Any array or raw memory.
    Heap,
    /// The output, the modules in use, or whether the program runs.
    Outside,
    /// Whatever its callee does.
    ByCallee,
}

/// Where control goes after an op.
pub(super) enum Flow<'op> {
    Next,
    Jump(&'op mut OpIndex),
    /// To the target if a condition has this truth, and else to the next op.
    Branch(&'op mut bool, &'op mut OpIndex),
    Switch(u32),
    Leave,
}

pub(super) struct Facts<'op> {
    changes: Changes,
    operands: [Option<Operand>; 3],
    more_reads: Range<Reg>,
    result: Option<&'op mut Reg>,
    kinds: TagSet,
    more_writes: Range<Reg>,
    variable: Option<Location>,
    container: Option<(Reg, NewContainer)>,
    by: Option<Selector>,
    flow: Flow<'op>,
}

impl<'op> Facts<'op> {
    #[inline(always)]
    pub fn changes(changes: Changes) -> Self {
        Self {
            changes,
            operands: [None; 3],
            more_reads: 0..0,
            result: None,
            kinds: TagSet::EMPTY,
            more_writes: 0..0,
            variable: None,
            container: None,
            by: None,
            flow: Flow::Next,
        }
    }

    /// A write to `variable`, which may go through a reference.
    #[inline(always)]
    pub fn assigns(variable: Var) -> Self {
        Self::changes(if variable.kind == VarKind::Plain { Changes::Variable } else { Changes::Heap })
            .of(variable.location)
    }

    /// Adds an operand, or leaves its position empty.
    #[inline(always)]
    pub fn operand(mut self, position: usize, operand: impl Into<Option<Operand>>) -> Self {
        self.operands[position] = operand.into();
        self
    }

    /// What a variable holds is the first operand.
    #[inline(always)]
    pub fn of(self, location: Location) -> Self {
        Self { variable: Some(location), ..self.operand(0, location.register().map(Operand::Reg)) }
    }

    /// The first operand is a register that must first be made a container.
    #[inline(always)]
    pub fn within(self, container: Reg, new: NewContainer) -> Self {
        Self { container: Some((container, new)), ..self.operand(0, Operand::Reg(container)) }
    }

    /// The second operand is an index into the first.
    #[inline(always)]
    pub fn index(self, by: Selector, index: Operand) -> Self {
        Self { by: Some(by), ..self.operand(1, index) }
    }

    /// The operands are the first of `count` registers, all of which it reads.
    #[inline(always)]
    pub fn registers(self, first: Reg, count: u32) -> Self {
        let operands = [0, 1, 2].map(|at| (at < count).then_some(Operand::Reg(first + at)));
        Self { operands, more_reads: first + 3..first + count, ..self }
    }

    /// As [`Self::registers`], after one more operand.
    #[inline(always)]
    pub fn subject_and_registers(self, subject: Reg, first: Reg, count: u32) -> Self {
        let [second, third, _] = [0, 1, 2].map(|at| (at < count).then_some(Operand::Reg(first + at)));
        Self {
            operands: [Some(Operand::Reg(subject)), second, third],
            more_reads: first + 2..first + count,
            ..self
        }
    }

    #[inline(always)]
    pub fn gives(self, result: impl Into<Option<&'op mut Reg>>, kinds: TagSet) -> Self {
        Self { result: result.into(), kinds, ..self }
    }

    #[inline(always)]
    pub fn writes(self, first: Reg, count: u32) -> Self {
        Self { more_writes: first..first + count, ..self }
    }

    #[inline(always)]
    pub fn then(self, flow: Flow<'op>) -> Self {
        Self { flow, ..self }
    }
}

impl Op {
    /// What it may change.
    pub fn changes(mut self) -> Changes {
        self.facts().changes
    }

    /// The register that gets its result.
    #[inline]
    pub fn result(mut self) -> Option<Reg> {
        self.destination().copied()
    }

    #[inline]
    pub(crate) fn destination(&mut self) -> Option<&mut Reg> {
        self.facts().result
    }

    /// The kinds that its value can have.
    pub fn result_kinds(mut self) -> TagSet {
        self.facts().kinds
    }

    /// The location of the variable that is its first operand.
    #[inline]
    pub fn variable(mut self) -> Option<Location> {
        self.facts().variable
    }

    /// The register that must first be made a container, and what it gets if it holds none.
    #[inline]
    pub fn container(mut self) -> Option<(Reg, NewContainer)> {
        self.facts().container
    }

    /// Its index, and how that was written, if it names an element.
    #[inline]
    pub fn index(mut self) -> Option<(Selector, Operand)> {
        let facts = self.facts();
        facts.by.zip(facts.operands[1])
    }

    /// Where it may jump, unless it is a switch.
    pub fn target(mut self) -> Option<OpIndex> {
        self.target_mut().copied()
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut OpIndex> {
        match self.facts().flow {
            Flow::Jump(target) | Flow::Branch(_, target) => Some(target),
            Flow::Next | Flow::Switch(_) | Flow::Leave => None,
        }
    }

    /// The `when` and `target` of a branch.
    pub(crate) fn condition_mut(&mut self) -> Option<(&mut bool, &mut OpIndex)> {
        if let Flow::Branch(when, target) = self.facts().flow { Some((when, target)) } else { None }
    }

    /// Every op that it may jump to.
    pub fn targets(mut self, switches: &[SwitchTable]) -> impl Iterator<Item = OpIndex> {
        let table =
            if let Flow::Switch(table) = self.facts().flow { Some(&switches[table as usize]) } else { None };
        let cases = table.into_iter().flat_map(|table| table.cases.iter().map(|&(_, target)| target));
        self.target().or(table.map(|table| table.otherwise)).into_iter().chain(cases)
    }

    /// Whether the next op may follow it.
    pub fn falls_through(mut self) -> bool {
        matches!(self.facts().flow, Flow::Next | Flow::Branch(..))
    }

    /// Its operands, in the order in which its [profile](super::TypeProfile) records them. Of a call these are the
    /// first arguments.
    #[inline]
    pub fn operands(mut self) -> [Option<Operand>; 3] {
        self.facts().operands
    }

    /// Every register that it reads.
    pub fn reads(mut self) -> impl Iterator<Item = Reg> {
        let Facts { operands, more_reads, .. } = self.facts();
        let register =
            |operand| if let Some(Operand::Reg(register)) = operand { Some(register) } else { None };
        operands.into_iter().filter_map(register).chain(more_reads)
    }

    /// Every register that it always writes. Others that it may write are among those that it reads.
    pub fn writes(mut self) -> impl Iterator<Item = Reg> {
        let Facts { result, more_writes, .. } = self.facts();
        result.copied().into_iter().chain(more_writes)
    }
}
