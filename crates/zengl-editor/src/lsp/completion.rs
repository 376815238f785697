//! What may be typed at the cursor. This works from the tokens, since the statement there is unfinished.

use indexmap::IndexMap;
use serde_json::{Value, json};
use zengl_compiler::symbols::{Item, Meaning, Type};
use zengl_compiler::{Analysis, Event, KEYWORDS, Name, NodeId, NodeKind, TokenId, TokenKind};

use super::describe::{Description, describe, hosted, markdown};
use super::workspace::View;
use crate::index::Symbol;
use crate::{Highlight, Library};

pub(super) fn complete(view: &View, offset: u32, library: &Library) -> Vec<Value> {
    let analysis = view.analysis();
    let (tokens, sources) = (&analysis.syntax.tokens, &analysis.syntax.sources);
    let mut before = view.token_before(offset);
    let is_inside = |token: &zengl_compiler::Token| {
        let is_open_ended = sources.text(token.span).starts_with("//");
        token.span.start < offset && offset < token.span.end + u32::from(is_open_ended)
    };
    let string = before.map(|id| &tokens[id]).filter(|token| token.kind == TokenKind::String);
    if tokens.comments.iter().chain(string).any(is_inside) {
        return Vec::new();
    }
    let typed = before.filter(|&id| {
        offset <= tokens[id].span.end && zengl_compiler::is_name(sources.text(tokens[id].span))
    });
    if let Some(typed) = typed {
        before = typed.checked_sub(1);
    }
    let item_of = |symbol: Symbol| {
        let name = sources.text(symbol.definition(analysis)?);
        Some(item(name, Highlight::of(symbol, analysis), describe(analysis, symbol, library)))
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
        return members(analysis, dot)
            .into_iter()
            .flatten()
            .map(Symbol::Defined)
            .filter_map(item_of)
            .collect();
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
    let functions = symbols
        .functions
        .keys()
        .zip(0..)
        .filter(|(key, _)| key.0.is_none())
        .map(|(_, id)| Meaning::Function(id));
    let types = (0..symbols.classes.len() as u32)
        .map(Type::Class)
        .chain((0..symbols.structs.len() as u32).map(Type::Struct));
    let defined = variables.chain(functions).chain(types.map(Meaning::Type)).map(Symbol::Defined);
    let own = defined.chain(tokens.definitions.keys().copied().map(Symbol::Constant)).filter_map(item_of);
    let modules = library.functions.keys().map(|name| item(name, Highlight::Function, hosted(name, library)));
    let keywords =
        KEYWORDS.iter().map(|keyword| keyword.0).chain(["struct", "endstruct", "sizeof", "offsetof"]);
    own.chain(modules).chain(keywords.map(|keyword| item(keyword, Highlight::Keyword, None))).collect()
}

fn item(label: &str, class: Highlight, description: Option<Description>) -> Value {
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
    let mut item = json!({ "label": label, "kind": kind });
    if let Some(Description { heading, text }) = description {
        (item["detail"], item["documentation"]) = (heading.into(), markdown(text));
    }
    item
}

/// Whether a function or class is still open after the token `at`.
fn encloses(analysis: &Analysis, definition: NodeId, at: TokenId) -> bool {
    let node = analysis.syntax.tree[definition];
    let is_closed =
        matches!(analysis.syntax.tokens[node.last_token].kind, TokenKind::EndFun | TokenKind::EndClass);
    (node.token..node.last_token + u32::from(!is_closed)).contains(&at)
}

/// The class that the name at `token` stands for, with `self` resolved.
pub(super) fn class_meant(analysis: &Analysis, token: TokenId) -> Name {
    let name = analysis.syntax.tokens[token].name();
    let around = analysis
        .symbols
        .classes
        .iter()
        .find(|(_, class)| name == Name::SELF && encloses(analysis, class.node, token));
    around.map_or(name, |(&name, _)| name)
}

fn visible_variables(analysis: &Analysis, at: TokenId) -> Vec<u32> {
    let symbols = &analysis.symbols;
    let function = symbols.functions.values().position(|function| encloses(analysis, function.node, at));
    let of = |function: Option<u32>| {
        symbols.variables.iter().zip(0..).filter(move |(variable, _)| variable.function == function)
    };
    // A function can read the globals that its own variables do not hide.
    let mut by_name = IndexMap::new();
    for (variable, id) in of(function.map(|id| id as u32)).chain(of(None)) {
        by_name.entry(variable.name).or_insert(id);
    }
    by_name.into_values().collect()
}

/// What the last declaration before `at` says of the variable named there.
fn declared_type(analysis: &Analysis, at: TokenId) -> Option<Type> {
    let Analysis { syntax, symbols } = analysis;
    let is_named = |&id: &u32| syntax.tokens[at].is(symbols.variables[id as usize].name);
    let variable = Meaning::Variable(visible_variables(analysis, at).into_iter().find(is_named)?);
    let declarations = syntax.tree.walk().filter_map(|event| match event {
        Event::Enter(node) if syntax.tree[node].kind == NodeKind::Declare && syntax.tree[node].token < at => {
            let Meaning::Type(declared) = symbols.meaning(node) else { return None };
            syntax.tree.children(node).any(|name| symbols.meaning(name) == variable).then_some(declared)
        }
        _ => None,
    });
    declarations.last()
}

/// The fields, members or methods that may follow the `.` or `->` at `dot`.
fn members(analysis: &Analysis, dot: TokenId) -> Option<Vec<Meaning>> {
    let (symbols, tokens) = (&analysis.symbols, &analysis.syntax.tokens);
    // The names of the path, from its end to its head. Indexes keep the type, so they are passed over.
    let (mut path, mut at, mut depth) = (Vec::new(), dot, 0usize);
    let head = loop {
        at = at.checked_sub(1)?;
        match tokens[at].kind {
            TokenKind::CloseBracket => depth += 1,
            TokenKind::OpenBracket => depth = depth.checked_sub(1)?,
            _ if depth > 0 => {}
            TokenKind::Name if at > 0 && matches!(tokens[at - 1].kind, TokenKind::Dot | TokenKind::Arrow) => {
                path.push(tokens[at].name());
                at -= 1;
            }
            TokenKind::Name => break at,
            _ => return None,
        }
    };
    let Some(mut owner) = declared_type(analysis, head) else {
        let class = Some(class_meant(analysis, head));
        let methods = symbols.functions.keys().zip(0..).filter(|(key, _)| key.0 == class && path.is_empty());
        return Some(methods.map(|(_, id)| Meaning::Function(id)).collect());
    };
    for name in path.into_iter().rev() {
        owner = match owner {
            Type::Class(class) => Type::Class(symbols.classes[class as usize].fields.get(&name)?.class?),
            Type::Struct(outer) => match symbols.structs[outer as usize].members.get(&name)?.item {
                Item::Struct(inner) => Type::Struct(inner),
                Item::Scalar(_) => return None,
            },
        };
    }
    symbols.field_names(owner).into_iter().map(|name| symbols.field_meaning(owner, name)).collect()
}
