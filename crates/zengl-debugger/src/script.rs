//! A script under the debugger: its code, and the source and symbols that the code came from.

use std::path::Path;
use std::sync::Arc;

use zengl_bytecode::{Address, FunctionId, Instruction, Variable, Verified};
use zengl_compiler::{Analysis, Disk, Files, Options, SourceFile};

use crate::lines::{Line, Stops};

/// What the debuggers need to know of a script.
pub struct Script {
    pub(crate) analysis: Analysis,
    pub(crate) options: Options,
    pub(crate) code: Arc<Verified>,
    pub(crate) stops: Stops,
}

impl Script {
    /// `code` has been assembled from `analysis`, which was made with `options`.
    pub fn new(analysis: Analysis, options: Options, code: Arc<Verified>) -> Self {
        Self { stops: Stops::new(&code, &analysis.syntax.sources), analysis, options, code }
    }

    pub(crate) fn line_at(&self, address: Address) -> Line {
        self.code.program().line_at(address).map_or(Line { file: 0, number: 1 }, Line::from)
    }

    /// Where a call of the function first stops.
    pub(crate) fn start_of(&self, name: &str) -> Option<Address> {
        let entry = self.code.program().functions.iter().find(|function| function.name == name)?.entry;
        let mut address = self.code.function(self.code.function_at(entry)?).body;
        // A loop may begin with a jump to its test.
        if let (None, Instruction::Jump(target)) =
            (self.stops.at(address), self.code.program().code[address as usize])
        {
            address = target;
        }
        Some(address)
    }

    pub(crate) fn source(&self, file: u32) -> &SourceFile {
        &self.analysis.syntax.sources.files()[file as usize]
    }

    pub(crate) fn text(&self, line: Line) -> Option<&str> {
        line.text(&self.analysis.syntax.sources)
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

    pub(crate) fn variables(&self, id: FunctionId) -> Vec<(&str, Variable)> {
        let mut variables = variables(&self.code, id);
        variables.retain(|(name, _)| !name.starts_with('<'));
        variables
    }
}

/// A function's parameters, locals and captures, with those that the compiler adds. The top level's are the globals.
pub fn variables(code: &Verified, id: FunctionId) -> Vec<(&str, Variable)> {
    let (program, function) = (code.program(), code.function(id));
    if id == FunctionId::TOP_LEVEL {
        return program.globals.iter().map(String::as_str).zip((0..).map(Variable::Global)).collect();
    }
    let names = program.function_at(function.entry).map_or("", |names| &names.variables);
    let places =
        (0..function.parameters).map(Variable::Argument).chain((0..function.locals).map(Variable::Local));
    let places = places.chain((0..function.captures).map(Variable::Capture));
    names.split(' ').chain(std::iter::repeat("")).zip(places).collect()
}
