//! Variables that are read but never set, locals that were probably meant to be globals, and 0 taken for null.

use std::collections::HashSet;

use zengl_bytecode::{Constant, Variable};
use zengl_compiler::symbols::{Meaning, Usage, VariableSymbol};
use zengl_compiler::{Analysis, Diagnostic, NodeId, NodeKind, TokenId, TokenKind, did_you_mean};

/// Looking for a similar name takes time for each variable, and only so many warnings are shown.
const MOST_SUGGESTIONS: usize = 100;

pub(super) fn check(analysis: &Analysis, is_fragment: bool, warnings: &mut Vec<Diagnostic>) {
    let Analysis { syntax, symbols } = analysis;
    // By name: where the global is first read.
    let mut global_reads = vec![None; syntax.tokens.names.count()];
    for global in symbols.variables.iter().filter(|variable| variable.function.is_none()) {
        global_reads[global.name.0 as usize] = global.usage.first_read;
    }
    let mut suggestions = 0..MOST_SUGGESTIONS;
    for variable in &symbols.variables {
        let name = &syntax.tokens.names[variable.name];
        let span = |token: TokenId| syntax.tokens[token].span;
        match variable.usage {
            Usage { first_read: Some(read), first_write: None, .. } => {
                let help = suggestions
                    .next()
                    .and_then(|_| unpacking(analysis, read).or_else(|| similar_name(analysis, variable)));
                // The script that includes a fragment may set the name as a global.
                if !is_fragment || (help.is_some() && variable.function.is_some()) {
                    let warning = Diagnostic::warning(span(read), format!("`{name}` is read but never set"));
                    warnings.push(warning.label("this is always null").maybe_help(help));
                }
            }
            Usage { first_read: None, first_write: Some(write), escapes: false, .. } => {
                if let (Variable::Local(_), Some(read)) =
                    (variable.place, global_reads[variable.name.0 as usize])
                {
                    let message = format!("`{name}` is local to this function, which never reads it");
                    warnings.push(
                        Diagnostic::warning(span(write), message)
                            .related(span(read), "a global of the same name")
                            .help(format!("add `global {name};` at the start of the function")),
                    );
                }
            }
            _ => {}
        }
    }
}

/// For `a, b = pair;`, which only reads `a`.
fn unpacking(Analysis { syntax, .. }: &Analysis, read: TokenId) -> Option<String> {
    let kind = |token: TokenId| syntax.tokens[token].kind;
    let starts_statement = read == 0 || kind(read - 1) == TokenKind::Semicolon;
    (starts_statement && kind(read + 1) == TokenKind::Comma)
        .then(|| "to set several variables, write `[a, b] = values;`".into())
}

fn similar_name(Analysis { syntax, symbols }: &Analysis, variable: &VariableSymbol) -> Option<String> {
    let name = &syntax.tokens.names[variable.name];
    let lower = name.to_lowercase();
    if Constant::named(&lower).is_some() {
        return Some(format!("did you mean `{lower}`?"));
    }
    match &*lower {
        "none" | "nil" | "undefined" => return Some("did you mean `null`?".into()),
        "this" | "self" => {
            return Some("a method gets its object as its first parameter: `fun area(shape)`".into());
        }
        _ => {}
    }
    if let Some(class) = symbols.classes.keys().find(|&&class| class == variable.name) {
        let methods: Vec<_> =
            symbols.functions_in(Some(*class)).map(|(method, _)| &syntax.tokens.names[method]).collect();
        let methods = if methods.is_empty() {
            String::new()
        } else {
            format!("; its methods are `{}`", methods.join("`, `"))
        };
        return Some(format!("for an instance of the class, write `{name}{{...}}`{methods}"));
    }
    let around: HashSet<u32> = symbols.functions_around(variable.function).collect();
    let is_visible =
        |other: &&VariableSymbol| other.function.is_none_or(|function| around.contains(&function));
    let set = symbols.variables.iter().filter(is_visible).filter(|other| other.usage.first_write.is_some());
    let functions = symbols.functions_in(None).map(|(name, _)| name);
    let known = set.map(|other| other.name).chain(functions).chain(symbols.classes.keys().copied());
    did_you_mean(name, known.map(|other| &syntax.tokens.names[other]))
}
#[inline]
pub(super) fn null_test_of_zero(Analysis { syntax, symbols }: &Analysis, test: NodeId) -> Option<Diagnostic> {
    let tested = syntax.tree.ungrouped(syntax.null_tested(test)?);
    let (NodeKind::Variable, Meaning::Variable(id)) = (syntax.tree[tested].kind, symbols.meaning(tested))
    else {
        return None;
    };
    let (zero, name) = (symbols.variables[id as usize].usage.first_zero?, syntax.text(tested));
    Some(
        Diagnostic::warning(syntax.token(test).span, format!("`{name}` is assigned 0, which is not null"))
            .related(syntax.tokens[zero].span, "assigned here")
            .help(format!("assign `null` if the 0 stands for nothing, or test with `!{name}`")),
    )
}
