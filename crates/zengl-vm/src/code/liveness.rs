//! Which registers hold a value that will still be read. The collector and the JIT both go by this.

use super::{Op, OpIndex, Reg, SwitchTable};

/// So many registers are tracked, and the rest taken to be always live, which keeps the analysis linear.
const TRACKED: u32 = u128::BITS;
/// Each pass settles one more level of loops.
const MAX_PASSES: usize = 16;

/// The live registers before each op.
pub struct Liveness {
    before: Vec<u128>,
    variables: u32,
    tracked_variables: u32,
    tracked_temporaries: u32,
    is_exact: bool,
}

impl Liveness {
    /// Analyses code whose first `variables` registers are variables, and globals if it `is_top_level`.
    pub(crate) fn new(
        ops: &[Op],
        switches: &[SwitchTable],
        handlers: &[Option<OpIndex>],
        variables: u32,
        registers: u32,
        is_top_level: bool,
    ) -> Self {
        // Globals are always live.
        let (locals, temporaries) = (if is_top_level { 0 } else { variables }, registers - variables);
        let tracked_temporaries = temporaries.min(TRACKED - locals.min(TRACKED / 2));
        let mut liveness = Self {
            before: vec![0; ops.len() + 1],
            variables,
            tracked_variables: locals.min(TRACKED - tracked_temporaries),
            tracked_temporaries,
            is_exact: tracked_temporaries == temporaries,
        };
        if (0..MAX_PASSES).all(|_| liveness.pass(ops, switches, handlers)) {
            liveness.before.fill(u128::MAX);
            liveness.is_exact = false;
        }
        liveness
    }

    /// Tells whether another pass is needed.
    fn pass(&mut self, ops: &[Op], switches: &[SwitchTable], handlers: &[Option<OpIndex>]) -> bool {
        let (mut changed, mut has_loops) = (false, false);
        for (index, &op) in ops.iter().enumerate().rev() {
            let mut live = if op.falls_through() { self.before[index + 1] } else { 0 };
            for target in op.targets(switches) {
                live |= self.before[target as usize];
                has_loops |= target as usize <= index;
            }
            live &= !self.bits(op.writes());
            live |= self.bits(op.reads());
            // An op that fails has written nothing.
            if let Some(handler) = handlers[index] {
                live |= self.before[handler as usize];
                has_loops |= handler as usize <= index;
            }
            changed |= std::mem::replace(&mut self.before[index], live) != live;
        }
        changed && has_loops
    }

    fn bits(&self, registers: impl Iterator<Item = Reg>) -> u128 {
        registers.filter_map(|register| self.bit(register)).fold(0, |all, bit| all | bit)
    }

    fn bit(&self, register: Reg) -> Option<u128> {
        match register.checked_sub(self.variables) {
            Some(temporary) => (temporary < self.tracked_temporaries).then(|| 1 << temporary),
            None => (register < self.tracked_variables).then(|| 1 << (self.tracked_temporaries + register)),
        }
    }

    /// Whether `register` is a temporary that counts as live without being known to hold a value.
    pub fn is_untracked_temporary(&self, register: Reg) -> bool {
        register >= self.variables + self.tracked_temporaries
    }

    /// Whether every temporary that counts as live holds a value. If not, the frame is cleared when it is opened
    /// and no callee's frame overlaps it, so that the collector finds no stray bits.
    pub(crate) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether the value that `register` has before `op` may be read.
    pub fn is_live(&self, op: OpIndex, register: Reg) -> bool {
        self.bit(register).is_none_or(|bit| self.before[op as usize] & bit != 0)
    }
}
