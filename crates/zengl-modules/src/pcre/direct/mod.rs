//! Tries a pattern directly on the next bytes, for as long as that goes well.
//!
//! An automaton waits for a table at each byte, and passes over a match up to three times to find its ends and
//! groups. Everyday patterns, such as `^(\S+) (GET|POST) (.*)`, need one plain pass and a few steps back. A search
//! that takes many more, or whose match is not near, is handed to the automaton, so the time stays linear.

mod steps;

use std::ops::ControlFlow::{self, Break, Continue};

use regex_automata::util::look::LookMatcher;
use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::Hir;
use steps::{Node, Run, Step, Steps, can_start};

use crate::string::is_at;

/// The starts that are tried, and the bytes that may be looked at in vain besides those of a few passes.
const PATIENCE: usize = 160;
const PASSES: usize = 3;
const MAX_RETRIES: usize = 1024;

type Slots = [Option<NonMaxUsize>];

pub struct Direct {
    steps: Steps,
    retries: Vec<Retry>,
    looks: LookMatcher,
}

/// What to do when the steps after this one fail.
#[derive(Clone, Copy)]
enum Retry {
    /// Go on with another step.
    From {
        step: usize,
        at: usize,
    },
    /// End this run one byte further toward `last`.
    Run {
        step: usize,
        at: usize,
        last: usize,
    },
    Restore {
        slot: usize,
        position: Option<NonMaxUsize>,
    },
}

/// The work of one search.
struct Effort {
    from: usize,
    furthest: usize,
    wasted: usize,
}

enum Outcome {
    Matched,
    /// The next start that is worth trying.
    Failed(usize),
    GaveUp,
}

impl Direct {
    pub fn new(pattern: &Hir) -> Option<Self> {
        Some(Self { steps: Steps::of(pattern)?, retries: Vec::new(), looks: LookMatcher::new() })
    }

    /// Whether there is a match from `from` on, which fills the empty `slots`; or else where the search must go on.
    #[inline]
    pub fn search(&mut self, text: &[u8], from: usize, slots: &mut Slots) -> ControlFlow<bool, usize> {
        let last = if self.steps.is_anchored { text.len().min(1) } else { text.len() };
        let (mut start, mut effort) = (from, Effort { from, furthest: from, wasted: 0 });
        while start < last.min(from + PATIENCE) {
            if let hopeless @ 1.. = self.steps.hopeless_starts(text, start) {
                start += hopeless;
                continue;
            }
            match self.attempt(text, start, slots, &mut effort) {
                Outcome::Matched => return Break(true),
                Outcome::Failed(next) => start = next,
                Outcome::GaveUp => {
                    slots.fill(None);
                    break;
                }
            }
        }
        if start < last { Continue(start) } else { Break(false) }
    }

    #[inline(always)]
    fn attempt(&mut self, text: &[u8], start: usize, slots: &mut Slots, effort: &mut Effort) -> Outcome {
        let Self { steps, retries, looks } = self;
        let (mut step, mut at, mut next_start, mut has_saved) = (0, start, start + 1, false);
        retries.clear();
        while let Some(Node { saves, step: current }) = steps.all.get(step) {
            step += 1;
            let mut saves = if slots.len() > 2 { *saves } else { 0 };
            while saves != 0 {
                let slot = saves.trailing_zeros() as usize;
                if !retries.is_empty() {
                    retries.push(Retry::Restore { slot, position: slots[slot] });
                }
                (slots[slot], has_saved, saves) = (NonMaxUsize::new(at), true, saves & (saves - 1));
            }
            let reached = match *current {
                Step::Text(ref wanted) => is_at(text, at, wanted).then(|| at + wanted.len()),
                Step::Run(ref run) => {
                    let room = (text.len() - at).min(run.most);
                    let len =
                        run.length(&text[at..at + if run.is_greedy { room } else { room.min(run.least) }]);
                    // Any start inside a run that opens the pattern could only end it in the same places.
                    if at == start && step == 1 && steps.opens_with_run {
                        next_start = start + len.max(1);
                    }
                    let last = at + if run.is_greedy { run.least } else { room };
                    if run.has_choice && len >= run.least && at + len != last {
                        retries.push(Retry::Run { step, at: at + len, last });
                    }
                    at += len;
                    (len >= run.least && can_start(&run.follow, text, at)).then_some(at)
                }
                Step::Either { other, ref first } => {
                    if !can_start(first, text, at) {
                        step = other;
                    } else if retries.len() < MAX_RETRIES {
                        retries.push(Retry::From { step: other, at });
                    } else {
                        return Outcome::GaveUp;
                    }
                    continue;
                }
                Step::Jump(target) => {
                    step = target;
                    continue;
                }
                Step::Pass => continue,
                Step::Look(look) => looks.matches(look, text, at).then_some(at),
            };
            if let Some(reached) = reached {
                at = reached;
                continue;
            }
            let resumed = back_up(steps, retries, text, slots, effort);
            effort.furthest = effort.furthest.max(at);
            effort.wasted += 1 + at.saturating_sub(resumed.map_or(next_start, |(_, earlier)| earlier));
            if effort.wasted > PATIENCE + PASSES * (effort.furthest - effort.from) {
                return Outcome::GaveUp;
            }
            let Some(resumed) = resumed else {
                if has_saved {
                    slots.fill(None);
                }
                return Outcome::Failed(next_start);
            };
            (step, at) = resumed;
        }
        slots[..2].copy_from_slice(&[start, at].map(NonMaxUsize::new));
        Outcome::Matched
    }
}

/// The step and position to go on from after a failure, if any choice is left.
#[inline(always)]
fn back_up(
    steps: &Steps,
    retries: &mut Vec<Retry>,
    text: &[u8],
    slots: &mut Slots,
    effort: &mut Effort,
) -> Option<(usize, usize)> {
    loop {
        match retries.pop()? {
            Retry::From { step, at } => return Some((step, at)),
            Retry::Restore { slot, position } => slots[slot] = position,
            Retry::Run { step, at, last } => {
                let Step::Run(run) = &steps.all[step - 1].step else {
                    unreachable!("it was pushed by a run")
                };
                let other = other_end(run, text, at, last);
                let (Ok(reached) | Err(reached)) = other;
                (effort.furthest, effort.wasted) =
                    (effort.furthest.max(reached), effort.wasted + at.abs_diff(reached));
                if let Ok(at) = other {
                    retries.extend((at != last).then_some(Retry::Run { step, at, last }));
                    return Some((step, at));
                }
            }
        }
    }
}

/// The next end of a run that the rest of the pattern could start at, or else how far it has looked.
fn other_end(run: &Run, text: &[u8], at: usize, last: usize) -> Result<usize, usize> {
    if run.is_greedy {
        return (last..at).rfind(|&end| can_start(&run.follow, text, end)).ok_or(last);
    }
    for end in at + 1..=last {
        if !run.bytes[usize::from(text[end - 1])] {
            return Err(end);
        } else if can_start(&run.follow, text, end) {
            return Ok(end);
        }
    }
    Err(last)
}
