//! `--trace`.

use zengl_vm::module::Caller;
use zengl_vm::{Observer, Result};

use crate::show::{self, TERSE};

/// Writes each instruction to the error stream, with the registers and the top of the stack that it finds.
pub struct Trace;

impl Observer for Trace {
    fn before_instruction(&mut self, vm: &mut Caller) -> Result<()> {
        let instruction = show::instruction(vm.program().program(), vm.next_instruction());
        let [ax, bx, positions @ ..] =
            show::registers(vm, TERSE).map(|(name, held)| format!("{name}={held}"));
        let line =
            format!("{instruction:27} {ax:10} {bx:10} {} {}\n", positions.join(" "), show::stack(vm, 4));
        vm.write_error(line.as_bytes())
    }
}
