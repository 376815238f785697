//! Drops the look at the request to stop from loops that must end soon.
//!
//! Such a loop is short, and each turn moves a counter by a fixed step and checks it against an array's length
//! or a small constant, so it cannot take more turns than an array has slots. Where that check leads to a cold
//! block, the array grows there or the store fails. Helpers that cold blocks call look at the request
//! themselves, and a loop inside is looked at before it starts.

use zengl_vm::MAX_SLOTS;

use super::flow::Flow;
use super::params::arguments;
use crate::ir::{Binary, Blame, BlockId, Condition, End, Exit, ExitKind, Graph, Inst, Loop, Memory, V};

/// A longer body could make that many turns take seconds.
const MAX_BODY: usize = 48;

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
        let is_poll = |&inst: &V| matches!(graph[inst], Inst::Guard(_, exit) if graph[exit].blame.is_none());
        if let Some(position) = graph[found.header].body.iter().position(is_poll)
            && is_short
            && (is_bounded(graph, &flow, found, &blocks) || guard_stride(graph, &flow, found, &blocks))
        {
            let poll = graph[found.header].body.remove(position);
            inner.into_iter().for_each(|inner| poll_before(graph, poll, inner));
        }
    }
}

/// Repeats a poll, which guards that a load equals a constant, just before a loop.
fn poll_before(graph: &mut Graph, poll: V, found: Loop) {
    if let Inst::Guard(is_quiet, _) = graph[poll]
        && let Inst::Binary(equal, requests, none) = graph[is_quiet]
    {
        let requests = graph.add(graph[requests].clone());
        let is_quiet = graph.add(Inst::Binary(equal, requests, none));
        let exit = graph.add_exit(Exit { kind: ExitKind::Before, snapshot: found.snapshot, blame: None });
        let guard = graph.add(Inst::Guard(is_quiet, exit));
        graph[found.before].body.extend([requests, is_quiet, guard]);
    }
}

/// Bounds a loop whose index moves by an amount that is fixed but not known, by guarding that it is not 0.
fn guard_stride(graph: &mut Graph, flow: &Flow, found: Loop, blocks: &[BlockId]) -> bool {
    let varying = graph.defined_in(blocks);
    let strided = flow.always(found, blocks).flat_map(|block| &graph[block].body).find_map(|&inst| {
        let Inst::Guard(condition, exit) = graph[inst] else { return None };
        let blame =
            graph[exit].blame.filter(|blame| matches!(blame, Blame::Op { seen, .. } if seen.misses == 0))?;
        let position = graph[found.header]
            .params
            .iter()
            .position(|&param| checked_index(graph, condition) == Some(param))?;
        let [latch] = flow.latches(found).collect::<Vec<_>>()[..] else { return None };
        let Inst::Binary(Binary::Add | Binary::Sub, index, stride) = graph[arguments(graph, latch)[position]]
        else {
            return None;
        };
        (index == graph[found.header].params[position] && !varying.contains(&stride))
            .then_some((stride, blame))
    });
    let Some((stride, blame)) = strided else { return false };
    let zero = graph.int(0);
    let moves = graph.add(Inst::Binary(Binary::Compare(Condition::NotEqual), stride, zero));
    let exit = graph.add_exit(Exit {
        kind: ExitKind::Before,
        snapshot: found.snapshot,
        blame: Some(blame.hoisted()),
    });
    let guard = graph.add(Inst::Guard(moves, exit));
    graph[found.before].body.extend([moves, guard]);
    true
}

/// The index, if the condition is that one is below an array's length.
fn checked_index(graph: &Graph, condition: V) -> Option<V> {
    let Inst::Binary(Binary::Compare(Condition::Below), index, limit) = graph[condition] else { return None };
    matches!(graph[limit], Inst::Load(address) if address.memory == Memory::SIZE).then_some(index)
}

fn is_bounded(graph: &Graph, flow: &Flow, found: Loop, blocks: &[BlockId]) -> bool {
    let is_counter = |value: V| is_counter(graph, flow, found, value);
    flow.always(found, blocks).flat_map(|block| conditions(graph, block, blocks)).any(|condition| match graph
        [condition]
    {
        _ if let Some(index) = checked_index(graph, condition) => is_counter(index),
        Inst::Binary(Binary::Compare(Condition::Less | Condition::LessEqual), counter, limit) => {
            let (param, _) = split_constant(graph, counter);
            let start = graph[found.header].params.iter().position(|&other| other == param);
            let start = start.and_then(|position| graph.known(arguments(graph, found.before)[position]));
            let is_small = |bits: Option<u64>| bits.is_some_and(|bits| bits < MAX_SLOTS as u64);
            is_small(start)
                && is_small(graph.known(limit))
                && step(graph, flow, found, param).is_some_and(|step| step > 0)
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

fn is_counter(graph: &Graph, flow: &Flow, found: Loop, value: V) -> bool {
    step(graph, flow, found, split_constant(graph, value).0).is_some()
}

/// What every turn adds to a parameter of the header, if that is fixed, small and not 0.
fn step(graph: &Graph, flow: &Flow, found: Loop, param: V) -> Option<i64> {
    let position = graph[found.header].params.iter().position(|&other| other == param)?;
    let mut nexts = flow.latches(found).map(|latch| split_constant(graph, arguments(graph, latch)[position]));
    let (base, step) = nexts.next()?;
    (base == param && step != 0 && nexts.all(|next| next == (base, step))).then_some(step)
}

/// A value as another plus a small constant.
fn split_constant(graph: &Graph, value: V) -> (V, i64) {
    let small = |value| graph.known(value).and_then(|bits| i32::try_from(bits as i64).ok()).map(i64::from);
    match graph[graph.unchecked(value)] {
        Inst::Binary(Binary::Add, base, amount) if let Some(amount) = small(amount) => (base, amount),
        _ => (graph.unchecked(value), 0),
    }
}
