//! `zengl check`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use zengl_compiler::{Diagnostic, Disk, Label, Severity, Sources};
use zengl_editor::{Library, check};

use crate::output;
use crate::shared::failure::{Failure, Outcome};
use crate::source::{self, SourceFlags};

#[derive(Args, Debug)]
pub struct Check {
    /// Scripts, folders of scripts, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// How to report
    #[arg(long, value_enum, default_value_t = MessageFormat::Human, value_name = "FORMAT")]
    message_format: MessageFormat,
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum MessageFormat {
    /// With the source line, on standard error
    Human,
    /// One object a line, on standard output
    Json,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let library = self.source.library();
        source::for_each_script(&self.paths, |path| self.check_script(path, &library))
    }

    fn check_script(&self, path: &Path, library: &Library) -> Outcome {
        let (name, content) = source::read_script(path)?;
        let syntax = check(&name, content, library, &Disk).syntax;
        let diagnostics = &syntax.diagnostics;
        match self.message_format {
            MessageFormat::Human => source::report(&syntax),
            MessageFormat::Json => output::print(|out| {
                diagnostics
                    .as_slice()
                    .iter()
                    .try_for_each(|each| writeln!(out, "{}", as_json(each, &syntax.sources)))
            })?,
        }
        let is_denied = self.deny_warnings && diagnostics.count(Severity::Warning) > 0;
        if diagnostics.has_errors() || is_denied { Err(Failure::REPORTED) } else { Ok(()) }
    }
}

fn as_json(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let place = |label: &Label| {
        let (start, end) = (sources.position(label.span.start), sources.position(label.span.end));
        json!({
            "file": sources.file(label.span).path.to_string_lossy(),
            "line": start.line,
            "column": start.column,
            "end_line": end.line,
            "end_column": end.column,
            "label": label.text,
        })
    };
    let mut object = place(&diagnostic.primary);
    object["severity"] = if diagnostic.severity == Severity::Error { "error" } else { "warning" }.into();
    object["message"] = diagnostic.message.as_str().into();
    object["help"] = diagnostic.help.as_deref().into();
    object["related"] = diagnostic.related.iter().map(place).collect();
    object
}
