//! Collects functions and classes before the scan, since they may be used before they are defined.

use super::scanner::Scanner;
use super::{Class, Extras, Field, Function, Meaning, Table, Type};
use crate::{Name, NodeId, NodeKind, Tree};

impl Scanner<'_> {
    pub fn collect_definitions(&mut self) {
        let tree = self.tree;
        for statement in tree.children(Tree::ROOT) {
            match tree[statement].kind {
                NodeKind::Function => self.define_function(statement, None),
                NodeKind::Class => self.define_class(statement),
                NodeKind::Use => {
                    let names = &self.tokens.names;
                    self.used_modules.extend(
                        tree.children(statement).map(|word| &names[self.tokens[tree[word].token].name()]),
                    );
                }
                _ => {}
            }
        }
        for class in 0..self.symbols.classes.len() {
            self.define_fields(class as u32);
        }
    }

    /// The name node of a function or class, unless the parser reported it.
    fn defined_name(&self, definition: NodeId) -> Option<NodeId> {
        self.tree[definition].child.filter(|&name| self.tree[name].kind == NodeKind::Word)
    }

    /// Reports that `name` repeats the name of the definition `first`.
    pub fn defined_twice(&mut self, what: &str, name: NodeId, first: NodeId) {
        self.repeated(what, name, self.span(self.tree.parts::<1>(first)[0]));
    }

    fn define_function(&mut self, node: NodeId, class: Option<Name>) {
        let Some(word) = self.defined_name(node) else { return };
        let (name, id) = (self.name(word), self.symbols.functions.len() as u32);
        let first = match class {
            Some(class) => self.symbols.methods.entry((class, name)).or_insert(id),
            None => self.symbols.plain_functions[name.0 as usize].get_or_insert(id),
        };
        match *first {
            first if first != id => {
                self.defined_twice("function", word, self.symbols.functions[first as usize].node)
            }
            _ => {
                self.symbols.functions.push(Function { name: Some(name), class, ..self.new_function(node) });
                self.set(word, Meaning::Function(id));
            }
        }
    }

    /// A function without a name, whose variables are still to be found.
    pub fn new_function(&self, node: NodeId) -> Function {
        let parameters = self.tree.children(node).filter(|&part| self.tree[part].kind == NodeKind::Parameter);
        let without_default =
            parameters.zip(1..).filter(|&(parameter, _)| self.tree[parameter].child.is_none());
        Function {
            node,
            name: None,
            class: None,
            parent: None,
            captures: Vec::new(),
            extras: Extras::default(),
            parameters: 0,
            required: without_default.last().map_or(0, |(_, count)| count),
            locals: 0,
            frame: 0,
        }
    }

    fn define_class(&mut self, node: NodeId) {
        let Some(name) = self.defined_name(node) else { return };
        if let Some(first) = self.symbols.classes.get(&self.name(name)) {
            return self.defined_twice("class", name, first.node);
        }
        let (id, _) =
            self.symbols.classes.insert_full(self.name(name), Class { node, fields: Table::default() });
        self.set(name, Meaning::Type(Type::Class(id as u32)));
        let [_, body] = self.tree.parts(node);
        for member in self.tree.children(body) {
            if self.tree[member].kind == NodeKind::Function {
                self.define_function(member, Some(self.name(name)));
            }
        }
    }

    fn define_fields(&mut self, class: u32) {
        let [_, body] = self.tree.parts(self.symbols.classes[class as usize].node);
        for member in self.tree.children(body) {
            match self.tree[member].kind {
                NodeKind::Word => self.define_field(class, member, None),
                NodeKind::Declare => {
                    // The scan reports an unknown class when it comes to this declaration.
                    let declared = match self.name(member) {
                        Name::SELF => Some(class),
                        name => self.symbols.classes.get_index_of(&name).map(|index| index as u32),
                    };
                    self.tree.children(member).for_each(|name| self.define_field(class, name, declared));
                }
                _ => {}
            }
        }
    }

    fn define_field(&mut self, class: u32, node: NodeId, declared: Option<u32>) {
        let (name, token) = (self.name(node), self.tree[node].token);
        let entry = self.symbols.classes[class as usize].fields.entry(name);
        let slot = entry.index() as u32;
        match entry.or_insert(Field { token, class: declared }).token {
            first if first == token => self.set(node, Meaning::Field { class, slot }),
            first => self.repeated("field", node, self.tokens[first].span),
        }
    }
}
