//! Code that no compiler would write. Compiled programs are changed at random, and whatever still verifies
//! must run alike on every tier.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use zengl_bytecode::Register::{Ax, Bx};
use zengl_bytecode::listing::Listing;
use zengl_bytecode::{BinaryOperator, Instruction as I, Program, Source, verify};
use zengl_vm::Limits;

use crate::generator::program;
use crate::random::seeds;
use crate::tier::{FAST_TIERS, Tier, compile, run};

fn mutate(program: &mut Program, rng: &mut Rng) {
    let at = rng.usize(..program.code.len());
    let near = (at + rng.usize(..60)).saturating_sub(15).min(program.code.len() - 1);
    let register = if rng.bool() { Ax } else { Bx };
    program.code[at] = match (rng.u8(..8), program.code[at]) {
        (0..=3, I::Push(Ax | Bx)) => I::Push(register),
        (0..=3, I::Pop(_)) => I::Pop(register),
        (0..=3, I::Load(Ax | Bx, source)) => I::Load(register, source),
        (0..=3, I::Jump(_)) => I::Jump(near as u32),
        (0, _) => I::Load(Ax, Source::Register(Bx)),
        (1, _) => I::Load(Bx, Source::Register(Ax)),
        (2, _) => I::Binary(BinaryOperator::Subtract),
        (3, _) => I::Print(Source::Register(register)),
        (4, _) => I::JumpIfTrue(near as u32),
        (5, _) if let Some(variable) = program.code[near].variable() => I::Address(variable),
        _ => program.code[near],
    };
}

#[test]
fn mutants_that_verify_agree() {
    let limits = Limits {
        timeout: Some(Duration::from_millis(200)),
        max_memory: Some(16 << 20),
        max_depth: Some(500),
        ..Limits::default()
    };
    for seed in seeds(60) {
        let (mut rng, mut mutant) =
            (Rng::with_seed(seed), compile(Path::new("mutant.zl"), &program(seed)).unwrap());
        for _ in 0..40 {
            let mut changed = mutant.program().clone();
            mutate(&mut changed, &mut rng);
            mutant = verify(changed).map_or(mutant, Arc::new);
        }
        let expected = run(&mutant, Tier::Stepper, &limits, b"");
        for tier in FAST_TIERS {
            let actual = run(&mutant, tier, &limits, b"");
            // Where time or memory runs out depends on the tier.
            let is_cut_short = [&expected, &actual]
                .iter()
                .any(|run| run.ending.as_ref().is_some_and(|end| end.contains("limit of")));
            assert!(
                is_cut_short || (actual.output == expected.output && actual.ending == expected.ending),
                "seed {seed} on {tier:?}: {:?} against {:?}\n{}",
                actual.ending,
                expected.ending,
                Listing::new(mutant.program())
            );
        }
    }
}
