//! Builds the graph for a region by running its ops on descriptions of values.
//!
//! Each value is known by the kinds that it may have. Kinds come from constants and operators, from the
//! arguments that a function is specialised for, and from speculation on the interpreter's type profile, each
//! behind a guard. A value of one kind needs no tag. Calls are inlined as they are met, and a new array,
//! reference or joined text is allocated only when something needs it to exist.
//!
//! A loop's header is built on an assumption about what the loop changes. When the jump back shows it to
//! be wrong, the assumption is widened and the whole graph is built again; two or three rounds are usual.

mod allocation;
mod arithmetic;
mod call_free;
mod calls;
mod comparison;
mod constructors;
mod control;
mod dispatch;
mod elements;
mod emit;
mod exits;
mod foreign;
mod inlining;
mod intrinsics;
mod iteration;
mod iteration_call;
mod keys;
mod loops;
mod members;
mod merge;
mod ops;
mod safepoints;
mod slots;
mod state;
mod strings;
mod unrolling;
mod values;
mod variables;

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use loops::{Assumptions, OpenLoop};
use state::{Edge, Key, State, Val};
use zengl_bytecode::FunctionId;
use zengl_vm::code::{Code, Op, OpIndex, TagSet, TypeProfile};
use zengl_vm::native::{Internals, Region};

use crate::analyses::AnalysisCache;
use crate::ir::{BlockId, Graph, SnapshotId, Type, V};
use crate::renewal::Renewal;
use crate::runtime::{ARGUMENT_REGISTERS, Entries};

const MAX_ROUNDS: usize = 16;
/// Compiling takes more than linear time, so anything larger is left to its loops and callees.
const MAX_OPS: usize = 20_000;
/// The same for code that has not been hot, and so has not earned a long compilation.
const MAX_COLD_OPS: usize = 2500;
const MAX_VARIABLES: u32 = 400;

/// What to compile.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// A function, for arguments of these kinds.
    Function(&'a Code, &'a [TagSet]),
    /// A loop, or the top level, which works on the interpreter's frame.
    Osr(&'a Code, Region),
}

/// Why a region is left to the interpreter.
pub(crate) type Refusal = &'static str;

struct Builder<'a> {
    vm: &'a mut Internals,
    analyses: &'a mut AnalysisCache,
    entries: &'a Entries,
    subject: Subject<'a>,
    graph: Graph,
    /// Where instructions go; `None` after a jump.
    block: Option<BlockId>,
    state: State,
    /// The subject, and then the calls that are being inlined.
    frames: Vec<Frame<'a>>,
    open_loops: Vec<OpenLoop>,
    assumptions: &'a mut Assumptions,
    /// The most calls that this code nests.
    depth_needed: u32,
    calls_out: bool,
    /// A state from which the interpreter could do again all that has been done since.
    resume_point: Option<SnapshotId>,
    /// Whether the op being built has done something that must not be done twice.
    had_effect: bool,
    /// The floats that are quotients of two integers.
    quotients: HashMap<V, [V; 2]>,
    /// Those whose turns this code counts.
    renewals: Vec<Renewal>,
    virtual_count: u32,
    inlined_ops: usize,
    refusal: Option<Refusal>,
}

struct Frame<'a> {
    code: &'a Code,
    op: OpIndex,
    /// Whether only an early return is inlined, so that the arguments may be needed again.
    is_partial: bool,
    /// Tells this inlined call from others, the same in every round.
    context: u64,
    /// The paths that wait at each later op, and at [`control::RETURNED`].
    pending: BTreeMap<OpIndex, Vec<Edge>>,
    /// The paths that wait to go through the last steps of a loop on their own.
    postponed: BTreeMap<OpIndex, Vec<Edge>>,
    /// The loops of which one turn is being built as straight code, innermost last.
    unrolling: Vec<Range<OpIndex>>,
}

pub(crate) fn build(
    vm: &mut Internals,
    analyses: &mut AnalysisCache,
    entries: &Entries,
    subject: Subject,
) -> Result<Graph, Refusal> {
    let (code, region) = subject.region();
    if code.loops.is_none() {
        return Err("its loops do not nest");
    }
    if code.ops_of(region).len() > if analyses.compiles_cold_code { MAX_COLD_OPS } else { MAX_OPS }
        || (matches!(subject, Subject::Function(..)) && code.variables > MAX_VARIABLES)
    {
        return Err("it is too large");
    }
    let mut assumptions = Assumptions::default();
    for _ in 0..MAX_ROUNDS {
        let mut graph = Graph::default();
        graph.is_timed = vm.limits().timeout.is_some();
        let entry = graph.add_block();
        let params: Vec<V> = (0..2 + ARGUMENT_REGISTERS).map(|_| graph.add_param(entry, Type::Int)).collect();
        let mut builder = Builder {
            vm: &mut *vm,
            analyses: &mut *analyses,
            entries,
            subject,
            graph,
            block: Some(entry),
            state: State::default(),
            frames: Vec::new(),
            open_loops: Vec::new(),
            assumptions: &mut assumptions,
            depth_needed: 0,
            calls_out: false,
            resume_point: None,
            had_effect: false,
            quotients: HashMap::default(),
            renewals: Vec::new(),
            virtual_count: 0,
            inlined_ops: 0,
            refusal: None,
        };
        builder.run(&params[2..]);
        let Builder { graph, refusal, renewals, .. } = builder;
        if let Some(refusal) = refusal {
            return Err(refusal);
        }
        if assumptions.have_held() {
            let size = (!analyses.compiles_cold_code).then(|| graph.size());
            renewals.into_iter().for_each(|renewal| analyses.renewals.prolong(renewal, size));
            return Ok(graph);
        }
    }
    Err("the kinds in its loops do not settle")
}

impl<'a> Subject<'a> {
    pub fn region(self) -> (&'a Code, Region) {
        match self {
            Self::Function(code, _) => (code, None),
            Self::Osr(code, region) => (code, region),
        }
    }
}

impl<'a> Builder<'a> {
    fn run(&mut self, words: &[V]) {
        let (code, region) = self.subject.region();
        let ops = code.ops_of(region);
        self.push_frame(code, ops.start, 0);
        match self.subject {
            Subject::Function(_, kinds) => self.receive_arguments(kinds, words),
            Subject::Osr(..) => self.load_frame(words[0], ops.clone()),
        }
        // Only at the end is it known what must be checked on entry, so that goes in a block of its own.
        let (checks, entry_state) = (self.block.expect("nothing has jumped"), self.resume_here());
        let body = self.graph.add_block();
        self.jump_to(body, Vec::new());
        self.block = Some(body);
        self.walk(ops);
        self.block = Some(checks);
        self.check_depth(entry_state);
        self.graph.sites.finish(self.graph.next_value());
    }

    fn push_frame(&mut self, code: &'a Code, op: OpIndex, context: u64) {
        self.frames.push(Frame {
            code,
            op,
            is_partial: false,
            context,
            pending: BTreeMap::new(),
            postponed: BTreeMap::new(),
            unrolling: Vec::new(),
        });
    }

    fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("the subject's frame is never popped")
    }

    fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the subject's frame is never popped")
    }

    /// Has what is built from now on count for the current op, if the run is being profiled.
    fn note_site(&mut self) {
        if self.vm.tracker().is_some() {
            let chain = self.frames.iter().rev().map(|frame| frame.code.origins[frame.op as usize]).collect();
            self.graph.sites.begin(self.graph.next_value(), chain);
        }
    }

    /// The number of inlined calls that are open.
    fn depth(&self) -> u32 {
        self.frames.len() as u32 - 1
    }

    /// The op being built.
    fn op(&self) -> &'a Op {
        &self.frame().code.ops[self.frame().op as usize]
    }

    /// The type profile of the op being built.
    fn profile(&self) -> TypeProfile {
        self.frame().code.profiles[self.frame().op as usize].get()
    }

    /// Whether speculation is allowed at this op.
    fn may_speculate(&self) -> bool {
        self.profile().deopts < 2
    }

    fn key(&self, register: u32) -> Key {
        let code = self.frame().code;
        if code.id == FunctionId::TOP_LEVEL && register < code.variables {
            Key::Global(register)
        } else {
            Key::Register(self.depth(), register)
        }
    }

    fn refuse(&mut self, why: Refusal) -> Val {
        self.refusal = Some(why);
        self.integer(0)
    }
}
