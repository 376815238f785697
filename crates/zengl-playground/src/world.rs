//! All that a script can sense, held so that running it again repeats exactly what it did.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read, Write};
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zengl_bytecode::{Constant, Instruction, Verified};
use zengl_modules::Clock;
use zengl_vm::{Fault, FaultKind, Interrupter, Limits, Vm};

/// Well below what a browser gives, so that a greedy script gets an error and not a crash.
const MAX_MEMORY: usize = 512 << 20;
const LONGEST_BACKTRACE: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct World {
    seed: [u8; 32],
    /// All that has been typed.
    input: Vec<u8>,
    has_input_ended: bool,
}

/// Where a piece of the console's text comes from.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Channel {
    Output,
    Errors,
    /// A line of input, at the moment when it is read.
    Input,
}

pub type Console = Rc<dyn Fn(Channel, &[u8])>;

/// How a run has ended.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Ending {
    Exited {
        status: u8,
    },
    Failed {
        message: String,
        line: Option<u32>,
        address: Option<u32>,
    },
    /// It needs more input.
    Waiting,
}

impl World {
    /// Runs `code` from its start, on a VM that `prepare` has seen first.
    pub fn run(
        &self,
        code: &Arc<Verified>,
        clock: Rc<dyn Clock>,
        console: Console,
        prepare: impl FnOnce(&mut Vm),
    ) -> Ending {
        let mut vm = Vm::new();
        zengl_modules::install(&mut vm);
        zengl_modules::set_clock(&mut vm, clock);
        zengl_modules::set_random_seed(&mut vm, self.seed);
        vm.set_limits(Limits { max_memory: Some(MAX_MEMORY), ..Limits::default() });
        vm.set_output(Box::new(Screen(Channel::Output, console.clone())));
        vm.set_errors(Box::new(Screen(Channel::Errors, console.clone())));
        vm.set_immediate_output(true);
        let is_waiting = Rc::new(Cell::new(false));
        let starved = (!self.has_input_ended).then(|| (vm.interrupter(), is_waiting.clone()));
        vm.set_input(Box::new(Keyboard { typed: self.input.clone(), read: 0, console, starved }));
        prepare(&mut vm);
        match vm.load(code.clone()).and_then(|()| vm.run()) {
            _ if is_waiting.get() => Ending::Waiting,
            Ok(()) => Ending::Exited { status: 0 },
            Err(fault) => Ending::of(&fault, code),
        }
    }
}

impl Ending {
    fn of(fault: &Fault, code: &Verified) -> Self {
        if let FaultKind::Exit(status) = fault.kind() {
            return Self::Exited { status };
        }
        let innermost = fault.backtrace().next();
        let absence = innermost.and_then(|frame| match *code.program().code.get(frame.address as usize)? {
            Instruction::Use(name) => match code.constant(name) {
                Constant::String(name) => crate::build::absence(str::from_utf8(name).ok()?),
                _ => None,
            },
            _ => None,
        });
        let calls = fault.backtrace().take(LONGEST_BACKTRACE);
        let calls =
            calls.map(|frame| format!("\n  in {} at {frame}", frame.function.unwrap_or("the top level")));
        Self::Failed {
            message: absence.unwrap_or_else(|| fault.message().to_owned()) + &calls.collect::<String>(),
            line: innermost.and_then(|frame| frame.place).map(|(_, line, _)| line),
            address: innermost.map(|frame| frame.address),
        }
    }
}

struct Screen(Channel, Console);

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1(self.0, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives a line at a time, as a terminal does, so that later lines change nothing about the reading of earlier ones.
struct Keyboard {
    typed: Vec<u8>,
    read: usize,
    console: Console,
    /// Unless the input has ended: how to stop the script when it wants more, and the flag that says so.
    starved: Option<(Interrupter, Rc<Cell<bool>>)>,
}

impl Read for Keyboard {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut line =
            self.typed[self.read..].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        if let ([], Some((interrupter, is_waiting))) = (line, &self.starved) {
            is_waiting.set(true);
            interrupter.interrupt();
            return Err(ErrorKind::Interrupted.into());
        }
        let length = line.read(into)?;
        self.read += length;
        (self.console)(Channel::Input, &into[..length]);
        Ok(length)
    }
}
