//! Native code for zengl.
//!
//! A hot function or loop goes from lowered ops to a graph (`build`), through a few `passes`, to machine
//! code (`backend`). The code is specialised for the kinds of value that it can be shown or has been seen
//! to have. Where a guard fails, the `runtime` rebuilds the interpreter's frames and lets it go on, so
//! native code needs only the common cases, and never reports an error itself.

mod analyses;
mod backend;
mod build;
mod inline_cache;
mod ir;
mod log;
mod passes;
mod renewal;
mod runtime;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use analyses::AnalysisCache;
use backend::{Backend, ExitTarget};
use build::Subject;
use foldhash::HashMap;
use ir::Graph;
pub use log::{Log, describe_program};
use runtime::{CodeSlot, Entries, NativeCode, Owner, Stacks, Unit};
use zengl_bytecode::FunctionId;
use zengl_vm::Vm;
use zengl_vm::code::Code;
pub use zengl_vm::native::Eagerness;
use zengl_vm::native::{Internals, Region};

/// Once a region has been compiled this often, code that has never run is compiled too.
const MAX_PARTIAL_COMPILATIONS: u32 = 8;

/// A graph of this size takes some ten milliseconds to compile. A larger one waits until the interpreter has
/// spent several times what compiling will, so that the run can never be much slower for it.
const MAX_CHEAP_SIZE: usize = 6000;
const JUMPS_PER_SIZE: usize = 1500;

/// Has `vm` compile the programs that it loads from now on. Nothing is set up until something is hot.
pub fn install(vm: &mut Vm, eagerness: Eagerness, log: Option<Log>) {
    // Native code returns a value in two registers, and lays out bytes from the least significant.
    if cfg!(any(
        all(any(unix, windows), target_arch = "x86_64"),
        all(unix, target_endian = "little", target_arch = "aarch64")
    )) {
        // SAFETY: this crate keeps the rules.
        unsafe { Internals::of(vm) }.set_tier(Jit::new(eagerness, log), eagerness);
    }
}

struct Jit {
    this: Weak<Self>,
    vm: Cell<*mut Internals>,
    eagerness: Eagerness,
    log: Option<Log>,
    backend: OnceCell<Result<RefCell<Backend>, String>>,
    analyses: RefCell<AnalysisCache>,
    entries: Entries,
    osr_code: RefCell<HashMap<(FunctionId, Region), Rc<CodeSlot>>>,
    /// By the address of their code.
    units: RefCell<BTreeMap<usize, Rc<Unit>>>,
    stacks: Stacks,
}

impl Jit {
    fn new(eagerness: Eagerness, log: Option<Log>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            vm: Cell::new(std::ptr::null_mut()),
            eagerness,

            log,
            backend: OnceCell::new(),
            analyses: RefCell::default(),
            entries: Entries::new(this.clone()),
            osr_code: RefCell::default(),
            units: RefCell::default(),
            stacks: Stacks::default(),
        })
    }

    /// The deoptimisations that code of this size may have before it is dropped. They cost a fraction of what
    /// compiling it again will.
    fn tolerance(&self, bytes: usize) -> usize {
        if self.eagerness == Eagerness::WhenHot { 24 + bytes / 16 } else { 2 }
    }

    /// Fills `slot`, or else leaves the region to the interpreter.
    fn compile(&self, vm: &mut Internals, subject: Subject, slot: &CodeSlot, owner: Owner) {
        self.vm.set(vm);
        let started = std::time::Instant::now();
        let (code, region) = subject.region();
        let unit = self.backend().and_then(|_| self.optimized_graph(vm, subject, slot)).and_then(|graph| {
            // Each compilation of a large graph must be earned anew.
            let is_unearned = graph.size() > MAX_CHEAP_SIZE
                && self.eagerness == Eagerness::WhenHot
                && !slot.has_waited.take();
            if is_unearned {
                slot.has_waited.set(true);
                self.log_postponement(vm, code, region);
                vm.postpone(code, region, graph.size() * JUMPS_PER_SIZE);
                return Ok(None);
            }
            self.make_unit(vm, &graph, subject, owner).map(Some)
        });
        match unit {
            Ok(Some(unit)) => {
                self.log_compilation(vm, subject, &unit, started.elapsed());
                self.units.borrow_mut().insert(unit.code() as usize, unit.clone());
                slot.fill(unit);
            }
            Ok(None) => {}
            Err(why) => self.refuse(vm, code, region, &why),
        }
    }

    fn backend(&self) -> Result<&RefCell<Backend>, String> {
        let make = || {
            let backend = Backend::new(runtime::call_uncompiled as *const () as usize)?;
            // SAFETY: the trampoline passes on the arguments and the result of that function.
            let code =
                unsafe { std::mem::transmute::<*const u8, NativeCode>(backend.to_uncompiled.as_ptr()) };
            self.entries.to_uncompiled.set(code);
            Ok(RefCell::new(backend))
        };
        self.backend.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    fn optimized_graph(
        &self,
        vm: &mut Internals,
        subject: Subject,
        slot: &CodeSlot,
    ) -> Result<Graph, String> {
        let mut analyses = self.analyses.borrow_mut();
        analyses.skips_unseen_code =
            self.eagerness != Eagerness::Always && slot.failures.get() < MAX_PARTIAL_COMPILATIONS;
        analyses.compiles_cold_code = self.eagerness != Eagerness::WhenHot;
        let mut graph = build::build(vm, &mut analyses, &self.entries, subject)?;
        passes::PASSES.iter().for_each(|(_, pass)| pass(&mut graph));
        Ok(graph)
    }

    fn make_unit(
        &self,
        vm: &Internals,
        graph: &Graph,
        subject: Subject,
        owner: Owner,
    ) -> Result<Rc<Unit>, String> {
        self.log_graph(graph);
        let (code, region) = subject.region();
        let function = match subject {
            Subject::Function(..) => runtime::finish_call as *const () as usize,
            Subject::Osr(..) => runtime::report_exit as *const () as usize,
        };
        let unit = Rc::new(Unit::new(self.this.clone(), code.id, region, owner, graph));
        let exit_target =
            ExitTarget { buffer: unit.buffer.as_ptr() as usize, function, unit: Rc::as_ptr(&unit) as usize };
        _ = unit.compiled.set(self.backend()?.borrow_mut().compile(graph, exit_target, vm.tracker())?);
        Ok(unit)
    }

    fn refuse(&self, vm: &mut Internals, code: &Code, region: Region, why: &str) {
        self.log_refusal(vm, code, region, why);
        vm.refuse(code, region);
    }
}
