//! Loads files and pastes them: once if they define something, and else for each `inc`.

use std::path::{Path, PathBuf};

use zengl_bytecode::Constant;

use super::Lexer;
use crate::{Content, Diagnostic, Files, Name, SOURCE_LIMIT, Span, Token, TokenKind, decode};

/// What is known of a file that has been loaded.
pub(super) struct Pasted {
    /// One that could not be decoded gives no tokens.
    is_malformed: bool,
    pub is_being_read: bool,
    /// Whether it defines a function, class, struct or constant, as far as it has been read.
    pub defines: bool,
}

impl Pasted {
    pub fn note_definitions(&mut self, tokens: &[Token]) {
        let is_definition = |three: &[Token]| {
            let is_struct = three[0].is(Name::STRUCT)
                && !matches!(three[2].kind, TokenKind::Semicolon | TokenKind::Comma);
            three[1].kind == TokenKind::Name
                && (is_struct || matches!(three[0].kind, TokenKind::Fun | TokenKind::Class))
        };
        self.defines = self.defines || tokens.windows(3).any(is_definition);
    }
}

impl Lexer<'_> {
    pub(super) fn include(&mut self, written: Token, from: usize, files: &dyn Files) -> Option<Diagnostic> {
        let token = self.tokens.expand(written);
        let Some(Constant::String(bytes)) = token.kind.is_literal().then(|| self.tokens.value(token)) else {
            return Some(Diagnostic::error(token.span, "expected a path").help("write `inc 'PATH';`"));
        };
        let path = files.folder_of(&self.sources.files()[from].path).join(&*String::from_utf8_lossy(bytes));
        let identity = files.identity(&path);
        let file = match self.by_identity.get(&identity) {
            Some(&file) => file,
            None => match files.read(&path) {
                Ok(content) => self.load(&path, identity, content),
                Err(error) => {
                    let message = format!("cannot include `{}`: {error}", path.display());
                    let help = "a relative path starts at the folder of the file that holds the `inc`";
                    return Some(Diagnostic::error(token.span, message).help(help));
                }
            },
        };
        self.tokens.includes.push((token.span, file));
        self.paste(file, token.span);
        None
    }

    /// Decodes a file and adds it to the sources.
    pub(super) fn load(&mut self, path: &Path, identity: PathBuf, content: Content) -> usize {
        let too_large = content.as_bytes().len() > SOURCE_LIMIT;
        let (text, malformed_as) = match content {
            _ if too_large => (String::new(), None),
            Content::Text(text) => (text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text), None),
            Content::Bytes(bytes) => {
                let decoded = decode(bytes, self.options.encoding);
                (decoded.text, decoded.malformed.then_some(decoded.encoding))
            }
        };
        let index = self.sources.add(path.to_owned(), text);
        let file = &self.sources.files()[index];
        if too_large {
            self.diagnostics.push(over_the_limit(Span { start: file.start, end: file.start }));
        }
        if let Some(encoding) = malformed_as {
            let start = file.start + file.text.find('\u{fffd}').unwrap_or(0) as u32;
            let span = Span { start, end: start + '\u{fffd}'.len_utf8() as u32 };
            self.diagnostics.push(
                Diagnostic::error(span, format!("this file is not valid {}", encoding.name()))
                    .help("name the file's encoding, as in `--encoding gbk`, or save it as UTF-8"),
            );
        }
        self.pasted.push(Pasted {
            is_malformed: malformed_as.is_some(),
            is_being_read: false,
            defines: false,
        });
        self.by_identity.insert(identity, index);
        index
    }

    /// Goes on with the tokens of `file`, which the `inc` at `span` asks for.
    pub(super) fn paste(&mut self, file: usize, span: Span) {
        let pasted = &mut self.pasted[file];
        if pasted.is_malformed || pasted.defines {
            return;
        }
        if pasted.is_being_read {
            return self.circles.push((span, file));
        }
        self.bytes_pasted += self.sources.files()[file].text.len();
        if self.bytes_pasted > SOURCE_LIMIT {
            self.diagnostics.push(over_the_limit(span));
            return self.reading.clear();
        }
        pasted.is_being_read = true;
        self.reading.push((file, 0));
    }

    /// A circle is no mistake if the file is pasted only once, which shows only when all of it has been read.
    pub(super) fn report_circles(&mut self) {
        for &(span, file) in self.circles.iter().filter(|circle| !self.pasted[circle.1].defines) {
            let path = self.sources.files()[file].path.display();
            self.diagnostics.push(
                Diagnostic::error(span, format!("`{path}` includes itself"))
                    .label("this file is still being read")
                    .help("remove one `inc` from the circle"),
            );
        }
    }
}

fn over_the_limit(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("the script and its includes are larger than {} MiB", SOURCE_LIMIT >> 20))
        .help("keep data in files that the script reads when it runs")
}
