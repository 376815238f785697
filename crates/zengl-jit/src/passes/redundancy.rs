//! Removes what has been done before: a repeated computation or guard, and a load of what an earlier load
//! or store has shown. Most checks of kinds and bounds go this way.

use foldhash::HashMap;

use super::flow::{Flow, writes};
use crate::ir::{Address, BlockId, ExitId, Graph, Inst, Memory, V, Width};

/// Older loads are forgotten, which keeps the pass linear.
const MAX_REMEMBERED: usize = 96;

/// Reads of memory whose results are still right.
type Remembered = Vec<(Inst, V)>;

pub(super) fn remove(graph: &mut Graph) {
    let flow = Flow::of(graph);
    let mut replaced: HashMap<V, V> = HashMap::default();
    let mut computed: HashMap<Inst, Vec<(BlockId, V)>> = HashMap::default();
    let mut remembered_after: Vec<Remembered> = Vec::new();
    for block in graph.block_ids() {
        let mut remembered = remembered_before(graph, &flow, block, &remembered_after);
        let mut body = std::mem::take(&mut graph[block].body);
        body.retain(|&value| {
            graph[value].operands_mut(|operand| *operand = *replaced.get(operand).unwrap_or(operand));
            let inst = graph[value].clone();
            let earlier = graph.fold(&inst).or_else(|| match inst.reads() {
                Some(Memory::NONE) => {
                    let places = computed.entry(identity(graph, &inst)).or_default();
                    let found = places.iter().rev().find(|&&(place, _)| flow.dominates(place, block));
                    let found = found.map(|&(_, earlier)| earlier);
                    places.extend(found.is_none().then_some((block, value)));
                    found
                }
                Some(_) => recall(&mut remembered, identity(graph, &inst), value),
                None => {
                    apply_writes(graph, &mut remembered, &inst);
                    None
                }
            });
            earlier.map(|earlier| replaced.insert(value, earlier)).is_none()
        });
        graph[block].body = body;
        remembered_after.push(remembered);
    }
    graph.replace_uses(|value| *replaced.get(&value).unwrap_or(&value));
}

fn remembered_before(graph: &Graph, flow: &Flow, block: BlockId, after: &[Remembered]) -> Remembered {
    let mut earlier =
        flow.predecessors[block.0 as usize].iter().filter_map(|from| after.get(from.0 as usize));
    let mut remembered = earlier.next().cloned().unwrap_or_default();
    earlier.for_each(|other| remembered.retain(|entry| other.contains(entry)));
    if let Some(&found) = graph.loops.iter().find(|found| found.header == block) {
        let written = writes(graph, &flow.blocks_of(found));
        remembered.retain(|(read, _)| read.reads().is_some_and(|memory| !memory.overlaps(written)));
    }
    remembered
}

/// The instruction without what does not affect its result.
fn identity(graph: &Graph, inst: &Inst) -> Inst {
    let mut inst = inst.clone();
    match &mut inst {
        Inst::Guard(_, exit) => *exit = ExitId(0),
        Inst::Checked(..) => {}
        _ => inst.operands_mut(|operand| *operand = graph.unchecked(*operand)),
    }
    inst
}

fn recall(remembered: &mut Remembered, read: Inst, value: V) -> Option<V> {
    let found = remembered.iter().find(|(known, _)| *known == read).map(|&(_, earlier)| earlier);
    if found.is_none() {
        if remembered.len() == MAX_REMEMBERED {
            remembered.remove(0);
        }
        remembered.push((read, value));
    }
    found
}

fn apply_writes(graph: &Graph, remembered: &mut Remembered, inst: &Inst) {
    let Inst::Store(address, value) = *inst else {
        return remembered
            .retain(|(read, _)| read.reads().is_some_and(|memory| !memory.overlaps(inst.writes())));
    };
    let load = identity(graph, &Inst::Load(address));
    remembered.retain(|(read, _)| match (read, &load) {
        (Inst::Load(read), Inst::Load(written)) => !may_overlap(read, written),
        _ => read.reads().is_some_and(|memory| !memory.overlaps(address.memory)),
    });
    // A narrow store to raw memory drops bits; tags and sizes always fit.
    let reads_back =
        !address.memory.overlaps(Memory::RAW) || matches!(address.width, Width::I64 | Width::F64);
    if reads_back && load.reads().is_some_and(|memory| memory != Memory::NONE) {
        recall(remembered, load, value);
    }
}

fn may_overlap(a: &Address, b: &Address) -> bool {
    let is_apart = match a.memory.is_divided_by_offset() {
        true => a.offset != b.offset,
        false => a.base == b.base && a.offset.abs_diff(b.offset) >= 8,
    };
    a.memory.overlaps(b.memory) && !(a.index == b.index && is_apart)
}
