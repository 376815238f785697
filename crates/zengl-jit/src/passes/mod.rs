//! The optimiser: a few passes over the graph, each with one job.

mod block_order;
mod bounds;
mod counters;
mod dead_code;
mod flow;
mod hoist;
mod params;
mod polls;
mod ranges;
mod redundancy;
mod selects;
mod threading;

use crate::ir::Graph;

/// A pass, with its name.
pub(crate) type Pass = (&'static str, fn(&mut Graph));

/// The passes, in order. Hoisting brings equal instructions together, so redundancy is looked for again.
pub(crate) const PASSES: [Pass; 11] = [
    ("params", params::remove_constant),
    ("redundancy", redundancy::remove),
    ("hoist", hoist::out_of_loops),
    ("redundancy", redundancy::remove),
    ("bounds", bounds::merge_checks),
    ("polls", polls::remove_from_bounded_loops),
    ("ranges", ranges::check_before_loops),
    ("dead_code", dead_code::remove),
    ("selects", selects::replace_branches),
    ("threading", threading::skip_flags),
    ("block_order", block_order::straighten),
];

#[cfg(test)]
mod tests;
