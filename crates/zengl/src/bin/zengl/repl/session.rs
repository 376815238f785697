//! Compiles and runs one input after another.

use std::io;
use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;
use zengl_bytecode::listing::{VariableNames, instruction_text};
use zengl_bytecode::{Address, Instruction, Program, Variable};
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Analysis, KEYWORDS, NodeKind, Severity, Syntax, TokenKind, Tree};
use zengl_editor::{Library, warn_of_likely_mistakes};
use zengl_vm::{Fault, FaultKind, Vm};

use super::definitions::Definitions;
use super::files::Inputs;
use super::show::show;
use crate::shared::failure::{Failure, Outcome, has_colour, tell};
use crate::shared::fault;
use crate::shared::run_flags::verified;
use crate::shared::stopping;
use crate::source::{Includes, text_by_name};

const LAST_VALUE: &str = "_";
/// Module functions whose result says nothing.
const PROCEDURES: [&str; 4] = ["printf", "unset", "bltPrintArray", "free"];

pub struct Session {
    pub vm: Box<Vm>,
    /// Its globals are those that an input has set.
    pub library: Library,
    includes: Includes,
    definitions: Definitions,
    input_count: usize,
    /// Where the last input's code is in the loaded program.
    last_code: Range<Address>,
}

impl Session {
    pub fn new(mut vm: Box<Vm>, library: Library, includes: Includes) -> Outcome<Self> {
        let is_confined = vm.limits().sandbox;
        for module in zengl_modules::MODULES.iter().filter(|module| !(module.is_unsafe && is_confined)) {
            vm.use_module(module.name.as_bytes()).map_err(|fault| Failure::new(fault.message()))?;
        }
        Ok(Self {
            vm,
            library,
            includes,
            definitions: Definitions::default(),
            input_count: 0,
            last_code: 0..0,
        })
    }

    /// Whether an input has given `name` a meaning.
    pub fn defines(&self, name: &str) -> bool {
        self.library
            .options
            .globals
            .iter()
            .map(String::as_str)
            .chain(self.definitions.names())
            .any(|each| each == name)
    }

    fn note_set_globals(&mut self, Analysis { syntax, symbols }: &Analysis) {
        let set = symbols
            .variables
            .iter()
            .filter(|each| each.function.is_none() && each.usage.first_write.is_some());
        for name in set.map(|variable| &syntax.tokens.names[variable.name]) {
            self.note_set_global(name);
        }
    }

    fn note_set_global(&mut self, name: &str) {
        let globals = &mut self.library.options.globals;
        if !globals.iter().any(|known| known == name) {
            globals.push(name.to_owned());
        }
    }

    /// Compiles an input after the earlier ones, and reports what is wrong with it. Gives its first file's number too.
    fn compile(&mut self, text: &str) -> Option<(Analysis, Program, usize)> {
        self.input_count += 1;
        let name = format!("<input {}>", self.input_count);
        let mut inputs = Inputs { earlier: Vec::new(), name: &name, text, disk: &self.includes };
        let replaced = Definitions::of(&inputs.analyze(&mut self.library.options).syntax, 1, 0);
        let mut definitions = self.definitions.clone();
        let mut analysis = loop {
            inputs.earlier = definitions.files_without(&replaced);
            let analysis = inputs.analyze(&mut self.library.options);
            // A statement that has run already must not stand in the way of a new definition.
            let Syntax { diagnostics, sources, .. } = &analysis.syntax;
            let errors = diagnostics.as_slice().iter().filter(|each| each.severity == Severity::Error);
            let mut broken = errors.filter_map(|error| inputs.earlier_at(sources, error.primary.span.start));
            if !broken.any(|file| definitions.drop_statements_of(&file.name)) {
                break analysis;
            }
        };
        warn_of_likely_mistakes(&mut analysis, &self.library);
        let Syntax { diagnostics, sources, .. } = &analysis.syntax;
        for diagnostic in diagnostics.as_slice() {
            if diagnostic.severity == Severity::Error
                || sources.index_at(diagnostic.primary.span.start) >= inputs.first_new()
            {
                tell(&(diagnostic.render(sources, has_colour(&io::stderr())) + "\n"));
            }
        }
        let mut program = analysis.assemble()?;
        self.last_code = inputs.skip_earlier(&mut program)..program.code.len() as Address - 1;
        self.definitions = definitions;
        Some((analysis, program, inputs.first_new()))
    }

    /// Reports errors itself. It fails only if the prompt must end.
    pub fn evaluate(&mut self, input: String) -> Outcome {
        let Some((analysis, mut program, first_new)) = self.compile(&input) else { return Ok(()) };
        let syntax = &analysis.syntax;
        self.note_set_globals(&analysis);
        self.definitions.merge(Definitions::of(syntax, first_new, self.library.options.globals.len()));
        let result = self.prepare(&mut program, ends_in_value(&analysis, |name| self.defines(name)));
        if result.is_some() {
            self.note_set_global(LAST_VALUE);
        }

        let source = text_by_name(&syntax.sources, program.files.clone());
        let vm = &mut *self.vm;
        let orderly = stopping::on_termination(vm.interrupter());
        let outcome = vm.load(verified(program)?).and_then(|()| vm.run()).and_then(|()| match result {
            _ if vm.has_exited() => Err(Fault::exit(0)),
            Some(global) => {
                let value = vm.global(global)?;
                vm.caller().scope(|cx| value.get(cx).and_then(|value| show(cx, value)))
            }
            None => Ok(()),
        });
        drop(orderly);
        if let Some(status) = stopping::termination_status() {
            return Err(Failure::Status(status));
        }
        let Err(fault) = outcome else { return Ok(()) };
        let failure = fault::report(&fault, Path::new(""), &source);
        if matches!(fault.kind(), FaultKind::Exit(_)) || self.vm.has_output_failed() {
            Err(failure)
        } else {
            Ok(())
        }
    }

    /// Keeps the globals that this input does not mention, and stores its value in the global that it gives.
    fn prepare(&self, program: &mut Program, has_value: bool) -> Option<u32> {
        let mut globals: IndexSet<String> = program.globals.drain(..).collect();
        globals.extend(self.vm.program().program().globals.iter().cloned());
        let result = has_value.then(|| globals.insert_full(LAST_VALUE.to_owned()).0 as u32);
        program.globals.extend(globals);
        if let Some(global) = result {
            program.code.pop();
            program.code.extend([
                Instruction::Read,
                Instruction::Store(Variable::Global(global)),
                Instruction::End,
            ]);
        }
        result
    }

    pub fn last_listing(&self) -> String {
        let program = self.vm.program().program();
        let mut names = VariableNames::new(program);
        let line = |address| {
            let text =
                format!("{address} {};", instruction_text(program, *program.code.get(address as usize)?));
            Some(
                names
                    .next(address)
                    .map_or_else(|| format!("{text}\n"), |name| format!("{text:<28} // {name}\n")),
            )
        };
        self.last_code.clone().filter_map(line).collect()
    }

    /// All that can be completed.
    pub fn names(&self) -> Vec<String> {
        let program = self.vm.program().program();
        let functions = program
            .functions
            .iter()
            .map(|function| &function.name)
            .chain(self.library.options.functions.keys());
        let modules = self.vm.modules().iter().map(|module| &*module.name);
        let names =
            program.globals.iter().chain(functions).map(String::as_str).chain(self.definitions.names());
        let mut names: Vec<_> =
            names.chain(modules).chain(KEYWORDS.map(|keyword| keyword.0)).map(String::from).collect();
        names.retain(|name| !name.starts_with('<'));
        names.sort();
        names.dedup();
        names
    }
}

/// Whether the last statement is an expression that is there for its value, which it leaves in AX.
fn ends_in_value(Analysis { syntax, symbols }: &Analysis, is_set: impl Fn(&str) -> bool) -> bool {
    let tree = &syntax.tree;
    let last = tree.children(Tree::ROOT).last();
    let last = last.filter(|&last| {
        tree[last].kind == NodeKind::Evaluate && syntax.sources.index_at(syntax.token(last).span.start) > 0
    });
    last.and_then(|last| tree[last].child).is_some_and(|value| {
        match (tree[value].kind, symbols.meaning(value)) {
            (NodeKind::Assign | NodeKind::Update(_) | NodeKind::CoalesceAssign | NodeKind::Unpack, _) => {
                false
            }
            // The warning says all there is to say of a misspelt name.
            (NodeKind::Variable, Meaning::Variable(_)) => is_set(syntax.text(value)),
            (NodeKind::Call | NodeKind::MethodCall, Meaning::Function(id)) => {
                let function = tree[symbols.functions[id as usize].node];
                let returns_value = |id| {
                    syntax.tokens[id].kind == TokenKind::Return
                        && syntax.tokens[id + 1].kind != TokenKind::Semicolon
                };
                (function.token..function.last_token).any(returns_value)
            }
            (NodeKind::Call, _) => !PROCEDURES.contains(&syntax.text(value)),
            _ => true,
        }
    })
}
