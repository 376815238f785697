//! Seeded random programs. `ZENGL_SEEDS=first..end` runs others, or more.

use std::path::Path;

use zengl_bytecode::{FORMS, Form};
use zengl_vm::Limits;

use crate::generator::program;
use crate::tier::{agreed, compile};

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let chosen = std::env::var("ZENGL_SEEDS").unwrap_or(format!("0..{usual}"));
    let (first, end) = chosen.split_once("..").expect("ZENGL_SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_programs_agree() {
    let seeds = seeds(300);
    let (mut finished, mut compiled) = (0, 0);
    for seed in seeds.clone() {
        let limits = Limits { stress_collector: seed % 50 == 7, ..Limits::default() };
        let (run, log) = agreed(&format!("seed{seed}.zl"), &program(seed), &limits);
        assert!(!log.iter().any(|line| line.contains("Verifier")), "seed {seed}: {log:?}");
        finished += u64::from(run.ending.is_none());
        compiled += u64::from(log.iter().any(|line| line.starts_with("compiled the loop")));
    }
    // A generator whose programs fail at once would test nothing.
    let count = seeds.end - seeds.start;
    assert!(
        count < 100 || (finished > count / 3 && compiled > count / 3),
        "{finished} finished, {compiled} compiled"
    );
}

#[test]
fn the_generator_uses_every_instruction_that_the_compiler_writes() {
    let mut unused: Vec<&Form> = FORMS.iter().collect();
    for seed in 0..100 {
        let code = compile(Path::new("random.zl"), &program(seed)).unwrap();
        unused.retain(|&form| code.program().code.iter().all(|instruction| instruction.form() != form));
    }
    // Only format 1 has these.
    assert_eq!(unused.iter().map(|form| form.usage()).collect::<Vec<_>>(), ["AND", "OR"]);
}
