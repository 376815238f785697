//! Decides what to compile, and when.
//!
//! The interpreter takes a sample every few hundred jumps, which heats the regions around that place. The
//! outermost of them that runs again and again is compiled, since it will soon be entered again and
//! covers the rest; an inner one only if it stays hot all the same.

use std::ops::Range;

use zengl_bytecode::FunctionId;

use super::{Eagerness, Internals, Region};
use crate::Vm;
use crate::code::{Age, Code, Heat, Op, OpIndex, TypeProfile};
use crate::interpreter::choose_handler;

/// The runs of each op that are profiled at first, and again shortly before it is compiled.
const FIRST_PROFILED_RUNS: u8 = 8;
const SECOND_PROFILED_RUNS: u8 = 48;
/// Leaving and entering native code costs about as much as this many jumps.
const EXIT_HEAT: i32 = 24;
/// The same for a call from outside the interpreter. It is passed on in batches.
const CALL_HEAT: i32 = 16;
const CALLS_PER_BATCH: u8 = 8;
/// The interpreter runs about this many ops in the time that it takes to enter a native function, and a native loop.
const OPS_PER_CALL: usize = 16;
const OPS_PER_OSR: usize = 80;
const MAX_NESTING: usize = 8;

impl Code {
    #[inline]
    pub(crate) fn heat(&self, region: Region) -> &Heat {
        region.map_or(&self.heat, |index| &self.nested_loops()[index].heat)
    }

    /// The ops of a region.
    pub fn ops_of(&self, region: Region) -> Range<OpIndex> {
        region.map_or(0..self.ops.len() as OpIndex, |index| self.nested_loops()[index].ops.clone())
    }

    /// Whether the region is to run as native code.
    #[inline]
    pub fn is_native(&self, region: Region) -> bool {
        self.heat(region).is_native.get()
    }

    /// The calls of it that the interpreter has profiled. Op 0 does not show them, since calls may skip it.
    pub fn calls_profiled(&self) -> u8 {
        self.profiles.get(1).map_or(0, |profile| profile.get().runs)
    }

    /// Whether the interpreter gains by handing one run of the region over to native code.
    fn repays_entry(&self, region: Region) -> bool {
        let ops = self.ops_of(region);
        let may_run_long = |at: OpIndex| {
            let op = self.ops[at as usize];
            matches!(op, Op::Call { .. } | Op::CallDynamic { .. })
                || (self.loop_at(at).is_some() && self.loop_at(at) != region)
        };
        let last = self.profiles[ops.end as usize - 1].get();
        let (turns, cost) = match region {
            Some(_) if self.ops[ops.end as usize - 1].falls_through() => (last.usual_turns(), OPS_PER_OSR),
            Some(_) => return true,
            None => (1, OPS_PER_CALL),
        };
        ops.len() * turns >= cost || ops.clone().any(may_run_long)
    }

    /// Whether the region has been seen to start again and again.
    fn repeats(&self, region: Region) -> bool {
        match region {
            Some(_) => self.profiles[self.ops_of(region).end as usize - 1].get().runs >= FIRST_PROFILED_RUNS,
            None => self.calls_profiled() >= FIRST_PROFILED_RUNS && self.loop_at(1).is_none(),
        }
    }
}

impl Vm {
    pub(crate) fn first_profiled_runs(&self) -> u8 {
        if self.compiles() { FIRST_PROFILED_RUNS } else { 2 }
    }

    /// Takes note of code that has just been lowered.
    pub(crate) fn welcome(&mut self, code: &Code) {
        if self.native.eagerness == Eagerness::Always {
            self.set_native(code, None, true);
        }
    }

    /// The heat at which a region is compiled. Compiling takes time in proportion to its size.
    fn threshold(&self, code: &Code, region: Region) -> i32 {
        match self.native.eagerness {
            Eagerness::Never => i32::MAX,
            Eagerness::WhenHot => 12_000 + 400 * code.ops_of(region).len().min(1 << 20) as i32,
            Eagerness::WhenWarm | Eagerness::Always => 40,
        }
    }

    pub(crate) fn add_exit_heat(&mut self, code: &Code, header: OpIndex) {
        if let Some(left) = code.loop_at(header) {
            self.add_heat(code, code.nested_loops()[left].parent, EXIT_HEAT);
        }
    }

    #[inline]
    pub(crate) fn add_call_heat(&mut self, code: &Code) {
        code.heat.calls.update(|calls| calls.wrapping_add(1));
        if code.heat.calls.get().is_multiple_of(CALLS_PER_BATCH) {
            self.add_heat(code, None, CALL_HEAT * i32::from(CALLS_PER_BATCH));
        }
    }

    /// Whether the interpreter is to hand over at this op. A short function is native only for other callers.
    pub(crate) fn starts_native_code(&self, code: &Code, op: OpIndex) -> bool {
        let region = code.loop_at(op);
        (op == 0 || region.is_some())
            && code.is_native(region)
            && (region.is_some() || self.is_worth_entering(code, None))
    }

    fn is_worth_entering(&self, code: &Code, region: Region) -> bool {
        self.native.eagerness != Eagerness::WhenHot || code.repays_entry(region)
    }

    /// Heats `innermost` and the regions around it.
    #[inline]
    pub(crate) fn add_heat(&mut self, code: &Code, innermost: Region, amount: i32) {
        if self.compiles() && !code.is_native(innermost) && code.loops.is_some() {
            self.heat_regions(code, innermost, amount);
        }
    }

    fn heat_regions(&mut self, code: &Code, innermost: Region, amount: i32) {
        let outward = std::iter::successors(Some(innermost), |region| {
            region.map(|index| code.nested_loops()[index].parent)
        });
        let regions =
            outward.take(MAX_NESTING).filter(|region| region.is_some() || code.id != FunctionId::TOP_LEVEL);
        let is_open = |region: Region| !code.is_native(region) && code.heat(region).level.get() > i32::MIN;
        let favourite = regions.clone().filter(|&region| is_open(region) && code.repeats(region)).last();
        for region in regions.filter(|&region| is_open(region)) {
            let (heat, threshold) = (code.heat(region), self.threshold(code, region));
            heat.level.update(|level| level.saturating_add(amount));
            let wanted = if Some(region) == favourite {
                threshold
            } else if region == innermost {
                threshold.saturating_mul(if favourite.is_some() { 4 } else { 1 })
            } else {
                continue;
            };
            if heat.level.get() >= wanted / 2 && !heat.is_reprofiled.replace(true) {
                // An outer region may be far past this point by the time that it is seen to repeat.
                heat.level.set(wanted / 2);
                self.reprofile(code, code.ops_of(region), SECOND_PROFILED_RUNS, Age::Stale);
            } else if heat.level.get() >= wanted && region.is_some() && !self.is_worth_entering(code, region)
            {
                // Its turns may become more.
                heat.level.set(-threshold);
                heat.is_reprofiled.set(false);
            } else if heat.level.get() >= wanted {
                self.set_native(code, region, true);
            }
        }
    }

    fn set_native(&mut self, code: &Code, region: Region, is_native: bool) {
        code.heat(region).is_native.set(is_native);
        code.heat(region).is_reprofiled.set(false);
        choose_handler(self, code, code.ops_of(region).start);
    }
}

impl Internals {
    /// Gives a region back to the interpreter, to be profiled and then tried again. Each of its `failures`
    /// makes that wait longer.
    pub fn cool(&mut self, code: &Code, region: Region, failures: u32) {
        code.heat(region)
            .level
            .set(self.0.threshold(code, region).saturating_mul(-(failures.min(1000) as i32)) / 2);
        self.0.set_native(code, region, false);
    }

    /// Gives a region back to the interpreter until it has made about this many more jumps.
    pub fn postpone(&mut self, code: &Code, region: Region, jumps: usize) {
        code.heat(region).level.set(-i32::try_from(jumps).unwrap_or(i32::MAX));
        self.0.set_native(code, region, false);
    }

    /// Leaves a region to the interpreter for good.
    pub fn refuse(&mut self, code: &Code, region: Region) {
        code.heat(region).level.set(i32::MIN);
        self.0.set_native(code, region, false);
    }

    /// Has the ops of a region from `op` on profiled again, after native code has deoptimised there.
    pub fn reprofile_from(&mut self, code: &Code, op: OpIndex) {
        let end = code.ops.len().min(op as usize + 256) as OpIndex;
        self.0.reprofile(code, op..end, FIRST_PROFILED_RUNS, Age::Steady);
    }

    /// Gives a region back to the interpreter, where each op that runs again starts its type profile afresh.
    pub fn renew_profiles(&mut self, code: &Code, region: Region) {
        for op in code.ops_of(region) {
            code.profiles[op as usize].update(|profile| TypeProfile { age: Age::Outdated, ..profile });
        }
        self.0.reprofile(code, code.ops_of(region), SECOND_PROFILED_RUNS, Age::Outdated);
        if code.is_native(region) {
            self.cool(code, region, 0);
        }
    }
}
