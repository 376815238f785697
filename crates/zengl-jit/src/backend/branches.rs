//! Branches and switches.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_frontend::Switch;

use super::translate::Translator;
use crate::ir::{Binary, Inst, Unary, V};

const MAX_COMPARED_CASES: usize = 24;

impl Translator<'_> {
    /// Goes to `far` if the condition comes out as `wanted`. Cranelift places the second block of a branch next.
    pub fn branch(&mut self, condition: V, wanted: bool, far: clif::Block, next: clif::Block) {
        let condition = match self.graph[condition] {
            Inst::Unary(Unary::Not, opposite) => return self.branch(opposite, !wanted, far, next),
            // Two branches are quicker than combining their flags.
            Inst::Binary(Binary::And, first, second) => {
                let between = self.builder.create_block();
                self.branch(first, false, if wanted { next } else { far }, between);
                self.continue_in(between);
                return self.branch(second, wanted, far, next);
            }
            Inst::Binary(
                comparison @ (Binary::Compare(_) | Binary::FloatCompare(_) | Binary::FloatDiffers),
                a,
                b,
            ) => {
                let [a, b] = [a, b].map(|value| self.value(value));
                self.compare(comparison, a, b, wanted)
            }
            _ if wanted => self.value(condition),
            _ => {
                let truth = self.value(condition);
                self.builder.ins().icmp_imm_u(IntCC::Equal, truth, 0)
            }
        };
        self.builder.ins().brif(condition, far, &[], next, &[]);
    }

    /// Chooses between the bits, since Cranelift's choice between floats would be a branch.
    pub fn number_to_float(&mut self, is_float: V, bits: V) -> clif::Value {
        let [is_float, bits] = [is_float, bits].map(|value| self.value(value));
        let converted = self.unary(Unary::IntToFloat, bits);
        let converted = self.unary(Unary::FloatToBits, converted);
        let chosen = self.builder.ins().select(is_float, bits, converted);
        self.unary(Unary::BitsToFloat, chosen)
    }

    /// A few comparisons are predicted better than one jump through a table.
    pub fn switch(&mut self, subject: clif::Value, cases: &[(i64, clif::Block)], otherwise: clif::Block) {
        if cases.len() > MAX_COMPARED_CASES {
            let mut table = Switch::new();
            cases.iter().for_each(|&(value, target)| table.set_entry((value as u64).into(), target));
            return table.emit(&mut self.builder, subject, otherwise);
        }
        let (test, value, then, rest) = match cases {
            [] => {
                self.builder.ins().jump(otherwise, &[]);
                return;
            }
            [(value, target), rest @ ..] if rest.len() < 3 => (IntCC::Equal, *value, *target, rest),
            _ => (
                IntCC::SignedLessThan,
                cases[cases.len() / 2].0,
                self.builder.create_block(),
                &cases[cases.len() / 2..],
            ),
        };
        let (holds, next) =
            (self.builder.ins().icmp_imm_s(test, subject, value), self.builder.create_block());
        self.builder.ins().brif(holds, then, &[], next, &[]);
        if test != IntCC::Equal {
            self.continue_in(then);
            self.switch(subject, &cases[..cases.len() / 2], otherwise);
        }
        self.continue_in(next);
        self.switch(subject, rest, otherwise);
    }
}
