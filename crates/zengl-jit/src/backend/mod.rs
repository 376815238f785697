//! Turns a graph into machine code. Cranelift selects the instructions and allocates the registers.

mod branches;
mod calls;
mod division;
mod eager;
mod exits;
mod instructions;
mod pages;
mod position;
mod thunk;
mod translate;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
pub(crate) use exits::ExitTarget;
use pages::Pages;
use position::SiteNumbers;
use thunk::{Glue, Mailbox, Thunks};
use zengl_vm::PositionTracker;

use crate::ir::Graph;
use crate::runtime::{ExitFrame, StackMaps};

pub(crate) struct Compiled {
    pub pages: Pages,
    pub stack_maps: StackMaps,
}

pub(crate) struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    builder: FunctionBuilderContext,
    thunk: Pages,
    trampoline: Pages,
    /// What native code calls in place of a function that has none yet.
    pub to_uncompiled: Pages,
    mailbox: Box<Mailbox>,
}

impl Backend {
    /// Fails on a processor that Cranelift does not know.
    pub fn new(call_uncompiled: usize) -> Result<Self, String> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        // Cranelift's optimiser is off: ours knows more, and Cranelift's would sink what ours has hoisted.
        let choices = [
            ("opt_level", "none"),
            ("enable_verifier", verify),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", "true"),
            // Windows commits a stack page by page, as each is touched in turn.
            ("enable_probestack", if cfg!(windows) { "true" } else { "false" }),
            ("probestack_strategy", "inline"),
        ];
        for (name, value) in choices {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())?;
        let (mut context, mut builder, mailbox) =
            (Context::new(), FunctionBuilderContext::new(), Box::<Mailbox>::default());
        let mut make = |glue| {
            context.clear();
            thunk::define(glue, &mailbox, &*isa, &mut context.func, &mut builder);
            emit(&mut context, &*isa)
        };
        let (thunk, trampoline) = (make(Glue::Thunk)?, make(Glue::Trampoline(None))?);
        let to_uncompiled = make(Glue::Trampoline(Some(call_uncompiled)))?;
        Ok(Self { thunk, trampoline, to_uncompiled, isa, context, builder, mailbox })
    }

    pub fn innermost_exit(&self) -> *const ExitFrame {
        self.mailbox.innermost_exit.get()
    }

    pub fn compile(
        &mut self,
        graph: &Graph,
        exit_target: ExitTarget,
        tracker: Option<&PositionTracker>,
    ) -> Result<Compiled, String> {
        self.context.clear();
        let thunks = Thunks {
            thunk: self.thunk.as_ptr() as usize,
            trampoline: self.trampoline.as_ptr() as usize,
            mailbox: std::ptr::from_ref(&*self.mailbox) as usize,
        };
        let sites = tracker.map(|tracker| SiteNumbers::add(tracker, graph));
        translate::translate(
            graph,
            exit_target,
            thunks,
            sites,
            &*self.isa,
            &mut self.context.func,
            &mut self.builder,
        );
        let pages = emit(&mut self.context, &*self.isa)?;
        let compiled = self.context.compiled_code().expect("it has just been compiled");
        if let Some(sites) = sites {
            sites.map(compiled, pages.as_ptr() as usize);
        }
        let maps = compiled.buffer.user_stack_maps().iter();
        let stack_maps =
            maps.map(|(at, _, map)| (*at, map.entries().map(|(_, offset)| offset).collect())).collect();
        Ok(Compiled { pages, stack_maps })
    }
}

fn emit(context: &mut Context, isa: &dyn TargetIsa) -> Result<Pages, String> {
    let compiled =
        context.compile(isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
    if !compiled.buffer.relocs().is_empty() {
        return Err("this processor needs a library call".into());
    }
    Pages::new(compiled.code_buffer()).map_err(|error| error.to_string())
}
