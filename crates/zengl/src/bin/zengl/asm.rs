//! `zengl asm`.

use std::io;
use std::path::PathBuf;

use clap::Args;
use zengl_bytecode::file;
use zengl_bytecode::listing::{ListingError, assemble};
use zengl_compiler::{Diagnostic, Encoding, Sources, Span, decode};

use crate::shared::failure::{Failure, Outcome, has_colour, tell};
use crate::{output, source};

#[derive(Args, Debug)]
pub struct Asm {
    /// The listing, or - for standard input
    #[arg(value_name = "FILE.zla")]
    file: PathBuf,
    /// Where to write [default: FILE.zlc]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The encoding of a listing without a byte-order mark, such as gbk [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = source::encoding)]
    encoding: Option<&'static Encoding>,
}

impl Asm {
    pub fn execute(self) -> Outcome {
        let destination = output::destination(self.output.as_deref(), &self.file, "zlc")?;
        if self.file.extension().is_some_and(|extension| extension == "zl") {
            let name = self.file.display();
            let help = format!("compile it with `zengl compile {name}`");
            return Err(Failure::with_help(format!("`{name}` is a script, not a listing"), help));
        }
        let (name, content) = source::read(&self.file)?;
        let decoded = decode(content.as_bytes().to_vec(), self.encoding);
        let assembled =
            match decoded.text.lines().position(|line| decoded.malformed && line.contains('\u{fffd}')) {
                Some(index) => {
                    let message = format!(
                        "this is not valid {}; name the encoding with --encoding",
                        decoded.encoding.name()
                    );
                    Err(ListingError { line: index + 1, message })
                }
                None => assemble(&decoded.text),
            };
        match assembled {
            Ok(verified) => {
                output::write_result(&destination, &file::encode(verified.program()), [&*self.file])
            }
            Err(error) => Err(report(error, name, decoded.text)),
        }
    }
}

fn report(error: ListingError, name: PathBuf, text: String) -> Failure {
    let mut sources = Sources::default();
    sources.add(name, text);
    let line = sources.files()[0].line_range(error.line - 1).unwrap_or_default();
    let diagnostic =
        Diagnostic::error(Span { start: line.start as u32, end: line.end as u32 }, error.message);
    tell(&(diagnostic.render(&sources, has_colour(&io::stderr())) + "\n"));
    Failure::REPORTED
}
