//! Stepping, forward and back. A moment of a run is the number of instructions that have run before it.
//!
//! One pass from the start finds the moment to go to, and a second looks at the machine there.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use zengl_bytecode::{Address, Verified};
use zengl_compiler::Sources;
use zengl_debugger::lines::{Line, Stops, Visits};
use zengl_modules::Clock;
use zengl_vm::module::Caller;
use zengl_vm::{Fault, FaultKind, Interrupter, Observer};

use crate::build::Build;
use crate::machine::{Machine, Pushers};
use crate::narration;
use crate::world::{Channel, Console, Ending, World};

/// How many of the last bytes of the console a moment comes with.
const CONSOLE_KEPT: usize = 1 << 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trip {
    world: World,
    /// What the script's clock tells at first, in seconds since the start of 1970.
    start_time: u64,
    /// `None` goes to the start.
    from: Option<u64>,
    unit: Unit,
    is_forward: bool,
    line_breakpoints: Vec<u32>,
    address_breakpoints: HashSet<Address>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Unit {
    Instruction,
    Line,
    Breakpoint,
}

/// Where a trip ends, and the moment that the changes are counted from.
#[derive(Clone, Copy, Default)]
struct Destination {
    moment: u64,
    since: u64,
}

/// Takes one step of any size, and gives the machine after it.
#[wasm_bindgen]
pub fn travel(text: &str, is_listing: bool, trip: &str) -> Result<String, JsError> {
    let (build, trip): (_, Rc<Trip>) = (Build::new(text, is_listing), Rc::new(serde_json::from_str(trip)?));
    let (code, no_sources) = (build.code()?, Sources::default());
    let stops =
        Stops::new(&code, build.analysis.as_ref().map_or(&no_sources, |analysis| &analysis.syntax.sources));
    let (Destination { moment, since }, ending) = search(&code, &trip, stops);

    let transcript = Rc::new(RefCell::new(Transcript::default()));
    let console = transcript.clone();
    let console = Rc::new(move |channel, bytes: &[u8]| console.borrow_mut().add(channel, bytes));
    let goes_on = ending.is_some();
    let look = move |(pushers, seen): &mut (Pushers, Vec<Machine>), now, vm: &mut Caller| {
        pushers.follow(vm);
        if now == since || now + 1 == moment || now == moment {
            seen.push(Machine::of(vm, pushers));
        }
        // An instruction that fails or waits may write something first.
        if now < moment || goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let ((_, seen), _) = trip.watch(&code, console, Default::default(), look);
    let (Some(base), Some(machine)) = (seen.first(), seen.last()) else {
        return Err(JsError::new("the program cannot be started"));
    };
    let sentence = narration::sentence(&code, base, machine, moment - since);
    let (machine, transcript) = (machine.compared_with(base), transcript.borrow().text());
    Ok(json!({"moment": moment, "machine": machine, "sentence": sentence, "console": transcript, "ending": ending})
        .to_string())
}

/// Gives the ending too, if the run ends before the trip does.
fn search(code: &Arc<Verified>, trip: &Rc<Trip>, stops: Stops) -> (Destination, Option<Ending>) {
    let Some(from) = trip.from else { return Default::default() };
    let with_code = |&number: &u32| stops.line_with_code(Line { file: 0, number });
    let lines: Vec<Line> = trip.line_breakpoints.iter().filter_map(with_code).collect();
    let (plan, has_lines) = (trip.clone(), !code.program().lines.is_empty());
    let (mut visits, mut last_arrival) = (Visits::default(), 0);
    let look = move |(found, has_arrived): &mut (Destination, bool), now: u64, vm: &mut Caller| {
        let address = vm.next_instruction();
        let arrival = visits.pass(vm.program(), &stops, address, vm.calls().len());
        let is_by_line = match plan.unit {
            Unit::Instruction => false,
            Unit::Line => arrival.is_some(),
            Unit::Breakpoint => arrival.as_ref().is_some_and(|arrival| lines.contains(&arrival.line)),
        };
        let is_stop = is_by_line
            || plan.unit == Unit::Instruction
            || (plan.unit == Unit::Line && !has_lines)
            || plan.address_breakpoints.contains(&address);
        if plan.is_forward || (is_stop && now < from) {
            *found = Destination {
                moment: now,
                since: if is_by_line { last_arrival } else { now.saturating_sub(1) },
            };
        }
        last_arrival = if arrival.is_some() { now } else { last_arrival };
        *has_arrived = if plan.is_forward { is_stop && now > from } else { now >= from };
        if *has_arrived { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let ((found, has_arrived), ending) = trip.watch(code, Rc::new(|_, _| ()), Default::default(), look);
    (found, (!has_arrived).then_some(ending))
}

impl Trip {
    /// Runs from the start and calls `look` at each moment, until that breaks.
    fn watch<State: Default + 'static>(
        &self,
        code: &Arc<Verified>,
        console: Console,
        state: State,
        look: impl FnMut(&mut State, u64, &mut Caller) -> ControlFlow<()> + 'static,
    ) -> (State, Ending) {
        let state = Rc::new(RefCell::new(state));
        let watcher = Watcher { state: state.clone(), look, moment: 0 };
        let clock = SteppedClock { start: Duration::from_secs(self.start_time), elapsed: Cell::default() };
        let ending = self.world.run(code, Rc::new(clock), console, |vm| vm.set_observer(Box::new(watcher)));
        (state.take(), ending)
    }
}

struct Watcher<State, Look> {
    state: Rc<RefCell<State>>,
    look: Look,
    moment: u64,
}

impl<State, Look: FnMut(&mut State, u64, &mut Caller) -> ControlFlow<()>> Observer for Watcher<State, Look> {
    fn before_instruction(&mut self, vm: &mut Caller) -> zengl_vm::Result<()> {
        self.moment += 1;
        match (self.look)(&mut self.state.borrow_mut(), self.moment - 1, vm) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Fault::new(FaultKind::Interrupted, "the step is over")),
        }
    }
}

/// Real time means nothing to a script that is stepped. Here it passes by sleeping, and by a tick at each reading.
struct SteppedClock {
    start: Duration,
    elapsed: Cell<Duration>,
}

impl SteppedClock {
    fn pass(&self, time: Duration) -> Duration {
        self.elapsed.replace(self.elapsed.get().saturating_add(time))
    }
}

impl Clock for SteppedClock {
    fn unix_time(&self) -> Duration {
        self.start.saturating_add(self.monotonic())
    }

    fn monotonic(&self) -> Duration {
        self.pass(Duration::from_millis(1))
    }

    fn sleep(&self, wanted: Duration, _: &Interrupter) {
        self.pass(wanted);
    }
}

/// The end of what the console shows.
#[derive(Default)]
struct Transcript(Vec<(Channel, u8)>);

impl Transcript {
    fn add(&mut self, channel: Channel, bytes: &[u8]) {
        self.0.extend(bytes[bytes.len().saturating_sub(CONSOLE_KEPT)..].iter().map(|&byte| (channel, byte)));
        if self.0.len() > 2 * CONSOLE_KEPT {
            self.0.drain(..self.0.len() - CONSOLE_KEPT);
        }
    }

    fn text(&self) -> Vec<(Channel, String)> {
        let text = |run: &[(Channel, u8)]| {
            String::from_utf8_lossy(&Vec::from_iter(run.iter().map(|each| each.1))).into()
        };
        self.0.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, text(run))).collect()
    }
}
