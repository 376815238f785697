//! Calls with the wrong number of arguments, and modules that are unknown or not in use.

use indexmap::{IndexMap, IndexSet};
use zengl_compiler::symbols::Meaning;
use zengl_compiler::{
    Analysis, Diagnostic, Event, ModuleFunction, NodeId, NodeKind, Syntax, Tree, did_you_mean,
};

use crate::Library;

/// Too many arguments, and assignments that look like named ones.
pub(super) fn check_arguments(
    analysis: &Analysis,
    library: &Library,
    call: NodeId,
    warnings: &mut Vec<Diagnostic>,
) {
    let (syntax, tree) = (&analysis.syntax, &analysis.syntax.tree);
    let mut given = 0;
    for argument in tree.arguments(call) {
        given += 1;
        if tree[argument].kind == NodeKind::Assign
            && let [target] = tree.parts(argument)
            && tree[target].kind == NodeKind::Variable
        {
            let message = format!(
                "this assigns the variable `{}`, and passes the value by position",
                syntax.text(target)
            );
            let help = "arguments have no names: pass the value alone, or put the assignment in parentheses";
            warnings.push(Diagnostic::warning(syntax.token(argument).span, message).help(help));
        }
    }
    let exceeded =
        Arity::of(analysis, library, call).filter(|arity| arity.most.is_some_and(|most| given > most));
    warnings.extend(exceeded.map(|arity| arity.warning(syntax, library, call)));
}

/// Too few arguments, and modules that are not ready.
pub(super) fn check(
    analysis: &Analysis,
    library: &Library,
    is_fragment: bool,
    warnings: &mut Vec<Diagnostic>,
) {
    let syntax = &analysis.syntax;
    let tree = &syntax.tree;
    let used = modules_in_use(syntax, library, warnings);
    let (mut open_functions, mut reported) = (0, IndexSet::new());
    for event in tree.walk() {
        let (Event::Enter(node) | Event::Leave(node)) = event;
        match (event, tree[node].kind) {
            (_, NodeKind::Function | NodeKind::AnonymousFunction | NodeKind::ArrowFunction) => {
                open_functions += if event == Event::Enter(node) { 1 } else { -1 };
            }
            (Event::Enter(_), NodeKind::Call | NodeKind::MethodCall) => {
                let Some(arity) = Arity::of(analysis, library, node) else { continue };
                if tree.arguments(node).count() < arity.least {
                    warnings.push(arity.warning(syntax, library, node));
                }
                let Callee::Module(function) = arity.callee else { continue };
                let name = syntax.text(node);
                let (module, statement) = (&function.module, used.get(function.module.as_str()));
                let is_ready = statement
                    .map_or(is_fragment, |&at| open_functions > 0 || tree[at].token < tree[node].token);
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

enum Callee<'a> {
    Script(NodeId),
    Module(&'a ModuleFunction),
}

/// How many arguments a call should have.
struct Arity<'a> {
    callee: Callee<'a>,
    least: usize,
    most: Option<usize>,
}

impl<'a> Arity<'a> {
    fn of(Analysis { syntax, symbols }: &Analysis, library: &'a Library, call: NodeId) -> Option<Self> {
        let (tree, meaning) = (&syntax.tree, symbols.meaning(call));
        // What is called on an object, or through a value, is known only when it runs.
        let is_by_name = match tree[call].kind {
            NodeKind::Call => !matches!(meaning, Meaning::Variable(_)),
            kind => {
                kind == NodeKind::MethodCall && symbols.class_at(tree, tree.parts::<1>(call)[0]).is_some()
            }
        };
        if !is_by_name {
            return None;
        }
        if let Meaning::Function(id) = meaning {
            let function = &symbols.functions[id as usize];
            let (least, most) = (function.required as usize, Some(function.parameters as usize));
            return Some(Self { callee: Callee::Script(function.node), least, most });
        }
        let name = &syntax.tokens.names[syntax.token(call).name()];
        let function = library.options.functions.get(name).filter(|_| tree[call].kind == NodeKind::Call)?;
        Some(Self {
            callee: Callee::Module(function),
            least: function.min_arguments,
            most: function.max_arguments,
        })
    }

    fn warning(&self, syntax: &Syntax, library: &Library, call: NodeId) -> Diagnostic {
        let (name, given) = (syntax.text(call), syntax.tree.arguments(call).count());
        let (bound, limit, help) = match self.most {
            Some(most) if given > most => {
                ("at most ", most, "the extra ones are dropped; remove them, or add parameters")
            }
            _ => ("at least ", self.least, "pass the missing ones, or give their parameters defaults"),
        };
        let (bound, plural) =
            (if self.most == Some(self.least) { "" } else { bound }, if limit == 1 { "" } else { "s" });
        let message = format!("`{name}` takes {bound}{limit} argument{plural}, but gets {given}");
        let warning = Diagnostic::warning(syntax.token(call).span, message);
        match self.callee {
            Callee::Script(function) => warning
                .related(syntax.token(syntax.tree.parts::<1>(function)[0]).span, "defined here")
                .help(help),
            Callee::Module(_) => warning.maybe_help(
                library
                    .functions
                    .get(name)
                    .map(|manual| format!("call it as `{name}({})`", manual.parameters)),
            ),
        }
    }
}
