//! Where the interpreter stops to take a sample, and where it hands over to native code.

use std::sync::atomic::Ordering::Relaxed;

use zengl_bytecode::FunctionId;

use super::safepoint::Pause;
use super::threaded::Cursor;
use crate::code::Op;
use crate::native::Outcome;
use crate::{Position, Vm};

/// The profiler's position tracker is shown the deeper calls only now and then, so that recursion does not make it slow.
const NEAR_CALLERS: usize = 8;
const TURNS_PER_WHOLE_STACK: usize = 31;

/// Heat is counted in jumps of about this many ops each, so a long run of ops adds more.
const OPS_PER_JUMP: usize = 8;
const MAX_RUN: usize = 1024;

/// Where the fuel runs out: `at` has just been jumped to or called.
#[cold]
#[inline(never)]
pub(super) fn refuel(at: Cursor, vm: &mut Vm) -> Cursor {
    let (code, index) = at.place(vm);
    vm.frames.fuel = vm.native.fuel as u32;
    let goes_on = |op: &&Op| op.target().is_none() && op.falls_through();
    let run = code.ops[index as usize..].iter().take(MAX_RUN).take_while(goes_on).count();
    if let Some(tracker) = vm.tracker() {
        // A jump only ever lands at the start of a run of ops, but any of them is as likely to be running.
        let turn = tracker.turn.fetch_add(1, Relaxed) as usize;
        let callers =
            if turn.is_multiple_of(TURNS_PER_WHOLE_STACK) { Position::CALLERS } else { NEAR_CALLERS };
        vm.publish_position(at.at(code, index + (turn % (run + 1)) as u32), callers);
    }
    vm.add_heat(code, code.loop_around(index), vm.native.fuel * (1 + run / OPS_PER_JUMP) as i32);
    match vm.poll() {
        Ok(()) => vm.safepoint(at),
        Err(fault) => vm.fail(at, fault),
    }
}

/// The handler of the first op of a function or loop that is to run as native code.
pub(super) unsafe fn enter_native(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
    let (code, index) = at.place(vm);
    vm.frames.fuel = fuel;
    vm.publish_position(at, Position::CALLERS);
    let Some(tier) = vm.tier() else { return vm.execute(at) };
    let outcome = if index == 0 && code.id != FunctionId::TOP_LEVEL {
        // Native code takes the arguments over, so the copies in this frame keep nothing alive.
        vm.frames.suspend(at, code, Pause::InCall(at.link()));
        tier.call(vm.internals(), code, at.arguments(0, code.parameters))
    } else {
        vm.frames.suspend(at, code, Pause::Before(at));
        tier.run_osr(vm.internals(), code, code.loop_at(index), at)
    };
    match outcome {
        Outcome::Declined => vm.execute(at),
        Outcome::Returned(result) => at.leave(vm, result),
        Outcome::Raised(fault) => {
            vm.frames.depth_left += 1;
            vm.fail(at.link(), fault)
        }
        Outcome::Left(next) => {
            vm.add_exit_heat(code, index);
            next
        }
        Outcome::Deoptimized(next) => vm.execute(next),
        Outcome::Failed(place, fault) => vm.fail(place, fault),
    }
}
