//! Walks the tree in source order, which is the order in which mentions and declarations count.

use zengl_bytecode::Variable;

use super::{Meaning, Symbols, Type, VariableSymbol};
use crate::{
    Diagnostic, Diagnostics, Event, KEYWORDS, Name, NodeId, NodeKind, Options, Severity, Span, Syntax, Token,
    Tokens, Tree, did_you_mean,
};

pub(crate) fn scan(syntax: &mut Syntax, options: &Options) -> Symbols {
    let Syntax { tokens, tree, diagnostics, .. } = syntax;
    let mut scanner = Scanner {
        tokens,
        tree,
        diagnostics,
        options,
        symbols: Symbols { meanings: vec![Meaning::None; tree.node_count()], ..Symbols::default() },
        bindings: vec![Binding::default(); tokens.names.count()],
        types: Vec::new(),
        global_count: 0,
        scope: None,
        scope_count: 0,
        classes: Vec::new(),
    };
    scanner.collect_definitions();
    let mut outer_scopes = Vec::new();
    for event in tree.walk() {
        match event {
            Event::Enter(node) => match tree[node].kind {
                NodeKind::Variable => scanner.mention(node),
                NodeKind::Function => {
                    let scope = scanner.enter_function(node);
                    outer_scopes.push(scanner.scope.replace(scope));
                }
                NodeKind::Parameter => scanner.parameter(node),
                NodeKind::Global => scanner.import_globals(node),
                NodeKind::Class => scanner.classes.push(scanner.symbols.meaning(tree.parts::<1>(node)[0])),
                NodeKind::Call | NodeKind::MethodCall => scanner.call(node),
                NodeKind::Struct => scanner.define_struct(node),
                NodeKind::SizeOf | NodeKind::OffsetOf => scanner.size_operator(node),
                NodeKind::Switch => scanner.switch(node),
                _ => {}
            },
            Event::Leave(node) => match tree[node].kind {
                NodeKind::Path => scanner.path(node),
                NodeKind::Assign | NodeKind::Update(_) | NodeKind::Address => scanner.check_place(node),
                NodeKind::Step(_) => scanner.check_step(node),
                NodeKind::Declare => scanner.declare(node),
                NodeKind::Function => scanner.leave_function(outer_scopes.pop().flatten()),
                NodeKind::Class => drop(scanner.classes.pop()),
                _ => {}
            },
        }
    }
    scanner.symbols
}

pub(super) struct Scanner<'a> {
    pub tokens: &'a Tokens,
    pub tree: &'a Tree,
    pub diagnostics: &'a mut Diagnostics,
    pub options: &'a Options,
    pub symbols: Symbols,
    /// By name, so that a mention needs no hashing.
    bindings: Vec<Binding>,
    /// By variable: what it is declared as at this point in the text.
    pub types: Vec<Declared>,
    global_count: u32,
    scope: Option<Scope>,
    scope_count: u32,
    /// The classes around this point; more than one only after an error.
    classes: Vec<Meaning>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Declared {
    Not,
    As(Type),
    /// With a type that was reported, so its uses are not.
    Faulty,
}

#[derive(Clone, Copy, Default)]
struct Binding {
    global: Option<u32>,
    /// The last function body that mentioned the name, and the variable that it means there.
    scope: u32,
    in_scope: u32,
}

#[derive(Clone, Copy)]
struct Scope {
    /// Counted from 1.
    number: u32,
    /// `None` for a definition that was reported.
    function: Option<u32>,
    first_variable: usize,
    parameters: u32,
    locals: u32,
}

impl<'a> Scanner<'a> {
    pub fn token(&self, node: NodeId) -> Token {
        self.tokens[self.tree[node].token]
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.token(node).span
    }

    pub fn name(&self, node: NodeId) -> Name {
        self.token(node).name()
    }

    pub fn text(&self, node: NodeId) -> &'a str {
        &self.tokens.names[self.name(node)]
    }

    pub fn set(&mut self, node: NodeId, meaning: Meaning) {
        self.symbols.meanings[node.index()] = meaning;
    }

    pub fn error(&mut self, node: NodeId, message: impl Into<String>, help: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(self.span(node), message).help(help));
    }

    /// Reports that the name at `node` repeats the one at `first`.
    pub fn repeated(&mut self, what: &str, node: NodeId, first: Span) {
        let error =
            Diagnostic::error(self.span(node), format!("{what} `{}` is defined twice", self.text(node)));
        self.diagnostics.push(error.related(first, "first defined here").help("rename one of them"));
    }

    #[inline]
    fn mention(&mut self, node: NodeId) {
        let name = self.name(node);
        let binding = self.bindings[name.0 as usize];
        let variable = match &mut self.scope {
            None => self.global(node),
            Some(scope) if binding.scope == scope.number => binding.in_scope,
            Some(scope) => {
                scope.locals += 1;
                let place = Variable::Local(scope.locals - 1);
                self.add_to_scope(node, place)
            }
        };
        self.set(node, Meaning::Variable(variable));
    }

    fn global(&mut self, node: NodeId) -> u32 {
        let name = self.name(node).0 as usize;
        self.bindings[name].global.unwrap_or_else(|| {
            let variable = self.add_variable(node, Variable::Global(self.global_count), None);
            self.global_count += 1;
            self.bindings[name].global = Some(variable);
            variable
        })
    }

    fn add_variable(&mut self, node: NodeId, place: Variable, function: Option<u32>) -> u32 {
        let symbol = VariableSymbol { name: self.name(node), place, token: self.tree[node].token, function };
        self.symbols.variables.push(symbol);
        self.types.push(Declared::Not);
        self.types.len() as u32 - 1
    }

    fn add_to_scope(&mut self, node: NodeId, place: Variable) -> u32 {
        let variable = self.add_variable(node, place, self.scope.and_then(|scope| scope.function));
        self.bind(node, variable);
        variable
    }

    fn bind(&mut self, node: NodeId, variable: u32) {
        let name = self.name(node).0 as usize;
        self.bindings[name].scope = self.scope.map_or(0, |scope| scope.number);
        self.bindings[name].in_scope = variable;
    }

    /// The variable that the name at `node` already means here.
    pub fn visible_variable(&self, node: NodeId) -> Option<u32> {
        let binding = self.bindings[self.name(node).0 as usize];
        match self.scope {
            Some(scope) => (binding.scope == scope.number).then_some(binding.in_scope),
            None => binding.global,
        }
    }

    fn bound(&self, node: NodeId) -> Option<VariableSymbol> {
        self.visible_variable(node).map(|variable| self.symbols.variables[variable as usize])
    }

    fn enter_function(&mut self, node: NodeId) -> Scope {
        let [name] = self.tree.parts(node);
        let function = match self.symbols.meaning(name) {
            Meaning::Function(function) => Some(function),
            _ => None,
        };
        self.scope_count += 1;
        let first_variable = self.symbols.variables.len();
        Scope { number: self.scope_count, function, first_variable, parameters: 0, locals: 0 }
    }

    fn leave_function(&mut self, outer: Option<Scope>) {
        if let Some(scope @ Scope { function: Some(id), .. }) = std::mem::replace(&mut self.scope, outer) {
            let function = &mut self.symbols.functions[id as usize];
            (function.parameters, function.locals) = (scope.parameters, scope.locals);
            function.variables = scope.first_variable..self.symbols.variables.len();
        }
    }

    fn parameter(&mut self, node: NodeId) {
        if let Some(first) = self.bound(node) {
            return self.repeated("parameter", node, self.tokens[first.token].span);
        }
        let scope = self.scope.as_mut().expect("parameters stand in functions");
        scope.parameters += 1;
        let place = Variable::Argument(scope.parameters - 1);
        let variable = self.add_to_scope(node, place);
        self.set(node, Meaning::Variable(variable));
    }

    fn import_globals(&mut self, statement: NodeId) {
        for node in self.tree.children(statement) {
            match self.bound(node) {
                None => {
                    let variable = self.global(node);
                    self.bind(node, variable);
                }
                Some(VariableSymbol { place: Variable::Global(_), .. }) => {}
                Some(earlier) => {
                    let (what, help) = match earlier.place {
                        Variable::Argument(_) => ("a parameter", "rename the parameter"),
                        _ => ("a local from here on", "move `global` to the start of the function"),
                    };
                    self.diagnostics.push(
                        Diagnostic::warning(
                            self.span(node),
                            format!("`global {}` has no effect", self.text(node)),
                        )
                        .related(self.tokens[earlier.token].span, format!("it is {what}"))
                        .help(help),
                    );
                }
            }
        }
    }

    fn declare(&mut self, statement: NodeId) {
        let [first] = self.tree.parts(statement);
        let is_field = self.tree[first].kind == NodeKind::Word;
        let declared = match self.symbols.structs.get_index_of(&self.name(statement)) {
            Some(_) if is_field => {
                let help =
                    "leave the field undeclared, and copy it to a struct variable to reach the members";
                return self.error(statement, "a field cannot be declared with a struct", help);
            }
            Some(index) => Some(Type::Struct(index as u32)),
            None => self.class_named(statement).map(Type::Class),
        };
        self.set(statement, declared.map_or(Meaning::None, Meaning::Type));
        for node in self.tree.children(statement) {
            if let Meaning::Variable(variable) = self.symbols.meaning(node) {
                self.types[variable as usize] = declared.map_or(Declared::Faulty, Declared::As);
            }
        }
    }

    /// The class that the name at `node` means, or `None` after reporting that there is none.
    pub fn class_named(&mut self, node: NodeId) -> Option<u32> {
        let (name, text, span) = (self.name(node), self.text(node), self.span(node));
        if name == Name::SELF {
            if self.classes.is_empty() {
                self.error(
                    node,
                    "`self` stands for a class only inside that class",
                    "write the class's name",
                );
            }
            let Meaning::Type(Type::Class(class)) = self.classes.last()? else { return None };
            return Some(*class);
        }
        let class = self.symbols.classes.get_index_of(&name);
        if class.is_none() {
            let is_call = self.tree[node].kind == NodeKind::Word;
            let on_object = is_call && self.visible_variable(node).is_some();
            let types = self.symbols.classes.keys().chain(self.symbols.structs.keys());
            let known = types.map(|&name| &self.tokens.names[name]).chain(KEYWORDS.map(|keyword| keyword.0));
            self.diagnostics.push_with(Severity::Error, || {
                if on_object {
                    return Diagnostic::error(span, "a method cannot be called on an object")
                        .help(format!("call it on its class and pass the object: `Class.method({text})`"));
                }
                let what = if is_call { "class" } else { "class or struct" };
                Diagnostic::error(span, format!("no {what} named `{text}`"))
                    .help("a class may be defined anywhere, a struct only before its first use")
                    .maybe_help(did_you_mean(text, known))
            });
        }
        class.map(|class| class as u32)
    }
}
