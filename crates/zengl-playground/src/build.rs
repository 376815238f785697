//! From the editor's text, be it a script or a listing, to code or to problems.

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use wasm_bindgen::JsError;
use zengl_bytecode::listing::assemble;
use zengl_bytecode::{Verified, verify};
use zengl_compiler::{Analysis, Content, Diagnostic, Files, NodeKind, Origin, Severity, SourceFile};
use zengl_editor::{Library, check};
use zengl_explorer::Exploration;

pub const NAME: &str = "main.zl";

/// The standard modules that need an operating system, or a library written in C.
const NATIVE_MODULES: [&str; 4] = ["pcre", "ffi", "file", "http"];

pub struct Build {
    pub problems: Vec<Problem>,
    pub analysis: Option<Analysis>,
    code: Option<Arc<Verified>>,
    origins: Vec<Origin>,
}

#[derive(Serialize)]
pub struct Problem {
    /// A line from 1, and an offset in it in UTF-16 units.
    from: [usize; 2],
    to: [usize; 2],
    severity: &'static str,
    message: String,
}

struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path) -> io::Result<Content> {
        Err(io::Error::other("the playground has no files to include"))
    }
}

impl Build {
    pub fn new(text: &str, is_listing: bool) -> Self {
        if is_listing { Self::of_listing(text) } else { Self::of_script(text) }
    }

    fn of_listing(text: &str) -> Self {
        let (code, problems) = match assemble(text) {
            Ok(code) => (Some(Arc::new(code)), Vec::new()),
            Err(error) => {
                let (from, to) = ([error.line, 0], [error.line, usize::MAX]);
                (None, vec![Problem { from, to, severity: "error", message: error.message }])
            }
        };
        Self { problems, analysis: None, code, origins: Vec::new() }
    }

    fn of_script(text: &str) -> Self {
        let modules =
            zengl_modules::MODULES.iter().map(|module| (module.name.to_string(), module.doc)).collect();
        let library =
            Library { options: zengl::Compiler::new().into_options(), modules, ..Library::default() };
        let mut analysis = check(Path::new(NAME), Content::Text(text.to_owned()), &library, &NoFiles);
        let diagnostics = absent_modules(&analysis);
        let syntax = &mut analysis.syntax;
        if !diagnostics.is_empty() {
            // Any warnings about their functions would only hide the cause.
            syntax.diagnostics.retain(|each| each.severity == Severity::Error);
            syntax.diagnostics.extend(diagnostics);
            syntax.diagnostics.sort();
        }
        let problem = |diagnostic| Problem::new(diagnostic, &syntax.sources.files()[0]);
        let problems = syntax.diagnostics.as_slice().iter().map(problem).collect();
        let (program, origins) = analysis.assemble_with_origins().unzip();
        let code = program.and_then(|program| verify(program).ok()).map(Arc::new);
        Self { problems, analysis: Some(analysis), code, origins: origins.unwrap_or_default() }
    }

    /// The code, or else the first error.
    pub fn code(&self) -> Result<Arc<Verified>, JsError> {
        self.code.clone().ok_or_else(|| match self.problems.iter().find(|each| each.severity == "error") {
            Some(Problem { from: [line, _], message, .. }) => {
                JsError::new(&format!("line {line}: {message}"))
            }
            None => JsError::new("the compiler's code does not verify"),
        })
    }

    pub fn exploration(&self) -> Option<Exploration<'_>> {
        let source = self.analysis.as_ref().map(|analysis| (analysis, &self.origins[..]));
        Some(Exploration { program: self.code.as_ref()?, source, heat: None })
    }
}

/// Why a browser has no module of this name, if it is a standard one.
pub fn absence(module: &str) -> Option<String> {
    NATIVE_MODULES
        .contains(&module)
        .then(|| format!("a browser cannot have the module `{module}`; install zengl to use it"))
}

fn absent_modules(Analysis { syntax, .. }: &Analysis) -> Vec<Diagnostic> {
    let uses = syntax.tree.nodes().filter(|(_, node)| node.kind == NodeKind::Use);
    let names = uses.flat_map(|(statement, _)| syntax.tree.children(statement));
    names
        .filter_map(|name| Some(Diagnostic::error(syntax.token(name).span, absence(syntax.text(name))?)))
        .collect()
}

impl Problem {
    fn new(diagnostic: &Diagnostic, file: &SourceFile) -> Self {
        let position = |index: usize| {
            let line = file.line_of(index);
            let before = file.text.get(file.line_starts[line] as usize..index).unwrap_or_default();
            [line + 1, before.encode_utf16().count()]
        };
        let Diagnostic { message, primary, help, .. } = diagnostic;
        let remarks = [message, &primary.text].into_iter().chain(help).filter(|text| !text.is_empty());
        Self {
            from: position(file.range(primary.span).start),
            to: position(file.range(primary.span).end),
            severity: if diagnostic.severity == Severity::Error { "error" } else { "warning" },
            message: remarks.map(String::as_str).collect::<Vec<_>>().join("\n"),
        }
    }
}
