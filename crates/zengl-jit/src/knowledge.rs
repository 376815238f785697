//! What the compiler knows of the program beyond the code in hand.
//!
//! zengl has no function values, so the globals and memory that a call can touch are known from the code.
//! That is what lets globals stay in registers, and checks stay out of loops, across calls.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use zengl_bytecode::FunctionId;
use zengl_vm::code::{Code, Home, Op, OpIndex, Reg, TagSet, VarKind};
use zengl_vm::{Effects, Tag, Value, Vm};

use crate::ir::Memory;
use crate::key_cache::KeyCache;

/// A call that can reach more ops than this is taken to touch everything.
const MAX_REACHED_OPS: usize = 20_000;

#[derive(Default)]
pub(crate) struct Knowledge {
    /// Whether code that has never run is left to the interpreter until it does.
    pub skips_unseen_code: bool,
    footprints: HashMap<FunctionId, Rc<Footprint>>,
    /// The kinds that each variable has had when native code loaded it. Globals are the top level's.
    homes: HashMap<(FunctionId, Reg), TagSet>,
    kind_names: HashMap<Tag, Value>,
    characters: Option<Box<[u64]>>,
    key_caches: HashMap<u64, Box<KeyCache>>,
}

/// What a call may touch, with all that it calls.
pub(crate) struct Footprint {
    /// The globals that it reads, and those that it writes; `None` for any.
    globals: Option<[HashSet<u32>; 2]>,
    pub memory: Memory,
}

impl Footprint {
    pub fn may_read(&self, global: u32) -> bool {
        self.globals.as_ref().is_none_or(|[read, _]| read.contains(&global))
    }

    pub fn may_write(&self, global: u32) -> bool {
        self.globals.as_ref().is_none_or(|[_, written]| written.contains(&global))
    }

    fn of(vm: &mut Vm, function: FunctionId) -> Option<Self> {
        let (mut read, mut written, mut memory) = (HashSet::default(), HashSet::default(), Memory::NONE);
        let mut reached: HashSet<FunctionId> = [function].into_iter().collect();
        let (mut pending, mut ops) = (vec![function], 0);
        while let Some(function) = pending.pop() {
            let code = vm.code(function).ok()?;
            ops += code.ops.len();
            for &op in (ops <= MAX_REACHED_OPS).then_some(&code.ops)? {
                if let Some(Home::Global(global)) = op.variable() {
                    let globals = if matches!(op, Op::Store { .. } | Op::Container { .. }) {
                        &mut written
                    } else {
                        &mut read
                    };
                    globals.insert(global);
                }
                memory = memory
                    | match op {
                        Op::Call { function, .. } => {
                            pending.extend(reached.insert(function).then_some(function));
                            Memory::NONE
                        }
                        Op::CallModule { name, .. } => match vm.import(name).ok()?.effects {
                            Effects::Reads => Memory::NONE,
                            Effects::Writes => Memory::ALL,
                            Effects::Reenters => return None,
                        },
                        Op::Store { variable, .. } | Op::Container { variable, .. }
                            if variable.kind != VarKind::Plain =>
                        {
                            Memory::ALL
                        }
                        Op::Default { .. }
                        | Op::Descend { .. }
                        | Op::Set { .. }
                        | Op::ElementAddress { .. } => Memory::ALL,
                        Op::SetMember { .. } => Memory::RAW,
                        _ => Memory::NONE,
                    };
            }
        }
        Some(Self { globals: Some([read, written]), memory })
    }
}

impl Knowledge {
    pub fn footprint(&mut self, vm: &mut Vm, function: FunctionId) -> Rc<Footprint> {
        let anything = Footprint { globals: None, memory: Memory::ALL };
        self.footprints
            .entry(function)
            .or_insert_with(|| Rc::new(Footprint::of(vm, function).unwrap_or(anything)))
            .clone()
    }

    pub fn kind_name(&mut self, vm: &mut Vm, kind: Tag) -> Option<Value> {
        let known = self.kind_names.get(&kind).copied();
        let name = known.or_else(|| lasting_string(vm, kind.name().as_bytes()))?;
        self.kind_names.insert(kind, name);
        Some(name)
    }

    /// The address of a table of the strings of one byte.
    pub fn characters(&mut self, vm: &mut Vm) -> Option<usize> {
        if self.characters.is_none() {
            self.characters = (0..=u8::MAX).map(|byte| Some(lasting_string(vm, &[byte])?.bits())).collect();
        }
        Some(self.characters.as_ref()?.as_ptr() as usize)
    }

    /// The address of the cache for a constant key.
    pub fn key_cache(&mut self, key: Value) -> usize {
        std::ptr::from_ref(&**self.key_caches.entry(key.bits()).or_insert_with(|| Box::new(KeyCache::new())))
            as usize
    }

    pub fn note_home(&mut self, function: FunctionId, register: Reg, kind: Tag) {
        *self.homes.entry((function, register)).or_default() |= TagSet::of(kind);
    }

    pub fn global_kinds(&self, global: u32) -> TagSet {
        self.home_kinds(FunctionId::TOP_LEVEL, global)
    }

    pub fn home_kinds(&self, function: FunctionId, register: Reg) -> TagSet {
        self.homes.get(&(function, register)).copied().unwrap_or(TagSet::ANY)
    }
}

/// A limit is no reason for a compilation to fail.
fn lasting_string(vm: &mut Vm, bytes: &[u8]) -> Option<Value> {
    vm.restoring(|vm| vm.lasting_string(bytes)).ok()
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
