//! Decides, before each instruction, whether the program stops.

use zengl_bytecode::{Address, Register};
use zengl_vm::module::{Caller, Root};
use zengl_vm::{Fault, FaultKind, Observer, Result};

use crate::breakpoints::Breakpoints;
use crate::evaluate::Evaluator;
use crate::lines::{Arrival, Line, Visits};
use crate::{Script, show};

/// How the user is talked to.
pub trait FrontEnd {
    /// Serves the user until they let the program go on. An error ends the program.
    fn stopped(&mut self, session: &mut Session, vm: &mut Caller, reason: Reason) -> Result<Resume>;

    /// Called before each instruction, and may wait. True if the user wants it to pause.
    fn wants_pause(&mut self, _session: &mut Session, _vm: &mut Caller) -> Result<bool> {
        Ok(false)
    }
}

pub enum Reason<'a> {
    Entry,
    Step,
    Instruction,
    /// The call that `finish` waited for has returned this.
    Returned(Root),
    Breakpoint(u32),
    Pause,
    Error(&'a Fault),
}

#[derive(Clone, Copy)]
pub enum Resume {
    /// Up to the first statement.
    Start,
    Continue,
    Instruction,
    StepInto,
    /// Up to a line in a call that is no deeper than this.
    StepOver(usize),
    /// Until fewer calls than this are active.
    Finish(usize),
}

/// What a front end works with.
pub struct Session {
    pub script: Script,
    pub breakpoints: Breakpoints,
    evaluator: Evaluator,
}

impl Session {
    pub fn new(script: Script) -> Self {
        Self { script, breakpoints: Breakpoints::default(), evaluator: Evaluator::default() }
    }

    /// Without a frame, only the globals are in scope.
    pub fn evaluate(&mut self, vm: &mut Caller, frame: Option<usize>, expression: &str) -> Result<Root> {
        self.evaluator.evaluate(vm, &self.script, frame, expression)
    }

    /// Counts and logs the breakpoints here, and gives the first that stops.
    fn hit(&mut self, vm: &mut Caller, line: Line, call_start: Option<Address>) -> Result<Option<u32>> {
        let Self { script, breakpoints, evaluator } = self;
        let mut stopping = None;
        for (&number, point) in &mut breakpoints.numbered {
            if point.line != line || (point.call_start.is_some() && point.call_start != call_start) {
                continue;
            }
            let mut evaluate =
                |vm: &mut Caller, expression: &str| evaluator.evaluate(vm, script, Some(0), expression);
            let holds = |condition: &String| {
                let value = evaluate(vm, condition)?;
                vm.inspect(|cx| value.get(cx)?.is_true())
            };
            match point.condition.as_ref().map(holds) {
                None | Some(Ok(true)) => point.hits += 1,
                Some(Ok(false)) => continue,
                Some(Err(fault)) => {
                    vm.write(
                        format!("The condition of breakpoint {number} failed: {}\n", fault.message())
                            .as_bytes(),
                    )?;
                    stopping.get_or_insert(number);
                    continue;
                }
            }
            match &point.message {
                _ if point.hits < point.first_hit => {}
                Some(message) => {
                    let text = interpolate(vm, message, evaluate);
                    vm.write(&text)?;
                }
                None => _ = stopping.get_or_insert(number),
            }
        }
        Ok(stopping)
    }
}

fn interpolate(
    vm: &mut Caller,
    mut message: &str,
    mut evaluate: impl FnMut(&mut Caller, &str) -> Result<Root>,
) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some((text, (expression, rest))) =
        message.split_once('{').and_then(|(text, rest)| Some((text, rest.split_once('}')?)))
    {
        out.extend(text.bytes());
        match evaluate(vm, expression) {
            Ok(value) if vm.inspect(|cx| value.get(cx)?.write_text(&mut out)).is_ok() => {}
            Ok(value) => out.extend(show::value(vm, &value, show::BRIEF).bytes()),
            Err(fault) => out.extend(format!("<{}>", fault.message()).bytes()),
        }
        message = rest;
    }
    out.extend(message.bytes().chain(*b"\n"));
    out
}

pub struct Engine<F> {
    session: Session,
    front_end: F,
    resume: Resume,
    visits: Visits,
    /// An error is seen again at each module function that it passes through.
    has_shown_error: bool,
}

impl<F: FrontEnd> Engine<F> {
    pub fn new(session: Session, front_end: F, resume: Resume) -> Self {
        Self { session, front_end, resume, visits: Visits::default(), has_shown_error: false }
    }

    fn pause(&mut self, vm: &mut Caller) -> Result<Option<Reason<'static>>> {
        Ok(self.front_end.wants_pause(&mut self.session, vm)?.then_some(Reason::Pause))
    }

    fn reason_to_stop(&mut self, vm: &mut Caller) -> Result<Option<Reason<'static>>> {
        let (address, depth) = (vm.next_instruction(), vm.calls().len());
        let script = &self.session.script;
        let arrival = self.visits.pass(&script.code, &script.stops, address, depth);
        let reaches_line = arrival.is_some();
        if let Some(Arrival { line, starts_call }) = arrival
            && let Some(number) = self.session.hit(vm, line, starts_call.then_some(address))?
        {
            return Ok(Some(Reason::Breakpoint(number)));
        }
        Ok(match self.resume {
            Resume::Start if reaches_line => Some(Reason::Entry),
            Resume::Instruction => Some(Reason::Instruction),
            Resume::StepInto if reaches_line => Some(Reason::Step),
            Resume::StepOver(deepest) if reaches_line && depth <= deepest => Some(Reason::Step),
            Resume::Finish(active) if depth < active => Some(Reason::Returned(vm.register(Register::Ax))),
            _ => None,
        })
    }
}

impl<F: FrontEnd> Observer for Engine<F> {
    fn before_instruction(&mut self, vm: &mut Caller) -> Result<()> {
        self.has_shown_error = false;
        let pause = self.pause(vm)?;
        let mut stop = self.reason_to_stop(vm)?.or(pause);
        while let Some(reason) = stop {
            self.resume = self.front_end.stopped(&mut self.session, vm, reason)?;
            stop = self.pause(vm)?;
        }
        Ok(())
    }

    fn on_fault(&mut self, vm: &mut Caller, fault: &Fault) {
        if fault.kind() == FaultKind::Error && !self.has_shown_error && !vm.is_catching() {
            self.has_shown_error = true;
            // Whatever the user says, the error goes on.
            self.resume = self
                .front_end
                .stopped(&mut self.session, vm, Reason::Error(fault))
                .unwrap_or(Resume::Continue);
        }
    }
}
