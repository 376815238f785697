//! Checks an index once for a whole loop, when it follows the loop's counter: the first and the last that it
//! can be are checked before the loop, and the guard inside goes.
//!
//! The loop may end before its counter does, so the new guards count as hoisted.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::counters::{Counter, counter_in};
use super::flow::Flow;
use crate::ir::{Binary, BlockId, Condition, End, Exit, Graph, Inst, Loop, Unary, V};

/// The additions that may lie between the counter and an index.
const MAX_TERMS: usize = 4;

/// A limit and a step within this much of 0 cannot make a counter wrap round, and no array is that long.
const SMALL: i64 = 1 << 30;

/// A counter that moves toward a limit. The loop goes round only while it is not past it.
#[derive(Clone, Copy)]
struct Sweep {
    counter: Counter,
    limit: V,
    is_rising: bool,
    reaches_limit: bool,
}

/// Adds instructions to the block before a loop, each once.
struct Preheader<'a> {
    graph: &'a mut Graph,
    found: Loop,
    varying: HashSet<V>,
    added: HashMap<Inst, V>,
}

pub(super) fn check_before_loops(graph: &mut Graph) {
    let flow = Flow::of(graph);
    let mut replaced: HashMap<V, V> = HashMap::default();
    for found in graph.loops.clone() {
        let blocks = flow.blocks_of(found);
        let mut before =
            Preheader { varying: graph.defined_in(&blocks), graph, found, added: HashMap::default() };
        let Some(sweep) = before.sweep(&flow, &blocks) else { continue };
        for block in flow.always(found, &blocks) {
            for guard in before.graph[block].body.clone() {
                replaced.extend(before.check_range(sweep, guard).map(|earlier| (guard, earlier)));
            }
            before.graph[block].body.retain(|inst| !replaced.contains_key(inst));
        }
    }
    graph.replace_uses(|value| *replaced.get(&value).unwrap_or(&value));
}

impl Preheader<'_> {
    /// None if the loop tends to end after a turn or two, which would not repay the checks.
    fn sweep(&self, flow: &Flow, blocks: &[BlockId]) -> Option<Sweep> {
        let (graph, found) = (&*self.graph, self.found);
        let mut ways_out = blocks.iter().flat_map(|&block| graph[block].end.successors());
        if ways_out.any(|to| !blocks.contains(&to) && !graph[to].is_unlikely && !graph[to].is_cold) {
            return None;
        }
        flow.always(found, blocks).find_map(|block| {
            let End::Branch(test, then, otherwise) = graph[block].end else { return None };
            let (low, high, reaches_limit) =
                match (&graph[test], blocks.contains(&then), blocks.contains(&otherwise)) {
                    (&Inst::Binary(Binary::Compare(Condition::Less), a, b), true, false) => (a, b, false),
                    (&Inst::Binary(Binary::Compare(Condition::Below), a, b), true, false)
                        if self.varying.contains(&a) =>
                    {
                        (a, b, false)
                    }
                    (&Inst::Binary(Binary::Compare(Condition::LessEqual), a, b), true, false) => (a, b, true),
                    _ => return None,
                };
            let is_rising = self.varying.contains(&low);
            let (next, limit) = if is_rising { (low, high) } else { (high, low) };
            let Inst::Binary(Binary::Add, param, step) = graph[next] else { return None };
            let counter = counter_in(param, graph, flow, found, &self.varying)?;
            let tests_next_turn = (counter.param, counter.step) == (param, step);
            let may_approach = graph.known(step).is_none_or(|step| (step as i64 > 0) == is_rising);
            (tests_next_turn && may_approach && !self.varying.contains(&limit)).then_some(Sweep {
                counter,
                limit,
                is_rising,
                reaches_limit,
            })
        })
    }

    /// The guard before the loop that takes the place of one inside, if that checks an index.
    fn check_range(&mut self, sweep @ Sweep { counter, .. }: Sweep, guard: V) -> Option<V> {
        let Inst::Guard(condition, exit) = self.graph[guard] else { return None };
        let Inst::Binary(Binary::Compare(Condition::Below), index, len) = self.graph[condition] else {
            return None;
        };
        let exit = self.graph[exit].moved_to(self.found.snapshot)?;
        let terms = self.terms(index, counter.param).filter(|_| !self.varying.contains(&len))?;
        // A longer step may stop short of the limit, so an index ahead of it would be checked too strictly.
        if !terms.is_empty()
            && self.graph.known(counter.step).is_none_or(|step| (step as i64).unsigned_abs() != 1)
        {
            return None;
        }
        let [lowest, highest] = self.bounds(sweep, exit).map(|bound| {
            terms.iter().rfold(bound, |sum, &(operation, term)| self.add(Inst::Binary(operation, sum, term)))
        });
        // As unsigned numbers, the two are out of order if the indexes between them pass below 0.
        let is_reversed = self.compare(highest, Condition::Below, lowest);
        let is_in_order = self.add(Inst::Unary(Unary::Not, is_reversed));
        self.guard(is_in_order, exit);
        let fits = self.compare(highest, Condition::Below, len);
        Some(self.guard(fits, exit))
    }

    /// What is added to `param`, or taken from it, to give `index`: the last operation first.
    fn terms(&self, mut index: V, param: V) -> Option<Vec<(Binary, V)>> {
        let mut terms = Vec::new();
        while index != param && terms.len() < MAX_TERMS {
            let Inst::Binary(operation @ (Binary::Add | Binary::Sub), a, b) = self.graph[index] else {
                return None;
            };
            let (rest, term) =
                if operation == Binary::Add && self.varying.contains(&b) { (b, a) } else { (a, b) };
            terms.push((operation, (!self.varying.contains(&term)).then_some(term)?));
            index = rest;
        }
        (index == param).then_some(terms)
    }

    /// The least and greatest that the counter can be, guarded so that it cannot wrap round.
    fn bounds(&mut self, Sweep { counter, limit, is_rising, reaches_limit }: Sweep, exit: Exit) -> [V; 2] {
        let direction = if is_rising { 1 } else { -1 };
        let end = self.plus(limit, if reaches_limit { 0 } else { -direction });
        self.guard_within(end, if is_rising { -1 } else { -SMALL }..SMALL, exit);
        self.guard_within(counter.step, if is_rising { 0..SMALL } else { -SMALL..0 }, exit);
        let [lowest, highest] = if is_rising { [counter.start, end] } else { [end, counter.start] };
        let is_in_order = self.compare(lowest, Condition::LessEqual, highest);
        self.guard(is_in_order, exit);
        [lowest, highest]
    }

    fn guard_within(&mut self, value: V, range: Range<i64>, exit: Exit) {
        let (above, count) = (self.plus(value, -range.start), self.graph.int(range.end - range.start));
        let is_within = self.compare(above, Condition::Below, count);
        self.guard(is_within, exit);
    }

    fn plus(&mut self, value: V, amount: i64) -> V {
        let amount = self.graph.int(amount);
        self.add(Inst::Binary(Binary::Add, value, amount))
    }

    fn compare(&mut self, a: V, condition: Condition, b: V) -> V {
        self.add(Inst::Binary(Binary::Compare(condition), a, b))
    }

    fn guard(&mut self, condition: V, exit: Exit) -> V {
        let earlier =
            self.added.iter().find(|(inst, _)| matches!(inst, Inst::Guard(same, _) if *same == condition));
        earlier.map(|(_, &guard)| guard).unwrap_or_else(|| {
            let exit = self.graph.add_exit(exit);
            self.add(Inst::Guard(condition, exit))
        })
    }

    fn add(&mut self, inst: Inst) -> V {
        self.graph.fold(&inst).unwrap_or_else(|| {
            *self.added.entry(inst.clone()).or_insert_with(|| {
                let value = self.graph.add(inst);
                self.graph[self.found.before].body.push(value);
                value
            })
        })
    }
}
