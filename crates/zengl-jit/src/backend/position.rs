//! What the profiler needs of native code: the site of each piece of it, and of each call that it makes.

use std::mem::offset_of;

use cranelift_codegen::CompiledCode;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, SourceLoc};
use zengl_vm::{Position, PositionTracker, Site};

use super::translate::Translator;
use crate::ir::{Call, Callee, Graph, Memory, V};

/// The position tracker, and the number that it has given a graph's first site.
#[derive(Clone, Copy)]
pub(super) struct SiteNumbers<'a> {
    tracker: &'a PositionTracker,
    first: Site,
}

impl<'a> SiteNumbers<'a> {
    pub fn add(tracker: &'a PositionTracker, graph: &Graph) -> Self {
        Self { tracker, first: tracker.add_sites(&graph.sites.chains) }
    }

    /// Code that has no site of its own, such as a move between registers, counts for the code after it.
    pub fn map(self, compiled: &CompiledCode, start: usize) {
        let pieces = compiled
            .buffer
            .get_srclocs_sorted()
            .iter()
            .filter(|piece| piece.loc.is_abs() && !piece.loc.as_abs().is_default());
        self.tracker.add_code(pieces.scan(start, |covered, piece| {
            let end = start + piece.end as usize;
            Some((std::mem::replace(covered, end)..end, self.first + piece.loc.as_abs().bits()))
        }));
    }
}

impl Translator<'_> {
    /// Has the code from here on count for the site of `inst`.
    pub fn move_to_site(&mut self, inst: V) {
        if let Some(index) = self.sites.and(self.graph.sites.of(inst)) {
            // Cranelift keeps each as its distance from a base, which must not be negative.
            self.builder.func.params.ensure_base_srcloc(SourceLoc::new(0));
            self.builder.set_srcloc(SourceLoc::new(index));
        }
    }

    pub fn show_depth(&mut self) {
        if let Some(sites) = self.sites {
            let (position, depth_left) = (self.position(sites), self.value(self.graph.depth_left()));
            self.show(position, offset_of!(Position, depth_left), depth_left);
        }
    }

    /// Makes a call, with the position tracker showing where it is from.
    pub fn with_tracker(&mut self, inst: V, call: &Call) -> clif::Value {
        let Some((sites, index)) = self.sites.zip(self.graph.sites.of(inst)) else {
            return self.call(inst, call);
        };
        let is_native = matches!(call.callee, Callee::At(_));
        let may_run_script = is_native || call.writes == Memory::ALL;
        let (position, site) = (self.position(sites), self.word((sites.first + index).into()));
        if !is_native {
            self.show(position, offset_of!(Position, site), site);
        }
        if may_run_script {
            let outermost = self.value(self.graph.depth_left());
            let inlined = self.graph.sites.chains[index as usize].len() - 1;
            let innermost = self.builder.ins().iadd_imm_s(outermost, -(inlined as i64));
            let slot = self.builder.ins().band_imm_u(innermost, Position::CALLERS as i64 - 1);
            let offset = self.product(slot, size_of::<Site>() as i64);
            let caller = self.builder.ins().iadd(position, offset);
            self.show(caller, offset_of!(Position, callers), site);
        }
        let result = self.call(inst, call);
        if may_run_script {
            self.show_depth();
        }
        result
    }

    fn position(&mut self, sites: SiteNumbers) -> clif::Value {
        self.word(std::ptr::from_ref(&sites.tracker.position) as i64)
    }

    fn show(&mut self, base: clif::Value, offset: usize, value: clif::Value) {
        self.builder.ins().istore32(MemFlagsData::trusted(), value, base, offset as i32);
    }
}
