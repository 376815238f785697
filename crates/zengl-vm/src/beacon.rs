//! Shows another thread where a script is, for a profiler to sample.
//!
//! Native code updates the beacon at each line. The interpreter does so whenever it refuels or runs
//! anything slow, which costs it next to nothing and is right on average.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use zengl_bytecode::Address;

use crate::Vm;

/// Where a script is. A reader may catch it between two updates, which spoils one sample.
#[repr(C)]
pub struct Beacon {
    /// The instruction that is running.
    pub address: AtomicU32,
    /// The calls that may still be nested in the one that is running.
    pub depth_left: AtomicU32,
    /// For each active call, by the low bits of its own such count, the call that it is making.
    pub callers: [AtomicU32; Self::CALLERS],
    /// Counts the interpreter's updates.
    pub(crate) turn: AtomicU32,
    max_depth: u32,
}

impl Beacon {
    /// The most calls that a sample shows.
    pub const CALLERS: usize = 256;

    /// The running instruction, and then the calls that lead to it.
    pub fn sample(&self) -> impl Iterator<Item = Address> {
        let callers = (self.depth_left.load(Relaxed)..self.max_depth).take(Self::CALLERS - 1);
        let callers = callers.map(|depth_left| self.caller(depth_left + 1).load(Relaxed));
        [self.address.load(Relaxed)].into_iter().chain(callers)
    }

    pub(crate) fn caller(&self, depth_left: u32) -> &AtomicU32 {
        &self.callers[depth_left as usize % Self::CALLERS]
    }
}

impl Vm {
    /// Has the VM show where it is. Call this after [`Self::set_limits`] and before anything runs.
    pub fn light_beacon(&mut self) -> Arc<Beacon> {
        let (address, callers) = (AtomicU32::new(0), std::array::from_fn(|_| AtomicU32::new(0)));
        let beacon = Beacon {
            address,
            depth_left: self.max_depth().into(),
            callers,
            turn: 0.into(),
            max_depth: self.max_depth(),
        };
        self.beacon.insert(Arc::new(beacon)).clone()
    }

    /// The beacon, if it is lit.
    pub fn beacon(&self) -> Option<&Beacon> {
        self.beacon.as_deref()
    }
}
