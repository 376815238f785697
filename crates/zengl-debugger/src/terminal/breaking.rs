//! The commands `break` and `delete`.

use std::fmt::Write;
use std::path::Path;

use zengl_vm::{Result, fault};

use super::Stop;
use crate::breakpoints::Breakpoint;
use crate::lines::Line;

impl Stop<'_> {
    /// `PLACE [hits N] [if EXPR] [log TEXT]`
    pub(super) fn add_breakpoint(&mut self, text: &str) -> Result<String> {
        fn split<'t>(text: &'t str, word: &str) -> (&'t str, Option<&'t str>) {
            text.split_once(word).map_or((text, None), |(before, after)| (before.trim(), Some(after.trim())))
        }
        let (text, message) = split(text, " log ");
        let (text, condition) = split(text, " if ");
        let (place, first_hit) = split(text, " hits ");
        let mut point = match Breakpoint::on_function(&self.session.script, place) {
            Some(point) => point,
            None => {
                let line = self.session.script.stops.line_with_code(self.parse_line(place)?);
                Breakpoint::on_line(line.ok_or_else(|| fault!("there is no code on or after line {place}"))?)
            }
        };
        point.first_hit = first_hit.map_or(Ok(1), str::parse).map_err(|_| fault!("`hits` needs a number"))?;
        (point.condition, point.message) = (condition.map(str::to_owned), message.map(str::to_owned));
        let description = self.describe_breakpoint(&point);
        Ok(format!("Breakpoint {} at {description}\n", self.session.breakpoints.add(point)))
    }

    /// `LINE`, in the file of the selected call, or `FILE:LINE`.
    pub(super) fn parse_line(&self, place: &str) -> Result<Line> {
        let (file, number) = match place.rsplit_once(':') {
            Some((name, number)) => {
                let file = self.session.script.find_file(Path::new(name));
                (file.ok_or_else(|| fault!("the program has no file `{name}`"))?, number)
            }
            None => (self.line_of(self.frame).file, place),
        };
        Ok(Line {
            file,
            number: number.parse().map_err(|_| fault!("`{place}` is neither a line nor a function"))?,
        })
    }

    fn describe_breakpoint(&self, point: &Breakpoint) -> String {
        let first_hit = (point.first_hit > 1).then(|| point.first_hit.to_string());
        let clauses = [("hits", &first_hit), ("if", &point.condition), ("log", &point.message)];
        clauses.iter().fold(self.session.script.place(point.line), |mut text, (word, clause)| {
            clause.iter().for_each(|clause| _ = write!(text, " {word} {clause}"));
            text
        })
    }

    pub(super) fn list_breakpoints(&self) -> String {
        let points = &self.session.breakpoints.numbered;
        let line = |(number, point)| {
            format!("{number}  {}  (hits so far: {})\n", self.describe_breakpoint(point), point.hits)
        };
        if points.is_empty() { "No breakpoints.\n".to_owned() } else { points.iter().map(line).collect() }
    }

    pub(super) fn delete_breakpoints(&mut self, numbers: &str) -> Result<String> {
        let points = &mut self.session.breakpoints.numbered;
        if numbers.is_empty() {
            points.clear();
        }
        for word in numbers.split_whitespace() {
            let removed = word.parse().ok().and_then(|number| points.remove(&number));
            removed.ok_or_else(|| fault!("there is no breakpoint {word}"))?;
        }
        Ok(String::new())
    }
}
