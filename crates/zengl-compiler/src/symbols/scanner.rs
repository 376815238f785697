//! Drives the scan, and follows declarations in source order, which is the order in which they count.

use foldhash::HashSet;

use super::meaning::Meanings;
use super::mentions::Position;
use super::scopes::{Role, Scopes, TOP_LEVEL};
use super::usage::Access;
use super::{Meaning, Symbols, Type};
use crate::{
    Diagnostic, Diagnostics, Event, KEYWORDS, Name, NodeId, NodeKind, Options, Severity, Sources, Span,
    Syntax, Token, Tokens, Tree, did_you_mean,
};

pub(crate) fn scan(syntax: &mut Syntax, options: &Options) -> Symbols {
    let Syntax { sources, tokens, tree, diagnostics } = syntax;
    let mut scanner = Scanner {
        sources,
        tokens,
        tree,
        diagnostics,
        options,
        symbols: Symbols {
            meanings: Meanings::new(tree.node_count()),
            plain_functions: vec![None; tokens.names.count()],
            ..Symbols::default()
        },
        scopes: Scopes::new(tokens.names.count()),
        types: Vec::new(),
        replaced_types: Vec::new(),
        classes: Vec::new(),
        position: Position::default(),
        accesses: vec![Access::Read; tree.node_count()],
        used_modules: options.used_modules.iter().map(String::as_str).collect(),
        has_function_values: false,
    };
    scanner.collect_definitions();
    let deferred = scanner.gather_mentions();
    scanner.resolve_mentions();
    scanner.types = vec![Declared::Not; scanner.symbols.variables.len()];
    let mut last_scope = TOP_LEVEL;
    for event in deferred {
        match event {
            Event::Enter(node) => match tree[node].kind {
                NodeKind::Function | NodeKind::AnonymousFunction | NodeKind::ArrowFunction => {
                    last_scope += 1;
                    scanner.scopes.enter(last_scope);
                }
                NodeKind::Class => scanner.enter_class(node),
                NodeKind::Declare => scanner.declare(node),
                NodeKind::Struct => scanner.define_struct(node),
                NodeKind::SizeOf | NodeKind::OffsetOf => scanner.size_operator(node),
                _ => scanner.call(node),
            },
            Event::Leave(node) => match tree[node].kind {
                NodeKind::Function | NodeKind::AnonymousFunction | NodeKind::ArrowFunction => {
                    scanner.leave_function()
                }
                NodeKind::MethodCall => scanner.method_call(node),
                NodeKind::Class => drop(scanner.classes.pop()),
                NodeKind::Path => scanner.path(node),
                NodeKind::Step(_) => scanner.check_step(node),
                _ => scanner.check_places(node),
            },
        }
    }
    if scanner.has_function_values {
        scanner.check_forgotten_calls();
        scanner.find_captures();
    }
    scanner.symbols
}

pub(super) struct Scanner<'a> {
    pub sources: &'a Sources,
    pub tokens: &'a Tokens,
    pub tree: &'a Tree,
    pub diagnostics: &'a mut Diagnostics,
    pub options: &'a Options,
    pub symbols: Symbols,
    pub scopes: Scopes,
    /// By variable: what it is declared as at this point in the text.
    pub types: Vec<Declared>,
    /// The declarations that end with their function: its scope, the variable, and the earlier type.
    replaced_types: Vec<(u32, u32, Declared)>,
    /// The classes around this point; more than one only after an error.
    pub classes: Vec<Meaning>,
    pub position: Position,
    /// By node: what a variable's node does with it.
    pub accesses: Vec<Access>,
    pub used_modules: HashSet<&'a str>,
    /// Whether the script makes any function a value, or may be given one.
    pub has_function_values: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Declared {
    Not,
    As(Type),
    /// With a type that was reported, so its uses are not.
    Faulty,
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

    #[inline]
    pub fn set(&mut self, node: NodeId, meaning: Meaning) {
        self.symbols.meanings.set(node, meaning);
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

    /// The variable that the name at `node` would mean here.
    pub fn visible_variable(&self, node: NodeId) -> Option<u32> {
        let Meaning::Variable(variable) = self.scopes.visible(self.name(node))?.meaning else { return None };
        Some(variable)
    }

    /// The same, unless the script never sets or declares it.
    pub fn set_variable(&self, node: NodeId) -> Option<u32> {
        self.visible_variable(node).filter(|&id| self.symbols.variables[id as usize].usage.is_variable())
    }

    /// Makes `node` a read of `variable`, which could be decided only once the variables were known.
    pub fn read_late(&mut self, node: NodeId, variable: u32) {
        self.set(node, Meaning::Variable(variable));
        let (scope, variable) = (self.scopes.innermost(), &mut self.symbols.variables[variable as usize]);
        variable.usage.first_read.get_or_insert(self.tree[node].token);
        variable.usage.is_in_closure |= scope.parent.is_some() && scope.function != variable.function;
    }

    pub fn enter_class(&mut self, class: NodeId) {
        self.classes.push(self.symbols.meaning(self.tree.parts::<1>(class)[0]));
    }

    fn leave_function(&mut self) {
        let scope = self.scopes.current();
        while let Some((_, variable, earlier)) = self.replaced_types.pop_if(|replaced| replaced.0 == scope) {
            self.types[variable as usize] = earlier;
        }
        self.scopes.leave();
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
                let mention = self.scopes.find(self.name(node)).map(|id| self.scopes.mentions[id as usize]);
                if let Some(mention) =
                    mention.filter(|mention| mention.scope != TOP_LEVEL && mention.role != Role::Imported)
                {
                    self.replaced_types.push((mention.scope, variable, self.types[variable as usize]));
                }
                self.types[variable as usize] = declared.map_or(Declared::Faulty, Declared::As);
            }
        }
    }

    /// The class that `name` means here.
    pub fn class_called(&self, name: Name) -> Option<u32> {
        if name != Name::SELF {
            return self.symbols.classes.get_index_of(&name).map(|class| class as u32);
        }
        let Meaning::Type(Type::Class(class)) = self.classes.last()? else { return None };
        Some(*class)
    }

    /// The class that the name at `node` means, or `None` after reporting that there is none.
    pub fn class_named(&mut self, node: NodeId) -> Option<u32> {
        let (name, text, span) = (self.name(node), self.text(node), self.span(node));
        let class = self.class_called(name);
        if name == Name::SELF && self.classes.is_empty() {
            self.error(node, "`self` stands for a class only inside that class", "write the class's name");
        } else if class.is_none() && name != Name::SELF {
            let (what, help) = match self.tree[node].kind {
                NodeKind::Declare if matches!(text, "import" | "require") => {
                    ("class or struct", "load a module with `use`, and a file with `inc 'name.zl';`")
                }
                NodeKind::Declare if matches!(text, "var" | "let") => {
                    ("class or struct", "a variable needs no declaration: just assign to it")
                }
                NodeKind::Instance => ("class", "define the class, or leave its name out to make a map"),
                _ => {
                    ("class or struct", "a class may be defined anywhere, a struct only before its first use")
                }
            };
            let types = self.symbols.classes.keys().chain(self.symbols.structs.keys());
            let known = types.map(|&name| &self.tokens.names[name]).chain(KEYWORDS.map(|keyword| keyword.0));
            self.diagnostics.push_with(Severity::Error, || {
                Diagnostic::error(span, format!("no {what} named `{text}`"))
                    .help(help)
                    .maybe_help(did_you_mean(text, known))
            });
        }
        class
    }
}
