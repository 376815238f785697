//! `zengl check`.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use zengl_compiler::{Diagnostic, Diagnostics, Disk, Files, Label, Severity, Sources, Syntax};
use zengl_editor::check;

use crate::output;
use crate::shared::compiled::folder_of;
use crate::shared::failure::{Failure, Outcome, has_colour, tell};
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

/// What is kept of a script's analysis until all have been read.
struct Checked {
    sources: Sources,
    diagnostics: Diagnostics,
    /// The real path of each of its files. The script's own is first.
    files: Vec<PathBuf>,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let mut scripts = Vec::new();
        let reading = source::for_each_script(&self.paths, |path| {
            let (name, content) = source::read_script(path)?;
            let Syntax { sources, diagnostics, .. } =
                check(&name, content, &self.source.library(folder_of(path))?, &Disk).syntax;
            let files = source::paths(&sources).map(|path| Disk.identity(path)).collect();
            scripts.push(Checked { sources, diagnostics, files });
            Ok(())
        });
        let (mut reported, mut has_failed) = (HashSet::new(), false);
        for Checked { sources, diagnostics, files } in whole_programs(&scripts) {
            let mut fresh = diagnostics.clone();
            fresh.retain(|Diagnostic { primary, message, .. }| {
                let file = sources.index_at(primary.span.start);
                reported.insert((&files[file], sources.files()[file].range(primary.span), message.clone()))
            });
            self.report(&fresh, sources)?;
            has_failed |=
                diagnostics.has_errors() || self.deny_warnings && diagnostics.count(Severity::Warning) > 0;
        }
        reading.and(if has_failed { Err(Failure::REPORTED) } else { Ok(()) })
    }

    fn report(&self, diagnostics: &Diagnostics, sources: &Sources) -> Outcome {
        match self.message_format {
            MessageFormat::Human => tell(&diagnostics.render(sources, has_colour(&io::stderr()))),
            MessageFormat::Json => output::print(|out| {
                diagnostics.as_slice().iter().try_for_each(|each| writeln!(out, "{}", as_json(each, sources)))
            })?,
        }
        Ok(())
    }
}

/// Leaves out each file that is checked as part of another. Files that only include each other all stay.
fn whole_programs(scripts: &[Checked]) -> impl Iterator<Item = &Checked> {
    let included: HashSet<_> = scripts.iter().flat_map(|script| &script.files[1..]).collect();
    let outermost = scripts.iter().filter(|script| !included.contains(&script.files[0]));
    let covered: HashSet<_> = outermost.flat_map(|script| &script.files[1..]).collect();
    scripts.iter().filter(move |script| !covered.contains(&script.files[0]))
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
