//! The profiler: a thread that samples a VM's position tracker, and reports on what it saw.

mod sampler;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use sampler::Sampler;
use zengl_bytecode::{Address, FunctionId, Verified};
use zengl_vm::{Frame, Vm};

const PERIOD: Duration = Duration::from_millis(1);
/// The rows of each table of the report.
const ROWS: usize = 15;

/// The time spent with each stack of calls, innermost first.
type Stacks = HashMap<Vec<Address>, Duration>;

/// Samples a VM from its creation until it is finished.
pub struct Profiler {
    stop: Sender<()>,
    sampler: JoinHandle<Stacks>,
}

/// Where a run has spent its time.
pub struct Profile {
    program: Arc<Verified>,
    stacks: Stacks,
    /// The function of the code from each address on.
    owners: BTreeMap<Address, FunctionId>,
}

impl Profiler {
    /// Starts on a VM that is about to run on this thread. On Unix it takes over the signal `SIGPROF`.
    pub fn start(vm: &mut Vm) -> io::Result<Self> {
        let (sampler, (stop, stopped)) = (Sampler::new(vm.track_position()), mpsc::channel());
        let sampler = std::thread::Builder::new().spawn(move || {
            let (mut stacks, mut last) = (Stacks::new(), Instant::now());
            let mut pictured = None;
            while stopped.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                if let Some(time) = pictured {
                    *stacks.entry(sampler.calls()).or_default() += time;
                }
                sampler.trigger();
                pictured = Some(std::mem::replace(&mut last, Instant::now()).elapsed());
            }
            if let Some(time) = pictured {
                *stacks.entry(sampler.calls()).or_default() += time;
            }
            stacks
        })?;
        Ok(Self { stop, sampler })
    }

    /// Ends the sampling of `program`.
    pub fn finish(self, program: Arc<Verified>) -> Profile {
        _ = self.stop.send(());
        let (stacks, mut owners) = (self.sampler.join().unwrap_or_default(), BTreeMap::new());
        for id in (0..program.functions().len() as u32).map(FunctionId) {
            owners.extend(
                program
                    .body(id)
                    .iter()
                    .map(|run| run.start)
                    .chain([program.function(id).entry])
                    .map(|start| (start, id)),
            );
        }
        Profile { program, stacks, owners }
    }
}

impl Profile {
    fn owner(&self, address: Address) -> Option<FunctionId> {
        self.owners.range(..=address).next_back().map(|(_, &id)| id)
    }

    fn frame(&self, address: Address) -> Frame<'_> {
        Frame::new(&self.program, self.owner(address).unwrap_or(FunctionId::TOP_LEVEL), address)
    }

    fn function(&self, address: Address) -> String {
        let frame = self.frame(address);
        let start = self.owner(address).filter(|id| self.program.function(*id).made_at.is_some());
        // Anonymous functions all have one name, so their places tell them apart.
        match start.and_then(|id| Frame::new(&self.program, id, self.program.function(id).entry).place) {
            Some((file, line, column)) => format!("<fun at {}:{line}:{column}>", file.escape_debug()),
            None => frame.function.unwrap_or("(top level)").escape_debug().to_string(),
        }
    }

    fn line(&self, address: Address) -> String {
        let frame = self.frame(address);
        let place = frame
            .place
            .map_or(frame.to_string(), |(file, line, _)| format!("{}:{line}", file.escape_debug()));
        format!("{place} in {}", self.function(address))
    }

    /// Time by function and by line: on their own, and with what they call.
    pub fn report(&self) -> String {
        let total: Duration = self.stacks.values().sum();
        if total.is_zero() {
            return format!("profile: the run ended before its first sample, at {} µs\n", PERIOD.as_micros());
        }
        let mut text = format!("profile: {:.3} s\n", total.as_secs_f64());
        for heading in ["function", "line"] {
            let name = |address| if heading == "line" { self.line(address) } else { self.function(address) };
            let mut times: BTreeMap<String, [Duration; 2]> = BTreeMap::new();
            for (stack, &time) in &self.stacks {
                times.entry(name(stack[0])).or_default()[0] += time;
                // A recursive call counts once.
                for active in stack.iter().map(|&address| name(address)).collect::<BTreeSet<_>>() {
                    times.entry(active).or_default()[1] += time;
                }
            }
            let mut rows: Vec<_> = times.into_iter().collect();
            rows.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
            _ = writeln!(text, "\n    own  with calls  {heading}");
            for (name, times) in rows.into_iter().take(ROWS) {
                let [own, all] = times.map(|time| 100.0 * time.div_duration_f64(total));
                _ = writeln!(text, "{own:6.1}%     {all:6.1}%  {name}");
            }
        }
        text
    }

    /// A flame graph of the functions, as SVG.
    pub fn flame_graph(&self) -> io::Result<Vec<u8>> {
        let folded = |(stack, time): (&Vec<Address>, &Duration)| {
            let names: Vec<String> =
                stack.iter().rev().map(|&address| self.function(address).replace(';', ",")).collect();
            format!("{} {}", names.join(";"), time.as_micros())
        };
        let mut lines: Vec<String> = self.stacks.iter().map(folded).collect();
        lines.extend(lines.is_empty().then(|| "(top level) 1".to_owned()));
        let (mut options, mut svg) = (inferno::flamegraph::Options::default(), Vec::new());
        options.count_name = "µs".into();
        inferno::flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)
            .map_err(io::Error::other)?;
        Ok(svg)
    }
}
