//! How native code leaves for the interpreter, and what the interpreter must be told.

use zengl_bytecode::FunctionId;
use zengl_vm::Tag;
use zengl_vm::code::{OpIndex, Reg, TypeProfile};

use super::{SnapshotId, V};
use crate::renewal::Renewal;

#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub kind: ExitKind,
    pub snapshot: SnapshotId,
    /// The speculation that failed, if one did.
    pub cause: Option<DeoptCause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExitKind {
    /// Control has left the region.
    Leave,
    /// The snapshot's op is still to be run, and the interpreter is to run it.
    Before,
    /// As `Before`, because the script has been told to stop.
    Poll,
    /// The snapshot's op has run. It has failed, or its result is not of a kind that was expected.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeoptCause {
    /// The op has done something that this type profile had not seen.
    Op { function: FunctionId, op: OpIndex, profile: TypeProfile, is_hoisted: bool },
    /// A global, or a register of the interpreter's frame, holds an unexpected kind of value.
    Location { function: FunctionId, register: Reg },
    /// Nothing has failed, but a loop is due to be profiled anew.
    Renewal(Renewal),
}

impl Exit {
    /// The exit for the same guard at an earlier place, where its op may not have been about to run. There is
    /// none for an op that has failed in that way before.
    pub fn moved_to(self, snapshot: SnapshotId) -> Option<Self> {
        let (ExitKind::Before, Some(DeoptCause::Op { function, op, profile, .. })) = (self.kind, self.cause)
        else {
            return None;
        };
        let cause = Some(DeoptCause::Op { function, op, profile, is_hoisted: true });
        (profile.deopts == 0).then_some(Self { kind: ExitKind::Before, snapshot, cause })
    }
}

/// The interpreter's state at one op.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    /// Outermost first; all but the first are inlined calls.
    pub frames: Vec<SavedFrame>,
    /// The globals that have not been written back.
    pub globals: Vec<(u32, Saved)>,
    /// Objects that have not been allocated. Each mentions only earlier ones.
    pub objects: Vec<SavedObject>,
    /// For [`ExitKind::After`], the op's result.
    pub result: Option<Saved>,
    /// What native code stores when it leaves. [`Saved`] values are positions in this.
    pub values: Vec<V>,
}

#[derive(Clone)]
pub(crate) struct SavedFrame {
    pub function: FunctionId,
    pub op: OpIndex,
    pub registers: Vec<(Reg, Saved)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Saved {
    Typed(Tag, usize),
    Tagged { tag: usize, bits: usize },
    Object(usize),
}

#[derive(Clone)]
pub(crate) enum SavedObject {
    Array { tag: Tag, slots: Vec<Saved>, capacity: usize, shape: usize },
    Reference { array: Saved, index: Saved },
    Text(Vec<Saved>),
}
