//! Variables that are read but never set, and locals that were probably meant to be globals.

use indexmap::IndexMap;
use zengl_bytecode::Variable;
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{Analysis, Diagnostic, Event, NodeId, NodeKind, did_you_mean};

/// Looking for a similar name takes time for each variable, and only so many warnings are shown.
const MOST_SUGGESTIONS: usize = 100;

#[derive(Clone, Copy, Default)]
struct Usage {
    first_read: Option<NodeId>,
    first_write: Option<NodeId>,
    /// Whether it was given a value that may be a shared array or a reference, so that a later write
    /// may well be seen elsewhere.
    may_be_shared: bool,
    /// Whether something other than reading it can give its writes a purpose.
    escapes: bool,
}

pub(super) fn check(analysis: &Analysis, is_fragment: bool, warnings: &mut Vec<Diagnostic>) {
    let Analysis { syntax, symbols } = analysis;
    let usages = usages(analysis);
    let variables = || symbols.variables.iter().zip(&usages);
    let globals: IndexMap<_, _> = variables()
        .filter(|(symbol, _)| symbol.function.is_none())
        .map(|(symbol, usage)| (symbol.name, usage))
        .collect();
    for (symbol, usage) in variables() {
        let name = &syntax.tokens.names[symbol.name];
        let global = globals.get(&symbol.name).filter(|_| matches!(symbol.place, Variable::Local(_)));
        let meant_global = |node, what, global_node| {
            Diagnostic::warning(
                syntax.token(node).span,
                format!("`{name}` is local to this function, which never {what} it"),
            )
            .related(syntax.token(global_node).span, "a global of the same name")
            .help(format!("add `global {name};` at the start of the function"))
        };
        match (usage.first_read, usage.first_write) {
            (Some(_), None) if name == "null" || (is_fragment && symbol.function.is_none()) => {}
            (Some(read), None) => warnings.push(match global.and_then(|global| global.first_write) {
                Some(write) => meant_global(read, "sets", write),
                None => {
                    let visible = variables()
                        .filter(|other| other.0.function == symbol.function && other.1.first_write.is_some());
                    let known = visible.map(|other| &syntax.tokens.names[other.0.name]);
                    let help = match name.to_lowercase().as_str() {
                        "true" => Some("there is no `true`: write 1, or `def` a constant".to_owned()),
                        "false" => Some("there is no `false`: write 0, or `def` a constant".to_owned()),
                        _ if warnings.len() < MOST_SUGGESTIONS => did_you_mean(name, known),
                        _ => None,
                    };
                    Diagnostic::warning(syntax.token(read).span, format!("`{name}` is read but never set"))
                        .label("this is always 0")
                        .maybe_help(help)
                }
            }),
            (None, Some(write)) if !usage.escapes => {
                warnings.extend(
                    global
                        .and_then(|global| global.first_read)
                        .map(|read| meant_global(write, "reads", read)),
                );
            }
            _ => {}
        }
    }
}

/// By variable.
fn usages(Analysis { syntax, symbols }: &Analysis) -> Vec<Usage> {
    let tree = &syntax.tree;
    let mut usages = vec![Usage::default(); symbols.variables.len()];
    // By node. A parent is entered first, and marks the variables that are not reads and the values that go unused.
    let mut is_unread = vec![false; tree.node_count()];
    let variable =
        |node| if let Meaning::Variable(id) = symbols.meaning(node) { Some(id as usize) } else { None };
    for event in tree.walk() {
        let Event::Enter(node) = event else { continue };
        match tree[node].kind {
            NodeKind::Variable if !is_unread[node.index()] => {
                variable(node).map(|id| usages[id].first_read.get_or_insert(node));
            }
            NodeKind::Evaluate | NodeKind::Declare | NodeKind::Global => {
                let is_statement = tree[node].kind == NodeKind::Evaluate;
                for child in tree.children(node) {
                    is_unread[child.index()] = !is_statement || tree[child].kind != NodeKind::Variable;
                }
            }
            NodeKind::Parameter | NodeKind::ForIn => {
                for target in std::iter::once(node).chain(tree.children(node).take(2)) {
                    if let Some(usage) = variable(target).map(|id| &mut usages[id]) {
                        (usage.escapes, is_unread[target.index()]) = (true, true);
                        usage.first_write.get_or_insert(target);
                    }
                }
            }
            kind @ (NodeKind::Assign | NodeKind::Update(_) | NodeKind::Step(_) | NodeKind::Address) => {
                let [operand] = tree.parts(node);
                let Some(place) = tree.place(operand) else { continue };
                let head = tree[place].child.unwrap_or(place);
                let Some(usage) = variable(head).map(|id| &mut usages[id]) else { continue };
                is_unread[head.index()] = true;
                usage.first_write.get_or_insert(head);
                usage.escapes |= usage.may_be_shared || !is_unread[node.index()];
                usage.may_be_shared |= kind == NodeKind::Assign
                    && head == place
                    && !matches!(
                        tree[tree.parts::<2>(node)[1]].kind,
                        NodeKind::Literal | NodeKind::Binary(_)
                    );
            }
            _ => {}
        }
    }
    usages
}
