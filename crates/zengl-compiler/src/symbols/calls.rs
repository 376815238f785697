//! Finds the function that a call means.

use zengl_bytecode::Variable;

use super::scanner::Scanner;
use super::{Meaning, Type};
use crate::{Diagnostic, Name, NodeId, NodeKind, Severity, did_you_mean};

impl Scanner<'_> {
    pub fn call(&mut self, call: NodeId) {
        let function = self.symbols.function_named(None, self.name(call));
        let is_known = function.is_some() || self.options.functions.contains_key(self.text(call));
        if let Some(variable) = self.visible_variable(call).filter(|&id| self.may_hold_function(id, is_known))
        {
            return self.read_late(call, variable);
        }
        match function {
            Some(function) => self.set(call, Meaning::Function(function)),
            None if is_known => {}
            None => self.unknown_function(call, None),
        }
    }

    /// `is_shadowing` tells that a function has the variable's name, so that a call has another meaning too.
    fn may_hold_function(&self, variable: u32, is_shadowing: bool) -> bool {
        let variable = &self.symbols.variables[variable as usize];
        match variable.place {
            Variable::Argument(_) => true,
            // So `fib = fib(30)` leaves the calls direct in a script that makes no function a value.
            _ if is_shadowing && !self.has_function_values => false,
            // The host may set it.
            Variable::Global(_) if variable.usage.first_write.is_none() => true,
            _ => variable.usage.may_get_function,
        }
    }

    /// The method of `class` with the name at `node`.
    pub fn method(&self, class: u32, node: NodeId) -> Option<u32> {
        self.symbols.function_named(Some(self.symbols.type_name(Type::Class(class))), self.name(node))
    }

    pub fn method_call(&mut self, call: NodeId) {
        let [receiver] = self.tree.parts(call);
        if let Some(class) = self.symbols.class_at(self.tree, receiver) {
            self.check_self_receiver(receiver);
            match self.method(class, call) {
                Some(method) => self.set(call, Meaning::Function(method)),
                None => self.unknown_function(call, Some(self.symbols.type_name(Type::Class(class)))),
            }
        } else if let Some(class) = self.declared_class(receiver) {
            let field = || self.symbols.field_meaning(Type::Class(class), self.name(call));
            self.set(
                call,
                self.method(class, call).map(Meaning::Function).or_else(field).unwrap_or_default(),
            );
        } else if self.tree[receiver].kind == NodeKind::Variable
            && self.name(receiver) == Name::SELF
            && self.set_variable(receiver).is_none()
        {
            self.class_named(receiver);
        }
    }

    /// In other languages `self.f()` passes the parameter `self`, and here it does not.
    fn check_self_receiver(&mut self, receiver: NodeId) {
        if self.name(receiver) == Name::SELF
            && let Some(variable) = self.visible_variable(receiver)
            && self.symbols.variables[variable as usize].place == Variable::Argument(0)
            && self.tree[receiver]
                .next
                .is_none_or(|first| self.symbols.meaning(first) != Meaning::Variable(variable))
        {
            let warning =
                Diagnostic::warning(self.span(receiver), "this `self` is the class, so no object is passed");
            self.diagnostics
                .push(warning.help("give the parameter another name, or pass it: `self.method(self)`"));
        }
    }

    fn unknown_function(&mut self, call: NodeId, class: Option<Name>) {
        let (text, span, names, symbols) =
            (self.text(call), self.span(call), &self.tokens.names, &self.symbols);
        let is_class = class.is_none() && symbols.classes.contains_key(&self.name(call));
        self.diagnostics.push_with(Severity::Warning, || {
            let siblings = symbols.functions_in(class).map(|(name, _)| &names[name]);
            let known =
                siblings.chain(self.options.functions.keys().map(String::as_str).filter(|_| class.is_none()));
            let method = symbols.methods.keys().find(|key| &names[key.1] == text).map(|key| key.0);
            let message = match class {
                Some(class) => format!("class `{}` has no method named `{text}`", &names[class]),
                None => format!("no function named `{text}`"),
            };
            Diagnostic::warning(span, message)
                .label("this call fails unless the host adds the function")
                .maybe_help(did_you_mean(text, known))
                .maybe_help(
                    usual_name(text)
                        .filter(|_| class.is_none())
                        .map(|name| format!("did you mean `{name}`?")),
                )
                .maybe_help(
                    is_class.then(|| format!("for an instance of the class, write `{text}{{field: value}}`")),
                )
                .maybe_help(method.map(|class| format!("did you mean `{}.{text}`?", &names[class])))
        });
    }
}

/// The standard function that does what one of this name does in other languages.
fn usual_name(foreign: &str) -> Option<&'static str> {
    Some(match foreign {
        "len" | "length" | "count" | "size" => "bltCount",
        "int" | "parseInt" | "tonumber" => "bltInt",
        "float" | "parseFloat" => "bltFloat",
        "str" | "tostring" => "bltStr",
        "type" | "typeof" => "typeOf",
        "append" | "push" => "listPush",
        "input" => "read",
        "exit" => "osExit",
        _ => return None,
    })
}
