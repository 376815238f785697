//! Runs the contenders of a row in turn and checks what they print.

use super::{Bench, Row};
use anyhow::{Result, ensure};
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::time::{Duration, Instant};
use wait4::Wait4;

/// A quick row is repeated until it has taken this long, or `MOST_RUNS` times.
const LEAST_TIME: Duration = Duration::from_secs(1);
const MOST_RUNS: usize = 200;

pub struct Measured {
    pub name: String,
    pub figures: Vec<Figure>,
}

pub struct Figure {
    pub engine: &'static str,
    pub seconds: f64,
    pub peak_bytes: u64,
}

pub fn measure(bench: &Bench, mut row: Row) -> Result<Measured> {
    let (input, output) = (bench.scratch.join("input"), bench.scratch.join("output"));
    let input_file = File::create(&input)?;
    if let Some(generator) = &mut row.input {
        crate::run(generator.stdout(input_file))?;
    }
    let mut expected = row.expected.as_deref().map(digest).transpose()?;
    let mut samples = vec![(Vec::new(), 0); row.contenders.len()];
    let (began, mut runs) = (Instant::now(), 0);
    while runs < bench.options.runs.into() || (runs < MOST_RUNS && began.elapsed() < LEAST_TIME) {
        for ((engine, command), (times, peak)) in row.contenders.iter_mut().zip(&mut samples) {
            command.stdin(File::open(&input)?).stdout(File::create(&output)?);
            let start = Instant::now();
            let usage = command.spawn()?.wait4()?;
            times.push(start.elapsed());
            *peak = usage.rusage.maxrss.max(*peak);
            ensure!(usage.status.success(), "{} failed on {engine}: {}", row.name, usage.status);
            let printed = digest(&output)?;
            ensure!(*expected.get_or_insert(printed) == printed, "{} has wrong output on {engine}", row.name);
        }
        runs += 1;
    }
    let figures = row.contenders.iter().zip(samples).map(|(&(engine, _), (mut times, peak_bytes))| {
        times.sort();
        Figure { engine, seconds: times[runs / 2].as_secs_f64(), peak_bytes }
    });
    Ok(Measured { figures: figures.collect(), name: row.name })
}

/// Reads piece by piece, because a child's peak memory starts from that of this process.
fn digest(path: &Path) -> Result<u64> {
    let (mut file, mut hasher) = (BufReader::new(File::open(path)?), DefaultHasher::new());
    while let length @ 1.. = file.fill_buf()?.len() {
        hasher.write(file.buffer());
        file.consume(length);
    }
    Ok(hasher.finish())
}
