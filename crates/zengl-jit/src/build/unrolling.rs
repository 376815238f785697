//! Builds a loop of a few known turns as that many copies, in which its counter is a constant.

use std::ops::Range;

use zengl_vm::code::{Op, OpIndex, Operand};
use zengl_vm::native::Value;
use zengl_vm::semantics;

use super::Builder;

const MAX_TURNS: usize = 9;
/// The ops that all turns of one loop may have, and that all unrolled loops and inlined calls may.
const MAX_OPS: usize = 100;
const MAX_TOTAL: usize = 450;
/// What a call or an inner loop counts for, since it may grow too.
const GROWTH: usize = 16;

impl Builder<'_> {
    /// Whether to build the next turn of the loop that starts here as straight code.
    pub(super) fn should_unroll(&mut self, range: Range<OpIndex>) -> bool {
        let code = self.frame().code;
        let ops = &code.ops[range.start as usize..range.end as usize];
        let jumps_back = |(at, op): (OpIndex, &Op)| op.targets(&code.switches).any(|target| target <= at);
        let inner_loops = range.clone().zip(ops).filter(|&op| jumps_back(op)).count() - 1;
        let has_one_way_round =
            ops.iter().filter(|op| op.targets(&code.switches).any(|target| target == range.start)).count()
                == 1;
        let size = ops.len()
            + GROWTH * (inner_loops + ops.iter().filter(|op| matches!(op, Op::Call { .. })).count());
        let is_short = has_one_way_round
            && self
                .turns_left(ops)
                .is_some_and(|turns| turns * size <= MAX_OPS && self.inlined_ops + turns * size <= MAX_TOTAL);
        self.inlined_ops += if is_short { ops.len() } else { 0 };
        is_short
    }

    /// For a loop that ends by stepping a constant counter and comparing it with a constant.
    fn turns_left(&self, ops: &[Op]) -> Option<usize> {
        let [
            ref body @ ..,
            Op::Step { to, from: Operand::Reg(from), amount },
            Op::JumpIfCompare { operator, left: Operand::Reg(counter), right, when, .. },
        ] = *ops
        else {
            return None;
        };
        let is_counter = to == counter
            && from == counter
            && !body.iter().flat_map(|op| op.writes()).any(|written| written == counter);
        let known = |operand| match operand {
            Operand::Const(value) => value.as_int(),
            Operand::Reg(register) => {
                self.known(self.state.bindings.get(&self.key(register))?.value)?.as_int()
            }
        };
        let (start, limit) =
            (known(Operand::Reg(counter)).filter(|_| is_counter)?, Value::int(known(right)?));
        (1..=MAX_TURNS).find(|&turns| {
            let counter = Value::int(start.wrapping_add(turns as i64 * i64::from(amount)));
            semantics::fold(operator, counter, limit).is_ok_and(|holds| (holds.bits() != 0) != when)
        })
    }
}
