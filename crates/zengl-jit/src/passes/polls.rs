//! Drops the look at the request to stop from loops that must end soon.
//!
//! Such a loop is short, and each turn moves a counter by a fixed step and checks it against a small constant or an
//! array's length. One pass over a huge array is soon enough for Ctrl-C, but not for a time limit. Where the check
//! leads to a cold block, the array grows there or the store fails. Helpers that cold blocks call look at the request
//! themselves, and a loop inside is looked at before it starts.

use super::counters::{counter_in, small_constant};
use super::flow::Flow;
use crate::ir::{Binary, BlockId, Condition, End, Exit, ExitKind, Graph, Inst, Loop, Memory, V};

/// A longer body could make that many turns take seconds.
const MAX_BODY: usize = 48;
/// The most turns that a constant may allow: a millisecond's worth.
const MAX_TURNS: u64 = 1 << 16;

pub(super) fn remove_from_bounded_loops(graph: &mut Graph) {
    let flow = Flow::of(graph);
    for found in graph.loops.clone() {
        let blocks = flow.blocks_of(found);
        let is_inner = |other: &&Loop| other.header != found.header && blocks.contains(&other.header);
        let inner: Vec<Loop> = graph.loops.iter().filter(is_inner).copied().collect();
        let hot = || {
            blocks
                .iter()
                .filter(|&&block| !graph[block].is_cold)
                .flat_map(|&block| &graph[block].body)
                .map(|&inst| &graph[inst])
        };
        let is_short = hot().filter(|inst| !matches!(inst, Inst::Checked(..))).count() <= MAX_BODY
            && !hot().any(|inst| matches!(inst, Inst::Call(_)));
        let is_poll =
            |&inst: &V| matches!(graph[inst], Inst::Guard(_, exit) if graph[exit].kind == ExitKind::Poll);
        if let Some(position) = graph[found.header].body.iter().position(is_poll)
            && is_short
            && (is_bounded(graph, &flow, found, &blocks)
                || (!graph.is_timed && guard_stride(graph, &flow, found, &blocks).is_some()))
        {
            let poll = graph[found.header].body.remove(position);
            inner.into_iter().for_each(|inner| poll_before(graph, poll, inner));
        }
    }
}

/// Repeats a poll just before a loop.
fn poll_before(graph: &mut Graph, poll: V, found: Loop) {
    let Inst::Guard(is_quiet, _) = graph[poll] else { unreachable!("a poll is a guard") };
    let Inst::Binary(equal, requests, none) = graph[is_quiet] else {
        unreachable!("a poll compares a load with 0")
    };
    let requests = graph.add(graph[requests].clone());
    let is_quiet = graph.add(Inst::Binary(equal, requests, none));
    let exit = graph.add_exit(Exit { kind: ExitKind::Poll, snapshot: found.snapshot, cause: None });
    let guard = graph.add(Inst::Guard(is_quiet, exit));
    graph[found.before].body.extend([requests, is_quiet, guard]);
}

/// Bounds a loop whose index moves by an amount that is fixed but not known, by guarding that it is not 0.
fn guard_stride(graph: &mut Graph, flow: &Flow, found: Loop, blocks: &[BlockId]) -> Option<()> {
    let varying = graph.defined_in(blocks);
    let (stride, exit) =
        flow.always(found, blocks).flat_map(|block| &graph[block].body).find_map(|&inst| {
            let Inst::Guard(condition, exit) = graph[inst] else { return None };
            let counter = counter_in(checked_index(graph, condition)?, graph, flow, found, &varying)?;
            Some((counter.step, graph[exit].moved_to(found.snapshot)?))
        })?;
    let (zero, exit) = (graph.int(0), graph.add_exit(exit));
    let moves = graph.add(Inst::Binary(Binary::Compare(Condition::NotEqual), stride, zero));
    let guard = graph.add(Inst::Guard(moves, exit));
    graph[found.before].body.extend([moves, guard]);
    Some(())
}

/// The index, if the condition is that one is below an array's length.
fn checked_index(graph: &Graph, condition: V) -> Option<V> {
    let Inst::Binary(Binary::Compare(Condition::Below), index, limit) = graph[condition] else { return None };
    matches!(graph[limit], Inst::Load(address) if address.memory == Memory::SIZE).then_some(index)
}

fn is_bounded(graph: &Graph, flow: &Flow, found: Loop, blocks: &[BlockId]) -> bool {
    let varying = graph.defined_in(blocks);
    let start_and_step = |value: V| {
        let counter = counter_in(value, graph, flow, found, &varying)?;
        Some((counter.start, small_constant(graph, counter.step)?))
    };
    let is_small = |value: V| graph.known(value).is_some_and(|bits| bits <= MAX_TURNS);
    flow.always(found, blocks).flat_map(|block| conditions(graph, block, blocks)).any(|condition| match graph
        [condition]
    {
        _ if let Some(index) = checked_index(graph, condition) => {
            !graph.is_timed && start_and_step(index).is_some_and(|(_, step)| step != 0)
        }
        Inst::Binary(Binary::Compare(Condition::Less | Condition::LessEqual), counter, limit) => {
            is_small(limit)
                && start_and_step(counter).is_some_and(|(start, step)| is_small(start) && step > 0)
        }
        _ => false,
    })
}

/// The conditions that must hold for the loop to go on past a block.
fn conditions(graph: &Graph, block: BlockId, inside: &[BlockId]) -> Vec<V> {
    let guarded = graph[block]
        .body
        .iter()
        .filter_map(|&inst| if let Inst::Guard(condition, _) = graph[inst] { Some(condition) } else { None });
    let tested = match graph[block].end {
        End::Branch(condition, _, otherwise) if !inside.contains(&otherwise) => Some(condition),
        End::Branch(condition, _, otherwise) if graph[otherwise].is_cold => {
            checked_index(graph, condition).map(|_| condition)
        }
        _ => None,
    };
    guarded.chain(tested).collect()
}
