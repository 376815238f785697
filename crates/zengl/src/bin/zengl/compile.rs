//! `zengl compile`.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use zengl_bytecode::file;
use zengl_bytecode::listing::Listing;
use zengl_compiler::Analysis;

use crate::shared::failure::{Failure, Outcome};
use crate::source::{self, SourceFlags};
use crate::{disasm, output};

#[derive(Args, Debug)]
pub struct Compile {
    /// The script, or - for standard input
    #[arg(value_name = "FILE.zl")]
    file: PathBuf,
    /// Where to write [default: FILE.zlc, or standard output with --emit]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Print this stage, and write no .zlc
    #[arg(long, value_enum, value_name = "STAGE")]
    emit: Option<Stage>,
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Stage {
    /// The tokens, after `def` and `inc`
    Tokens,
    /// The syntax tree
    Ast,
    /// Variables with their addresses, functions with their entries, classes and structs
    Symbols,
    /// The listing
    Asm,
    /// Each function as register code, and as the optimiser sees it before it has run
    #[cfg(feature = "jit")]
    Ir,
}

impl Compile {
    pub fn execute(self) -> Outcome {
        let analysis = self.source.analyze(&self.file)?;
        let program = analysis.assemble().ok_or(Failure::REPORTED);
        let show = |text: &dyn Display| self.show(&analysis, text);
        match self.emit {
            // These two are worth seeing when there are errors, too.
            Some(Stage::Tokens) => show(&analysis.syntax.token_dump()).and(program.map(drop)),
            Some(Stage::Ast) => show(&analysis.syntax.tree_dump()).and(program.map(drop)),
            Some(Stage::Symbols) => show(&analysis.symbol_dump(&program?)),
            Some(Stage::Asm) if self.output.is_some() => show(&Listing::new(&program?)),
            Some(Stage::Asm) => show(&disasm::listing_for(&io::stdout(), &program?)),
            #[cfg(feature = "jit")]
            Some(Stage::Ir) => show(&intermediate_code(program?)?),
            None => {
                let path = output::destination(self.output.as_deref(), &self.file, "zlc")?;
                let sources = analysis.into_sources();
                output::write_result(&path, &file::encode(&program?), source::paths(&sources))
            }
        }
    }

    fn show(&self, analysis: &Analysis, text: &dyn Display) -> Outcome {
        match &self.output {
            Some(path) => output::write_result(
                path,
                text.to_string().as_bytes(),
                source::paths(&analysis.syntax.sources),
            ),
            None => output::print(|out| write!(out, "{text}")),
        }
    }
}

#[cfg(feature = "jit")]
fn intermediate_code(program: zengl_bytecode::Program) -> Outcome<String> {
    let mut vm = zengl_vm::Vm::new();
    zengl_modules::install(&mut vm);
    let described = vm
        .load(crate::shared::run_flags::verified(program)?)
        .and_then(|()| zengl_jit::describe_program(&mut vm));
    described.map_err(|fault| Failure::new(fault.to_string()))
}
