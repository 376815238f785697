//! Finds the counters of a loop: the parameters of its header to which every turn adds the same amount.

use foldhash::HashSet;

use super::flow::Flow;
use super::params::arguments;
use crate::ir::{Binary, Graph, Inst, Loop, V};

#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub param: V,
    pub start: V,
    pub step: V,
}

/// The counter that `value` is, or is a small constant away from. The loop defines the `varying` values.
pub(super) fn counter_in(
    value: V,
    graph: &Graph,
    flow: &Flow,
    found: Loop,
    varying: &HashSet<V>,
) -> Option<Counter> {
    let param = match graph[graph.unchecked(value)] {
        Inst::Binary(Binary::Add, base, amount) if small_constant(graph, amount).is_some() => base,
        _ => graph.unchecked(value),
    };
    let position = graph[found.header].params.iter().position(|&other| other == param)?;
    let mut steps = flow.latches(found).map(|latch| match graph[arguments(graph, latch)[position]] {
        Inst::Binary(Binary::Add, from, step) if from == param && !varying.contains(&step) => Some(step),
        _ => None,
    });
    let step = steps.next()??;
    steps.all(|other| other == Some(step)).then(|| Counter {
        param,
        start: arguments(graph, found.before)[position],
        step,
    })
}

pub(super) fn small_constant(graph: &Graph, value: V) -> Option<i32> {
    graph.known(value).and_then(|bits| i32::try_from(bits as i64).ok())
}
