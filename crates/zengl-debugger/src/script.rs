//! A script under the debugger: its code, and the source and symbols that the code came from.

use std::path::Path;
use std::sync::Arc;

use zengl_bytecode::{Address, FunctionId, Instruction, LineEntry, Variable, Verified};
use zengl_compiler::{Analysis, Disk, Files, Options, SourceFile};

/// What the debuggers need to know of a script.
pub struct Script {
    pub(crate) analysis: Analysis,
    pub(crate) options: Options,
    pub(crate) code: Arc<Verified>,
    /// By address: the line, if a stop there would make sense to a reader of the source.
    stops: Vec<Option<Line>>,
}

/// A file of the program, and a line in it counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Line {
    pub file: u32,
    pub number: u32,
}

impl From<LineEntry> for Line {
    fn from(entry: LineEntry) -> Self {
        Self { file: entry.file, number: entry.line }
    }
}

impl Script {
    /// `code` has been assembled from `analysis`, which was made with `options`.
    pub fn new(analysis: Analysis, options: Options, code: Arc<Verified>) -> Self {
        let program = code.program();
        let stops = (0..).zip(&program.code).map(|(address, instruction)| {
            use Instruction::{DefaultArgument, End, FunctionEntry, Jump, PushLocal};
            let entry = program.line_at(address)?;
            let is_plumbing = match instruction {
                // A jump stands for a statement only when that is `break` or `continue`.
                Jump(_) => !is_jump_statement(&analysis, entry),
                FunctionEntry(_) | DefaultArgument(..) | PushLocal | End => true,
                _ => false,
            };
            (!is_plumbing && code.shape_at(address).is_some()).then(|| entry.into())
        });
        Self { stops: stops.collect(), analysis, options, code }
    }

    pub(crate) fn stop_at(&self, address: Address) -> Option<Line> {
        self.stops[address as usize]
    }

    pub(crate) fn line_at(&self, address: Address) -> Line {
        self.code.program().line_at(address).map_or(Line { file: 0, number: 1 }, Line::from)
    }

    /// The first line with code at or after `wanted`, in the same file.
    pub(crate) fn line_with_code(&self, wanted: Line) -> Option<Line> {
        self.stops.iter().flatten().copied().filter(|line| line.file == wanted.file && *line >= wanted).min()
    }

    /// Where a call of the function first stops.
    pub(crate) fn start_of(&self, name: &str) -> Option<Address> {
        let entry = self.code.program().functions.iter().find(|function| function.name == name)?.entry;
        let mut address = self.code.function(self.code.function_at(entry)?).body;
        // A loop may begin with a jump to its test.
        if let (None, Instruction::Jump(target)) =
            (self.stop_at(address), self.code.program().code[address as usize])
        {
            address = target;
        }
        Some(address)
    }

    pub(crate) fn source(&self, file: u32) -> &SourceFile {
        &self.analysis.syntax.sources.files()[file as usize]
    }

    pub(crate) fn text(&self, line: Line) -> Option<&str> {
        text_of(&self.analysis, line)
    }

    /// `file:line`
    pub(crate) fn place(&self, line: Line) -> String {
        format!("{}:{}", self.code.program().files[line.file as usize], line.number)
    }

    /// The file at `path`, or else the one whose path ends so.
    pub(crate) fn find_file(&self, path: &Path) -> Option<u32> {
        let (files, identity) = (self.analysis.syntax.sources.files(), Disk.identity(path));
        let exact = files.iter().position(|file| Disk.identity(&file.path) == identity);
        exact.or_else(|| files.iter().position(|file| file.path.ends_with(path))).map(|index| index as u32)
    }

    pub(crate) fn function_name(&self, function: FunctionId) -> &str {
        let names = self.code.program().function_at(self.code.function(function).entry);
        names.filter(|_| function != FunctionId::TOP_LEVEL).map_or("the top level", |names| &names.name)
    }

    /// A function's parameters and locals. Those of the top level are the globals.
    pub(crate) fn variables(&self, id: FunctionId) -> Vec<(&str, Variable)> {
        let (program, function) = (self.code.program(), self.code.function(id));
        if id == FunctionId::TOP_LEVEL {
            return program.globals.iter().map(String::as_str).zip((0..).map(Variable::Global)).collect();
        }
        let names = program.function_at(function.entry).map_or("", |names| &names.variables);
        let places =
            (0..function.parameters).map(Variable::Argument).chain((0..function.locals).map(Variable::Local));
        names.split(' ').zip(places).collect()
    }
}

fn text_of(analysis: &Analysis, line: Line) -> Option<&str> {
    let file = &analysis.syntax.sources.files()[line.file as usize];
    let range = file
        .line_range((line.number as usize).checked_sub(1)?)
        .filter(|range| range.start < file.text.len())?;
    Some(file.text[range].trim_end())
}

fn is_jump_statement(analysis: &Analysis, entry: LineEntry) -> bool {
    let line = text_of(analysis, entry.into()).unwrap_or_default();
    let from_column = line.chars().skip((entry.column as usize).saturating_sub(1));
    matches!(&*from_column.take_while(char::is_ascii_lowercase).collect::<String>(), "break" | "continue")
}
