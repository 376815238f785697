//! The state of one running script.

use std::sync::Arc;

use crate::alarm::Alarm;
use crate::heap::{Heap, RootTable};
use crate::interpreter::Frames;
use crate::link::Definitions;
use crate::loaded::Loaded;
use crate::module::{Foreign, Registry};
use crate::native::Native;
use crate::semantics::throw::Errors;
use crate::stepper::Stepper;
use crate::streams::Streams;
use crate::{Interrupter, Limits, PositionTracker};

/// A virtual machine: a heap, globals, modules and streams.
pub struct Vm {
    pub(crate) frames: Frames,
    pub(crate) loaded: Loaded,
    pub(crate) definitions: Definitions,
    pub(crate) errors: Errors,
    pub(crate) stepper: Stepper,
    pub(crate) native: Native,
    pub(crate) heap: Heap,
    pub(crate) roots: RootTable,
    pub(crate) registry: Registry,
    pub(crate) foreign: Foreign,
    pub(crate) streams: Streams,
    pub(crate) limits: Limits,
    /// For the time limit, once a run has had one.
    pub(crate) alarm: Option<Alarm>,
    pub(crate) tracker: Option<Arc<PositionTracker>>,
    pub(crate) interrupter: Interrupter,

    /// Whether limits wait, because values are on their way from native code to a frame.
    pub(crate) are_limits_suspended: bool,
    pub(crate) has_exited: bool,
    /// Where texts are joined.
    pub(crate) scratch: Vec<u8>,
    pub(crate) characters: Option<Box<[crate::Str]>>,
}

impl Vm {
    /// A VM with no program and no modules, in a sandbox. It is boxed because native code holds its address.
    pub fn new() -> Box<Self> {
        Box::new(Self {
            frames: Frames::new(),
            loaded: Loaded::default(),
            definitions: Definitions::default(),
            errors: Errors::default(),
            stepper: Stepper::default(),
            native: Native::default(),
            heap: Heap::new(),
            roots: RootTable::default(),
            registry: Registry::default(),
            foreign: Foreign::default(),
            streams: Streams::default(),
            limits: Limits::default(),
            alarm: None,
            tracker: None,
            interrupter: Interrupter::default(),

            are_limits_suspended: false,
            has_exited: false,
            scratch: Vec::new(),
            characters: None,
        })
    }
}
