//! What the compiler knows of the program beyond the code in hand.
//!
//! The globals and memory that a call by name can touch are known from the code, unless it leads to the call of a
//! value. That is what lets globals stay in registers, and checks stay out of loops, across calls.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use zengl_bytecode::FunctionId;
use zengl_vm::code::{Changes, Code, Location, Op, OpIndex, Reg, TagSet};
use zengl_vm::native::{Internals, Value};
use zengl_vm::{Effects, Tag};

use crate::inline_cache::InlineCache;
use crate::ir::Memory;
use crate::renewal::Renewals;
use crate::runtime::CallCache;

/// A call that can reach more ops than this is taken to touch everything.
const MAX_REACHED_OPS: usize = 20_000;

#[derive(Default)]
pub(crate) struct AnalysisCache {
    /// Whether code that has never run is left to the interpreter until it does.
    pub skips_unseen_code: bool,
    pub compiles_cold_code: bool,
    pub renewals: Renewals,
    effect_summaries: HashMap<FunctionId, Rc<EffectSummary>>,
    /// The kinds that each variable has had when native code loaded it. Globals are the top level's.
    locations: HashMap<(FunctionId, Reg), TagSet>,
    strings: HashMap<&'static str, Value>,
    empty_array: Option<Value>,

    inline_caches: HashMap<u64, Box<InlineCache>>,
    call_caches: HashMap<(FunctionId, OpIndex, Vec<TagSet>), Box<CallCache>>,
}

/// What a call may touch, with all that it calls.
pub(crate) struct EffectSummary {
    /// The globals that it reads, and those that it writes; `None` for any.
    globals: Option<[HashSet<u32>; 2]>,
    pub memory: Memory,
}

impl EffectSummary {
    pub fn may_read(&self, global: u32) -> bool {
        self.globals.as_ref().is_none_or(|[read, _]| read.contains(&global))
    }

    pub fn may_write(&self, global: u32) -> bool {
        self.globals.as_ref().is_none_or(|[_, written]| written.contains(&global))
    }

    pub const ANYTHING: Self = Self { globals: None, memory: Memory::ALL };

    fn of(vm: &mut Internals, function: FunctionId) -> Option<Self> {
        let (mut read, mut written, mut memory) = (HashSet::default(), HashSet::default(), Memory::NONE);
        let mut reached: HashSet<FunctionId> = [function].into_iter().collect();
        let (mut pending, mut ops) = (vec![function], 0);
        while let Some(function) = pending.pop() {
            let code = vm.code(function).ok()?;
            ops += code.ops.len();
            for &op in (ops <= MAX_REACHED_OPS).then_some(&code.ops)? {
                if let Some(Location::Global(global)) = op.variable() {
                    if op.changes() == Changes::Nothing { &mut read } else { &mut written }.insert(global);
                }
                memory = memory | Memory::changed_by(op);
                if let Op::Call { function, .. } = op {
                    pending.extend(reached.insert(function).then_some(function));
                } else if let Op::CallDynamic { .. } = op {
                    return None;
                } else if let Op::CallModule { name, .. } = op {
                    let effects = Some(vm.import(name).ok()?.effects())
                        .filter(|&effects| effects != Effects::Reenters)?;
                    memory = memory | Memory::changed_by_module(effects);
                }
            }
        }
        Some(Self { globals: Some([read, written]), memory })
    }
}

impl AnalysisCache {
    pub fn effects(&mut self, vm: &mut Internals, function: FunctionId) -> Rc<EffectSummary> {
        self.effect_summaries
            .entry(function)
            .or_insert_with(|| Rc::new(EffectSummary::of(vm, function).unwrap_or(EffectSummary::ANYTHING)))
            .clone()
    }

    /// A constant string.
    pub fn string(&mut self, vm: &mut Internals, text: &'static str) -> Option<Value> {
        let string = self.strings.get(text).copied().or_else(|| vm.lasting_string(text.as_bytes()).ok())?;
        self.strings.insert(text, string);
        Some(string)
    }

    /// An array that no script can reach.
    pub fn empty_array(&mut self, vm: &mut Internals) -> Option<Value> {
        self.empty_array = self.empty_array.or_else(|| vm.lasting_array().ok());
        self.empty_array
    }

    /// The address of the cache for a constant key.
    pub fn inline_cache(&mut self, key: Value) -> usize {
        std::ptr::from_ref(
            &**self.inline_caches.entry(key.bits()).or_insert_with(|| Box::new(InlineCache::new())),
        ) as usize
    }

    /// The address of the cache for a dynamic call with a subject and arguments of these kinds.
    pub fn call_cache(
        &mut self,
        code: &Code,
        op: OpIndex,
        kinds: &[TagSet],
        new: impl FnOnce() -> CallCache,
    ) -> usize {
        let cache = self.call_caches.entry((code.id, op, kinds.to_vec())).or_insert_with(|| Box::new(new()));
        std::ptr::from_ref(&**cache) as usize
    }

    pub fn note_location(&mut self, function: FunctionId, register: Reg, kind: Tag) {
        *self.locations.entry((function, register)).or_default() |= TagSet::of(kind);
    }

    pub fn global_kinds(&self, global: u32) -> TagSet {
        self.location_kinds(FunctionId::TOP_LEVEL, global)
    }

    pub fn location_kinds(&self, function: FunctionId, register: Reg) -> TagSet {
        self.locations.get(&(function, register)).copied().unwrap_or(TagSet::ANY)
    }
}

/// The registers, globals aside, that `ops` mention and that hold a value when they start.
pub(crate) fn inputs(code: &Code, ops: Range<OpIndex>) -> BTreeSet<Reg> {
    let liveness = &code.liveness;
    let first = if code.id == FunctionId::TOP_LEVEL { code.variables } else { 0 };
    let mentioned =
        code.ops[ops.start as usize..ops.end as usize].iter().flat_map(|op| op.reads().chain(op.writes()));
    mentioned
        .filter(|&at| at >= first && liveness.is_live(ops.start, at) && !liveness.is_untracked_temporary(at))
        .collect()
}
