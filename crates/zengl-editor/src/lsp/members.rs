//! What may follow a `.` or `->`, or name a field in an instance literal. This works from the tokens.

use indexmap::IndexSet;
use zengl_compiler::symbols::{Item, Meaning, Type};
use zengl_compiler::{Analysis, Event, Name, NodeKind, TokenId, TokenKind};

use super::visible::{encloses, visible_variables};
use crate::index::{Occurrence, Symbol};

/// The class that the token stands for, with `self` resolved.
pub(super) fn class_meant(analysis: &Analysis, id: TokenId) -> Option<Name> {
    let token = analysis.syntax.tokens[id];
    let mut classes = analysis.symbols.classes.iter();
    let class = classes.find(|&(&name, class)| {
        token.is(name) || (token.is(Name::SELF) && encloses(analysis, class.node, id))
    });
    class.map(|(&name, _)| name)
}

/// What may follow the token `dot`. If nothing tells the type, that is every key, field and method among `known`.
pub(super) fn members<'a>(
    analysis: &Analysis,
    dot: TokenId,
    known: impl Iterator<Item = &'a Occurrence>,
) -> Vec<Symbol> {
    let symbols = &analysis.symbols;
    let methods =
        |class| symbols.functions_in(Some(class)).map(|(_, id)| Symbol::Defined(Meaning::Function(id)));
    if let Some(owner) = type_before(analysis, dot) {
        return fields(analysis, owner).into_iter().chain(methods(symbols.type_name(owner))).collect();
    }
    if let Some(class) = dot.checked_sub(1).and_then(|before| class_meant(analysis, before)) {
        return methods(class).collect();
    }
    known.filter_map(|found| found.member.map(Symbol::Key)).collect::<IndexSet<_>>().into_iter().collect()
}

/// The fields of the class, if a field of an instance literal comes after the token `before`.
pub(super) fn fields_of_literal(analysis: &Analysis, before: TokenId) -> Option<Vec<Symbol>> {
    use TokenKind::*;
    let (tokens, mut depth) = (&analysis.syntax.tokens, 0);
    if !matches!(tokens[before].kind, OpenBrace | Comma) {
        return None;
    }
    let opening = (1..=before).rev().take_while(|&id| tokens[id].kind != Semicolon).find(|&id| {
        depth += i32::from(matches!(tokens[id].kind, CloseParen | CloseBracket | CloseBrace));
        depth -= i32::from(matches!(tokens[id].kind, OpenParen | OpenBracket | OpenBrace));
        depth < 0
    })?;
    let class = class_meant(analysis, opening - 1).filter(|_| tokens[opening].kind == OpenBrace)?;
    Some(fields(analysis, Type::Class(analysis.symbols.classes.get_index_of(&class)? as u32)))
}

fn fields(Analysis { symbols, .. }: &Analysis, owner: Type) -> Vec<Symbol> {
    let meanings =
        symbols.field_names(owner).into_iter().filter_map(|name| symbols.field_meaning(owner, name));
    meanings.map(Symbol::Defined).collect()
}

/// The type of the path that ends before `dot`.
fn type_before(analysis: &Analysis, dot: TokenId) -> Option<Type> {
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
    path.into_iter().rev().try_fold(variable_type(analysis, head)?, |owner, name| match owner {
        Type::Class(class) => symbols.classes[class as usize].fields.get(&name)?.class.map(Type::Class),
        Type::Struct(outer) => match symbols.structs[outer as usize].members.get(&name)?.item {
            Item::Struct(inner) => Some(Type::Struct(inner)),
            Item::Scalar(_) | Item::Address => None,
        },
    })
}

/// What the last declaration, or assignment of an instance literal, before `at` says of the variable named there.
fn variable_type(analysis: &Analysis, at: TokenId) -> Option<Type> {
    let Analysis { syntax, symbols } = analysis;
    let tree = &syntax.tree;
    let is_named = |&id: &u32| syntax.tokens[at].is(symbols.variables[id as usize].name);
    let variable = Meaning::Variable(visible_variables(analysis, at).into_iter().find(is_named)?);
    let types = tree.walk().filter_map(|event| {
        let Event::Enter(node) = event else { return None };
        let typed = match tree[node].kind {
            NodeKind::Declare => node,
            NodeKind::Assign => tree.last_part(node),
            _ => return None,
        };
        let Meaning::Type(of) = symbols.meaning(typed) else { return None };
        (tree[node].token < at && tree.children(node).any(|name| symbols.meaning(name) == variable))
            .then_some(of)
    });
    types.last()
}
