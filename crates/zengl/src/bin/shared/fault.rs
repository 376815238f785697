//! Reports a run-time error: its place, the source line if that is at hand, and the calls that led there.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Snippet};
use zengl_vm::{Fault, FaultKind, Frame};

use super::failure::{Failure, draw};

/// How many lines a long backtrace keeps at its inner and at its outer end.
const KEPT: (usize, usize) = (10, 4);

/// Finds the text of a source file by the name that the program has for it.
pub type SourceText<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Reports `fault` if there is something to say. `folder` is where the program's file names start.
pub fn report(fault: &Fault, folder: &Path, source: SourceText) -> Failure {
    let chain: Vec<&Fault> = std::iter::successors(Some(fault), |fault| fault.earlier()).collect();
    for fault in chain.into_iter().rev() {
        if !matches!(fault.kind(), FaultKind::Exit(_) | FaultKind::OutputClosed) {
            report_one(fault, folder, source);
        }
    }
    match fault.kind() {
        FaultKind::Exit(status) => Failure::Status(status),
        FaultKind::Interrupted => Failure::Status(super::stopping::status()),
        _ => Failure::REPORTED,
    }
}

fn report_one(fault: &Fault, folder: &Path, source: SourceText) {
    let mut message = Group::with_title(Level::ERROR.primary_title(fault.message()));
    let place = fault.backtrace().next().and_then(|frame| frame.place);
    let text = place.and_then(|(file, ..)| source(file));
    if let Some((file, line, column)) = place {
        let (path, line, column) = (folder.join(file).display().to_string(), line as usize, column as usize);
        let marked = text.as_ref().and_then(|text| {
            let text = text.trim_start_matches('\u{feff}').lines().nth(line.checked_sub(1)?)?;
            let (start, first) = text.char_indices().nth(column.checked_sub(1)?)?;
            let word = text[start..].find(|each: char| !each.is_alphanumeric() && each != '_');
            Some((text, start..start + word.unwrap_or(text.len() - start).max(first.len_utf8())))
        });
        message = match marked {
            Some((text, span)) => message.element(
                Snippet::source(text)
                    .line_start(line)
                    .path(path)
                    .annotation(AnnotationKind::Primary.span(span)),
            ),
            None => message.element(Origin::path(path).line(line).char_column(column)),
        };
    }
    if fault.backtrace().len() > usize::from(place.is_some()) {
        message = message.element(Level::NOTE.with_name("backtrace").message(backtrace(fault, folder)));
    }
    draw(message);
}

fn backtrace(fault: &Fault, folder: &Path) -> String {
    // Equal frames in a row, as recursion makes them, share a line.
    let mut runs: Vec<(Frame, usize)> = Vec::new();
    for frame in fault.backtrace() {
        match runs.last_mut() {
            Some((last, count)) if *last == frame => *count += 1,
            _ => runs.push((frame, 1)),
        }
    }
    let line = |&(frame, count): &(Frame, usize)| {
        let place = if frame.place.is_some() {
            folder.join(frame.to_string()).display().to_string()
        } else {
            frame.to_string()
        };
        let repeats = if count > 1 { format!(" ({count} times)") } else { String::new() };
        format!("in {} at {place}{repeats}", frame.function.unwrap_or("the top level"))
    };
    let (inner, rest) = runs.split_at(runs.len().min(KEPT.0));
    let (hidden, outer) = rest.split_at(rest.len().saturating_sub(KEPT.1));
    let gap = (!hidden.is_empty())
        .then(|| format!("... {} more calls ...", hidden.iter().map(|run| run.1).sum::<usize>()));
    inner.iter().map(line).chain(gap).chain(outer.iter().map(line)).collect::<Vec<_>>().join("\n")
}
