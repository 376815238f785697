//! Puts symbols into words, for hover, signature help and completion.

use serde_json::{Value, json};

use zengl_compiler::symbols::{Meaning, Type};
use zengl_compiler::{Analysis, NodeKind, Span, TokenKind};

use super::client::Client;
use super::workspace::View;
use crate::Library;
use crate::index::Symbol;

/// What a symbol is.
pub(super) struct Description {
    /// One line, in the style of a definition.
    pub heading: String,
    /// In Markdown.
    pub text: String,
}

pub(super) fn hover(view: &View, offset: u32, library: &Library, client: &Client) -> Option<Value> {
    let found = view.occurrence_at(offset)?;
    let Description { heading, text } = describe(view.analysis(), found.symbol, library)?;
    let contents = client.markup("/textDocument/hover/contentFormat", Some(&heading), &text);
    Some(json!({ "contents": contents, "range": view.script.range(found.span) }))
}
pub(super) fn describe(analysis: &Analysis, symbol: Symbol, library: &Library) -> Option<Description> {
    let Analysis { syntax, symbols } = analysis;
    let names = &syntax.tokens.names;
    let definition = symbol.definition(analysis);
    let own = definition.map_or("", |span| syntax.sources.text(span));
    let owner = |of| &names[symbols.type_name(of)];
    let heading = match symbol.presumed(analysis) {
        Symbol::Hosted(name) => return hosted(&names[name], library),
        Symbol::Module(name) => {
            let text = library.modules.get(&names[name])?.to_string();
            return Some(Description { heading: format!("use {};", &names[name]), text });
        }
        Symbol::File(file) => format!("inc '{}';", syntax.sources.files()[file].path.display()),
        Symbol::Constant(name) => {
            format!("def {own} {};", syntax.shown(syntax.tokens.definitions[&name].value))
        }
        Symbol::Defined(Meaning::Variable(id)) => {
            let variable = &symbols.variables[id as usize];
            let heading = format!("{own} // {}, {} in listings", variable.kind(), variable.place);
            let is_captured = symbols.functions.iter().any(|function| function.captures.contains(&id));
            let text = match (is_captured, variable.is_shared) {
                (false, _) => "",
                (true, true) => "Anonymous functions share it.",
                (true, false) => "Anonymous functions capture its value.",
            };
            return Some(Description { heading, text: text.to_owned() });
        }
        Symbol::Defined(Meaning::Function(id)) => {
            format!("fun {}({})", symbols.function_name(id, names), parameters(analysis, id).join(", "))
        }
        Symbol::Defined(Meaning::Type(of @ Type::Class(_))) => {
            let fields: String =
                symbols.field_names(of).into_iter().map(|name| format!(" {};", &names[name])).collect();
            format!("class {own}{fields} endclass")
        }
        Symbol::Defined(Meaning::Type(Type::Struct(id))) => {
            format!("struct {own} // {} bytes", symbols.structs[id as usize].size)
        }
        Symbol::Defined(Meaning::Field { class, slot }) => {
            format!("{}.{own} // slot {slot}", owner(Type::Class(class)))
        }
        Symbol::Defined(Meaning::Member { owner: id, index }) => {
            let detail = analysis.member_detail(&symbols.structs[id as usize].members[index as usize]);
            format!("{}->{own} // {detail}", owner(Type::Struct(id)))
        }
        Symbol::Defined(_) | Symbol::Key(_) => return None,
    };
    Some(Description {
        heading,
        text: definition.map(|span| comment_above(analysis, span)).unwrap_or_default(),
    })
}

pub(super) fn hosted(name: &str, library: &Library) -> Option<Description> {
    let (manual, function) = (library.functions.get(name)?, library.options.functions.get(name)?);
    let text = format!("{}\n\nNeeds `use {};`.", manual.text.trim(), function.module);
    Some(Description { heading: format!("{name}({})", manual.parameters), text })
}

/// Each parameter of a script's function, with its default.
fn parameters(Analysis { syntax, symbols }: &Analysis, function: u32) -> Vec<String> {
    let tree = &syntax.tree;
    let parts = tree.children(symbols.functions[function as usize].node);
    let written = |node| {
        let tokens = (tree[node].token..=tree[node].last_token).map(|id| syntax.tokens[id]);
        tokens
            .map(
                |token| if token.kind == TokenKind::Assign { " = " } else { syntax.sources.text(token.span) },
            )
            .collect()
    };
    parts.filter(|&part| tree[part].kind == NodeKind::Parameter).map(written).collect()
}

/// The `//` lines just above a definition.
fn comment_above(analysis: &Analysis, name: Span) -> String {
    let file = analysis.syntax.sources.file(name);
    let above = (0..file.line_of(file.range(name).start)).rev();
    let comment = |line| {
        Some(file.text[file.line_range(line)?].trim().strip_prefix("//")?.trim_start_matches('/').trim())
    };
    let mut lines: Vec<&str> = above.map_while(comment).collect();
    lines.reverse();
    lines.join("\n")
}

/// Works from the tokens, since a call that is being typed is not in the tree.
pub(super) fn signature_help(view: &View, offset: u32, library: &Library, client: &Client) -> Option<Value> {
    const SIGNATURES: &str = "/textDocument/signatureHelp/signatureInformation";
    let analysis = view.analysis();
    let tokens = &analysis.syntax.tokens;
    let (mut at, mut depth, mut commas) = (view.token_before(offset)?, 0usize, 0);
    let name = loop {
        let before = at.checked_sub(1)?;
        match tokens[at].kind {
            TokenKind::Semicolon => return None,
            TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace => depth += 1,
            TokenKind::OpenParen if depth == 0 && tokens[before].kind == TokenKind::Name => break before,
            TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace if depth == 0 => commas = 0,
            TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => depth -= 1,
            TokenKind::Comma if depth == 0 => commas += 1,
            _ => {}
        }
        at = before;
    };
    let receiver = name.checked_sub(2).filter(|&receiver| tokens[receiver + 1].kind == TokenKind::Dot);
    let class = receiver.and_then(|receiver| super::members::class_meant(analysis, receiver));
    let function = match (receiver, class) {
        (Some(_), None) => {
            // The object is the first argument.
            commas += 1;
            let Symbol::Defined(Meaning::Function(id)) = Symbol::Key(tokens[name].name()).presumed(analysis)
            else {
                return None;
            };
            Some(id)
        }
        _ => analysis.symbols.function_named(class, tokens[name].name()),
    };
    let (description, parameters) = match function {
        Some(id) => {
            (describe(analysis, Symbol::Defined(Meaning::Function(id)), library)?, parameters(analysis, id))
        }
        None => {
            let text = &tokens.names[tokens[name].name()];
            let parts = library.functions.get(text)?.parameters.split(',');
            let parts = parts
                .map(|part| part.trim_matches([' ', '[', ']']).to_owned())
                .filter(|part| !part.is_empty());
            (hosted(text, library)?, parts.collect())
        }
    };
    let repeats = parameters.last().is_some_and(|last| last.contains("..."));
    let active = if repeats { commas.min(parameters.len() - 1) } else { commas };
    let mut from = description.heading.find('(')?;
    let units = |index: usize| description.heading[..index].encode_utf16().count();
    let has_offsets = client.has(&format!("{SIGNATURES}/parameterInformation/labelOffsetSupport"));
    let mut label = |parameter: &String| {
        let start = from + description.heading[from..].find(parameter.as_str())?;
        from = start + parameter.len();
        Some(
            json!({ "label": if has_offsets { json!([units(start), units(from)]) } else { json!(parameter) } }),
        )
    };
    let parameters: Vec<Value> = parameters.iter().filter_map(&mut label).collect();
    let documentation = client.markup(&format!("{SIGNATURES}/documentationFormat"), None, &description.text);
    let signature =
        json!({ "label": description.heading, "documentation": documentation, "parameters": parameters });
    Some(json!({ "signatures": [signature], "activeSignature": 0, "activeParameter": active }))
}
