//! When a running program has come to a new line.
//!
//! A call *reaches* a line when it comes from another line, or starts to repeat part of this one. Steps and
//! breakpoints act only then, so the return from an inner call does not hit a breakpoint a second time.

use zengl_bytecode::{Address, Instruction, LineEntry, Verified};
use zengl_compiler::Sources;

/// A file of the program, and a line in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    /// An index into the program's files.
    pub file: u32,
    /// Counted from 1.
    pub number: u32,
}

impl From<LineEntry> for Line {
    fn from(entry: LineEntry) -> Self {
        Self { file: entry.file, number: entry.line }
    }
}

impl Line {
    pub(crate) fn text(self, sources: &Sources) -> Option<&str> {
        let file = sources.files().get(self.file as usize)?;
        let range = file.line_range((self.number as usize).checked_sub(1)?)?;
        (range.start < file.text.len()).then(|| file.text[range].trim_end())
    }
}

/// By address: the line, if a stop there would make sense to a reader of the source.
pub struct Stops(Vec<Option<Line>>);

impl Stops {
    /// `sources` is empty for code that comes from a listing.
    pub fn new(code: &Verified, sources: &Sources) -> Self {
        let program = code.program();
        let stops = (0..).zip(&program.code).map(|(address, instruction)| {
            use Instruction::{DefaultArgument, End, FunctionEntry, Jump, PushLocal};
            let entry = program.line_at(address)?;
            let is_plumbing = match instruction {
                // A jump stands for a statement only when that is `break` or `continue`.
                Jump(_) => !is_jump_statement(sources, entry),
                FunctionEntry(_) | DefaultArgument(..) | PushLocal | End => true,
                _ => false,
            };
            (!is_plumbing && code.shape_at(address).is_some()).then(|| entry.into())
        });
        Self(stops.collect())
    }

    /// The line of a stop at `address`.
    pub fn at(&self, address: Address) -> Option<Line> {
        self.0[address as usize]
    }

    /// The first line with code at or after `wanted`, in the same file.
    pub fn line_with_code(&self, wanted: Line) -> Option<Line> {
        self.0.iter().flatten().copied().filter(|line| line.file == wanted.file && *line >= wanted).min()
    }
}

fn is_jump_statement(sources: &Sources, entry: LineEntry) -> bool {
    let line = Line::from(entry).text(sources).unwrap_or_default();
    let from_column = line.chars().skip((entry.column as usize).saturating_sub(1));
    matches!(&*from_column.take_while(char::is_ascii_lowercase).collect::<String>(), "break" | "continue")
}

/// For each active call, outermost first: the line that it is on.
#[derive(Default)]
pub struct Visits(Vec<Option<Visit>>);

/// The instructions of a line that a call has run since it came there.
#[derive(Clone, Copy)]
struct Visit {
    line: Line,
    first: Address,
    last: Address,
}

/// A call has reached a line.
pub struct Arrival {
    /// The line.
    pub line: Line,
    /// Whether it is the first that this call reaches.
    pub starts_call: bool,
}

impl Visits {
    /// Must be told of every instruction before it runs, with the number of active calls.
    pub fn pass(
        &mut self,
        code: &Verified,
        stops: &Stops,
        address: Address,
        depth: usize,
    ) -> Option<Arrival> {
        self.0.resize(depth, None);
        let visit = self.0.last_mut()?;
        if let Instruction::FunctionEntry(_) = code.program().code[address as usize] {
            *visit = None;
        }
        let line = stops.at(address)?;
        let (starts_call, on_same_line) = (visit.is_none(), visit.filter(|before| before.line == line));
        let first = on_same_line.map_or(address, |before| before.first.min(address));
        *visit = Some(Visit { line, first, last: address });
        let reaches_line = on_same_line.is_none_or(|before| (before.first..=before.last).contains(&address));
        reaches_line.then_some(Arrival { line, starts_call })
    }
}
