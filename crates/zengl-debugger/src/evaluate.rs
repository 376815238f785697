//! Evaluates an expression in a stopped call.
//!
//! The expression becomes the body of a function at the end of the script, so it sees the script's functions,
//! classes and constants. The call's variables are that function's arguments, and come back beside its result.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::io;
use std::path::Path;
use std::sync::Arc;

use zengl_bytecode::{FunctionId, Instruction as I, Variable, Verified, verify};
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Content, Event, Files, NodeKind, Severity, compile};
use zengl_vm::module::{Array, Caller, Root, Value};
use zengl_vm::{Result, fault};

use crate::Script;

const FUNCTION: &str = "__debugger";

/// Keeps what it has compiled, since a condition is evaluated again and again.
#[derive(Default)]
pub struct Evaluator(HashMap<(FunctionId, String), Arc<Verified>>);

impl Evaluator {
    /// `frame` counts from the innermost call. Without one, it is the top level.
    pub fn evaluate(
        &mut self,
        vm: &mut Caller,
        script: &Script,
        frame: Option<usize>,
        expression: &str,
    ) -> Result<Root> {
        let frame = frame.unwrap_or(vm.calls().len().saturating_sub(1));
        let (function, _) = vm.calls().nth(frame).ok_or_else(|| fault!("there is no frame {frame}"))?;
        let locals = if function == FunctionId::TOP_LEVEL { Vec::new() } else { script.variables(function) };
        let key = (function, expression.to_owned());
        if !self.0.contains_key(&key) {
            let code = compile_source(script, &wrap(script, function, &locals, expression))?;
            self.0.insert(key.clone(), code);
        }
        let held = locals.iter().map(|&(_, place)| {
            Ok(vm.variable(frame, place)?.unwrap_or_else(|| vm.inspect(|cx| cx.root(Value::NULL))))
        });
        let arguments = held.collect::<Result<Vec<Root>>>()?;
        let code = &self.0[&key];
        let results = vm.evaluate(code.clone(), FUNCTION, &arguments)?;
        let result =
            |vm: &Caller, index| vm.inspect(|cx| Ok(cx.root(results.get_as::<Array>(cx)?.get(index)?)));
        for parameter in written_parameters(code) {
            let value: Result<Root> = result(vm, u64::from(parameter) + 1);
            vm.set_variable(frame, locals[parameter as usize].1, &value?)?;
        }
        result(vm, 0)
    }
}

fn written_parameters(code: &Verified) -> BTreeSet<u32> {
    let addresses =
        code.function_named(FUNCTION.as_bytes()).into_iter().flat_map(|id| code.body(id)).cloned().flatten();
    let written = addresses.filter_map(|address| match code.program().code[address as usize] {
        I::Load(..) | I::Print(_) | I::GetElement(_) | I::PeekElement(_) | I::CaptureValue(_) => None,
        other => other.variable(),
    });
    written.filter_map(|place| if let Variable::Argument(n) = place { Some(n) } else { None }).collect()
}

fn wrap(script: &Script, function: FunctionId, locals: &[(&str, Variable)], expression: &str) -> String {
    let names: Vec<&str> = locals.iter().map(|&(name, _)| name).collect();
    let mut source = format!("{}\nfun {FUNCTION}({})\n", script.source(0).text, names.join(", "));
    // Only words of the expression: another global's name may have become a constant since.
    let words: Vec<&str> = expression.split(|each: char| !each.is_alphanumeric() && each != '_').collect();
    for global in &script.code.program().globals {
        if words.contains(&global.as_str()) && !names.contains(&global.as_str()) {
            _ = writeln!(source, "global {global};");
        }
    }
    let (declarations, expression) = (declarations(script, function), expression.trim_end_matches(';'));
    format!("{source}{declarations}return [({expression}\n), {}];endfun", names.join(", "))
}

/// The class and struct declarations of the variables that a function has or captures.
fn declarations(script: &Script, function: FunctionId) -> String {
    let (syntax, symbols) = (&script.analysis.syntax, &script.analysis.symbols);
    let owner =
        (function.0 as usize).checked_sub(1).and_then(|index| symbols.functions_in_code_order().nth(index));
    let captures = owner.map_or(&[][..], |owner| &symbols.functions[owner as usize].captures);
    let mut text = String::new();
    for event in syntax.tree.walk() {
        let Event::Enter(node) = event else { continue };
        let (NodeKind::Declare, Meaning::Type(of)) = (syntax.tree[node].kind, symbols.meaning(node)) else {
            continue;
        };
        for declared in syntax.tree.children(node) {
            if let Meaning::Variable(id) = symbols.meaning(declared)
                && (captures.contains(&id)
                    || owner.is_some() && symbols.variables[id as usize].function == owner)
            {
                _ = writeln!(
                    text,
                    "{} {};",
                    &syntax.tokens.names[symbols.type_name(of)],
                    syntax.text(declared)
                );
            }
        }
    }
    text
}

/// The files that the script was compiled from. The disk may have changed since, or be closed by the sandbox.
struct Included<'a>(&'a Script);

impl Files for Included<'_> {
    fn read(&self, path: &Path) -> io::Result<Content> {
        let file = self.0.analysis.syntax.sources.files().iter().find(|file| file.path == path);
        file.map(|file| Content::Text(file.text.clone()))
            .ok_or_else(|| io::Error::other("an expression cannot include files"))
    }
}

fn compile_source(script: &Script, source: &str) -> Result<Arc<Verified>> {
    let compiled =
        compile(&script.source(0).path, Content::Text(source.to_owned()), &script.options, &Included(script));
    let Some(program) = compiled.program else {
        let first = compiled.diagnostics.as_slice().iter().find(|found| found.severity == Severity::Error);
        return Err(fault!("{}", first.map_or("this is not an expression", |error| &error.message)));
    };
    verify(program).map(Arc::new).map_err(|error| fault!("{error}"))
}
