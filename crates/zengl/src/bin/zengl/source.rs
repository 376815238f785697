//! Reading scripts, and the flags of every command that does.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use zengl_bytecode::Constant;
use zengl_bytecode::file::MAGIC;
use zengl_compiler::{
    Analysis, Content, Disk, Encoding, Files, Options, Sources, Syntax, analyze, host_value, is_name,
};
use zengl_editor::{FunctionManual, Library, warn_of_likely_mistakes};
use zengl_modules::MODULES;

use crate::host;
use crate::shared::compiled::folder_of;
use crate::shared::confinement::Confinement;
use crate::shared::failure::{Failure, Outcome, has_colour, tell};
use crate::shared::run_flags::RunFlags;

#[derive(Args, Debug)]
#[command(next_help_heading = "Reading source")]
pub struct SourceFlags {
    /// The encoding of files without a byte-order mark, such as gbk [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// The value of `def X ___NAME___;`: a number, true, false or null if it reads as one, else a string
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    definitions: Vec<(String, Constant)>,
}

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label such as utf-8, gbk, big5 or utf-16le")
}

fn definition(text: &str) -> Result<(String, Constant), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| is_name(name)).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), host_value(value)))
}

impl SourceFlags {
    /// These flags, and what the compiler must know of the standard modules.
    pub fn options(&self) -> Options {
        let mut options = Options { encoding: self.encoding, ..zengl::Compiler::new().into_options() };
        self.definitions.iter().for_each(|(name, value)| options.define(name, value.clone()));
        options
    }

    /// The same, with the modules' documentation, and the host's modules for scripts in `folder`.
    pub fn library(&self, folder: &Path) -> Outcome<Library> {
        let manual = |function: &zengl_vm::ModuleFunction| {
            (
                function.name.to_string(),
                FunctionManual { parameters: function.parameters, text: function.markdown() },
            )
        };
        let mut library = Library {
            options: self.options(),
            modules: MODULES.iter().map(|module| (module.name.to_string(), module.doc)).collect(),
            functions: MODULES.iter().flat_map(|module| module.functions.iter()).map(manual).collect(),
        };
        host::declare(&mut library, folder).map(|()| library)
    }

    /// Reads and analyses a script that any host may run, and reports its errors and warnings.
    pub fn analyze(&self, path: &Path) -> Outcome<Analysis> {
        let (name, content) = read_script(path)?;
        let mut library = self.bare_library();
        host::declare(&mut library, folder_of(path))?;
        Ok(analyze_and_report(&name, content, &library, &Disk))
    }

    /// The same, for a script that is to run here, under `flags`.
    pub fn analyze_to_run(&self, path: &Path, flags: &RunFlags) -> Outcome<Analysis> {
        let (name, content) = read_script(path)?;
        Ok(self.analyze_content(&name, content, flags))
    }

    pub fn analyze_content(&self, name: &Path, content: Content, flags: &RunFlags) -> Analysis {
        analyze_and_report(name, content, &self.bare_library(), &Includes(flags.confinement(name)))
    }

    /// Without the documentation, which takes time to prepare.
    pub fn bare_library(&self) -> Library {
        Library { options: self.options(), ..Library::default() }
    }
}

fn analyze_and_report(name: &Path, content: Content, library: &Library, files: &dyn Files) -> Analysis {
    let mut analysis = analyze(name, content, &library.options, files);
    warn_of_likely_mistakes(&mut analysis, library);
    report(&analysis.syntax);
    analysis
}

/// The disk, or the part of it that the sandbox allows.
pub struct Includes(pub Option<Confinement>);

impl Files for Includes {
    fn read(&self, path: &Path) -> io::Result<Content> {
        match &self.0 {
            Some(confinement) => Disk.read(&confinement.resolve(path)?),
            None => Disk.read(path),
        }
    }
}

/// Prints the errors and warnings.
pub fn report(syntax: &Syntax) {
    tell(&syntax.diagnostics.render(&syntax.sources, has_colour(&io::stderr())));
}

/// A text file, or standard input for `-`, with the name that messages give it.
pub fn read(path: &Path) -> Outcome<(PathBuf, Content)> {
    let (name, content) = match path == Path::new("-") {
        true => (Path::new("<stdin>"), Content::read(io::stdin().lock(), 0)),
        false => (path, Disk.read(path)),
    };
    let content = content.map_err(|error| Failure::file("read", name, &error))?;
    if content.as_bytes().starts_with(MAGIC) {
        let name = name.display();
        let help = format!("run it with `zenglrun {name}`, or list it with `zengl disasm {name}`");
        return Err(Failure::with_help(format!("`{name}` is a compiled program"), help));
    }
    Ok((name.to_owned(), content))
}

/// As [`read`], for a command that takes no listing.
pub fn read_script(path: &Path) -> Outcome<(PathBuf, Content)> {
    if path.extension().is_some_and(|extension| extension == "zla") {
        let name = path.display();
        let help = format!("assemble it with `zengl asm {name}`");
        return Err(Failure::with_help(format!("`{name}` is a listing, not a script"), help));
    }
    read(path)
}

pub fn paths(sources: &Sources) -> impl Iterator<Item = &Path> {
    sources.files().iter().map(|file| file.path.as_path())
}

/// Finds the text of a file for a run-time error, given the program's names for the files.
pub fn text_by_name(sources: &Sources, names: Vec<String>) -> impl Fn(&str) -> Option<String> {
    move |name| names.iter().position(|other| other == name).map(|index| sources.files()[index].text.clone())
}

/// Acts on each file, and on each script in each folder. One that fails does not stop the others.
pub fn for_each_script(paths: &[PathBuf], mut act: impl FnMut(&Path) -> Outcome) -> Outcome {
    let mut status = 0;
    for path in paths {
        let scripts =
            if path.is_dir() { zengl_editor::scripts_in(path).collect() } else { vec![Ok(path.clone())] };
        for script in scripts {
            let outcome =
                script.map_err(|error| Failure::file("search", path, &error)).and_then(|script| act(&script));
            status = status.max(outcome.err().map_or(0, Failure::report));
        }
    }
    if status == 0 { Ok(()) } else { Err(Failure::Status(status)) }
}
