//! Turns a graph into machine code. Cranelift selects the instructions and allocates the registers.

mod beacon;
mod branches;
mod division;
mod eager;
mod exits;
mod instructions;
mod thunk;
mod translate;

use beacon::SiteNumbers;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
pub(crate) use exits::Departure;
use memmap2::{Mmap, MmapMut};
use thunk::{Mailbox, Thunk};
use zengl_vm::Beacon;

use crate::ir::Graph;

pub(crate) struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    builder: FunctionBuilderContext,
    thunk: Mmap,
    mailbox: Box<Mailbox>,
}

impl Backend {
    /// Fails on a processor that Cranelift does not know.
    pub fn new() -> Result<Self, String> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        // Cranelift's optimiser is off: ours knows more, and Cranelift's would sink what ours has hoisted.
        for (name, value) in [("opt_level", "none"), ("enable_verifier", verify), ("unwind_info", "false")] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())?;
        let (mut context, mut builder, mailbox) =
            (Context::new(), FunctionBuilderContext::new(), Box::default());
        thunk::define(&mailbox, &*isa, &mut context.func, &mut builder);
        Ok(Self { thunk: emit(&mut context, &*isa)?, isa, context, builder, mailbox })
    }

    pub fn compile(
        &mut self,
        graph: &Graph,
        departure: Departure,
        beacon: Option<&Beacon>,
    ) -> Result<Mmap, String> {
        self.context.clear();
        let thunk = Thunk { code: self.thunk.as_ptr() as usize, mailbox: self.mailbox.as_ptr() as usize };
        let sites = beacon.map(|beacon| SiteNumbers::add(beacon, graph));
        translate::translate(
            graph,
            departure,
            thunk,
            sites,
            &*self.isa,
            &mut self.context.func,
            &mut self.builder,
        );
        let pages = emit(&mut self.context, &*self.isa)?;
        if let Some((sites, compiled)) = sites.zip(self.context.compiled_code()) {
            sites.map(compiled, pages.as_ptr() as usize);
        }
        Ok(pages)
    }
}

/// The code, in pages of its own that are writable first and executable only afterwards.
fn emit(context: &mut Context, isa: &dyn TargetIsa) -> Result<Mmap, String> {
    let compiled =
        context.compile(isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
    if !compiled.buffer.relocs().is_empty() {
        return Err("this processor needs a library call".into());
    }
    let mut pages = MmapMut::map_anon(compiled.code_buffer().len()).map_err(|error| error.to_string())?;
    pages.copy_from_slice(compiled.code_buffer());
    // SAFETY: the range is that of the pages.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        unsafe extern "C" {
            fn __clear_cache(start: *const u8, end: *const u8);
        }
        __clear_cache(pages.as_ptr(), pages.as_ptr_range().end);
    }
    pages.make_exec().map_err(|error| error.to_string())
}
