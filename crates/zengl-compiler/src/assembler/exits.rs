//! Where `break`, `continue` and `return` go.
//!
//! A statement that keeps something on the stack gives each exit a stub, which pops that and goes on outward.
//! So an exit is one jump however much it leaves, and the code stays linear in the script.

use foldhash::HashSet;
use zengl_bytecode::{Constant, Instruction, Register, Source};

use super::{Assembler, Label};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    Break,
    Continue,
    Return,
}

pub(super) const ALL_EXITS: [Exit; 3] = [Exit::Break, Exit::Continue, Exit::Return];

/// The label for each exit. A `return` has none unless a `finally` waits for it.
#[derive(Clone, Copy, Default)]
pub(super) struct Targets([Option<Label>; 3]);

impl Targets {
    pub fn with(mut self, exit: Exit, label: Label) -> Self {
        self.0[exit as usize] = Some(label);
        self
    }

    pub fn of(self, exit: Exit) -> Option<Label> {
        self.0[exit as usize]
    }
}

#[derive(Default)]
pub(super) struct Exits {
    /// For each open statement that changes them.
    open: Vec<Targets>,
    /// The targets that some exit jumps to.
    taken: HashSet<Label>,
    /// For each open `finally` block, the exits that lead into it.
    pub pending: Vec<Vec<Exit>>,
}

impl Exits {
    pub fn current(&self) -> Targets {
        self.open.last().copied().unwrap_or_default()
    }

    pub fn push(&mut self, targets: Targets) {
        self.open.push(targets);
    }

    pub fn pop(&mut self) -> Targets {
        self.open.pop().expect("the statement pushed its targets")
    }

    /// The stub of `exit` among `targets`, if anything jumps to it.
    pub fn taken(&self, targets: Targets, exit: Exit) -> Option<Label> {
        targets.of(exit).filter(|label| self.taken.contains(label))
    }
}

impl Assembler<'_> {
    /// Takes an exit. For a `return` the value is in AX.
    pub fn leave_by(&mut self, exit: Exit) {
        let target = self.exits.current().of(exit);
        self.exits.taken.extend(target);
        self.emit(target.map_or(Instruction::Return, Instruction::Jump));
    }

    pub fn return_null(&mut self) {
        if self.exits.current().of(Exit::Return).is_none() {
            return self.emit(Instruction::ReturnNull);
        }
        let null = self.pool.constant(&Constant::Null);
        self.emit(Instruction::Load(Register::Ax, Source::Constant(null)));
        self.leave_by(Exit::Return);
    }

    /// The current targets, with a new stub for each of `exits` that has somewhere to go.
    pub fn stubs_for(&mut self, exits: &[Exit]) -> Targets {
        let outer = self.exits.current();
        let open = exits.iter().filter(|&&exit| outer.of(exit).is_some());
        open.fold(outer, |targets, &exit| targets.with(exit, self.new_labels(1)))
    }

    /// Writes those of the stubs among `inner` that are needed, once their statement has ended.
    pub fn write_stubs(&mut self, inner: Targets, exits: &[Exit], pops: &[Instruction]) {
        for &exit in exits {
            if let Some(stub) = self.exits.taken(inner, exit) {
                self.bind(stub);
                pops.iter().for_each(|&pop| self.emit(pop));
                self.leave_by(exit);
            }
        }
    }
}
