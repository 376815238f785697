//! Prints the figures of a suite as Markdown tables, with geometric means.

use super::Row;
use super::measure::{Figure, Measured};

pub struct Table {
    pub engines: Vec<&'static str>,
    pub rows: Vec<Measured>,
}

impl Measured {
    fn figure(&self, engine: &str) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.engine == engine)
    }

    /// How many times as fast as `peer` the engine is.
    pub fn speed_up(&self, engine: &str, peer: &str) -> Option<f64> {
        Some(self.figure(peer)?.seconds / self.figure(engine)?.seconds)
    }
}

impl Table {
    /// Prints the heading; the rows follow as they are measured.
    pub fn new(rows: &[Row]) -> Self {
        let mut table = Self { engines: Vec::new(), rows: Vec::new() };
        for (engine, _) in rows.iter().flat_map(|row| &row.contenders) {
            if !table.engines.contains(engine) {
                table.engines.push(engine);
            }
        }
        table.print_heading("milliseconds");
        table
    }

    pub fn add(&mut self, row: Measured) {
        self.print_row(&row, |figure| figure.seconds * 1e3);
        self.rows.push(row);
    }

    pub fn finish(&self) {
        self.print_heading("peak MiB");
        for row in &self.rows {
            self.print_row(row, |figure| figure.peak_bytes as f64 / f64::from(1 << 20));
        }
        println!();
        let (ours, peers): (Vec<&str>, Vec<&str>) =
            self.engines.iter().partition(|name| name.starts_with("zengl"));
        for (engine, peer) in ours.iter().flat_map(|engine| peers.iter().map(move |peer| (engine, peer))) {
            let ratios = self.rows.iter().filter_map(|row| Some((row.speed_up(engine, peer)?, &row.name)));
            let worst = ratios.min_by(|left, right| left.0.total_cmp(&right.0));
            if let (Some(mean), Some((worst, name))) = (self.mean_speed_up(engine, peer), worst) {
                println!("{engine} is {mean:.2} times as fast as {peer}; worst: {name}, {worst:.2}");
            }
        }
    }

    /// The geometric mean over the rows that have both.
    pub fn mean_speed_up(&self, engine: &str, peer: &str) -> Option<f64> {
        let logs: Vec<f64> =
            self.rows.iter().filter_map(|row| row.speed_up(engine, peer)).map(f64::ln).collect();
        (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    fn print_heading(&self, unit: &str) {
        println!();
        self.print_line(unit, str::to_owned);
        self.print_line("---", |_| "---:".into());
    }

    fn print_row(&self, row: &Measured, amount: impl Fn(&Figure) -> f64) {
        self.print_line(&row.name, |engine| match row.figure(engine).map(&amount) {
            Some(small @ ..10.0) => format!("{small:.2}"),
            Some(large) => format!("{large:.0}"),
            None => String::new(),
        });
    }

    fn print_line(&self, first: &str, cell: impl Fn(&str) -> String) {
        let cells: String = self.engines.iter().map(|engine| format!(" {:>11} |", cell(engine))).collect();
        println!("| {first:16} |{cells}");
    }
}
