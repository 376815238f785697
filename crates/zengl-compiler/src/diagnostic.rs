//! Errors and warnings as data, and the one place that draws them.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Sources, Span};

/// How many errors, and how many warnings, are kept. Nobody reads more, and drawing them takes time.
const MOST_KEPT: usize = 100;

/// Whether a diagnostic stops the compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// No program is made.
    Error,
    /// The program is made, but probably does not do what was meant.
    Warning,
}

/// A remark on a piece of source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The piece.
    pub span: Span,
    /// May be empty.
    pub text: String,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub primary: Label,
    /// Other places that have a part in it.
    pub related: Vec<Label>,
    /// What to do.
    pub help: Option<String>,
    /// Whether more text at the end of the script could put it right, so that a prompt should read on.
    pub awaits_more: bool,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let primary = Label { span, text: String::new() };
        Self {
            severity: Severity::Error,
            message: message.into(),
            primary,
            related: Vec::new(),
            help: None,
            awaits_more: false,
        }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Words the mark under the place.
    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.primary.text = text.into();
        self
    }

    /// Marks another place.
    pub fn related(mut self, span: Span, text: impl Into<String>) -> Self {
        self.related.push(Label { span, text: text.into() });
        self
    }

    /// Says what to do.
    pub fn help(self, text: impl Into<String>) -> Self {
        self.maybe_help(Some(text.into()))
    }

    /// Says what to do if there is something to say, and else keeps the earlier help.
    pub fn maybe_help(mut self, text: Option<String>) -> Self {
        self.help = text.or(self.help);
        self
    }

    pub(crate) fn awaiting_more(self, awaits_more: bool) -> Self {
        Self { awaits_more, ..self }
    }

    /// The diagnostic as a terminal shows it, without a final line end.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        // Only the lines concerned are handed over, so that drawing does not grow with the file.
        let line_of = |label: &Label| {
            let file = sources.file(label.span);
            (sources.index_at(label.span.start), file.line_of(file.range(label.span).start))
        };
        let labels: Vec<&Label> = std::iter::once(&self.primary).chain(&self.related).collect();
        let near = |a: (usize, usize), b: (usize, usize)| a.0 == b.0 && a.1.abs_diff(b.1) < 1000;
        let (together, apart): (Vec<_>, Vec<_>) =
            labels.into_iter().partition(|label| near(line_of(label), line_of(&self.primary)));
        for labels in std::iter::once(together).chain(apart.into_iter().map(|label| vec![label])) {
            let file = sources.file(labels[0].span);
            let lines = || labels.iter().map(|label| line_of(label).1);
            let range = |line: Option<usize>| line.and_then(|line| file.line_range(line)).unwrap_or_default();
            let (start, end) = (range(lines().min()).start, range(lines().max()).end);
            let mut snippet = Snippet::source(&file.text[start..end])
                .line_start(lines().min().unwrap_or(0) + 1)
                .path(file.path.to_string_lossy());
            for label in &labels {
                let primary = std::ptr::eq(*label, &self.primary);
                let kind = if primary { AnnotationKind::Primary } else { AnnotationKind::Context };
                let (marked, line) = (file.range(label.span), range(Some(line_of(label).1)));
                let mark = kind.span(marked.start.min(line.end) - start..marked.end.min(line.end) - start);
                snippet =
                    snippet.annotation(if label.text.is_empty() { mark } else { mark.label(&label.text) });
            }
            group = group.element(snippet);
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        (if colour { Renderer::styled() } else { Renderer::plain() }).render(&[group])
    }
}

/// The errors and warnings of a compile.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    /// By severity, including those not kept.
    counts: [usize; 2],
}

impl Diagnostics {
    /// Adds one.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.push_with(diagnostic.severity, || diagnostic);
    }

    /// Adds one that is costly to word, and words it only if it will be kept.
    pub fn push_with(&mut self, severity: Severity, make: impl FnOnce() -> Diagnostic) {
        self.counts[severity as usize] += 1;
        if self.counts[severity as usize] <= MOST_KEPT {
            self.kept.push(make());
        }
    }

    /// How many of this severity were found.
    pub fn count(&self, severity: Severity) -> usize {
        self.counts[severity as usize]
    }

    /// Whether another of this severity would be kept, and so is worth a suggestion.
    pub(crate) fn has_room(&self, severity: Severity) -> bool {
        self.count(severity) < MOST_KEPT
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }

    /// Those that were kept.
    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.kept
    }

    /// Drops those that are not wanted.
    pub fn retain(&mut self, mut is_wanted: impl FnMut(&Diagnostic) -> bool) {
        self.kept.retain(|diagnostic| {
            let stays = is_wanted(diagnostic);
            self.counts[diagnostic.severity as usize] -= usize::from(!stays);
            stays
        });
    }

    /// Puts them in order of position.
    pub fn sort(&mut self) {
        self.kept.sort_by_key(|diagnostic| diagnostic.primary.span.start);
    }

    /// All of them as a terminal shows them.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let mut parts: Vec<String> =
            self.kept.iter().map(|each| each.render(sources, colour) + "\n").collect();
        let dropped = self.counts.iter().sum::<usize>() - self.kept.len();
        if dropped > 0 {
            parts.push(format!("note: {dropped} more are not shown\n"));
        }
        parts.join("\n")
    }
}

/// "did you mean ...?", if one of `known` is close to `name`.
pub fn did_you_mean<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    const LONGEST_COMPARED: usize = 80;
    let lower = name.to_lowercase();
    let allowed = lower.chars().count() / 3;
    let scored = known.into_iter().filter_map(|other| {
        let text = other.as_ref();
        // `strlen` is what `bltStrLen` is called elsewhere.
        let (prefix, rest) = text.split_at_checked(text.len().saturating_sub(name.len())).unwrap_or_default();
        if name.len() >= 4
            && (1..=4).contains(&prefix.len())
            && rest.starts_with(char::is_uppercase)
            && rest.eq_ignore_ascii_case(name)
        {
            return Some((allowed.min(1), other));
        }
        let comparable = text != name && text.len().abs_diff(name.len()) <= allowed * 3;
        let distance = (comparable && name.len() <= LONGEST_COMPARED)
            .then(|| strsim::osa_distance(&lower, &text.to_lowercase()))?;
        (distance <= allowed).then_some((distance, other))
    });
    let (_, closest) = scored.min_by_key(|(distance, _)| *distance)?;
    Some(format!("did you mean `{}`?", closest.as_ref()))
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}
