//! What may be typed at the cursor. This works from the tokens, since the statement there is unfinished.

use serde_json::{Value, json};
use zengl_compiler::symbols::{Meaning, Type};
use zengl_compiler::{KEYWORDS, TokenKind};

use super::client::Client;
use super::describe::{Description, describe, hosted};
use super::members::{fields_of_literal, members};
use super::visible::{arrow_parameters, visible_variables};
use super::workspace::View;
use crate::index::Symbol;
use crate::{Highlight, Library};
pub(super) fn complete(view: &View, offset: u32, library: &Library, client: &Client) -> Vec<Value> {
    let item = |label: &str, class, description| item(client, label, class, description);
    let analysis = view.analysis();
    let (tokens, sources) = (&analysis.syntax.tokens, &analysis.syntax.sources);
    let mut before = view.token_before(offset);
    let is_inside = |token: &zengl_compiler::Token| {
        let is_open_ended = sources.text(token.span).starts_with("//");
        token.span.start < offset && offset < token.span.end + u32::from(is_open_ended)
    };
    let is_in_text = before.is_some_and(|id| {
        matches!(
            tokens[id].kind,
            TokenKind::FormatStart
                | TokenKind::FormatText
                | TokenKind::FormatDirective
                | TokenKind::CloseHole
        )
    });
    let string = before.map(|id| &tokens[id]).filter(|token| token.kind == TokenKind::String);
    if is_in_text || tokens.comments.iter().chain(string).any(is_inside) {
        return Vec::new();
    }
    let typed = before.filter(|&id| {
        offset <= tokens[id].span.end && zengl_compiler::is_name(sources.text(tokens[id].span))
    });
    if let Some(typed) = typed {
        before = typed.checked_sub(1);
    }
    let item_of = |symbol: Symbol| {
        let name = match symbol {
            Symbol::Key(name) => &tokens.names[name],
            _ => sources.text(symbol.definition(analysis)?),
        };
        Some(item(
            name,
            Highlight::of(symbol.presumed(analysis), analysis),
            describe(analysis, symbol, library),
        ))
    };
    let after_list = (0..before.map_or(0, |id| id + 1))
        .rfind(|&id| !matches!(tokens[id].kind, TokenKind::Name | TokenKind::Comma));
    if after_list.is_some_and(|id| tokens[id].kind == TokenKind::Use) {
        let about =
            |name, text: &str| Some(Description { heading: format!("use {name};"), text: text.to_owned() });
        return library
            .modules
            .iter()
            .map(|(name, text)| item(name, Highlight::Namespace, about(name, text)))
            .collect();
    }
    if let Some(dot) = before.filter(|&id| matches!(tokens[id].kind, TokenKind::Dot | TokenKind::Arrow)) {
        let typed = typed.map(|id| tokens[id].span);
        let others = view.script.occurrences().iter().filter(|found| Some(found.span) != typed);
        return members(analysis, dot, others).into_iter().filter_map(item_of).collect();
    }
    if let Some(fields) = before.and_then(|before| fields_of_literal(analysis, before)) {
        return fields.into_iter().filter_map(item_of).collect();
    }
    // An editor asks after every `>`, in case it ends a `->`.
    if before.is_some_and(|id| tokens[id].span.end == offset && sources.text(tokens[id].span).ends_with('>'))
    {
        return Vec::new();
    }
    let symbols = &analysis.symbols;
    let variables = visible_variables(analysis, before.unwrap_or(0)).into_iter();
    let variables =
        variables.filter(|&id| Some(symbols.variables[id as usize].token) != typed).map(Meaning::Variable);
    let functions = symbols.functions_in(None).map(|(_, id)| Meaning::Function(id));
    let parameters = arrow_parameters(analysis, before.unwrap_or(0))
        .map(|name| item(&tokens.names[name], Highlight::Parameter, None));
    let types = (0..symbols.classes.len() as u32)
        .map(Type::Class)
        .chain((0..symbols.structs.len() as u32).map(Type::Struct));
    let defined = variables.chain(functions).chain(types.map(Meaning::Type)).map(Symbol::Defined);
    let own = defined.chain(tokens.definitions.keys().copied().map(Symbol::Constant)).filter_map(item_of);
    let modules = library.functions.keys().map(|name| item(name, Highlight::Function, hosted(name, library)));
    let keywords = KEYWORDS.iter().map(|keyword| keyword.0).chain([
        "outer",
        "struct",
        "endstruct",
        "sizeof",
        "offsetof",
    ]);
    own.chain(parameters)
        .chain(modules)
        .chain(keywords.map(|keyword| item(keyword, Highlight::Keyword, None)))
        .collect()
}

fn item(client: &Client, label: &str, class: Highlight, description: Option<Description>) -> Value {
    let kind = match class {
        Highlight::Function => 3,
        Highlight::Property => 5,
        Highlight::Class => 7,
        Highlight::Namespace => 9,
        Highlight::Keyword => 14,
        Highlight::Macro => 21,
        Highlight::Struct => 22,
        _ => 6,
    };
    let kind = client.kind("/textDocument/completion/completionItemKind/valueSet", kind, 12);
    let mut item = json!({ "label": label, "kind": kind });
    if let Some(Description { heading, text }) = description {
        item["detail"] = heading.into();
        item["documentation"] =
            client.markup("/textDocument/completion/completionItem/documentationFormat", None, &text);
    }
    item
}
