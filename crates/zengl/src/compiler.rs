//! Compiles source for a host.

use std::io;
use std::path::{Component, Path, PathBuf};

use zengl_bytecode::Constant;
use zengl_compiler::{Content, Disk, Encoding, Files, ModuleFunction, Options, Severity};

use crate::program::unreadable;
use crate::{AsModule, Diagnostic, Error, ErrorKind, Place, Program, Result, Value};

/// Turns source into a [`Program`]. It knows the standard modules, and is told of the host's.
pub struct Compiler {
    options: Options,
    includes: Option<Includes>,
}

struct Includes(Box<Resolve>);
type Resolve = dyn Fn(&Path) -> io::Result<Content>;

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// A compiler for scripts that use the standard modules.
    pub fn new() -> Self {
        let mut compiler = Self { options: Options::default(), includes: None };
        zengl_modules::MODULES.iter().for_each(|module| compiler.declare(module));
        let values =
            zengl_modules::DEFINES.iter().map(|&(name, value)| (name.to_owned(), Constant::Integer(value)));
        compiler.options.values.extend(values);
        compiler
    }

    /// Makes a host module's functions known, so that calls of them are checked and earn no warning.
    pub fn module(&mut self, module: &impl AsModule) -> &mut Self {
        self.declare(&module.as_module().raw);
        self
    }

    fn declare(&mut self, module: &zengl_vm::Module) {
        for function in module.functions.iter() {
            let (min_arguments, max_arguments) = (function.min_arguments, function.max_arguments);
            let known = ModuleFunction { module: module.name.to_string(), min_arguments, max_arguments };
            self.options.functions.insert(function.name.to_string(), known);
        }
    }

    /// Gives `def X ___NAME___;` its value. Anything but null, a bool, a number or a string leaves the name undefined.
    pub fn define(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        match value.into() {
            Value::Null => self.options.define(name, Constant::Null),
            Value::Bool(truth) => self.options.define(name, Constant::Bool(truth)),
            Value::Int(n) => self.options.define(name, Constant::Integer(n)),
            Value::Float(x) => self.options.define(name, Constant::Float(x)),
            Value::String(text) => self.options.define(name, Constant::String(text.into())),
            _ => {}
        }
        self
    }

    /// Reads source that has no byte-order mark in this encoding, such as `gbk`, and not as UTF-8.
    pub fn encoding(&mut self, label: &str) -> Result<&mut Self> {
        let unknown = || {
            Error::of_kind(ErrorKind::NotFound, format!("`{label}` is not an encoding, such as utf-8 or gbk"))
        };
        self.options.encoding =
            Some(Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?);
        Ok(self)
    }

    /// Has `resolve` supply the text of each `inc`. It gets the path joined to the folder of the including file.
    pub fn includes(&mut self, resolve: impl Fn(&Path) -> io::Result<String> + 'static) -> &mut Self {
        self.includes = Some(Includes(Box::new(move |path| resolve(path).map(Content::Text))));
        self
    }

    /// The same, for bytes that are still to be decoded.
    pub fn include_bytes(&mut self, resolve: impl Fn(&Path) -> io::Result<Vec<u8>> + 'static) -> &mut Self {
        self.includes = Some(Includes(Box::new(move |path| resolve(path).map(Content::Bytes))));
        self
    }

    /// Compiles `source`, which messages call `name`. It can include only what [`Self::includes`] supplies.
    pub fn compile(&self, name: impl AsRef<Path>, source: impl Into<Vec<u8>>) -> Result<Program> {
        let refusal = Includes(Box::new(|_| Err(io::Error::other("the host supplies no files to include"))));
        self.compile_content(name.as_ref(), Content::Bytes(source.into()), &refusal)
    }

    /// Compiles a file. What it includes comes from the disk, unless [`Self::includes`] has been called.
    pub fn compile_file(&self, path: impl AsRef<Path>) -> Result<Program> {
        let path = path.as_ref();
        self.compile_content(path, Disk.read(path).map_err(|error| unreadable(path, &error))?, &Disk)
    }

    fn compile_content(&self, path: &Path, content: Content, fallback: &dyn Files) -> Result<Program> {
        let files = self.includes.as_ref().map_or(fallback, |includes| includes);
        let compiled = zengl_compiler::compile(path, content, &self.options, files);
        let messages = compiled.messages(false);
        let locate = |found: &zengl_compiler::Diagnostic| {
            let position = compiled.sources.position(found.primary.span.start);
            let file = compiled.sources.file(found.primary.span).path.display().to_string();
            let place = Place { function: None, file, line: position.line, column: position.column };
            let (message, help) = (found.message.clone(), found.help.clone());
            Diagnostic { is_error: found.severity == Severity::Error, message, help, place }
        };
        let diagnostics = compiled.diagnostics.as_slice().iter().map(locate).collect();
        match compiled.program {
            Some(program) => {
                Ok(Program { warnings: messages, diagnostics, ..Program::verified(program, path)? })
            }
            None => Err(Error::with_diagnostics(ErrorKind::Compile, messages, diagnostics)),
        }
    }

    /// For the command-line tools, which drive the stages of the compiler themselves.
    #[doc(hidden)]
    pub fn into_options(self) -> Options {
        self.options
    }
}

impl Files for Includes {
    fn read(&self, path: &Path) -> io::Result<Content> {
        self.0(&self.identity(path))
    }

    fn folder_of(&self, path: &Path) -> PathBuf {
        path.parent().map(Path::to_owned).unwrap_or_default()
    }

    /// The host's files need not be on a disk, so `.` and `..` are resolved in the text alone.
    fn identity(&self, path: &Path) -> PathBuf {
        path.components().fold(PathBuf::new(), |mut whole, part| {
            match part {
                Component::ParentDir if whole.file_name().is_some() => _ = whole.pop(),
                Component::CurDir => {}
                _ => whole.push(part),
            }
            whole
        })
    }
}
