//! The formatter. It changes only the white space between tokens, so it cannot change what a script means.
//!
//! Each statement gets a line. Inside a statement the author's line breaks stay, and a run of blank
//! lines becomes one. A formatted string stays as it is.

mod roles;

use roles::{Line, Role, Spacing};
use zengl_compiler::{SourceFile, Syntax, Token, TokenKind};

const INDENT: &str = "    ";
/// Beyond this, indenting would only make the output grow with the square of the nesting.
const DEEPEST_INDENT: usize = 32;

/// The script in the standard style, or `None` if it has errors. `syntax` must be unexpanded.
pub fn format(syntax: &Syntax) -> Option<String> {
    if syntax.diagnostics.has_errors() {
        return None;
    }
    let file = &syntax.sources.files()[0];

    let mut printer = Printer {
        file,
        out: String::with_capacity(file.text.len()),
        line_end: if uses_crlf(syntax) { "\r\n" } else { "\n" },
        previous: None,
        depth: 0,
        line_depth: 0,
        brackets: Vec::new(),
        functions: Vec::new(),
    };
    let tokens = &syntax.tokens;
    let mut asides: Vec<Token> = tokens.comments.iter().chain(&tokens.directives).copied().collect();
    asides.sort_by_key(|token| token.span.start);
    let mut asides = asides.into_iter().peekable();
    let mut code = tokens.list.iter().copied().zip(roles::of(syntax));
    while let Some((mut token, role)) = code.next() {
        while let Some(aside) =
            asides.next_if(|aside| token.kind == TokenKind::End || aside.span < token.span)
        {
            printer.aside(aside, token, role);
        }
        if token.kind == TokenKind::FormatStart {
            token.span.end = end_of_string(code.by_ref().map(|(token, _)| token));
            while asides.next_if(|aside| aside.span.start < token.span.end).is_some() {}
        }
        if token.kind != TokenKind::End {
            printer.code(token, role);
        }
    }
    if !printer.out.is_empty() {
        printer.out.push_str(printer.line_end);
    }
    Some(printer.out)
}

/// The first line end between tokens decides, since those inside strings and comments stay as they are.
fn uses_crlf(Syntax { sources, tokens, .. }: &Syntax) -> bool {
    let file = &sources.files()[0];
    let all = tokens.list.iter().chain(&tokens.comments).chain(&tokens.directives);
    let mut spans: Vec<_> = all
        .map(|token| file.range(token.span))
        .filter(|range| file.text[range.clone()].contains('\n'))
        .collect();
    spans.sort_by_key(|range| range.start);
    let is_between = |index: &usize| {
        spans[..spans.partition_point(|range| range.start <= *index)]
            .last()
            .is_none_or(|range| range.end <= *index)
    };
    let ends = file.line_starts[1..].iter().map(|&start| start as usize - 1);
    ends.clone().find(is_between).or(ends.clone().next()).is_some_and(|end| file.text[..end].ends_with('\r'))
}

/// Passes the rest of a formatted string, and gives where it ends.
fn end_of_string(mut rest: impl Iterator<Item = Token>) -> u32 {
    let mut open = 1;
    let last = rest.find(|token| {
        open +=
            i32::from(token.kind == TokenKind::FormatStart) - i32::from(token.kind == TokenKind::FormatEnd);
        open == 0
    });
    last.expect("the lexer gives only whole strings").span.end
}

/// The statement that an anonymous function interrupts.
struct Interrupted {
    /// That of the line with the `fun`.
    line_depth: usize,
    depth: usize,
    brackets: Vec<usize>,
}

struct Printer<'a> {
    file: &'a SourceFile,
    out: String,
    line_end: &'static str,
    previous: Option<(Token, Spacing)>,
    /// That of the current statement.
    depth: usize,
    /// That of the current line.
    line_depth: usize,
    /// For each open bracket, the depth of the line on which it opened.
    brackets: Vec<usize>,
    /// For each open anonymous function.
    functions: Vec<Interrupted>,
}

impl<'a> Printer<'a> {
    fn text(&self, token: Token) -> &'a str {
        &self.file.text[self.file.range(token.span)]
    }

    /// How many line ends the source has just before `token`.
    fn breaks_before(&self, token: Token) -> usize {
        let from = self.previous.map_or(0, |(previous, _)| self.file.range(previous.span).end);
        self.file.text[from..self.file.range(token.span).start].matches('\n').count()
    }

    /// The width of the white space just before `token`, back to the start of its line.
    fn source_indent(&self, token: Token) -> usize {
        let before = self.file.text[..self.file.range(token.span).start].bytes().rev();
        before
            .map_while(|byte| {
                [(b' ', 1), (b'\t', INDENT.len())].iter().find(|each| each.0 == byte).map(|each| each.1)
            })
            .sum()
    }

    fn continuation_depth(&self) -> usize {
        self.brackets.last().unwrap_or(&self.depth) + 1
    }

    fn depth_of(&self, line: Line) -> usize {
        self.functions.last().map_or(0, |function| function.line_depth) + line.depth
    }

    fn code(&mut self, token: Token, role: Role) {
        let closes =
            matches!(token.kind, TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace);
        let after_comment = self.previous.is_some_and(|(previous, _)| previous.kind == TokenKind::Comment);
        let keeps_break =
            self.breaks_before(token) > 0 && (token.kind != TokenKind::Semicolon || after_comment);
        self.depth = role.line.map_or(self.depth, |line| self.depth_of(line));
        let continued = keeps_break.then(|| self.continuation_depth() - usize::from(closes));
        self.put(token, role.spacing, role.line.map(|_| self.depth).or(continued));
        if closes {
            self.brackets.pop();
        } else if matches!(token.kind, TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace) {
            self.brackets.push(self.line_depth);
        } else if role.bounds_function && token.kind == TokenKind::Fun {
            let brackets = std::mem::take(&mut self.brackets);
            self.functions.push(Interrupted { line_depth: self.line_depth, depth: self.depth, brackets });
        } else if let Some(function) = self.functions.pop_if(|_| role.bounds_function) {
            (self.depth, self.brackets) = (function.depth, function.brackets);
        }
    }

    /// Prints a comment, or a token of a `def` or `inc`, that stands before the code token `next`.
    fn aside(&mut self, token: Token, next: Token, role: Role) {
        let depth = match role.line {
            None => self.continuation_depth(),
            // Before `else` or `case`, the author's indentation tells which side a comment belongs to.
            Some(line) if line.divides && self.source_indent(token) <= self.source_indent(next) => {
                self.depth_of(line)
            }
            Some(line) => self.depth_of(line) + usize::from(line.follows_block),
        };
        let is_directive = matches!(token.kind, TokenKind::Def | TokenKind::Inc);
        let starts_line =
            self.previous.is_none() || self.breaks_before(token) > 0 || (is_directive && role.line.is_some());
        let spacing =
            if matches!(token.kind, TokenKind::Operator(_)) { Spacing::Prefix } else { Spacing::Usual };
        self.put(token, spacing, starts_line.then_some(depth));
    }

    /// Prints `token`, on a new line if it is given a depth.
    fn put(&mut self, token: Token, spacing: Spacing, depth: Option<usize>) {
        match (self.previous, depth) {
            (None, _) => {}
            (Some(_), Some(depth)) => {
                self.out.push_str(&self.line_end.repeat(self.breaks_before(token).clamp(1, 2)));
                self.out.push_str(&INDENT.repeat(depth.min(DEEPEST_INDENT)));
                self.line_depth = depth;
            }
            (Some(previous), None) if self.has_space(previous, (token, spacing)) => self.out.push(' '),
            _ => {}
        }
        self.out.push_str(self.text(token));
        self.previous = Some((token, spacing));
    }

    fn has_space(
        &self,
        (left, left_spacing): (Token, Spacing),
        (right, right_spacing): (Token, Spacing),
    ) -> bool {
        use TokenKind::*;
        match (left.kind, right.kind) {
            (_, Comment) => true,
            (_, CloseParen | CloseBracket | CloseBrace | Comma | Semicolon | Dot | Arrow) => false,
            (OpenParen | OpenBracket | OpenBrace | Dot | Arrow, _) => false,
            (Name | If | Elif | For | While | DoWhile | Switch | Fun | Catch, OpenParen) => {
                left_spacing == Spacing::Spaced
            }
            // `- -a` must not become `--a`.
            _ if left_spacing == Spacing::Prefix => {
                self.text(left).ends_with('-') && self.text(right).starts_with('-')
            }
            _ => right_spacing != Spacing::Suffix,
        }
    }
}
