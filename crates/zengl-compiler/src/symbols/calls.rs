//! Finds the function that a call means.

use super::scanner::Scanner;
use super::{Meaning, Type};
use crate::{Diagnostic, NodeId, NodeKind, Severity, did_you_mean};

impl Scanner<'_> {
    pub fn call(&mut self, call: NodeId) {
        let mut class = None;
        if self.tree[call].kind == NodeKind::MethodCall {
            let [word] = self.tree.parts(call);
            let Some(id) = self.class_named(word) else { return };
            self.set(word, Meaning::Type(Type::Class(id)));
            class = self.symbols.classes.get_index(id as usize).map(|(&name, _)| name);
        }
        if let Some(function) = self.symbols.functions.get_index_of(&(class, self.name(call))) {
            return self.set(call, Meaning::Function(function as u32));
        }
        let (text, span, names) = (self.text(call), self.span(call), &self.tokens.names);
        if class.is_none() && self.options.functions.contains_key(text) {
            return;
        }
        let (defined, hosted) = (self.symbols.functions.keys(), self.options.functions.keys());
        self.diagnostics.push_with(Severity::Warning, || {
            let siblings = defined.clone().filter(|key| key.0 == class).map(|key| &names[key.1]);
            let known = siblings.chain(hosted.map(String::as_str).filter(|_| class.is_none()));
            let method = defined.filter(|key| &names[key.1] == text).find_map(|key| key.0);
            let message = match class {
                Some(class) => format!("class `{}` has no method named `{text}`", &names[class]),
                None => format!("no function named `{text}`"),
            };
            Diagnostic::warning(span, message)
                .label("this call fails unless the host adds the function")
                .maybe_help(did_you_mean(text, known))
                .maybe_help(method.map(|class| format!("did you mean `{}.{text}`?", &names[class])))
        });
    }
}
