//! Calls with the wrong number of arguments, and modules that are unknown or not in use.

use indexmap::{IndexMap, IndexSet};
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Analysis, Diagnostic, Event, NodeId, NodeKind, Syntax, Tree, did_you_mean};

use crate::Library;

pub(super) fn check(
    analysis: &Analysis,
    library: &Library,
    is_fragment: bool,
    warnings: &mut Vec<Diagnostic>,
) {
    let Analysis { syntax, symbols } = analysis;
    let tree = &syntax.tree;
    let used = modules_in_use(syntax, library, warnings);
    let (mut in_function, mut reported) = (false, IndexSet::new());
    for event in tree.walk() {
        let (Event::Enter(node) | Event::Leave(node)) = event;
        match (event, tree[node].kind) {
            (_, NodeKind::Function) => in_function = event == Event::Enter(node),
            (Event::Enter(_), NodeKind::Call | NodeKind::MethodCall) => {
                if let Meaning::Function(id) = symbols.meaning(node) {
                    warnings.extend(script_call(syntax, node, symbols.functions[id as usize].node));
                    continue;
                }
                let name = syntax.text(node);
                let hosted =
                    library.options.functions.get(name).filter(|_| tree[node].kind == NodeKind::Call);
                let Some(function) = hosted else { continue };
                let usage = library
                    .functions
                    .get(name)
                    .map(|manual| format!("call it as `{name}({})`", manual.parameters));
                let miscount = argument_count(syntax, node, function.min_arguments, function.max_arguments);
                warnings.extend(miscount.map(|warning| warning.maybe_help(usage)));

                let (module, statement) = (&function.module, used.get(function.module.as_str()));
                let is_ready =
                    statement.map_or(is_fragment, |&at| in_function || tree[at].token < tree[node].token);
                if !is_ready && reported.insert(module) {
                    let verb = if statement.is_some() { "move" } else { "add" };
                    warnings.push(
                        Diagnostic::warning(
                            syntax.token(node).span,
                            format!("`{name}` needs module `{module}`"),
                        )
                        .label("this call fails, since the module is not in use")
                        .help(format!("{verb} `use {module};` to the top of the script")),
                    );
                }
            }
            _ => {}
        }
    }
}

/// Each module that a `use` names, with its first mention.
fn modules_in_use<'a>(
    syntax: &'a Syntax,
    library: &Library,
    warnings: &mut Vec<Diagnostic>,
) -> IndexMap<&'a str, NodeId> {
    let tree = &syntax.tree;
    let statements = tree.children(Tree::ROOT).filter(|&statement| tree[statement].kind == NodeKind::Use);
    let mut used = IndexMap::new();
    for word in statements.flat_map(|statement| tree.children(statement)) {
        let name = syntax.text(word);
        if *used.entry(name).or_insert(word) == word && !library.modules.contains_key(name) {
            warnings.push(
                Diagnostic::warning(syntax.token(word).span, format!("no module named `{name}`"))
                    .label("this fails unless the host adds the module")
                    .maybe_help(did_you_mean(name, library.modules.keys())),
            );
        }
    }
    used
}

fn script_call(syntax: &Syntax, call: NodeId, function: NodeId) -> Option<Diagnostic> {
    let tree = &syntax.tree;
    let (mut required, mut count) = (0, 0);
    for parameter in tree.children(function).filter(|&part| tree[part].kind == NodeKind::Parameter) {
        count += 1;
        if tree[parameter].child.is_none() {
            required = count;
        }
    }
    let warning = argument_count(syntax, call, required, Some(count))?;
    let help = match arguments(tree, call) < required {
        true => "pass the missing ones, or give their parameters defaults",
        false => "the extra ones are dropped; remove them, or add parameters",
    };
    Some(warning.related(syntax.token(tree.parts::<1>(function)[0]).span, "defined here").help(help))
}

fn arguments(tree: &Tree, call: NodeId) -> usize {
    tree.children(call).filter(|&child| tree[child].kind != NodeKind::Word).count()
}

fn argument_count(syntax: &Syntax, call: NodeId, least: usize, most: Option<usize>) -> Option<Diagnostic> {
    let given = arguments(&syntax.tree, call);
    let (bound, limit) = match most {
        _ if given < least => ("at least ", least),
        Some(most) if given > most => ("at most ", most),
        _ => return None,
    };
    let (bound, plural) = (if most == Some(least) { "" } else { bound }, if limit == 1 { "" } else { "s" });
    let message = format!("`{}` takes {bound}{limit} argument{plural}, but gets {given}", syntax.text(call));
    Some(Diagnostic::warning(syntax.token(call).span, message))
}
