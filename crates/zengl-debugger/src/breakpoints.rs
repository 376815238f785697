//! Breakpoints: where they are, and what decides whether they stop.

use zengl_bytecode::Address;

use crate::lines::Line;

pub struct Breakpoint {
    pub line: Line,
    /// For a breakpoint on a function: its first stop, which counts only at the start of a call.
    pub call_start: Option<Address>,
    pub condition: Option<String>,
    /// It acts from this hit on. Only hits on which the condition holds are counted.
    pub first_hit: u64,
    /// A log point prints this, with each `{expression}` evaluated, and does not stop.
    pub message: Option<String>,
    pub hits: u64,
}

impl Breakpoint {
    pub fn on_line(line: Line) -> Self {
        Self { line, call_start: None, condition: None, first_hit: 1, message: None, hits: 0 }
    }

    /// On the start of the function with this name, if there is one.
    pub fn on_function(script: &crate::Script, name: &str) -> Option<Self> {
        let start = script.start_of(name)?;
        Some(Self { call_start: Some(start), ..Self::on_line(script.line_at(start)) })
    }
}

/// Numbers start at 1 and are not reused.
#[derive(Default)]
pub struct Breakpoints {
    pub numbered: std::collections::BTreeMap<u32, Breakpoint>,
    latest: u32,
}

impl Breakpoints {
    pub fn add(&mut self, breakpoint: Breakpoint) -> u32 {
        self.latest += 1;
        self.numbered.insert(self.latest, breakpoint);
        self.latest
    }
}
