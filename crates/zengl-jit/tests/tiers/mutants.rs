//! Code that no compiler would write. Compiled programs are changed at random, and whatever still verifies
//! must run alike on every tier.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use zengl_bytecode::Register::{Ax, Bx};
use zengl_bytecode::listing::Listing;
use zengl_bytecode::{BinaryOperator, ClassId, ConstantId, Instruction as I, Program, Source, verify};
use zengl_vm::Limits;

use crate::generator::program;
use crate::random::seeds;
use crate::tier::{FAST_TIERS, Tier, compile, run};

fn mutate(program: &mut Program, rng: &mut Rng) {
    let at = rng.usize(..program.code.len());
    let near = (at + rng.usize(..60)).saturating_sub(15).min(program.code.len() - 1);
    let register = if rng.bool() { Ax } else { Bx };
    let (variable, class) = (program.code[near].variable(), ClassId(rng.u32(..program.classes.len() as u32)));
    let constant = ConstantId(rng.u32(..program.constants.len() as u32));
    program.code[at] = match (rng.u8(..10), program.code[at]) {
        (0..=3, I::Push(Ax | Bx)) => I::Push(register),
        (0..=3, I::Pop(_)) => I::Pop(register),
        (0..=3, I::Load(Ax | Bx, source)) => I::Load(register, source),
        (0..=3, I::Jump(_)) => I::Jump(near as u32),
        (0..=5, I::CaptureValue(variable)) => I::CaptureShared(variable),
        (0..=3, I::CaptureShared(variable)) => I::CaptureValue(variable),
        (_, I::CaptureShared(_) | I::CaptureValue(_)) if let Some(variable) = variable => {
            I::CaptureShared(variable)
        }
        (0..=5, I::Try(_)) => I::Try(near as u32),
        (0..=5, I::NewArray(count)) if count % 2 == 0 => I::NewMapOf(count / 2),
        (0..=5, I::NewMapOf(count)) => I::NewArray(count * 2),
        (0..=5, I::NewInstance(_, fields)) => I::NewInstance(class, fields),
        (0..=5, I::Unpack(_)) => I::Unpack(rng.u32(..3)),
        (0..=5, I::PushName(name)) => I::PushField(rng.u32(..3), name),
        (0..=5, I::PushField(_, name)) => I::PushName(name),
        (0..=2, I::CallMethod(name)) => I::CallMethodOf(name, class),
        (0..=5, I::Call(name)) => I::CallMethod(name),
        (0..=5, I::CallMethod(name) | I::CallMethodOf(name, _)) => I::Call(name),
        (0..=5, I::CallValue(_)) => I::CallValue(constant),
        (0..=5, I::JumpIfFalse(target)) => I::JumpIfNotNull(target),
        (0, _) => I::Load(Ax, Source::Register(Bx)),
        (1, _) => I::Load(Bx, Source::Register(Ax)),
        (2, _) => I::Binary(BinaryOperator::Subtract),
        (3, _) => I::Print(Source::Register(register)),
        (4, _) => I::JumpIfTrue(near as u32),
        (5, _) if let Some(variable) = variable => I::Address(variable),
        (6, _) if let Some(variable) = variable => I::Renew(variable),
        (7, _) => {
            let function = I::Function(program.functions[rng.usize(..program.functions.len())].entry);
            let on_ax =
                [I::IsNull, I::Show, I::Read, I::NewMap, I::NewArray(0), I::Format(constant), function];
            let others =
                [I::Load(register, Source::Constant(constant)), I::ModuleFunction(constant), I::Throw];
            rng.choice([&on_ax[..], &others].concat()).unwrap()
        }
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
