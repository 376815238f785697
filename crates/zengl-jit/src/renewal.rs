//! Has a loop profiled anew after it has run for a while with costly cases that may have ended.
//!
//! A grid of zeros becomes one of floats, and an array that is filled from its end stops being sparse. No guard fails
//! then, so nothing else would replace the code that allows for both.

use std::cell::Cell;

use foldhash::HashMap;
use zengl_bytecode::FunctionId;

/// How often one loop is renewed. Each wait is [`BACKOFF`] times the one before.
const ROUNDS: usize = 2;
const BACKOFF: i64 = 8;
/// The turns to wait for each instruction of the graph, so that compiling again takes a small part of the time.
const TURNS_PER_SIZE: i64 = 8000;
/// For the eager modes, which are to try everything.
const FEW_TURNS: i64 = 20;

/// One wait of one loop, which all code that has the loop shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Renewal {
    pub function: FunctionId,
    pub loop_index: usize,
    round: usize,
}

#[derive(Default)]
struct Schedule {
    /// Native code counts these down, and leaves when one is below zero.
    turns_left: [Cell<i64>; ROUNDS],
    round: usize,
}

#[derive(Default)]
pub(crate) struct Renewals(HashMap<(FunctionId, usize), Box<Schedule>>);

impl Renewals {
    /// The wait that a loop is in and the address of its count, unless it has had them all.
    pub fn next(&mut self, function: FunctionId, loop_index: usize) -> Option<(Renewal, usize)> {
        let Schedule { turns_left, round } = &**self.0.entry((function, loop_index)).or_default();
        Some((Renewal { function, loop_index, round: *round }, turns_left.get(*round)?.as_ptr() as usize))
    }

    /// Makes the wait long enough for a graph of this size, if there is one to pay for.
    pub fn prolong(&self, Renewal { function, loop_index, round }: Renewal, size: Option<usize>) {
        let turns = size.map_or(FEW_TURNS, |size| size as i64 * TURNS_PER_SIZE) * BACKOFF.pow(round as u32);
        self.0[&(function, loop_index)].turns_left[round].update(|left| left.max(turns));
    }

    /// Ends the wait. Tells whether it was still going on.
    pub fn finish(&mut self, Renewal { function, loop_index, round }: Renewal) -> bool {
        let schedule = self.0.entry((function, loop_index)).or_default();
        let is_current = schedule.round == round;
        schedule.round += usize::from(is_current);
        is_current
    }
}
