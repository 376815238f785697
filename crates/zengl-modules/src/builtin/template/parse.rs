//! Parses a template into a flat list of nodes. A section knows where it ends, so nothing recurses.

use crate::MAX_NESTING;
use memchr::memmem;
use std::ops::Range;
use zengl_vm::module::Context;
use zengl_vm::{Fault, Result};

/// A part of the template's text.
pub type Span = Range<usize>;

pub enum Node {
    Text(Span),
    Value(Span, Filter),
    /// The body is the nodes from the next one up to `end`.
    Section {
        name: Span,
        inverted: bool,
        end: usize,
    },
    Partial(Span),
}

#[derive(Clone, Copy)]
pub enum Filter {
    Escape,
    Verbatim,
}

/// `error` words what is wrong at an offset.
pub fn parse(cx: &Context, text: &[u8], error: impl Fn(usize, &str) -> Fault) -> Result<Vec<Node>> {
    let (mut nodes, mut open_sections) = (Vec::new(), Vec::<(usize, Span)>::new());
    let (mut opening, mut closing): (&[u8], &[u8]) = (b"{{", b"}}");
    let shown = |name: &Span| String::from_utf8_lossy(&text[name.start..name.end.min(name.start + 200)]);
    let mut position = 0;
    while let Some(tag) = memmem::find(&text[position..], opening).map(|offset| position + offset) {
        cx.poll()?;
        cx.check_memory(size_of_val(&nodes[..]))?;
        if tag > position {
            nodes.push(Node::Text(position..tag));
        }
        let inner = tag + opening.len();
        let sigil = text.get(inner).copied().filter(|sigil| b"{&#^/>!=".contains(sigil));
        let start = inner + usize::from(sigil.is_some());
        let ending = [if sigil == Some(b'{') { &b"}"[..] } else { b"" }, closing].concat();
        let length =
            memmem::find(&text[start..], &ending).ok_or_else(|| error(tag, "a tag is not closed"))?;
        position = start + length + ending.len();
        let name = trim(text, start..start + length);
        match sigil {
            Some(b'!') => {}
            _ if name.is_empty() => return Err(error(tag, "a tag has no name")),
            Some(b'=') => {
                let wrong = || error(tag, "new delimiters are written as in `{{=<% %>=}}`");
                (opening, closing) = delimiters(&text[name]).ok_or_else(wrong)?;
            }
            Some(b'#' | b'^') if open_sections.len() == MAX_NESTING => {
                return Err(error(tag, &format!("sections are nested more than {MAX_NESTING} deep")));
            }
            Some(b'#' | b'^') => {
                open_sections.push((nodes.len(), name.clone()));
                nodes.push(Node::Section { name, inverted: sigil == Some(b'^'), end: 0 });
            }
            Some(b'/') => {
                let section =
                    open_sections.pop().filter(|(_, opened)| text[opened.clone()] == text[name.clone()]);
                let stray =
                    || error(tag, &format!("the closing tag `{}` matches no open section", shown(&name)));
                let (index, after_body) = (section.ok_or_else(stray)?.0, nodes.len());
                if let Node::Section { end, .. } = &mut nodes[index] {
                    *end = after_body;
                }
            }
            Some(b'>') => nodes.push(Node::Partial(name)),
            Some(b'{' | b'&') => nodes.push(Node::Value(name, Filter::Verbatim)),
            _ => nodes.push(Node::Value(name, Filter::Escape)),
        }
    }
    if let Some((_, name)) = open_sections.pop() {
        return Err(error(name.start, &format!("the section `{}` is not closed", shown(&name))));
    }
    nodes.push(Node::Text(position..text.len()));
    Ok(nodes)
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn trim(text: &[u8], span: Span) -> Span {
    let start = span.start + text[span.clone()].iter().take_while(|byte| is_blank(byte)).count();
    start..span.end - text[start..span.end].iter().rev().take_while(|byte| is_blank(byte)).count()
}

/// Reads `<% %>=`.
fn delimiters(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut words = text.strip_suffix(b"=")?.split(is_blank).filter(|word| !word.is_empty());
    let pair = (words.next()?, words.next()?);
    words.next().is_none().then_some(pair)
}
