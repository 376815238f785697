//! The commands that show calls, variables, registers and source.

use zengl_bytecode::{Address, FunctionId, Variable};
use zengl_vm::{Result, fault};

use super::Stop;
use crate::lines::Line;
use crate::show::{self, BRIEF, TERSE};

const LISTED_LINES: u32 = 10;
const LONGEST_BACKTRACE: usize = 40;

impl Stop<'_> {
    pub(super) fn call(&self, frame: usize) -> (FunctionId, Address) {
        self.vm.calls().nth(frame).expect("only an active call is selected")
    }

    pub(super) fn line_of(&self, frame: usize) -> Line {
        self.session.script.line_at(self.call(frame).1)
    }

    /// `file:line in function(a = 1)`
    pub(super) fn describe_frame(&self, frame: usize) -> String {
        let (script, (function, _)) = (&self.session.script, self.call(frame));
        let place = script.place(self.line_of(frame));
        if function == FunctionId::TOP_LEVEL {
            return place;
        }
        let parameters = script
            .variables(function)
            .into_iter()
            .filter(|(_, place)| matches!(place, Variable::Argument(_)));
        let argument = |(name, place)| {
            format!(
                "{name} = {}",
                show::variable(&self.vm, self.vm.variable(frame, place).unwrap_or_default(), TERSE)
            )
        };
        format!(
            "{place} in {}({})",
            script.function_name(function),
            parameters.map(argument).collect::<Vec<_>>().join(", ")
        )
    }

    fn source_line(&self, line: Line) -> Option<String> {
        let marker = if line == self.line_of(self.frame) { '>' } else { ' ' };
        let text = format!("{marker}{:4} | {}", line.number, self.session.script.text(line)?);
        Some(text.trim_end().to_owned() + "\n")
    }

    pub(super) fn current_line(&self) -> String {
        self.source_line(self.line_of(self.frame)).unwrap_or_default()
    }

    pub(super) fn next_instruction(&self) -> String {
        format!("next: {}\n", show::instruction(self.session.script.code.program(), self.call(0).1))
    }

    pub(super) fn backtrace(&self) -> String {
        let count = self.vm.calls().len();
        let line = |frame| format!("#{frame}  {}\n", self.describe_frame(frame));
        let more =
            (count > LONGEST_BACKTRACE).then(|| format!("... {} more calls\n", count - LONGEST_BACKTRACE));
        (0..count.min(LONGEST_BACKTRACE)).map(line).chain(more).collect()
    }

    pub(super) fn select(&mut self, frame: Option<usize>) -> Result<String> {
        let count = self.vm.calls().len();
        self.frame = frame
            .filter(|&frame| frame < count)
            .ok_or_else(|| fault!("the frames are 0 to {}", count - 1))?;
        self.listed_to = None;
        Ok(format!("#{}  {}\n{}", self.frame, self.describe_frame(self.frame), self.current_line()))
    }

    pub(super) fn variables(&self, function: FunctionId) -> Result<String> {
        let line = |(name, place)| {
            Ok(format!(
                "{name} = {}\n",
                show::variable(&self.vm, self.vm.variable(self.frame, place)?, BRIEF)
            ))
        };
        let variables = self.session.script.variables(function);
        if variables.is_empty() {
            Ok("No variables.\n".to_owned())
        } else {
            variables.into_iter().map(line).collect()
        }
    }

    pub(super) fn registers(&self) -> String {
        let registers = show::registers(&self.vm, BRIEF).map(|(name, held)| format!("{name} = {held}"));
        format!("{}{}\nstack: {}\n", self.next_instruction(), registers.join("  "), show::stack(&self.vm, 12))
    }

    pub(super) fn list(&mut self, place: &str) -> Result<String> {
        let around =
            |line: Line| Line { number: line.number.saturating_sub(LISTED_LINES / 2).max(1), ..line };
        let script = &self.session.script;
        let first = match script.start_of(place) {
            Some(start) => around(script.line_at(start)),
            None if place.is_empty() => self.listed_to.unwrap_or(around(self.line_of(self.frame))),
            None => around(self.parse_line(place)?),
        };
        let end = first.number.saturating_add(LISTED_LINES);
        let text: String =
            (first.number..end).filter_map(|number| self.source_line(Line { number, ..first })).collect();
        self.listed_to = Some(Line { number: end, ..first });
        if text.is_empty() { Err(fault!("the file ends before line {}", first.number)) } else { Ok(text) }
    }
}
