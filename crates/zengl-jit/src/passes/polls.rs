//! Drops the look at the request to stop from innermost loops that must end soon.
//!
//! Such a loop calls nothing, and each turn moves a counter by a fixed step and checks it against an
//! array's length or a small constant. It cannot take more turns than an array has slots.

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
        let body = || blocks.iter().flat_map(|&block| &graph[block].body).map(|&inst| &graph[inst]);
        let is_simple = body().filter(|inst| !matches!(inst, Inst::Checked(..))).count() <= MAX_BODY
            && !body().any(|inst| matches!(inst, Inst::Call(_)))
            && !graph
                .loops
                .iter()
                .any(|other| other.header != found.header && blocks.contains(&other.header));
        if is_simple
            && (is_bounded(graph, &flow, found, &blocks) || guard_stride(graph, &flow, found, &blocks))
        {
            let header = std::mem::take(&mut graph[found.header].body);
            let is_poll =
                |&inst: &V| matches!(graph[inst], Inst::Guard(_, exit) if graph[exit].blame.is_none());
            let poll = header.iter().position(is_poll);
            graph[found.header].body =
                (0..).zip(header).filter(|&(at, _)| Some(at) != poll).map(|(_, inst)| inst).collect();
        }
    }
}

/// The blocks that every turn passes.
fn always<'a>(flow: &'a Flow, found: Loop, blocks: &'a [BlockId]) -> impl Iterator<Item = &'a BlockId> {
    blocks.iter().filter(move |&&block| flow.latches(found).all(|latch| flow.dominates(block, latch)))
}

/// Bounds a loop whose index moves by an amount that is fixed but not known, by guarding that it is not 0.
fn guard_stride(graph: &mut Graph, flow: &Flow, found: Loop, blocks: &[BlockId]) -> bool {
    let is_inside = |value: V| {
        blocks.iter().any(|&block| graph[block].params.contains(&value) || graph[block].body.contains(&value))
    };
    let strided = always(flow, found, blocks).flat_map(|&block| &graph[block].body).find_map(|&inst| {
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
        (index == graph[found.header].params[position] && !is_inside(stride)).then_some((stride, blame))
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
    always(flow, found, blocks).flat_map(|&block| conditions(graph, block, blocks)).any(|condition| {
        match graph[condition] {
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
        }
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
        Inst::Binary(Binary::Sub, base, amount) if let Some(amount) = small(amount) => (base, -amount),
        _ => (graph.unchecked(value), 0),
    }
}
