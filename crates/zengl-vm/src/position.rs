//! Shows a profiler where a script is.
//!
//! The interpreter updates the position tracker whenever it refuels or runs anything slow, which costs it next to nothing
//! and is right on average. Native code does so only when it calls something; in between, its program counter
//! says where it is.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use zengl_bytecode::Address;

use crate::Vm;

/// The address of an instruction, or a number from [`PositionTracker::add_sites`] for one in an inlined call.
pub type Site = u32;

/// No program has this many instructions.
const FIRST_NATIVE_SITE: Site = 1 << 31;

/// Where a script is, and what is needed to make sense of that.
pub struct PositionTracker {
    /// What the running code keeps up to date.
    pub position: Position,
    native: Mutex<NativeSites>,
    /// Counts the interpreter's updates.
    pub(crate) turn: AtomicU32,
    max_depth: u32,
}

/// A reader may catch it between two updates, which spoils one sample.
#[repr(C)]
pub struct Position {
    /// What is running.
    pub site: AtomicU32,
    /// The calls that may still be nested in the outermost function of that site.
    pub depth_left: AtomicU32,
    /// For each active call, by the low bits of its own such count, the call that it is making.
    pub callers: [AtomicU32; Self::CALLERS],
}

#[derive(Default)]
struct NativeSites {
    /// Each site's instruction, and then the inlined calls that lead to it.
    chains: Vec<Vec<Address>>,
    /// The start and the site of each piece of machine code, by its end.
    code: BTreeMap<usize, (usize, Site)>,
}

impl Position {
    /// The most calls that a sample shows.
    pub const CALLERS: usize = 256;

    /// Outside any call.
    pub fn new(depth_left: u32) -> Self {
        Self { site: 0.into(), depth_left: depth_left.into(), callers: std::array::from_fn(|_| 0.into()) }
    }

    /// Takes no lock, so a signal handler may call it.
    pub fn copy_from(&self, other: &Self) {
        let pairs = [(&self.site, &other.site), (&self.depth_left, &other.depth_left)];
        pairs
            .into_iter()
            .chain(self.callers.iter().zip(&other.callers))
            .for_each(|(to, from)| to.store(from.load(Relaxed), Relaxed));
    }

    pub(crate) fn caller(&self, depth_left: u32) -> &AtomicU32 {
        &self.callers[depth_left as usize % Self::CALLERS]
    }
}

impl PositionTracker {
    /// The running instruction and then the calls that lead to it, from a copy of the position and the program
    /// counter at that moment.
    pub fn calls_at(&self, position: &Position, counter: usize) -> Vec<Address> {
        let (native, mut calls) = (self.native(), Vec::new());
        let add = |calls: &mut Vec<Address>, site: Site| match site.checked_sub(FIRST_NATIVE_SITE) {
            Some(index) => calls.extend(&native.chains[index as usize]),
            None => calls.push(site),
        };
        let piece =
            native.code.range(counter.saturating_add(1)..).next().filter(|(_, (start, _))| *start <= counter);
        add(&mut calls, piece.map_or(position.site.load(Relaxed), |(_, &(_, site))| site));
        let (running, depth_left) = (calls.len(), position.depth_left.load(Relaxed));
        let callers = (self.max_depth.saturating_sub(depth_left) as usize).min(Position::CALLERS - 1);
        while calls.len() - running < callers {
            let caller = position.caller(depth_left + 1 + (calls.len() - running) as u32);
            add(&mut calls, caller.load(Relaxed));
        }
        calls
    }

    /// Numbers some instructions, each given with the inlined calls that lead to it. Gives the first number.
    pub fn add_sites(&self, chains: &[Vec<Address>]) -> Site {
        let known = &mut self.native().chains;
        known.extend_from_slice(chains);
        FIRST_NATIVE_SITE + (known.len() - chains.len()) as Site
    }

    /// Says which site each piece of machine code is for.
    pub fn add_code(&self, pieces: impl Iterator<Item = (Range<usize>, Site)>) {
        self.native().code.extend(pieces.map(|(bytes, site)| (bytes.end, (bytes.start, site))));
    }

    fn native(&self) -> MutexGuard<'_, NativeSites> {
        self.native.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Vm {
    /// Has the VM show where it is. Call this after [`Self::set_limits`] and before anything runs. A position tracker is
    /// never replaced, since native code holds its address.
    pub fn track_position(&mut self) -> Arc<PositionTracker> {
        let max_depth = self.max_depth();
        let new = || PositionTracker {
            position: Position::new(max_depth),
            native: Mutex::default(),
            turn: 0.into(),
            max_depth,
        };
        self.tracker.get_or_insert_with(|| Arc::new(new())).clone()
    }

    /// The tracker, if a profiler has asked for one.
    pub fn tracker(&self) -> Option<&PositionTracker> {
        self.tracker.as_deref()
    }
}
